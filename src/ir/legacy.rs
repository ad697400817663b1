//! The former surface of `Shader` and `Emitter`, for passes that have not moved to parts and views yet.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashSet;

use super::Shader;
use super::analysis::CallGraph;
use super::emit::Emitter;
use super::printf::{self, Call, Unfit};
use super::shader::Section;
use crate::Result;
use crate::format::{ArgType, Part, Scalar};
use crate::spirv::{Id, Instruction, Opcode, view};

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

impl Emitter<'_> {
    pub fn raw_value(&mut self, opcode: impl Into<Opcode>, ty: Id, operands: &[u32]) -> Id {
        let result = self.fresh_id();
        self.push(Instruction::with_result(opcode, ty, result, operands));
        result
    }

    pub fn raw_effect(&mut self, opcode: impl Into<Opcode>, operands: &[u32]) {
        self.push(Instruction::new(opcode, operands));
    }

    pub fn raw_typed(
        &mut self,
        opcode: impl Into<Opcode>,
        scalar: Scalar,
        count: u32,
        operands: &[u32],
    ) -> Id {
        let ty = self.declare().vector_type(scalar, count);
        self.raw_value(opcode, ty, operands)
    }
}

impl Shader {
    pub(crate) fn section(&self, wanted: Section) -> &[Instruction] {
        self.sections()[wanted as usize].1
    }

    pub(crate) fn raw_declare(&mut self, opcode: impl Into<Opcode>, ty: Id, operands: &[u32]) -> Id {
        self.declare().value(ty, Instruction::new(opcode, operands))
    }

    pub(crate) fn functions_reaching(&self, test: impl Fn(&Instruction) -> bool) -> FxHashSet<Id> {
        CallGraph::new(self).reaching(self, test)
    }

    pub(crate) fn record_part(&self, ty: Id) -> Option<Part> {
        printf::record_part(self.types(), ty)
    }

    pub(crate) fn arg_type(&self, ty: Id) -> Result<ArgType, Unfit> {
        printf::arg_type(self.types(), ty)
    }

    pub(crate) fn describe_call(&self, call: &Instruction) -> Result<Call> {
        Call::describe(self, view::Print::of(call).expect("a printf or an abort"))
    }
}

impl view::Encode for Instruction {
    fn encode(self, operands: &mut smallvec::SmallVec<[u32; 4]>) -> Opcode {
        *operands = self.operands;
        self.opcode
    }
}
