//! Numbers in text, as people and spreadsheets save them.
//!
//! Titles and headers are passed over. Where two readings would give different numbers, the file is
//! refused with the line that shows the doubt.

use super::grid::{Grid, Origin};
use super::number::parse_number;
use crate::diagnostic::{ensure, error};
use crate::format::Number;
use crate::{Error, Result};

struct Row {
    line: usize,
    /// Without quotes, blanks around them, and empty ones at the end.
    fields: Vec<String>,
    ends_with_a_delimiter: bool,
}

/// A line's number, from 1, and its text.
type Line<'a> = (usize, &'a str);

pub fn read(text: &str) -> Result<Grid> {
    // No-break spaces only ever group thousands.
    let text = text.replace(['\u{a0}', '\u{202f}'], "");
    let lines: Vec<Line> = (1..).zip(text.lines()).filter(|(_, line)| has_content(line)).collect();
    let first_data = lines.iter().position(|(_, line)| is_data(line)).ok_or_else(|| no_numbers(&lines))?;
    let (heading, lines) = lines.split_at(first_data);
    let delimiter = choose_delimiter(lines.iter().map(|(_, line)| *line));
    let mut rows = split(lines, delimiter)?;
    let header = split(heading.last().copied().as_slice(), delimiter)?.pop();
    if let Some(header) = &header {
        check_is_no_damaged_data(header, &rows[0])?;
        check_last_cells(header, &rows)?;
        remove_row_numbers(header, &mut rows);
    }

    let origin =
        if delimiter == b',' { check_commas_are_delimiters(&rows, header.as_ref())? } else { Origin::Table };
    let numbers = parse_cells(&rows, has_decimal_commas(&rows, delimiter)?)?;
    let columns = rows[0].fields.len();
    let is_rectangular = rows.len() > 1 && rows.iter().all(|row| row.fields.len() == columns);
    let shape = if is_rectangular { vec![rows.len(), columns] } else { vec![numbers.len()] };
    Ok(Grid { shape, numbers, origin })
}

/// Whether a line is neither empty nor a comment.
fn has_content(line: &str) -> bool {
    let is_empty = line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
    let first_cell = line.split([',', ';', '\t']).next().unwrap_or_default();
    let is_comment = line.trim_start().starts_with('#') && !marks_missing_value(first_cell);
    !is_empty && !is_comment
}

fn no_numbers(lines: &[Line]) -> Error {
    let example = lines
        .last()
        .map(|(line, text)| format!(": line {line} is `{}`", text.chars().take(80).collect::<String>()));
    error!(Malformed, "it holds no row of numbers alone{}", example.unwrap_or_default())
}

/// A delimiter that ends a row is no value, unless the header has a column there.
fn check_last_cells(header: &Row, rows: &[Row]) -> Result<()> {
    match rows.iter().find(|row| row.ends_with_a_delimiter && row.fields.len() < header.fields.len()) {
        Some(row) => Err(error!(Malformed, "line {}, column {} is empty", row.line, row.fields.len() + 1)),
        None => Ok(()),
    }
}

/// pandas writes its row numbers under an empty heading.
fn remove_row_numbers(header: &Row, rows: &mut [Row]) {
    let has_empty_heading = header.fields.len() > 1 && header.fields[0].is_empty();
    let holds_its_number = |(index, row): (usize, &Row)| row.fields.first() == Some(&index.to_string());
    if has_empty_heading && rows.iter().enumerate().all(holds_its_number) {
        for row in rows {
            row.fields.remove(0);
        }
    }
}

fn parse_cells(rows: &[Row], decimal_comma: bool) -> Result<Vec<Number>> {
    let mut numbers = Vec::new();
    for Row { line, fields, .. } in rows {
        for (field, column) in fields.iter().zip(1..) {
            let not_a_number = || {
                let shown =
                    if field.is_empty() { "empty".to_owned() } else { format!("`{}`", field.escape_debug()) };
                error!(Malformed, "line {line}, column {column} is {shown}, which is not a number")
            };
            numbers.push(number(field, decimal_comma).ok_or_else(not_a_number)?);
        }
    }
    Ok(numbers)
}

