//! The contents of a place after a run, as numbers, JSON or a file.

use std::io::{self, Read, Write};

use bytes::Bytes;
use serde::{Serialize, Serializer};

use super::numbers::room_for;
use super::runs::{self, Run};
use super::value::unknown_suffix;
use super::{Place, ReferenceSet, Store, npy, picture};
use crate::Result;
use crate::diagnostic::ensure;
use crate::format::{Number, Scalar};
use crate::ir::layout::{Leaf, Shape};

/// What a buffer, member or image held when the run ended. It serializes as JSON shaped like its type.
#[derive(Clone)]
pub struct Contents<'a> {
    pub(crate) store: &'a Store,
    /// What came back from the device for each memory; the others hold what they began with.
    pub(crate) results: &'a [Option<Bytes>],
    /// The references that no longer point where they did.
    pub(crate) changed: &'a ReferenceSet,
    pub(crate) place: Place,
}

impl<'a> Contents<'a> {
    /// For a run that changed no reference, or for a reader that follows none.
    pub(crate) fn new(store: &'a Store, results: &'a [Option<Bytes>], place: Place) -> Self {
        static NONE: ReferenceSet = ReferenceSet::new();
        Self { store, results, changed: &NONE, place }
    }

    /// Every scalar, in declaration order.
    pub fn numbers(&self) -> Vec<Number> {
        let mut numbers = Vec::new();
        self.each(|number, _| numbers.push(number));
        numbers
    }

