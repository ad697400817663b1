//! The values of scalar and vector constants under one specialization, as the driver will see them.

use rustc_hash::FxHashMap;

use crate::format::sign_extend;
use crate::ir::Shader;
use crate::ir::parts::LONGEST_VECTOR;
use crate::spirv::view::View;
use crate::spirv::{Id, Instruction, Op};

/// The bits of each component, for every constant that could be worked out.
#[derive(Default)]
pub struct ConstantValues(FxHashMap<Id, Vec<u64>>);

impl ConstantValues {
    /// `given` holds the bits of the specialization constants that do not keep their default.
    pub fn new(shader: &Shader, given: &FxHashMap<Id, u64>) -> Self {
        let mut values = Self::default();
        for constant in shader.globals.declarations() {
            let id = constant.result;
            let components = match (shader.constants().parts(id), constant.view()) {
                (Some(parts), _) => parts.into_iter().map(|part| values.scalar(part)).collect(),
                (_, View::SpecConstantOp(spec)) => {
                    spec.operation().and_then(|operation| values.fold(shader, constant.ty, &operation))
                }
                _ => {
                    let bits = given.get(&id).copied().or_else(|| shader.constants().stated_bits(id));
                    bits.map(|bits| vec![bits])
                }
            };
            if let Some(components) = components {
                values.0.insert(id, components);
            }
        }
        values
    }

    /// Only the scalars that no pipeline can change, and the vectors of such.
    pub fn fixed(shader: &Shader) -> Self {
        let with_bits = |constant: &Instruction| {
            Some((constant.result, shader.constants().component_bits(constant.result)?))
        };
        Self(shader.globals.declarations().iter().filter_map(with_bits).collect())
    }

    pub fn components(&self, id: Id) -> Option<&[u64]> {
        self.0.get(&id).map(Vec::as_slice)
    }

    pub fn scalar(&self, id: Id) -> Option<u64> {
        if let [bits] = self.components(id)? { Some(*bits) } else { None }
    }

    /// The result, of type `ty`, of an operation on constants that are known already.
    fn fold(&self, shader: &Shader, ty: Id, operation: &Instruction) -> Option<Vec<u64>> {
        let (scalar, count) = shader.types().shape(ty).filter(|(_, count)| *count <= LONGEST_VECTOR)?;
        match operation.view() {
            View::Extract(extract) => {
                let &[index] = extract.indices else { return None };
                Some(vec![*self.components(extract.composite)?.get(index as usize)?])
            }
            View::Insert(insert) => {
                let &[index] = insert.indices else { return None };
                let mut whole = self.components(insert.composite)?.to_vec();
                *whole.get_mut(index as usize)? = self.scalar(insert.part)?;
                Some(whole)
            }
            View::Shuffle(shuffle) => {
                let both = [self.components(shuffle.first)?, self.components(shuffle.second)?].concat();
                shuffle.components.iter().map(|&index| both.get(index as usize).copied()).collect()
            }
            _ => {
                let operands: Vec<Id> = operation.ids().collect();
                let (first_scalar, _) = shader.types().shape_of(*operands.first()?)?;
                let fold_lane = |lane: usize| {
                    let mut bits = operands.iter().map(|&operand| self.lane(operand, lane));
                    let (a, b, c) = (bits.next()??, bits.next().flatten(), bits.next().flatten());
                    Some(scalar.truncate(apply(operation.op(), first_scalar.bits(), a, b, c)?))
                };
                (0..count as usize).map(fold_lane).collect()
            }
        }
    }

    /// A scalar serves every lane, as the condition of a select does.
    fn lane(&self, id: Id, lane: usize) -> Option<u64> {
        let components = self.components(id)?;
        components.get(lane).or(components.first()).copied()
    }
}

/// One component of an operation on up to three operands of `width` bits. None if it is undefined.
pub(super) fn apply(op: Op, width: u32, a: u64, b: Option<u64>, c: Option<u64>) -> Option<u64> {
    let signed = |bits: u64| sign_extend(bits, width);
    Some(match op {
        Op::UConvert => a,
        Op::SConvert => signed(a) as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::LogicalNot => a ^ 1,
        Op::Select if a != 0 => b?,
        Op::Select => c?,
        Op::IAdd => a.wrapping_add(b?),
        Op::ISub => a.wrapping_sub(b?),
        Op::IMul => a.wrapping_mul(b?),
        Op::UDiv => a.checked_div(b?)?,
        Op::UMod => a.checked_rem(b?)?,
        Op::SDiv => signed(a).checked_div(signed(b?))? as u64,
        Op::SRem => signed(a).checked_rem(signed(b?))? as u64,
        Op::SMod => {
            signed(a).checked_rem(signed(b?))?.wrapping_add(signed(b?)).checked_rem(signed(b?))? as u64
        }
        Op::ShiftLeftLogical => a.checked_shl(b? as u32)?,
        Op::ShiftRightLogical => a.checked_shr(b? as u32)?,
        Op::ShiftRightArithmetic => signed(a).checked_shr(b? as u32)? as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b?,
        Op::BitwiseOr | Op::LogicalOr => a | b?,
        Op::BitwiseXor => a ^ b?,
        Op::IEqual | Op::LogicalEqual => (a == b?).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b?).into(),
        Op::ULessThan => (a < b?).into(),
        Op::ULessThanEqual => (a <= b?).into(),
        Op::UGreaterThan => (a > b?).into(),
        Op::UGreaterThanEqual => (a >= b?).into(),
        Op::SLessThan => (signed(a) < signed(b?)).into(),
        Op::SLessThanEqual => (signed(a) <= signed(b?)).into(),
        Op::SGreaterThan => (signed(a) > signed(b?)).into(),
        Op::SGreaterThanEqual => (signed(a) >= signed(b?)).into(),
        _ => return None,
    })
}
