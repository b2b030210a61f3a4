//! The language of Radiance's function files, as far as generators of surfaces need it.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::text::quoted;

/// Of brackets and operators in an expression, and of calls while it is worked out.
const MOST_DEPTH: usize = 200;
/// For all of a command: about a second.
const MOST_STEPS: usize = 100_000_000;

/// Operators are calls too.
pub enum Expression {
    Number(f64),
    Call(String, Vec<Expression>),
}

/// What is left of a text.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn skip(&mut self) {
        let mut comments = 0_usize;
        self.0 = self.0.trim_start_matches(|letter: char| {
            let was_within = comments > 0;
            comments = (comments + usize::from(letter == '{')).saturating_sub(usize::from(letter == '}'));
            was_within || comments > 0 || letter.is_whitespace()
        });
    }

    fn sign(&mut self, among: &str) -> Option<char> {
        self.skip();
        let sign = self.0.chars().next().filter(|own| among.contains(*own))?;
        self.0 = &self.0[1..];
        Some(sign)
    }

    fn expect(&mut self, among: &str) -> Result<char, String> {
        self.sign(among).ok_or_else(|| self.wrong())
    }

    fn wrong(&self) -> String {
        format!("an expression goes wrong before {}", quoted(self.0))
    }

    /// A name, or a number with its exponent.
    fn word(&mut self) -> Result<&'a str, String> {
        self.skip();
        let is_number = !self.0.starts_with(char::is_alphabetic);
        let mut last = ' ';
        let rest = self.0.trim_start_matches(|letter: char| {
            let is_exponent = is_number && "eE".contains(std::mem::replace(&mut last, letter)) && "+-".contains(letter);
            letter.is_alphanumeric() || "._".contains(letter) || is_exponent
        });
        let word;
        (word, self.0) = self.0.split_at(self.0.len() - rest.len());
        if word.is_empty() { Err(self.wrong()) } else { Ok(word) }
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        let mut last = self.sign("(");
        while last.is_some_and(|sign| sign != ')') {
            items.push(item(self)?);
            last = Some(self.expect(",)")?);
        }
        Ok(items)
    }

    /// Level 0 is a sum, 1 a product and 2 a power. A sign binds more tightly than any.
    fn expression(&mut self, level: usize, mut depth: usize) -> Result<Expression, String> {
        if depth > MOST_DEPTH {
            return Err(format!("an expression is nested deeper than the limit of {MOST_DEPTH}"));
        } else if let Some(signs) = ["+-", "*/", "^"].get(level) {
            let mut left = self.expression(level + 1, depth)?;
            while let Some(sign) = self.sign(signs) {
                depth += 1;
                left = Expression::Call(sign.into(), vec![left, self.expression((level + 1).min(2), depth)?]);
            }
            return Ok(left);
        }
        match self.sign("+-(") {
            Some('(') => self.expression(0, depth + 1).and_then(|inner| self.expect(")").map(|_| inner)),
            Some(sign) => {
                Ok(Expression::Call(sign.into(), vec![Expression::Number(0.0), self.expression(level, depth + 1)?]))
            }
            None => match self.word()? {
                name if name.starts_with(char::is_alphabetic) => {
                    Ok(Expression::Call(name.to_owned(), self.list(|own| own.expression(0, depth + 1))?))
                }
                number => number.parse().map(Expression::Number).map_err(|_| self.wrong()),
            },
        }
    }
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser(text);
        let expression = parser.expression(0, 0)?;
        parser.skip();
        if parser.0.is_empty() { Ok(expression) } else { Err(parser.wrong()) }
    }
}

/// Variables and functions, with the names of their parameters.
#[derive(Default)]
pub struct Definitions {
    by_name: FxHashMap<String, (Vec<String>, Expression)>,
    steps: Cell<usize>,
}

