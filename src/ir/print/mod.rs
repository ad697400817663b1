//! Prints a shader for people: its info, its formats, its declarations, then its code as SSA.
//!
//! The text is not a format: nothing reads it back, and it may change.

mod listing;
mod names;

use std::fmt::{self, Formatter, Write};

use rspirv::grammar::OperandKind;
use rustc_hash::FxHashMap;

use super::analysis::{ConstantValues, Flow, usage};
use super::io::Io;
use super::lines::{Line, LineTracker};
use super::parts::{Annotated, ImageType, TypeInfo};
use super::printf::Call;
use super::{Block, Shader, Stage, info};
use crate::format::{IdScheme, Registry};
use crate::spirv::view::{self, Incoming, View};
use crate::spirv::{Decoration, Dim, Id, Instruction, Op};
pub(crate) use listing::Listing;
use names::{Names, enumerant};

const DEEPEST_INDENT: usize = 40;

impl fmt::Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.validate() {
            Ok(()) => self.display_with(&Registry::default()).fmt(f),
            Err(fault) => writeln!(f, "{fault}"),
        }
    }
}

impl Shader {
    /// A valid shader, with the formats that lowering has taken out of its code.
    pub(crate) fn display_with<'a>(&'a self, lowered: &'a Registry) -> impl fmt::Display + 'a {
        Printable { shader: self, lowered }
    }

    /// For a valid shader.
    pub(crate) fn listing(&self) -> Listing {
        Printable { shader: self, lowered: &Registry::default() }.listing()
    }

    /// What stands in for the source of a module that has no lines. None if it has some.
    pub(crate) fn listing_as_source(&self) -> Option<Listing> {
        (!self.has_lines()).then(|| self.listing())
    }
}

struct Printable<'a> {
    shader: &'a Shader,
    lowered: &'a Registry,
}

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.listing().text)
    }
}

impl Printable<'_> {
    fn listing(&self) -> Listing {
        let mut listing = Listing::of(self.shader);
        self.write(&mut listing).expect("a listing takes any text");
        listing
    }

    fn write(&self, f: &mut Listing) -> fmt::Result {
        let shader = self.shader;
        let constants = ConstantValues::new(shader, &FxHashMap::default());
        let io = Io::new(shader, &constants);
        let stored = [("name", shader.name.as_deref()), ("label", shader.label.as_deref())];
        for (field, text) in stored.into_iter().chain([("internal", shader.internal.then_some("true"))]) {
            text.iter().try_for_each(|text| writeln!(f, "{field}: {text}"))?;
        }
        let mut stages = FxHashMap::default();
        for entry in shader.entries.all() {
            for (field, text) in info::gather(shader, &entry, &constants, &io) {
                writeln!(f, "{field}: {text}")?;
            }
            writeln!(f)?;
            stages.extend(usage::functions(shader, &entry).iter().map(|one| (one.id(), entry.stage)));
        }
        self.write_formats(f)?;

        let debug_sets = shader.globals.imports(|name| name.contains("DebugInfo"));
        let printer = IrPrinter { shader, names: Names::new(shader), io, debug_sets };
        shader.globals.declarations().iter().try_for_each(|global| printer.write_global(f, global))?;
        for (index, function) in shader.functions.iter().enumerate() {
            printer.write_function(f, index, stages.get(&function.id()).copied().flatten())?;
        }
        Ok(())
    }

    fn write_formats(&self, f: &mut Listing) -> fmt::Result {
        let mut table = self.lowered.clone();
        for print in self.shader.functions.instructions().filter_map(view::Print::of) {
            if let Err(fault) =
                Call::describe(self.shader, print).and_then(|call| table.add(call.format, IdScheme::Index))
            {
                writeln!(f, "// {fault}")?;
            }
        }
        if table.entries.is_empty() {
            return Ok(());
        }
        writeln!(f, "formats:")?;
        for (id, format) in &table.entries {
            let types: Vec<String> = format.args.iter().map(ToString::to_string).collect();
            let place = format.location.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
            writeln!(
                f,
                "    {id}: {:?} ({}){place}",
                String::from_utf8_lossy(format.text()),
                types.join(", ")
            )?;
        }
        writeln!(f)
    }
}

