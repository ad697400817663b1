//! NumPy's `.npy` files of plain numbers or of records, in either byte order and either axis order.

use std::io::Read;

use bytes::Bytes;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use super::columns::{Heading, Holds};
use super::deferred::Amount;
use super::grid::{Grid, Origin};
use super::numbers::{Field, Numbers, room_for};
use super::value::Form;
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::Scalar;

/// What asks for an array's bytes as they are.
const RAW: &str = "raw";
const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself reads no longer header unless it is told to.
const MOST_HEADER_BYTES: usize = 10_000;
const MOST_NESTING: i32 = 8;
const MOST_SCALARS_IN_A_RECORD: usize = 1 << 16;

/// An item, taken apart.
#[derive(Default)]
struct Fields {
    numbers: Vec<Field>,
    headings: Vec<Heading>,
}

/// `part` is what follows the file's name: `raw`, or columns.
pub fn read(bytes: Bytes, part: Option<&str>) -> Result<Form> {
    let mut data = &bytes[..];
    let header = read_header(&mut data)?;
    let (dtype, count) = (header.dtype(), header.len());
    let size = item_size(&dtype).ok_or_else(not_plain)?;
    let held = data.len() / size;
    ensure!(
        count <= held as u64,
        Malformed,
        "the NumPy file is cut short: its shape needs {count} values, and it holds {held}"
    );
    let items = bytes.slice_ref(&data[..count as usize * size]);
    match part {
        Some(RAW) => Ok(Form::Raw(items)),
        Some(columns) => grid(&header, items, size)?.select(columns).map(Form::Grid),
        None => grid(&header, items, size).map(Form::Grid),
    }
}

/// What [`read`] would give, from the start of a file alone.
pub fn amount(file: impl Read, part: Option<&str>) -> Option<Amount> {
    let mut start = Vec::new();
    file.take(2 * MOST_HEADER_BYTES as u64).read_to_end(&mut start).ok()?;
    let header = read_header(&mut &start[..]).ok()?;
    Some(match (part, header.shape()) {
        (Some(RAW), _) => Amount::Bytes(header.len().checked_mul(item_size(&header.dtype())? as u64)?),
        (Some(_), [_, .., columns]) => Amount::Values(header.len().checked_div(*columns)?),
        _ => Amount::Values(header.len()),
    })
}

/// Leaves the bytes after it.
fn read_header(bytes: &mut &[u8]) -> Result<NpyHeader> {
    check_header(bytes)?;
    NpyHeader::from_reader(bytes).map_err(|cause| error!(Malformed, "the NumPy header is damaged: {cause}"))
}

fn item_size(dtype: &DType) -> Option<usize> {
    dtype.num_bytes().filter(|&size| size > 0 && !dtype.uses_pickled_array())
}

fn grid(header: &NpyHeader, mut items: Bytes, size: usize) -> Result<Grid> {
    let (dtype, mut fields) = (header.dtype(), Fields::default());
    fields.add(&dtype, "", 0)?;
    if fields.numbers.is_empty() {
        return Err(not_plain());
    }
    let mut shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
    if header.order() == Order::Fortran {
        let mut by_rows = room_for(items.len())?;
        for index in 0..items.len() / size {
            by_rows.extend_from_slice(&items[column_major_index(index, &shape) * size..][..size]);
        }
        items = by_rows.into();
    }
    let numbers = match fields.only_type(size) {
        Some(scalar) => Numbers::Typed(scalar, items),
        None => Numbers::Records { fields: fields.numbers.clone(), size, bytes: items },
    };
    let DType::Plain(ty) = dtype else {
        shape.push(fields.numbers.len());
        return Ok(Grid { fields: fields.headings, ..Grid::new(numbers, shape, Origin::Array) });
    };
    let holds_bytes = ty.type_char() == TypeChar::Uint && size == 1;
    Ok(Grid::new(numbers, shape, if holds_bytes { Origin::Bytes } else { Origin::Array }))
}

/// Reading a row-major index's digits from the last axis on gives the column-major one.
fn column_major_index(index: usize, shape: &[usize]) -> usize {
    let take_digit =
        |(rest, stored): (usize, usize), length: &usize| (rest / length, stored * length + rest % length);
    shape.iter().rev().fold((index, 0), take_digit).1
}

impl Fields {
    /// The type of all, if they fill an item of `size` bytes in their order and are little-endian.
    fn only_type(&self, size: usize) -> Option<Scalar> {
        let scalar = self.numbers.first()?.scalar;
        let is_alike = |field: &Field| field.scalar == scalar && !field.is_big_endian;
        (self.numbers.iter().all(is_alike) && scalar.size() as usize * self.numbers.len() == size)
            .then_some(scalar)
    }

