//! Reads constants and strings as the module states them.

use super::{Globals, Types};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Op};

/// Of those that are worked out component by component.
pub(in crate::ir) const LONGEST_VECTOR: u32 = 16;

#[derive(Clone, Copy)]
pub struct Constants<'a> {
    types: Types<'a>,
    globals: &'a Globals,
}

impl<'a> Constants<'a> {
    pub(in crate::ir) fn new(types: Types<'a>, globals: &'a Globals) -> Self {
        Self { types, globals }
    }

    /// Whether a pipeline may give it another value.
    pub fn is_specializable(self, id: Id) -> bool {
        let op = self.globals.get(id).map(|constant| constant.op());
        matches!(op, Some(Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse))
    }

    /// The bits of a scalar constant that cannot be specialized.
    pub fn bits(self, id: Id) -> Option<u64> {
        if self.is_specializable(id) { None } else { self.stated_bits(id) }
    }

    /// The bits of a scalar constant, or the default of a specialization constant.
    pub fn stated_bits(self, id: Id) -> Option<u64> {
        let constant = self.globals.get(id)?;
        let (scalar, 1) = self.types.shape(constant.ty)? else { return None };
        match constant.view() {
            View::Constant(view::Constant { low, high })
            | View::SpecConstant(view::SpecConstant { low, high }) => {
                let bits = u64::from(high.unwrap_or(0)) << 32 | u64::from(low);
                Some(scalar.truncate(bits))
            }
            _ => match constant.op() {
                Op::ConstantTrue | Op::SpecConstantTrue => Some(1),
                Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => Some(0),
                _ => None,
            },
        }
    }

    /// The parts of a composite constant that lists them, or of a short vector that repeats one.
    pub(crate) fn parts(self, id: Id) -> Option<Vec<Id>> {
        let constant = self.globals.get(id)?;
        match constant.op() {
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                let (_, count) =
                    self.types.shape(constant.ty).filter(|(_, count)| *count <= LONGEST_VECTOR)?;
                Some(vec![constant.ids().next()?; count as usize])
            }
            _ => Some(view::ConstantComposite::of(constant)?.parts.to_vec()),
        }
    }

    /// The bits of each component of a scalar or vector constant that cannot be specialized.
    pub(crate) fn component_bits(self, id: Id) -> Option<Vec<u64>> {
        self.parts(id).unwrap_or_else(|| vec![id]).into_iter().map(|part| self.bits(part)).collect()
    }

    /// The bytes of an `OpString`.
    pub fn string(self, id: Id) -> Option<Vec<u8>> {
        let string = view::StringLiteral::of(self.globals.get(id)?)?;
        Some(string.text.to_vec())
    }
}
