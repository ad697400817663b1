//! The first lines of a table, and where its values start among them.

use std::collections::VecDeque;

use super::cells::{BLANKS, Rows, SEPARATORS, is_blank, is_comment};
use super::line::{Line, MOST_CELLS, counts_from};
use super::marks::is_number;
use crate::Result;
use crate::diagnostic::error;

const MOST_LINES: usize = 200;
/// So much of a line is enough to show its separator.
const LINE_BYTES: usize = 4096;

/// The one that sets off the most numbers in the last line that has any beside another cell.
pub fn separator(text: &str, is_tsv: bool) -> u8 {
    let mut lines = text.lines().rev().filter(|line| !is_comment(line) && !is_blank(line)).take(MOST_LINES);
    lines.find_map(|line| separator_of(line, is_tsv)).unwrap_or(BLANKS)
}

fn separator_of(line: &str, is_tsv: bool) -> Option<u8> {
    let end = (0..=line.len().min(LINE_BYTES)).rfind(|&end| line.is_char_boundary(end))?;
    let score = |separator: u8| {
        let are_tabs_blanks = separator == BLANKS && !is_tsv;
        let text = line[..end].replace('\t', if are_tabs_blanks { " " } else { "\t" });
        let line = Line::read(&mut Rows::new(&text, 0, separator)).ok()?;
        // Any text has blanks, so they win only between plain numbers, or where nothing else does.
        let is_all_numbers = line.numbers() == line.width() && (separator != BLANKS || !text.contains(','));
        let score = (is_all_numbers, separator != BLANKS, line.numbers());
        (line.cells.len() > 1 && line.numbers() > 0).then_some(score)
    };
    let scored = SEPARATORS.into_iter().filter_map(|separator| Some((score(separator)?, separator)));
    scored.rev().max_by_key(|(score, _)| *score).map(|(_, separator)| separator)
}

pub struct Sample<'a> {
    pub text: &'a str,
    pub separator: u8,
    /// Those that are not blank.
    pub rows: Vec<Line<'a>>,
    /// The index of the first row of values.
    pub top: usize,
    /// The index of a row that is as wide as most rows of values.
    usual: usize,
    /// The titles, and then the comments above the values, the nearest first.
    pub remarks: Vec<Line<'a>>,
}

impl<'a> Sample<'a> {
    pub fn read(text: &'a str, separator: u8) -> Result<Self> {
        let (rows, comments) = first_lines(text, separator)?;
        let no_numbers = || error!(Malformed, "it holds no row of numbers");
        let usual = usual_row(&rows).ok_or_else(no_numbers)?;
        let mut sample = Self { text, separator, rows, top: 0, usual, remarks: Vec::new() };
        sample.top = (0..sample.rows.len()).find(|&at| sample.holds_values(at)).ok_or_else(no_numbers)?;

        let titles = sample.titles().iter().map(|title| (title.start, title.text.trim_end()));
        let comments = comments.into_iter().filter(|(start, _)| *start < sample.first().start);
        let lines = comments.chain(titles).rev().filter_map(|(start, remark)| Line::of_remark(start, remark));
        let mut cells = 0;
        let is_within_bounds = |line: &Line| {
            cells += line.cells.len();
            cells <= MOST_CELLS
        };
        sample.remarks = lines.take_while(is_within_bounds).collect();
        Ok(sample)
    }

    /// A row of values has a number. If it has words too, it is as wide as the table.
    fn holds_values(&self, at: usize) -> bool {
        let (row, width) = (&self.rows[at], self.usual().width());
        let is_a_sentence = self.separator == BLANKS && row.words() > 1 && row.width() != width;
        let is_labelled = row.numbers() > 0 && row.width() >= width && !is_a_sentence;
        (row.words() == 0 || is_labelled) && !self.numbers_the_columns(at)
    }

    /// pandas numbers the columns that have no name, after the heading of its index: `,0,1,2`.
    pub fn numbers_the_columns(&self, at: usize) -> bool {
        let (row, Some(below)) = (&self.rows[at], self.rows.get(at + 1)) else { return false };
        let heads_an_index = match row.cells[0] {
            "" => !below.cells[0].is_empty(),
            _ => row.is_text() && is_number(below.cells[0]),
        };
        heads_an_index && row.width() > 1 && counts_from(0, row.cells[1..row.width()].iter().copied())
    }

    pub fn values(&self) -> &[Line<'a>] {
        &self.rows[self.top..]
    }

    pub fn first(&self) -> &Line<'a> {
        &self.rows[self.top]
    }

    pub fn usual(&self) -> &Line<'a> {
        &self.rows[self.usual]
    }

    /// Whether its values are one row or one column.
    pub fn is_a_list(&self) -> bool {
        self.values().len() == 1 || self.first().width() == 1
    }

    pub fn titles(&self) -> &[Line<'a>] {
        &self.rows[..self.rows[..self.top].iter().take_while(|row| row.is_a_title()).count()]
    }

    pub fn titles_end(&self) -> usize {
        self.titles().last().map_or(0, |title| title.end)
    }

    /// The row that a table with no header is read from. It may be a slip, which reading then refuses.
    pub fn after_titles(&self) -> &Line<'a> {
        &self.rows[self.titles().len()]
    }
}

/// The offset and the text of each.
type Comments<'a> = VecDeque<(usize, &'a str)>;

/// The first rows that are not blank, and the last comments among or above them.
fn first_lines(text: &str, separator: u8) -> Result<(Vec<Line<'_>>, Comments<'_>)> {
    let (mut reader, mut rows, mut comments) = (Rows::new(text, 0, separator), Vec::new(), Comments::new());
    let mut cells = 0;
    while rows.len() < 3 || (rows.len() < MOST_LINES && cells < MOST_CELLS) {
        let keep = |start, comment| {
            if comments.len() == MOST_LINES && rows.is_empty() {
                comments.pop_front();
            }
            comments.extend((comments.len() < MOST_LINES).then_some((start, comment)));
            Ok(())
        };
        if !reader.advance(keep)? {
            break;
        }
        let row = Line::read(&mut reader)?;
        cells += row.cells.len();
        rows.extend((row.width() > 0).then_some(row));
    }
    Ok((rows, comments))
}

fn usual_row(rows: &[Line]) -> Option<usize> {
    let with_numbers = rows.iter().enumerate().filter(|(_, row)| row.numbers() > 0);
    let widths = Vec::from_iter(with_numbers.map(|(at, row)| (at, row.width())));
    let how_many = |width: usize| widths.iter().filter(|(_, other)| *other == width).count();
    let usual = widths.iter().max_by_key(|&&(at, width)| (how_many(width), rows[at].words() == 0, width));
    usual.map(|(at, _)| *at)
}
