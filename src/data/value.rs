//! A value as the user gave it, before any layout is known.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use bytes::Bytes;

use super::columns::ElementShape;
use super::deferred::Deferred;
use super::grid::Grid;
use super::json::Document;
use super::number::parse_number;
use super::numbers::{Numbers, room_for};
use super::table::Table;
use super::{last_name, npy, npz, picture};
use crate::diagnostic::{ensure, error};
use crate::format::{Number, Scalar};
use crate::ir::interface;
use crate::ir::layout::Layout;
use crate::{Diagnostic, Result, files, limits, text};

const SUFFIXES: [&str; 9] = ["bin", "raw", "npy", "npz", "csv", "tsv", "txt", "json", "png"];

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Grid(Grid),
    Table(Table),
    Json(Document),
    Raw(Bytes),
    /// An `.npz` file, whose array is chosen by the name of what it fills.
    Archive(Bytes),
    Deferred(Deferred),
}

/// A value for a buffer, member, constant or image. The shader's layout gives it its types.
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub(super) form: Form,
    /// Of how its file was saved. It is given when the value is used.
    pub(crate) warning: Option<Diagnostic>,
}

impl Data {
    /// Reads `1,2,3`, JSON or `@FILE`. A table or a NumPy array may be followed by `:A,B,C`, the columns
    /// to take by heading or by number, or by `:*` for all. `@FILE.npy:raw` is the array's bytes, and
    /// `@FILE.npz:KEY` one array of an archive.
    pub fn parse(value: &str) -> Result<Self> {
        if let Some((path, part)) = Self::file_of(value) {
            return Self::from_part_of_file(path, part);
        }
        if value.trim_start().starts_with(['[', '{']) {
            return Document::read(value.to_owned()).map(Form::Json).map(Self::of);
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
                error!(Usage, "value {} is `{}`, which is not a number", index + 1, field.escape_debug())
                    .help(help)
            })
        };
        Ok(Self::from_numbers(fields.enumerate().map(number).collect::<Result<Vec<Number>>>()?))
    }

    /// As [`Self::parse`], for a value that is used at once: a large file is read only if it fits.
    #[cfg(feature = "cli")]
    pub(crate) fn parse_for_a_run(value: &str) -> Result<Self> {
        let deferred = Self::file_of(value).and_then(|(path, part)| Deferred::of_file(path, part));
        deferred.map_or_else(|| Self::parse(value), |deferred| Ok(Self::of(Form::Deferred(deferred))))
    }

    /// The file that a value names, and the columns or the key after it.
    pub(crate) fn file_of(value: &str) -> Option<(&Path, Option<&str>)> {
        let named = value.strip_prefix('@')?;
        let mut splits =
            named.match_indices(':').map(|(at, _)| (Path::new(&named[..at]), Some(&named[at + 1..])));
        let with_a_part = splits.find(|(path, _)| SUFFIXES.contains(&&*suffix_of(path)) && !path.is_dir());
        let whole = (Path::new(named), None);
        Some(with_a_part.filter(|_| !whole.0.is_file()).unwrap_or(whole))
    }

    /// Reads a `.bin`, `.npy`, `.npz`, `.csv`, `.tsv`, `.txt`, `.json` or `.png` file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_part_of_file(path.as_ref(), None)
    }

    /// Reads the contents of a file that has the given suffix, such as `"npy"`. What may follow a file's
    /// name in [`Self::parse`] may follow the suffix, as in `"csv:x,y"`.
    pub fn from_bytes(suffix: &str, bytes: Vec<u8>) -> Result<Self> {
        let (suffix, part) = suffix.split_once(':').map_or((suffix, None), |(own, part)| (own, Some(part)));
        Self::read(&suffix.to_ascii_lowercase(), bytes, part, "data")
    }

    pub(super) fn from_part_of_file(path: &Path, part: Option<&str>) -> Result<Self> {
        let bytes = files::read(path, limits::DATA_FILE_BYTES, "a data file")?;
        Self::read(&suffix_of(path), bytes, part, path.display())
            .map_err(|error| error.within(path.display()))
    }

    fn read(suffix: &str, bytes: Vec<u8>, part: Option<&str>, file: impl Display) -> Result<Self> {
        if let ("json" | "png" | "bin" | "raw", Some(part)) = (suffix, part) {
            return Err(error!(
                Usage,
                "a .{suffix} file has no columns, so it takes no `:{}`",
                part.escape_debug()
            ));
        }
        let form = match suffix {
            "json" => return Self::from_text(bytes, file, |text| Document::read(text).map(Form::Json)),
            "csv" | "txt" | "tsv" => {
                return Self::from_text(bytes, &file, |text| {
                    Table::read(text, file.to_string(), suffix == "tsv", part).map(Form::Table)
                });
            }
            "npz" => npz::open(bytes.into(), part)?,
            "npy" => npy::read(bytes.into(), part)?,
            "png" => picture::open(bytes.into())?,
            "bin" | "raw" => Form::Raw(bytes.into()),
            _ => return Err(unknown_suffix(".npy, .npz")),
        };
        Ok(Self::of(form))
    }

    fn from_text(bytes: Vec<u8>, file: impl Display, parse: impl Fn(String) -> Result<Form>) -> Result<Self> {
        // Decoding aborts where it finds no room for its copy, which is up to three times as large.
        drop(room_for::<u8>(3 * bytes.len())?);
        let text = text::decode(&bytes);
        drop(bytes);
        let (warning, if_binary) = (text.warning(file), text.binary_error());
        let explain = |error| if_binary.unwrap_or_else(|| text::explain(error, warning.as_slice()));
        Ok(Self { form: parse(text.content).map_err(explain)?, warning })
    }

    fn of(form: Form) -> Self {
        Self { form, warning: None }
    }

    /// A flat list, which fills scalars in declaration order.
    pub fn from_numbers(numbers: impl IntoIterator<Item = Number>) -> Self {
        Self::of(Form::Grid(Grid::list(Numbers::Mixed(numbers.into_iter().collect()))))
    }

    /// Those of a list, a table or an array, if they are one or two.
    pub(crate) fn few_numbers(&self) -> Option<Vec<Number>> {
        const MOST_BYTES: usize = 4096;
        let grid = match &self.form {
            Form::Grid(grid) => Cow::Borrowed(grid),
            Form::Table(table) if table.bytes() <= MOST_BYTES => self.form.as_a_list("").ok()??,
            Form::Json(document) if !document.root().is_array() => {
                return Some(vec![document.root().number()?]);
            }
            _ => return None,
        };
        (1..=2).contains(&grid.numbers.len()).then(|| grid.numbers.iter().collect())
    }

    pub(crate) fn single_number(&self) -> Option<Number> {
        self.few_numbers().filter(|numbers| numbers.len() == 1).map(|numbers| numbers[0])
    }

    /// All its numbers, in order. `name` chooses among the columns or the arrays of a file.
    #[cfg(feature = "cli")]
    pub(crate) fn list(&self, name: &str) -> Result<Vec<Number>> {
        let grid = self.form.as_a_list(name)?.ok_or_else(|| error!(Usage, "it is not a list of numbers"))?;
        if grid.shape.iter().filter(|&&length| length > 1).count() > 1 && !grid.origin.may_wrap() {
            return Err(error!(Usage, "it is not one row or column of numbers")
                .help("add a column to the file's name, as in `:0`, or `:*` to take all, row by row"));
        }
        let mut numbers = room_for(grid.numbers.len())?;
        numbers.extend(grid.numbers.iter());
        Ok(numbers)
    }

    /// How many numbers each row gives to an attribute of so many components; none for a plain list.
    /// `others` are the names that have values too.
    pub(crate) fn row_length(&self, name: &str, components: u32, others: &[&str]) -> Option<usize> {
        let layout = array_of(components);
        self.form.row_length(&ElementShape { path: name, layout: &layout }, others)
    }
}