    /// The bytes as they lie in memory, padding included.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (held, length) =
            (self.bytes_at(self.place.memory, self.place.offset), self.store.extent(&self.place) as usize);
        let mut bytes = held[..length.min(held.len())].to_vec();
        bytes.resize(length, 0);
        bytes
    }

    /// Writes a file of the kind that `suffix` names: `bin`, `npy`, `csv`, `tsv`, `txt`, `json` or `png`.
    pub fn write(&self, suffix: &str, out: &mut impl Write) -> io::Result<()> {
        self.check_writable(suffix).map_err(io::Error::other)?;
        match suffix.to_ascii_lowercase().as_str() {
            "json" => crate::json::write(&mut *out, self).and_then(|()| writeln!(out)),
            "npy" => self.write_npy(out),
            "png" => self.write_png(out),
            "csv" => self.write_table(',', out),
            "tsv" => self.write_table('\t', out),
            "txt" => self.write_table(' ', out),
            _ => {
                let held = self.bytes_at(self.place.memory, self.place.offset);
                write_with_zeros(held, self.store.extent(&self.place) as usize, out)
            }
        }
    }

    pub(crate) fn check_writable(&self, suffix: &str) -> Result<()> {
        let is_descriptor_array =
            self.store.memories[self.place.memory].usage.is_none() && self.place.layout.scalars == 0;
        match suffix.to_ascii_lowercase().as_str() {
            "json" => {}
            "png" => {
                ensure!(
                    self.store.whole_image(&self.place).is_some(),
                    Usage,
                    "only a whole image can be written as PNG"
                );
            }
            "bin" | "raw" | "npy" | "csv" | "tsv" | "txt" => {
                ensure!(
                    !is_descriptor_array,
                    Usage,
                    "it holds no values of its own: name one element, or write JSON"
                );
            }
            _ => return Err(unknown_suffix(".npy")),
        }
        Ok(())
    }

    pub(crate) fn bytes_at(&self, memory: usize, offset: u64) -> &[u8] {
        let bytes =
            self.results.get(memory).and_then(Option::as_deref).unwrap_or(&self.store.memories[memory].bytes);
        bytes.get(offset as usize..).unwrap_or_default()
    }

    /// Each run comes with its first bytes. The rest are zero.
    fn each_run(&self, mut visit: impl FnMut(Run, &[u8])) {
        let Place { memory, offset, layout } = &self.place;
        runs::walk(layout, *offset, self.store.memories[*memory].size, &mut |run| {
            let held = self.bytes_at(*memory, run.offset);
            visit(run, &held[..run.bytes().min(held.len())]);
            true
        });
    }

    fn each(&self, mut visit: impl FnMut(Number, Leaf)) {
        self.each_run(|run @ Run { leaf, .. }, held| {
            for start in (0..run.bytes()).step_by(leaf.size() as usize) {
                visit(leaf.decode(leaf.load(held.get(start..).unwrap_or_default())), leaf);
            }
        });
    }

    /// The lengths of nested arrays. A struct's scalars make one last axis.
    fn shape(&self) -> Vec<u64> {
        let (mut shape, mut place) = (Vec::new(), self.place.clone());
        loop {
            match &place.layout.shape {
                Shape::Leaf(_) => return shape,
                Shape::Array { .. } => shape.push(self.store.length(&place)),
                Shape::Struct(members) if members.len() == 1 => {}
                _ => {
                    let mut count = 0;
                    Self { place, ..self.clone() }.each_run(|run, _| count += run.count);
                    return [shape, vec![count]].concat();
                }
            }
            place = place.part(0);
        }
    }

    /// The shape of the array that filled it, if one did.
    fn given_shape(&self) -> Option<Vec<u64>> {
        let count: u64 = self.shape().iter().product();
        let given = self.store.memories[self.place.memory].given_shapes.get(&self.place.offset)?;
        (given.iter().product::<u64>() == count).then(|| given.clone())
    }

    /// One row for each outermost element.
    fn write_table(&self, delimiter: char, out: &mut impl Write) -> io::Result<()> {
        let shape = self.given_shape().filter(|shape| shape.len() > 1).unwrap_or_else(|| self.shape());
        let columns: u64 = shape.iter().skip(1).product();
        let (mut written, mut outcome) = (0, Ok(()));
        self.each(|number, _| {
            written += 1;
            if outcome.is_ok() {
                outcome = write!(out, "{number}{}", if written % columns == 0 { '\n' } else { delimiter });
            }
        });
        outcome
    }

    fn write_npy(&self, out: &mut impl Write) -> io::Result<()> {
        let mut leaves: Vec<Leaf> = Vec::new();
        self.each_run(|run, _| leaves.extend((!leaves.contains(&run.leaf)).then_some(run.leaf)));
        let shape = self.given_shape().unwrap_or_else(|| self.shape());
        match leaves[..] {
            [Leaf::Plain(scalar)] if scalar != Scalar::Bool => {
                out.write_all(&npy::header(scalar, &shape))?;
                self.write_without_padding(out)
            }
            _ => self.write_npy_as(common_type(&leaves), &shape, out),
        }
    }

    fn write_without_padding(&self, out: &mut impl Write) -> io::Result<()> {
        let (mut out, mut outcome) = (io::BufWriter::new(out), Ok(()));
        self.each_run(|run, held| {
            if outcome.is_ok() {
                outcome = write_with_zeros(held, run.bytes(), &mut out);
            }
        });
        outcome.and_then(|()| out.flush())
    }

    fn write_npy_as(&self, scalar: Scalar, shape: &[u64], out: &mut impl Write) -> io::Result<()> {
        let mut is_exact = true;
        self.each(|number, leaf| {
            let is_rounded =
                leaf.is_integer() && scalar.is_float() && number.to_f64().abs() >= (1u64 << 53) as f64;
            is_exact &= Leaf::Plain(scalar).encode(number).is_some() && !is_rounded;
        });
        if !is_exact {
            return Err(io::Error::other(
                "no one NumPy type holds all its values: write JSON, or one member",
            ));
        }
        let mut out = io::BufWriter::new(out);
        let mut outcome = out.write_all(&npy::header(scalar, shape));
        self.each(|number, _| {
            let bits = Leaf::Plain(scalar).encode(number).unwrap_or(0);
            if outcome.is_ok() {
                outcome = out.write_all(&bits.to_le_bytes()[..scalar.size() as usize]);
            }
        });
        outcome.and_then(|()| out.flush())
    }

    /// Of a whole image: how many of its pixels have a NaN, and how many it has.
    #[cfg(feature = "cli")]
    pub(crate) fn count_nan_pixels(&self) -> (u64, u64) {
        let channels = self.store.memories[self.place.memory].texel().scalars.max(1);
        let (mut samples, mut with_nan, mut last) = (0, 0, None);
        self.each(|number, _| {
            let pixel = Some(samples / channels);
            if number.to_f64().is_nan() && last != pixel {
                (with_nan, last) = (with_nan + 1, pixel);
            }
            samples += 1;
        });
        (with_nan, samples / channels)
    }

    /// Layers and depth slices stand one under the other. Integers are pixel values.
    fn write_png(&self, out: &mut impl Write) -> io::Result<()> {
        let memory = &self.store.memories[self.place.memory];
        let [width, height, depth] = memory.image().map_or([0; 3], |image| image.extent);
        let room = || room_for(memory.layout.scalars as usize).map_err(io::Error::other);
        let (mut samples, mut is_deep) = (room()?, false);
        self.each(|number, leaf| {
            is_deep = matches!(leaf, Leaf::Plain(Scalar::U16) | Leaf::Channel { width: 16, .. });
            let white = if is_deep { 65535.0 } else { 255.0 };
            let value = if leaf.is_integer() { number.to_f64() } else { number.to_f64() * white };
            samples.push((value.clamp(0.0, white) + 0.5) as u16);
        });
        let mut channels = memory.texel().scalars as usize;
        if memory.is_bottom_up {
            // Shadertoy shows no alpha.
            let shown = if channels == 4 { 3 } else { channels };
            let pixels = samples.rchunks(width as usize * channels).flat_map(|row| row.chunks(channels));
            let mut flipped = room()?;
            flipped.extend(pixels.flat_map(|pixel| &pixel[..shown]));
            (samples, channels) = (flipped, shown);
        }
        picture::write(out, [width, height * depth], channels, is_deep, &samples)
    }
}

