//! Klems BSDF files, as LBNL WINDOW and Radiance's genBSDF write them.

use std::path::Path;

use nalgebra::DMatrix;
use roxmltree::{Document, Node};
use scene::bsdf::{Klems, KlemsBasis};

use crate::error::Error;
use crate::text::read_text;

/// The full basis has 145, and the finest in use 577.
const MOST_PATCHES: usize = 1000;
/// Measured and simulated tables scatter a little more than they get. One that gives more than this is wrong.
const MOST_ALBEDO: f32 = 1.1;
const DIRECTIONS: [&str; 4] = ["Reflection Front", "Reflection Back", "Transmission Front", "Transmission Back"];

fn elements<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |own| own.tag_name().name() == name)
}

fn text_of<'a>(node: Node<'a, '_>, name: &'static str) -> &'a str {
    elements(node, name).next().and_then(|own| own.text()).unwrap_or_default().trim()
}

struct Reader<'a> {
    path: &'a Path,
    /// The lines before the XML.
    skipped: usize,
    root: Node<'a, 'a>,
}

/// The visible light's part of a file. Its front is outdoors.
pub fn read_bsdf(path: &Path) -> Result<Klems, Error> {
    parse_bsdf(path, &read_text(path)?)
}

/// The same from a text that came out of a file.
pub(crate) fn parse_bsdf(path: &Path, text: &str) -> Result<Klems, Error> {
    // genBSDF's messages often end up before the declaration.
    let (before, xml) = text.split_at(text.find('<').unwrap_or(0));
    let skipped = before.matches('\n').count();
    let document = Document::parse(xml).map_err(|error| match error {
        roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
            Error::in_file(path, "the file is cut short")
        }
        _ => {
            Error::at_line(path, skipped + error.pos().row as usize, format!("this is not the XML of a BSDF: {error}"))
        }
    })?;
    Reader { path, skipped, root: document.root_element() }.table()
}

impl Reader<'_> {
    fn error(&self, node: Node, cause: impl ToString) -> Error {
        Error::at_line(self.path, self.skipped + node.document().text_pos_at(node.range().start).row as usize, cause)
    }

    fn table(&self) -> Result<Klems, Error> {
        let structure = elements(self.root, "IncidentDataStructure").next();
        let structure = structure
            .ok_or_else(|| Error::in_file(self.path, "it has no IncidentDataStructure, so it is no BSDF file"))?;
        let is_by_rows = match structure.text().unwrap_or_default().trim() {
            "Columns" => false,
            "Rows" => true,
            tree if tree.starts_with("TensorTree") => {
                return Err(self.error(structure, "this is a tensor-tree BSDF, and only Klems matrices are read: make it again without genBSDF's -t3 or -t4, or convert it with bsdf2klems"));
            }
            other => return Err(self.error(structure, format!("{other:?} is neither Columns nor Rows"))),
        };
        let visible = elements(self.root, "WavelengthData").filter(|&data| {
            // A file in colour has X and Z as well.
            let detector = text_of(data, "DetectorSpectrum");
            text_of(data, "Wavelength").eq_ignore_ascii_case("Visible")
                && !detector.contains(" X.")
                && !detector.contains(" Z.")
        });
        let blocks: Vec<Node> = visible.flat_map(|data| elements(data, "WavelengthDataBlock")).collect();
        let found = DIRECTIONS.map(|direction| {
            blocks
                .iter()
                .copied()
                .find(|&block| text_of(block, "WavelengthDataDirection").eq_ignore_ascii_case(direction))
        });
        let first = found[2]
            .or(found[3])
            .ok_or_else(|| Error::in_file(self.path, "it has no transmission of visible light"))?;
        let name = text_of(first, "ColumnAngleBasis");
        let basis = self.basis(first, name)?;
        let count = basis.count();
        let mut matrices = [None, None, None, None];
        for (matrix, block) in matrices.iter_mut().zip(found) {
            let Some(block) = block else { continue };
            if [text_of(block, "ColumnAngleBasis"), text_of(block, "RowAngleBasis")] != [name; 2] {
                return Err(self.error(block, format!("all matrices must have the basis {name:?}")));
            }
            let values = DMatrix::from_vec(count, count, self.values(block, count * count)?);
            *matrix = Some(if is_by_rows { values } else { values.transpose() });
        }
        let [front, back, inward, outward] = matrices;
        let or_reversed = |own: &Option<DMatrix<f32>>, other: &Option<DMatrix<f32>>| {
            own.clone().or(other.as_ref().map(|other| basis.reversed(other))).expect("one of them was found")
        };
        let transmission = [or_reversed(&inward, &outward), or_reversed(&outward, &inward)];
        let reflection = [front, back].map(|own| own.unwrap_or_else(|| DMatrix::zeros(count, count)));
        for (reflected, passed) in reflection.iter().zip(&transmission) {
            let both = reflected + passed;
            let flux = |(incoming, outgoing)| {
                both[(outgoing, incoming)] * basis.weight_sr(incoming) * basis.weight_sr(outgoing)
            };
            let pairs = (0..count).flat_map(|incoming| (0..count).map(move |outgoing| (incoming, outgoing)));
            let albedo = pairs.map(flux).sum::<f32>() / std::f32::consts::PI;
            if albedo > MOST_ALBEDO {
                return Err(self.error(first, format!("it scatters {albedo:.2} times the light that it gets")));
            }
        }
        Ok(Klems::new(basis, reflection, transmission))
    }

    fn basis(&self, block: Node, name: &str) -> Result<KlemsBasis, Error> {
        let basis = elements(self.root, "AngleBasis").find(|&basis| text_of(basis, "AngleBasisName") == name);
        let basis = basis.ok_or_else(|| self.error(block, format!("the basis {name:?} is not defined")))?;
        let ring = |ring| Some((text_of(ring, "UpperTheta").parse().ok()?, text_of(ring, "nPhis").parse().ok()?));
        let is_sound = |rings: &Vec<(f32, usize)>| {
            rings.iter().all(|ring| ring.0 > 0.0 && (1..=MOST_PATCHES).contains(&ring.1))
                && rings.is_sorted_by(|inner, outer| inner.0 < outer.0)
                && rings.last().is_some_and(|ring| (ring.0 - 90.0).abs() < 0.01)
                && rings.iter().map(|ring| ring.1).sum::<usize>() <= MOST_PATCHES
        };
        let rings = elements(basis, "AngleBasisBlock").map(ring).collect::<Option<Vec<_>>>().filter(is_sound);
        rings.map(KlemsBasis::new).ok_or_else(|| {
            self.error(basis, format!("a basis needs rings that rise to 90 degrees, with up to {MOST_PATCHES} patches"))
        })
    }

    fn values(&self, block: Node, count: usize) -> Result<Vec<f32>, Error> {
        let data = elements(block, "ScatteringData").next().unwrap_or(block);
        let words = data.children().filter(Node::is_text).filter_map(|own| own.text());
        let words =
            words.flat_map(|text| text.split(|c: char| c == ',' || c.is_whitespace())).filter(|word| !word.is_empty());
        let value = |word: &str| {
            let value = word.parse::<f32>().ok().filter(|value| value.is_finite());
            value
                .map(|value| value.max(0.0))
                .ok_or_else(|| self.error(data, format!("{word:?} in this matrix is not a number")))
        };
        let values: Vec<f32> = words.map(value).collect::<Result<_, _>>()?;
        if values.len() != count {
            return Err(
                self.error(data, format!("this matrix has {} values, and its basis needs {count}", values.len()))
            );
        }
        Ok(values)
    }
}
