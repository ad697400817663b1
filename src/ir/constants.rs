//! Makes constants, and works out the values of those that a module has.

use rustc_hash::FxHashMap;

use super::{Section, Shader};
use crate::format::{Number, Scalar};
use crate::spirv::{Id, Instruction, Op};

impl Shader {
    pub(crate) fn constant(&mut self, scalar: Scalar, bits: u64) -> Id {
        let ty = self.scalar_type(scalar);
        match scalar {
            Scalar::Bool => {
                self.declare(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[])
            }
            _ if scalar.size() == 8 => self.declare(Op::Constant, ty, &[bits as u32, (bits >> 32) as u32]),
            _ => self.declare(Op::Constant, ty, &[bits as u32]),
        }
    }

    pub(crate) fn const_u32(&mut self, value: u32) -> Id {
        self.constant(Scalar::U32, value.into())
    }

    /// A constant vector of `count` equal components, or the scalar itself.
    pub(crate) fn splat(&mut self, scalar: Scalar, bits: u64, count: u32) -> Id {
        let (one, ty) = (self.constant(scalar, bits), self.vector_type(scalar, count));
        if count == 1 { one } else { self.declare(Op::ConstantComposite, ty, &vec![one.0; count as usize]) }
    }

    /// The bits of a scalar constant that cannot be specialized.
    pub(crate) fn constant_bits(&self, id: Id) -> Option<u64> {
        self.global(id)
            .filter(|constant| !is_specializable(constant))
            .and_then(|constant| self.stated_bits(constant))
    }

    /// The bits of a scalar constant, or the default of a specialization constant.
    pub(crate) fn stated_bits(&self, constant: &Instruction) -> Option<u64> {
        let (scalar, 1) = self.shape(constant.ty)? else { return None };
        match constant.op() {
            Op::ConstantTrue | Op::SpecConstantTrue => Some(1),
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => Some(0),
            Op::Constant | Op::SpecConstant => {
                Some(truncate(u64::from(constant.word(0)) | u64::from(constant.word(1)) << 32, scalar))
            }
            _ => None,
        }
    }
}

pub fn is_specializable(constant: &Instruction) -> bool {
    matches!(constant.op(), Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse)
}

fn truncate(bits: u64, scalar: Scalar) -> u64 {
    bits & u64::MAX >> (64 - scalar.bits())
}

/// The values of scalar and vector constants under one specialization, as the driver will see them.
#[derive(Default)]
pub struct Constants(FxHashMap<Id, Vec<u64>>);

impl Constants {
    /// `given` holds the bits of the specialization constants that do not keep their default.
    pub fn new(shader: &Shader, given: &FxHashMap<Id, u64>) -> Self {
        let mut constants = Self::default();
        for constant in shader.section(Section::Globals) {
            let value = match constant.op() {
                Op::ConstantComposite | Op::SpecConstantComposite => {
                    constant.ids_from(0).map(|part| constants.scalar(part)).collect()
                }
                Op::SpecConstantOp => constants.fold(shader, constant),
                _ => given
                    .get(&constant.result)
                    .copied()
                    .or_else(|| shader.stated_bits(constant))
                    .map(|bits| vec![bits]),
            };
            constants.0.extend(value.map(|value| (constant.result, value)));
        }
        constants
    }

    pub fn components(&self, id: Id) -> Option<&[u64]> {
        self.0.get(&id).map(Vec::as_slice)
    }

    pub fn scalar(&self, id: Id) -> Option<u64> {
        if let [bits] = self.components(id)? { Some(*bits) } else { None }
    }

    fn fold(&self, shader: &Shader, constant: &Instruction) -> Option<Vec<u64>> {
        let (result, count) = shader.shape(constant.ty).filter(|(_, count)| *count <= 16)?;
        let operand = |index: usize| self.components(constant.id(index));
        match Op::from_u32(constant.word(0))? {
            Op::CompositeExtract => Some(vec![*operand(1)?.get(constant.word(2) as usize)?]),
            Op::CompositeInsert => {
                let mut whole = operand(2)?.to_vec();
                *whole.get_mut(constant.word(3) as usize)? = self.scalar(constant.id(1))?;
                Some(whole)
            }
            Op::VectorShuffle => {
                let both = [operand(1)?, operand(2)?].concat();
                constant.words_from(3).iter().map(|&index| both.get(index as usize).copied()).collect()
            }
            op => {
                let source = Scalar::int(shader.shape(shader.type_of(constant.id(1)))?.0.bits(), true)?;
                let lane = |lane: usize| {
                    let of =
                        |index: usize| operand(index).and_then(|all| all.get(lane).or(all.first())).copied();
                    Some(truncate(apply(op, source, of(1)?, of(2), of(3))?, result))
                };
                (0..count as usize).map(lane).collect()
            }
        }
    }
}

fn apply(op: Op, signed_source: Scalar, a: u64, b: Option<u64>, c: Option<u64>) -> Option<u64> {
    let signed = |bits: u64| if let Number::Int(value) = signed_source.number(bits) { value } else { 0 };
    Some(match op {
        Op::UConvert => a,
        Op::SConvert => signed(a) as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::LogicalNot => a ^ 1,
        Op::Select => [c?, b?][usize::from(a != 0)],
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
