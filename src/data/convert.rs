//! Turns a stretch of numbers into scalars of one type.

use std::ops::Range;

use bytes::Bytes;

use super::grid::Origin;
use super::numbers::Numbers;
use crate::format::{Number, Scalar};
use crate::ir::layout::{Encoding, Leaf};

#[derive(Clone, Copy)]
pub struct Conversion<'a> {
    pub numbers: &'a Numbers,
    pub origin: Origin,
    pub leaf: Leaf,
}

impl Conversion<'_> {
    /// What a number stands for: a pixel's value is a share of white.
    #[inline]
    pub fn meaning(self, number: Number) -> Number {
        self.white().map_or(number, |white| Number::Double(number.to_f64() / f64::from(white)))
    }

    fn white(self) -> Option<u16> {
        match (self.origin, self.leaf) {
            (Origin::Picture { white }, _) if !self.leaf.is_integer() => Some(white),
            (Origin::Bytes, Leaf::Channel { encoding: Encoding::Unorm, .. }) => Some(u8::MAX.into()),
            _ => None,
        }
    }

    /// The numbers' own bytes, if those are the scalars already.
    pub fn as_they_are(self, range: Range<usize>) -> Option<Bytes> {
        let Numbers::Typed(scalar, bytes) = self.numbers else { return None };
        let is_same = match self.leaf {
            Leaf::Plain(own) => own == *scalar && self.white().is_none(),
            Leaf::Channel { encoding, bytes, .. } => {
                encoding == Encoding::Unorm && self.white().is_some() && u32::from(bytes) == scalar.size()
            }
        };
        let size = scalar.size() as usize;
        is_same.then(|| bytes.slice(range.start * size..range.end * size))
    }

    /// Fills `out` from the number at `first` on. Fails with the index of one that does not fit.
    pub fn write(self, first: usize, out: &mut [u8]) -> Result<(), usize> {
        let size = self.leaf.size() as usize;
        let is_done = match (self.numbers, self.leaf) {
            (Numbers::Typed(Scalar::F64, given), Leaf::Plain(Scalar::F32)) => {
                narrow(&given[first * 8..], out)
            }
            (Numbers::Typed(scalar @ (Scalar::U8 | Scalar::U16), given), _)
                if out.len() / size > 1 << scalar.bits() =>
            {
                self.by_table(*scalar, &given[first * scalar.size() as usize..], out)
            }
            _ => false,
        };
        if is_done {
            return Ok(());
        }
        for (scalar, index) in out.chunks_exact_mut(size).zip(first..) {
            let bits = self.leaf.encode(self.meaning(self.numbers.get(index))).ok_or(index)?;
            self.leaf.store(scalar, bits);
        }
        Ok(())
    }

    /// Works out each possible value once. False if some would not fit.
    fn by_table(self, scalar: Scalar, given: &[u8], out: &mut [u8]) -> bool {
        let encode = |value: u64| self.leaf.encode(self.meaning(Number::Uint(value)));
        let Some(table) = (0..1 << scalar.bits()).map(encode).collect::<Option<Vec<u64>>>() else {
            return false;
        };
        match scalar {
            Scalar::U8 => store_all(self.leaf, given.iter().map(|&value| table[usize::from(value)]), out),
            _ => {
                let values = given.as_chunks().0.iter().map(|&value| u16::from_le_bytes(value));
                store_all(self.leaf, values.map(|value| table[usize::from(value)]), out)
            }
        }
        true
    }
}

fn store_all(leaf: Leaf, all: impl Iterator<Item = u64>, out: &mut [u8]) {
    fn of_size<const SIZE: usize>(all: impl Iterator<Item = u64>, out: &mut [u8]) {
        for (scalar, bits) in out.as_chunks_mut::<SIZE>().0.iter_mut().zip(all) {
            scalar.copy_from_slice(&bits.to_le_bytes()[..SIZE]);
        }
    }
    match leaf.size() {
        1 => of_size::<1>(all, out),
        2 => of_size::<2>(all, out),
        4 => of_size::<4>(all, out),
        _ => of_size::<8>(all, out),
    }
}

/// Doubles to floats. False if one overflows.
fn narrow(doubles: &[u8], floats: &mut [u8]) -> bool {
    let mut all_fit = true;
    for (float, &double) in floats.as_chunks_mut().0.iter_mut().zip(doubles.as_chunks().0) {
        let value = f64::from_le_bytes(double);
        all_fit &= (value as f32).is_finite() == value.is_finite();
        *float = (value as f32).to_le_bytes();
    }
    all_fit
}
