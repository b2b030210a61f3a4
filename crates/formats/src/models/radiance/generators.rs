//! The shapes that Radiance's generators would write.

use std::f64::consts::FRAC_PI_2;

use scene::{Point, Scene, Vector};

use super::calc::{Definitions, Expression};
use super::commands::{Arguments, unknown_option};
use super::shapes::Shape;
use crate::text::{number, quoted, words};

/// The most segments, slats or cells that one command may make.
const MOST_PARTS: usize = 4_000_000;

/// A generator's command, after its material and its name.
pub struct Command<'a> {
    pub arguments: Arguments<'a>,
    /// The text of a file that it names.
    pub open: &'a mut dyn FnMut(&str) -> Result<String, String>,
    /// Set if edges that should be round are not.
    pub is_sharpened: bool,
}

type Shapes = Result<Vec<Shape>, String>;

pub fn named(program: &str) -> Option<fn(&mut Command) -> Shapes> {
    Some(match program {
        "genbox" | "genrbox" => genbox,
        "genprism" => genprism,
        "genblinds" => genblinds,
        "genrev" => genrev,
        "genworm" => genworm,
        "gensurf" => gensurf,
        _ => return None,
    })
}

fn within_limit(parts: usize) -> Result<usize, String> {
    if (1..=MOST_PARTS).contains(&parts) {
        Ok(parts)
    } else {
        Err(format!("a generator makes from 1 to the limit of {MOST_PARTS} parts"))
    }
}

impl Command<'_> {
    fn parts(&mut self) -> Result<usize, String> {
        within_limit(self.arguments.count()?)
    }

    fn data(&mut self, file: &str) -> Result<Vec<f64>, String> {
        (self.open)(file)?.lines().flat_map(words).map(number).collect()
    }

    /// From the options that end the command.
    fn definitions(&mut self) -> Result<Definitions, String> {
        let mut definitions = Definitions::default();
        while let Some(option) = self.arguments.option() {
            match option {
                "-e" => definitions.add(self.arguments.word()?)?,
                "-f" => definitions.add(&(self.open)(self.arguments.word()?)?)?,
                "-s" => {}
                _ => return Err(unknown_option(option)),
            }
        }
        Ok(definitions)
    }

    /// Some functions of `t`, at the ends of each segment.
    fn curve<const N: usize>(&mut self) -> Result<Vec<[f64; N]>, String> {
        let functions = (0..N).map(|_| Expression::parse(self.arguments.word()?)).collect::<Result<Vec<_>, _>>()?;
        let (segments, definitions) = (self.parts()?, self.definitions()?);
        let mut points = vec![[0.0; N]; segments + 1];
        for (step, point) in points.iter_mut().enumerate() {
            for (value, function) in point.iter_mut().zip(&functions) {
                *value = definitions.value(function, &[("t", step as f64 / segments as f64)])?;
            }
        }
        Ok(points)
    }
}

fn genbox(command: &mut Command) -> Shapes {
    let size: [f64; 3] = command.arguments.numbers()?;
    let (mut is_inverted, mut radius, mut steps) = (false, 0.0, 1);
    while let Some(option) = command.arguments.option() {
        match option {
            "-i" => is_inverted = true,
            "-b" | "-r" => ([radius], steps) = (command.arguments.numbers()?, if option == "-b" { 1 } else { 4 }),
            "-n" => _ = command.arguments.count()?,
            "-s" => {}
            _ => return Err(unknown_option(option)),
        }
    }
    let sharp = || Scene::box_faces([0.0; 3], size).map(|face| face.map(Point::from).to_vec()).into();
    let faces = if radius > 0.0 { rounded_box(size, radius, steps) } else { sharp() };
    Ok(faces.into_iter().map(Shape::Polygon).map(|face| if is_inverted { face.inverted() } else { face }).collect())
}

