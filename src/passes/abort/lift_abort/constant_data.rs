//! Turns constant data that the shader's own code reads into ordinary constant arrays.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::diagnostic::error;
use crate::format::{Scalar, sign_extend};
use crate::ir::Shader;
use crate::spirv::{Decoration, Id, Instruction, view};

/// Whether it has an `OpSpecConstantDataKHR`, which [`expand`] fixes at its default.
pub fn has_specializable_data(shader: &Shader) -> bool {
    let is_data = |id| shader.globals.get(id).is_some_and(|one| view::ConstantData::of(one).is_some());
    let mut decorations = shader.instructions().filter_map(view::Decorate::of);
    decorations.any(|one| one.decoration == Decoration::SpecId && is_data(one.target))
}

/// For a module that someone else will specialize.
pub fn refuse_specializable_data(shader: &Shader) -> Result<()> {
    if !has_specializable_data(shader) {
        return Ok(());
    }
    Err(error!(Usage, "lowering would fix an `OpSpecConstantDataKHR` at its default value")
        .help("remove its `SpecId`, or build the array from scalar specialization constants"))
}

pub fn expand(shader: &mut Shader) -> Result<()> {
    let is_data = |one: &&Instruction| view::ConstantData::of(one).is_some();
    let all_data: Vec<Instruction> = shader.instructions().filter(is_data).cloned().collect();
    if all_data.is_empty() {
        return Ok(());
    }
    let mut expansions: FxHashMap<Id, Vec<Instruction>> = FxHashMap::default();
    for data in all_data {
        let expansion = as_constants(shader, &data).ok_or_else(|| {
            error!(Malformed, "constant data {} does not fill an array of fixed length", data.result)
        })?;
        expansions.insert(data.result, expansion);
    }
    let is_spec_id = |one: &Instruction| {
        view::Decorate::of(one)
            .is_some_and(|one| one.decoration == Decoration::SpecId && expansions.contains_key(&one.target))
    };
    shader.annotations.remove_where(is_spec_id);
    shader.declare().expand(expansions);
    Ok(())
}

/// A constant for each element, then the array, which takes the data's id.
fn as_constants(shader: &mut Shader, data: &Instruction) -> Option<Vec<Instruction>> {
    let bytes: Vec<u8> = view::ConstantData::of(data)?.bytes().collect();
    let element_type = shader.types().child(data.ty, 0);
    let (scalar, _) = shader.types().shape(element_type)?;
    let length = usize::try_from(shader.types().child_count(data.ty)?).ok()?;
    let elements = bytes.chunks_exact(scalar.size() as usize);
    if elements.len() < length {
        return None;
    }

    let mut constants: Vec<Instruction> = Vec::new();
    for element in elements.take(length) {
        constants.push(Instruction::value(element_type, shader.ids.fresh(), literal(scalar, element)));
    }
    let parts: Vec<Id> = constants.iter().map(|constant| constant.result).collect();
    constants.push(Instruction::value(data.ty, data.result, view::ConstantComposite { parts: &parts }));
    Some(constants)
}

fn literal(scalar: Scalar, bytes: &[u8]) -> view::Constant {
    let bits = scalar.load_bits(bytes);
    let extended = if scalar.is_signed() { sign_extend(bits, scalar.bits()) as u64 } else { bits };
    view::Constant::new(extended, scalar.size() == 8)
}
