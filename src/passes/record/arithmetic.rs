//! Which scalars of its operands each scalar of a result is made from.

use super::Builder;
use super::program::{Move, Register, Step, Value};
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, MathOp, Op};

/// A component of a shuffle that has no source.
const UNDEFINED: u32 = u32::MAX;

pub fn math_of(shader: &Shader, instruction: &Instruction) -> Option<MathOp> {
    let call = view::Extended::of(instruction)?;
    shader
        .globals
        .imports(|name| name == "GLSL.std.450")
        .contains(&call.set)
        .then(|| MathOp::from_u32(call.number))?
}

impl Builder<'_> {
    pub(super) fn compute(&mut self, e: &mut Emitter, instruction: &Instruction) {
        self.use_pointer_operands(e, instruction);
        if !instruction.ty.is_some() || e.types().info(instruction.ty) == TypeInfo::Void {
            return;
        }
        let result = self.value(e.shader, instruction.result);
        if !self.rearrange(e, instruction, result) && !self.choose(e, instruction, result) {
            let operands = self.data_operands(e.shader, instruction);
            let sources =
                sources(e.shader, instruction, &operands, self.program.ty(result.ty).scalars as usize);
            for (to, from) in self.program.registers_of(result).zip(sources) {
                self.step(Step::Compute { to, from });
            }
        }
    }

    pub(super) fn data_operands(&mut self, shader: &Shader, instruction: &Instruction) -> Vec<Vec<Register>> {
        let callee = view::Call::of(instruction).map(|call| call.function);
        let is_data = |id: &Id| {
            Some(*id) != callee
                && shader.types().of(*id).is_some()
                && shader.types().is_data(shader.types().of(*id))
        };
        instruction.ids().filter(is_data).map(|id| self.registers(shader, id)).collect()
    }

    /// For an instruction that only moves scalars. Says whether it is one.
    fn rearrange(&mut self, e: &Emitter, instruction: &Instruction, result: Value) -> bool {
        let count = self.program.ty(result.ty).scalars;
        match instruction.view() {
            View::CopyValue(view::CopyValue { source })
            | View::SampledImage(view::SampledImage { image: source, .. })
            | View::ImageOf(view::ImageOf { sampled_image: source }) => {
                let from = self.value(e.shader, source);
                self.copy(result.first, from);
            }
            View::Extract(extract) => {
                let from = self.part_of(e.shader, extract.composite, extract.indices).first;
                self.step(Step::Copy(Move { to: result.first, from, count }));
            }
            View::Insert(insert) => {
                let (whole, part) =
                    (self.value(e.shader, insert.composite), self.value(e.shader, insert.part));
                let before = self.part_of(e.shader, insert.composite, insert.indices).first - whole.first;
                self.copy(result.first, whole);
                self.copy(result.first + before, part);
            }
            View::Construct(view::Construct { parts }) if self.program.length(result.ty) > 0 => {
                let mut to = result.first;
                for &part in parts {
                    let from = self.value(e.shader, part);
                    self.copy(to, from);
                    to += self.program.ty(from.ty).scalars;
                }
            }
            View::Shuffle(shuffle) => {
                let both = [shuffle.first, shuffle.second].map(|id| self.registers(e.shader, id)).concat();
                for (to, &component) in (result.first..).zip(shuffle.components) {
                    match both.get(component as usize).filter(|_| component != UNDEFINED) {
                        Some(&from) => self.step(Step::Copy(Move { to, from, count: 1 })),
                        None => self.step(Step::Compute { to, from: Vec::new() }),
                    }
                }
            }
            _ => return false,
        }
        true
    }

    /// An opaque value stands for all its parts.
    fn part_of(&mut self, shader: &Shader, composite: Id, indices: &[u32]) -> Value {
        let whole = self.value(shader, composite);
        indices.iter().fold(whole, |value, &index| {
            let part =
                self.program.part(value.ty, index.into()).filter(|_| index < self.program.length(value.ty));
            part.map_or(value, |(ty, _, before)| Value { first: value.first + before as u32, ty })
        })
    }

    /// Whether a choice between two values only turns a boolean into a number.
    fn is_a_cast(&self, shader: &Shader, then: Id, otherwise: Id) -> bool {
        let is_all = |id: Id, number: f64| {
            let both = shader.types().shape_of(id).zip(self.constants.components(id));
            both.is_some_and(|((scalar, _), all)| {
                all.iter().all(|&bits| scalar.number(bits).to_f64() == number)
            })
        };
        is_all(then, 1.0) && is_all(otherwise, 0.0)
    }

    /// For an instruction that takes one of its operands by a value. Says whether it is one.
    fn choose(&mut self, e: &mut Emitter, instruction: &Instruction, result: Value) -> bool {
        let count = self.program.ty(result.ty).scalars;
        match (instruction.op(), &Vec::from_iter(instruction.ids())[..]) {
            (Op::Select, &[_, then, otherwise]) if self.is_a_cast(e.shader, then, otherwise) => return false,
            (Op::Select, &[condition, then, otherwise]) => {
                let conditions = self.take(e, condition);
                let options = [otherwise, then].map(|id| self.value(e.shader, id).first);
                let each = if self.program.ty(conditions.ty).scalars == 1 { count } else { 1 };
                for (index, at) in self.program.registers_of(conditions).zip(0..) {
                    let options = options.map(|first| first + at).to_vec();
                    self.step(Step::Choose { to: result.first + at, index, options, count: each });
                }
            }
            (Op::VectorExtractDynamic, &[vector, index]) => {
                let (index, options) = (self.take(e, index).first, self.registers(e.shader, vector));
                self.step(Step::Choose { to: result.first, index, options, count });
            }
            (Op::VectorInsertDynamic, &[vector, part, index]) => {
                let (index, whole) = (self.take(e, index).first, self.value(e.shader, vector));
                let from = self.value(e.shader, part).first;
                self.copy(result.first, whole);
                self.step(Step::Insert { to: result.first, index, from, count });
            }
            _ => return false,
        }
        true
    }
}

