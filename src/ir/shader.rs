//! The shader and its parts, with the look-up tables that keep passes linear in its size.

use rustc_hash::FxHashMap;

use super::id_table::IdTable;
use crate::spirv::{Capability, Decoration, Header, Id, Instruction, Op, Opcode, StorageClass, string_words};

/// The parts of a module before its functions, in the order that SPIR-V requires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Strings,
    Names,
    Processes,
    Annotations,
    Globals,
}

impl Section {
    pub const COUNT: usize = Self::Globals as usize + 1;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub label: Id,
    /// Ends in the terminator.
    pub body: Vec<Instruction>,
    /// Line markers between the terminator and the next block.
    pub trailing: Vec<Instruction>,
}

impl Block {
    pub fn new(label: Id) -> Self {
        Self { label, body: Vec::new(), trailing: Vec::new() }
    }

    /// Where the block's ending starts: its merge instruction, or else its terminator.
    pub fn ending(&self) -> usize {
        let last = self.body.len().saturating_sub(1);
        let before = self.body[..last].iter().rposition(|instruction| !instruction.is_line());
        before.filter(|&index| self.body[index].is_merge()).unwrap_or(last)
    }

    pub fn merge(&self) -> Option<&Instruction> {
        self.body.get(self.ending()).filter(|instruction| instruction.is_merge())
    }

    pub fn loop_merge(&self) -> Option<&Instruction> {
        self.merge().filter(|merge| merge.op() == Op::LoopMerge)
    }

    /// The index after the phis and variables that must open the block.
    pub fn opening(&self) -> usize {
        let last = self.body.iter().rposition(|instruction| {
            matches!(instruction.op(), Op::Phi | Op::Variable | Op::UntypedVariableKHR)
        });
        last.map_or(0, |last| last + 1)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub definition: Instruction,
    /// The parameters, and any line markers among them.
    pub parameters: Vec<Instruction>,
    pub blocks: Vec<Block>,
    /// Debug instructions between this function and the next.
    pub trailing: Vec<Instruction>,
}

impl Function {
    pub fn id(&self) -> Id {
        self.definition.result
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.parameters
            .iter()
            .chain(self.blocks.iter().flat_map(|block| block.body.iter().chain(&block.trailing)))
    }

    pub fn callees(&self) -> impl Iterator<Item = Id> {
        self.instructions().filter(|call| call.op() == Op::FunctionCall).map(|call| call.id(0))
    }
}

/// Derived from the instructions, and kept up to date as they are added.
#[derive(Clone, Debug, Default)]
struct Lookup {
    definitions: IdTable<(Section, u32)>,
    /// Types, constants and strings that may be shared, keyed by the instruction less its result.
    shared: FxHashMap<Instruction, Id>,
    types: IdTable<Id>,
    /// The id bound when the tables were built.
    bound: u32,
}

/// A SPIR-V module in memory, of any stage and with any number of entry points.
///
/// `Display` prints it as readable SSA.
#[derive(Clone, Debug)]
pub struct Shader {
    /// A name for people, shown by the printer.
    pub name: Option<String>,
    /// A second, free-form name, shown by the printer.
    pub label: Option<String>,
    /// Marks a shader that a tool made for its own use. Pass debugging shows it only at level 2.
    pub internal: bool,
    pub(crate) header: Header,
    pub(crate) functions: Vec<Function>,
    sections: [Vec<Instruction>; Section::COUNT],
    lookup: Lookup,
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.label, self.internal) == (&other.name, &other.label, other.internal)
            && (self.header, &self.sections, &self.functions)
                == (other.header, &other.sections, &other.functions)
    }
}

/// Structs and arrays are left out: decorations tell equal ones apart.
fn is_shareable(op: Op) -> bool {
    use Op::*;
    matches!(op, TypeVoid | TypeBool | TypeInt | TypeFloat | TypeVector | TypePointer | TypeFunction)
        || matches!(op, Constant | ConstantTrue | ConstantFalse | ConstantComposite | ConstantNull | Undef)
        || matches!(op, String | ExtInstImport)
}

