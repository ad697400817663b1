//! Cuts text into rows of cells.

use super::marks::{is_numbers, may_be_grouped, number};
use crate::Result;
use crate::diagnostic::{ensure, error};

/// Stands for any run of blanks.
pub const BLANKS: u8 = b' ';
/// In the order in which they are believed.
const DELIMITERS: [u8; 4] = [b';', b'|', b'\t', b','];
/// How many of its last lines tell a table's delimiter, where its rows hold text.
const SAMPLE_LINES: usize = 50;

/// A line's number, from 1, and its text.
pub type Line<'a> = (usize, &'a str);

pub struct Row<'a> {
    pub line: usize,
    /// Its first line. A quoted cell may go on in others.
    pub text: &'a str,
    /// Without quotes, blanks around them, and empty ones at the end.
    pub cells: Vec<String>,
    /// With those at the end.
    pub width: usize,
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

pub fn choose_delimiter(lines: &[Line], is_tsv: bool) -> u8 {
    let texts = lines.iter().map(|(_, text)| *text);
    let plain: Vec<&str> = texts.clone().filter(|text| is_numbers(text)).collect();
    let chosen = match texts.clone().next_back().is_some_and(is_numbers) {
        true => first_that_occurs(plain.iter().copied()),
        false => match best_at_finding_numbers(texts.clone().rev().take(SAMPLE_LINES)) {
            BLANKS if is_headed_by_tabs_alone(lines) => b'\t',
            best => best,
        },
    };
    match chosen {
        BLANKS if is_tsv && texts.clone().any(|text| text.contains('\t')) => b'\t',
        b'\t' if !is_tsv && mixes_spaces_with_tabs(plain.iter().copied()) => BLANKS,
        _ => chosen,
    }
}

/// Whether the last lines have as many tabs as one above them that has no space, and not only at their
/// ends. Then `Body 1` is one cell.
fn is_headed_by_tabs_alone(lines: &[Line]) -> bool {
    let tabs = |(_, text): &Line| text.matches('\t').count();
    let has_inner_tab = |(_, text): &Line| text.trim().contains('\t');
    match lines.chunk_by(|a, b| tabs(a) == tabs(b)).next_back() {
        Some([header, rows @ ..]) => {
            has_inner_tab(header) && !header.1.trim().contains(' ') && rows.iter().any(has_inner_tab)
        }
        _ => false,
    }
}

/// Whether spaces stand between numbers too, and nowhere as they would between thousands.
fn mixes_spaces_with_tabs<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> bool {
    let mut cells = lines.flat_map(|line| line.split('\t')).map(unquoted);
    cells.clone().any(|cell| cell.contains(' ')) && !cells.any(may_be_grouped)
}

fn first_that_occurs<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> u8 {
    let unquoted = lines.flat_map(|line| line.trim().split('"').step_by(2));
    let occurs = |delimiter: u8| unquoted.clone().any(|part| part.contains(char::from(delimiter)));
    // Tabs that only pad a comma-separated list are no delimiter.
    let tabs_pad = unquoted.clone().any(|part| part.contains(",\t"));
    DELIMITERS.into_iter().find(|&one| occurs(one) && !(one == b'\t' && tabs_pad)).unwrap_or(BLANKS)
}

/// A text cell may hold any of the delimiters, so the one that leaves the most digits in numbers wins.
fn best_at_finding_numbers<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> u8 {
    let score = |&delimiter: &u8| -> usize {
        let split = lines.clone().filter(|line| line.contains(char::from(delimiter)));
        // In `Body 1,0.5` the blank leaves more digits than the comma, but they are no one number.
        let is_one = |cell: &str| [false, true].iter().any(|&comma| number(unquoted(cell), comma).is_some());
        let counts =
            |cell: &&str| is_numbers(cell) && (delimiter != BLANKS || cell.split_whitespace().all(is_one));
        let numbers = split.flat_map(|line| line.split(char::from(delimiter))).filter(counts);
        numbers.map(|cell| cell.bytes().filter(u8::is_ascii_alphanumeric).count()).sum()
    };
    DELIMITERS.into_iter().chain([BLANKS]).rev().max_by_key(score).unwrap_or(BLANKS)
}

pub fn split<'a>(lines: &[Line<'a>], delimiter: u8) -> Result<Vec<Row<'a>>> {
    if delimiter == BLANKS {
        return lines.iter().map(|&line| row(line, &[], words(line.1))).collect();
    }
    let text = lines.iter().map(|(_, text)| *text).collect::<Vec<&str>>().join("\n");
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let (mut rows, mut rest) = (Vec::new(), lines);
    for record in reader.into_records() {
        let Some(&first) = rest.first() else { break };
        let record = record.map_err(|cause| error!(Malformed, "line {}: {cause}", first.0))?;
        let own;
        (own, rest) = rest.split_at(rest.len().min(1 + record.as_slice().matches('\n').count()));
        rows.push(row(first, &own[1..], record.iter().collect())?);
    }
    Ok(rows)
}

/// `further` has the lines in which a quoted cell goes on.
fn row<'a>((line, text): Line<'a>, further: &[Line], cells: Vec<&str>) -> Result<Row<'a>> {
    let goes_on = !further.is_empty();
    if goes_on || (text.contains('"') && is_numbers(text)) {
        let texts = further.iter().map(|(_, text)| *text).chain([text]);
        let quotes: usize = texts.map(|text| text.matches('"').count()).sum();
        ensure!(quotes.is_multiple_of(2), Malformed, "line {line} has a quote that is never closed");
        let is_glued =
            |three: &[u8]| three[1] == b'"' && three[0].is_ascii_digit() && three[2].is_ascii_digit();
        ensure!(
            goes_on || !text.as_bytes().windows(3).any(is_glued),
            Malformed,
            "line {line} has a quote inside a number"
        );
    }
    let width = cells.len();
    let mut cells: Vec<String> = cells.into_iter().map(|cell| unquoted(cell).to_owned()).collect();
    while cells.last().is_some_and(String::is_empty) {
        cells.pop();
    }
    Ok(Row { line, text, cells, width })
}

/// The parts between blanks that stand outside quotes. A spreadsheet quotes a whole row that it took
/// for one cell.
fn words(line: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let is_a_gap = |character: char| {
        is_quoted ^= character == '"';
        character.is_whitespace() && !is_quoted
    };
    let words: Vec<&str> = line.split(is_a_gap).filter(|word| !word.is_empty()).collect();
    match words[..] {
        [only] if only.contains(' ') && is_numbers(only) => unquoted(only).split_whitespace().collect(),
        _ => words,
    }
}

/// A spreadsheet may also put an apostrophe before a number, to keep it as text.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).trim_matches('\'').trim()
}
