//! Checks of the module as a whole: its sections and its types.

use super::require;
use crate::diagnostic::ensure;
use crate::ir::Shader;
use crate::ir::parts::{IdTable, TypeInfo};
use crate::ir::shader::Section;
use crate::spirv::{Instruction, Op, view};
use crate::{Result, limits};

pub fn check_sections(shader: &Shader) -> Result<()> {
    for (section, instructions) in shader.sections() {
        for instruction in instructions.iter().filter(|instruction| !instruction.is_opaque()) {
            let is_code = instruction.intrinsic().is_some() || instruction.is_terminator();
            require!(Section::of(instruction.op()) == section && !is_code, instruction, "is out of place");
        }
    }
    Ok(())
}

/// Each type comes after its parts, and nests within the limit.
pub fn check_types(shader: &Shader) -> Result<()> {
    // The depth of each declaration so far. What a pointer points at does not count.
    let mut depths: IdTable<u32> = IdTable::default();
    for declaration in shader.globals.declarations() {
        if let Some(view::TypeForwardPointer { pointer, .. }) = view::TypeForwardPointer::of(declaration) {
            if shader.globals.get(pointer).is_some_and(|ty| ty.op() == Op::TypePointer) {
                depths.insert(pointer, 0);
            }
        } else if declaration.result.is_some() {
            let has_parts = declaration.op().is_type() && declaration.op() != Op::TypePointer;
            let depth = if has_parts { depth_of(shader, declaration, &depths)? } else { 0 };
            depths.insert(declaration.result, depth);
        }
    }
    Ok(())
}

fn depth_of(shader: &Shader, ty: &Instruction, depths: &IdTable<u32>) -> Result<u32> {
    let types = shader.types();
    let mut depth = 0;
    for part in ty.ids() {
        let is_declared_later = depths.get(part).is_none() && shader.globals.get(part).is_some();
        require!(!is_declared_later, ty, "uses {part} before its definition");
        // Structs and arrays nest. Any other type adds a level only if it holds what none should.
        let is_aggregate = matches!(ty.op(), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
        let is_scalar = matches!(types.info(part), TypeInfo::Scalar(_) | TypeInfo::OddFloat { .. });
        let is_column = ty.op() == Op::TypeMatrix && types.shape(part).is_some();
        let adds_a_level = is_aggregate || !(is_scalar || is_column);
        depth = depth.max(depths.get(part).unwrap_or(0) + u32::from(adds_a_level));
    }
    ensure!(
        depth <= limits::TYPE_NESTING || ty.op() == Op::TypeFunction,
        Limit,
        "type {} is past the limit of {} for type nesting",
        ty.result,
        limits::TYPE_NESTING
    );
    Ok(depth)
}
