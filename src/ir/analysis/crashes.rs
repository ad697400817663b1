//! The accesses that may crash a driver, though it has robust buffer access.

use super::Provenance;
use crate::ir::Shader;
use crate::ir::parts::TypeInfo;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, StorageClass};

pub struct Crashes<'a> {
    shader: &'a Shader,
    provenance: Provenance,
    trusts_shared_memory: bool,
    has_robust_access: bool,
    has_handle_arrays: bool,
}

impl<'a> Crashes<'a> {
    /// Some drivers survive any index into shared memory.
    pub fn new(shader: &'a Shader, trusts_shared_memory: bool) -> Self {
        let is_a_handle_array = |variable: Id| {
            shader.types().class_of(variable) == Some(StorageClass::UniformConstant)
                && is_an_array(shader, variable)
        };
        let has_handle_arrays = shader.globals.variables().any(|variable| is_a_handle_array(variable.id));
        Self {
            shader,
            provenance: Provenance::new(shader),
            trusts_shared_memory,
            has_robust_access: true,
            has_handle_arrays,
        }
    }

    /// Any index into a buffer that is not a constant may then crash too.
    pub fn without_robust_access(self) -> Self {
        Self { has_robust_access: false, ..self }
    }

    /// Of an instruction that reads or writes. It says nothing of a call, or of an extension's instruction.
    pub fn may_crash(&self, one: &Instruction) -> bool {
        match one.view() {
            View::Load(view::Load { pointer, .. })
            | View::Store(view::Store { pointer, .. })
            | View::Atomic(view::Atomic { pointer, .. })
            | View::ArrayLength(view::ArrayLength { block: pointer, .. }) => !self.is_guarded(pointer),
            // The descriptor is read here, which may be long after the handle's load.
            _ => self.has_handle_arrays && one.is_of_an_image(),
        }
    }

    fn is_guarded(&self, pointer: Id) -> bool {
        use StorageClass::*;
        let path = self.provenance.path(pointer);
        let is_variable = self.shader.globals.get(path.root).is_some();
        let has_fixed_indices =
            || path.steps.iter().all(|step| self.shader.constants().bits(step.index).is_some());
        match self.shader.types().class_of(pointer) {
            Some(Function | Private) => true,
            Some(Workgroup) if self.trusts_shared_memory => true,
            Some(Uniform | StorageBuffer | UniformConstant) => {
                is_variable
                    && !is_an_array(self.shader, path.root)
                    && (self.has_robust_access || has_fixed_indices())
            }
            Some(Workgroup | Input | Output | PushConstant) => is_variable && has_fixed_indices(),
            _ => false,
        }
    }
}

fn is_an_array(shader: &Shader, variable: Id) -> bool {
    matches!(shader.types().info(shader.types().pointee_of(variable)), TypeInfo::Array { .. })
}
