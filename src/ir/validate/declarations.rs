//! Checks of the module as a whole: its sections, its ids and its types.

use super::require;
use crate::diagnostic::ensure;
use crate::ir::Shader;
use crate::ir::parts::{IdTable, TypeInfo};
use crate::ir::shader::Section;
use crate::spirv::grammar::Operand;
use crate::spirv::{Id, Instruction, Op, view};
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

/// Every id is defined once, and every instruction has the operands that the grammar asks for.
pub fn check_ids(shader: &Shader) -> Result<()> {
    let defined = defined_ids(shader)?;
    let is_defined = |id: Id| defined.get(id).is_some();
    // What an instruction from a later grammar defines may be a type.
    let is_type =
        |id: Id| shader.globals.get(id).map_or(is_defined(id), |definition| !definition.ty.is_some());
    // Only these sets are known to take nothing but ids.
    let id_sets = shader.globals.imports(|name| name.starts_with("NonSemantic.") || name == "GLSL.std.450");

    for instruction in shader.instructions() {
        require!(instruction.fits_its_length_field(), instruction, "is too long");
        let other_set =
            view::Extended::of(instruction).map(|call| call.set).filter(|set| !id_sets.contains(set));
        for operand in instruction.operands() {
            require!(operand != Operand::Missing, instruction, "lacks an operand");
            let Operand::Id(id) = operand else { continue };
            let may_be_literal = other_set.is_some_and(|set| set != id);
            require!(
                is_defined(id) || may_be_literal,
                instruction,
                "uses {id}, which nothing defines: the module is cut short or damaged"
            );
        }
        require!(!instruction.ty.is_some() || is_type(instruction.ty), instruction, "has no valid type");
    }
    Ok(())
}

fn defined_ids(shader: &Shader) -> Result<IdTable<()>> {
    let is_in_bound = |id: Id| id.0 < shader.ids.bound();
    let results = shader.instructions().map(|one| one.result).filter(|id| id.is_some());
    let labels = shader.functions.iter().flat_map(|function| &function.blocks).map(|block| block.label);
    let mut defined = IdTable::default();
    for id in results.chain(labels) {
        ensure!(is_in_bound(id), Malformed, "invalid SPIR-V: {id} is past the module's id bound");
        ensure!(defined.insert(id, ()).is_none(), Malformed, "invalid SPIR-V: {id} is defined twice");
    }
    // With no type, its result would stand where the type does, so either may be defined.
    for id in shader.instructions().filter_map(Instruction::presumed_type_and_result).flatten() {
        if id.is_some() && is_in_bound(id) {
            defined.insert(id, ());
        }
    }
    Ok(defined)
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
