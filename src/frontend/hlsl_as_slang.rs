//! HLSL through `slangc`, whose language is nearly the same. Where the two differ in meaning, the shader
//! gets HLSL's or is refused.

use std::path::PathBuf;
use std::process::Command;

use rustc_hash::FxHashSet;

use super::hlsl_casts::Casts;
use super::hlsl_functions::Outline;
use super::workarounds::slang_append_buffers::{COUNTER, ELEMENTS};
use super::{Included, Output, Source, hlsl, hlsl_inout, hlsl_pack_matrix, slang, tool};
use crate::comments::code_of;
use crate::diagnostic::error;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::line_directives::LineMap;
use crate::passes::SLANG_SHADOW_PREFIX;
use crate::spirv::view::{self, DebugInfo, View};
use crate::spirv::{Id, Instruction, Op};
use crate::{ErrorKind, Location, Result, files, limits, text};

const PRELUDE: &str = include_str!("hlsl_prelude.slang");
/// Named `.hlsl`, it would get the rule of HLSL 2018 that a loop's variable outlives the loop.
const INPUT_FILE: &str = "vkprintf_input.slang";
const PRELUDE_FILE: &str = "vkprintf_hlsl.slang";
const PRELUDE_NAMES: &str = "vkprintf_";
/// An imported `lit` would be no better a match than the built-in one.
const HEADER: &str = "import vkprintf_hlsl;\n#define lit(...) vkprintf_lit(__VA_ARGS__)\n";

const FLAGS: [&str; 4] = [
    "-unscoped-enum",
    // So that a resource which only another entry point uses can be named.
    "-preserve-params",
    // Implicit conversions, global variables that are uniforms, and one variable as two arguments are ordinary HLSL.
    "-warnings-disable",
    "30081,39019,30051",
];

pub(super) fn compile(slangc: PathBuf, source: &Source, included: &mut Vec<Included>) -> Result<Output> {
    let (flags, text) = tool::preprocessed(source, included)?;
    let text = format!("{HEADER}{text}");
    let ask = |question: &str, text: &str| {
        let mut command = Command::new(&slangc);
        command.args(&flags).arg(question);
        tool::execute(command, None, &[(INPUT_FILE, text), (PRELUDE_FILE, PRELUDE)], source)
    };
    // What is wrong with the shader is left for the compilation to tell.
    let preprocessed = ask("-E", &text)?;
    let mut command = slang::command(slangc.clone(), source);
    command.args(&flags).args(FLAGS);
    command.args(hlsl_pack_matrix::flags(&preprocessed.stderr, || texts_of(source, included))?);
    if !is_entry_marked(source) {
        command.args(slang::entry_flags(hlsl::entry_and_stage(source)));
    }
    let files = [(INPUT_FILE, &text[..]), (PRELUDE_FILE, PRELUDE)];
    let output = tool::run(command, "-o", &files, source).map_err(|failure| match failure.kind() {
        ErrorKind::Compile => {
            failure.help("slangc lacks parts of HLSL; if this is valid HLSL, put `dxc` on the PATH")
        }
        _ => failure,
    })?;
    let casts = Casts::find(&preprocessed.stdout);
    if let Some(probe) = casts.probe()
        && let Some(cast) = casts.first_of_a_scalar(&ask("-no-codegen", &probe)?.stderr)
    {
        return Err(error!(Compile, "slangc would set only the first member in `{cast}`")
            .at(line_with(&cast, &texts_of(source, included)))
            .help("set the members one by one, or put `dxc` on the PATH"));
    }
    slang::mend(output, source)?.output.mended(source, |shader| {
        hide_prelude(shader);
        name_append_buffers(shader);
        hlsl_inout::copy_aliased_arguments(shader)?;
        mask_shifts(shader)
    })
}

/// Whether `[shader("STAGE")]` stands before the entry point, or with none named, before any function.
fn is_entry_marked(source: &Source) -> bool {
    let marked = Outline::of(&source.text).marked_entries();
    source.options.entry.as_ref().map_or(!marked.is_empty(), |entry| marked.contains(entry))
}

