//! Reads an expression, with C's precedences.

use super::Operand;
use crate::diagnostic::{ensure, error};
use crate::format::Scalar;
use crate::{Error, Result};

/// It bounds how deep parsing and evaluation recurse.
const MOST_BYTES: usize = 500;
/// From the loosest. A longer one stands before any that it starts with.
const BINARY: [(&str, u8); 18] = [
    ("||", 1),
    ("&&", 2),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("==", 6),
    ("!=", 6),
    ("<<", 8),
    (">>", 8),
    ("<=", 7),
    (">=", 7),
    ("<", 7),
    (">", 7),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];

#[derive(Debug, PartialEq)]
pub enum Expression {
    Literal(Operand),
    Name(String),
    Member(Box<Expression>, String),
    Element(Box<Expression>, Box<Expression>),
    Call(String, Box<Expression>),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
    Choice(Box<Expression>, Box<Expression>, Box<Expression>),
}

pub fn parse(text: &str) -> Result<Expression> {
    ensure!(text.len() <= MOST_BYTES, Limit, "the expression is past the limit of {MOST_BYTES} bytes");
    let mut parser = Parser { rest: text.trim() };
    let expression = parser.choice()?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    /// It starts with no space.
    rest: &'a str,
}

fn is_of_a_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> Error {
        match self.rest {
            "" => error!(Usage, "expected {what} at the end"),
            rest => error!(Usage, "expected {what} at `{rest}`"),
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn skips(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && !self.take(token.len()).is_empty()
    }

    /// Where the word that starts at `from` ends.
    fn end_of_word(&self, from: usize) -> usize {
        self.rest[from..].find(|letter| !is_of_a_word(letter)).map_or(self.rest.len(), |length| from + length)
    }

    fn choice(&mut self) -> Result<Expression> {
        let first = self.binary(0)?;
        if !self.skips("?") {
            return Ok(first);
        }
        Ok(Expression::Choice(first.into(), self.enclosed(":")?.into(), self.choice()?.into()))
    }

    /// Up to an operator that binds no tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Result<Expression> {
        let mut left = self.unary()?;
        while let Some(&(operator, precedence)) =
            BINARY.iter().find(|own| self.rest.starts_with(own.0)).filter(|own| own.1 > floor)
        {
            self.take(operator.len());
            left = Expression::Binary(operator, left.into(), self.binary(precedence)?.into());
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        if let Some(operator) = ["!", "-", "~"].into_iter().find(|own| self.skips(own)) {
            return Ok(Expression::Unary(operator, self.unary()?.into()));
        }
        // A pointer's name stands for what it points at.
        self.skips("*");
        let mut expression = self.primary()?;
        loop {
            if self.skips("[") {
                expression = Expression::Element(expression.into(), self.enclosed("]")?.into());
            } else if self.skips(".") || self.skips("->") {
                let length = Some(self.end_of_word(0))
                    .filter(|&length| length > 0)
                    .ok_or_else(|| self.expected("a member"))?;
                expression = Expression::Member(expression.into(), self.take(length).to_owned());
            } else {
                return Ok(expression);
            }
        }
    }

    fn enclosed(&mut self, closer: &str) -> Result<Expression> {
        let inside = self.choice()?;
        if self.skips(closer) { Ok(inside) } else { Err(self.expected(&format!("`{closer}`"))) }
    }

    fn primary(&mut self) -> Result<Expression> {
        if self.skips("(") {
            return self.enclosed(")");
        }
        if self.rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.') {
            return self.number();
        }
        // A value of a stripped module goes by its id, as in `%12`.
        let start = usize::from(self.rest.starts_with('%'));
        let length = Some(self.end_of_word(start))
            .filter(|&end| end > start)
            .ok_or_else(|| self.expected("a name or a number"))?;
        Ok(match self.take(length) {
            "true" => Expression::Literal(Operand::Bool(true)),
            "false" => Expression::Literal(Operand::Bool(false)),
            name if self.skips("(") => Expression::Call(name.to_owned(), self.enclosed(")")?.into()),
            name => Expression::Name(name.to_owned()),
        })
    }

    /// A buffer of a stripped module goes by its set and binding, as in `0.1[5]`.
    fn number(&mut self) -> Result<Expression> {
        let mut end = self.end_of_word(0);
        if self.rest[end..].starts_with('.') {
            end = self.end_of_word(end + 1);
        }
        let is_hexadecimal = self.rest.starts_with("0x") || self.rest.starts_with("0X");
        if !is_hexadecimal
            && self.rest[..end].ends_with(['e', 'E'])
            && self.rest[end..].starts_with(['+', '-'])
        {
            end = self.end_of_word(end + 1);
        }
        let text = self.take(end);
        if self.rest.starts_with(['[', '.']) {
            return Ok(Expression::Name(text.to_owned()));
        }
        let digits = text.trim_end_matches(['u', 'U', 'i', 'l', 'L']);
        let integer = match is_hexadecimal {
            true => u64::from_str_radix(&digits[2..], 16),
            false => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        let suffix = text[digits.len()..].to_lowercase();
        let bits = if suffix.contains('l') { 64 } else { 32 };
        let ty = Scalar::int(bits, !suffix.contains('u')).filter(|_| !suffix.is_empty());
        let real = || {
            text.trim_end_matches(['f', 'F', 'h', 'l', 'L'])
                .parse()
                .map(|value| Operand::Real { value, is_single: false })
        };
        integer
            .map(|value| Operand::Integer(value.into(), ty))
            .or_else(|_| real())
            .map(Expression::Literal)
            .map_err(|_| error!(Usage, "`{text}` is no number"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_bind_as_in_c() {
        for (text, enclosed) in [
            ("a || b && c == d", "a || (b && (c == d))"),
            ("a - b - c * -d", "(a - b) - (c * (-d))"),
            ("a << 1 < b & 3", "((a << 1) < b) & 3"),
            ("!in.uv[i % 2].x <= %7 %2", "(!(((in.uv)[(i % 2)]).x)) <= ((%7) % 2)"),
        ] {
            assert_eq!(parse(text).unwrap(), parse(enclosed).unwrap(), "{text}");
        }
    }

    #[test]
    fn a_number_may_have_any_languages_suffix() {
        let real = |value: f64| Operand::Real { value, is_single: false };
        let all = [
            ("3u", Operand::Integer(3, Some(Scalar::U32))),
            ("0x1f", Operand::Integer(31, None)),
            ("010", Operand::Integer(8, None)),
            ("1.5f", real(1.5)),
            ("2e-1", real(0.2)),
            (".5", real(0.5)),
        ];
        for (text, operand) in all {
            assert_eq!(parse(text).unwrap(), Expression::Literal(operand));
        }
    }

    #[test]
    fn a_slip_is_named_with_its_place() {
        for (text, said) in [
            ("i = 3", "an operator at `= 3`"),
            ("a[1", "`]` at the end"),
            ("", "a name or a number"),
            ("1x", "no number"),
        ] {
            assert!(parse(text).unwrap_err().to_string().contains(said), "{text}");
        }
    }
}
