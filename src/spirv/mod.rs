//! Words to instructions and back, typed views of their operands, and look-ups in the grammar.
//!
//! An instruction keeps its raw words, so one that the grammar lacks passes through as it is.

mod field;
pub mod grammar;
mod instruction;
mod stage;
pub mod view;
mod words;

pub use field::string_words;
pub use instruction::{Id, Instruction, Intrinsic, Opcode, Origin};
pub use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel,
    GlslStd450Op as MathOp, GroupOperation, ImageFormat, ImageOperands, LoopControl, MemoryModel,
    MemorySemantics, Op, Scope, SourceLanguage, StorageClass,
};
pub use stage::Stage;
pub use words::{Header, INTRINSIC_SET, head, instructions, no_memory_model, words_from_bytes};

pub const DEBUG_PRINTF_SET: &str = "NonSemantic.DebugPrintf";

/// A version as a module's header states it.
pub const fn version(major: u32, minor: u32) -> u32 {
    major << 16 | minor << 8
}

pub const fn major_and_minor(version: u32) -> (u32, u32) {
    (version >> 16, (version >> 8) & 0xff)
}

/// `SPV_KHR_abort` and `SPV_KHR_constant_data`, which are newer than rspirv's grammar.
pub mod abort {
    use super::Opcode;

    pub const ABORT: Opcode = Opcode::Other(5121);
    pub const CONSTANT_DATA: Opcode = Opcode::Other(5147);
    pub const SPEC_CONSTANT_DATA: Opcode = Opcode::Other(5148);
    pub const CAPABILITIES: [u32; 2] = [5120, 5146];
    pub const EXTENSIONS: [&str; 2] = ["SPV_KHR_abort", "SPV_KHR_constant_data"];
    pub const UTF_ENCODED: u32 = 5145;
}

#[cfg(feature = "frontend")]
pub use words::has_magic;
