//! What the registry knows of one call: its strings, and the type and place of each argument.

use std::fmt;

use half::f16;
use smallvec::SmallVec;

use crate::diagnostic::ensure;
use crate::spirv::Stage;
use crate::{Location, Result, limits};

/// One scalar, widened without loss.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Number {
    /// A signed integer.
    Int(i64),
    /// An unsigned integer, an address, or a boolean as 0 or 1.
    Uint(u64),
    /// A float or a half.
    Float(f32),
    /// A double.
    Double(f64),
}

impl Number {
    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Uint(value) => value as f64,
            Self::Float(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}

/// The shortest text that reads back as the same value; `inf`, `-inf` and `nan` otherwise.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            _ if self.to_f64().is_nan() => f.write_str("nan"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Uint(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}

/// A JSON number, or a string for the values that JSON lacks.
impl serde::Serialize for Number {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            _ if !self.to_f64().is_finite() => serializer.collect_str(self),
            Self::Int(value) => serializer.serialize_i64(value),
            Self::Uint(value) => serializer.serialize_u64(value),
            Self::Float(value) => serializer.serialize_f32(value),
            Self::Double(value) => serializer.serialize_f64(value),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
    Pointer,
    /// An offset into the format's strings.
    Str,
}

impl Scalar {
    /// Each type with its name in registry files and its name in messages to the user.
    const NAMES: [(Self, &'static str, &'static str); 14] = [
        (Self::Bool, "bool", "a bool"),
        (Self::I8, "i8", "an int8"),
        (Self::U8, "u8", "a uint8"),
        (Self::I16, "i16", "an int16"),
        (Self::U16, "u16", "a uint16"),
        (Self::I32, "i32", "an int"),
        (Self::U32, "u32", "a uint"),
        (Self::I64, "i64", "an int64"),
        (Self::U64, "u64", "a uint64"),
        (Self::F16, "f16", "a half"),
        (Self::F32, "f32", "a float"),
        (Self::F64, "f64", "a double"),
        (Self::Pointer, "ptr", "a buffer reference"),
        (Self::Str, "str", "a string"),
    ];

    pub fn int(bits: u32, signed: bool) -> Option<Self> {
        let (as_signed, as_unsigned) = match bits {
            8 => (Self::I8, Self::U8),
            16 => (Self::I16, Self::U16),
            32 => (Self::I32, Self::U32),
            64 => (Self::I64, Self::U64),
            _ => return None,
        };
        Some(if signed { as_signed } else { as_unsigned })
    }

    pub fn float(bits: u32) -> Option<Self> {
        [Self::F16, Self::F32, Self::F64].into_iter().find(|float| float.bits() == bits)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn described(self) -> &'static str {
        Self::NAMES[self as usize].2
    }

    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::Pointer | Self::Str => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.size() * 8
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The value's bits, zero-extended.
    #[inline]
    pub fn load_bits(self, bytes: &[u8]) -> u64 {
        match *bytes {
            [a, b, c, d, ..] if self.size() == 4 => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes
                .iter()
                .take(self.size() as usize)
                .rev()
                .fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        }
    }

    /// The low bits that a value of this type has.
    pub fn truncate(self, bits: u64) -> u64 {
        bits & (u64::MAX >> (64 - self.bits()))
    }

    #[inline]
    pub fn number(self, bits: u64) -> Number {
        match self {
            Self::F32 => Number::Float(f32::from_bits(bits as u32)),
            Self::F16 => Number::Float(f16::from_bits(bits as u16).to_f32()),
            Self::F64 => Number::Double(f64::from_bits(bits)),
            _ if self.is_signed() => Number::Int(sign_extend(bits, self.bits())),
            _ => Number::Uint(bits),
        }
    }
}

pub fn sign_extend(bits: u64, width: u32) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}

/// A scalar or a vector: the unit that starts 4-aligned in a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub scalar: Scalar,
    pub count: u8,
}

impl Part {
    /// A 3-vector takes the room of 4, as in OpenCL.
    pub fn size(self) -> u32 {
        self.scalar.size() * if self.count == 3 { 4 } else { u32::from(self.count) }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (name, count) = text.split_once('x').unwrap_or((text, "1"));
        let scalar = Scalar::NAMES.iter().find(|names| names.1 == name)?.0;
        Some(Self { scalar, count: count.parse().ok().filter(|count| (1..=16).contains(count))? })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.scalar.name())?;
        if self.count > 1 { write!(f, "x{}", self.count) } else { Ok(()) }
    }
}

/// One scalar's place in a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub offset: u32,
    pub scalar: Scalar,
}

/// An argument. A matrix, array or struct has several parts; a value that cannot be printed has none.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArgType {
    pub parts: SmallVec<[Part; 8]>,
    pub size: u32,
}

