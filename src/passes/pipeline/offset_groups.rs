//! Makes a shader's workgroups count from where `vkCmdDispatchBase` started them.
//!
//! A run's own dispatch starts at 0, since its regions and its checks go by that.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::diagnostic::error;
use crate::ir::Shader;
use crate::passes::{Context, Progress};
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{BuiltIn, Decoration, Id, Instruction, Op};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let Some(pipeline) = context.settings.pipeline.as_ref().filter(|own| own.first_group != [0; 3]) else {
        return Ok(false);
    };
    let size = context.settings.known_workgroup_size(shader, &pipeline.entry);
    let size = size.ok_or_else(|| {
        error!(Usage, "a dispatch that starts past its first workgroup needs a fixed workgroup size")
    })?;
    let first_invocation = [0, 1, 2].map(|axis| pipeline.first_group[axis].wrapping_mul(size[axis]));
    // Each pointer into one of the two, with the offsets and the index of its component.
    let mut pointers: FxHashMap<Id, ([u32; 3], Option<Id>)> = FxHashMap::default();
    for variable in shader.globals.variables() {
        match shader.annotations.get(variable.id, Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
            Some(BuiltIn::WorkgroupId) => _ = pointers.insert(variable.id, (pipeline.first_group, None)),
            Some(BuiltIn::GlobalInvocationId) => _ = pointers.insert(variable.id, (first_invocation, None)),
            _ => {}
        }
    }
    for one in shader.functions.instructions() {
        let (base, index) = match one.view() {
            View::AccessChain(chain) => (chain.base, chain.indices.first().copied()),
            View::CopyValue(copy) => (copy.source, None),
            _ => continue,
        };
        if let Some(&(offsets, earlier)) = pointers.get(&base) {
            pointers.insert(one.result, (offsets, index.or(earlier)));
        }
    }
    let source_of = |one: &Instruction| {
        pointers.get(&view::Load::of(one).filter(|_| !one.is_generated())?.pointer).copied()
    };
    shader.rewrite_where(
        |one| source_of(one).is_some(),
        |e, load| {
            let ((offsets, index), loaded) = (source_of(&load).expect("it was tested"), e.fresh_id());
            let (ty, result) = (load.ty, load.result);
            e.push(Instruction::value(ty, loaded, view::Load::of(&load).expect("it was tested")));
            let (scalar, _) =
                e.types().shape(ty).ok_or_else(|| error!(Malformed, "a workgroup's id is no integer"))?;
            let (parts, vector) = (
                offsets.map(|offset| e.declare().constant(scalar, offset.into())),
                e.declare().vector_type(scalar, 3),
            );
            let all = e.construct(vector, &parts);
            let offset =
                index.map_or(all, |index| e.value(ty, Operation(Op::VectorExtractDynamic, &[all, index])));
            e.push(Instruction::value(ty, result, Operation(Op::IAdd, &[loaded, offset])));
            Ok(())
        },
    )
}
