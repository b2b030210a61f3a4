//! Reads scene files into trees, with those that their commands name.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::commands::{Arguments, Pipeline, pipelines};
use super::generators;
use super::primitives::{Node, Parser, Place, Primitive, Statement, Tree};
use super::shapes::Shape;
use super::xform::Xform;
use crate::error::Error;
use crate::import::{MOST_TRIANGLES, Provenance};
use crate::models::header;
use crate::text::{locate, quoted, read_text};

/// Of files that include each other, and of commands in a pipeline.
const MOST_NESTING: usize = 32;
const SKY_PROGRAMS: &str = "gensky gendaylit genssky genutahsky";

#[derive(Default)]
pub struct Files {
    pub provenance: Provenance,
    /// Each with the depth of what it includes.
    trees: FxHashMap<PathBuf, (Rc<Tree>, usize)>,
    /// The files that are being read, outermost first, each with that depth so far.
    open: Vec<(PathBuf, usize)>,
    /// Of all that has been generated.
    triangles: usize,
}

/// Radiance looks from where it is run, which is most often the outermost file's folder or the one above it.
pub fn find(named: &str, folders: &[&Path]) -> Result<PathBuf, String> {
    let exact =
        folders.iter().copied().chain(folders.iter().filter_map(|folder| folder.parent())).chain([Path::new("")]);
    let found = exact.map(|folder| folder.join(named.replace('\\', "/"))).find(|path| path.is_file());
    found
        .or_else(|| folders.iter().find_map(|folder| locate(folder, named)))
        .ok_or_else(|| format!("the file {} is not found", quoted(named)))
}

impl Files {
    pub fn read(&mut self, path: &Path) -> Result<Rc<Tree>, Error> {
        let key = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if !self.trees.contains_key(&key) {
            let text = read_text(path)?;
            if self.open.is_empty() {
                self.provenance.metres_per_unit.extend(header::stated_units(&header::header(&text)));
            }
            self.open.push((path.to_owned(), 0));
            let tree = self.parse(path, &text)?;
            self.trees.insert(key.clone(), (Rc::new(tree), self.open.pop().map_or(0, |own| own.1)));
        }
        let (tree, depth) = &self.trees[&key];
        self.open.last_mut().into_iter().for_each(|outer| outer.1 = outer.1.max(depth + 1));
        Ok(tree.clone())
    }

    fn parse(&mut self, path: &Path, text: &str) -> Result<Tree, Error> {
        let mut tree = Tree::default();
        for statement in Parser::new(path.into(), text) {
            let place = match statement? {
                Statement::Primitive(primitive) => {
                    let place = primitive.place.clone();
                    self.node(primitive)?.into_iter().for_each(|node| tree.push(node));
                    place
                }
                Statement::Command(line, place) => {
                    for pipeline in pipelines(&line).map_err(|cause| place.error(cause))? {
                        self.run(&pipeline, &place)?.into_iter().for_each(|node| tree.push(node));
                    }
                    place
                }
            };
            if tree.size.max(self.triangles) > MOST_TRIANGLES {
                return Err(place.error(format!("the model passes the limit of {MOST_TRIANGLES} triangles here")));
            }
        }
        Ok(tree)
    }

    fn node(&mut self, mut primitive: Primitive) -> Result<Option<Node>, Error> {
        let Primitive { kind, place, .. } = &primitive;
        match (kind.as_str(), Shape::of(kind, &primitive.reals)) {
            (_, Some(shape)) => {
                let shape = shape.map_err(|cause| place.error(cause))?;
                primitive.reals = Vec::new();
                Ok(shape.map(|shape| Node::Surface(primitive, vec![shape])))
            }
            ("source", _) => {
                self.provenance.sky.get_or_insert_with(|| place.to_string());
                Ok(None)
            }
            ("instance" | "mesh", _) => Err(place.error(format!(
                "this {kind} names a compiled file, which is not read; bring in what that was made from, with !xform or as OBJ"
            ))),
            _ => Ok(Some(Node::Modifier(Rc::new(primitive)))),
        }
    }

