//! NumPy's `.npy` files of plain numbers or of records, in either byte order and either axis order.

use bytes::Bytes;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use super::grid::{Grid, Header, Origin};
use super::numbers::{Field, Numbers, out_of_memory, room_for};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::{Number, Scalar};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself reads no longer header unless it is told to.
const MOST_HEADER_BYTES: usize = 10_000;
const MOST_NESTING: i32 = 8;
const MOST_SCALARS_IN_A_RECORD: usize = 1 << 16;

/// An item, taken apart.
#[derive(Default)]
struct Fields {
    numbers: Vec<Field>,
    header: Header,
}

pub fn read(bytes: Bytes) -> Result<Grid> {
    check_header(&bytes)?;
    let mut data = &bytes[..];
    let header = NpyHeader::from_reader(&mut data)
        .map_err(|cause| error!(Malformed, "the NumPy header is damaged: {cause}"))?;
    let (dtype, count) = (header.dtype(), header.len());
    let mut fields = Fields::default();
    if !dtype.uses_pickled_array() {
        fields.add(&dtype, "", 0)?;
    }
    let size = dtype.num_bytes().filter(|_| !fields.numbers.is_empty()).ok_or_else(not_plain)?;
    let held = data.len() / size;
    ensure!(
        count <= held as u64,
        Malformed,
        "the NumPy file is cut short: its shape needs {count} values, and it holds {held}"
    );

    let mut shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
    let items = bytes.slice_ref(&data[..count as usize * size]);
    let stored = (0..count as usize).map(|index| stored_index(index, &shape, header.order()));
    let numbers = match fields.only_type(size) {
        Some(scalar) if header.order() == Order::C => Numbers::Typed(scalar, items),
        None if header.order() == Order::C && fields.common_type().is_none() => {
            Numbers::Records { fields: fields.numbers.clone(), size, bytes: items }
        }
        _ => fields.gather(stored.map(|index| &items[index * size..]), count as usize)?,
    };
    let DType::Plain(ty) = dtype else {
        shape.push(fields.numbers.len());
        return Ok(Grid { headers: vec![fields.header], ..Grid::new(numbers, shape, Origin::Array) });
    };
    let holds_bytes = ty.type_char() == TypeChar::Uint && size == 1;
    Ok(Grid::new(numbers, shape, if holds_bytes { Origin::Bytes } else { Origin::Array }))
}

/// Reading a row-major index's digits from the last axis on gives the column-major one.
fn stored_index(index: usize, shape: &[usize], order: Order) -> usize {
    let take_digit =
        |(rest, stored): (usize, usize), length: &usize| (rest / length, stored * length + rest % length);
    match order {
        Order::C => index,
        Order::Fortran => shape.iter().rev().fold((index, 0), take_digit).1,
    }
}

impl Fields {
    /// The type of all, if they fill an item of `size` bytes in their order and are little-endian.
    fn only_type(&self, size: usize) -> Option<Scalar> {
        let scalar =
            self.common_type().filter(|scalar| scalar.size() as usize * self.numbers.len() == size)?;
        self.numbers.iter().all(|field| !field.is_big_endian).then_some(scalar)
    }

    fn common_type(&self) -> Option<Scalar> {
        let scalar = self.numbers.first()?.scalar;
        self.numbers.iter().all(|field| field.scalar == scalar).then_some(scalar)
    }

    fn gather<'a>(&self, items: impl Iterator<Item = &'a [u8]>, count: usize) -> Result<Numbers> {
        let all = items.flat_map(|item| self.numbers.iter().map(|field| (field.scalar, field.bits(item))));
        let Some(scalar) = self.common_type() else {
            let mut numbers: Vec<Number> = Vec::new();
            numbers.try_reserve_exact(count * self.numbers.len()).map_err(|_| out_of_memory())?;
            numbers.extend(all.map(|(scalar, bits)| scalar.number(bits)));
            return Ok(Numbers::Mixed(numbers));
        };
        let size = scalar.size() as usize;
        let mut bytes = room_for(count * self.numbers.len() * size)?;
        all.for_each(|(_, bits)| bytes.extend_from_slice(&bits.to_le_bytes()[..size]));
        Ok(Numbers::Typed(scalar, bytes.into()))
    }

    /// npyz has made sure that the sizes can be added up.
    fn add(&mut self, dtype: &DType, name: &str, mut offset: usize) -> Result<()> {
        let parts = self.numbers.len() + self.header.text_columns.len();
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
        match scalar {
            Some(scalar) => {
                self.numbers.push(Field {
                    offset,
                    scalar,
                    is_big_endian: ty.endianness() == Endianness::Big,
                });
                self.header.names.push(name.to_owned());
            }
            None if name.is_empty() => return Err(not_plain().within(format_args!("type `{ty}`"))),
            None => {
                let place = format!("the field `{}` is of the type `{ty}`", name.escape_debug());
                self.header.text_columns.push((name.to_owned(), place));
            }
        }
        Ok(())
    }
}

fn not_plain() -> crate::Error {
    error!(Malformed, "the NumPy array is not of a plain numeric type")
        .help("save integers, floats or booleans, or records of them with no Python object")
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
