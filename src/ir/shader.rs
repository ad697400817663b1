//! The shader: its parts, and the few operations that span them all.

use rustc_hash::FxHashSet;

use super::lines::{Line, LineTracker};
use super::parts::{
    Annotations, Constants, Declare, Entries, Function, Functions, Globals, Ids, Preamble, Types,
};
use crate::spirv::{Header, Id, Instruction, Op, Opcode};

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
    Declarations,
}

impl Section {
    pub const COUNT: usize = Self::Declarations as usize + 1;

    /// Where an instruction belongs if it stands before the functions.
    pub fn of(op: Op) -> Self {
        match op {
            Op::Capability => Self::Capabilities,
            Op::Extension => Self::Extensions,
            Op::ExtInstImport => Self::Imports,
            Op::MemoryModel | Op::SamplerImageAddressingModeNV => Self::MemoryModel,
            Op::EntryPoint => Self::EntryPoints,
            Op::ExecutionMode | Op::ExecutionModeId => Self::ExecutionModes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Self::Strings,
            Op::Name | Op::MemberName => Self::Names,
            Op::ModuleProcessed => Self::Processes,
            Op::MemberDecorateIdEXT => Self::Annotations,
            _ if op.is_annotation() => Self::Annotations,
            _ => Self::Declarations,
        }
    }
}

/// A SPIR-V module in memory, of any stage and with any number of entry points.
///
/// `Display` prints it as readable SSA.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    /// A name for people, shown by the printer.
    pub name: Option<String>,
    /// A second, free-form name, shown by the printer.
    pub label: Option<String>,
    /// Marks a shader that a tool made for its own use. Pass debugging shows it only at level 2.
    pub internal: bool,
    pub(crate) ids: Ids,
    pub(crate) preamble: Preamble,
    pub(crate) entries: Entries,
    pub(crate) annotations: Annotations,
    pub(crate) globals: Globals,
    pub(crate) functions: Functions,
}

impl Shader {
    /// `sections` are in the order of [`Section`]. No result id is past the header's bound.
    pub(super) fn from_sections(
        header: Header,
        sections: [Vec<Instruction>; Section::COUNT],
        functions: Vec<Function>,
    ) -> Self {
        let [capabilities, extensions, imports, memory_model, points, modes, rest @ ..] = sections;
        let [strings, names, processes, decorations, declarations] = rest;
        let globals = Globals::new(imports, strings, declarations);
        let functions = Functions::new(functions);
        let mut ids = Ids::new(header.bound);
        for instruction in globals.declarations().iter().chain(functions.instructions()) {
            ids.note(instruction, &globals);
        }
        Self {
            name: None,
            label: None,
            internal: false,
            ids,
            preamble: Preamble::new(header, capabilities, extensions, memory_model),
            entries: Entries::new(points, modes),
            annotations: Annotations::new(names, processes, decorations),
            globals,
            functions,
        }
    }

    pub(super) fn sections(&self) -> [(Section, &[Instruction]); Section::COUNT] {
        let [capabilities, extensions, memory_model] = self.preamble.sections();
        let [points, modes] = self.entries.sections();
        let [names, processes, decorations] = self.annotations.sections();
        let [imports, strings, declarations] = self.globals.sections();
        [
            (Section::Capabilities, capabilities),
            (Section::Extensions, extensions),
            (Section::Imports, imports),
            (Section::MemoryModel, memory_model),
            (Section::EntryPoints, points),
            (Section::ExecutionModes, modes),
            (Section::Strings, strings),
            (Section::Names, names),
            (Section::Processes, processes),
            (Section::Annotations, decorations),
            (Section::Declarations, declarations),
        ]
    }

    pub(crate) fn types(&self) -> Types<'_> {
        Types::new(&self.ids, &self.globals)
    }

    pub(crate) fn constants(&self) -> Constants<'_> {
        Constants::new(self.types(), &self.globals)
    }

    /// Adds types, constants and global variables.
    pub(crate) fn declare(&mut self) -> Declare<'_> {
        Declare::new(&mut self.ids, &mut self.globals)
    }

    /// A new instruction that does the same, with a result of its own if it has one.
    pub(super) fn copy(&mut self, original: &Instruction) -> Instruction {
        let copy = original.copy_as(if original.result.is_some() { self.ids.fresh() } else { Id::NONE });
        self.ids.note(&copy, &self.globals);
        copy
    }

    /// Every instruction but labels and function ends, in the module's order.
    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        let before_functions = self.sections().into_iter().flat_map(|(_, section)| section);
        before_functions.chain(self.functions.instructions())
    }

    /// Whether any function holds such an instruction.
    pub(crate) fn contains(&self, opcode: impl Into<Opcode>) -> bool {
        let opcode = opcode.into();
        self.functions.instructions().any(|instruction| instruction.opcode == opcode)
    }

    /// Removes the instructions that match, wherever they stand, and says whether there were any.
    pub(crate) fn remove_where(&mut self, unwanted: impl Fn(&Instruction) -> bool) -> bool {
        let removals = [
            self.preamble.remove_where(&unwanted),
            self.entries.remove_where(&unwanted),
            self.annotations.remove_where(&unwanted),
            self.globals.remove_where(&unwanted),
            self.functions.remove_where(&unwanted),
        ];
        removals.contains(&true)
    }

    /// Removes the instructions that define these ids, their names and their decorations, and takes
    /// them out of every interface and decoration group. Nothing else may use them.
    pub(crate) fn remove_definitions(&mut self, ids: &FxHashSet<Id>) -> bool {
        let left_an_interface = self.entries.remove_from_interfaces(ids);
        let left_a_group = self.annotations.remove_from_groups(ids);
        let removed = self.remove_where(|one| ids.contains(&one.annotated().unwrap_or(one.result)));
        left_an_interface || left_a_group || removed
    }

    /// Takes out the functions that are not among `kept`. Their names and decorations stay.
    pub(crate) fn take_functions_except(&mut self, kept: &FxHashSet<Id>) -> Vec<Function> {
        let first_line = |shader: &Self, index: usize| LineTracker::at_start_of(shader, index).marked();
        let kept_indices = self.functions.indices_where(|function| kept.contains(&function.id()));
        let first_lines: Vec<Line> = kept_indices.into_iter().map(|index| first_line(self, index)).collect();
        let taken = self.functions.extract_if(|function| !kept.contains(&function.id()));
        // The marker for a function's start stands before it, among what trails another.
        for (index, line) in first_lines.into_iter().enumerate() {
            if first_line(self, index) != line {
                self.functions[index].head.push(line.marker());
            }
        }
        taken
    }
}