impl ArgType {
    pub fn new(parts: impl IntoIterator<Item = Part>) -> Self {
        let parts: SmallVec<[Part; 8]> = SmallVec::from_iter(parts);
        let size = parts.iter().fold(0u32, |end, part| end.next_multiple_of(4) + part.size());
        Self { parts, size }
    }

    pub fn scalar_count(&self) -> u32 {
        self.parts.iter().map(|part| u32::from(part.count)).sum()
    }

    /// The argument's scalars, given where it starts.
    pub fn cells(&self, start: u32) -> impl Iterator<Item = Cell> + '_ {
        let mut next = start;
        self.parts.iter().flat_map(move |&Part { scalar, count }| {
            let first = next;
            next += Part { scalar, count }.size().next_multiple_of(4);
            (0..u32::from(count)).map(move |index| Cell { offset: first + index * scalar.size(), scalar })
        })
    }
}

impl fmt::Display for ArgType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.iter().map(Part::to_string).collect::<Vec<_>>().join(" "))
    }
}

/// The hidden last argument that names the invocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tag {
    #[default]
    None,
    /// One word: `x + width * (y + height * z)`.
    Linear { width: u32, height: u32 },
    /// Three words.
    Xyz,
    /// Five words: the command, the stage's code, then x, y and z. Only a ring has it, so it is never stored.
    #[serde(skip)]
    #[cfg_attr(not(has_layer), allow(dead_code, reason = "only the layer's parent asks for it"))]
    Staged { aborts: bool },
}

impl Tag {
    pub fn words(self) -> u32 {
        match self {
            Self::None => 0,
            Self::Linear { .. } => 1,
            Self::Xyz => 3,
            Self::Staged { .. } => 5,
        }
    }
}

/// Which part of a run a call's messages come from. Each is stated only where the run has several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// Whether a hidden word before the tag has the step.
    pub has_step: bool,
    pub pass: Option<u32>,
    pub stage: Option<Stage>,
}

impl Origin {
    pub fn is_stated(self) -> bool {
        self != Self::default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// The format, then its `%s` literals, each ending in NUL.
    pub strings: Vec<u8>,
    pub args: Vec<ArgType>,
    pub tag: Tag,
    pub origin: Origin,
    pub location: Option<Location>,
}

impl Format {
    pub fn new(text: &[u8], location: Option<Location>) -> Self {
        let strings = [text, b"\0"].concat();
        Self { strings, args: Vec::new(), tag: Tag::None, origin: Origin::default(), location }
    }

    pub fn text(&self) -> &[u8] {
        self.string_at(0)
    }

    /// The string that a `%s` argument points at; empty if it points outside.
    pub fn string_at(&self, offset: u64) -> &[u8] {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.strings.get(offset..));
        rest.unwrap_or_default().split(|&byte| byte == 0).next().unwrap_or_default()
    }

    /// Adds a string and returns its offset.
    pub fn push_string(&mut self, text: &[u8]) -> u32 {
        let offset = self.strings.len() as u32;
        self.strings.extend(text.iter().chain(b"\0"));
        offset
    }

    /// Each argument with its offset in the record.
    pub fn placed_args(&self) -> impl Iterator<Item = (&ArgType, u32)> {
        self.args.iter().scan(4, |next, arg| {
            let start = *next;
            *next += arg.size.next_multiple_of(4);
            Some((arg, start))
        })
    }

    fn visible_size(&self) -> u64 {
        4 + self.args.iter().map(|arg| u64::from(arg.size).next_multiple_of(4)).sum::<u64>()
    }

    /// Meaningful once [`Self::check_limits`] has passed.
    pub fn record_size(&self) -> u32 {
        self.visible_size() as u32 + 4 * self.hidden_words()
    }

    /// Those after the arguments: the step, then the tag.
    pub fn hidden_words(&self) -> u32 {
        u32::from(self.origin.has_step) + self.tag.words()
    }

    pub fn check_limits(&self) -> Result<()> {
        let length = self.strings.split(|&byte| byte == 0).map(<[u8]>::len).max().unwrap_or(0);
        ensure!(
            length <= limits::FORMAT_BYTES,
            Limit,
            "a format string of {length} bytes is past the limit of 64 KiB"
        );
        // A log's trailer has room for three hidden words.
        let fourth_word = if self.origin.has_step && self.tag == Tag::Xyz { 4 } else { 0 };
        ensure!(
            self.visible_size() + fourth_word <= limits::RECORD_BYTES.into(),
            Limit,
            "the arguments of {self} are past the limit of 4 KiB for one record"
        );
        super::parse::check_widths(self.text())
    }
}

/// The format's text in quotes, shortened for use in a message.
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.text()[..self.text().len().min(200)];
        write!(f, "{:?}", String::from_utf8_lossy(shown))?;
        if shown.len() < self.text().len() { f.write_str("...") } else { Ok(()) }
    }
}
