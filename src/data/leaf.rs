//! Turns a number into the bits of one scalar or channel, and back.

use half::f16;

use crate::format::{Number, Scalar};
use crate::ir::layout::{Encoding, Leaf};

impl Leaf {
    /// The bits' place in their unit, as a shift and a mask.
    fn field(self) -> (u32, u64) {
        let (shift, width) = match self {
            Self::Plain(scalar) => (0, scalar.bits()),
            Self::Channel { shift, width, .. } => (shift.into(), width.into()),
        };
        (shift, u64::MAX >> (64 - width))
    }

    /// Bytes past the end read as zero.
    #[inline]
    pub fn load(self, bytes: &[u8]) -> u64 {
        if let Self::Plain(scalar) = self {
            return scalar.load_bits(bytes);
        }
        let unit =
            bytes.iter().take(self.size() as usize).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let (shift, mask) = self.field();
        unit >> shift & mask
    }

    #[inline]
    pub fn store(self, bytes: &mut [u8], bits: u64) {
        if let (Self::Plain(Scalar::F32 | Scalar::I32 | Scalar::U32), Some(word)) =
            (self, bytes.first_chunk_mut())
        {
            *word = (bits as u32).to_le_bytes();
            return;
        }
        let (shift, mask) = self.field();
        for (index, byte) in bytes.iter_mut().take(self.size() as usize).enumerate() {
            let part = |whole: u64| (whole << shift >> (8 * index)) as u8;
            *byte = *byte & !part(mask) | part(bits & mask);
        }
    }

    pub fn is_integer(self) -> bool {
        match self {
            Self::Plain(scalar) => !scalar.is_float(),
            Self::Channel { encoding, .. } => encoding == Encoding::Uint,
        }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> Number {
        let (encoding, width) = match self {
            Self::Plain(scalar) => return scalar.number(bits),
            Self::Channel { encoding, width, .. } => (encoding, u32::from(width)),
        };
        let most = self.field().1;
        match encoding {
            Encoding::Uint => Number::Uint(bits),
            Encoding::Unorm => Number::Float(bits as f32 / most as f32),
            Encoding::Snorm => Number::Float(
                (((bits << (64 - width)) as i64 >> (64 - width)) as f32 / (most / 2) as f32).max(-1.0),
            ),
            Encoding::Ufloat => Scalar::F16.number(bits << (15 - width)),
        }
    }

    /// None if the number is out of range, or a fraction for an integer.
    #[inline]
    pub fn encode(self, number: Number) -> Option<u64> {
        let (value, most) = (number.to_f64(), self.field().1);
        let unless_overflowed =
            |bits: u64, is_finite: bool| (is_finite || !value.is_finite()).then_some(bits);
        let integer = |range: std::ops::RangeInclusive<i128>| {
            let whole = match number {
                Number::Int(whole) => whole.into(),
                Number::Uint(whole) => whole.into(),
                // Past 2^53 a float may no longer be the integer that was written.
                _ => (value.fract() == 0.0 && value.abs() <= (1u64 << 53) as f64).then_some(value as i128)?,
            };
            range.contains(&whole).then_some(whole as u64 & most)
        };
        let half = || f16::from_f64(value);
        match self {
            Self::Plain(Scalar::F64) => Some(value.to_bits()),
            Self::Plain(Scalar::F32) => {
                unless_overflowed((value as f32).to_bits().into(), (value as f32).is_finite())
            }
            Self::Plain(Scalar::F16) => unless_overflowed(half().to_bits().into(), half().is_finite()),
            Self::Plain(Scalar::Bool) => integer(0..=1),
            Self::Plain(scalar) if scalar.is_signed() => {
                integer(-1 - i128::from(most / 2)..=i128::from(most / 2))
            }
            Self::Plain(_) | Self::Channel { encoding: Encoding::Uint, .. } => integer(0..=most.into()),
            Self::Channel { encoding: Encoding::Unorm, .. } => {
                (0.0..=1.0).contains(&value).then(|| (value * most as f64).round() as u64)
            }
            Self::Channel { encoding: Encoding::Snorm, .. } => (-1.0..=1.0)
                .contains(&value)
                .then(|| (value * (most / 2) as f64).round() as i64 as u64 & most),
            Self::Channel { encoding: Encoding::Ufloat, width, .. } => {
                unless_overflowed(u64::from(half().to_bits()) >> (15 - width) & most, half().is_finite())
                    .filter(|_| value >= 0.0 || value.is_nan())
            }
        }
    }

    pub fn described(self) -> String {
        match self {
            Self::Plain(scalar) => scalar.described().to_owned(),
            Self::Channel { encoding: Encoding::Unorm, .. } => "a channel from 0 to 1".to_owned(),
            Self::Channel { encoding: Encoding::Snorm, .. } => "a channel from -1 to 1".to_owned(),
            Self::Channel { width, .. } => format!("an unsigned channel of {width} bits"),
        }
    }
}
