//! HLSL copies an `inout` argument in and out, where slangc passes a whole variable by reference. The two
//! differ only if the callee has a second way to that variable, so only then is a copy made.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::ir::emit::Emitter;
use crate::ir::{Shader, variables};
use crate::spirv::{Id, Instruction, StorageClass, view};

pub fn copy_aliased_arguments(shader: &mut Shader) -> Result<()> {
    let statics = statics_in_reach(shader);
    let copy = |e: &mut Emitter, mut one: Instruction| {
        let call = view::Call::of(&one).expect("the test chose it");
        let (function, given) = (call.function, call.arguments.to_vec());
        let is_aliased = |argument: &Id| {
            given.iter().filter(|&other| other == argument).count() > 1
                || statics.get(&function).is_some_and(|reached| reached.contains(argument))
        };
        let copy_if_aliased = |argument: &Id| {
            is_aliased(argument).then(|| copy_of(e, *argument)).flatten().unwrap_or(*argument)
        };
        let arguments: Vec<Id> = given.iter().map(copy_if_aliased).collect();
        one.set(view::Call { function, arguments: &arguments });
        e.push(one);
        for (&original, copy) in given.iter().zip(arguments).filter(|(original, copy)| *original != copy) {
            let value = e.load(copy);
            e.store(original, value);
        }
        Ok(())
    };
    shader.rewrite_where(|one| view::Call::of(one).is_some(), copy).map(drop)
}

/// It is of the same class, which the parameter's type states. None for what is not an invocation's own data.
fn copy_of(e: &mut Emitter, pointer: Id) -> Option<Id> {
    let (class, ty) = (e.types().class_of(pointer)?, e.types().pointee_of(pointer));
    let copy = match class {
        _ if !e.types().is_data(ty) => return None,
        StorageClass::Function => e.local_variable(ty),
        // No function recurses, so one for each call is enough.
        StorageClass::Private => variables::add_undefined_private(e.shader, "argument", ty),
        _ => return None,
    };
    let value = e.load(pointer);
    e.store(copy, value);
    Some(copy)
}

/// For each function, the `static` variables that it or its callees name.
fn statics_in_reach(shader: &Shader) -> FxHashMap<Id, FxHashSet<Id>> {
    let is_static = |id: &Id| shader.types().class_of(*id) == Some(StorageClass::Private);
    let mut reach: FxHashMap<Id, FxHashSet<Id>> = FxHashMap::default();
    let mut calls = Vec::new();
    for function in shader.functions.iter() {
        let named = function.instructions().flat_map(Instruction::ids).filter(is_static);
        reach.insert(function.id(), named.filter(|&id| shader.globals.get(id).is_some()).collect());
        calls.extend(
            function.instructions().filter_map(view::Call::of).map(|call| (function.id(), call.function)),
        );
    }
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (caller, callee) in &calls {
            for id in reach.get(callee).cloned().unwrap_or_default() {
                has_grown |= reach.entry(*caller).or_default().insert(id);
            }
        }
    }
    reach
}
