//! The syntax of a scene file, and the tree that files and commands are read into.

use std::path::Path;
use std::rc::Rc;

use super::shapes::Shape;
use super::xform::Xform;
use crate::error::Error;
use crate::text::{lines, number, quoted};

#[derive(Clone)]
pub struct Place {
    pub file: Rc<Path>,
    pub line: usize,
}

impl Place {
    pub fn error(&self, cause: impl ToString) -> Error {
        Error::at_line(&self.file, self.line, cause)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// An alias has the name that it copies as its one string.
pub struct Primitive {
    pub modifier: String,
    pub kind: String,
    pub name: String,
    pub strings: Vec<String>,
    pub reals: Vec<f64>,
    pub place: Place,
}

pub enum Node {
    Modifier(Rc<Primitive>),
    /// Shapes, with a primitive that gives their modifier and their name.
    Surface(Primitive, Vec<Shape>),
    Placed(Xform, Vec<Rc<Tree>>),
}

/// Arrays and files that are used twice are kept once, so that a scene's size is known before it is made.
#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// Its triangles, and one for each other thing that has to be gone through.
    pub size: usize,
}

impl Tree {
    pub fn push(&mut self, node: Node) {
        let size = match &node {
            Node::Modifier(_) => 1,
            Node::Surface(_, shapes) => shapes.iter().map(Shape::triangles).sum(),
            Node::Placed(xform, trees) => trees
                .iter()
                .fold(1, |sum: usize, tree| sum.saturating_add(tree.size.max(1)))
                .saturating_mul(xform.copies()),
        };
        self.size = self.size.saturating_add(size);
        self.nodes.push(node);
    }
}

pub enum Statement {
    Primitive(Primitive),
    Command(String, Place),
}

pub struct Parser<'a> {
    lines: Box<dyn Iterator<Item = (usize, &'a str)> + 'a>,
    /// What is left of the current line.
    rest: &'a str,
    place: Place,
}

impl<'a> Parser<'a> {
    pub fn new(file: Rc<Path>, text: &'a str) -> Self {
        Self { lines: Box::new(lines(text)), rest: "", place: Place { file, line: 1 } }
    }

    /// Moves to the next word that is not in a comment.
    fn advance(&mut self) -> Option<()> {
        loop {
            self.rest = self.rest.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\u{1a}');
            if !self.rest.is_empty() && !self.rest.starts_with('#') {
                return Some(());
            }
            (self.place.line, self.rest) = self.lines.next()?;
        }
    }

    fn word(&mut self) -> Result<&'a str, Error> {
        self.advance().ok_or_else(|| self.place.error("the file ends in the middle of a primitive"))?;
        let in_quotes = ['"', '\''].into_iter().find_map(|quote| self.rest.strip_prefix(quote)?.split_once(quote));
        let word;
        (word, self.rest) = in_quotes.or_else(|| self.rest.split_once(char::is_whitespace)).unwrap_or((self.rest, ""));
        Ok(word)
    }

    fn counted<T>(&mut self, what: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Vec<T>, Error> {
        let word = self.word()?;
        let count: usize = word.parse().map_err(|_| {
            self.place.error(format!("{} stands where a Radiance primitive has its count of {what}", quoted(word)))
        })?;
        (0..count).map(|_| parse(self.word()?).map_err(|cause| self.place.error(cause))).collect()
    }

    fn statement(&mut self) -> Result<Statement, Error> {
        let place = self.place.clone();
        if let Some(first) = self.rest.strip_prefix('!') {
            let mut command = first.trim_end().to_owned();
            while command.ends_with('\\') {
                command.pop();
                command.extend([" ", self.lines.next().map_or("", |next| next.1.trim_end())]);
            }
            self.rest = "";
            return Ok(Statement::Command(command, place));
        }
        let [modifier, kind, name] = [self.word()?, self.word()?, self.word()?].map(str::to_owned);
        let (strings, reals) = if kind == "alias" {
            (vec![self.word()?.to_owned()], Vec::new())
        } else {
            let strings = self.counted("strings", |word| Ok(word.to_owned()))?;
            self.counted("integers", number)?;
            (strings, self.counted("reals", number)?)
        };
        Ok(Statement::Primitive(Primitive { modifier, kind, name, strings, reals, place }))
    }
}

impl Iterator for Parser<'_> {
    type Item = Result<Statement, Error>;
    fn next(&mut self) -> Option<Self::Item> {
        self.advance().map(|()| self.statement())
    }
}