/// For each of a result's `count` scalars. A matrix has its columns one after the other.
fn sources(
    shader: &Shader,
    instruction: &Instruction,
    operands: &[Vec<Register>],
    count: usize,
) -> Vec<Vec<Register>> {
    let rows_of = |matrix: Id| {
        shader.types().shape(shader.types().child(matrix, 0)).map_or(1, |(_, rows)| rows as usize)
    };
    let row = |matrix: &[Register], rows: usize, index: usize| {
        Vec::from_iter(matrix.iter().skip(index).step_by(rows).copied())
    };
    let column = |matrix: &[Register], columns: usize, index: usize| {
        matrix.chunks((matrix.len() / columns).max(1)).nth(index).unwrap_or_default().to_vec()
    };
    let at = |operand: &[Register], index: usize| Vec::from_iter(operand.get(index).copied());
    let (rows, math) = (rows_of(instruction.ty), math_of(shader, instruction));
    let of_scalar = |index: usize| match (instruction.op(), math, operands) {
        (Op::MatrixTimesVector, _, [matrix, vector]) => [row(matrix, count, index), vector.clone()].concat(),
        (Op::VectorTimesMatrix, _, [vector, matrix]) => {
            [vector.clone(), column(matrix, count, index)].concat()
        }
        (Op::MatrixTimesMatrix, _, [left, right]) => {
            [row(left, rows, index % rows), column(right, count / rows, index / rows)].concat()
        }
        (Op::OuterProduct, _, [left, right]) => [at(left, index % rows), at(right, index / rows)].concat(),
        (Op::Transpose, _, [matrix]) => at(matrix, index % rows * (count / rows) + index / rows),
        (_, Some(MathOp::Cross), [left, right]) => [left, right]
            .iter()
            .flat_map(|side| [1, 2].map(|next| at(side, (index + next) % 3)))
            .flatten()
            .collect(),
        _ if is_by_component(instruction, math) => {
            operands.iter().flat_map(|operand| share(operand, index, count, instruction.op())).collect()
        }
        _ => operands.concat(),
    };
    (0..count).map(of_scalar).collect()
}

/// What one of `count` results takes of an operand that may be longer or shorter.
fn share(operand: &[Register], index: usize, count: usize, op: Op) -> Vec<Register> {
    match operand.len() {
        0 => Vec::new(),
        length if length > count => operand.chunks(length / count).nth(index).unwrap_or_default().to_vec(),
        length if op == Op::Bitcast => vec![operand[index * length / count]],
        // A scalar serves every component, and a result of two vectors has each component twice.
        length => vec![operand[index % length]],
    }
}

fn is_by_component(instruction: &Instruction, math: Option<MathOp>) -> bool {
    use MathOp::*;
    match math {
        Some(Determinant | MatrixInverse | Normalize | FaceForward | Reflect | Refract) => false,
        Some(_) => true,
        None => instruction.is_arithmetic() || view::Call::of(instruction).is_some(),
    }
}
