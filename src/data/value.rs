//! A value as the user gave it, before any layout is known.

use std::path::Path;

use serde_json::Value;

use super::{npy, picture, table};
use crate::diagnostic::{ensure, error};
use crate::format::Number;
use crate::{Result, files, limits, text};

/// Numbers in row-major order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub numbers: Vec<Number>,
    /// Outermost first. A plain list has one entry.
    pub shape: Vec<usize>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Origin {
    /// The shape says what the axes are.
    #[default]
    Array,
    /// An array of bytes, which a normalized image takes as pixels.
    Bytes,
    /// Rows and columns of text.
    Table,
    /// As `Table`, but each row could also be one number with a decimal comma.
    DoubtfulTable,
    /// Rows, columns and channels, in which `white` stands for 1.
    Picture { white: u16 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Grid(Grid),
    Json(Value),
    Raw(Vec<u8>),
}

/// A value for a buffer, member, constant or image. The shader's layout gives it its types.
#[derive(Clone, Debug, PartialEq)]
pub struct Data(pub(super) Form);

impl Data {
    /// Reads `1,2,3`, JSON, or `@FILE`.
    pub fn parse(value: &str) -> Result<Self> {
        if let Some(path) = value.strip_prefix('@') {
            return Self::from_file(path);
        }
        if value.trim_start().starts_with(['[', '{']) {
            return json(value);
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

    /// Reads a `.bin`, `.npy`, `.csv`, `.tsv`, `.txt`, `.json` or `.png` file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = files::read(path, limits::DATA_FILE_BYTES, "a data file")?;
        let suffix = path.extension().unwrap_or_default().to_string_lossy();
        Self::from_bytes(&suffix, bytes).map_err(|error| error.within(path.display()))
    }

    /// Reads the contents of a file that has the given suffix, such as `"npy"`.
    pub fn from_bytes(suffix: &str, bytes: Vec<u8>) -> Result<Self> {
        Ok(Self(match suffix.to_ascii_lowercase().as_str() {
            "bin" | "raw" => Form::Raw(bytes),
            "npy" => Form::Grid(npy::read(&bytes)?),
            "png" => Form::Grid(picture::read(&bytes)?),
            "json" => return json(&text::decode(&bytes)),
            "csv" | "tsv" | "txt" => Form::Grid(table::read(&text::decode(&bytes))?),
            _ => return Err(unknown_suffix()),
        }))
    }

    /// A flat list, which fills scalars in declaration order.
    pub fn from_numbers(numbers: impl IntoIterator<Item = Number>) -> Self {
        let numbers: Vec<Number> = numbers.into_iter().collect();
        Self(Form::Grid(Grid { shape: vec![numbers.len()], numbers, origin: Origin::Array }))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn single_number(&self) -> Option<Number> {
        match &self.0 {
            Form::Grid(Grid { numbers, .. }) if numbers.len() == 1 => Some(numbers[0]),
            Form::Json(value) => json_number(value),
            _ => None,
        }
    }
}

pub fn unknown_suffix() -> crate::Error {
    error!(Usage, "the suffix names no kind of data file").help("use .bin, .npy, .csv, .txt, .json or .png")
}

fn json(text: &str) -> Result<Data> {
    serde_json::from_str(text)
        .map(|value| Data(Form::Json(value)))
        .map_err(|cause| error!(Malformed, "not valid JSON: {cause}"))
}

pub fn json_number(value: &Value) -> Option<Number> {
    match value {
        Value::Bool(truth) => Some(Number::Uint((*truth).into())),
        Value::Number(number) => number
            .as_u64()
            .map(Number::Uint)
            .or(number.as_i64().map(Number::Int))
            .or(number.as_f64().map(Number::Double)),
        Value::String(text) => parse_number(text),
        _ => None,
    }
}

/// Nested arrays of numbers as a grid, if they are rectangular.
pub fn json_grid(value: &Value) -> Option<Grid> {
    let shape: Vec<usize> =
        std::iter::successors(value.as_array(), |items| items.first()?.as_array()).map(Vec::len).collect();
    let mut level = vec![value];
    for &length in &shape {
        let arrays = level.iter().map(|value| value.as_array().filter(|items| items.len() == length));
        level = arrays.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
    }
    Some(Grid {
        numbers: level.into_iter().map(json_number).collect::<Option<_>>()?,
        shape,
        origin: Origin::Array,
    })
}

/// A decimal or hex integer, a float, `inf`, `nan`, `true` or `false`.
pub fn parse_number(text: &str) -> Option<Number> {
    if let Some(rest) = text.strip_prefix('\u{2212}') {
        return parse_number(&format!("-{}", rest.replace('\u{2212}', "-")));
    }
    let hex =
        |prefix: &str| text.get(..prefix.len())?.eq_ignore_ascii_case(prefix).then(|| &text[prefix.len()..]);
    if let Some(digits) = hex("0x") {
        return u64::from_str_radix(digits, 16).ok().map(Number::Uint);
    }
    if let Some(digits) = hex("-0x") {
        return 0i64.checked_sub_unsigned(u64::from_str_radix(digits, 16).ok()?).map(Number::Int);
    }
    let truth = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word));
    let unsigned = || text.parse().ok().or(truth.map(|truth| truth as u64)).map(Number::Uint);
    // `-0` is a float's negative zero, and an integer's zero either way.
    let signed = || text.parse().ok().filter(|value| *value != 0).map(Number::Int);
    // Digits that overflow a double are no infinity that the user meant.
    let float = || {
        text.parse()
            .ok()
            .filter(|value: &f64| value.is_finite() || !text.contains(char::is_numeric))
            .map(Number::Double)
    };
    unsigned().or_else(signed).or_else(float)
}
