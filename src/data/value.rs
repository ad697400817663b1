//! A value as the user gave it, before any layout is known.

use std::fmt::Display;
use std::path::Path;

use bytes::Bytes;
use serde_json::Value;

use super::grid::Grid;
use super::number::parse_number;
use super::numbers::Numbers;
use super::{npy, npz, picture, table};
use crate::diagnostic::{ensure, error};
use crate::format::Number;
use crate::{Diagnostic, Result, files, limits, text};

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Grid(Grid),
    Json(Value),
    Raw(Bytes),
    /// An `.npz` file, whose array is chosen by the name of what it fills.
    Archive(Vec<u8>),
}

/// A value for a buffer, member, constant or image. The shader's layout gives it its types.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub(super) form: Form,
    /// Of how its file was saved. It is given when the value is used.
    pub(crate) warning: Option<Diagnostic>,
}

impl Data {
    /// Reads `1,2,3`, JSON, `@FILE` or `@FILE.npz:KEY`.
    pub fn parse(value: &str) -> Result<Self> {
        if let Some((path, key)) = Self::file_of(value) {
            let data = Self::from_file(path)?;
            let (Form::Archive(bytes), Some(key)) = (&data.form, key) else { return Ok(data) };
            return npz::read(bytes, key)
                .map(Form::Grid)
                .map(Self::of)
                .map_err(|error| error.within(path.display()));
        }
        if value.trim_start().starts_with(['[', '{']) {
            return json(value).map(Self::of);
        }
        let list = value.trim().trim_end_matches(',');
        ensure!(!list.is_empty(), Usage, "the value is empty");
        let fields = list
            .split(',')
            .flat_map(|field| field.split_whitespace().chain(field.trim().is_empty().then_some("")));
        let number = |(index, field): (usize, &str)| {
            let help = if Path::new(value).is_file() {
                "a file is given as @FILE"
            } else {
                "give numbers, JSON or @FILE"
            };
            parse_number(field).ok_or_else(|| {
                error!(Usage, "value {} is `{field}`, which is not a number", index + 1).help(help)
            })
        };
        Ok(Self::from_numbers(fields.enumerate().map(number).collect::<Result<Vec<Number>>>()?))
    }

    /// The file that a value names, and the key after it.
    pub(crate) fn file_of(value: &str) -> Option<(&Path, Option<&str>)> {
        let named = value.strip_prefix('@')?;
        Some(match named.to_ascii_lowercase().rfind(".npz:").map(|at| named.split_at(at + ".npz".len())) {
            Some((path, key)) => (Path::new(path), Some(&key[1..])),
            None => (Path::new(named), None),
        })
    }

    /// Reads a `.bin`, `.npy`, `.npz`, `.csv`, `.tsv`, `.txt`, `.json` or `.png` file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read(path, limits::DATA_FILE_BYTES, "a data file")?;
        let suffix = path.extension().unwrap_or_default().to_string_lossy();
        Self::read(&suffix, bytes, path.display()).map_err(|error| error.within(path.display()))
    }

    /// Reads the contents of a file that has the given suffix, such as `"npy"`.
    pub fn from_bytes(suffix: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::read(suffix, bytes, "data")
    }

    fn read(suffix: &str, bytes: Vec<u8>, file: impl Display) -> Result<Self> {
        let suffix = suffix.to_ascii_lowercase();
        if matches!(suffix.as_str(), "csv" | "txt" | "tsv")
            && let Some((grid, head)) = table::long::read(&bytes, suffix == "tsv")
        {
            return Ok(Self { form: Form::Grid(grid), warning: head.warning(file) });
        }
        let from_text = |parse: fn(&str) -> Result<Form>| {
            let text = text::decode(&bytes);
            let warning = text.warning(file);
            let explain =
                |error| text.binary_error().unwrap_or_else(|| text::explain(error, warning.as_slice()));
            let form = parse(&text.content).map_err(explain)?;
            Ok(Self { form, warning })
        };
        match suffix.as_str() {
            "json" => from_text(json),
            "csv" | "txt" => from_text(|text| table::read(text, false).map(Form::Grid)),
            "tsv" => from_text(|text| table::read(text, true).map(Form::Grid)),
            "npz" => npz::keys(&bytes).map(|_| Self::of(Form::Archive(bytes))),
            "npy" => Ok(Self::of(Form::Grid(npy::read(bytes.into())?))),
            "png" => Ok(Self::of(Form::Grid(picture::read(&bytes)?))),
            "bin" | "raw" => Ok(Self::of(Form::Raw(bytes.into()))),
            _ => Err(unknown_suffix(".npy, .npz")),
        }
    }

    fn of(form: Form) -> Self {
        Self { form, warning: None }
    }

    /// A flat list, which fills scalars in declaration order.
    pub fn from_numbers(numbers: impl IntoIterator<Item = Number>) -> Self {
        Self::of(Form::Grid(Grid::list(Numbers::Mixed(numbers.into_iter().collect()))))
    }

    /// Those of a list, a table or an array.
    pub(crate) fn numbers(&self) -> Option<&Numbers> {
        if let Form::Grid(grid) = &self.form { Some(&grid.numbers) } else { None }
    }

    /// All its numbers, in order. `name` chooses among the columns or the arrays of a file.
    #[cfg(feature = "cli")]
    pub(crate) fn list(self, name: &str) -> Result<Vec<Number>> {
        let grid = match self.form {
            Form::Grid(grid) => Some(match grid.column_named(super::last_name(name)) {
                Some(column) => Grid::list(grid.columns(grid.shape[1], &[column])?),
                None => grid,
            }),
            Form::Json(value) => super::grid::json_grid(value.get(name).unwrap_or(&value)),
            Form::Archive(bytes) => Some(npz::read_for(&bytes, name)?),
            Form::Raw(_) => None,
        };
        let is_a_list = |grid: &Grid| grid.shape.iter().filter(|&&length| length > 1).count() <= 1;
        grid.filter(is_a_list)
            .map(|grid| grid.numbers.iter().collect())
            .ok_or_else(|| error!(Usage, "it is not one row or column of numbers"))
    }

    /// How many numbers each row has, of a table or an array of two axes whose columns have no names.
    pub(crate) fn row_length(&self, name: &str) -> Option<usize> {
        let length = |grid: &Grid| match grid.shape[..] {
            [_, length] if grid.header().is_none() => Some(length),
            _ => None,
        };
        match &self.form {
            Form::Grid(grid) => length(grid),
            Form::Json(value) => length(&super::grid::json_grid(value)?),
            Form::Archive(bytes) => length(&npz::read_for(bytes, name).ok()?),
            Form::Raw(_) => None,
        }
    }

    pub(crate) fn single_number(&self) -> Option<Number> {
        match &self.form {
            Form::Grid(Grid { numbers, .. }) if numbers.len() == 1 => Some(numbers.get(0)),
            Form::Json(value) => super::number::json_number(value),
            _ => None,
        }
    }
}

/// `from_numpy` has those of NumPy's kinds that would do.
pub fn unknown_suffix(from_numpy: &str) -> crate::Error {
    error!(Usage, "the suffix names no kind of data file")
        .help(format!("use .bin, {from_numpy}, .csv, .tsv, .txt, .json or .png"))
}

fn json(text: &str) -> Result<Form> {
    super::json::read(text).map(Form::Json)
}
