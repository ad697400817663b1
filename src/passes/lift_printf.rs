//! Turns `NonSemantic.DebugPrintf` calls into intrinsics, and removes the instruction set.

use super::Progress;
use crate::Result;
use crate::diagnostic::ensure;
use crate::ir::{Section, Shader};
use crate::spirv::{Id, Instruction, Intrinsic, Op};

/// rust-gpu reports a panic through printf, with this at its start.
const RUST_PANIC: &[u8] = b"[Rust panicked at";
const DEBUG_PRINTF: u32 = 1;

pub fn lift_printf(shader: &mut Shader) -> Result<Progress> {
    let sets = shader.imports(|name| name == "NonSemantic.DebugPrintf");
    let is_of_set = |one: &Instruction| one.is_extended() && sets.contains(&one.id(0));
    shader.rewrite_where(is_of_set, |e, original| {
        let (format, arguments): (Id, Vec<Id>) = (original.id(2), original.ids_from(3).collect());
        let text = e.string_bytes(format).filter(|_| original.word(1) == DEBUG_PRINTF);
        ensure!(
            text.is_some(),
            Malformed,
            "the format of printf {} is not a string literal",
            original.result
        );
        let is_panic = text.is_some_and(|text| text.trim_ascii_start().starts_with(RUST_PANIC));
        let call = e.print_call(
            if is_panic { Intrinsic::PrintfAbort } else { Intrinsic::Printf },
            format,
            &arguments,
        );
        e.push(Instruction { result: original.result, ..call });
        Ok(())
    })?;
    Ok(remove_non_semantic_sets(shader, &sets))
}

/// Removes instruction sets with their instructions, and the extension once no set needs it.
pub fn remove_non_semantic_sets(shader: &mut Shader, sets: &[Id]) -> Progress {
    if sets.is_empty() {
        return false;
    }
    let is_of_set =
        |one: &Instruction| sets.contains(&one.result) || (one.is_extended() && sets.contains(&one.id(0)));
    let removed = shader.instructions().filter(|one| is_of_set(one)).map(|one| one.result).collect();
    super::remove_unused::remove_with_annotations(shader, &removed);
    if shader.imports(|name| name.starts_with("NonSemantic.")).is_empty() {
        let unneeded = ["SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction"];
        let is_needed =
            |one: &Instruction| one.op() != Op::Extension || !unneeded.contains(&one.text(0).as_str());
        shader.edit_section(Section::Extensions, |extensions| extensions.retain(is_needed));
    }
    true
}