impl Form {
    /// None for what is not numbers in rows.
    fn as_a_list(&self, name: &str) -> Result<Option<Cow<'_, Grid>>> {
        let layout = array_of(1);
        let target = ElementShape { path: name, layout: &layout };
        let owned = |form: &Self| Ok(form.as_a_list(name)?.map(|grid| Cow::Owned(grid.into_owned())));
        match self {
            Self::Grid(grid) => grid.for_target(&target).map(Some),
            Self::Table(table) => table.grid(&target).map(|grid| Some(Cow::Owned(grid))),
            Self::Json(document) => Ok(document.root().part_for(name).grid(false)?.map(Cow::Owned)),
            Self::Archive(bytes) => owned(&npz::read_for(bytes, name)?),
            Self::Deferred(deferred) => deferred.load()?.as_a_list(name),
            Self::Raw(_) => Ok(None),
        }
    }

    fn row_length(&self, target: &ElementShape, others: &[&str]) -> Option<usize> {
        match self {
            Self::Grid(grid) => grid.row_length(target, others),
            Self::Table(table) => table.row_length(target, others),
            Self::Json(document) => document.root().part_for(last_name(target.path)).row_length(),
            Self::Archive(bytes) => npz::read_for(bytes, target.path).ok()?.row_length(target, others),
            Self::Deferred(deferred) => deferred.load().ok()?.row_length(target, others),
            Self::Raw(_) => None,
        }
    }
}

/// Of vectors of doubles, which hold a number as it was written.
fn array_of(components: u32) -> std::sync::Arc<Layout> {
    let vector = interface::vector(Scalar::F64, components);
    Layout::array(vector.clone(), None, vector.size)
}

pub fn suffix_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// `from_numpy` has those of NumPy's kinds that would do.
pub fn unknown_suffix(from_numpy: &str) -> crate::Error {
    error!(Usage, "the suffix names no kind of data file")
        .help(format!("use .bin, {from_numpy}, .csv, .tsv, .txt, .json or .png"))
}
