//! NumPy's `.npy` files of any plain numeric type, either byte order and either axis order.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::grid::{Grid, Origin};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::Scalar;

const MAGIC: &[u8] = b"\x93NUMPY";

pub fn read(bytes: &[u8]) -> Result<Grid> {
    check_header(bytes)?;
    let mut data = bytes;
    let header = NpyHeader::from_reader(&mut data)
        .map_err(|cause| error!(Malformed, "the NumPy header is damaged: {cause}"))?;
    let DType::Plain(ty) = header.dtype() else { return Err(not_plain()) };
    let bits = u32::try_from(ty.size_field().saturating_mul(8)).unwrap_or(0);
    let scalar = match ty.type_char() {
        TypeChar::Bool | TypeChar::Uint => Scalar::int(bits, false),
        TypeChar::Int => Scalar::int(bits, true),
        TypeChar::Float => Scalar::float(bits),
        _ => None,
    };
    let scalar = scalar.ok_or_else(|| not_plain().within(format_args!("type `{ty}`")))?;
    let (size, count) = (scalar.size() as usize, header.len());
    ensure!(
        count <= (data.len() / size) as u64,
        Malformed,
        "the NumPy file is cut short: its shape needs {count} values, and it holds {}",
        data.len() / size
    );

    let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
    let stored_index = |index: usize| match header.order() {
        Order::C => index,
        // Reading the row-major index's digits from the last axis on gives the column-major one.
        Order::Fortran => {
            shape
                .iter()
                .rev()
                .fold((index, 0), |(rest, stored), length| (rest / length, stored * length + rest % length))
                .1
        }
    };
    let number = |index: usize| {
        let value = scalar.load_bits(&data[stored_index(index) * size..]);
        scalar.number(if ty.endianness() == Endianness::Big {
            value.swap_bytes() >> (64 - bits)
        } else {
            value
        })
    };
    let numbers = (0..count as usize).map(number).collect();
    Ok(Grid {
        numbers,
        shape,
        origin: if ty.type_char() == TypeChar::Uint && bits == 8 { Origin::Bytes } else { Origin::Array },
    })
}

fn not_plain() -> crate::Error {
    error!(Malformed, "the NumPy array is not of a plain numeric type")
        .help("save integers, floats or booleans")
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
    if header.contains('[') {
        return Err(not_plain());
    }
    let shape = header
        .split(['(', ')'])
        .nth(1)
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|length| !length.is_empty());
    let count = shape
        .map(|length| length.parse::<u64>().ok())
        .try_fold(1u64, |count, length| count.checked_mul(length?.max(1)));
    let is_sound = header.len() < 4096 && header.matches(['{', '(']).count() == 2 && count.is_some();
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