/// A ball whose eighths are pulled apart to the corners. With one step to a quarter turn, it has bevels.
fn rounded_box(size: [f64; 3], radius: f64, steps: usize) -> Vec<Vec<Point>> {
    let angle = |place: usize| FRAC_PI_2 * (place - place / (steps + 1)) as f64 / steps as f64;
    let (rows, columns) = (2 * (steps + 1), 4 * (steps + 1));
    let at = |row: usize, column: usize| {
        let column = column % columns;
        let (rise, turn) = (angle(row) - FRAC_PI_2, angle(column));
        let quarter = column / (steps + 1);
        let is_high = [quarter == 0 || quarter == 3, quarter < 2, row > steps];
        let centre = Vector::from_fn(|axis, _| if is_high[axis] { size[axis] - radius } else { radius });
        Point::from(centre + Vector::new(rise.cos() * turn.cos(), rise.cos() * turn.sin(), rise.sin()) * radius)
    };
    let quad = |row: usize, column: usize| {
        let mut corners = vec![at(row - 1, column), at(row - 1, column + 1), at(row, column + 1), at(row, column)];
        corners.dedup_by(|a, b| (*a - *b).norm() < 1e-9 * radius);
        corners
    };
    let end = |row: usize, quarters: [usize; 4]| quarters.map(|quarter| at(row, quarter * (steps + 1))).to_vec();
    let sides = (1..rows).flat_map(|row| (0..columns).map(move |column| quad(row, column)));
    sides.chain([end(0, [3, 2, 1, 0]), end(rows - 1, [0, 1, 2, 3])]).collect()
}

fn genprism(command: &mut Command) -> Shapes {
    let first = command.arguments.word()?;
    let flat = match first.parse::<usize>() {
        Ok(count) => (0..count).map(|_| command.arguments.numbers::<2>()).collect::<Result<Vec<_>, _>>()?.concat(),
        Err(_) => command.data(first)?,
    };
    let base: Vec<Point> = flat.chunks_exact(2).map(|corner| Point::new(corner[0], corner[1], 0.0)).collect();
    let (mut along, mut sides, mut has_ends) = (Vector::z(), within_limit(base.len())?, true);
    while let Some(option) = command.arguments.option() {
        match option {
            "-l" => along = command.arguments.numbers::<3>()?.into(),
            "-r" => command.is_sharpened = command.arguments.numbers()? != [0.0],
            "-c" => sides = base.len() - 1,
            "-e" => has_ends = false,
            _ => return Err(unknown_option(option)),
        }
    }
    let side = |k: usize| {
        let (from, to) = (base[k], base[(k + 1) % base.len()]);
        vec![from, from + along, to + along, to]
    };
    let ends = [base.clone(), base.iter().rev().map(|corner| corner + along).collect()];
    Ok((0..sides).map(side).chain(ends.into_iter().filter(|_| has_ends)).map(Shape::Polygon).collect())
}

fn genblinds(command: &mut Command) -> Shapes {
    let [depth, width, height] = command.arguments.numbers()?;
    let (slats, [tilt_deg]) = (command.parts()?, command.arguments.numbers()?);
    // The angle that a slat turns through from edge to edge.
    let bend = match command.arguments.option() {
        Some(option @ ("-r" | "+r")) => {
            let half = (depth / 2.0 / command.arguments.numbers::<1>()?[0]).clamp(-1.0, 1.0).asin();
            if option == "-r" { 2.0 * half } else { -2.0 * half }
        }
        Some(option) => return Err(unknown_option(option)),
        None => 0.0,
    };
    let strips = (bend.abs().to_degrees() / 5.0).ceil().max(1.0);
    within_limit(slats * strips as usize)?;
    let length = if strips > 1.0 { depth * (bend / 2.0 / strips).sin() / (bend / 2.0).sin() } else { depth };
    let mut shapes = Vec::new();
    for slat in 0..slats {
        let mut edge = Point::new(0.0, 0.0, height * (slat as f64 + 0.5) / slats as f64);
        for strip in 0..strips as usize {
            let slope = tilt_deg.to_radians() + bend * ((strip as f64 + 0.5) / strips - 0.5);
            let (next, across) = (edge + Vector::new(slope.cos(), 0.0, slope.sin()) * length, Vector::y() * width);
            shapes.push(Shape::Polygon(vec![edge, edge + across, next + across, next]));
            edge = next;
        }
    }
    Ok(shapes)
}

