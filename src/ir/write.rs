//! Writes a shader as SPIR-V words.

use super::{Section, Shader};
use crate::spirv::{Id, Instruction, Op, string_words};

/// The private instruction set that carries intrinsics. No driver knows it.
pub const INTRINSIC_SET: &str = "vkprintf.intrinsics";
pub const METADATA_PREFIX: &str = "vkprintf.metadata=";

impl Shader {
    /// The module's words. If the builder added printf or abort calls, the words are for
    /// [`instrument`](crate::instrument), not yet for a driver.
    pub fn to_words(&self) -> Vec<u32> {
        self.write(None)
    }

    /// As [`Self::to_words`], with the name, label and `internal` flag as well.
    pub(crate) fn serialize(&self) -> Vec<u32> {
        let metadata = serde_json::json!([self.name, self.label, self.internal]);
        self.write(Some(Instruction::new(
            Op::SourceExtension,
            &string_words(format!("{METADATA_PREFIX}{metadata}")),
        )))
    }

    fn write(&self, metadata: Option<Instruction>) -> Vec<u32> {
        let mut header = self.header;
        let set = Id(header.bound);
        let import = self.instructions().any(|instruction| instruction.intrinsic().is_some()).then(|| {
            header.bound += 1;
            Instruction::with_result(Op::ExtInstImport, Id::NONE, set, &string_words(INTRINSIC_SET))
        });
        let mut words = header.words();
        let mut write =
            |instructions: &[Instruction]| instructions.iter().for_each(|one| one.write(set, &mut words));
        for (index, section) in self.sections().iter().enumerate() {
            write(section);
            if index == Section::Imports as usize {
                write(import.as_slice());
            } else if index == Section::Strings as usize {
                write(metadata.as_slice());
            }
        }
        for function in &self.functions {
            write(std::slice::from_ref(&function.definition));
            write(&function.parameters);
            for block in &function.blocks {
                write(&[Instruction::with_result(Op::Label, Id::NONE, block.label, &[])]);
                write(&block.body);
                write(&block.trailing);
            }
            write(&[Instruction::new(Op::FunctionEnd, &[])]);
            write(&function.trailing);
        }
        words
    }
}
