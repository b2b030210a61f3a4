//! The words of a command, as a shell would part them.

use crate::text::{number, quoted};

/// Commands that each take the output of the one before.
pub type Pipeline = Vec<Vec<String>>;

/// The pipelines of a line. A backslash stays, as it does on Windows.
pub fn pipelines(line: &str) -> Result<Vec<Pipeline>, String> {
    let mut all = Vec::new();
    let (mut pipeline, mut words) = (Vec::new(), Vec::new());
    let (mut word, mut quote) = (None::<String>, None);
    let mut letters = line.chars().chain([';']);
    while let Some(mut letter) = letters.next() {
        if letter == '#' && quote.is_none() && word.is_none() {
            letter = letters.by_ref().last().unwrap_or(';');
        }
        match (quote, letter) {
            (None | Some('"'), '$' | '`') | (None, '>' | '&') => {
                return Err(format!("the command has a {letter}, which needs a shell, and none is ever started"));
            }
            (None, '\'' | '"') => (quote, word) = (Some(letter), word.or(Some(String::new()))),
            (Some(open), _) if letter == open => quote = None,

            // `xform < file` is `xform file`.
            (None, _) if letter.is_whitespace() || "|;<".contains(letter) => {
                words.extend(word.take());
                if "|;".contains(letter) && !words.is_empty() {
                    pipeline.push(std::mem::take(&mut words));
                }
                if letter == ';' && !pipeline.is_empty() {
                    all.push(std::mem::take(&mut pipeline));
                }
            }
            _ => word.get_or_insert_default().push(letter),
        }
    }
    if quote.is_some() { Err("the command has a quote that is not closed".to_owned()) } else { Ok(all) }
}

/// What is left of a command's words.
pub struct Arguments<'a>(pub &'a [String]);

impl<'a> Arguments<'a> {
    pub fn word(&mut self) -> Result<&'a str, String> {
        Ok(self.0.split_off_first().ok_or("the command ends too soon")?)
    }

    /// The next word, if it is an option.
    pub fn option(&mut self) -> Option<&'a str> {
        self.0.first().filter(|word| word.len() > 1 && word.starts_with(['-', '+']))?;
        self.word().ok()
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[f64; N], String> {
        let mut numbers = [0.0; N];
        for own in &mut numbers {
            *own = number(self.word()?)?;
        }
        Ok(numbers)
    }

    pub fn count(&mut self) -> Result<usize, String> {
        let word = self.word()?;
        word.parse().map_err(|_| format!("{} is not a count", quoted(word)))
    }
}

pub fn unknown_option(word: &str) -> String {
    format!("{} is not an option that is read", quoted(word))
}
