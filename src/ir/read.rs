//! Arranges a module's instructions in sections, functions and blocks, keeping every one in its place.

use super::shader::Section;
use super::{Block, Function, Shader};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::spirv::{self, Header, INTRINSIC_SET, Id, Instruction, Op, view};

impl Shader {
    /// Reads a module of SPIR-V 1.0 to 1.6. [`Self::to_words`] gives the same words back.
    pub fn from_words(words: &[u32]) -> Result<Self> {
        let mut reader = ModuleReader::new(Header::read(words)?);
        let bound = reader.header.bound.max(1);
        for next in spirv::instructions(words) {
            let (offset, instruction) = next?;
            let (opcode, result) = (instruction.opcode, instruction.result);
            ensure!(
                result.0 < bound,
                Malformed,
                "{opcode} {result} at offset {offset} is past the module's id bound"
            );
            reader.place(instruction).map_err(|OutOfPlace| {
                error!(Malformed, "{opcode} at offset {offset} of the SPIR-V module is out of place")
            })?;
        }
        ensure!(reader.open.is_none(), Malformed, "the SPIR-V module is cut short inside a function");
        reader.enter(Section::Declarations);
        Ok(Self::from_sections(reader.header, reader.sections, reader.functions))
    }

    /// Reads the bytes of a `.spv` file of either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_words(&spirv::words_from_bytes(bytes)?)
    }

    /// A copy made by writing the words and reading them again, so with every derived table built anew.
    /// What words cannot hold is carried over.
    pub(crate) fn reread(&self) -> Result<Self> {
        let mut copy = Self::from_words(&self.to_words())?;
        copy.functions.set_origins(self.functions.instructions().map(|original| original.origin));
        Ok(Self { name: self.name.clone(), label: self.label.clone(), internal: self.internal, ..copy })
    }
}

struct OutOfPlace;

struct ModuleReader {
    header: Header,
    sections: [Vec<Instruction>; Section::COUNT],
    section: Section,
    /// Unknown opcodes, which join the section of the next known one: what passes append then never
    /// lands after an instruction of a later section.
    unplaced: Vec<Instruction>,
    functions: Vec<Function>,
    open: Option<Function>,
    intrinsic_set: Option<Id>,
}

impl ModuleReader {
    fn new(header: Header) -> Self {
        Self {
            header,
            sections: Default::default(),
            section: Section::Capabilities,
            unplaced: Vec::new(),
            functions: Vec::new(),
            open: None,
            intrinsic_set: None,
        }
    }

    /// Sections only advance, so an instruction that comes too late stays where it stood, for the
    /// validator to name.
    fn enter(&mut self, section: Section) {
        self.section = self.section.max(section);
        self.sections[self.section as usize].append(&mut self.unplaced);
    }

    fn place(&mut self, mut instruction: Instruction) -> Result<(), OutOfPlace> {
        if view::Extended::of(&instruction).is_some_and(|call| Some(call.set) == self.intrinsic_set) {
            instruction = instruction.into_intrinsic().ok_or(OutOfPlace)?;
        }
        match (instruction.op(), &mut self.open) {
            (Op::Function, None) => self.open = Some(Function::new(instruction)),
            (Op::FunctionEnd, Some(_)) if !instruction.has_operands() => {
                self.functions.extend(self.open.take())
            }
            (Op::Label, Some(function)) if !instruction.has_operands() => {
                function.blocks.push(Block::new(instruction.result, Vec::new()));
            }
            (Op::Function | Op::FunctionEnd | Op::Label, _) => return Err(OutOfPlace),
            (_, Some(function)) => place_in_function(function, instruction),
            (_, None) => self.place_outside_functions(instruction),
        }
        Ok(())
    }

    fn place_outside_functions(&mut self, instruction: Instruction) {
        if let Some(function) = self.functions.last_mut() {
            function.trailing.push(instruction);
        } else if instruction.is_opaque() {
            self.unplaced.push(instruction);
        } else if view::Import::of(&instruction).is_some_and(|set| set.name == INTRINSIC_SET) {
            self.intrinsic_set = Some(instruction.result);
            // The writer borrowed the last id for this import.
            if instruction.result.0 + 1 == self.header.bound {
                self.header.bound -= 1;
            }
        } else {
            if instruction.op() == Op::MemoryModel {
                // It must stay the first of its section.
                self.enter(self.section);
            }
            self.enter(Section::of(instruction.op()));
            self.sections[self.section as usize].push(instruction);
        }
    }
}

fn place_in_function(function: &mut Function, instruction: Instruction) {
    match function.blocks.last_mut() {
        None => function.head.push(instruction),
        Some(block) if block.body.last().is_some_and(Instruction::is_terminator) => {
            block.trailing.push(instruction);
        }
        Some(block) => block.body.push(instruction),
    }
}
