//! Writes a shader as SPIR-V words.

use super::Shader;
use super::shader::Section;
use crate::spirv::view::{self, Text};
use crate::spirv::{INTRINSIC_SET, Id, Instruction, Op, string_words};

impl Shader {
    /// The module's words. If the builder added printf or abort calls, the words are for
    /// [`instrument`](crate::instrument), not yet for a driver.
    pub fn to_words(&self) -> Vec<u32> {
        // Intrinsics go out as the instructions of a set, whose import borrows the next id.
        let intrinsic_set = Id(self.ids.bound());
        let has_intrinsics = self.instructions().any(|instruction| instruction.intrinsic().is_some());
        let bound = self.ids.bound() + u32::from(has_intrinsics);

        let mut words = self.preamble.header(bound).words();
        let mut write = |instruction: &Instruction| instruction.write(intrinsic_set, &mut words);
        for (section, instructions) in self.sections() {
            instructions.iter().for_each(&mut write);
            if section == Section::Imports && has_intrinsics {
                let name = string_words(INTRINSIC_SET);
                write(&Instruction::value(Id::NONE, intrinsic_set, view::Import { name: Text::new(&name) }));
            }
        }
        for function in self.functions.iter() {
            write(&function.definition);
            function.head.iter().for_each(&mut write);
            for block in &function.blocks {
                write(&Instruction::value(Id::NONE, block.label, Op::Label));
                block.body.iter().chain(&block.trailing).for_each(&mut write);
            }
            write(&Instruction::effect(Op::FunctionEnd));
            function.trailing.iter().for_each(&mut write);
        }
        words
    }
}
