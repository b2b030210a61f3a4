//! The polygons of an OBJ file, read in parallel and in double precision.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Attribute, Point, Polygons, Surface};

use crate::error::Error;
use crate::import::{MOST_COORDINATE, MOST_TRIANGLES, too_many_triangles};
use crate::text::{Statement, number, quoted, statements, words};

const CHUNK_BYTES: usize = 1 << 16;

#[derive(Default)]
pub struct Geometry {
    pub polygons: Polygons,
    /// With their names, and as yet without materials.
    pub surfaces: Vec<Surface>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
    pub skipped: usize,
}

/// How many of each thing a chunk holds, or all the chunks before it.
#[derive(Clone, Copy, Default)]
struct Counts {
    lines: usize,
    /// Of vertices, texture coordinates and normals.
    lists: [usize; 3],
    faces: usize,
}

/// A statement that changes what the following polygons belong to.
enum Change {
    Object(String),
    Group(String),
    Material(String),
    Library(String),
    Smoothing(String),
}

#[derive(Default)]
struct Chunk {
    vertices: Vec<Point>,
    corners: Vec<u32>,
    /// Texture coordinates, then normals.
    attributes: [Attribute; 2],
    ends: Vec<u32>,
    /// With the number of the chunk's polygons that come before each.
    changes: Vec<(usize, Change)>,
    skipped: usize,
}

impl Geometry {
    pub fn read(path: &Path, text: &str) -> Result<Self, Error> {
        let texts = chunks(text);
        let mut total = Counts::default();
        let running = |counts: Counts| {
            let sum = Counts {
                lines: total.lines + counts.lines,
                lists: [0, 1, 2].map(|k| total.lists[k] + counts.lists[k]),
                faces: total.faces + counts.faces,
            };
            std::mem::replace(&mut total, sum)
        };
        let before: Vec<Counts> =
            texts.par_iter().map(|text| count(text)).collect::<Vec<_>>().into_iter().map(running).collect();
        if total.faces > MOST_TRIANGLES || total.lists[0] > 3 * MOST_TRIANGLES {
            return Err(too_many_triangles(path));
        }

        let parse = |(text, before): (&&str, Counts)| {
            let mut chunk = Chunk::default();
            for statement in statements(text) {
                let own = [chunk.vertices.len(), chunk.attributes[0].values.len(), chunk.attributes[1].values.len()];
                let numbering =
                    [0, 1, 2].map(|k| Numbering { so_far: before.lists[k] + own[k], total: total.lists[k] });
                chunk
                    .read(&statement, &numbering)
                    .map_err(|cause| Error::at_line(path, before.lines + statement.line, cause))?;
            }
            Ok(chunk)
        };
        let parsed: Vec<Result<Chunk, Error>> = texts.par_iter().zip(before).map(parse).collect();
        let chunks = parsed.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut geometry = Self::default();
        geometry.append(chunks);
        Ok(geometry)
    }

    fn append(&mut self, chunks: Vec<Chunk>) {
        let mut surface = Surface::default();
        let mut numbers = FxHashMap::default();
        let polygons = &mut self.polygons;
        polygons.vertices.reserve(chunks.iter().map(|chunk| chunk.vertices.len()).sum());
        polygons.corners.reserve(chunks.iter().map(|chunk| chunk.corners.len()).sum());
        for chunk in chunks {
            let first_corner = polygons.corners.len() as u32;
            let first_polygon = polygons.len();
            for (whole, own) in
                [&mut polygons.texture_coordinates, &mut polygons.normals].into_iter().zip(chunk.attributes)
            {
                whole.values.extend(own.values);
                if !own.of_corner.is_empty() {
                    whole.of_corner.resize(first_corner as usize, u32::MAX);
                    whole.of_corner.extend(own.of_corner);
                }
            }
            polygons.vertices.extend(chunk.vertices);
            polygons.corners.extend(chunk.corners);
            polygons.ends.extend(chunk.ends.iter().map(|end| first_corner + end));
            self.skipped += chunk.skipped;
            let changes = chunk.changes.into_iter().map(|(before, change)| (before, Some(change)));
            for (before, change) in changes.chain([(chunk.ends.len(), None)]) {
                if first_polygon + before > polygons.surfaces.len() {
                    let key = (
                        [&surface.object, &surface.group, &surface.material_name].map(String::clone),
                        surface.smoothing,
                    );
                    let add = || {
                        self.surfaces.push(surface.clone());
                        self.surfaces.len() as u32 - 1
                    };
                    polygons.surfaces.resize(first_polygon + before, *numbers.entry(key).or_insert_with(add));
                }
                match change {
                    Some(Change::Object(name)) => (surface.object, surface.group) = (name, String::new()),
                    Some(Change::Group(name)) => surface.group = name,
                    Some(Change::Material(name)) => surface.material_name = name,
                    Some(Change::Smoothing(group)) => {
                        surface.smoothing = Some(group.parse().unwrap_or(u32::from(group == "on")))
                    }
                    Some(Change::Library(names)) if !self.libraries.contains(&names) => self.libraries.push(names),
                    _ => {}
                }
            }
        }
    }
}

