//! Finds a table's separator, its first row, and the lines that may be its header.

use super::cells::{BLANKS, Rows, is_comment, is_missing, unquoted};
use super::marks::{are_thousands, is_digits, is_number};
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

struct Row<'a> {
    start: usize,
    end: usize,
    /// Without their quotes.
    cells: Vec<&'a str>,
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
    fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn names(&self, separator: u8) -> Vec<&'a str> {
        let cells = self.cells[..self.extent()].iter().copied();
        cells.filter(|cell| separator != BLANKS || !is_a_unit(cell)).collect()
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

fn counts_from<'a>(first: usize, mut cells: impl Iterator<Item = &'a str>) -> bool {
    (first..).map_while(|number| Some(cells.next()? == number.to_string())).all(|is_next| is_next)
}

/// How a line above the values stands to the columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    /// It has a heading for each.
    Whole,
    /// It has none for the first, which has labels or counts, and so may be row names.
    Short {
        has_labels: bool,
    },
    /// It is a comment with a word for each.
    Comment,
    /// It is a sentence in a comment, or a line among a report's first rows, with a part for each.
    ByChance,
    /// It is the first row, and has words beside its numbers.
    FirstRow,
    None,
}

/// A comment, a title or a header. Which it is may depend on what is wanted from the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub start: usize,
    pub end: usize,
    pub fit: Fit,
    pub headings: Vec<Heading>,
}

/// What the first lines of a table show.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// The likelier to be the header, the earlier.
    pub lines: Vec<Line>,
    /// The header, unless another line names what is wanted.
    pub header: Option<Line>,
    /// The offset after the titles.
    pub body: usize,
    /// The offset and the extent of the first row there.
    pub first_row: (usize, usize),
    pub has_one_row: bool,
    /// Whether the separator may be a decimal comma, or stand between thousands.
    pub may_be_one_column: bool,
    /// Whether a short row, or a cell such as `05`, speaks for that.
    pub seems_one_column: bool,
    /// Whether the first row may be the numbers that pandas gives to columns.
    pub may_number_columns: bool,
    /// Whether the numbers in it may be headings, such as years.
    pub may_have_numeric_headings: bool,
}

impl Head {
    pub fn read(text: &str, separator: u8) -> Result<Self> {
        let (rows, comments) = sample(text, separator)?;
        let no_numbers = || error!(Malformed, "it holds no row of numbers");
        let usual = usual_row(&rows).ok_or_else(no_numbers)?;
        let (extent, width) = (usual.extent(), usual.cells.len());
        let is_numbering = |at: usize| numbers_columns(&rows[at], rows.get(at + 1));
        let is_values = |&at: &usize| {
            let row = &rows[at];
            let words = row.filled().filter(|cell| !is_number(cell)).count();
            let is_prose = separator == BLANKS && words > 1 && row.extent() != extent;
            (words == 0 || (row.has_a_number() && row.extent() >= extent && !is_prose)) && !is_numbering(at)
        };
        let top = (0..rows.len()).find(is_values).ok_or_else(no_numbers)?;
        let (first, values) = (&rows[top], &rows[top..]);
        let fits = |count: usize| (extent..=width).contains(&count) || count == first.extent();
        let is_a_title = |row: &Row| row.is_words() && is_prose(&text[row.start..row.end]);
        let titles = rows[..top].iter().take_while(|row| is_a_title(row)).count();

        let (mut lines, mut header) = (Vec::new(), None::<Line>);
        let has_labels = !is_number(first.cells[0]);
        // R gives its row names no heading. It quotes them, and not its numbers.
        let quoted_cells = text[first.start..first.end].matches('"').count() / 2;
        let is_as_from_r = first.starts_quoted && (has_labels || quoted_cells < first.cells.len());
        for (at, row) in rows.iter().enumerate().take_while(|(at, row)| *at < top || !row.is_numbers()) {
            let mut names = row.names(separator);
            let is_names = is_numbering(at) || (row.is_words() && !row.has_a_number());
            let is_short = is_names && at < top && names.len() + 1 == extent;
            let fit = match fits(names.len()) {
                true if is_names => {
                    if at < top {
                        Fit::Whole
                    } else {
                        Fit::ByChance
                    }
                }
                true if at == top && row.is_words() => Fit::FirstRow,
                _ if is_short && row.starts_quoted && is_as_from_r => Fit::Whole,
                _ if is_short && (has_labels || is_as_from_r || counts_rows(values)) => {
                    Fit::Short { has_labels }
                }
                _ if at < titles => Fit::None,
                _ => continue,
            };
            if fit != Fit::None && !fits(names.len()) {
                names.insert(0, "");
            }
            ensure!(names.len() < SAMPLE_CELLS, Limit, "the header is past the limit of 131,071 columns");
            let line =
                Line { start: row.start, end: row.end, fit, headings: headings(&names, &rows[at + 1..]) };
            // A line of units is no header, so the first one counts, unless a blank line sets it apart.
            let is_first = header.as_ref().is_none_or(|earlier| {
                earlier.fit != Fit::Whole || text[earlier.start..row.start].lines().any(is_blank)
            });
            let is_a_header = match fit {
                Fit::Short { .. } => has_labels || !is_a_title(row),
                _ => fit == Fit::Whole,
            };
            if is_first && is_a_header {
                header = Some(line.clone());
            }
            lines.insert(if at < top { 0 } else { lines.len() }, line);
        }

        let body = titles.checked_sub(1).map_or(0, |last| rows[last].end);
        // NumPy's `savetxt` writes its header as a comment.
        let above = comments.iter().rev().filter(|(start, _)| header.is_none() && *start < first.start);
        for &(start, comment) in above.take(SAMPLE_CELLS / extent + 1) {
            let words = comment.trim_start_matches('#');
            let own = SEPARATORS.into_iter().find(|one| words.as_bytes().contains(one)).unwrap_or(BLANKS);
            let Ok(row) = Row::read(&mut Rows::new(words, 0, own)) else { continue };
            let (names, end) = (row.names(own), body.max(start + comment.len()));
            let fit = if own != BLANKS && is_prose(words) { Fit::ByChance } else { Fit::Comment };
            if names.len() == first.extent() && !row.has_a_number() {
                lines.push(Line { start, end, fit, headings: headings(&names, values) });
            }
        }

        let later_cells = || values.iter().flat_map(|row| &row.cells[1..]);
        let wholes = Vec::from_iter(first.cells[1..].iter().map_while(|cell| cell.parse::<u64>().ok()));
        let ascends =
            wholes.len() > 1 && wholes.len() + 1 == first.extent() && wholes.is_sorted_by(|a, b| a < b);
        let heads_a_number = values.get(1).is_some_and(|next| has_labels && is_number(next.cells[0]));
        // pandas gives every float a point or an exponent. A lone 0 above other whole numbers starts a ramp.
        let has_floats_below = match first.extent() {
            1 => values[1..].iter().all(|row| row.cells[0].contains(['.', ',', 'e'])),
            _ => later_cells().any(|cell| cell.contains(['.', ','])),
        };
        Ok(Self {
            has_one_row: values.len() == 1,
            may_be_one_column: may_be_one_column(values, separator),
            seems_one_column: values.iter().any(|row| row.cells.len() == 1)
                || later_cells().any(|cell| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])),
            may_number_columns: values.len() > 1 && counts_from(0, first.filled()) && has_floats_below,
            may_have_numeric_headings: first.is_words() && (ascends || heads_a_number),
            first_row: (rows[titles].start, rows[titles].extent()),
            lines,
            header,
            body,
        })
    }
}

fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| SEPARATORS.contains(&byte))
}

/// Whether it has no separator but blanks, or is punctuated as a sentence is.
fn is_prose(line: &str) -> bool {
    let parts = || line.trim_end_matches([',', ';', '\t', '|', '\r', '\n']).split([',', ';', '\t', '|']);
    let has_words = |part: &str| part.split_whitespace().filter(|word| !is_a_unit(word)).nth(1).is_some();
    parts().skip(1).all(|part| part.starts_with(' ')) && (parts().nth(1).is_none() || parts().any(has_words))
}

fn is_a_unit(word: &str) -> bool {
    word.starts_with(['(', '['])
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

fn counts_rows(rows: &[Row]) -> bool {
    rows.len() > 1 && (0..=1).any(|first| counts_from(first, rows.iter().map(|row| row.cells[0])))
}

fn headings(names: &[&str], rows: &[Row]) -> Vec<Heading> {
    let row_names = names.iter().take_while(|name| name.is_empty() || **name == READ_BACK_INDEX).count();
    // `12 kg`, `$3` and `NA` are values that cannot be read, and no labels.
    let is_label = |cell: &str| {
        let core = cell.trim_start_matches(|one: char| !one.is_alphanumeric());
        !core.is_empty()
            && !is_missing(cell)
            && !is_number(core.trim_end_matches(|one: char| !one.is_numeric()))
    };
    let heading = |(column, name): (usize, &&str)| {
        let cells = || rows.iter().filter_map(|row| row.cells.get(column).copied());
        let holds = match () {
            _ if column < row_names || (name.is_empty() && cells().all(str::is_empty)) => Holds::Nothing,
            _ if !cells().any(is_number) && cells().any(is_label) => Holds::Text,
            _ => Holds::Numbers,
        };
        Heading { name: (*name).to_owned(), holds }
    };
    names.iter().enumerate().map(heading).collect()
}

/// As the rows `1,5` and `2,25` may be, or `1 000` and `2 500`.
fn may_be_one_column(rows: &[Row], separator: u8) -> bool {
    let is_one_number = |row: &Row| {
        let unsigned = row.cells.iter().map(|cell| cell.trim_start_matches('-'));
        let wholes = unsigned.map(|cell| cell.split(['.', 'e', 'E']).next().unwrap_or(cell));
        let has_a_decimal_comma = separator == b','
            && matches!(row.cells[..], [_] | [_, _])
            && wholes.clone().all(is_digits)
            && !row.cells.iter().any(|cell| cell.contains('.'));
        let is_signed_later = row.cells[1..].iter().any(|cell| cell.starts_with('-'));
        let has_an_early_point = row.cells.iter().rev().skip(1).any(|cell| cell.contains('.'));
        let is_grouped = !has_an_early_point && (row.cells.len() == 1 || are_thousands(wholes));
        !is_signed_later && (has_a_decimal_comma || is_grouped)
    };
    let is_split = rows.iter().any(|row| row.cells.len() > 1);
    matches!(separator, b',' | BLANKS) && is_split && rows.iter().all(is_one_number)
}