/// What spreadsheets and data tools write in place of a number.
fn marks_missing_value(field: &str) -> bool {
    let is_cell_error = field.starts_with('#') && field.ends_with(['!', '?']) && !field.contains(' ');
    is_cell_error || ["#N/A", "N/A", "NA", "null", "None"].iter().any(|mark| field.eq_ignore_ascii_case(mark))
}

/// Whether a line holds only numbers, under any of the delimiters. pandas' `,0,1,2` is a header.
fn is_data(line: &str) -> bool {
    let mut words =
        line.split(|c: char| c.is_whitespace() || ",;|\"'".contains(c)).filter(|word| !word.is_empty());
    let is_number =
        |word: &str| parse_number(word).or_else(|| parse_number(&word.replace('.', ""))).is_some();
    let numbers_columns = line
        .strip_prefix(',')
        .is_some_and(|rest| rest.split(',').enumerate().all(|(index, name)| name == index.to_string()));
    words.all(is_number) && !numbers_columns
}

/// A space stands for any run of blanks.
fn choose_delimiter<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> u8 {
    let unquoted = lines.flat_map(|line| line.trim().split('"').step_by(2));
    let occurs = |delimiter: u8| unquoted.clone().any(|part| part.contains(char::from(delimiter)));
    // Tabs that only pad a comma-separated list are no delimiter.
    let tabs_pad = unquoted.clone().any(|part| part.contains(",\t"));
    [b';', b'|', b'\t', b',']
        .into_iter()
        .find(|&one| occurs(one) && !(one == b'\t' && tabs_pad))
        .unwrap_or(b' ')
}

/// One row for each line. Where blanks or tabs separate the values, any run of the two counts once.
fn split(lines: &[Line], delimiter: u8) -> Result<Vec<Row>> {
    let is_blank = matches!(delimiter, b' ' | b'\t');
    let text = lines.iter().map(|(_, text)| *text).collect::<Vec<&str>>().join("\n");
    let (text, separator) = if is_blank { (text.replace('\t', " "), b' ') } else { (text, delimiter) };
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        // With its quotes left on, an empty cell stands out from a run of blanks.
        .quoting(!is_blank)
        .from_reader(text.as_bytes());

    let mut rows = Vec::new();
    for (record, &(line, text)) in reader.into_records().zip(lines) {
        let record = record.map_err(|cause| error!(Malformed, "line {line}: {cause}"))?;
        ensure!(!record.as_slice().contains('\n'), Malformed, "line {line} has a quote that is never closed");
        let cells = record.iter().filter(|cell| !(is_blank && cell.is_empty()));
        let mut fields: Vec<String> =
            cells.map(|cell| cell.trim().trim_matches(['"', '\'']).trim().to_owned()).collect();
        while fields.last().is_some_and(String::is_empty) {
            fields.pop();
        }
        let ends_with_a_delimiter = delimiter != b' ' && text.ends_with(char::from(delimiter));
        rows.push(Row { line, fields, ends_with_a_delimiter });
    }
    Ok(rows)
}

/// A first row with a typing slip in it must not be passed over as a header.
fn check_is_no_damaged_data(header: &Row, first: &Row) -> Result<()> {
    // A no-break space or a minus sign that was not saved as UTF-8 stands as U+FFFD.
    let starts_as_number = |field: &&String| {
        field.trim_start_matches(['-', '+', '.', '\u{fffd}']).starts_with(|c: char| c.is_ascii_digit())
    };
    let numeric = header.fields.iter().filter(starts_as_number).count();
    let is_title = header.fields.len() != first.fields.len() && numeric * 2 < header.fields.len();
    let is_prose = matches!(&header.fields[..], [only] if only.contains(' '));
    let numbers_columns =
        header.fields.iter().skip(1).enumerate().all(|(index, name)| *name == index.to_string());
    let is_from_pandas = header.fields.first().is_some_and(String::is_empty) && numbers_columns;
    let lacks_value = header.fields.iter().any(|field| marks_missing_value(field));
    if !lacks_value && (numeric == 0 || is_title || is_prose || is_from_pandas) {
        return Ok(());
    }
    let slip =
        header.fields.iter().position(|field| number(field, field.contains(',')).is_none()).unwrap_or(0);
    Err(error!(
        Malformed,
        "line {}, column {} is `{}`, which is not a number",
        header.line,
        slip + 1,
        header.fields[slip].escape_debug()
    )
    .help("if the line is a title, start it with #"))
}