struct IrPrinter<'a> {
    shader: &'a Shader,
    names: Names<'a>,

    io: Io<'a>,
    debug_sets: Vec<Id>,
}

impl IrPrinter<'_> {
    fn is_debug(&self, instruction: &Instruction) -> bool {
        instruction.is_line() || instruction.is_of_set(&self.debug_sets)
    }

    fn decorations(&self, target: impl Into<Annotated>) -> String {
        let spell = |&(decoration, value): &(Decoration, u32)| {
            let number = decoration as u32;
            let known = crate::spirv::grammar::enumerant(OperandKind::Decoration, number);
            let name = enumerant(OperandKind::Decoration, number);
            match known.and_then(|known| known.additional_operands().first().map(|parameter| parameter.kind))
            {
                Some(kind) => format!(" @{name}({})", enumerant(kind, value)),
                None => format!(" @{name}"),
            }
        };
        self.shader.annotations.all(target).iter().map(spell).collect()
    }

    fn write_global(&self, f: &mut Listing, global: &Instruction) -> fmt::Result {
        let (id, names) = (global.result, &self.names);
        if names.is_inline(id) || self.is_debug(global) || global.op() == Op::TypeForwardPointer {
            return Ok(());
        }
        let TypeInfo::Struct(members) = self.shader.types().info(id) else {
            return writeln!(f, "{}", self.instruction(global));
        };
        writeln!(f, "struct {}{} {{", names.of(id), self.decorations(id))?;
        for (index, &member) in members.iter().enumerate() {
            let name = self
                .shader
                .annotations
                .name((id, index))
                .map_or(index.to_string(), |name| name.escape_debug().to_string());
            writeln!(f, "    {name}: {}{}", names.of(member), self.decorations((id, index)))?;
        }
        writeln!(f, "}}")
    }

    fn write_function(&self, f: &mut Listing, index: usize, stage: Option<Stage>) -> fmt::Result {
        let (names, function) = (&self.names, &self.shader.functions[index]);
        let parameters: Vec<String> = function
            .parameters()
            .map(|one| format!("{}: {}", names.of(one.result), names.of(one.ty)))
            .collect();
        writeln!(
            f,
            "\n{}fn {}({}) -> {} {{",
            if function.definition.is_generated() { "generated " } else { "" },
            names.of(function.id()),
            parameters.join(", "),
            names.of(function.return_type())
        )?;
        f.note_function(function);
        let mut lines = LineTracker::at_start_of(self.shader, index);
        let mut shown = Line::default();
        let depths = depths(&Flow::new(self.shader, function));
        for (number, (block, depth)) in function.blocks.iter().zip(depths).enumerate() {
            let indent = "    ".repeat(depth.min(DEEPEST_INDENT) + 1);
            writeln!(f, "{}{}:", &indent[2..], names.of(block.label))?;
            lines.start_block(block.label);
            for (at, instruction) in block.body.iter().enumerate() {
                let line = lines.follow(self.shader, instruction);
                if self.is_debug(instruction) || instruction.is_merge() {
                    continue;
                }
                // A header's ending goes by its merge instruction.
                let (text, is_generated) = if at + 1 == block.body.len() {
                    (self.ending(block), block.merge().unwrap_or(instruction).is_generated())
                } else {
                    (self.instruction(instruction), instruction.is_generated())
                };
                let is_worth_placing = !is_generated && instruction.op() != Op::Branch;
                if line != shown && is_worth_placing {
                    let place = line.location(self.shader).map(|location| location.to_string());
                    writeln!(f, "{indent}// {}", place.as_deref().unwrap_or("no line"))?;
                    shown = line;
                }
                // In a function that is generated whole, no line needs the mark.
                let mark = if is_generated && !function.definition.is_generated() { '+' } else { ' ' };
                writeln!(f, "{mark}{}{text}{}", &indent[1..], self.semantics(instruction, stage))?;
                f.note_instruction(number, at);
            }
            lines.end_block(self.shader, &block.trailing);
        }
        writeln!(f, "}}")
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let (names, result) = (&self.names, instruction.result);
        let operands = match instruction.view() {
            View::Print(print) => vec![names.list(&[&[print.format], print.arguments].concat())],
            View::Extended(call) => vec![names.list(call.arguments)],
            View::Variable(variable) => vec![names.list(variable.initializer.as_slice())],
            View::SpecConstant(_) => Vec::from_iter(names.number(instruction)),
            View::Phi(phi) => {
                let spell = |one: &Incoming| format!("{} from {}", names.of(one.value), names.of(one.parent));
                phi.incoming.iter().map(spell).collect()
            }
            _ => names.operands(instruction),
        };
        let operation = names.operation(instruction);
        let defined = match self.shader.types().info(instruction.ty) {
            _ if !result.is_some() => String::new(),
            _ if !instruction.ty.is_some() => format!("{} = ", names.of(result)),
            TypeInfo::Void => String::new(),
            _ => format!("{}: {} = ", names.of(result), names.of(instruction.ty)),
        };
        format!("{defined}{operation} {}", operands.join(", ")).trim_end().to_owned()
            + &self.decorations(result)
    }

    /// The terminator, with the construct that it opens.
    fn ending(&self, block: &Block) -> String {
        let (names, last) = (&self.names, &block.body[block.body.len() - 1]);
        let branch = match last.view() {
            View::Branch(branch) => format!("goto {}", names.of(branch.target)),
            View::BranchIf(view::BranchIf { condition, then, otherwise, .. }) => {
                format!("if {} then {} else {}", names.of(condition), names.of(then), names.of(otherwise))
            }
            View::Switch(switch) => {
                let spell = |(value, target): (u64, Id)| format!("{value}: {}, ", names.of(target));
                let cases: String = self.shader.types().switch_cases(switch).map(spell).collect();
                format!(
                    "switch {} {{ {cases}default: {} }}",
                    names.of(switch.selector),
                    names.of(switch.default)
                )
            }
            _ => self.instruction(last),
        };
        match block.merge().map(Instruction::view) {
            Some(View::LoopMerge(view::LoopMerge { merge, continuing, .. })) => {
                format!("loop (merge {}, continue {}) {branch}", names.of(merge), names.of(continuing))
            }
            Some(View::SelectionMerge(selection)) => {
                format!("{branch} (merge {})", names.of(selection.merge))
            }
            _ => branch,
        }
    }

    fn semantics(&self, instruction: &Instruction, stage: Option<Stage>) -> String {
        let mut notes: Vec<String> =
            self.io.accesses(instruction, stage).iter().map(|one| one.semantics(stage)).collect();
        let reads_framebuffer = match view::ImageRead::of(instruction) {
            Some(read) => {
                let image = self.shader.types().info(self.shader.types().of(read.image));
                matches!(image, TypeInfo::Image(ImageType { dim: Some(Dim::DimSubpassData), .. }))
            }
            None => matches!(
                instruction.op(),
                Op::ColorAttachmentReadEXT | Op::DepthAttachmentReadEXT | Op::StencilAttachmentReadEXT
            ),
        };
        if reads_framebuffer {
            notes.push("fbfetch=1".to_owned());
        }
        notes.iter().map(|note| format!(" ({note})")).collect()
    }
}

/// How many constructs enclose each block. A header precedes every block of its construct, so it
/// settles the depth of its merge block before any `break` leads there.
fn depths(graph: &Flow) -> Vec<usize> {
    let mut depths: Vec<Option<usize>> = vec![None; graph.successors.len()];
    for (block, (successors, declared)) in graph.successors.iter().zip(&graph.declared).enumerate() {
        let depth = *depths[block].get_or_insert(0);
        let inside = depth + usize::from(!declared.is_empty());
        let merge = declared.first().map(|&merge| (merge, depth));
        for (next, depth) in
            merge.into_iter().chain(declared.iter().chain(successors).map(|&next| (next, inside)))
        {
            depths[next].get_or_insert(depth);
        }
    }
    depths.into_iter().flatten().collect()
}
