//! Splits a format into text and directives, and pairs the directives with arguments.

use super::{ArgType, Format};
use crate::diagnostic::ensure;
use crate::{Result, limits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub left: bool,
    pub plus: bool,
    pub space: bool,
    pub alternate: bool,
    pub zero: bool,
}

/// How one scalar is written, with any `*` already resolved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spec {
    pub flags: Flags,
    pub width: u32,
    pub precision: Option<u32>,
    pub conversion: u8,
}

impl Spec {
    /// What stands before the digits of a signed number.
    #[inline]
    pub fn sign(&self, negative: bool) -> Option<u8> {
        match self.flags {
            _ if negative => Some(b'-'),
            Flags { plus: true, .. } => Some(b'+'),
            Flags { space: true, .. } => Some(b' '),
            _ => None,
        }
    }

    /// Widens the field that starts at `start`. Zeros, where they apply, go in at `zeros_at`.
    #[inline]
    pub fn pad(&self, out: &mut Vec<u8>, start: usize, zeros_at: Option<usize>) {
        let (end, padded_end) = (out.len(), start + self.width as usize);
        if padded_end <= end {
            return;
        }
        out.resize(padded_end, b' ');
        if !self.flags.left {
            let (at, filler) = zeros_at.filter(|_| self.flags.zero).map_or((start, b' '), |at| (at, b'0'));
            let gap = padded_end - end;
            out.copy_within(at..end, at + gap);
            out[at..at + gap].fill(filler);
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Directive {
    pub spec: Spec,
    pub star_width: bool,
    pub star_precision: bool,
    pub vector: Option<u32>,
    /// The bits that `h` or `hh` keep.
    pub narrow: Option<u32>,
    /// `%ul`, whose meaning depends on the argument.
    pub followed_by_l: bool,
}

impl Directive {
    pub fn star_count(&self) -> usize {
        usize::from(self.star_width) + usize::from(self.star_precision)
    }
}

#[derive(Debug)]
pub enum Token<'a> {
    Text(&'a [u8]),
    Malformed(&'a [u8]),
    Directive(&'a [u8], Directive),
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    fn eat(&mut self, expected: &str) -> bool {
        let found = self.text[self.at..].starts_with(expected.as_bytes());
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn number(&mut self) -> u32 {
        let mut value = 0u32;
        while let Some(digit) = self.text.get(self.at).filter(|byte| byte.is_ascii_digit()) {
            value = value.saturating_mul(10).saturating_add(u32::from(digit - b'0'));
            self.at += 1;
        }
        value
    }

    /// Reads what follows a `%`. On failure the scanner stands at the offending byte.
    fn directive(&mut self) -> Option<Directive> {
        let mut directive = Directive::default();
        let spec = &mut directive.spec;
        loop {
            match self.text.get(self.at)? {
                b'-' => spec.flags.left = true,
                b'+' => spec.flags.plus = true,
                b' ' => spec.flags.space = true,
                b'#' => spec.flags.alternate = true,
                b'0' => spec.flags.zero = true,
                _ => break,
            }
            self.at += 1;
        }
        directive.star_width = self.eat("*");
        spec.width = if directive.star_width { 0 } else { self.number() };
        if self.eat(".") {
            directive.star_precision = self.eat("*");
            spec.precision = (!directive.star_precision).then(|| self.number());
        }
        if self.eat("v") {
            directive.vector = Some(Some(self.number()).filter(|n| [2, 3, 4, 8, 16].contains(n))?);
        }
        let length = ["hh", "hl", "h", "ll", "l", "j", "z", "t", "L"].into_iter().find(|name| self.eat(name));
        directive.narrow = match length {
            Some("hh") => Some(8),
            Some("h") => Some(16),
            _ => None,
        };
        spec.conversion = *self.text.get(self.at).filter(|byte| b"diuoxXfFeEgGaAcsp%".contains(byte))?;
        // glibc reads "50% %d" as a flagged `%%` and loses the value; nobody means that.
        if spec.conversion == b'%' && (spec.flags.space || directive.star_width || directive.star_precision) {
            return None;
        }
        self.at += 1;
        directive.followed_by_l = spec.conversion == b'u' && length.is_none() && self.eat("l");
        Some(directive)
    }
}

pub fn tokens(mut rest: &[u8]) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let mut scanner = Scanner { text: rest, at: 0 };
        let token = if scanner.eat("%") {
            match scanner.directive() {
                Some(directive) if directive.spec.conversion == b'%' => Token::Text(b"%"),
                Some(directive) => Token::Directive(&rest[..scanner.at], directive),
                None => {
                    scanner.at += usize::from(rest.get(scanner.at).is_some_and(u8::is_ascii_alphabetic));
                    Token::Malformed(&rest[..scanner.at])
                }
            }
        } else {
            scanner.at = rest.iter().position(|&byte| byte == b'%').unwrap_or(rest.len());
            Token::Text(&rest[..scanner.at])
        };
        rest = &rest[scanner.at..];
        (scanner.at > 0).then_some(token)
    })
}

pub fn check_widths(text: &[u8]) -> Result<()> {
    for token in tokens(text) {
        if let Token::Directive(written, Directive { spec, .. }) = token {
            ensure!(
                spec.width.max(spec.precision.unwrap_or(0)) <= limits::FIELD_WIDTH,
                Limit,
                "`{}` is past the limit of {} for a width or precision",
                written.escape_ascii(),
                limits::FIELD_WIDTH
            );
        }
    }
    Ok(())
}

/// An argument and its offset in the record.
pub type Placed<'a> = (&'a ArgType, u32);

/// A piece of a format once its arguments are known.
pub enum Piece<'a> {
    Text(&'a [u8]),
    Malformed(&'a [u8]),
    /// A directive with no argument left.
    Starved(&'a [u8]),
    Field {
        written: &'a [u8],
        directive: Directive,
        stars: Vec<Placed<'a>>,
        value: Placed<'a>,
    },
}

/// The pieces of a format, and how many arguments are left over.
pub fn bind(format: &Format) -> (Vec<Piece<'_>>, usize) {
    let mut args = format.placed_args();
    let pieces = tokens(format.text())
        .map(|token| match token {
            Token::Text(text) => Piece::Text(text),
            Token::Malformed(written) => Piece::Malformed(written),
            Token::Directive(written, directive) => {
                let stars = args.by_ref().take(directive.star_count()).collect();
                args.next().map_or(Piece::Starved(written), |value| Piece::Field {
                    written,
                    directive,
                    stars,
                    value,
                })
            }
        })
        .collect();
    (pieces, args.count())
}
