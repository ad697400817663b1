//! `%d`, `%i`, `%u`, `%o`, `%x`, `%X` and `%p`, as C99 defines them.

use super::digits::{push_decimal, push_hex};
use super::parse::Spec;

pub fn write(out: &mut Vec<u8>, spec: &Spec, negative: bool, magnitude: u64) {
    let start = out.len();
    let marked = spec.flags.alternate && magnitude != 0;
    match spec.conversion {
        b'd' | b'i' => out.extend(spec.sign(negative)),
        b'x' | b'X' if marked => out.extend([b'0', spec.conversion]),
        b'p' => out.extend(spec.sign(false).iter().chain(b"0x")),
        _ => {}
    }
    let digits = out.len();
    match spec.conversion {
        b'o' if spec.flags.alternate => {
            out.push(b'0');
            push_octal(out, magnitude);
        }
        b'p' => push_hex(out, magnitude, false),
        _ if magnitude == 0 && spec.precision == Some(0) => {}
        b'o' if magnitude == 0 => out.push(b'0'),
        b'o' => push_octal(out, magnitude),
        b'x' | b'X' => push_hex(out, magnitude, spec.conversion == b'X'),
        _ => push_decimal(out, magnitude),
    }
    if let Some(width) = spec.precision {
        let mut zero_filled = Spec { width, ..Spec::default() };
        zero_filled.flags.zero = true;
        zero_filled.pad(out, digits, Some(digits));
    }
    spec.pad(out, start, spec.precision.is_none().then_some(digits));
}

/// Writes nothing for zero.
fn push_octal(out: &mut Vec<u8>, value: u64) {
    let count = (64 - value.leading_zeros()).div_ceil(3);
    out.extend((0..count).rev().map(|digit| b'0' + ((value >> (3 * digit)) & 7) as u8));
}
