//! One instruction: an opcode, a type, a result and uninterpreted operand words.

use std::fmt;
use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use super::view::{Encode, Extended, View};
use super::{Op, abort};

/// A SPIR-V id. Zero, which no module may use, stands for "none".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Id(pub u32);

impl Id {
    pub const NONE: Self = Self(0);

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// The operations that the IR has beside SPIR-V's own. Each has a type and a result. The numbers
/// are their opcodes in the private instruction set that carries them through serialization.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// See [`Print`](super::view::Print). Gives 0, or -1 if the message was dropped.
    Printf = 1,
    /// As `Printf`, but records the abort and then halts.
    PrintfAbort = 2,
    /// Ends the invocation, from any call depth.
    Halt = 3,
    /// The log's address, as two words.
    LoadPrintfBufferAddress = 4,
    /// The size in bytes of the log's whole buffer.
    LoadPrintfBufferSize = 5,
    /// Whether any invocation has aborted.
    LoadPrintfAborted = 6,
    /// Inside a program: the word that names the command.
    LoadCommand = 7,
}

impl Intrinsic {
    const NAMES: [(Self, &'static str); 7] = [
        (Self::Printf, "printf"),
        (Self::PrintfAbort, "printf_abort"),
        (Self::Halt, "halt"),
        (Self::LoadPrintfBufferAddress, "load_printf_buffer_address"),
        (Self::LoadPrintfBufferSize, "load_printf_buffer_size"),
        (Self::LoadPrintfAborted, "load_printf_aborted"),
        (Self::LoadCommand, "load_command"),
    ];

    pub fn from_number(number: u32) -> Option<Self> {
        Self::NAMES.get(number.checked_sub(1)? as usize).map(|(intrinsic, _)| *intrinsic)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize - 1].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Core(Op),
    Intrinsic(Intrinsic),
    /// An opcode that rspirv's grammar lacks.
    Other(u16),
}

impl From<Op> for Opcode {
    fn from(op: Op) -> Self {
        Self::Core(op)
    }
}

impl From<Intrinsic> for Opcode {
    fn from(intrinsic: Intrinsic) -> Self {
        Self::Intrinsic(intrinsic)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Core(op) => write!(f, "Op{op:?}"),
            Self::Intrinsic(intrinsic) => f.write_str(intrinsic.name()),
            abort::ABORT => f.write_str("OpAbortKHR"),
            abort::CONSTANT_DATA => f.write_str("OpConstantDataKHR"),
            abort::SPEC_CONSTANT_DATA => f.write_str("OpSpecConstantDataKHR"),
            Self::Other(number) => write!(f, "Op{number}"),
        }
    }
}

/// Who wrote an instruction. Passes that observe the author's code leave generated code alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It was read from a module or made with the public builder, or it stands for one that was.
    Author,
    /// A pass made it. Every new instruction starts so.
    Generated,
}

pub type Words = SmallVec<[u32; 6]>;

/// Its operands are private: outside this module they are read and written through [views](super::view).
#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub ty: Id,
    pub result: Id,
    /// It counts only inside functions, and is no part of equality.
    pub origin: Origin,
    pub(super) operands: Words,
}

impl PartialEq for Instruction {
    fn eq(&self, other: &Self) -> bool {
        self.meaning() == other.meaning()
    }
}

impl Eq for Instruction {}

impl Hash for Instruction {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.meaning().hash(state);
    }
}

impl Instruction {
    fn meaning(&self) -> (Opcode, Id, Id, &[u32]) {
        (self.opcode, self.ty, self.result, &self.operands)
    }

    /// Equal for two that do the same.
    pub fn but_for_result(&self) -> impl Eq + Hash {
        (self.opcode, self.ty, &self.operands[..])
    }

    /// An instruction with no result.
    pub fn effect(view: impl Encode) -> Self {
        Self::value(Id::NONE, Id::NONE, view)
    }

    pub fn value(ty: Id, result: Id, view: impl Encode) -> Self {
        let mut operands = Words::new();
        let opcode = view.encode(&mut operands);
        Self { opcode, ty, result, origin: Origin::Generated, operands }
    }

    /// Replaces the opcode and the operands.
    pub fn set(&mut self, view: impl Encode) {
        self.operands.clear();
        self.opcode = view.encode(&mut self.operands);
    }