impl Shader {
    pub(crate) fn from_parts(
        header: Header,
        sections: [Vec<Instruction>; Section::COUNT],
        functions: Vec<Function>,
    ) -> Self {
        let lookup = Lookup::default();
        let mut shader =
            Self { name: None, label: None, internal: false, header, functions, sections, lookup };
        shader.rebuild_lookup();
        shader
    }

    pub(crate) fn section(&self, section: Section) -> &[Instruction] {
        &self.sections[section as usize]
    }

    pub(crate) fn sections(&self) -> &[Vec<Instruction>] {
        &self.sections
    }

    /// Changes a section in any way.
    pub(crate) fn edit_section<T>(
        &mut self,
        section: Section,
        edit: impl FnOnce(&mut Vec<Instruction>) -> T,
    ) -> T {
        let result = edit(&mut self.sections[section as usize]);
        if matches!(section, Section::Imports | Section::Strings | Section::Globals) {
            self.rebuild_lookup();
        }
        result
    }

    /// Removes the instructions that match, wherever they stand, and says whether there were any.
    pub(crate) fn remove_where(&mut self, mut unwanted: impl FnMut(&Instruction) -> bool) -> bool {
        let in_functions = self.functions.iter_mut().flat_map(|function| {
            let in_blocks =
                function.blocks.iter_mut().flat_map(|block| [&mut block.body, &mut block.trailing]);
            in_blocks.chain([&mut function.parameters, &mut function.trailing])
        });
        let mut removed = false;
        for list in self.sections.iter_mut().chain(in_functions) {
            let before = list.len();
            list.retain(|instruction| !unwanted(instruction));
            removed |= list.len() < before;
        }
        if removed {
            self.rebuild_lookup();
        }
        removed
    }

