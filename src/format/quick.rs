//! The commonest fields of 32-bit values, written with no loop and few branches.

use super::Scalar;
use super::digits::{
    ASCII_ZEROS, Characters, EIGHT_DIGITS, LONGEST_COPY, POWERS_OF_TEN, Sink, Window, spread_decimal,
    spread_fours,
};
use super::parse::{Flags, Spec};

const WIDEST: usize = LONGEST_COPY;
/// Before padding: a sign, 8 digits, a point and 8 more.
const LONGEST: usize = 18;

/// From here on, the last bit stands for 1.
const LEAST_WHOLE_DOUBLE: f64 = (1u64 << 52) as f64;

/// From 10^-46 on, each within 10^-14 of its own size. Their number lets a mask bound an index.
static FLOAT_POWERS: [f64; 128] = {
    let mut powers = [1.0; 128];
    let mut index = ONE + 1;
    while index < 128 {
        powers[index] = powers[index - 1] * 10.0;
        if index <= 2 * ONE {
            powers[2 * ONE - index] = 1.0 / powers[index];
        }
        index += 1;
    }
    powers
};
const ONE: usize = 46;

/// By a float's exponent: its least decimal one, and the bits of the first float that has the next.
static EXPONENTS: [(i32, u32); 256] = {
    let mut all = [(0, 0); 256];
    let mut biased = 0;
    while biased < 256 {
        // That is floor(log2 * log10(2)).
        let least = ((biased - 127) * 78_913) >> 18;
        let power = FLOAT_POWERS[(ONE as i32 + least + 1) as usize];
        all[biased as usize] = (least, (power as f32).to_bits() + ((power as f32 as f64) < power) as u32);
        biased += 1;
    }
    all
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum NumberKind {
    Unsigned,
    Signed,
    Hex,
    Fixed,
    Scientific,
    General,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortcut {
    kind: NumberKind,
    /// Digits after the point; for `%g`, after the first; for hex, the least in all.
    precision: u8,
    /// 0 if nothing is left to pad.
    width: u8,
    padding: Padding,
    /// What stands before a value, with its length. The second is for a negative one, or in hex, any but 0.
    marks: [([u8; 2], u8); 2],
    /// 10^precision, and 10^8 over that.
    unit: u32,
    to_eight_digits: u32,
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
            (Scalar::U32, b'u', None) => (NumberKind::Unsigned, 0),
            (Scalar::U32, b'd' | b'i', None) => (NumberKind::Signed, 0),
            (Scalar::U32, b'x', None)
                if flags == (Flags { zero: true, ..Flags::default() }) && width <= 8 =>
            {
                (NumberKind::Hex, std::mem::take(&mut width).max(1))
            }
            (Scalar::U32, b'x', None) => (NumberKind::Hex, 1),
            _ if flags.alternate => return None,
            (Scalar::F32, b'f', None | Some(1..=8)) => (NumberKind::Fixed, precision.unwrap_or(6)),
            (Scalar::F32, b'e', None | Some(1..=8)) => (NumberKind::Scientific, precision.unwrap_or(6)),
            (Scalar::F32, b'g', None | Some(0..=9)) => {
                (NumberKind::General, precision.unwrap_or(6).saturating_sub(1))
            }
            _ => return None,
        };
        let is_upper = conversion.is_ascii_uppercase();
        let padding = match flags {
            Flags { left: true, .. } => Padding::After,
            Flags { zero: true, .. } => Padding::Zeros,
            _ => Padding::Before,
        };
        let (nothing, minus) = (([0; 2], 0), (*b"- ", 1));
        let marks = match (kind, spec.sign(false)) {
            (NumberKind::Hex, _) if flags.alternate => [nothing, ([b'0', conversion], 2)],
            (NumberKind::Hex | NumberKind::Unsigned, _) => [nothing; 2],
            (_, None) => [nothing, minus],
            (_, Some(sign)) => [([sign, 0], 1), minus],
        };
        let unit = POWERS_OF_TEN[precision as usize] as u32;
        Some(Self {
            kind,
            precision: precision as u8,
            width: u8::try_from(width).ok().filter(|&width| usize::from(width) <= WIDEST)?,
            padding,
            marks,
            unit,
            to_eight_digits: EIGHT_DIGITS as u32 / unit,
            is_upper,
        })
    }

    pub fn longest(self) -> usize {
        LONGEST.max(self.width.into())
    }

    /// None if the value needs the full way.
    #[inline(always)]
    pub fn write(&self, word: u32, out: &mut Window) -> Option<()> {
        if self.width == 0 { self.write_as::<false>(word, out) } else { self.write_as::<true>(word, out) }
    }

    #[inline(always)]
    fn write_as<const IS_PADDED: bool>(&self, word: u32, out: &mut Window) -> Option<()> {
        let (precision, is_negative) = (usize::from(self.precision), word >> 31 != 0);
        let spaces_after;
        match self.kind {
            NumberKind::Unsigned => spaces_after = self.whole::<IS_PADDED>(word, false, out),
            NumberKind::Signed => {
                spaces_after = self.whole::<IS_PADDED>(word.cast_signed().unsigned_abs(), is_negative, out)
            }
            NumberKind::Hex => {
                let digits = Characters::hex(word, precision, self.is_upper);
                spaces_after = self.open::<IS_PADDED>(out, word != 0, digits.length);
                digits.push(out);
            }
            NumberKind::Fixed => {
                let (whole, fraction) = self.fixed(word)?;
                spaces_after = self.open::<IS_PADDED>(out, is_negative, whole.length + 1 + precision);
                whole.push(out);
                out.push_prefix(b".", 1);
                out.push_prefix(&(fraction | ASCII_ZEROS).to_le_bytes(), precision);
            }
            NumberKind::Scientific => {
                let digits = self.digits(word)?;
                spaces_after = self.open::<IS_PADDED>(out, is_negative, precision + 6);
                digits.scientific(out, precision, self.is_upper);
            }
            NumberKind::General => {
                let digits = self.digits(word)?;
                spaces_after = self.open::<IS_PADDED>(out, is_negative, digits.general_length(precision));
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
    fn open<const IS_PADDED: bool>(&self, out: &mut Window, second_mark: bool, length: usize) -> usize {
        let (mark, marked) = &self.marks[usize::from(second_mark)];
        let marked = usize::from(*marked);
        if !IS_PADDED {
            out.push_prefix(mark, marked);
            return 0;
        }
        let gap = usize::from(self.width).saturating_sub(marked + length);
        if self.padding == Padding::Before {
            out.push_prefix(&[b' '; WIDEST], gap);
            out.push_prefix(mark, marked);
            return 0;
        }
        out.push_prefix(mark, marked);
        if self.padding == Padding::After {
            return gap;
        }
        out.push_prefix(&[b'0'; WIDEST], gap);
        0
    }

    /// Gives how many spaces are to follow it.
    #[inline(always)]
    fn whole<const IS_PADDED: bool>(&self, size: u32, is_negative: bool, out: &mut Window) -> usize {
        let size = u64::from(size);
        if size < EIGHT_DIGITS {
            let digits = Characters::decimal(size);
            let spaces_after = self.open::<IS_PADDED>(out, is_negative, digits.length);
            digits.push(out);
            return spaces_after;
        }
        let first = Characters::decimal(size / EIGHT_DIGITS);
        let spaces_after = self.open::<IS_PADDED>(out, is_negative, first.length + 8);
        first.push(out);
        out.push_prefix(&(spread_decimal(size % EIGHT_DIGITS) | ASCII_ZEROS).to_le_bytes(), 8);
        spaces_after
    }

    /// The whole part of a float's magnitude, and the digits of its fraction, one a byte.
    #[inline(always)]
    fn fixed(&self, bits: u32) -> Option<(Characters, u64)> {
        let value = Some(f32::from_bits(bits).abs()).filter(|&value| value < EIGHT_DIGITS as f32)?;
        let whole = value as i32;
        // The product is exact, since it has at most 24 + 19 bits. The sum rounds a tie to even, as C does.
        let scaled = f64::from(value - whole as f32) * f64::from(self.unit);
        let fraction = (scaled + LEAST_WHOLE_DOUBLE).to_bits() as u32;
        let (whole, fraction) = if fraction == self.unit { (whole + 1, 0) } else { (whole, fraction) };
        Some((Characters::decimal(whole as u64), spread_decimal((fraction * self.to_eight_digits).into())))
    }

    /// None for a NaN, an infinity and a subnormal.
    #[inline(always)]
    fn digits(&self, bits: u32) -> Option<Digits> {
        let magnitude = f32::from_bits(bits).abs();
        if !magnitude.is_normal() {
            return (magnitude == 0.0).then_some(Digits { first: 0, rest: 0, exponent: 0 });
        }
        let value = f64::from(magnitude);
        let power = |exponent: i32| FLOAT_POWERS[(ONE as i32 + exponent) as usize % FLOAT_POWERS.len()];
        let (least, next_power) = EXPONENTS[usize::from((bits >> 23) as u8)];
        let exponent = least + i32::from(bits << 1 >= next_power << 1);

        // It is below 10^9, so the product's error is far below one of the 4,096ths that the sum keeps.
        let scaled = value * power(i32::from(self.precision) - exponent);
        let in_4096ths = (scaled + LEAST_WHOLE_DOUBLE / 4096.0).to_bits() + 2048;
        let (rounded, exponent) = match (in_4096ths >> 12) as u32 {
            _ if in_4096ths.is_multiple_of(4096) => {
                let (rounded, exponent) = super::float::significand(value, self.precision.into())?;
                (rounded as u32, exponent)
            }
            rounded => (rounded, exponent),
        };
        Some(match rounded * self.to_eight_digits {
            1_000_000_000 => Digits { first: 1, rest: 0, exponent: exponent + 1 },
            nine => {
                // Neither division waits for the other.
                let (first, five) = (nine / 100_000_000, nine / 10_000);
                Digits {
                    first: first as u8,
                    rest: spread_fours(five - 10_000 * first, nine % 10_000),
                    exponent,
                }
            }
        })
    }
}

/// The rounded digits of a float's magnitude.
struct Digits {
    first: u8,
    /// Eight more, one a byte from the lowest on, with zeros past the precision.
    rest: u64,
    exponent: i32,
}

impl Digits {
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
