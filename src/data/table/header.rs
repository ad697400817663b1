//! Which line heads a table: the one that names the wanted columns, or else the first that could.

use super::cells::{is_blank, is_missing};
use super::line::{Line, counts_from};
use super::marks::is_number;
use super::sample::Sample;
use crate::data::columns::{Heading, Holds};

/// What pandas calls its index once it has read it back. The next time, it is `Unnamed: 0.1`.
const READ_BACK_INDEX: &str = "Unnamed: 0";

/// A line with a heading for each column.
pub struct Header {
    pub start: usize,
    /// Where the values start.
    pub end: usize,
    pub headings: Vec<Heading>,
    /// Whether it has none for the first column, and no quotes show that this holds row names.
    pub is_one_short: bool,
}

/// The row that names what is wanted. It is sought as far down as the first row of numbers alone, since a
/// report may start with lines such as `Rate,100`.
pub fn by_name(sample: &Sample, names_what_is_wanted: impl Fn(&[Heading]) -> bool) -> Option<Header> {
    let below = (sample.top..sample.rows.len()).take_while(|&at| sample.rows[at].words() > 0);
    let mut rows = (0..sample.top).rev().chain(below).filter_map(|at| of_row(sample, at));
    rows.find(|header| names_what_is_wanted(&header.headings))
}

/// For matching a shader's names, to which the `1,2,3` of a first row `A,1,2,3` would be components.
pub fn without_numbers(headings: &[Heading]) -> Vec<Heading> {
    let name =
        |heading: &Heading| if is_number(&heading.name) { String::new() } else { heading.name.clone() };
    headings.iter().map(|heading| Heading { name: name(heading), holds: heading.holds }).collect()
}

/// The first line of headings above the values. A second one is then a row, and an error, unless a blank
/// line sets the first apart as a title.
pub fn by_place(sample: &Sample) -> Option<Header> {
    let may_be_a_title = |at: usize| sample.rows[at].is_a_title() && !has_labels(sample);
    let headers = (0..sample.top)
        .filter_map(|at| of_row(sample, at).filter(|header| !header.is_one_short || !may_be_a_title(at)));
    headers.reduce(|earlier, later| {
        let is_set_apart = sample.text[earlier.start..later.start].lines().any(is_blank);
        if earlier.is_one_short || is_set_apart { later } else { earlier }
    })
}

/// The titles and comments that have a word for each column. `numpy.savetxt` writes its header so.
pub fn in_remarks(sample: &Sample) -> impl Iterator<Item = Header> {
    let fits = |line: &&Line| line.numbers() == 0 && line.names().len() == sample.first().width();
    sample.remarks.iter().filter(fits).map(move |line| Header {
        start: line.start,
        end: line.end.max(sample.titles_end()),
        headings: headings(&line.names(), sample.values()),
        is_one_short: false,
    })
}

pub fn of_row(sample: &Sample, at: usize) -> Option<Header> {
    let (row, usual) = (&sample.rows[at], sample.usual());
    // Only the first row of values may have headings such as years beside its words.
    let is_headings = row.is_text() && (row.numbers() == 0 || at == sample.top);
    if !is_headings && !sample.numbers_the_columns(at) {
        return None;
    }
    let (mut names, mut is_one_short) = (row.names(), false);
    let fits = (usual.width()..=usual.cells.len()).contains(&names.len());
    if !fits && names.len() != sample.first().width() {
        // R gives its row names no heading.
        let may_have_row_names = has_labels(sample) || quotes_row_names(sample) || counts_its_rows(sample);
        if at >= sample.top || names.len() + 1 != usual.width() || !may_have_row_names {
            return None;
        }
        is_one_short = !(row.starts_quoted() && quotes_row_names(sample));
        names.insert(0, "");
    }
    let headings = headings(&names, &sample.rows[at + 1..]);
    Some(Header { start: row.start, end: row.end, headings, is_one_short })
}

pub fn has_labels(sample: &Sample) -> bool {
    !is_number(sample.first().cells[0])
}

/// R quotes its row names, and not its numbers.
fn quotes_row_names(sample: &Sample) -> bool {
    let first = sample.first();
    let is_all_quoted = first.text.matches('"').count() >= 2 * first.cells.len();
    first.starts_quoted() && (has_labels(sample) || !is_all_quoted)
}

pub fn counts_its_rows(sample: &Sample) -> bool {
    let first_cells = || sample.values().iter().map(|row| row.cells[0]);
    sample.values().len() > 1 && (counts_from(0, first_cells()) || counts_from(1, first_cells()))
}

pub fn headings(names: &[&str], rows: &[Line]) -> Vec<Heading> {
    let row_names =
        names.iter().take_while(|name| name.is_empty() || name.starts_with(READ_BACK_INDEX)).count();
    let heading = |(column, name): (usize, &&str)| {
        let cells = || rows.iter().filter_map(|row| row.cells.get(column).copied());
        let holds = if column < row_names || (name.is_empty() && cells().all(str::is_empty)) {
            Holds::Nothing
        } else if !cells().any(is_number) && cells().any(is_a_label) {
            Holds::Text { has_digits: cells().any(|cell| cell.contains(char::is_numeric)) }
        } else {
            Holds::Numbers
        };
        Heading { name: (*name).to_owned(), holds }
    };
    names.iter().enumerate().map(heading).collect()
}

/// `12 kg`, `$3` and `NA` are values that cannot be read, and no labels.
fn is_a_label(cell: &str) -> bool {
    let core = cell.trim_start_matches(|one: char| !one.is_alphanumeric());
    !core.is_empty() && !is_missing(cell) && !is_number(core.trim_end_matches(|one: char| !one.is_numeric()))
}
