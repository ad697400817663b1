//! Arranges a module's instructions in sections, functions and blocks, keeping every one in its place.

use super::write::{INTRINSIC_SET, METADATA_PREFIX};
use super::{Block, Function, Section, Shader};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::spirv::{self, Header, Id, Instruction, Intrinsic, Op};

impl Shader {
    /// Reads a module of SPIR-V 1.0 to 1.6. [`Self::to_words`] gives the same words back.
    pub fn from_words(words: &[u32]) -> Result<Self> {
        let mut reader = Reader::new(Header::read(words)?);
        let bound = reader.header.bound.max(1);
        for next in spirv::instructions(words) {
            let (offset, instruction) = next?;
            let (opcode, result) = (instruction.opcode, instruction.result);
            ensure!(
                result.0 < bound,
                Malformed,
                "{opcode} {result} at offset {offset} is past the module's id bound"
            );
            let misplaced =
                || error!(Malformed, "{opcode} at offset {offset} of the SPIR-V module is out of place");
            reader.place(instruction).ok_or_else(misplaced)?;
        }
        ensure!(reader.open.is_none(), Malformed, "the SPIR-V module is cut short inside a function");
        reader.enter(Section::Globals);
        Ok(Self::from_parts(reader.header, reader.sections, reader.functions))
    }

    /// Reads the bytes of a `.spv` file of either byte order.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_words(&spirv::words_from_bytes(bytes)?)
    }

    /// Reads what [`Self::serialize`] wrote.
    pub(crate) fn deserialize(words: &[u32]) -> Result<Self> {
        let mut shader = Self::from_words(words)?;
        let note =
            shader.edit_section(Section::Strings, Vec::pop).map(|note| note.text(0)).unwrap_or_default();
        let metadata = note.strip_prefix(METADATA_PREFIX).and_then(|json| serde_json::from_str(json).ok());
        (shader.name, shader.label, shader.internal) =
            metadata.ok_or_else(|| error!(Internal, "the serialized shader has lost its metadata"))?;
        Ok(shader)
    }
}

struct Reader {
    header: Header,
    sections: [Vec<Instruction>; Section::COUNT],
    section: Section,
    /// Unknown opcodes, which join the section of the next known one: what passes append then never
    /// lands after an instruction of a later section.
    unplaced: Vec<Instruction>,
    functions: Vec<Function>,
    open: Option<Function>,
    intrinsic_set: Id,
}

impl Reader {
    fn new(header: Header) -> Self {
        Self {
            header,
            sections: Default::default(),
            section: Section::Capabilities,
            unplaced: Vec::new(),
            functions: Vec::new(),
            open: None,
            intrinsic_set: Id::NONE,
        }
    }

    fn enter(&mut self, section: Section) {
        self.section = self.section.max(section);
        self.sections[self.section as usize].append(&mut self.unplaced);
    }

    fn place(&mut self, mut instruction: Instruction) -> Option<()> {
        if instruction.op() == Op::ExtInst
            && self.intrinsic_set.is_some()
            && instruction.id(0) == self.intrinsic_set
        {
            instruction.opcode = Intrinsic::from_number(instruction.word(1))?.into();
            instruction.operands.drain(..2);
        }
        match (instruction.op(), &mut self.open) {
            (Op::Function, None) => {
                let (parameters, blocks, trailing) = Default::default();
                self.open = Some(Function { definition: instruction, parameters, blocks, trailing });
            }
            (Op::FunctionEnd, Some(_)) if instruction.operands.is_empty() => {
                self.functions.extend(self.open.take())
            }
            (Op::Label, Some(function)) if instruction.operands.is_empty() => {
                function.blocks.push(Block::new(instruction.result));
            }
            (Op::Function | Op::FunctionEnd | Op::Label, _) => return None,
            (_, Some(function)) => match function.blocks.last_mut() {
                None => function.parameters.push(instruction),
                Some(block) if block.body.last().is_some_and(Instruction::is_terminator) => {
                    block.trailing.push(instruction);
                }
                Some(block) => block.body.push(instruction),
            },
            (_, None) => self.place_outside_functions(instruction),
        }
        Some(())
    }

    fn place_outside_functions(&mut self, instruction: Instruction) {
        if let Some(function) = self.functions.last_mut() {
            function.trailing.push(instruction);
        } else if instruction.is_opaque() {
            self.unplaced.push(instruction);
        } else if instruction.op() == Op::ExtInstImport && instruction.text(0) == INTRINSIC_SET {
            // The writer borrowed the last id for this import.
            self.intrinsic_set = instruction.result;
            self.header.bound -= u32::from(self.header.bound.checked_sub(1) == Some(instruction.result.0));
        } else {
            if instruction.op() == Op::MemoryModel {
                // It must stay the first of its section.
                self.enter(self.section);
            }
            self.enter(section_of(instruction.op()));
            self.sections[self.section as usize].push(instruction);
        }
    }
}

pub fn section_of(op: Op) -> Section {
    match op {
        Op::Capability => Section::Capabilities,
        Op::Extension => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel | Op::SamplerImageAddressingModeNV => Section::MemoryModel,
        Op::EntryPoint => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Strings,
        Op::Name | Op::MemberName => Section::Names,
        Op::ModuleProcessed => Section::Processes,
        Op::MemberDecorateIdEXT => Section::Annotations,
        _ if op.is_annotation() => Section::Annotations,
        _ => Section::Globals,
    }
}
