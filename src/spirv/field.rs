//! The kinds of field that a [view](super::view) is made of, and how each lies in operand words.
//!
//! Reading never fails: a word that is missing reads as zero, so no input can make a reader panic.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use rspirv::spirv::{self, ImageOperands, MemoryAccess};

use super::Id;
use super::instruction::Words;

pub(super) trait Field<'a> {
    /// Takes the field from the front of `words`.
    fn read(words: &mut &'a [u32]) -> Self;
    fn write(self, out: &mut Words);
}

impl Field<'_> for u32 {
    fn read(words: &mut &[u32]) -> Self {
        words.split_off_first().copied().unwrap_or(0)
    }

    fn write(self, out: &mut Words) {
        out.push(self);
    }
}

impl Field<'_> for Id {
    fn read(words: &mut &[u32]) -> Self {
        Self(u32::read(words))
    }

    fn write(self, out: &mut Words) {
        out.push(self.0);
    }
}

impl Field<'_> for bool {
    fn read(words: &mut &[u32]) -> Self {
        u32::read(words) != 0
    }

    fn write(self, out: &mut Words) {
        out.push(self.into());
    }
}

/// An operand that the instruction may end without.
impl<'a, T: Field<'a>> Field<'a> for Option<T> {
    fn read(words: &mut &'a [u32]) -> Self {
        (!words.is_empty()).then(|| T::read(words))
    }

    fn write(self, out: &mut Words) {
        if let Some(field) = self {
            field.write(out);
        }
    }
}

/// All the operands that are left, as many as make whole items.
impl<'a, T: Pod> Field<'a> for &'a [T] {
    fn read(words: &mut &'a [u32]) -> Self {
        let rest = std::mem::take(words);
        let item_words = size_of::<T>() / size_of::<u32>();
        let whole_items = rest.len() / item_words;
        bytemuck::cast_slice(&rest[..whole_items * item_words])
    }

    fn write(self, out: &mut Words) {
        out.extend_from_slice(bytemuck::cast_slice(self));
    }
}

/// One of a phi's values, and the block that it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Incoming {
    pub value: Id,
    pub parent: Id,
}

/// One member of a struct type.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MemberOf {
    pub ty: Id,
    pub index: u32,
}

/// A string literal, still packed in its words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Text<'a>(&'a [u32]);

impl<'a> Text<'a> {
    /// `words` are from [`string_words`].
    pub fn new(words: &'a [u32]) -> Self {
        Self(words)
    }

    /// The bytes before the terminating NUL.
    pub fn bytes(self) -> impl Iterator<Item = u8> + use<'a> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
    }

    pub fn to_vec(self) -> Vec<u8> {
        let mut bytes: Vec<u8> = Vec::with_capacity(size_of_val(self.0));
        bytes.extend(self.bytes());
        bytes
    }

    pub fn starts_with(self, prefix: &str) -> bool {
        self.bytes().take(prefix.len()).eq(prefix.bytes())
    }

    /// The index of the word that holds the NUL, in words that start with a string.
    pub(super) fn last_word(words: &[u32]) -> Option<usize> {
        words.iter().position(|word| word.to_le_bytes().contains(&0))
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.bytes().eq(other.bytes())
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes: Vec<u8> = self.bytes().collect();
        f.write_str(&String::from_utf8_lossy(&bytes))
    }
}

impl<'a> Field<'a> for Text<'a> {
    fn read(words: &mut &'a [u32]) -> Self {
        let length = Self::last_word(words).map_or(words.len(), |last| last + 1);
        let (text, rest) = words.split_at(length);
        *words = rest;
        Self(text)
    }

    fn write(self, out: &mut Words) {
        out.extend_from_slice(self.0);
    }
}

/// A string as operand words, with its terminating NUL.
pub fn string_words(text: impl AsRef<[u8]>) -> Vec<u32> {
    let mut words = vec![0; text.as_ref().len() / 4 + 1];
    for (index, &byte) in text.as_ref().iter().enumerate() {
        words[index / 4] |= u32::from(byte) << (8 * (index % 4));
    }
    words
}

/// A value of the enumeration `T`, which may be newer than the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Enumerant<T> {
    pub number: u32,
    of: PhantomData<T>,
}

impl<T> Field<'_> for Enumerant<T> {
    fn read(words: &mut &[u32]) -> Self {
        Self { number: u32::read(words), of: PhantomData }
    }

    fn write(self, out: &mut Words) {
        out.push(self.number);
    }
}

/// One of the grammar's enumerations.
pub trait Enumeration: Copy {
    fn from_number(number: u32) -> Option<Self>;
    fn number(self) -> u32;
}

macro_rules! enumerations {
    ($($name:ident)*) => {
        $(impl Enumeration for spirv::$name {
            fn from_number(number: u32) -> Option<Self> {
                Self::from_u32(number)
            }

            fn number(self) -> u32 {
                self as u32
            }
        })*
    };
}

enumerations!(
    AddressingModel Capability Decoration Dim ExecutionMode ExecutionModel GroupOperation MemoryModel Op
    SourceLanguage StorageClass
);

impl<T: Enumeration> Enumerant<T> {
    /// None if the grammar lacks it.
    pub fn known(self) -> Option<T> {
        T::from_number(self.number)
    }
}

impl<T: Enumeration> From<T> for Enumerant<T> {
    fn from(value: T) -> Self {
        Self { number: value.number(), of: PhantomData }
    }
}

impl<T: Enumeration> PartialEq<T> for Enumerant<T> {
    fn eq(&self, other: &T) -> bool {
        self.number == other.number()
    }
}

/// The memory operands of a load or store that passes care about. Reading passes over the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Access {
    /// In bytes. An access through a buffer reference must state it.
    pub alignment: Option<u32>,
    pub volatile: bool,
    /// Under the Vulkan memory model: the access takes part in ordering between invocations.
    pub non_private: bool,
}

impl Field<'_> for Access {
    fn read(words: &mut &[u32]) -> Self {
        let mask = MemoryAccess::from_bits_retain(u32::read(words));
        Self {
            // No lower bit has a parameter, so the alignment comes first.
            alignment: mask.contains(MemoryAccess::ALIGNED).then(|| u32::read(words)),
            volatile: mask.contains(MemoryAccess::VOLATILE),
            non_private: mask.contains(MemoryAccess::NON_PRIVATE_POINTER),
        }
    }

    fn write(self, out: &mut Words) {
        let mut mask = MemoryAccess::empty();
        mask.set(MemoryAccess::ALIGNED, self.alignment.is_some());
        mask.set(MemoryAccess::VOLATILE, self.volatile);
        mask.set(MemoryAccess::NON_PRIVATE_POINTER, self.non_private);
        if !mask.is_empty() {
            out.push(mask.bits());
            self.alignment.write(out);
        }
    }
}

impl Field<'_> for ImageOperands {
    fn read(words: &mut &[u32]) -> Self {
        Self::from_bits_retain(u32::read(words))
    }

    fn write(self, out: &mut Words) {
        out.push(self.bits());
    }
}
