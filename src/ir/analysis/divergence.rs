//! Which values visibly come from an invocation's own identity, and so are likely to differ in a workgroup.
//!
//! This proves nothing either way: `id / 64` is among them, and a value set under a branch on one is not.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Provenance;
use super::relation::Relation;
use crate::ir::{Function, Shader};
use crate::spirv::view::View;
use crate::spirv::{BuiltIn, Decoration, Id, StorageClass};

/// Whether a global variable is an input that a whole workgroup has in common.
pub fn is_common_input(shader: &Shader, variable: Id) -> bool {
    use BuiltIn::*;
    let built_in = shader.annotations.get(variable, Decoration::BuiltIn);
    [WorkgroupId, NumWorkgroups, NumSubgroups, SubgroupSize]
        .iter()
        .any(|&common| built_in == Some(common as u32))
}

pub fn divergent_values(shader: &Shader) -> FxHashSet<Id> {
    let (types, provenance) = (shader.types(), Provenance::new(shader));
    let functions: FxHashMap<Id, &Function> = shader.functions.iter().map(|one| (one.id(), one)).collect();
    let inputs = shader.globals.variables().filter(|one| one.class == Some(StorageClass::Input));
    let mut sources: Vec<Id> =
        inputs.map(|one| one.id).filter(|&one| !is_common_input(shader, one)).collect();
    let mut flows = Relation::default();
    for function in shader.functions.iter() {
        for one in function.instructions() {
            match one.view() {
                // Memory that invocations share is how they come to agree, so nothing flows through it.
                View::Store(store) => {
                    if matches!(
                        types.class_of(store.pointer),
                        Some(StorageClass::Function | StorageClass::Private)
                    ) {
                        flows.add(store.value, provenance.path(store.pointer).root);
                    }
                }
                View::Atomic(_) => sources.push(one.result),
                View::ReturnValue(returned) => flows.add(returned.value, function.id()),
                View::Call(call) => {
                    flows.add(call.function, one.result);
                    let parameters =
                        functions.get(&call.function).into_iter().flat_map(|callee| callee.parameters());
                    call.arguments
                        .iter()
                        .zip(parameters)
                        .for_each(|(&argument, parameter)| flows.add(argument, parameter.result));
                }
                _ if one.result.is_some() => one.ids().for_each(|operand| flows.add(operand, one.result)),
                _ => {}
            }
        }
    }
    flows.downstream(sources)
}