impl Definitions {
    pub fn add(&mut self, text: &str) -> Result<(), String> {
        let mut parser = Parser(text);
        loop {
            while parser.sign(";").is_some() {}
            if parser.0.is_empty() {
                return Ok(());
            }
            let name = parser.word()?.to_owned();
            let parameters = parser.list(|own| own.word().map(str::to_owned))?;
            parser.expect("=:")?;
            self.by_name.insert(name, (parameters, parser.expression(0, 0)?));
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// As in Radiance, what is no finite number counts as 0.
    pub fn value(&self, expression: &Expression, variables: &[(&str, f64)]) -> Result<f64, String> {
        self.nested(expression, variables, 0)
    }

    fn nested(&self, expression: &Expression, variables: &[(&str, f64)], depth: usize) -> Result<f64, String> {
        self.steps.set(self.steps.get() + 1);
        if depth > 2 * MOST_DEPTH || self.steps.get() > MOST_STEPS {
            return Err("the functions call each other too deeply, or too often".to_owned());
        }
        let (name, arguments) = match expression {
            Expression::Number(value) => return Ok(*value),
            Expression::Call(name, arguments) => (name.as_str(), &arguments[..]),
        };
        let of = |argument: &Expression| self.nested(argument, variables, depth + 1);
        match (name, arguments, variables.iter().find(|own| own.0 == name)) {
            (_, [], Some(variable)) => return Ok(variable.1),
            ("if", [test, yes, no], _) => return of(if of(test)? > 0.0 { yes } else { no }),
            ("select", [which, choices @ ..], _) => {
                let chosen = (of(which)?.round() as usize).checked_sub(1);
                return chosen.map_or(Ok(choices.len() as f64), |own| choices.get(own).map_or(Ok(0.0), of));
            }
            _ => {}
        }
        let values = arguments.iter().map(of).collect::<Result<Vec<f64>, _>>()?;
        if let Some((parameters, body)) = self.by_name.get(name).filter(|own| own.0.len() <= values.len()) {
            let variables: Vec<(&str, f64)> = parameters.iter().map(String::as_str).zip(values).collect();
            return self.nested(body, &variables, depth + 1);
        }
        let value = built_in(name, &values)
            .ok_or_else(|| format!("{} is not defined with {} arguments", quoted(name), values.len()))?;
        Ok(if value.is_finite() { value } else { 0.0 })
    }
}

fn built_in(name: &str, values: &[f64]) -> Option<f64> {
    let cubic = |points: [f64; 4], t: f64| {
        let u = 1.0 - t;
        points[0] * u * u * u + 3.0 * u * t * (points[1] * u + points[2] * t) + points[3] * t * t * t
    };
    Some(match (name, values) {
        ("PI", []) => std::f64::consts::PI,
        ("+", [a, b]) => a + b,
        ("-", [a, b]) => a - b,
        ("*", [a, b]) => a * b,
        ("/", [a, b]) => a / b,
        ("^", [a, b]) => a.powf(*b),
        ("atan2", [a, b]) => a.atan2(*b),
        ("floor", [a]) => a.floor(),
        ("ceil", [a]) => a.ceil(),
        ("sqrt", [a]) => a.sqrt(),
        ("exp", [a]) => a.exp(),
        ("log", [a]) => a.ln(),
        ("log10", [a]) => a.log10(),
        ("sin", [a]) => a.sin(),
        ("cos", [a]) => a.cos(),
        ("tan", [a]) => a.tan(),
        ("asin", [a]) => a.asin(),
        ("acos", [a]) => a.acos(),
        ("atan", [a]) => a.atan(),
        ("min", _) => values.iter().copied().reduce(f64::min)?,
        ("max", _) => values.iter().copied().reduce(f64::max)?,
        ("bezier", &[a, b, c, d, t]) => cubic([a, b, c, d], t),
        ("hermite", &[from, to, out, into, t]) => cubic([from, from + out / 3.0, to - into / 3.0, to], t),
        ("bspline", &[a, b, c, d, t]) => {
            cubic([a + 4.0 * b + c, 4.0 * b + 2.0 * c, 2.0 * b + 4.0 * c, b + 4.0 * c + d], t) / 6.0
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_mean_what_they_do_in_radiance() {
        let mut own = Definitions::default();
        own.add("{ a {nested} comment } fact(n) = if(n - .5, n * fact(n - 1), 1); half : 5e-1; loop(x) = loop(x)")
            .unwrap();
        let value = |text: &str| own.value(&Expression::parse(text)?, &[("t", 3.0)]);
        let cases = [
            ("-2^2", 4.0),
            ("2^3^2", 512.0),
            ("2^-1", 0.5),
            ("1-2-t", -4.0),
            ("1/0", 0.0),
            ("fact(t)*half", 3.0),
            ("select(2, 7, 8)", 8.0),
            ("hermite(0, 1, 0, 0, .5)", 0.5),
            ("bspline(0, 6, 0, 0, 0)", 4.0),
        ];
        for (text, right) in cases {
            assert_eq!(value(text), Ok(right), "{text}");
        }
        for text in ["loop(1)", "1 +", "u", &"(".repeat(100_000), &"1+".repeat(100_000)] {
            assert!(value(text).is_err());
        }
    }
}
