//! Removes the types, capabilities and extensions that only a dropped entry point needed, so that the
//! device is not asked for them.

use rustc_hash::FxHashSet;

use crate::ir::Shader;
use crate::passes::remove_unused::remove_unused_where;
use crate::spirv::view::{TypeFloat, TypeInt, View};
use crate::spirv::{Capability, Decoration, Id, Instruction, Op, grammar};

/// Code may rely on these with no instruction that says so.
const ALWAYS_KEPT: [Capability; 4] = [
    Capability::VariablePointers,
    Capability::VariablePointersStorageBuffer,
    Capability::PhysicalStorageBufferAddresses,
    Capability::VulkanMemoryModel,
];

/// Where an instruction takes one of these or another capability, the other will do.
const OF_OTHER_STAGES: [Capability; 6] = [
    Capability::MeshShadingEXT,
    Capability::MeshShadingNV,
    Capability::RayTracingKHR,
    Capability::RayTracingNV,
    Capability::Tessellation,
    Capability::Geometry,
];

/// What a shader's instructions ask for. Any one capability of a list allows what it came from.
pub struct Needs(FxHashSet<Vec<Capability>>);

impl Needs {
    pub fn of(shader: &Shader) -> Self {
        let users = shader.instructions().filter(|one| one.op() != Op::Capability);
        let lists = |one: &Instruction| {
            grammar::capabilities(one).into_iter().chain([of_a_scalar_type(one).to_vec()])
        };
        Self(users.flat_map(lists).collect())
    }

    fn lists_with(&self, capability: Capability) -> impl Iterator<Item = &Vec<Capability>> {
        self.0.iter().filter(move |list| list.contains(&capability))
    }
}

/// `before` is of the shader with all its entry points.
pub fn remove(shader: &mut Shader, before: &Needs) {
    remove_unused_declarations(shader);
    let left = Needs::of(shader);
    let has_unknown_code = shader.instructions().any(Instruction::is_opaque);
    let mut pending: Vec<Capability> = shader.preamble.capabilities().filter_map(|one| one.known()).collect();
    let extensions_before = extensions_of_capabilities(shader);
    while let Some(capability) = pending.pop() {
        let is_needed = if OF_OTHER_STAGES.contains(&capability) {
            let stands_in =
                |other: &Capability| *other != capability && shader.preamble.has_capability(*other);
            left.lists_with(capability).any(|list| !list.iter().any(stands_in))
        } else {
            let was_accounted_for = before.lists_with(capability).next().is_some() && !has_unknown_code;
            !was_accounted_for
                || ALWAYS_KEPT.contains(&capability)
                || left.lists_with(capability).next().is_some()
        };
        if !is_needed {
            shader.preamble.remove_capability(capability);
            // What it declared along with itself is judged on its own.
            for implied in grammar::implied_by(capability) {
                if !shader.preamble.has_capability(implied) {
                    shader.preamble.require_capability(implied);
                    pending.push(implied);
                }
            }
        }
    }
    for extension in extensions_before.difference(&extensions_of_capabilities(shader)) {
        shader.preamble.remove_extension(extension);
    }
}

fn extensions_of_capabilities(shader: &Shader) -> FxHashSet<&'static str> {
    shader.preamble.capabilities().filter_map(|one| one.known()).flat_map(grammar::extensions).collect()
}

fn remove_unused_declarations(shader: &mut Shader) {
    let is_removable = |one: &&Instruction| {
        // A decoration may name a word, and a built-in constant acts with no use.
        let is_a_word =
            shader.types().shape(one.ty).is_some_and(|(scalar, count)| scalar.size() == 4 && count == 1);
        let is_plain_constant = !is_a_word && !shader.annotations.has(one.result, Decoration::BuiltIn);
        one.op().is_type() || is_plain_constant && (one.op().is_constant() || one.op() == Op::Undef)
    };
    let removable: FxHashSet<Id> =
        shader.globals.declarations().iter().filter(is_removable).map(|one| one.result).collect();
    remove_unused_where(shader, removable.iter().copied().collect(), |one| {
        one.result.is_some() && removable.contains(&one.result)
    });
}

/// The grammar does not tie a width to its capabilities.
fn of_a_scalar_type(instruction: &Instruction) -> &'static [Capability] {
    use Capability::*;
    match instruction.view() {
        View::TypeInt(TypeInt { bits: 8, .. }) => {
            &[Int8, StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8]
        }
        View::TypeInt(TypeInt { bits: 16, .. }) | View::TypeFloat(TypeFloat { bits: 16, .. }) => &[
            Int16,
            Float16,
            StorageBuffer16BitAccess,
            UniformAndStorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageInputOutput16,
        ],
        // An 8-bit float is stored as a byte is.
        View::TypeFloat(TypeFloat { bits: 8, .. }) => {
            &[StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8]
        }
        View::TypeInt(TypeInt { bits: 64, .. }) => &[Int64, Int64Atomics, Int64ImageEXT],
        View::TypeFloat(TypeFloat { bits: 64, .. }) => {
            &[Float64, AtomicFloat64AddEXT, AtomicFloat64MinMaxEXT]
        }
        _ => &[],
    }
}
