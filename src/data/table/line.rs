//! One line near the start of a table, cut into cells.

use super::cells::{BLANKS, Rows, SEPARATORS, is_missing, unquoted};
use super::marks::is_number;
use crate::Result;

/// A line keeps no more, and no header has as many.
pub const MOST_CELLS: usize = 1 << 17;

pub struct Line<'a> {
    /// Offsets in the table's text.
    pub start: usize,
    pub end: usize,
    pub text: &'a str,
    /// Without their quotes.
    pub cells: Vec<&'a str>,
    separator: u8,
}

impl<'a> Line<'a> {
    pub fn read(rows: &mut Rows<'a>) -> Result<Self> {
        let (start, mut cells) = (rows.at, Vec::new());
        rows.read(|column, cell| {
            cells.extend((column < MOST_CELLS).then(|| unquoted(cell)));
            Ok(())
        })?;
        Ok(Self { start, end: rows.at, text: &rows.text[start..rows.at], cells, separator: rows.separator })
    }

    /// A comment or a title has a separator of its own: `numpy.savetxt` writes a header as it is given.
    pub fn of_remark(start: usize, remark: &'a str) -> Option<Self> {
        let words = remark.trim_start_matches('#');
        let separator = SEPARATORS.into_iter().find(|one| words.as_bytes().contains(one)).unwrap_or(BLANKS);
        let line = Self::read(&mut Rows::new(words, 0, separator)).ok()?;
        Some(Self { start, end: start + remark.len(), ..line })
    }

    /// How many cells it has, without the empty ones at its end.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Its cells as headings. Between blanks, `mass (kg)` is one.
    pub fn names(&self) -> Vec<&'a str> {
        let cells = self.cells[..self.width()].iter().copied();
        cells.filter(|cell| self.separator != BLANKS || !is_a_unit(cell)).collect()
    }

    pub fn filled(&self) -> impl Iterator<Item = &'a str> {
        self.cells.iter().copied().filter(|cell| !cell.is_empty())
    }

    pub fn numbers(&self) -> usize {
        self.filled().filter(|cell| is_number(cell)).count()
    }

    pub fn words(&self) -> usize {
        self.filled().count() - self.numbers()
    }

    pub fn starts_quoted(&self) -> bool {
        self.text.trim_ascii_start().starts_with('"')
    }

    /// Whether it starts as a title or a header does, and not as a row with a slip in it.
    pub fn is_text(&self) -> bool {
        let start = self.filled().next().unwrap_or_default();
        let is_a_value = start.trim_start_matches(['-', '+', '.', '\u{fffd}']).starts_with(char::is_numeric);
        let is_a_phrase = start.contains(' ') && start.contains(char::is_alphabetic);
        self.filled().any(|cell| cell.contains(char::is_alphabetic))
            && !self.filled().any(is_missing)
            && (!is_a_value || is_a_phrase)
    }

    /// Whether it is text that has no separator but blanks, or is punctuated as a sentence is.
    pub fn is_a_title(&self) -> bool {
        const PUNCTUATION: [char; 4] = [',', ';', '\t', '|'];
        let sentence = self.text.trim_end().trim_end_matches(PUNCTUATION);
        let is_a_phrase = |part: &str| part.split_whitespace().filter(|word| !is_a_unit(word)).count() > 1;
        let is_punctuated = sentence.split(PUNCTUATION).skip(1).all(|part| part.starts_with(' '))
            && sentence.split(PUNCTUATION).any(is_a_phrase);
        self.is_text() && (!sentence.contains(PUNCTUATION) || is_punctuated)
    }
}

fn is_a_unit(word: &str) -> bool {
    word.starts_with(['(', '['])
}

pub fn counts_from<'a>(first: usize, cells: impl Iterator<Item = &'a str>) -> bool {
    cells.zip(first..).all(|(cell, number)| cell == number.to_string())
}