    /// A new instruction that does the same, with another result.
    pub fn copy_as(&self, result: Id) -> Self {
        Self { result, origin: Origin::Generated, ..self.clone() }
    }

    /// The core opcode, for matching; `Nop` for any other.
    pub fn op(&self) -> Op {
        if let Opcode::Core(op) = self.opcode { op } else { Op::Nop }
    }

    pub fn intrinsic(&self) -> Option<Intrinsic> {
        if let Opcode::Intrinsic(intrinsic) = self.opcode { Some(intrinsic) } else { None }
    }

    pub fn is_generated(&self) -> bool {
        self.origin == Origin::Generated
    }

    pub fn has_operands(&self) -> bool {
        !self.operands.is_empty()
    }

    /// The id that a name or a decoration is for.
    pub fn annotated(&self) -> Option<Id> {
        match self.view() {
            View::Name(name) => Some(name.target),
            View::MemberName(name) => Some(name.ty),
            View::Decorate(decoration) => Some(decoration.target),
            View::MemberDecorate(decoration) => Some(decoration.ty),
            View::DecorateString(decoration) => Some(decoration.target),
            _ => None,
        }
    }

    /// Whether it is an instruction of one of these imported sets.
    pub fn is_of_set(&self, sets: &[Id]) -> bool {
        Extended::of(self).is_some_and(|call| sets.contains(&call.set))
    }

    /// Whether it only computes a value from values: the specification's composite, conversion,
    /// arithmetic, relational and bit instructions, which it numbers in two runs.
    pub fn is_arithmetic(&self) -> bool {
        self.is_between(Op::VectorExtractDynamic, Op::Transpose)
            || self.is_between(Op::ConvertFToU, Op::BitCount)
    }

    pub fn is_subgroup_operation(&self) -> bool {
        self.is_between(Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap)
    }

    pub fn is_derivative(&self) -> bool {
        self.is_between(Op::DPdx, Op::FwidthCoarse)
    }

    /// Whether it makes, samples, reads, writes or asks about an image.
    pub fn is_of_an_image(&self) -> bool {
        self.is_between(Op::SampledImage, Op::ImageQuerySamples)
    }

    fn is_between(&self, first: Op, last: Op) -> bool {
        (first as u32..=last as u32).contains(&(self.op() as u32))
    }

    pub fn is_line(&self) -> bool {
        matches!(self.op(), Op::Line | Op::NoLine)
    }

    /// Whether it must stand at the start of its block.
    pub fn opens_block(&self) -> bool {
        matches!(self.op(), Op::Phi | Op::Variable | Op::UntypedVariableKHR)
    }

    pub fn is_merge(&self) -> bool {
        matches!(self.op(), Op::SelectionMerge | Op::LoopMerge)
    }

    pub fn is_terminator(&self) -> bool {
        self.opcode == abort::ABORT
            || matches!(
                self.op(),
                Op::Branch
                    | Op::BranchConditional
                    | Op::Switch
                    | Op::Return
                    | Op::ReturnValue
                    | Op::Kill
                    | Op::Unreachable
                    | Op::TerminateInvocation
                    | Op::IgnoreIntersectionKHR
                    | Op::TerminateRayKHR
                    | Op::EmitMeshTasksEXT
            )
    }

    /// Whether an operand may be a function: that of a call, or a callback, as some extensions take.
    pub fn may_name_a_function(&self) -> bool {
        const FIRST_EXTENSION_OPCODE: u32 = 4096;
        self.op() == Op::FunctionCall || self.op() as u32 >= FIRST_EXTENSION_OPCODE
    }

    /// Whether nothing is known of the operands, not even which is the result.
    pub fn is_opaque(&self) -> bool {
        matches!(self.opcode, Opcode::Other(_)) && self.opcode != abort::ABORT && !self.result.is_some()
    }

    /// Of an opaque instruction: its first two words, where any that gives a value has these.
    pub fn presumed_type_and_result(&self) -> Option<[Id; 2]> {
        let word = |index: usize| self.operands.get(index).copied().map_or(Id::NONE, Id);
        self.is_opaque().then(|| [word(0), word(1)])
    }
}
