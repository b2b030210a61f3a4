//! Wavefront OBJ, read in parallel and in double precision.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scene::{Attribute, Point, Polygons};

use crate::Error;
use crate::mtl::{MtlMaterial, read_mtl, textures_of};
use crate::text::{Statement, lines, locate, number, quoted, read_text, statements, words};

/// The most triangles that a scene may have.
pub const MOST_TRIANGLES: usize = 30_000_000;
/// No model is this large in any unit, and squares of larger numbers would overflow.
const MOST_COORDINATE: f64 = 1e12;
const CHUNK_BYTES: usize = 1 << 16;

/// Polygons that share their names and material.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Part {
    pub file: usize,
    pub object: String,
    pub group: String,
    /// The name after `usemtl`; empty if there was none.
    pub material: String,
    pub smoothing: Option<u32>,
}

impl Part {
    /// Its place in `parts`, to which it is added if it is new.
    fn number_in(&self, parts: &mut Vec<Self>, numbers: &mut FxHashMap<Self, u32>) -> u32 {
        *numbers.entry(self.clone()).or_insert_with(|| {
            parts.push(self.clone());
            parts.len() as u32 - 1
        })
    }
}

/// One or more OBJ files, in their own coordinates.
#[derive(Debug, Default)]
pub struct Import {
    pub files: Vec<PathBuf>,
    /// Their surfaces are numbers of `parts`.
    pub polygons: Polygons,
    pub parts: Vec<Part>,
    /// The materials that each file's libraries define, by name.
    pub materials: Vec<FxHashMap<String, MtlMaterial>>,
    /// The comments that each file starts with.
    pub headers: Vec<String>,
    /// Libraries and textures that were read.
    pub companions: Vec<PathBuf>,
    /// Libraries and textures that were named but could not be read.
    pub missing: Vec<String>,
    /// Points, lines, curves and free-form surfaces, which block no light.
    pub skipped: usize,
    triangles: usize,
}

