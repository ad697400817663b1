//! Lets an invocation tell that it has read shared memory that nothing wrote, so that the value can be followed.
//!
//! A workgroup starts by filling the memory with a rare pattern. Sound data may have that pattern too, so the
//! finding stands only where the host has also seen such a read among the events.

use rustc_hash::FxHashMap;

use super::message_builder::MessageBuilder;
use super::reporter::{Fault, Reporter, Taint};
use super::scene::Scene;
use super::shadows::words::has_few_parts;
use super::values::{as_word, count_up, test_bits, test_leaves};
use super::{nan, workgroup};
use crate::Result;
use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::parts::TypeInfo;
use crate::ir::{EntryPoint, Shader};
use crate::passes::invocation::{at_each_start, load_coordinates};
use crate::passes::sanitize::Check;
use crate::passes::sanitize::catalog::Role;
use crate::passes::shared_memory;
use crate::spirv::{BuiltIn, Decoration, Id, Op, StorageClass, view};

/// As a float it is tiny, so that a shader goes on much as it would with zeros.
const PATTERN: u64 = 0x008b_5a17_008b_5a17;
/// Halves are too few for any number to be rare.
const HALF_NAN: u64 = 0x7e17;

/// Whether every scalar of a shared variable can hold the pattern.
pub fn can_fill(shader: &Shader, variable: Id) -> bool {
    let element = shader.types().without_arrays(shader.types().pointee_of(variable));
    has_few_parts(shader, element)
        && holds_only_numbers(shader, element)
        && !shader.annotations.has(variable, Decoration::RelaxedPrecision)
}

fn holds_only_numbers(shader: &Shader, ty: Id) -> bool {
    match (shader.types().shape(ty), shader.types().child_count(ty)) {
        (Some((scalar, _)), _) => scalar != Scalar::Bool && shader.can_compute_with(scalar),
        (None, Some(count)) => {
            (0..count as usize).all(|index| holds_only_numbers(shader, shader.types().child(ty, index)))
        }
        (None, None) => false,
    }
}

/// Makes these entry points start with the fill, and then a barrier.
pub fn add(shader: &mut Shader, entries: &[EntryPoint], shared: &[Id]) -> Result<()> {
    // Each may touch only the variables that it uses.
    let used_by = |entry: &EntryPoint| {
        let own = shared_memory::variables(shader, entry).into_iter().map(|variable| variable.id);
        (entry.function, Vec::from_iter(own.filter(|id| shared.contains(id))))
    };
    let used: FxHashMap<Id, Vec<Id>> =
        entries.iter().map(used_by).filter(|(_, own)| !own.is_empty()).collect();
    at_each_start(
        shader,
        |entry| used.contains_key(&entry.function),
        |e, entry, twins| {
            let lane = load_coordinates(e, entry, twins, (BuiltIn::LocalInvocationIndex, Scalar::U32, 1))[0];
            let size = workgroup::size(e, entry);
            let lanes = product(e, &size);
            used[&entry.function].iter().for_each(|&variable| fill(e, variable, lane, lanes));
            workgroup::barrier(e);
        },
    )
}

fn product(e: &mut Emitter, factors: &[Id]) -> Id {
    factors.iter().copied().reduce(|a, b| e.binary(Op::IMul, a, b)).unwrap_or_else(|| 1.into_id(e))
}

/// The invocations take the elements of all its dimensions in turn.
fn fill(e: &mut Emitter, variable: Id, lane: Id, lanes: Id) {
    let (mut ty, mut lengths) = (e.types().pointee_of(variable), Vec::new());
    while let TypeInfo::Array { element, length } = e.types().info(ty) {
        lengths.push(as_word(e, length));
        ty = element;
    }
    let (value, count) = (pattern_of(e, ty), product(e, &lengths));
    let pointer_type = e.declare().pointer_type(StorageClass::Workgroup, ty);
    count_up(e, lane, count, lanes, |e, mut rest| {
        let mut indices: Vec<Id> = Vec::new();
        for &length in lengths.iter().rev() {
            indices.insert(0, e.binary(Op::UMod, rest, length));
            rest = e.binary(Op::UDiv, rest, length);
        }
        let pointer =
            e.value(pointer_type, view::AccessChain { base: variable, element: None, indices: &indices });
        e.effect(view::Store { pointer, value, access: workgroup::access(e.shader) });
    });
}

fn pattern_of(e: &mut Emitter, ty: Id) -> Id {
    let Some((scalar, count)) = e.types().shape(ty) else {
        let count = e.types().child_count(ty).unwrap_or(0) as usize;
        let parts = Vec::from_iter((0..count).map(|index| pattern_of(e, e.types().child(ty, index))));
        return e.construct(ty, &parts);
    };
    e.declare().splat(scalar, if scalar == Scalar::F16 { HALF_NAN } else { scalar.truncate(PATTERN) }, count)
}

fn has_pattern(e: &mut Emitter, value: Id) -> Option<Id> {
    match e.types().shape_of(value)?.0 {
        Scalar::F16 => nan::is_nan(e, value),
        scalar => {
            Some(test_bits(e, if scalar.is_float() { Op::FOrdEqual } else { Op::IEqual }, value, PATTERN))
        }
    }
}

/// For a load through `pointer`, which has been pushed.
pub fn check_load(e: &mut Emitter, scene: &Scene, reporter: &mut Reporter, pointer: Id) {
    let Some(is_unwritten) = test_leaves(e, scene.result(), has_pattern) else { return };
    let subject = MessageBuilder::default().name(e.shader, &scene.name(e.shader, pointer));
    let description = subject.text(" is read, but nothing in the workgroup has written it");
    let fault = Fault::new(e, scene, Check::Uninit, is_unwritten, description).in_role(Role::ReadOfFill);
    let is_wide = e.types().shape_of(scene.result()).is_some_and(|(scalar, _)| scalar.size() >= 4);
    reporter.bear_in_result(
        e,
        scene,
        fault,
        if is_wide { Taint::Poison } else { Taint::SuspectedPoison },
        Some(has_pattern),
    );
}