/// Cuts a text after whole statements.
fn chunks(mut text: &str) -> Vec<&str> {
    let mut chunks = Vec::new();
    while text.len() > CHUNK_BYTES {
        let bytes = text.as_bytes();
        let mut ends = memchr::memchr_iter(b'\n', &bytes[CHUNK_BYTES..]).map(|at| CHUNK_BYTES + at + 1);
        let Some(end) = ends.find(|&end| !bytes[..end].trim_ascii_end().ends_with(b"\\")) else { break };
        chunks.push(&text[..end]);
        text = &text[end..];
    }
    chunks.push(text);
    chunks
}

fn count(text: &str) -> Counts {
    let mut counts = Counts::default();
    for statement in statements(text) {
        match statement.parts().0 {
            "v" => counts.lists[0] += 1,
            "vt" => counts.lists[1] += 1,
            "vn" => counts.lists[2] += 1,
            "f" => counts.faces += 1,
            _ => {}
        }
    }
    let returns = memchr::memchr_iter(b'\r', text.as_bytes()).filter(|&at| text.as_bytes().get(at + 1) != Some(&b'\n'));
    Counts { lines: memchr::memchr_iter(b'\n', text.as_bytes()).count() + returns.count(), ..counts }
}

/// Turns a file's indices into places from 0.
#[derive(Clone, Copy)]
struct Numbering {
    so_far: usize,
    total: usize,
}

impl Numbering {
    fn resolve(&self, word: &str) -> Result<u32, String> {
        let index: i64 = word.parse().map_err(|_| format!("{} is not the number of a vertex", quoted(word)))?;
        let from_zero = if index < 0 { (self.so_far as i64).saturating_add(index) } else { index - 1 };
        if !(0..self.total as i64).contains(&from_zero) {
            let count = if index < 0 { self.so_far } else { self.total };
            return Err(format!("a face uses vertex {index}, but there are {count} vertices, numbered from 1"));
        }
        Ok(from_zero as u32)
    }
}

impl Chunk {
    /// Reads the `vt/vn` of the next corner.
    fn read_attributes(&mut self, indices: &str, numbering: &[Numbering; 3]) {
        for ((attribute, numbering), word) in self.attributes.iter_mut().zip(&numbering[1..]).zip(indices.split('/')) {
            if !word.is_empty() {
                attribute.of_corner.resize(self.corners.len(), u32::MAX);
                attribute.of_corner.push(numbering.resolve(word).unwrap_or(u32::MAX));
            }
        }
    }

    fn read(&mut self, statement: &Statement, numbering: &[Numbering; 3]) -> Result<(), String> {
        let (keyword, rest) = statement.parts();
        let mut change = |change: fn(String) -> Change| self.changes.push((self.ends.len(), change(rest.to_owned())));
        match keyword {
            "v" => {
                let mut words = words(rest);
                let mut point = Point::origin();
                for coordinate in point.iter_mut() {
                    *coordinate =
                        number(words.next().ok_or("a vertex needs three coordinates; is the file cut short?")?)?;
                }
                if point.coords.amax() > MOST_COORDINATE {
                    return Err(format!("a coordinate is larger than {MOST_COORDINATE:e}"));
                }
                self.vertices.push(point);
            }
            "f" | "fo" => {
                let first = self.corners.len();
                for word in words(rest) {
                    let (vertex, others) =
                        word.split_at(word.bytes().position(|byte| byte == b'/').unwrap_or(word.len()));
                    if !others.is_empty() {
                        self.read_attributes(&others[1..], numbering);
                    }
                    self.corners.push(numbering[0].resolve(vertex)?);
                }
                if self.corners.len() - first < 3 && statement.is_unended {
                    return Err("a face needs three corners; is the file cut short?".into());
                }
                self.ends.push(self.corners.len() as u32);
            }
            // These only show in pictures, so a bad one is passed over.
            "vt" | "vn" => {
                let mut words = words(rest).map(|word| number(word).unwrap_or(0.0) as f32);
                self.attributes[usize::from(keyword == "vn")]
                    .values
                    .push([(); 3].map(|()| words.next().unwrap_or(0.0)));
            }
            "s" => change(Change::Smoothing),
            "o" => change(Change::Object),
            "g" => change(Change::Group),
            "usemtl" => change(Change::Material),
            "mtllib" => change(Change::Library),
            "p" | "l" | "curv" | "curv2" | "surf" => self.skipped += 1,
            // Exporters add statements of their own, but those are words.
            _ if keyword.starts_with('#')
                || keyword.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => {}
            // Padding, and the end-of-file mark of DOS.
            _ if rest.is_empty() && keyword.bytes().all(|byte| byte == 0 || byte == 0x1A) => {}
            _ => return Err(format!("{} is not an OBJ statement", quoted(keyword))),
        }
        Ok(())
    }
}