    fn find(&mut self, named: &str) -> Result<PathBuf, String> {
        let folders: Vec<&Path> = self.open.iter().rev().filter_map(|own| own.0.parent()).collect();
        find(named, &folders).inspect(|path| self.provenance.companions.push(path.clone()))
    }

    fn include(&mut self, named: &str, place: &Place) -> Result<Rc<Tree>, Error> {
        let path = self.find(named).map_err(|cause| place.error(cause))?;
        let too_deep =
            || place.error(format!("files include themselves, or are nested deeper than the limit of {MOST_NESTING}"));
        let tree = if self.open.len() < MOST_NESTING { self.read(&path)? } else { return Err(too_deep()) };
        if self.open.last().is_some_and(|own| own.1 >= MOST_NESTING) { Err(too_deep()) } else { Ok(tree) }
    }

    fn run(&mut self, pipeline: &Pipeline, place: &Place) -> Result<Option<Node>, Error> {
        let wrong = |cause: String| place.error(cause);
        if pipeline.len() > MOST_NESTING {
            return Err(wrong(format!("the pipeline is longer than the limit of {MOST_NESTING} commands")));
        }
        let mut piped = None;
        for words in pipeline {
            let program = words[0].rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
            let mut arguments = Arguments(&words[1..]);
            piped = match (program, generators::named(program)) {
                ("xform" | "cat", _) => {
                    let xform = Xform::parse(&mut arguments).map_err(wrong)?;
                    let mut trees =
                        arguments.0.iter().map(|named| self.include(named, place)).collect::<Result<Vec<_>, _>>()?;
                    if trees.is_empty() {
                        let mut tree = Tree::default();
                        tree.push(piped.ok_or_else(|| wrong(format!("{program} is given nothing to read")))?);
                        trees.push(Rc::new(tree));
                    }
                    Some(Node::Placed(xform, trees))
                }
                (_, Some(generate)) => Some(self.generated(generate, arguments, place).map_err(wrong)?),
                _ if scene::is_among(SKY_PROGRAMS, program) => {
                    self.provenance.sky.get_or_insert_with(|| place.to_string());
                    let [modifier, kind, name] = ["void", "brightfunc", "skyfunc"].map(str::to_owned);
                    let strings = ["skybr", "skybright.cal"].map(str::to_owned).into();
                    Some(Node::Modifier(Rc::new(Primitive {
                        modifier,
                        kind,
                        name,
                        strings,
                        reals: Vec::new(),
                        place: place.clone(),
                    })))
                }
                _ => {
                    return Err(wrong(format!(
                        "{} is not one of the commands that are read, and no shell is ever started; \
                         put its output in its place, as Radiance's `xform -e` does",
                        quoted(program)
                    )));
                }
            };
        }
        Ok(piped)
    }

    fn generated(
        &mut self,
        generate: fn(&mut generators::Command) -> Result<Vec<Shape>, String>,
        mut arguments: Arguments,
        place: &Place,
    ) -> Result<Node, String> {
        let [modifier, name] = [arguments.word()?, arguments.word()?].map(str::to_owned);
        let mut open = |named: &str| read_text(&self.find(named)?).map_err(|error| error.to_string());
        let mut command = generators::Command { arguments, open: &mut open, is_sharpened: false };
        let shapes = generate(&mut command)?;
        if let Some(extra) = command.arguments.0.first() {
            return Err(format!("the command has a word too many: {}", quoted(extra)));
        } else if command.is_sharpened {
            self.provenance.note("prisms drawn without their rounded edges", &name);
        }
        self.triangles += shapes.iter().map(Shape::triangles).sum::<usize>();
        let (kind, strings, reals) = Default::default();
        Ok(Node::Surface(Primitive { modifier, kind, name, strings, reals, place: place.clone() }, shapes))
    }
}
