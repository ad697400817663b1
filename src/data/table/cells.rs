//! Cuts text into rows of cells. No cell is copied, so a row of any length takes no memory.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::Result;
use crate::diagnostic::ensure;

/// Stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';
/// Of two that do equally well, the earlier one counts.
pub const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', BLANKS];

pub struct Rows<'a> {
    pub text: &'a str,
    /// The offset of the next cell.
    pub at: usize,
    pub separator: u8,
    reader: Reader,
    /// For the reader's copy of a cell, which is not used.
    scratch: [u8; 256],
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, at: usize, separator: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator).build();
        Self { text, at, separator, reader, scratch: [0; 256] }
    }

    /// Moves past blank lines and comments to a row. False at the end of the text.
    pub fn advance(&mut self, mut on_comment: impl FnMut(usize, &'a str) -> Result<()>) -> Result<bool> {
        while let Some(first) = self.text.as_bytes().get(self.at) {
            if first.is_ascii_digit() {
                return Ok(true);
            }
            let line = self.line();
            if is_comment(line) {
                on_comment(self.at + line.len() - line.trim_start().len(), line.trim())?;
            } else if !is_blank(line) {
                return Ok(true);
            }
            self.at += line.len();
        }
        Ok(false)
    }

    /// The rest of this line, with its end.
    fn line(&self) -> &'a str {
        let rest = &self.text[self.at..];
        &rest[..rest.find('\n').map_or(rest.len(), |end| end + 1)]
    }

    /// Visits each cell of the row with its column, and counts them. A cell keeps its quotes.
    pub fn read(&mut self, mut visit: impl FnMut(usize, &'a str) -> Result<()>) -> Result<usize> {
        let (start, mut count, mut is_last) = (self.at, 0, false);
        while !is_last {
            let cell;
            (cell, is_last) = self.cell();
            ensure!(
                !cell.starts_with('"') || cell.matches('"').count().is_multiple_of(2),
                Malformed,
                "line {} has a quote that is never closed",
                line_number(self.text, start)
            );
            if self.separator != BLANKS || !cell.is_empty() {
                visit(count, cell)?;
                count += 1;
            }
        }
        Ok(count)
    }

    /// With whether it ends its row.
    fn cell(&mut self) -> (&'a str, bool) {
        let start = self.at;
        loop {
            let (result, taken, _) =
                self.reader.read_field(&self.text.as_bytes()[self.at..], &mut self.scratch);
            self.at += taken;
            match result {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                // The last byte taken is the separator or the line's end.
                ReadFieldResult::Field { record_end } => {
                    return (self.text[start..self.at - taken.min(1)].trim_ascii(), record_end);
                }
                ReadFieldResult::End => return ("", true),
            }
        }
    }
}

/// A spreadsheet writes a blank row as separators.
pub fn is_blank(line: &str) -> bool {
    line.trim().bytes().all(|byte| SEPARATORS.contains(&byte))
}

/// Excel's first line `sep=;` says nothing that the rows do not. Its `#N/A` is a cell.
pub fn is_comment(line: &str) -> bool {
    let first_cell = || line.split([',', ';', '\t', '|', ' ']).next().unwrap_or_default().trim();
    (line.trim_start().starts_with('#') && !is_missing(first_cell())) || line.starts_with("sep=")
}

/// Whether it is what spreadsheets, R and Python write in place of a number.
pub fn is_missing(cell: &str) -> bool {
    let is_cell_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    is_cell_error || ["#N/A", "N/A", "NA", "null", "None"].iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// A spreadsheet may also put an apostrophe before a number, to keep it as text.
pub fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).trim_matches('\'').trim()
}

/// Of the line that holds an offset, from 1.
pub fn line_number(text: &str, at: usize) -> usize {
    1 + text.as_bytes()[..at].iter().filter(|&&byte| byte == b'\n').count()
}
