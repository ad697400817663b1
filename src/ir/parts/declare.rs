//! Makes types, constants, strings and global variables.

use rustc_hash::FxHashMap;

use super::{Globals, Ids};
use crate::format::Scalar;
use crate::spirv::view::{self, Encode, Text};
use crate::spirv::{Id, Instruction, Op, StorageClass, string_words};

/// Each method gives the id of an equal definition where the shader has one that can be shared.
pub struct Declare<'a> {
    ids: &'a mut Ids,
    globals: &'a mut Globals,
}

impl<'a> Declare<'a> {
    pub(in crate::ir) fn new(ids: &'a mut Ids, globals: &'a mut Globals) -> Self {
        Self { ids, globals }
    }

    /// Any constant or variable.
    pub fn value(&mut self, ty: Id, view: impl Encode) -> Id {
        let mut definition = Instruction::value(ty, Id::NONE, view);
        if let Some(equal) = self.globals.find_equal(&definition) {
            return equal;
        }
        let id = self.ids.fresh();
        definition.result = id;
        self.ids.note(&definition, self.globals);
        self.globals.append(definition);
        id
    }

    /// Any type. A struct or an array is always a new one.
    pub fn ty(&mut self, view: impl Encode) -> Id {
        self.value(Id::NONE, view)
    }

    pub fn void_type(&mut self) -> Id {
        self.ty(Op::TypeVoid)
    }

    pub fn scalar_type(&mut self, scalar: Scalar) -> Id {
        match scalar {
            Scalar::Bool => self.ty(Op::TypeBool),
            _ if scalar.is_float() => self.ty(view::TypeFloat { bits: scalar.bits(), encoding: None }),
            _ => self.ty(view::TypeInt { bits: scalar.bits(), signed: scalar.is_signed() }),
        }
    }

    /// A vector, or the scalar itself for a count of 1.
    pub fn vector_type(&mut self, scalar: Scalar, count: u32) -> Id {
        let element = self.scalar_type(scalar);
        if count == 1 { element } else { self.ty(view::TypeVector { element, count }) }
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.ty(view::TypePointer { class: class.into(), pointee })
    }

    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Id {
        let ty = self.scalar_type(scalar);
        match (scalar, bits) {
            (Scalar::Bool, 0) => self.value(ty, Op::ConstantFalse),
            (Scalar::Bool, _) => self.value(ty, Op::ConstantTrue),
            _ => self.value(ty, view::Constant::new(bits, scalar.size() == 8)),
        }
    }

    pub fn const_u32(&mut self, value: u32) -> Id {
        self.constant(Scalar::U32, value.into())
    }

    /// A device address as two words, the low one first.
    pub fn const_address(&mut self, address: u64) -> Id {
        let halves = [address as u32, (address >> 32) as u32].map(|half| self.const_u32(half));
        let pair = self.vector_type(Scalar::U32, 2);
        self.value(pair, view::ConstantComposite { parts: &halves })
    }

    pub fn const_bool(&mut self, value: bool) -> Id {
        self.constant(Scalar::Bool, value.into())
    }

    /// A constant vector of `count` equal components, or the scalar itself.
    pub fn splat(&mut self, scalar: Scalar, bits: u64, count: u32) -> Id {
        let component = self.constant(scalar, bits);
        if count == 1 {
            return component;
        }
        let ty = self.vector_type(scalar, count);
        self.value(ty, view::ConstantComposite { parts: &vec![component; count as usize] })
    }

    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Id {
        self.value(Id::NONE, view::StringLiteral { text: Text::new(&string_words(text)) })
    }

    /// An extended instruction set.
    pub fn import(&mut self, name: &str) -> Id {
        self.value(Id::NONE, view::Import { name: Text::new(&string_words(name)) })
    }

    /// A new variable that holds a `ty`. It is in no entry point's interface yet.
    pub fn variable(&mut self, class: StorageClass, ty: Id, initializer: Option<Id>) -> Id {
        let pointer = self.pointer_type(class, ty);
        self.value(pointer, view::Variable { class: class.into(), initializer })
    }

    /// Puts several declarations in the place of each one that has a key as its result.
    pub fn expand(&mut self, expansions: FxHashMap<Id, Vec<Instruction>>) {
        for declaration in expansions.values().flatten() {
            self.ids.note(declaration, self.globals);
        }
        self.globals.expand(expansions);
    }
}
