//! Writes instructions and structured control flow into a function.
//!
//! This is the passes' own builder: it works on bare ids and trusts its caller with types.

use std::ops::{Deref, DerefMut};

use super::{Block, Function, Shader};
use crate::format::Scalar;
use crate::spirv::{Id, Instruction, Intrinsic, Op, Opcode, StorageClass};

/// An id, or a `u32` that becomes a constant.
pub trait IntoId: Copy {
    fn into_id(self, shader: &mut Shader) -> Id;
}

impl IntoId for Id {
    fn into_id(self, _: &mut Shader) -> Id {
        self
    }
}

impl IntoId for u32 {
    fn into_id(self, shader: &mut Shader) -> Id {
        shader.const_u32(self)
    }
}

/// A file's `OpString`, or none, and a line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Line {
    pub file: Id,
    pub number: u32,
}

/// An `if` that is still open.
pub struct OpenIf {
    otherwise: Id,
    merge: Id,
    /// The block that the first arm ended in, once it has.
    then_end: Option<Id>,
}

/// The last blocks of an `if`'s two arms, for phis.
#[derive(Clone, Copy)]
pub struct Arms(Id, Id);

pub struct Emitter<'a> {
    shader: &'a mut Shader,
    /// The source line that new printf calls are given.
    pub line: Line,
    pub(super) finished: Vec<Block>,
    pub(super) current: Block,
    /// New local variables, which go to the first block at the end.
    pub(super) variables: Vec<Instruction>,
    /// The local variables that the function had.
    pub(super) entry_variables: Vec<Id>,
}

impl Deref for Emitter<'_> {
    type Target = Shader;

    fn deref(&self) -> &Shader {
        self.shader
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Shader {
        self.shader
    }
}

impl Shader {
    /// Adds a function. `body` is given the parameters and returns the result, if there is one.
    pub(crate) fn add_function(
        &mut self,
        name: &str,
        returns: Option<Scalar>,
        parameter_types: &[Id],
        body: impl FnOnce(&mut Emitter, &[Id]) -> Id,
    ) -> Id {
        let result_type = match returns {
            Some(scalar) => self.scalar_type(scalar),
            None => self.void_type(),
        };
        let signature: Vec<u32> = [result_type].iter().chain(parameter_types).map(|ty| ty.0).collect();
        let signature = self.declare(Op::TypeFunction, Id::NONE, &signature);
        let definition =
            Instruction::with_result(Op::Function, result_type, self.fresh_id(), &[0, signature.0]);
        let mut parameter =
            |&ty: &Id| Instruction::with_result(Op::FunctionParameter, ty, self.fresh_id(), &[]);
        let parameters: Vec<Instruction> = parameter_types.iter().map(&mut parameter).collect();
        parameters.iter().chain([&definition]).for_each(|value| self.note_type(value.result, value.ty));

        let entry = self.fresh_id();
        let mut emitter = Emitter::new(self, entry);
        let result =
            body(&mut emitter, &parameters.iter().map(|parameter| parameter.result).collect::<Vec<_>>());
        emitter.push(match returns {
            Some(_) => Instruction::new(Op::ReturnValue, &[result.0]),
            None => Instruction::new(Op::Return, &[]),
        });
        emitter.start_block(Id::NONE);
        let (id, blocks) = (definition.result, emitter.finished);
        self.set_name(id, name);
        self.functions.push(Function { definition, parameters, blocks, trailing: Vec::new() });
        id
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn new(shader: &'a mut Shader, label: Id) -> Self {
        let (line, finished, variables, entry_variables) = Default::default();
        Self { shader, line, finished, current: Block::new(label), variables, entry_variables }
    }

    pub fn push(&mut self, instruction: Instruction) {
        if instruction.ty.is_some() {
            self.note_type(instruction.result, instruction.ty);
        }
        if instruction.op() == Op::Variable {
            self.entry_variables.push(instruction.result);
        }
        self.current.body.push(instruction);
    }

    pub fn value(&mut self, opcode: impl Into<Opcode>, ty: Id, operands: &[u32]) -> Id {
        let result = self.fresh_id();
        self.push(Instruction::with_result(opcode, ty, result, operands));
        result
    }

    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        self.push(Instruction::new(op, operands));
    }

    /// An instruction whose result is a scalar, or a vector of `count`.
    pub fn typed(&mut self, opcode: impl Into<Opcode>, scalar: Scalar, count: u32, operands: &[u32]) -> Id {
        let ty = self.vector_type(scalar, count);
        self.value(opcode, ty, operands)
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, a: impl IntoId, b: impl IntoId) -> Id {
        let (a, b) = (a.into_id(self), b.into_id(self));
        self.value(op, self.type_of(a), &[a.0, b.0])
    }

    pub fn compare(&mut self, op: Op, a: impl IntoId, b: impl IntoId) -> Id {
        let (a, b) = (a.into_id(self), b.into_id(self));
        self.typed(op, Scalar::Bool, 1, &[a.0, b.0])
    }

