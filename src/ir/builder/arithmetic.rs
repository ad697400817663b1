//! Operations on values. The operands' type chooses the instruction.

use super::{Builder, Type, Value};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::{Part, Scalar};
use crate::spirv::view::Operation;
use crate::spirv::{Id, Op};

/// An operation on two values of one type. On booleans, `And`, `Or` and `Xor` are logical.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are those of Rust's operators, and mean the same")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
}

/// A comparison of two values of one type. With a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say all")]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// The opcodes for unsigned, signed, float and boolean operands; `Nop` where there is none.
type Choices = [Op; 4];

impl Builder<'_, '_> {
    /// Arithmetic or bit logic, component by component.
    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Result<Value> {
        use Op::*;
        let choices = match op {
            BinaryOp::Rem if self.type_of(a)?.0.scalar.is_signed() => return self.signed_remainder(a, b),
            BinaryOp::Add => [IAdd, IAdd, FAdd, Nop],
            BinaryOp::Sub => [ISub, ISub, FSub, Nop],
            BinaryOp::Mul => [IMul, IMul, FMul, Nop],
            BinaryOp::Div => [UDiv, SDiv, FDiv, Nop],
            BinaryOp::Rem => [UMod, Nop, FRem, Nop],
            BinaryOp::And => [BitwiseAnd, BitwiseAnd, Nop, LogicalAnd],
            BinaryOp::Or => [BitwiseOr, BitwiseOr, Nop, LogicalOr],
            BinaryOp::Xor => [BitwiseXor, BitwiseXor, Nop, LogicalNotEqual],
            BinaryOp::Shl => [ShiftLeftLogical, ShiftLeftLogical, Nop, Nop],
            BinaryOp::Shr => [ShiftRightLogical, ShiftRightArithmetic, Nop, Nop],
        };
        self.apply(&format!("{op:?}"), choices, None, &[a, b])
    }

    /// Vulkan leaves `OpSRem` undefined for a negative operand.
    fn signed_remainder(&mut self, dividend: Value, divisor: Value) -> Result<Value> {
        let quotient = self.binary(BinaryOp::Div, dividend, divisor)?;
        let multiple = self.binary(BinaryOp::Mul, quotient, divisor)?;
        self.binary(BinaryOp::Sub, dividend, multiple)
    }

    /// A comparison, component by component.
    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Result<Value> {
        use Op::*;
        let choices = match comparison {
            Comparison::Equal => [IEqual, IEqual, FOrdEqual, LogicalEqual],
            Comparison::NotEqual => [INotEqual, INotEqual, FUnordNotEqual, LogicalNotEqual],
            Comparison::Less => [ULessThan, SLessThan, FOrdLessThan, Nop],
            Comparison::LessOrEqual => [ULessThanEqual, SLessThanEqual, FOrdLessThanEqual, Nop],
            Comparison::Greater => [UGreaterThan, SGreaterThan, FOrdGreaterThan, Nop],
            Comparison::GreaterOrEqual => [UGreaterThanEqual, SGreaterThanEqual, FOrdGreaterThanEqual, Nop],
        };
        self.apply(&format!("{comparison:?}"), choices, Some(Scalar::Bool), &[a, b])
    }

    /// Unary minus.
    pub fn negate(&mut self, value: Value) -> Result<Value> {
        self.apply("negation", [Op::SNegate, Op::SNegate, Op::FNegate, Op::Nop], None, &[value])
    }

    /// Logical or bitwise not.
    pub fn not(&mut self, value: Value) -> Result<Value> {
        self.apply("not", [Op::Not, Op::Not, Op::Nop, Op::LogicalNot], None, &[value])
    }

    /// `then` where the condition holds, else `otherwise`. All three have the same length.
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Result<Value> {
        let ty = self.type_of(then)?;
        let condition = self.id_of_type(condition, Type(Part { scalar: Scalar::Bool, ..ty.0 }))?;
        let (then, otherwise) = (self.id(then)?, self.id_of_type(otherwise, ty)?);
        let selected = self.emitter.select(condition, then, otherwise);
        Ok(self.made(selected))
    }

