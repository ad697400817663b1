//! The commonest fields of 32-bit values, written with no loop and few branches.

use super::Scalar;
use super::digits::{
    ASCII_ZEROS, LONGEST_COPY, POWERS_OF_TEN, Sink, Window, count_digits, count_hex_digits, push_decimal,
    push_hex32, push_padded_decimal, spread_decimal,
};
use super::parse::{Flags, Spec};

const WIDEST: usize = LONGEST_COPY;
/// Before padding: a sign, 7 digits, a point and 8 more.
const LONGEST: usize = 17;

/// From 10^-46 to 10^54, each within 10^-14 of its own size.
const FLOAT_POWERS: [f64; 101] = {
    let mut powers = [1.0; 101];
    let mut index = ONE + 1;
    while index < 101 {
        powers[index] = powers[index - 1] * 10.0;
        if index <= 2 * ONE {
            powers[2 * ONE - index] = 1.0 / powers[index];
        }
        index += 1;
    }
    powers
};
const ONE: usize = 46;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Unsigned,
    Signed,
    Hex,
    Fixed,
    Scientific,
    General,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortcut {
    kind: Kind,
    /// Digits after the point; for `%g`, after the first; for hex, the least in all.
    precision: u8,
    /// 0 if nothing is left to pad.
    width: u8,
    padding: Padding,
    /// What stands before a value that is not negative, or in hex, not zero.
    mark: ([u8; 2], u8),
    is_upper: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Padding {
    Before,
    Zeros,
    After,
}

impl Shortcut {
    pub fn new(scalar: Scalar, spec: &Spec) -> Option<Self> {
        let Spec { flags, mut width, precision, conversion } = *spec;
        let (kind, precision) = match (scalar, conversion.to_ascii_lowercase(), precision) {
            (Scalar::U32, b'u', None) => (Kind::Unsigned, 0),
            (Scalar::U32, b'd' | b'i', None) => (Kind::Signed, 0),
            (Scalar::U32, b'x', None)
                if flags == (Flags { zero: true, ..Flags::default() }) && width <= 8 =>
            {
                (Kind::Hex, std::mem::take(&mut width))
            }
            (Scalar::U32, b'x', None) => (Kind::Hex, 0),
            _ if flags.alternate => return None,
            (Scalar::F32, b'f', None | Some(1..=8)) => (Kind::Fixed, precision.unwrap_or(6)),
            (Scalar::F32, b'e', None | Some(1..=8)) => (Kind::Scientific, precision.unwrap_or(6)),
            (Scalar::F32, b'g', None | Some(0..=9)) => {
                (Kind::General, precision.unwrap_or(6).saturating_sub(1))
            }
            _ => return None,
        };
        let is_upper = conversion.is_ascii_uppercase();
        let padding = match flags {
            Flags { left: true, .. } => Padding::After,
            Flags { zero: true, .. } => Padding::Zeros,
            _ => Padding::Before,
        };
        let mark = match (kind, spec.sign(false)) {
            (Kind::Hex, _) if flags.alternate => ([b'0', conversion], 2),
            (Kind::Hex | Kind::Unsigned, _) | (_, None) => ([0; 2], 0),
            (_, Some(sign)) => ([sign, 0], 1),
        };
        let (precision, width) = (precision as u8, u8::try_from(width).ok()?);
        (usize::from(width) <= WIDEST).then_some(Self { kind, precision, width, padding, mark, is_upper })
    }

    pub fn longest(self) -> usize {
        LONGEST.max(self.width.into())
    }

    /// None if the value needs the full way.
    #[inline(always)]
    pub fn write(&self, word: u32, out: &mut Window) -> Option<()> {
        let precision = usize::from(self.precision);
        let sign = if word >> 31 == 0 { self.mark } else { (*b"- ", 1) };
        let spaces_after;
        match self.kind {
            Kind::Unsigned => {
                spaces_after = self.open(out, self.mark, count_digits(word));
                push_decimal(out, word.into());
            }
            Kind::Signed => {
                let size = word.cast_signed().unsigned_abs();
                spaces_after = self.open(out, sign, count_digits(size));
                push_decimal(out, size.into());
            }
            Kind::Hex => {
                let mark = (self.mark.0, if word == 0 { 0 } else { self.mark.1 });
                spaces_after = self.open(out, mark, count_hex_digits(word));
                push_hex32(out, word, precision, self.is_upper);
            }
            Kind::Fixed => {
                let (whole, fraction) = fixed(word, precision)?;
                spaces_after = self.open(out, sign, count_digits(whole) + 1 + precision);
                push_decimal(out, whole.into());
                out.push_prefix(b".", 1);
                push_padded_decimal(out, fraction.into(), precision.min(8));
            }
            Kind::Scientific => {
                let digits = Digits::of(word, precision)?;
                spaces_after = self.open(out, sign, precision + 6);
                digits.scientific(out, precision, self.is_upper);
            }
            Kind::General => {
                let digits = Digits::of(word, precision)?;
                spaces_after = self.open(out, sign, digits.general_length(precision));
                digits.general(out, precision, self.is_upper);
            }
        }
        if spaces_after > 0 {
            out.push_prefix(&[b' '; WIDEST], spaces_after);
        }
        Some(())
    }

    /// Writes what comes before digits of that `length`. Gives how many spaces are to follow them.
    #[inline(always)]
    fn open(&self, out: &mut Window, (mark, marked): ([u8; 2], u8), length: usize) -> usize {
        let marked = usize::from(marked);
        if self.width == 0 {
            out.push_prefix(&mark, marked);
            return 0;
        }
        let gap = usize::from(self.width).saturating_sub(marked + length);
        if self.padding == Padding::Before {
            out.push_prefix(&[b' '; WIDEST], gap);
        }
        out.push_prefix(&mark, marked);
        if self.padding == Padding::Zeros {
            out.push_prefix(&[b'0'; WIDEST], gap);
        }
        if self.padding == Padding::After { gap } else { 0 }
    }
}

/// The whole part and the digits of the fraction of a float's magnitude, in 64-bit arithmetic.
#[inline(always)]
fn fixed(bits: u32, precision: usize) -> Option<(u32, u32)> {
    let biased = Some((bits >> 23) & 0xff).filter(|&biased| biased < 150)?;
    // Past 63 bits the scaled value rounds to zero all the same, as do subnormals.
    let shift = (150 - biased).min(63);
    let mantissa = u64::from(bits & 0x7f_ffff | 1 << 23);
    let unit = POWERS_OF_TEN[precision];
    let scaled = (mantissa & ((1 << shift) - 1)) * unit;
    let fraction = (scaled + (1 << (shift - 1)) - 1 + ((scaled >> shift) & 1)) >> shift;
    let carry = fraction == unit;
    Some(((mantissa >> shift) as u32 + u32::from(carry), if carry { 0 } else { fraction as u32 }))
}

/// The rounded digits of a float's magnitude.
struct Digits {
    first: u8,
    /// Eight more, one a byte from the lowest on, with zeros past the precision.
    rest: u64,
    exponent: i32,
}

impl Digits {
    /// With `precision` after the first. None for a NaN and an infinity.
    #[inline(always)]
    fn of(bits: u32, precision: usize) -> Option<Self> {
        let value = Some(f64::from(f32::from_bits(bits).abs())).filter(|value| value.is_finite())?;
        if value == 0.0 {
            return Some(Self { first: 0, rest: 0, exponent: 0 });
        }
        let power = |exponent: i32| FLOAT_POWERS[(ONE as i32 + exponent) as usize];
        // floor(log2 * log10(2)) is the exponent or one short of it.
        let estimate = (((value.to_bits() >> 52) as i32 - 1023) * 78_913) >> 18;
        let exponent = estimate + i32::from(value >= power(estimate + 1));

        // In 4,096ths. It is below 10^9, so the product's error is far below one of those.
        let scaled = (value * 4096.0 * power(precision as i32 - exponent)) as i64 as u64;
        let is_near_a_tie = (scaled + 1) % 4096 / 2 == 1024;
        let (rounded, exponent) = match (scaled + 2048) / 4096 {
            _ if is_near_a_tie => super::float::significand(value, precision)?,
            rounded if rounded == POWERS_OF_TEN[precision + 1] => (POWERS_OF_TEN[precision], exponent + 1),
            rounded => (rounded, exponent),
        };
        let nine = (rounded * POWERS_OF_TEN[8 - precision]) as u32;
        Some(Self {
            first: (nine / 100_000_000) as u8,
            rest: spread_decimal((nine % 100_000_000).into()),
            exponent,
        })
    }

    /// With so many digits after the point.
    #[inline(always)]
    fn scientific(&self, out: &mut Window, count: usize, is_upper: bool) {
        out.push_prefix(&[b'0' + self.first, b'.'], 1 + usize::from(count > 0));
        out.push_prefix(&(self.rest | ASCII_ZEROS).to_le_bytes(), count);
        let (magnitude, sign) =
            (self.exponent.unsigned_abs() as u8, if self.exponent < 0 { b'-' } else { b'+' });
        out.push_prefix(
            &[if is_upper { b'E' } else { b'e' }, sign, b'0' + magnitude / 10, b'0' + magnitude % 10],
            4,
        );
    }

    /// How many of the rest come before the zeros at their end.
    #[inline(always)]
    fn needed(&self) -> usize {
        8 - self.rest.leading_zeros() as usize / 8
    }

    #[inline(always)]
    fn general_length(&self, precision: usize) -> usize {
        let needed = self.needed();
        match usize::try_from(self.exponent) {
            Ok(whole) if whole <= precision => 1 + if needed > whole { 1 + needed } else { whole },
            Err(_) if self.exponent >= -4 => (2 - self.exponent) as usize + needed,
            _ => 5 + usize::from(needed > 0) + needed,
        }
    }

    #[inline(always)]
    fn general(&self, out: &mut Window, precision: usize, is_upper: bool) {
        let (needed, rest) = (self.needed(), self.rest | ASCII_ZEROS);
        match usize::try_from(self.exponent) {
            Ok(whole) if whole <= precision => {
                out.push_prefix(&[b'0' + self.first], 1);
                out.push_prefix(&rest.to_le_bytes(), whole);
                out.push_prefix(b".", usize::from(needed > whole));
                out.push_prefix(
                    &rest.unbounded_shr(8 * whole as u32).to_le_bytes(),
                    needed.saturating_sub(whole),
                );
            }
            Err(_) if self.exponent >= -4 => {
                out.push_prefix(b"0.000", (1 - self.exponent) as usize);
                out.push_prefix(&[b'0' + self.first], 1);
                out.push_prefix(&rest.to_le_bytes(), needed);
            }
            _ => self.scientific(out, needed, is_upper),
        }
    }
}
