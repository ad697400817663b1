//! Prints a shader for people: its info, its formats, its declarations, then its code as SSA.
//!
//! The text is not a format: nothing reads it back, and it may change.

mod names;

use std::fmt::{self, Formatter};

use rspirv::grammar::OperandKind;
use rustc_hash::FxHashMap;

use super::annotations::{Annotations, Target};
use super::constants::Constants;
use super::emit::Line;
use super::flow::Graph;
use super::io::Io;
use super::printf::{FIRST_ARGUMENT, is_print};
use super::types::{ImageType, TypeInfo};
use super::{Block, Function, Section, Shader, Stage, info};
use crate::format::{IdScheme, Registry};
use crate::spirv::{Dim, Id, Instruction, Op};
use names::{Names, enumerant};

const DEEPEST_INDENT: usize = 40;

impl fmt::Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display_with(&Registry::default()).fmt(f)
    }
}

impl Shader {
    /// The shader with the formats that lowering has taken out of its code.
    pub(crate) fn display_with<'a>(&'a self, lowered: &'a Registry) -> impl fmt::Display + 'a {
        Printable { shader: self, lowered }
    }
}

struct Printable<'a> {
    shader: &'a Shader,
    lowered: &'a Registry,
}

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shader = self.shader;
        if let Err(fault) = shader.validate() {
            return writeln!(f, "{fault}");
        }
        let (annotations, constants) =
            (Annotations::new(shader), Constants::new(shader, &FxHashMap::default()));
        let io = Io::new(shader, &annotations, &constants);
        let stored = [("name", shader.name.as_deref()), ("label", shader.label.as_deref())];
        for (field, text) in stored.into_iter().chain([("internal", shader.internal.then_some("true"))]) {
            text.iter().try_for_each(|text| writeln!(f, "{field}: {text}"))?;
        }
        let mut stages = FxHashMap::default();
        for entry in shader.entry_points() {
            for (field, text) in info::gather(shader, &entry, (&annotations, &constants, &io)) {
                writeln!(f, "{field}: {text}")?;
            }
            writeln!(f)?;
            stages
                .extend(shader.reachable_functions(entry.function).iter().map(|one| (one.id(), entry.stage)));
        }
        self.write_formats(f)?;

        let debug_sets = shader.imports(|name| name.contains("DebugInfo"));
        let printer = Printer {
            shader,
            names: Names::new(shader, &annotations),
            annotations: &annotations,
            io,
            debug_sets,
        };
        shader.section(Section::Globals).iter().try_for_each(|global| printer.write_global(f, global))?;
        shader
            .functions
            .iter()
            .try_for_each(|one| printer.write_function(f, one, stages.get(&one.id()).copied().flatten()))
    }
}

