//! A list of numbers, in as few bytes as their type takes.

use std::ops::Range;

use bytes::Bytes;

use crate::diagnostic::error;
use crate::format::{Number, Scalar};
use crate::ir::layout::Leaf;
use crate::{Error, Result, pages};

/// So many stay in a cache while each of their columns is copied.
const ROWS_AT_ONCE: usize = 2048;

#[derive(Clone, Debug)]
pub enum Numbers {
    /// Little-endian.
    Typed(Scalar, Bytes),
    /// Items of `size` bytes, of which each gives these fields.
    Records {
        fields: Vec<Field>,
        size: usize,
        bytes: Bytes,
    },
    Mixed(Vec<Number>),
}

/// One number of an item.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub offset: usize,
    pub scalar: Scalar,
    pub is_big_endian: bool,
}

impl Field {
    pub fn bits(&self, item: &[u8]) -> u64 {
        let bits = self.scalar.load_bits(&item[self.offset..]);
        if self.is_big_endian { bits.swap_bytes() >> (64 - self.scalar.bits()) } else { bits }
    }
}

impl Numbers {
    pub fn len(&self) -> usize {
        match self {
            Self::Typed(scalar, bytes) => bytes.len() / scalar.size() as usize,
            Self::Records { fields, size, bytes } => bytes.len() / size * fields.len(),
            Self::Mixed(numbers) => numbers.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Number {
        match self {
            Self::Typed(scalar, bytes) => {
                scalar.number(scalar.load_bits(&bytes[index * scalar.size() as usize..]))
            }
            Self::Records { fields, size, bytes } => {
                let field = fields[index % fields.len()];
                field.scalar.number(field.bits(&bytes[index / fields.len() * size..]))
            }
            Self::Mixed(numbers) => numbers[index],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Number> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Those in each of the ranges, which have `count` in all.
    pub fn pick(&self, count: usize, ranges: impl Iterator<Item = Range<usize>>) -> Result<Self> {
        match self {
            Self::Typed(scalar, bytes) => {
                let size = scalar.size() as usize;
                let mut picked = room_for(count * size)?;
                ranges
                    .for_each(|range| picked.extend_from_slice(&bytes[range.start * size..range.end * size]));
                Ok(Self::Typed(*scalar, picked.into()))
            }
            _ => Gatherer::all(ranges.flatten().map(|index| self.get(index))),
        }
    }

    /// Makes each whole row of `width` numbers into one with these columns.
    pub fn columns(&self, width: usize, columns: &[Column]) -> Result<Self> {
        let Self::Typed(scalar, bytes) = self else { return self.columns_of_any_type(width, columns) };
        let is_in_place =
            |(place, column): (usize, &Column)| matches!(*column, Column::At(index) if index == place);
        if columns.len() == width && columns.iter().enumerate().all(is_in_place) {
            return Ok(self.clone());
        }
        let scalar = *scalar;
        let length = self.len() / width * columns.len() * scalar.size() as usize;
        let mut out = room_for(length)?;
        out.resize(length, 0);
        match scalar.size() {
            1 => copy_columns::<1>(scalar, bytes, width, columns, &mut out),
            2 => copy_columns::<2>(scalar, bytes, width, columns, &mut out),
            4 => copy_columns::<4>(scalar, bytes, width, columns, &mut out),
            _ => copy_columns::<8>(scalar, bytes, width, columns, &mut out),
        }
        Ok(Self::Typed(scalar, out.into()))
    }

    fn columns_of_any_type(&self, width: usize, columns: &[Column]) -> Result<Self> {
        if let Self::Records { fields, size, bytes } = self
            && fields.len() == width
        {
            let field =
                |column: &Column| if let Column::At(index) = *column { Some(fields[index]) } else { None };
            if let Some(fields) = columns.iter().map(field).collect() {
                return Ok(Self::Records { fields, size: *size, bytes: bytes.clone() });
            }
        }
        let cell = |row: usize, column: &Column| match *column {
            Column::At(index) => self.get(row * width + index),
            Column::Always(value) => Number::Uint(value.into()),
        };
        let rows = 0..self.len() / width;
        Gatherer::all(rows.flat_map(|row| columns.iter().map(move |one| cell(row, one))))
    }
}

#[derive(Clone, Copy)]
pub enum Column {
    At(usize),
    /// A value that the numbers' type holds.
    Always(u16),
}

fn copy_columns<const SIZE: usize>(
    scalar: Scalar,
    given: &[u8],
    width: usize,
    columns: &[Column],
    out: &mut [u8],
) {
    let (given, out) = (given.as_chunks::<SIZE>().0, out.as_chunks_mut::<SIZE>().0);
    for (given, out) in given.chunks(ROWS_AT_ONCE * width).zip(out.chunks_mut(ROWS_AT_ONCE * columns.len())) {
        for (place, &column) in columns.iter().enumerate() {
            let cells = out.chunks_exact_mut(columns.len()).map(|row| &mut row[place]);
            match column {
                Column::At(index) => {
                    cells.zip(given.chunks_exact(width)).for_each(|(cell, row)| *cell = row[index])
                }
                Column::Always(value) => {
                    let bits =
                        Leaf::Plain(scalar).encode(Number::Uint(value.into())).unwrap_or(0).to_le_bytes();
                    cells.for_each(|cell| cell.copy_from_slice(&bits[..SIZE]));
                }
            }
        }
    }
}

impl Default for Numbers {
    fn default() -> Self {
        Self::Mixed(Vec::new())
    }
}

impl PartialEq for Numbers {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

pub fn out_of_memory() -> Error {
    error!(Limit, "the data is past the limit of the host's memory")
}

pub fn room_for<T>(count: usize) -> Result<Vec<T>> {
    let mut items: Vec<T> = Vec::new();
    pages::reserve(&mut items, count).map_err(|_| out_of_memory())?;
    Ok(items)
}

/// Gathers many numbers in the narrowest of these that holds each one's value.
pub enum Gatherer {
    /// For a target of floats alone, which would round them so.
    Floats(Vec<f32>),
    Ints(Vec<i32>),
    Longs(Vec<i64>),
    Doubles(Vec<f64>),
    Mixed(Vec<Number>),
}

impl Gatherer {
    pub fn new(is_for_floats: bool) -> Self {
        if is_for_floats { Self::Floats(Vec::new()) } else { Self::Ints(Vec::new()) }
    }

    pub fn all(mut numbers: impl Iterator<Item = Number>) -> Result<Numbers> {
        let mut gatherer = Self::new(false);
        numbers.try_for_each(|number| gatherer.push(number))?;
        Ok(gatherer.finish())
    }

    #[inline]
    pub fn push(&mut self, number: Number) -> Result<()> {
        fn push<T>(all: &mut Vec<T>, one: T) -> Result<()> {
            all.try_reserve(1).map(|()| all.push(one)).map_err(|_| out_of_memory())
        }
        let magnitude = match number {
            Number::Int(whole) => Some(whole.unsigned_abs()),
            Number::Uint(whole) => Some(whole),
            Number::Float(_) | Number::Double(_) => None,
        };
        match self {
            Self::Floats(all) if (number.to_f64() as f32).is_finite() == number.to_f64().is_finite() => {
                push(all, number.to_f64() as f32)
            }
            Self::Ints(all) if magnitude.is_some_and(|size| size < 1 << 31) => {
                push(all, number.to_f64() as i32)
            }
            Self::Longs(all) if magnitude.is_some_and(|size| size <= 1 << 53) => {
                push(all, number.to_f64() as i64)
            }
            Self::Doubles(all) if magnitude.is_none_or(|size| size <= 1 << 53) => push(all, number.to_f64()),
            Self::Mixed(all) => push(all, number),
            _ => {
                self.widen(magnitude.is_some())?;
                self.push(number)
            }
        }
    }

    #[cold]
    fn widen(&mut self, for_a_whole_number: bool) -> Result<()> {
        fn each<T: Copy, U>(all: &Vec<T>, widen: impl Fn(T) -> U) -> Result<Vec<U>> {
            let mut wider = room_for(all.capacity()).or_else(|_| room_for(all.len()))?;
            wider.extend(all.iter().copied().map(widen));
            Ok(wider)
        }
        *self = match &*self {
            Self::Floats(all) => Self::Doubles(each(all, f64::from)?),
            Self::Ints(all) if for_a_whole_number => Self::Longs(each(all, i64::from)?),
            Self::Longs(all) if for_a_whole_number => Self::Mixed(each(all, Number::Int)?),
            Self::Longs(all) => Self::Doubles(each(all, |whole| whole as f64)?),
            Self::Ints(all) => Self::Doubles(each(all, f64::from)?),
            Self::Doubles(all) => Self::Mixed(each(all, Number::Double)?),
            Self::Mixed(_) => unreachable!("it holds any number"),
        };
        Ok(())
    }

    pub fn finish(self) -> Numbers {
        match self {
            Self::Floats(all) => Numbers::Typed(Scalar::F32, Bytes::from_owner(Plain(all))),
            Self::Ints(all) => Numbers::Typed(Scalar::I32, Bytes::from_owner(Plain(all))),
            Self::Longs(all) => Numbers::Typed(Scalar::I64, Bytes::from_owner(Plain(all))),
            Self::Doubles(all) => Numbers::Typed(Scalar::F64, Bytes::from_owner(Plain(all))),
            Self::Mixed(all) => Numbers::Mixed(all),
        }
    }
}

struct Plain<T>(Vec<T>);

impl<T: bytemuck::Pod> AsRef<[u8]> for Plain<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}
