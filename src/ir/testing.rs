//! Small shaders for unit tests, and ways to find things in them.

use super::{Function, Shader};
use crate::Result;
use crate::frontend::{CompileOptions, compile};
use crate::spirv::{Id, Instruction, Op, view};

/// A shader from source in any language, which `name`'s suffix gives.
pub fn compiled(name: &str, source: &str) -> Shader {
    try_compiled(name, source).unwrap()
}

fn try_compiled(name: &str, source: &str) -> Result<Shader> {
    let words = compile(name, source.as_bytes(), &CompileOptions::default()).unwrap().spirv;
    let shader = Shader::from_words(&words)?;
    shader.validate()?;
    Ok(shader)
}

/// A compute shader that may print and abort. Its first line is line 1.
pub fn glsl(source: &str) -> Shader {
    let extensions = ["debug_printf", "abort", "buffer_reference"];
    let header: String = extensions.map(|name| format!("#extension GL_EXT_{name} : require\n")).concat();
    compiled("test.comp", &format!("#version 460\n{header}#line 1\n{source}"))
}

/// A compute shader in assembly, from its notes (strings, names and decorations) and all that follows
/// `%void`, `%fn`, `%bool`, `%true`, `%uint` and the constants `%c0` to `%c2`. Needs `spirv-as`.
pub fn assembly(notes: &str, rest: &str) -> Shader {
    try_assembly(notes, rest).unwrap()
}

pub fn try_assembly(notes: &str, rest: &str) -> Result<Shader> {
    let (before_names, decorations) = notes.split_at(notes.find("OpDecorate").unwrap_or(notes.len()));
    let source = format!(
        r#"OpCapability Shader
        OpExtension "SPV_KHR_non_semantic_info"
        %printf = OpExtInstImport "NonSemantic.DebugPrintf"
        %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        {before_names}
        OpName %main "main"
        {decorations}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %bool = OpTypeBool
        %true = OpConstantTrue %bool
        %uint = OpTypeInt 32 0
        %c0 = OpConstant %uint 0
        %c1 = OpConstant %uint 1
        %c2 = OpConstant %uint 2
        {rest}"#
    );
    try_compiled("test.spvasm", &source)
}

/// A name less the parameter types that glslang appends to a function's; empty if there is none.
pub fn name_of(shader: &Shader, id: Id) -> &str {
    shader.annotations.name(id).and_then(|name| name.split('(').next()).unwrap_or_default()
}

/// The names that some of these ids have, sorted.
pub fn names_of(shader: &Shader, ids: impl IntoIterator<Item = Id>) -> Vec<&str> {
    let mut names: Vec<&str> = ids.into_iter().map(|id| name_of(shader, id)).collect();
    names.retain(|name| !name.is_empty());
    names.sort();
    names
}

pub fn named(shader: &Shader, name: &str) -> Id {
    let found = shader.annotations.named_ids().find(|&id| name_of(shader, id) == name);
    found.unwrap_or_else(|| panic!("nothing is named `{name}`"))
}

pub fn function<'a>(shader: &'a Shader, name: &str) -> &'a Function {
    &shader.functions[shader.functions.index_of(named(shader, name)).unwrap()]
}

/// The names of the functions that one calls, in order.
pub fn calls<'a>(shader: &'a Shader, caller: &str) -> Vec<&'a str> {
    let calls = function(shader, caller).instructions().filter_map(view::Call::of);
    calls.map(|call| name_of(shader, call.function)).collect()
}

/// Every instruction of one kind in the shader's functions.
pub fn all(shader: &Shader, op: Op) -> Vec<&Instruction> {
    shader.functions.instructions().filter(|one| one.op() == op).collect()
}
