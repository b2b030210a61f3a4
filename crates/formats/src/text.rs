//! Text, lines and numbers, as all the readers need them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::error::Error;

/// Larger files are refused unread. The largest model that is allowed fits in it with normals and texture coordinates.
const MOST_BYTES: u64 = 6 << 30;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let unreadable = |error: std::io::Error| Error::in_file(path, format!("cannot be read: {error}"));
    if std::fs::metadata(path).map_err(unreadable)?.len() > MOST_BYTES {
        return Err(Error::in_file(path, format!("the file is larger than the limit of {} GB", MOST_BYTES >> 30)));
    }
    std::fs::read(path).map_err(unreadable)
}

/// From UTF-8, UTF-16 with its byte order mark, or else Windows-1252.
pub fn decoded(bytes: Vec<u8>) -> String {
    match String::from_utf8(bytes) {
        Ok(text) if text.starts_with('\u{feff}') => text[3..].to_owned(),
        Ok(text) => text,
        Err(other) => encoding_rs::WINDOWS_1252.decode(other.as_bytes()).0.into_owned(),
    }
}

/// A file's text, in any of the usual encodings.
pub fn read_text(path: &Path) -> Result<String, Error> {
    read_bytes(path).map(decoded)
}

/// Without its folders.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The lines of a text with their numbers, whichever of the three line ends it has.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = Some(text);
    (1..).zip(std::iter::from_fn(move || {
        let text = rest.filter(|text| !text.is_empty())?;
        let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
        rest = text.get(end + if text[end..].starts_with("\r\n") { 2 } else { 1 }..);
        Some(&text[..end])
    }))
}

/// A statement of an OBJ or MTL file.
pub struct Statement<'a> {
    pub line: usize,
    /// Whether the text stops in the middle of it, without a line end.
    pub is_unended: bool,
    text: Cow<'a, str>,
}

impl Statement<'_> {
    /// The keyword and the rest.
    pub fn parts(&self) -> (&str, &str) {
        let end = self.text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(self.text.len());
        (&self.text[..end], self.text[end..].trim_ascii())
    }
}

/// The statements of an OBJ or MTL file, with continued lines joined. Comments are statements too.
pub fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = lines(text).map(|(line, text)| (line, text.trim_ascii())).filter(|(_, text)| !text.is_empty());
    let end = text.trim_end_matches([' ', '\t']).as_bytes().as_ptr_range().end;
    std::iter::from_fn(move || {
        let (line, first) = lines.next()?;
        let mut text = Cow::Borrowed(first);
        while text.ends_with('\\') && !text.starts_with('#') {
            text.to_mut().pop();
            text.to_mut().extend([" ", lines.next().map_or("", |next| next.1)]);
        }
        Some(Statement { line, is_unended: first.as_bytes().as_ptr_range().end == end, text })
    })
}

/// The words before any comment.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text[..memchr::memchr(b'#', text.as_bytes()).unwrap_or(text.len())].split_ascii_whitespace()
}

/// A finite number, with a decimal point or a decimal comma.
pub fn number(word: &str) -> Result<f64, String> {
    let parsed =
        word.parse::<f64>().or_else(|_| word.trim().replacen(',', ".", 1).replacen('\u{2212}', "-", 1).parse());
    parsed.ok().filter(|value| value.is_finite()).ok_or_else(|| format!("{} is not a finite number", quoted(word)))
}

/// A user's word, made short and safe to print.
pub fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}

/// Finds a file that another one names, perhaps by a path on its author's machine or in other capitals.
pub fn locate(folder: &Path, named: &str) -> Option<PathBuf> {
    let named = named.trim_matches('"').replace('\\', "/");
    let steps: Vec<&str> = named.split('/').filter(|step| !step.is_empty()).collect();
    let descend = |folder: PathBuf, step: &&str| {
        let is_named = |entry: &PathBuf| {
            entry.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase() == step.to_lowercase())
        };
        let listed = || {
            std::fs::read_dir(folder.join("."))
                .ok()?
                .flatten()
                .map(|entry| folder.join(entry.file_name()))
                .filter(is_named)
                .min()
        };
        Some(folder.join(step)).filter(|path| path.exists()).or_else(listed)
    };
    let tails = (0..steps.len()).filter_map(|first| steps[first..].iter().try_fold(folder.to_owned(), descend));
    std::iter::once(folder.join(&named)).chain(tails).find(|path| path.is_file())
}