impl Printable<'_> {
    fn write_formats(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut table = self.lowered.clone();
        for call in self.shader.instructions().filter(|one| is_print(one)) {
            if let Err(fault) =
                self.shader.describe_call(call).and_then(|call| table.add(call.format, IdScheme::Index))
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

struct Printer<'a> {
    shader: &'a Shader,
    names: Names<'a>,
    annotations: &'a Annotations,
    io: Io<'a>,
    debug_sets: Vec<Id>,
}

impl Printer<'_> {
    fn is_debug(&self, instruction: &Instruction) -> bool {
        instruction.is_line() || (instruction.is_extended() && self.debug_sets.contains(&instruction.id(0)))
    }

    fn decorations(&self, target: impl Into<Target>) -> String {
        let spell = |&(number, value): &(u32, u32)| {
            let known = crate::spirv::grammar::enumerant(OperandKind::Decoration, number);
            let name = enumerant(OperandKind::Decoration, number);
            match known.and_then(|known| known.additional_operands().first().map(|parameter| parameter.kind))
            {
                Some(kind) => format!(" @{name}({})", enumerant(kind, value)),
                None => format!(" @{name}"),
            }
        };
        self.annotations.all(target).iter().map(spell).collect()
    }

    fn write_global(&self, f: &mut Formatter<'_>, global: &Instruction) -> fmt::Result {
        let (id, names) = (global.result, &self.names);
        if names.is_inline(id) || self.is_debug(global) || global.op() == Op::TypeForwardPointer {
            return Ok(());
        }
        let TypeInfo::Struct(members) = self.shader.type_info(id) else {
            return writeln!(f, "{}", self.instruction(global));
        };
        writeln!(f, "struct {}{} {{", names.of(id), self.decorations(id))?;
        for (index, &member) in members.iter().enumerate() {
            let name = self
                .annotations
                .name((id, index))
                .map_or(index.to_string(), |name| name.escape_debug().to_string());
            writeln!(f, "    {name}: {}{}", names.of(Id(member)), self.decorations((id, index)))?;
        }
        writeln!(f, "}}")
    }

    fn write_function(
        &self,
        f: &mut Formatter<'_>,
        function: &Function,
        stage: Option<Stage>,
    ) -> fmt::Result {
        let names = &self.names;
        let declared = function.parameters.iter().filter(|one| one.op() == Op::FunctionParameter);
        let parameters: Vec<String> =
            declared.map(|one| format!("{}: {}", names.of(one.result), names.of(one.ty))).collect();
        writeln!(
            f,
            "\nfn {}({}) -> {} {{",
            names.of(function.id()),
            parameters.join(", "),
            names.of(function.definition.ty)
        )?;
        let (mut line, mut shown) = (Line::default(), Line::default());
        for (block, depth) in function.blocks.iter().zip(depths(&Graph::new(self.shader, function))) {
            let indent = "    ".repeat(depth.min(DEEPEST_INDENT) + 1);
            writeln!(f, "{}{}:", &indent[2..], names.of(block.label))?;
            for (at, instruction) in block.body.iter().enumerate() {
                line = self.shader.line_marked_by(instruction).unwrap_or(line);
                if self.is_debug(instruction) || instruction.is_merge() {
                    continue;
                }
                if let Some(location) = (line != shown).then(|| self.shader.location(line)).flatten() {
                    writeln!(f, "{indent}// {location}")?;
                    shown = line;
                }
                let text = if at + 1 == block.body.len() {
                    self.ending(block)
                } else {
                    self.instruction(instruction)
                };
                writeln!(f, "{indent}{text}{}", self.semantics(instruction, stage))?;
            }
        }
        writeln!(f, "}}")
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let (names, result) = (&self.names, instruction.result);
        let (operation, skipped) = names.operation(instruction);
        let operands = match instruction.op() {
            _ if is_print(instruction) => vec![names.list(instruction.ids_from(FIRST_ARGUMENT - 1))],
            Op::Variable => names.operands(instruction, 1),
            Op::SpecConstant => {
                let default = self.shader.shape(instruction.ty).zip(self.shader.stated_bits(instruction));
                default.map(|((scalar, _), bits)| scalar.number(bits).to_string()).into_iter().collect()
            }
            Op::Phi => {
                let incoming =
                    |pair: &[u32]| format!("{} from {}", names.of(Id(pair[0])), names.of(Id(pair[1])));
                instruction.operands.chunks_exact(2).map(incoming).collect()
            }
            _ => names.operands(instruction, skipped),
        };
        let defined = match self.shader.type_info(instruction.ty) {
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
        let name = |index: usize| names.of(last.id(index));
        let branch = match last.op() {
            Op::Branch => format!("goto {}", name(0)),
            Op::BranchConditional => format!("if {} then {} else {}", name(0), name(1), name(2)),
            Op::Switch => {
                let cases = self.shader.switch_cases(last).into_iter();
                let cases: String =
                    cases.map(|(value, target)| format!("{value}: {}, ", names.of(target))).collect();
                format!("switch {} {{ {cases}default: {} }}", name(0), name(1))
            }
            _ => self.instruction(last),
        };
        match block.merge() {
            Some(merge) if merge.op() == Op::LoopMerge => {
                format!("loop (merge {}, continue {}) {branch}", names.of(merge.id(0)), names.of(merge.id(1)))
            }
            Some(merge) => format!("{branch} (merge {})", names.of(merge.id(0))),
            None => branch,
        }
    }

    fn semantics(&self, instruction: &Instruction, stage: Option<Stage>) -> String {
        let mut notes: Vec<String> =
            self.io.accesses(instruction, stage).iter().map(|one| one.semantics(stage)).collect();
        let image = self.shader.type_info(self.shader.type_of(instruction.id(0)));
        let reads_framebuffer = match instruction.op() {
            Op::ImageRead => {
                matches!(image, TypeInfo::Image(ImageType { dim: Some(Dim::DimSubpassData), .. }))
            }
            op => matches!(
                op,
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
fn depths(graph: &Graph) -> Vec<usize> {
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