fn genrev(command: &mut Command) -> Shapes {
    let band = |ends: &[[f64; 2]]| Shape::Band {
        origin: Point::origin(),
        axis: Vector::z(),
        ends: [ends[0], ends[1]].map(|[z, r]| [z, r.abs()]),
    };
    Ok(command.curve::<2>()?.windows(2).map(band).collect())
}

fn genworm(command: &mut Command) -> Shapes {
    let joints: Vec<(Point, f64)> =
        command.curve()?.into_iter().map(|[x, y, z, r]| (Point::new(x, y, z), r.abs())).collect();
    // The cone that touches both balls, unless one lies within the other.
    let cone = |pair: &[(Point, f64)]| {
        let (along, ends) = (pair[1].0 - pair[0].0, [pair[0], pair[1]]);
        let sine = Some((pair[1].1 - pair[0].1) / along.norm()).filter(|sine| sine.abs() < 1.0)?;
        Shape::cone(
            ends.map(|(at, r)| at - along.normalize() * r * sine),
            ends.map(|(_, r)| r * (1.0 - sine * sine).sqrt()),
        )
    };
    let balls = joints.iter().filter(|joint| joint.1 > 0.0).map(|&(centre, radius)| Shape::Sphere { centre, radius });
    Ok(balls.chain(joints.windows(2).filter_map(cone)).collect())
}

/// The values of a file at a corner of the cells. A file with one for each cell's middle is drawn out to the corners.
fn at_corner(values: &[f64], [m, n]: [usize; 2], [i, j]: [usize; 2]) -> Result<f64, String> {
    if values.len() == (m + 1) * (n + 1) {
        return Ok(values[j * (m + 1) + i]);
    } else if values.len() != m * n || m.min(n) < 2 {
        return Err(format!("the file has {} points, which do not fit {m} by {n} cells", values.len()));
    }
    let [(i, s), (j, t)] = [(i, m), (j, n)].map(|(own, count)| {
        let first = own.clamp(1, count - 1) - 1;
        (first, own as f64 - first as f64 - 0.5)
    });
    let row = |j: usize| values[j * m + i] * (1.0 - s) + values[j * m + i + 1] * s;
    Ok(row(j) * (1.0 - t) + row(j + 1) * t)
}

fn gensurf(command: &mut Command) -> Shapes {
    let texts = [command.arguments.word()?, command.arguments.word()?, command.arguments.word()?];
    let cells @ [m, n] = [command.parts()?, command.parts()?];
    within_limit(m * n)?;
    let definitions = command.definitions()?;
    let data = (command.open)(texts[2]).is_ok().then(|| command.data(texts[2])).transpose()?;
    let columns: [Option<Vec<f64>>; 3] = match data {
        Some(all) if texts[0] == texts[2] => {
            [0, 1, 2].map(|axis| Some(all.iter().copied().skip(axis).step_by(3).collect()))
        }
        heights => [None, None, heights],
    };
    let functions = texts.map(Expression::parse);
    let validity = definitions.has("valid").then(|| Expression::parse("valid(s, t)")).transpose()?;
    let corner = |number: usize| -> Result<Option<Point>, String> {
        let place @ [i, j] = [number % (m + 1), number / (m + 1)];
        let value =
            |own: &Expression| definitions.value(own, &[("s", i as f64 / m as f64), ("t", j as f64 / n as f64)]);
        let along = |axis: usize| match &columns[axis] {
            Some(values) => at_corner(values, cells, place),
            None => value(functions[axis].as_ref().map_err(|cause| format!("in {}, {cause}", quoted(texts[axis])))?),
        };
        let is_valid = validity.as_ref().map_or(Ok(1.0), value)? > 0.0;
        is_valid.then(|| Ok(Point::new(along(0)?, along(1)?, along(2)?))).transpose()
    };
    let corners = (0..(m + 1) * (n + 1)).map(corner).collect::<Result<Vec<_>, _>>()?;
    let of_cell = |cell: usize| {
        let first = cell + cell / m;
        [[first, first + 1, first + m + 1], [first + m + 2, first + m + 1, first + 1]]
    };
    let triangle =
        |own: [usize; 3]| own.iter().map(|&corner| corners[corner]).collect::<Option<_>>().map(Shape::Polygon);
    Ok((0..m * n).flat_map(of_cell).filter_map(triangle).collect())
}