/// The name and the text of the source, and then of each file that it includes.
fn texts_of(source: &Source, included: &[Included]) -> Vec<(String, String)> {
    let read = |file: &Included| {
        let bytes = files::read(&file.path, limits::SOURCE_BYTES, "shader source").ok()?;
        Some((file.path.display().to_string(), text::decode(&bytes).content))
    };
    [(source.name.clone(), source.text.clone())].into_iter().chain(included.iter().filter_map(read)).collect()
}

/// The preprocessor's output has no lines, so code that a macro has made gets none.
fn line_with(code: &str, texts: &[(String, String)]) -> Option<Location> {
    texts.iter().find_map(|(file, text)| {
        let index = code_of(text).lines().position(|line| line.replace([' ', '\t'], "").contains(code))?;
        LineMap::of(file, text).place_of(index as u32 + 1)
    })
}

/// HLSL shifts by the low bits of the count, where SPIR-V leaves a large count undefined.
fn mask_shifts(shader: &mut Shader) -> Result<()> {
    let is_shift = |one: &Instruction| {
        matches!(one.op(), Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic)
    };
    let mask = |e: &mut Emitter, mut shift: Instruction| {
        if let [value, count] = Vec::from_iter(shift.ids())[..]
            && let Some(((shifted, _), (scalar, lanes))) =
                e.types().shape(shift.ty).zip(e.types().shape_of(count))
        {
            let low_bits = e.declare().splat(scalar, (shifted.bits() - 1).into(), lanes);
            let masked = e.binary(Op::BitwiseAnd, count, low_bits);
            shift.set(view::Operation(shift.op(), &[value, masked]));
        }
        e.push(shift);
        Ok(())
    };
    shader.rewrite_where(is_shift, mask).map(drop)
}

/// Its code takes the line of its caller, and its variables leave nothing for a trace to show.
fn hide_prelude(shader: &mut Shader) {
    let debug_sets = shader.globals.debug_sets();
    let debug_info =
        |one: &Instruction| view::Extended::of(one).filter(|_| one.is_of_set(&debug_sets))?.as_debug_info();
    let file_of_line = |one: &Instruction| match debug_info(one) {
        Some(DebugInfo::Line { source, .. }) => match debug_info(shader.globals.get(source)?)? {
            DebugInfo::Source { file, .. } => Some(file),
            _ => None,
        },
        _ => view::Line::of(one).map(|line| line.file),
    };
    let is_its_file = |file: Id| {
        shader.constants().string(file).is_some_and(|path| path.ends_with(PRELUDE_FILE.as_bytes()))
    };
    let name_of = |id: Id| shader.annotations.name(id).filter(|name| name.contains(PRELUDE_NAMES));
    let is_its_shadow = |id: Id| name_of(id).is_some_and(|name| name.starts_with(SLANG_SHADOW_PREFIX));
    let is_hidden = |one: &&Instruction| match one.view() {
        View::Name(name) => name_of(name.target).is_some(),
        View::Store(store) => is_its_shadow(store.pointer),
        _ => file_of_line(one).is_some_and(is_its_file),
    };
    let hidden: FxHashSet<Instruction> = shader.instructions().filter(is_hidden).cloned().collect();
    shader.remove_where(|one| hidden.contains(one));
}

/// slangc calls the two parts of an append buffer `NAME.elements` and `NAME.counter`. The first is the buffer.
fn name_append_buffers(shader: &mut Shader) {
    let own_name = |id: Id| {
        let name = shader.annotations.name(id)?;
        let of_counter = || Some(format!("{}@count", name.strip_suffix(COUNTER)?));
        Some((id, name.strip_suffix(ELEMENTS).map(str::to_owned).or_else(of_counter)?))
    };
    let names: Vec<(Id, String)> = shader.globals.variables().filter_map(|one| own_name(one.id)).collect();
    for (id, name) in names {
        shader.annotations.remove_where(|one| view::Name::of(one).is_some_and(|old| old.target == id));
        shader.annotations.set_name(id, &name);
    }
}
