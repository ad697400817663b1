//! Brings code into the shape that the checks take: every access is a load, a store or an atomic, and
//! its pointer is visibly a part of a variable.
//!
//! A function that is given a pointer into a variable is copied. The copy takes the indices instead,
//! and makes the pointer itself. A whole local variable is still passed as it is.
//!
//! A function with a barrier is copied for each call, since invocations that came by two calls are not at one barrier.
//! So is one that has no lines where others do. It is a compiler's own, and its faults belong to the line of its call.

use rustc_hash::{FxHashMap, FxHashSet};

use super::spots;
use crate::Result;
use crate::ir::Shader;
use crate::ir::analysis::{CallGraph, Provenance};
use crate::ir::parts::TypeInfo;
use crate::passes::sanitize::{Check, Checks};
use crate::spirv::view::{self, Access};
use crate::spirv::{Decoration, Id, Instruction, Op, Origin, StorageClass};

/// Past it, pointers stay as they are, and the checks say that they leave them out.
const MOST_COPIES: usize = 4096;

/// What the calls of one copy have in common, for one pointer.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pattern {
    root: Root,
    indices: Vec<Index>,
    is_non_uniform: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Root {
    Global(Id),
    Passed { ty: Id, name: Option<String> },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Index {
    Member(Id),
    Passed { ty: Id },
}

#[derive(Default)]
struct Copies {
    shared: FxHashMap<(Id, Vec<Option<Pattern>>), Id>,
    count: usize,
    /// The functions of which no two calls may share a copy.
    for_each_call: FxHashSet<Id>,
}

pub fn run(shader: &mut Shader, roots: &[Id], checks: Checks) -> Result<()> {
    expand_memory_copies(shader)?;
    let (mut pending, mut seen, mut copies) = (roots.to_vec(), FxHashSet::default(), Copies::default());
    if checks.contains(Check::Barrier) {
        copies.for_each_call = CallGraph::new(shader).reaching(shader, |one| one.op() == Op::ControlBarrier);
    }
    copies.for_each_call.extend(spots::functions_with_no_lines(shader));
    while let Some(function) = pending.pop() {
        let Some(index) = shader.functions.index_of(function).filter(|_| seen.insert(function)) else {
            continue;
        };
        let provenance = Provenance::within(shader, &[&shader.functions[index]]);
        shader.rewrite_function(index, |e, _, mut instruction| {
            redirect(e.shader, &provenance, &mut copies, &mut instruction)?;
            pending.extend(view::Call::of(&instruction).map(|call| call.function));
            e.push(instruction);
            Ok(())
        })?;
    }
    Ok(())
}

/// One through a buffer reference stays, since its alignments would have to be told apart.
fn expand_memory_copies(shader: &mut Shader) -> Result<bool> {
    shader.rewrite_where(
        |one| one.op() == Op::CopyMemory,
        |e, instruction| {
            let view::CopyMemory { target, source } =
                view::CopyMemory::of(&instruction).expect("it was chosen");
            let (types, access) = (e.types(), Access::default());
            let is_physical =
                |pointer: Id| types.class_of(pointer) == Some(StorageClass::PhysicalStorageBuffer);
            let ty = types.pointee_of(source);
            if instruction.operands().count() > 2
                || is_physical(target)
                || is_physical(source)
                || !ty.is_some()
            {
                e.push(instruction);
                return Ok(());
            }
            let value = e.fresh_id();
            let load = Instruction::value(ty, value, view::Load { pointer: source, access });
            for mut step in [load, Instruction::effect(view::Store { pointer: target, value, access })] {
                step.origin = instruction.origin;
                e.push(step);
            }
            Ok(())
        },
    )
}

/// Makes a call go to a copy, if it passes any such pointer.
fn redirect(
    shader: &mut Shader,
    provenance: &Provenance,
    copies: &mut Copies,
    instruction: &mut Instruction,
) -> Result<()> {
    let Some(call) = view::Call::of(instruction) else { return Ok(()) };
    let (mut kept, mut added, mut patterns) = (Vec::new(), Vec::new(), Vec::new());
    for &argument in call.arguments {
        let pattern = pattern_of(shader, provenance, argument, &mut added);
        kept.extend(pattern.is_none().then_some(argument));
        patterns.push(pattern);
    }
    let Some(callee) = shader.functions.index_of(call.function) else { return Ok(()) };
    let can_copy =
        copies.count < MOST_COPIES && !shader.functions[callee].instructions().any(Instruction::is_opaque);
    let needs_its_own = copies.for_each_call.contains(&call.function);
    if (kept.len() == call.arguments.len() && !needs_its_own) || !can_copy {
        return Ok(());
    }
    let key = (call.function, patterns);
    let function = match copies.shared.get(&key).filter(|_| !needs_its_own) {
        Some(&copy) => copy,
        None => {
            copies.count += 1;
            add_copy(shader, callee, &key.1)?
        }
    };
    copies.shared.insert(key, function);
    instruction.set(view::Call { function, arguments: &[kept, added].concat() });
    Ok(())
}

/// None for an argument that stays. `passed` gains what the copy takes in its place.
fn pattern_of(
    shader: &Shader,
    provenance: &Provenance,
    argument: Id,
    passed: &mut Vec<Id>,
) -> Option<Pattern> {
    let types = shader.types();
    let class = types.class_of(argument)?;
    let path = provenance.path(argument);
    let is_global = shader.globals.get(path.root).is_some();
    let is_plain =
        types.class_of(path.root) == Some(class) && path.steps.iter().all(|step| step.container.is_some());
    let is_wanted = match class {
        StorageClass::PhysicalStorageBuffer | StorageClass::UniformConstant => false,
        StorageClass::Function => path.root != argument,
        _ => is_global,
    };
    if !is_plain || !is_wanted {
        return None;
    }
    let root = if is_global {
        Root::Global(path.root)
    } else {
        passed.push(path.root);
        Root::Passed { ty: types.of(path.root), name: shader.annotations.name(path.root).map(str::to_owned) }
    };
    let mut indices: Vec<Index> = Vec::new();
    for step in path.steps {
        if matches!(types.info(step.container), TypeInfo::Struct(_)) {
            indices.push(Index::Member(step.index));
        } else {
            indices.push(Index::Passed { ty: types.of(step.index) });
            passed.push(step.index);
        }
    }
    Some(Pattern { root, indices, is_non_uniform: shader.annotations.has(argument, Decoration::NonUniform) })
}

fn add_copy(shader: &mut Shader, original: usize, patterns: &[Option<Pattern>]) -> Result<Id> {
    let copy = shader.copy_function(original);
    let parameters: Vec<Instruction> = shader.functions[copy].parameters().cloned().collect();
    let mut pointers: Vec<Instruction> = Vec::new();
    for (parameter, pattern) in parameters.iter().zip(patterns) {
        let Some(pattern) = pattern else { continue };
        shader.remove_parameter(copy, parameter.result);
        let base = match &pattern.root {
            Root::Global(variable) => *variable,
            Root::Passed { ty, name } => {
                let passed = shader.add_parameter(copy, *ty);
                name.iter().for_each(|name| shader.annotations.set_name(passed, name));
                passed
            }
        };
        let index_of = |index: &Index| match *index {
            Index::Member(constant) => constant,
            Index::Passed { ty } => shader.add_parameter(copy, ty),
        };
        let indices: Vec<Id> = pattern.indices.iter().map(index_of).collect();
        let mut pointer =
            Instruction::value(parameter.ty, parameter.result, view::CopyValue { source: base });
        if !indices.is_empty() {
            pointer.set(view::AccessChain { base, element: None, indices: &indices });
        }
        if pattern.is_non_uniform {
            shader.annotations.decorate(pointer.result, Decoration::NonUniform, &[]);
        }
        pointer.origin = Origin::Author;
        pointers.push(pointer);
    }
    let first_block = FxHashSet::from_iter([0]);
    shader
        .prepend_to_blocks(copy, &first_block, |e| pointers.drain(..).for_each(|pointer| e.push(pointer)))?;
    Ok(shader.functions[copy].id())
}
