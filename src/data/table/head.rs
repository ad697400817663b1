//! Finds a table's separator, its header and its first row.

use super::cells::{BLANKS, Rows, is_comment, is_missing, unquoted};
use super::marks::is_number;
use crate::Result;
use crate::data::columns::{Heading, Holds};
use crate::diagnostic::{ensure, error};

/// Of two that do equally well, the earlier one counts.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', BLANKS];
/// So many rows are looked at, or fewer if they have so many cells. No header has more.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_CELLS: usize = 1 << 17;
const SAMPLE_LINE_BYTES: usize = 4096;
/// What pandas calls its index once it has read it back.
const READ_BACK_INDEX: &str = "Unnamed: 0";

/// The one that sets off the most numbers in the last line that has any beside another cell. Any text
/// has blanks, so they win only between numbers alone, and not over the tabs of a `.tsv` file.
pub fn separator(text: &str, is_tsv: bool) -> u8 {
    let lines = text.lines().rev().filter(|line| !is_comment(line)).take(SAMPLE_ROWS);
    let best = |line: &str| {
        let end = (0..=line.len().min(SAMPLE_LINE_BYTES)).rfind(|&end| line.is_char_boundary(end))?;
        let score = |separator: u8| {
            let has_aligning_tabs = separator == BLANKS && !is_tsv;
            let line = line[..end].replace('\t', if has_aligning_tabs { " " } else { "\t" });
            let row = Row::read(&mut Rows::new(&line, 0, separator)).ok()?;
            let numbers = row.cells.iter().filter(|cell| is_number(cell)).count();
            // `1,5` is two values or a doubt, unless something else separates it from a neighbour.
            let is_plain = numbers == row.extent() && (separator != BLANKS || !line.contains(','));
            (row.cells.len() > 1 && numbers > 0).then_some((is_plain, separator != BLANKS, numbers))
        };
        SEPARATORS
            .into_iter()
            .rev()
            .filter_map(|one| Some((score(one)?, one)))
            .max_by_key(|(score, _)| *score)
    };
    lines.filter_map(best).map(|(_, separator)| separator).next().unwrap_or(BLANKS)
}

pub struct Row<'a> {
    pub start: usize,
    end: usize,
    /// Without their quotes.
    pub cells: Vec<&'a str>,
    starts_quoted: bool,
}

impl<'a> Row<'a> {
    fn read(rows: &mut Rows<'a>) -> Result<Self> {
        let (start, mut cells, mut starts_quoted) = (rows.at, Vec::new(), false);
        rows.read(|column, cell| {
            starts_quoted |= column == 0 && cell.starts_with('"');
            cells.extend((column < SAMPLE_CELLS).then(|| unquoted(cell)));
            Ok(())
        })?;
        Ok(Self { start, end: rows.at, cells, starts_quoted })
    }

    /// How many cells it has, without the empty ones at its end.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn filled(&self) -> impl Iterator<Item = &'a str> {
        self.cells.iter().copied().filter(|cell| !cell.is_empty())
    }

    fn has_a_number(&self) -> bool {
        self.filled().any(is_number)
    }

    fn is_numbers(&self) -> bool {
        self.filled().all(is_number)
    }

    /// Whether it starts as a title or a header does, and not as a row with a slip in it.
    fn is_words(&self) -> bool {
        let start = self.filled().next().unwrap_or_default();
        let is_a_value = start.trim_start_matches(['-', '+', '.', '\u{fffd}']).starts_with(char::is_numeric);
        self.filled().any(|cell| cell.contains(char::is_alphabetic))
            && !self.filled().any(is_missing)
            && (!is_a_value || (start.contains(' ') && start.contains(char::is_alphabetic)))
    }
}

pub fn counts_from<'a>(first: usize, mut cells: impl Iterator<Item = &'a str>) -> bool {
    (first..).map_while(|number| Some(cells.next()? == number.to_string())).all(|is_next| is_next)
}

/// The start of a table, taken apart.
pub struct Head<'a> {
    pub header: Option<Vec<Heading>>,
    /// Whether the header has no heading for the first column.
    pub is_short: bool,
    /// The comments and titles above a table with no header, the nearest first.
    pub remarks: Vec<&'a str>,
    /// The first rows of values. Never empty.
    pub rows: Vec<Row<'a>>,
    /// The offset at which they, or empty rows before them, start.
    pub body: usize,
}