    /// Every instruction but labels and function ends, in the module's order.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.sections.iter().flatten().chain(self.functions.iter().flat_map(|function| {
            std::iter::once(&function.definition).chain(function.instructions()).chain(&function.trailing)
        }))
    }

    pub(crate) fn contains(&self, opcode: impl Into<Opcode>) -> bool {
        let opcode = opcode.into();
        self.instructions().any(|instruction| instruction.opcode == opcode)
    }

    /// The definition of a type, constant, global variable, string or import.
    pub(crate) fn global(&self, id: Id) -> Option<&Instruction> {
        self.lookup.definitions.get(id).map(|(section, index)| &self.section(section)[index as usize])
    }

    pub(crate) fn type_of(&self, value: Id) -> Id {
        self.lookup.types.get(value).unwrap_or_default()
    }

    pub(crate) fn note_type(&mut self, value: Id, ty: Id) {
        self.lookup.types.insert(value, ty);
    }

    pub(crate) fn fresh_id(&mut self) -> Id {
        self.header.bound += 1;
        Id(self.header.bound - 1)
    }

    pub(crate) fn append(&mut self, section: Section, instruction: Instruction) {
        let list = &mut self.sections[section as usize];
        self.lookup.note(section, list.len(), &instruction);
        list.push(instruction);
    }

    /// Adds a type, constant, variable, string or import, unless an equal one can be shared.
    pub(crate) fn declare(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let mut instruction = Instruction::with_result(op, ty, Id::NONE, operands);
        if let Some(&shared) = self.lookup.shared.get(&instruction) {
            return shared;
        }
        let result = self.fresh_id();
        instruction.result = result;
        let section = match op {
            Op::String => Section::Strings,
            Op::ExtInstImport => Section::Imports,
            _ => Section::Globals,
        };
        self.append(section, instruction);
        result
    }

    pub(crate) fn global_variable(&mut self, class: StorageClass, ty: Id, initial: Option<Id>) -> Id {
        let pointer = self.pointer_type(class, ty);
        let operands: Vec<u32> = std::iter::once(class as u32).chain(initial.map(|id| id.0)).collect();
        self.declare(Op::Variable, pointer, &operands)
    }

    pub(crate) fn string(&mut self, text: impl AsRef<[u8]>) -> Id {
        self.declare(Op::String, Id::NONE, &string_words(text))
    }

    pub(crate) fn string_bytes(&self, id: Id) -> Option<Vec<u8>> {
        self.global(id).filter(|string| string.op() == Op::String).map(|string| string.bytes(0))
    }

    /// The imported instruction sets whose name passes the test.
    pub(crate) fn imports(&self, test: impl Fn(&str) -> bool) -> Vec<Id> {
        self.section(Section::Imports).iter().filter(|set| test(&set.text(0))).map(|set| set.result).collect()
    }

    pub(crate) fn has_capability(&self, capability: Capability) -> bool {
        self.section(Section::Capabilities).iter().any(|declared| declared.word(0) == capability as u32)
    }

    pub(crate) fn require_capability(&mut self, capability: Capability) {
        if !self.has_capability(capability) {
            self.append(Section::Capabilities, Instruction::new(Op::Capability, &[capability as u32]));
        }
    }

    pub(crate) fn require_extension(&mut self, name: &str) {
        let extension = Instruction::new(Op::Extension, &string_words(name));
        if !self.section(Section::Extensions).contains(&extension) {
            self.append(Section::Extensions, extension);
        }
    }

    pub(crate) fn decorate(&mut self, target: Id, decoration: Decoration, values: &[u32]) {
        let operands = [&[target.0, decoration as u32], values].concat();
        self.append(Section::Annotations, Instruction::new(Op::Decorate, &operands));
    }

    /// Adds a block that holds one runtime array of 32-bit `element`s, and returns its type.
    pub(crate) fn array_block_type(&mut self, element: Id) -> Id {
        let array = self.declare(Op::TypeRuntimeArray, Id::NONE, &[element.0]);
        let block = self.declare(Op::TypeStruct, Id::NONE, &[array.0]);
        self.decorate(array, Decoration::ArrayStride, &[4]);
        self.decorate(block, Decoration::Block, &[]);
        let offset = [block.0, 0, Decoration::Offset as u32, 0];
        self.append(Section::Annotations, Instruction::new(Op::MemberDecorate, &offset));
        block
    }

    pub(crate) fn set_name(&mut self, target: Id, name: &str) {
        self.append(
            Section::Names,
            Instruction::new(Op::Name, &[vec![target.0], string_words(name)].concat()),
        );
    }

    fn rebuild_lookup(&mut self) {
        let mut lookup = Lookup { bound: self.header.bound, ..Lookup::default() };
        for section in [Section::Imports, Section::Strings, Section::Globals] {
            for (index, instruction) in self.section(section).iter().enumerate() {
                lookup.note(section, index, instruction);
            }
        }
        for instruction in self.functions.iter().flat_map(Function::instructions) {
            lookup.note_value(instruction);
        }
        self.lookup = lookup;
    }
}

impl Lookup {
    fn note(&mut self, section: Section, index: usize, instruction: &Instruction) {
        if instruction.result.is_some() {
            self.definitions.insert(instruction.result, (section, index as u32));
        }
        if is_shareable(instruction.op()) {
            self.shared
                .entry(Instruction { result: Id::NONE, ..instruction.clone() })
                .or_insert(instruction.result);
        }
        self.note_value(instruction);
    }

    fn note_value(&mut self, instruction: &Instruction) {
        if instruction.ty.is_some() {
            self.types.insert(instruction.result, instruction.ty);
        } else if instruction.is_opaque()
            && self.definitions.get(instruction.id(0)).is_some()
            && instruction.id(1).0 < self.bound
        {
            // Every instruction with a value starts with its type and result, so one from a later
            // grammar can still be printed.
            let value = instruction.id(1);
            self.types.insert(value, self.types.get(value).unwrap_or(instruction.id(0)));
        }
    }
}