fn ambiguous(line: usize, text: &str, readings: &str) -> Error {
    error!(Malformed, "line {line} is ambiguous: `{text}` could be {readings}")
        .help("write decimal points and no thousands separators, or separate the values with semicolons")
}

fn check_commas_are_delimiters(rows: &[Row], header: Option<&Row>) -> Result<Origin> {
    let readings = "separate values or numbers with a decimal comma";
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_whole = |field: &String| is_digits(field.trim_start_matches(['-', '+']));
    if let Some(row) = rows
        .iter()
        .find(|row| row.fields.iter().any(|field| field.split_whitespace().count() > 1 && is_data(field)))
    {
        return Err(ambiguous(row.line, &row.fields.join(","), readings));
    }
    let could_be_one = |row: &Row| match &row.fields[..] {
        [whole] => is_whole(whole),
        [whole, fraction] => is_whole(whole) && fraction.split(['e', 'E']).next().is_some_and(is_digits),
        _ => false,
    };
    let Some(pair) = rows.iter().find(|row| row.fields.len() == 2).filter(|_| rows.iter().all(could_be_one))
    else {
        return Ok(Origin::Table);
    };
    let heads_one_column =
        header.is_some_and(|header| header.fields.len() == 1 && !header.fields[0].contains(' '));
    let suggests_one_column =
        |row: &Row| row.fields.get(1).is_none_or(|fraction| fraction.len() > 1 && fraction.starts_with('0'));
    if heads_one_column || rows.iter().any(suggests_one_column) {
        return Err(ambiguous(pair.line, &pair.fields.join(","), readings));
    }
    Ok(if rows.len() > 1 && header.is_none() { Origin::DoubtfulTable } else { Origin::Table })
}

/// Whether the commas inside fields are decimal ones, as against thousands separators.
fn has_decimal_commas(rows: &[Row], delimiter: u8) -> Result<bool> {
    let fields =
        || rows.iter().flat_map(|row| row.fields.iter().map(move |field| (row.line, field.as_str())));
    let Some((line, with_comma)) = fields().find(|(_, field)| field.contains(',')) else { return Ok(false) };
    // A mark is surely decimal unless it could be grouping thousands.
    let is_decimal =
        |mark: char| fields().find(|(_, field)| field.contains(mark) && ungrouped(field, mark).is_none());
    match (is_decimal(','), is_decimal('.')) {
        (Some(_), None) => Ok(true),
        (None, Some(_)) => Ok(false),
        (Some((line, comma)), Some((other_line, point))) => Err(error!(
            Malformed,
            "line {line} has a decimal comma in `{comma}`, but line {other_line} a decimal point in `{point}`"
        )),
        (None, None) => {
            let has_points = fields().any(|(_, field)| field.contains('.'));
            ensure!(
                delimiter == b';' && !has_points,
                Malformed,
                "{}",
                ambiguous(line, with_comma, "thousands or a decimal fraction")
            );
            Ok(true)
        }
    }
}

/// The field without its thousands separators, if `mark` stands only where one may.
fn ungrouped(field: &str, mark: char) -> Option<String> {
    let whole = field.split(if mark == ',' { '.' } else { ',' }).next()?.trim_start_matches(['-', '+']);
    let mut groups = whole.split(mark);
    let first = groups.next().filter(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    let is_grouped = first.is_some()
        && groups.all(|group| group.len() == 3)
        && whole.matches(mark).count() == field.matches(mark).count();
    is_grouped.then(|| field.replace(mark, ""))
}

fn number(field: &str, decimal_comma: bool) -> Option<Number> {
    let grouping = if decimal_comma { '.' } else { ',' };
    if !field.contains(grouping) && !field.contains(',') {
        return parse_number(field);
    }
    let plain = if field.contains(grouping) { ungrouped(field, grouping)? } else { field.to_owned() };
    parse_number(&plain.replace(',', "."))
}