    /// Converts each component to the scalar of `to`, as a cast in GLSL does.
    pub fn convert(&mut self, value: Value, to: Type) -> Result<Value> {
        let (Type(Part { scalar: from, count }), scalar) = (self.type_of(value)?, to.0.scalar);
        let (id, ty) = (self.id(value)?, self.type_id(Type(Part { scalar, count })));
        let mut filled = |scalar: Scalar, bits: u64| Value {
            id: self.emitter.declare().splat(scalar, bits, count.into()),
            scope: Id::NONE,
        };
        let op = match (from, scalar) {
            _ if from == scalar => return Ok(value),
            (Scalar::Bool, _) => {
                let (one, zero) = (filled(Scalar::U32, 1), filled(Scalar::U32, 0));
                let number = self.select(value, one, zero)?;
                return self.convert(number, to);
            }
            (_, Scalar::Bool) => {
                let zero = filled(from, 0);
                return self.compare(Comparison::NotEqual, value, zero);
            }
            _ if from.is_float() => [Op::ConvertFToU, Op::ConvertFToS, Op::FConvert][kind(scalar)],
            _ if scalar.is_float() => [Op::ConvertUToF, Op::ConvertSToF][kind(from)],
            _ if from.bits() == scalar.bits() => Op::Bitcast,
            _ if from.is_signed() => Op::SConvert,
            _ if scalar.is_signed() => {
                // OpUConvert must give an unsigned type.
                let unsigned = Scalar::int(scalar.bits(), false).unwrap_or(scalar);
                let resized = self.convert(value, Type(Part { scalar: unsigned, count }))?;
                return self.convert(resized, to);
            }
            _ => Op::UConvert,
        };
        let converted = self.emitter.value(ty, Operation(op, &[id]));
        Ok(self.made(converted))
    }

    /// The same bits as another numeric type of the same size.
    pub fn bitcast(&mut self, value: Value, to: Type) -> Result<Value> {
        let from = self.type_of(value)?;
        let size =
            |ty: Type| (ty.0.scalar != Scalar::Bool).then(|| ty.0.scalar.size() * u32::from(ty.0.count));
        ensure!(size(from).is_some() && size(from) == size(to), Usage, "{from} cannot be read as {to}");
        let (id, ty) = (self.id(value)?, self.type_id(to));
        let cast = self.emitter.value(ty, Operation(Op::Bitcast, &[id]));
        Ok(self.made(cast))
    }

    /// A vector of 2 to 4 scalars of one type.
    pub fn vector(&mut self, components: &[Value]) -> Result<Value> {
        ensure!((2..=4).contains(&components.len()), Usage, "a vector has 2 to 4 components");
        let scalar = self.type_of(components[0])?.vector(1);
        let ids = components.iter().map(|&one| self.id_of_type(one, scalar)).collect::<Result<Vec<Id>>>()?;
        let ty = self.type_id(scalar.vector(ids.len() as u8));
        let vector = self.emitter.construct(ty, &ids);
        Ok(self.made(vector))
    }

    /// One component of a vector.
    pub fn component(&mut self, vector: Value, index: u32) -> Result<Value> {
        let ty = self.type_of(vector)?;
        ensure!(ty.0.count > 1 && index < ty.0.count.into(), Usage, "{ty} has no component {index}");
        let component = self.emitter.extract(self.id(vector)?, index);
        Ok(self.made(component))
    }

    fn apply(
        &mut self,
        name: &str,
        choices: Choices,
        gives: Option<Scalar>,
        operands: &[Value],
    ) -> Result<Value> {
        let ty = self.type_of(operands[0])?;
        let op = Some(choices[kind(ty.0.scalar)]).filter(|op| *op != Op::Nop);
        let op = op.ok_or_else(|| error!(Usage, "{name} does not apply to {ty}"))?;
        let ids = operands.iter().map(|&one| self.id_of_type(one, ty)).collect::<Result<Vec<Id>>>()?;
        let result_type = self.type_id(Type(Part { scalar: gives.unwrap_or(ty.0.scalar), ..ty.0 }));
        let result = self.emitter.value(result_type, Operation(op, &ids));
        Ok(self.made(result))
    }
}

/// The index into [`Choices`].
fn kind(scalar: Scalar) -> usize {
    match scalar {
        Scalar::Bool => 3,
        _ if scalar.is_float() => 2,
        _ => scalar.is_signed().into(),
    }
}
