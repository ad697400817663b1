//! Finds how large an index or a shift can be, so that one that surely fits needs no test.

use super::scene::Scene;
use crate::ir::Shader;
use crate::spirv::view::{self, View};
use crate::spirv::{BuiltIn, Decoration, Id, Op};

/// Of the definitions that are followed back from a value.
const MOST_DEPTH: u32 = 8;

struct Search<'a> {
    shader: &'a Shader,
    scene: &'a Scene<'a>,
}

/// The greatest that a scalar integer can be. None if it may be negative, taken as signed.
pub fn greatest(shader: &Shader, scene: &Scene, value: Id) -> Option<u64> {
    let search = Search { shader, scene };
    let all_ones = search.all_ones(value)?;
    search.greatest(value, MOST_DEPTH).filter(|&greatest| greatest <= all_ones / 2)
}

impl Search<'_> {
    fn all_ones(&self, value: Id) -> Option<u64> {
        let (scalar, 1) = self.shader.types().shape_of(value)? else { return None };
        Some(scalar.truncate(u64::MAX))
    }

    /// Of its bits, taken as unsigned. None unless it is a scalar.
    fn greatest(&self, value: Id, depth: u32) -> Option<u64> {
        let all_ones = self.all_ones(value)?;
        let known = self.shader.constants().bits(value).or_else(|| self.by_definition(value, depth));
        // A result that may wrap around may be anything.
        Some(known.map_or(all_ones, |known| known.min(all_ones)))
    }

    fn by_definition(&self, value: Id, depth: u32) -> Option<u64> {
        let (definition, depth) = (self.scene.uses.definition(value)?, depth.checked_sub(1)?);
        let greatest = |operand: Id| self.greatest(operand, depth);
        let constant = |operand: Id| self.shader.constants().bits(operand);
        match definition.view() {
            View::Load(load) => match self.scene.uses.only_value_of(value) {
                Some(stored) => greatest(stored),
                None => self.of_input(load.pointer),
            },
            View::Extract(view::Extract { composite, indices: &[axis] }) => {
                let load = view::Load::of(self.scene.uses.definition(composite)?)?;
                self.of_local_id(load.pointer, axis.into())
            }
            _ => match (definition.op(), &Vec::from_iter(definition.ids())[..]) {
                (Op::CopyObject | Op::Bitcast, &[source]) => greatest(source),
                (Op::IAdd, &[left, right]) => greatest(left)?.checked_add(greatest(right)?),
                (Op::IMul, &[left, right]) => greatest(left)?.checked_mul(greatest(right)?),
                (Op::BitwiseAnd, &[left, right]) => Some(greatest(left)?.min(greatest(right)?)),
                (Op::UMod, &[_, divisor]) => constant(divisor)?.checked_sub(1),
                (Op::UDiv, &[left, divisor]) => greatest(left)?.checked_div(constant(divisor)?),
                (Op::ShiftRightLogical, &[left, shift]) => {
                    let width = self.all_ones(value)?.count_ones();
                    Some(greatest(left)? >> constant(shift).filter(|&shift| shift < width.into())?)
                }
                _ => None,
            },
        }
    }

    /// Of what a pointer gives, if that is an invocation's place in its workgroup.
    fn of_input(&self, pointer: Id) -> Option<u64> {
        if self.is_built_in(pointer, BuiltIn::LocalInvocationIndex) {
            let lanes = self.scene.module.workgroup_size?.into_iter().try_fold(1, u32::checked_mul)?;
            return u64::from(lanes).checked_sub(1);
        }
        let chain = view::AccessChain::of(self.scene.uses.definition(pointer)?)?;
        let &[axis] = chain.indices else { return None };
        self.of_local_id(chain.base, self.shader.constants().bits(axis)?)
    }

    fn of_local_id(&self, variable: Id, axis: u64) -> Option<u64> {
        let size = self.scene.module.workgroup_size?;
        let length =
            size.get(axis as usize).filter(|_| self.is_built_in(variable, BuiltIn::LocalInvocationId))?;
        u64::from(*length).checked_sub(1)
    }

    fn is_built_in(&self, variable: Id, built_in: BuiltIn) -> bool {
        self.shader.annotations.get(variable, Decoration::BuiltIn) == Some(built_in as u32)
    }
}