/// Reads files that together form one scene.
pub fn read_obj(paths: &[PathBuf]) -> Result<Import, Error> {
    let mut import = Import::default();
    for path in paths {
        import.add(path, &read_text(path)?)?;
    }
    Ok(import)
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

impl Import {
    /// A model from vertices, and faces of vertex numbers from 0. `names` is empty or has each face's material.
    pub fn from_arrays(
        vertices: &[[f64; 3]],
        faces: impl ExactSizeIterator<Item = Vec<i64>>,
        names: &[String],
    ) -> Result<Self, String> {
        if faces.len() > MOST_TRIANGLES || (!names.is_empty() && names.len() != faces.len()) {
            return Err(format!(
                "there are {} faces and {} names; give a name for each face or none, and at most {MOST_TRIANGLES}",
                faces.len(),
                names.len()
            ));
        } else if let Some(vertex) =
            vertices.iter().position(|vertex| !vertex.iter().all(|coordinate| coordinate.abs() <= MOST_COORDINATE))
        {
            return Err(format!("vertex {vertex} is not finite"));
        }
        let mut import = Self::default();
        let mut numbers = FxHashMap::default();
        import.polygons.vertices = vertices.iter().copied().map(Point::from).collect();
        for (number, face) in faces.enumerate() {
            if let Some(index) = face.iter().find(|index| !(0..vertices.len() as i64).contains(index)) {
                return Err(format!(
                    "face {number} uses vertex {index}, but there are {} vertices, numbered from 0",
                    vertices.len()
                ));
            }
            let material = names.get(number).cloned().unwrap_or_default();
            import.polygons.corners.extend(face.iter().map(|&index| index as u32));
            import.polygons.ends.push(import.polygons.corners.len() as u32);
            import
                .polygons
                .surfaces
                .push(Part { material, ..Part::default() }.number_in(&mut import.parts, &mut numbers));
        }
        Ok(import)
    }

    fn add(&mut self, path: &Path, text: &str) -> Result<(), Error> {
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
        let too_many =
            || Error::in_file(path, format!("the model has more than the limit of {MOST_TRIANGLES} triangles"));
        if self.triangles + total.faces > MOST_TRIANGLES
            || self.polygons.vertices.len() + total.lists[0] > 3 * MOST_TRIANGLES
        {
            return Err(too_many());
        }

        let firsts = [
            self.polygons.vertices.len(),
            self.polygons.texture_coordinates.values.len(),
            self.polygons.normals.values.len(),
        ];
        let parse = |(text, before): (&&str, Counts)| {
            let mut chunk = Chunk::default();
            for statement in statements(text) {
                let own = [chunk.vertices.len(), chunk.attributes[0].values.len(), chunk.attributes[1].values.len()];
                let numbering = [0, 1, 2].map(|k| Numbering {
                    first: firsts[k],
                    so_far: before.lists[k] + own[k],
                    total: total.lists[k],
                });
                chunk
                    .read(&statement, &numbering)
                    .map_err(|cause| Error::at_line(path, before.lines + statement.line, cause))?;
            }
            Ok(chunk)
        };
        let parsed: Vec<Result<Chunk, Error>> = texts.par_iter().zip(before).map(parse).collect();
        let chunks = parsed.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.triangles +=
            chunks.iter().map(|chunk| chunk.corners.len().saturating_sub(2 * chunk.ends.len())).sum::<usize>();
        if self.triangles > MOST_TRIANGLES {
            return Err(too_many());
        }
        let libraries = self.append(chunks);
        self.read_libraries(path, &libraries)?;
        let comments = lines(text)
            .map(|line| line.1.trim())
            .filter(|line| !line.is_empty())
            .map_while(|line| line.strip_prefix('#'));
        self.headers.push(comments.take(20).map(str::trim).collect::<Vec<_>>().join("\n"));
        self.files.push(path.to_owned());
        Ok(())
    }

    /// Returns the libraries that the chunks name.
    fn append(&mut self, chunks: Vec<Chunk>) -> Vec<String> {
        let mut part = Part { file: self.files.len(), ..Part::default() };
        let mut numbers = FxHashMap::default();
        let mut libraries = Vec::new();
        let polygons = &mut self.polygons;
        polygons.vertices.reserve(chunks.iter().map(|chunk| chunk.vertices.len()).sum());
        polygons.corners.reserve(chunks.iter().map(|chunk| chunk.corners.len()).sum());
        for chunk in chunks {
            let first_corner = polygons.corners.len() as u32;
            let first_polygon = polygons.len();
            for (whole, part) in
                [&mut polygons.texture_coordinates, &mut polygons.normals].into_iter().zip(chunk.attributes)
            {
                whole.values.extend(part.values);
                if !part.of_corner.is_empty() {
                    whole.of_corner.resize(first_corner as usize, u32::MAX);
                    whole.of_corner.extend(part.of_corner);
                }
            }
            polygons.vertices.extend(chunk.vertices);
            polygons.corners.extend(chunk.corners);
            polygons.ends.extend(chunk.ends.iter().map(|end| first_corner + end));
            self.skipped += chunk.skipped;
            let changes = chunk.changes.into_iter().map(|(before, change)| (before, Some(change)));
            for (before, change) in changes.chain([(chunk.ends.len(), None)]) {
                if first_polygon + before > polygons.surfaces.len() {
                    polygons.surfaces.resize(first_polygon + before, part.number_in(&mut self.parts, &mut numbers));
                }
                match change {
                    Some(Change::Object(name)) => (part.object, part.group) = (name, String::new()),
                    Some(Change::Group(name)) => part.group = name,
                    Some(Change::Material(name)) => part.material = name,
                    Some(Change::Smoothing(group)) => {
                        part.smoothing = Some(group.parse().unwrap_or(u32::from(group == "on")))
                    }
                    Some(Change::Library(names)) if !libraries.contains(&names) => libraries.push(names),
                    _ => {}
                }
            }
        }
        libraries
    }

    fn read_libraries(&mut self, path: &Path, libraries: &[String]) -> Result<(), Error> {
        let found = locate_libraries(path, libraries, &mut self.missing);
        let mut materials = FxHashMap::default();
        for library in found {
            for (name, material) in read_mtl(&library, &mut self.companions, &mut self.missing)? {
                materials.entry(name).or_insert(material);
            }
            self.companions.push(library);
        }
        self.materials.push(materials);
        Ok(())
    }
}

/// The libraries and textures that a model would be read with, found without reading its geometry.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let text = read_text(path).unwrap_or_default();
    let at_line_start = memchr::memmem::find_iter(text.as_bytes(), "mtllib").filter(|&at| {
        text[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|last| "\r\n".contains(last))
    });
    let named: Vec<String> =
        at_line_start.filter_map(|at| Some(statements(&text[at..]).next()?.parts().1.to_owned())).collect();
    let libraries = locate_libraries(path, &named, &mut Vec::new());
    libraries.iter().flat_map(|library| textures_of(library)).chain(libraries.clone()).collect()
}

fn locate_libraries(path: &Path, statements: &[String], missing: &mut Vec<String>) -> Vec<PathBuf> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut found = Vec::new();
    for names in statements {
        // One name with spaces in it, or several names, each of which ends in ".mtl".
        let escaped = names.replace("\\ ", " ");
        let words: Vec<&str> = escaped.split(' ').collect();
        let several = words
            .split_inclusive(|word| word.trim_matches('"').to_lowercase().ends_with(".mtl"))
            .map(|name| name.join(" "));
        let names: Vec<String> =
            if locate(folder, &escaped).is_some() { vec![escaped.clone()] } else { several.collect() };
        for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            // A model that was renamed together with its library still names the old one.
            let twin = || locate(folder, &path.with_extension("mtl").file_name()?.to_string_lossy());
            match locate(folder, name).or_else(twin) {
                Some(library) if !found.contains(&library) => found.push(library),
                Some(_) => {}
                None => missing.push(name.to_owned()),
            }
        }
    }
    found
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

/// Turns a file's indices into the scene's.
#[derive(Clone, Copy)]
struct Numbering {
    first: usize,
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
        Ok((self.first as i64 + from_zero) as u32)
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
