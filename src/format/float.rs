//! `%f`, `%e`, `%g` and `%a`, exactly.
//!
//! A float is `mantissa * 2^exponent`, so scaling it by a power of ten and rounding half to even is
//! integer arithmetic. Where that needs more than 128 bits, the standard library's exact digits serve.

use std::io::Write;

use super::digits::{POWERS_OF_TEN, push_decimal, push_padded_decimal};
use super::parse::Spec;

const POWERS_OF_FIVE: [u128; 56] = {
    let mut powers = [1; 56];
    let mut index = 1;
    while index < 56 {
        powers[index] = powers[index - 1] * 5;
        index += 1;
    }
    powers
};

pub fn write(out: &mut Vec<u8>, spec: &Spec, value: f64) {
    let start = out.len();
    if let Some(sign) = spec.sign(value.is_sign_negative()) {
        out.push(sign);
    }
    let mut digits = out.len();
    let (magnitude, keep_point) = (value.abs(), spec.flags.alternate);
    let precision = spec.precision.unwrap_or(6) as usize;
    match spec.conversion.to_ascii_lowercase() {
        _ if !value.is_finite() => out.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" }),
        b'f' => fixed(out, magnitude, precision, keep_point),
        b'e' => {
            let exponent = leading_digits(out, magnitude, precision);
            end_fraction(out, keep_point);
            push_exponent(out, exponent);
        }
        b'g' => general(out, magnitude, precision.max(1), keep_point),
        _ => {
            digits += 2;
            hexadecimal(out, magnitude, spec.precision, keep_point);
        }
    }
    if spec.conversion.is_ascii_uppercase() {
        out[start..].make_ascii_uppercase();
    }
    spec.pad(out, start, value.is_finite().then_some(digits));
}

/// An odd mantissa and its binary exponent, for a finite value above zero.
#[inline]
fn decompose(value: f64) -> (u64, i32) {
    let (biased, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let (mantissa, exponent) =
        if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) };
    (mantissa >> mantissa.trailing_zeros(), exponent + mantissa.trailing_zeros() as i32)
}

/// `mantissa * 2^exponent * 10^scale`, rounded half to even, if it fits.
#[inline]
fn scaled((mantissa, exponent): (u64, i32), scale: i32) -> Option<u64> {
    let fives = *POWERS_OF_FIVE.get(scale.unsigned_abs() as usize)?;
    let twos = exponent + scale;
    let shifted = |value: u128, by: i32| (value.leading_zeros() as i32 > by + 1).then(|| value << by);
    let rounded = if scale < 0 {
        let (dividend, divisor) = (shifted(mantissa.into(), twos.max(0))?, shifted(fives, (-twos).max(0))?);
        let quotient = dividend / divisor;
        quotient + u128::from(2 * (dividend - quotient * divisor) + (quotient & 1) > divisor)
    } else {
        if mantissa.leading_zeros() + fives.leading_zeros() < 66 {
            return None;
        }
        let product = u128::from(mantissa) * fives;
        match -twos {
            ..=0 => shifted(product, twos)?,
            128.. => 0,
            shift => (product + (1 << (shift - 1)) - 1 + ((product >> shift) & 1)) >> shift,
        }
    };
    rounded.try_into().ok()
}

/// Drops a point that nothing follows, unless `#` asked for it.
#[inline]
fn end_fraction(out: &mut Vec<u8>, keep_point: bool) {
    if !keep_point && out.last() == Some(&b'.') {
        out.pop();
    }
}

fn fixed(out: &mut Vec<u8>, value: f64, precision: usize, keep_point: bool) {
    let digits = if value == 0.0 { Some(0) } else { scaled(decompose(value), precision as i32) };
    match digits.zip(POWERS_OF_TEN.get(precision)) {
        Some((digits, unit)) => {
            push_decimal(out, digits / unit);
            if precision > 0 {
                out.push(b'.');
                push_padded_decimal(out, digits % unit, precision);
            }
        }
        None => write!(out, "{value:.precision$}").expect("a Vec takes any write"),
    }
    if precision == 0 && keep_point {
        out.push(b'.');
    }
}