impl<'a> Head<'a> {
    pub fn read(text: &'a str, separator: u8) -> Result<Self> {
        let (mut rows, mut remarks) = sample(text, separator)?;
        let usual = usual_row(&rows).ok_or_else(|| error!(Malformed, "it holds no row of numbers"))?;
        let (extent, width) = (usual.extent(), usual.cells.len());
        let is_numbering = |at: usize| numbers_columns(&rows[at], rows.get(at + 1));
        let is_values = |&at: &usize| {
            let row = &rows[at];
            let words = row.filled().filter(|cell| !is_number(cell)).count();
            let is_prose = separator == BLANKS && words > 1 && row.extent() != extent;
            (words == 0 || (row.has_a_number() && row.extent() >= extent && !is_prose)) && !is_numbering(at)
        };
        let top = (0..rows.len()).find(is_values);
        let top = top.ok_or_else(|| error!(Malformed, "it holds no row of numbers"))?;

        let names = |at: usize| {
            let is_a_unit = |word: &&str| separator == BLANKS && word.starts_with(['(', '[']);
            Vec::from_iter(rows[at].cells[..rows[at].extent()].iter().copied().filter(|one| !is_a_unit(one)))
        };
        let candidates =
            || (0..top).filter(|&at| is_numbering(at) || (rows[at].is_words() && !rows[at].has_a_number()));
        let fits = |count: usize| (extent..=width).contains(&count) || count == rows[top].extent();
        let whole = candidates().find(|&at| fits(names(at).len()));
        let short = || candidates().rfind(|&at| names(at).len() + 1 == extent && has_row_names(&rows[top..]));
        if let Some(at) = whole.or_else(short) {
            let names = Vec::from_iter(whole.is_none().then_some("").into_iter().chain(names(at)));
            ensure!(names.len() < SAMPLE_CELLS, Limit, "the header is past the limit of 131,071 columns");
            // One word, or words between blanks, may as well be a title over a column of values that count.
            let may_be_a_title = whole.is_none() && (separator == BLANKS || names.len() == 2);
            let (body, rows) = (rows[at].end, rows.split_off(at + 1));
            let mut header = headings(&names, &rows);
            if may_be_a_title && !rows[0].starts_quoted && is_number(rows[0].cells[0]) {
                header[0].holds = Holds::Count;
            }
            return Ok(Self {
                header: Some(header),
                is_short: whole.is_none(),
                remarks: Vec::new(),
                rows,
                body,
            });
        }

        let is_a_title = |row: &&Row| row.is_words() && (row.extent() == 1 || separator == BLANKS);
        let titles = rows[..top].iter().take_while(is_a_title).count();
        remarks.extend(rows[..titles].iter().map(|row| (row.start, text[row.start..row.end].trim())));
        let rows = rows.split_off(titles);
        remarks.retain(|(start, _)| *start < rows[0].start);
        remarks.sort_unstable();
        let remarks = remarks.into_iter().rev().map(|(_, remark)| remark).collect();
        Ok(Self { header: None, is_short: false, remarks, body: rows[0].start, rows })
    }
}

type Comment<'a> = (usize, &'a str);

/// The first rows that are not empty, and the last comments above the first.
fn sample(text: &str, separator: u8) -> Result<(Vec<Row<'_>>, Vec<Comment<'_>>)> {
    let (mut reader, mut rows, mut comments) = (Rows::new(text, 0, separator), Vec::new(), Vec::new());
    let mut cells = 0;
    while rows.len() < 3 || (rows.len() < SAMPLE_ROWS && cells < SAMPLE_CELLS) {
        let keep = |start, comment| {
            if comments.len() == SAMPLE_ROWS && rows.is_empty() {
                comments.remove(0);
            }
            comments.extend((comments.len() < SAMPLE_ROWS).then_some((start, comment)));
            Ok(())
        };
        if !reader.advance(keep)? {
            break;
        }
        let row = Row::read(&mut reader)?;
        cells += row.cells.len();
        rows.extend((row.extent() > 0).then_some(row));
    }
    Ok((rows, comments))
}

/// A row with numbers that is as long as most are.
fn usual_row<'a, 'b>(rows: &'b [Row<'a>]) -> Option<&'b Row<'a>> {
    let extents = Vec::from_iter(rows.iter().filter(|row| row.has_a_number()).map(|row| (row.extent(), row)));
    let how_many = |extent: usize| extents.iter().filter(|(other, _)| *other == extent).count();
    extents
        .iter()
        .max_by_key(|(extent, row)| (how_many(*extent), row.is_numbers(), *extent))
        .map(|(_, row)| *row)
}

/// pandas numbers the columns that have no name, after the heading of its index.
fn numbers_columns(row: &Row, next: Option<&Row>) -> bool {
    let (index, below) = (row.cells[0], next.map_or("", |next| next.cells[0]));
    let heads_an_index =
        if index.is_empty() { !below.is_empty() } else { row.is_words() && is_number(below) };
    row.extent() > 1 && counts_from(0, row.cells[1..row.extent()].iter().copied()) && heads_an_index
}

/// R gives its row names no heading at all, and nor does pandas between blanks.
fn has_row_names(rows: &[Row]) -> bool {
    let (first, is_quoted) = (rows[0].cells[0], rows[0].starts_quoted);
    !is_number(first) || (is_quoted && !first.contains(['.', ','])) || counts_rows(rows, 0)
}

fn counts_rows(rows: &[Row], column: usize) -> bool {
    let cells = || rows.iter().map(|row| row.cells.get(column).copied().unwrap_or_default());
    rows.len() > 1 && (counts_from(0, cells()) || counts_from(1, cells()))
}

pub fn headings(names: &[&str], rows: &[Row]) -> Vec<Heading> {
    let row_names = names.iter().take_while(|name| name.is_empty() || **name == READ_BACK_INDEX).count();
    let heading = |(column, name): (usize, &&str)| {
        let cells = || rows.iter().filter_map(|row| row.cells.get(column).copied());
        // Past the first column, `12 kg` and `NA` are values that cannot be read, and no labels.
        let is_label = |cell: &str| {
            let core = cell.trim_matches(|one: char| !one.is_numeric());
            cell.contains(char::is_alphanumeric) && !is_missing(cell) && (column == 0 || !is_number(core))
        };
        let is_spacer = name.is_empty() && cells().all(str::is_empty);
        let holds = match () {
            _ if column < row_names || is_spacer => Holds::Nothing,
            _ if !cells().any(is_number) && cells().any(is_label) => Holds::Text,
            _ if column == 0 && rows.len() > 2 && counts_rows(rows, column) => Holds::Count,
            _ => Holds::Numbers,
        };
        Heading { name: (*name).to_owned(), holds }
    };
    names.iter().enumerate().map(heading).collect()
}