    /// npyz has made sure that the sizes can be added up.
    fn add(&mut self, dtype: &DType, name: &str, mut offset: usize) -> Result<()> {
        let parts = self.headings.len();
        ensure!(parts < MOST_SCALARS_IN_A_RECORD, Limit, "a NumPy record is past the limit of 65,536 values");
        match dtype {
            DType::Plain(ty) => self.add_plain(ty, name, offset)?,
            DType::Array(length, element) => {
                let stride = element.num_bytes().unwrap_or(0);
                let length = if stride == 0 { 0 } else { *length as usize };
                for index in 0..length {
                    self.add(element, &format!("{name}[{index}]"), offset + index * stride)?;
                }
            }
            DType::Record(fields) => {
                for field in fields {
                    // A field with no name is padding.
                    if !field.name.is_empty() {
                        let path = format!("{name}.{}", field.name);
                        self.add(&field.dtype, path.trim_start_matches('.'), offset)?;
                    }
                    offset += field.dtype.num_bytes().unwrap_or(0);
                }
            }
        }
        Ok(())
    }

    fn add_plain(&mut self, ty: &TypeStr, name: &str, offset: usize) -> Result<()> {
        let bits = u32::try_from(ty.size_field().saturating_mul(8)).unwrap_or(0);
        let scalar = match ty.type_char() {
            TypeChar::Bool | TypeChar::Uint => Scalar::int(bits, false),
            TypeChar::Int => Scalar::int(bits, true),
            TypeChar::Float => Scalar::float(bits),
            _ => None,
        };
        if scalar.is_none() && name.is_empty() {
            return Err(not_plain().within(format_args!("type `{ty}`")));
        }
        let is_big_endian = ty.endianness() == Endianness::Big;
        self.numbers.extend(scalar.map(|scalar| Field { offset, scalar, is_big_endian }));
        let holds = if scalar.is_some() { Holds::Numbers } else { Holds::Text { has_digits: false } };
        self.headings.push(Heading { name: name.to_owned(), holds });
        Ok(())
    }
}

fn not_plain() -> crate::Error {
    error!(Malformed, "the NumPy array is not of a plain numeric type")
        .help("save integers, floats or booleans, or records of them with no Python object; `:raw` after the file's name takes any bytes")
}

/// npyz allocates the header's stated length, backtracks over nested brackets and multiplies the
/// shape unchecked, so it is given only headers that are sound in those ways.
fn check_header(bytes: &[u8]) -> Result<()> {
    let rest = bytes
        .strip_prefix(MAGIC)
        .ok_or_else(|| error!(Malformed, "not a NumPy file: it lacks the magic number"))?;
    let (length_type, start) = if rest.first() == Some(&1) { (Scalar::U16, 4) } else { (Scalar::U32, 6) };
    let header = rest.get(start..).and_then(|after| after.get(..length_type.load_bits(&rest[2..]) as usize));
    let header = String::from_utf8_lossy(
        header.ok_or_else(|| error!(Malformed, "the NumPy file is cut short in its header"))?,
    );
    let mut depths = header.chars().scan(0, |depth, character| {
        *depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character) && *depth > 0);
        Some(*depth)
    });
    // The shape follows the last such word: a field of that name stands before it.
    let shape = header.rsplit_once("shape").and_then(|(_, rest)| rest.split(['(', ')']).nth(1));
    let lengths = shape.unwrap_or("none").split(',').map(str::trim).filter(|length| !length.is_empty());
    let count = lengths
        .map(|length| length.parse::<u64>().ok())
        .try_fold(1u64, |count, length| count.checked_mul(length?.max(1)));
    let is_sound =
        header.len() <= MOST_HEADER_BYTES && depths.all(|depth| depth <= MOST_NESTING) && count.is_some();
    ensure!(is_sound, Malformed, "the NumPy header is damaged");
    Ok(())
}

/// The start of a version 1 file whose little-endian, row-major data follows.
pub fn header(scalar: Scalar, shape: &[u64]) -> Vec<u8> {
    let kind = if scalar.is_float() {
        'f'
    } else if scalar.is_signed() {
        'i'
    } else {
        'u'
    };
    let (order, size) = (if scalar.size() == 1 { '|' } else { '<' }, scalar.size());
    let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let fields = format!(
        "{{'descr': '{order}{kind}{size}', 'fortran_order': False, 'shape': ({}), }}",
        shape.trim_end()
    );
    let length = (fields.len() + 11).next_multiple_of(64) - 10;
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), format!("{fields:<0$}\n", length - 1).as_bytes()]
        .concat()
}