/// Writes `d.ddd` with `precision` digits after the point, and returns the decimal exponent.
#[inline]
fn leading_digits(out: &mut Vec<u8>, value: f64, precision: usize) -> i32 {
    let start = out.len();
    if let Some((digits, exponent)) = significand(value, precision) {
        push_padded_decimal(out, digits, precision + 2);
        out[start] = out[start + 1];
        out[start + 1] = b'.';
        return exponent;
    }
    write!(out, "{value:.precision$e}").expect("a Vec takes any write");
    let mark = out.iter().rposition(|&byte| byte == b'e').expect("`{:e}` writes an exponent");
    let exponent = String::from_utf8_lossy(&out[mark + 1..]).parse().expect("an exponent is an integer");
    out.truncate(mark);
    if precision == 0 {
        out.push(b'.');
    }
    exponent
}

/// The first `precision + 1` digits as an integer, and the decimal exponent of the first.
#[inline(never)]
pub fn significand(value: f64, precision: usize) -> Option<(u64, i32)> {
    let too_many = *POWERS_OF_TEN.get(precision + 1)?;
    if value == 0.0 {
        return Some((0, 0));
    }
    let binary = decompose(value);
    // floor(log2 * log10(2)) is the exponent or one short of it.
    let estimate = ((binary.0.ilog2() as i32 + binary.1) * 78_913) >> 18;
    for exponent in estimate..estimate + 3 {
        let digits = scaled(binary, precision as i32 - exponent)?;
        if digits < too_many {
            return Some((digits, exponent));
        }
    }
    None
}

#[inline]
fn push_exponent(out: &mut Vec<u8>, exponent: i32) {
    out.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
    let magnitude = exponent.unsigned_abs();
    push_padded_decimal(out, magnitude.into(), if magnitude < 100 { 2 } else { 3 });
}

fn general(out: &mut Vec<u8>, value: f64, significant: usize, keep_point: bool) {
    let start = out.len();
    let exponent = leading_digits(out, value, significant - 1);
    let plain = (-4..significant as i32).contains(&exponent);
    // The plain form has the same digits, with the point moved.
    if plain && exponent >= 0 {
        for index in start + 1..=start + exponent as usize {
            out.swap(index, index + 1);
        }
    } else if plain {
        let (zeros, end) = (exponent.unsigned_abs() as usize, out.len());
        out[start + 1] = out[start];
        out.resize(end + zeros, 0);
        out.copy_within(start + 1..end, start + 1 + zeros);
        out[start..=start + zeros].copy_from_slice(&b"0.000"[..=zeros]);
    }
    while !keep_point && out.last() == Some(&b'0') {
        out.pop();
    }
    end_fraction(out, keep_point);
    if !plain {
        push_exponent(out, exponent);
    }
}

/// As glibc writes it: subnormals lead with 0, and rounding may carry the leading digit to 2.
fn hexadecimal(out: &mut Vec<u8>, value: f64, precision: Option<u32>, keep_point: bool) {
    let (biased, fraction) = ((value.to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
    let exponent = if value == 0.0 { 0 } else { biased.max(1) - 1023 };
    let mut mantissa = fraction | u64::from(biased != 0) << 52;
    let count = precision.unwrap_or(13 - fraction.trailing_zeros().min(52) / 4);
    if count < 13 {
        let shift = 52 - 4 * count;
        mantissa = (mantissa + (1 << (shift - 1)) - 1 + ((mantissa >> shift) & 1)) >> shift << shift;
    }
    let digit = |index: u32| match 52u32.checked_sub(4 * index) {
        Some(shift) => b"0123456789abcdef"[(mantissa >> shift) as usize & 15],
        None => b'0',
    };
    out.extend([b'0', b'x', digit(0), b'.']);
    out.extend((1..=count).map(digit));
    end_fraction(out, keep_point);
    out.extend_from_slice(if exponent < 0 { b"p-" } else { b"p+" });
    push_decimal(out, exponent.unsigned_abs().into());
}