/// Writes `length` bytes, of which those past `held` are zero.
fn write_with_zeros(held: &[u8], length: usize, out: &mut impl Write) -> io::Result<()> {
    out.write_all(&held[..length.min(held.len())])?;
    if length > held.len() {
        io::copy(&mut io::repeat(0).take((length - held.len()) as u64), out)?;
    }
    Ok(())
}

/// The type of them all, or a wide one that holds each.
fn common_type(leaves: &[Leaf]) -> Scalar {
    let scalar_of = |&leaf: &Leaf| match leaf {
        Leaf::Plain(scalar) => scalar,
        _ if leaf.is_integer() => Scalar::U32,
        _ => Scalar::F32,
    };
    let types = Vec::from_iter(leaves.iter().map(scalar_of));
    match types[..] {
        [first, ..] if types.iter().all(|&scalar| scalar == first) => first,
        _ if types.iter().any(|scalar| scalar.is_float()) => Scalar::F64,
        _ if types.iter().any(|scalar| scalar.is_signed()) => Scalar::I64,
        _ => Scalar::U64,
    }
}

impl Serialize for Contents<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Place { memory, offset, layout } = &self.place;
        let at = |place: Place| Self { place, ..*self };
        let parts = self.store.parts(&self.place).map(at);
        match &layout.shape {
            Shape::Leaf(leaf) => {
                leaf.decode(leaf.load(self.bytes_at(*memory, *offset))).serialize(serializer)
            }
            Shape::Struct(members) => {
                serializer.collect_map(members.iter().map(|member| &member.name).zip(parts))
            }
            Shape::Array { .. } | Shape::Packed(_) => serializer.collect_seq(parts),
            Shape::Reference(_) => match self.store.target(&self.place) {
                Some(target) if !self.changed.contains(&(*memory, *offset)) => {
                    at(target).serialize(serializer)
                }
                _ => {
                    let address = Scalar::U64.load_bits(self.bytes_at(*memory, *offset));
                    (address != 0).then(|| format!("{address:#x}")).serialize(serializer)
                }
            },
        }
    }
}