    pub fn select(&mut self, condition: Id, then: impl IntoId, otherwise: impl IntoId) -> Id {
        let (then, otherwise) = (then.into_id(self), otherwise.into_id(self));
        self.value(Op::Select, self.type_of(then), &[condition.0, then.0, otherwise.0])
    }

    pub fn extract(&mut self, composite: Id, index: u32) -> Id {
        let ty = self.child_type(self.type_of(composite), index as usize);
        self.value(Op::CompositeExtract, ty, &[composite.0, index])
    }

    pub fn construct(&mut self, ty: Id, parts: &[Id]) -> Id {
        self.value(Op::CompositeConstruct, ty, &parts.iter().map(|part| part.0).collect::<Vec<_>>())
    }

    pub fn load(&mut self, pointer: Id) -> Id {
        self.value(Op::Load, self.pointee_of(pointer), &[pointer.0])
    }

    pub fn store(&mut self, pointer: Id, value: impl IntoId) {
        let value = value.into_id(self);
        self.effect(Op::Store, &[pointer.0, value.0]);
    }

    /// Calls a function that [`Shader::add_function`] made.
    pub fn call(&mut self, function: Id, arguments: &[Id]) -> Id {
        let operands: Vec<u32> = [function].iter().chain(arguments).map(|id| id.0).collect();
        self.value(Op::FunctionCall, self.type_of(function), &operands)
    }

    pub fn halt(&mut self) {
        let void = self.void_type();
        self.value(Intrinsic::Halt, void, &[]);
    }

    /// Takes back the merge instruction, if one was just pushed.
    pub fn take_merge(&mut self) -> Option<Instruction> {
        self.current.body.pop_if(|last| last.is_merge())
    }

    pub(super) fn local_variable(&mut self, ty: Id) -> Id {
        let (pointer, result) = (self.pointer_type(StorageClass::Function, ty), self.fresh_id());
        self.note_type(result, pointer);
        self.variables.push(Instruction::with_result(
            Op::Variable,
            pointer,
            result,
            &[StorageClass::Function as u32],
        ));
        result
    }

    /// Ends the current block, which must have its terminator, and returns its label.
    pub(super) fn start_block(&mut self, label: Id) -> Id {
        let ended = std::mem::replace(&mut self.current, Block::new(label));
        let ended_label = ended.label;
        self.finished.push(ended);
        ended_label
    }

    /// Branches to `target` and goes on in a block labelled `next`.
    pub(super) fn jump(&mut self, target: Id, next: Id) -> Id {
        self.effect(Op::Branch, &[target.0]);
        self.start_block(next)
    }

    fn fork(&mut self, condition: Id, otherwise: Id, merge: Id) {
        let then = self.fresh_id();
        self.effect(Op::SelectionMerge, &[merge.0, 0]);
        self.effect(Op::BranchConditional, &[condition.0, then.0, otherwise.0]);
        self.start_block(then);
    }

    pub fn push_if(&mut self, condition: Id) -> OpenIf {
        let open = OpenIf { otherwise: self.fresh_id(), merge: self.fresh_id(), then_end: None };
        self.fork(condition, open.otherwise, open.merge);
        open
    }

    /// Starts the second arm, unless it has begun, and returns the block that ended the first.
    pub fn push_else(&mut self, open: &mut OpenIf) -> Id {
        *open.then_end.get_or_insert_with(|| self.jump(open.merge, open.otherwise))
    }

    pub fn pop_if(&mut self, mut open: OpenIf) -> Arms {
        Arms(self.push_else(&mut open), self.jump(open.merge, open.merge))
    }

    /// A phi for the block that `pop_if` began, with the given result id.
    pub fn phi_as(&mut self, result: Id, arms: Arms, then: Id, otherwise: Id) -> Id {
        let operands = [then.0, arms.0.0, otherwise.0, arms.1.0];
        self.push(Instruction::with_result(Op::Phi, self.type_of(then), result, &operands));
        self.current.body.sort_by_key(|instruction| instruction.op() != Op::Phi);
        result
    }

    pub fn if_then(&mut self, condition: Id, then: impl FnOnce(&mut Self)) {
        let merge = self.fresh_id();
        self.fork(condition, merge, merge);
        then(self);
        self.jump(merge, merge);
    }

    pub fn if_else(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self) -> Id,
        otherwise: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let mut open = self.push_if(condition);
        let then = then(self);
        self.push_else(&mut open);
        let otherwise = otherwise(self);
        let (arms, result) = (self.pop_if(open), self.fresh_id());
        self.phi_as(result, arms, then, otherwise)
    }

    /// Leaves by `terminator` when the condition holds.
    pub fn exit_if(&mut self, condition: Id, terminator: Instruction) {
        let merge = self.fresh_id();
        self.fork(condition, merge, merge);
        self.push(terminator);
        self.start_block(merge);
    }
}
