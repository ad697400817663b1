//! Tells the host how far a shader has gone past the end of a resource whose size nobody chose.
//!
//! The device drops such a store, so the host must refuse the results. An invocation keeps the extent of its
//! own accesses, and raises the control block's as it ends, if that is past the size.

use rustc_hash::FxHashSet;

use super::descriptor_index::{self, DescriptorIndex, as_u32};
use crate::Result;
use crate::buffer::control_block;
use crate::ir::analysis::Provenance;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::parts::TypeInfo;
use crate::ir::{Shader, variables};
use crate::passes::channel::WordBufferDeclaration;
use crate::passes::context::Measured;
use crate::passes::{Context, Progress, entry_exit};
use crate::spirv::view::View;
use crate::spirv::{Id, Instruction, Op};

/// An instruction's use of a pointer or an image.
struct Use {
    target: Id,
    /// Of an image.
    coordinate: Option<Id>,
    writes: bool,
    reads: bool,
}

impl Use {
    /// An atomic reads only if its result is among the `operands` of the shader's code.
    fn of(one: &Instruction, operands: &FxHashSet<Id>) -> Option<Self> {
        let (target, coordinate, writes, reads) = match one.view() {
            View::Load(load) => (load.pointer, None, false, true),
            View::Store(store) => (store.pointer, None, true, false),
            View::CopyMemory(copy) => (copy.target, None, true, false),
            View::Atomic(atomic) => (atomic.pointer, None, atomic.writes(), operands.contains(&one.result)),
            View::ImageRead(read) => (read.image, Some(read.coordinate), false, true),
            View::ImageFetch(fetch) => (fetch.image, Some(fetch.coordinate), false, true),
            View::ImageChange(change) => {
                (change.image, Some(Id(*change.rest.first()?)), true, one.op() == Op::ImageTexelPointer)
            }
            _ if one.op() == Op::CooperativeMatrixStoreKHR => (one.ids().next()?, None, true, false),
            _ if one.op() == Op::CooperativeMatrixLoadKHR => (one.ids().next()?, None, false, true),
            _ => return None,
        };
        Some(Self { target, coordinate, writes, reads })
    }
}

fn operands(shader: &Shader) -> FxHashSet<Id> {
    shader.functions.instructions().flat_map(Instruction::ids).collect()
}

/// The variables, among other ids, that a shader may write, and those that it may read.
#[cfg(feature = "gpu")]
pub fn written_and_read(shader: &Shader) -> [FxHashSet<Id>; 2] {
    let operands = operands(shader);
    let is_of_data =
        |one: &Use| one.coordinate.is_some() || shader.types().is_data(shader.types().pointee_of(one.target));
    let uses: Vec<Use> = shader
        .functions
        .instructions()
        .filter_map(|one| Use::of(one, &operands))
        .filter(is_of_data)
        .collect();
    let provenance = Provenance::new(shader);
    let tests: [fn(&&Use) -> bool; 2] = [|one| one.writes, |one| one.reads];
    tests.map(|test| provenance.sources_of(uses.iter().filter(test).map(|one| one.target)))
}

/// The private variable for each of the control block's words that the shader may raise, with the size that
/// it must pass.
type ExtentVariables = Vec<(u32, Id, u32)>;

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let Some(pipeline) = context.settings.pipeline.as_ref().filter(|pipeline| !pipeline.measured.is_empty())
    else {
        return Ok(false);
    };
    let provenance = Provenance::new(shader);
    let (mut extents, operands) = (ExtentVariables::new(), operands(shader));
    let mut has_changed = false;
    for of_one_variable in pipeline.measured.chunk_by(|a, b| a.variable == b.variable) {
        let descriptors = DescriptorIndex::track(shader, &provenance, of_one_variable[0].variable)?;
        has_changed |= descriptors.has_junctions();
        shader.rewrite_where(
            |one| Use::of(one, &operands).is_some_and(|one| descriptors.may_be_behind(one.target)),
            |e, access| {
                let used = Use::of(&access, &operands).expect("the test chose it");
                let array = descriptors.array_type;
                if let Some(index) =
                    used.coordinate.or_else(|| runtime_index(e, &provenance, used.target, array))
                {
                    let descriptor =
                        (!descriptors.is_certain(used.target)).then(|| descriptors.of(e, used.target));
                    for measured in of_one_variable {
                        note(e, &mut extents, measured, &used, index, descriptor);
                    }
                }
                e.push(access);
                Ok(())
            },
        )?;
    }
    if extents.is_empty() {
        return Ok(has_changed);
    }
    let log = WordBufferDeclaration::new(shader, context.settings)?;
    let report = shader.add_function("report_overruns", None, &[], |e, _| {
        let log = log.open(e);
        for &(offset, variable, size) in &extents {
            let extent = e.load(variable);
            let is_past = e.compare(Op::UGreaterThan, extent, size);
            let must_tell = e.binary(Op::LogicalAnd, is_past, log.exists);
            e.if_then(must_tell, |e| {
                let word = log.control_block_word(e, offset);
                log.atomic_update(e, Op::AtomicUMax, word, extent);
            });
        }
        None
    });
    entry_exit::surround(shader, &shader.entries.all(), None, report)?;
    context.products.writes_log = true;
    Ok(true)
}

/// Where a pointer stands in its buffer's runtime array. An array of `descriptors` may have no length either.
fn runtime_index(
    e: &mut Emitter,
    provenance: &Provenance,
    pointer: Id,
    descriptors: Option<Id>,
) -> Option<Id> {
    let (types, path) = (e.types(), provenance.path(pointer));
    let is_unsized = |ty: Id| matches!(types.info(ty), TypeInfo::Array { length: Id::NONE, .. });
    let step =
        path.steps.iter().find(|step| is_unsized(step.container) && Some(step.container) != descriptors)?;
    Some(as_u32(e, step.index))
}

/// `descriptor` is none where the access is surely to the measured resource.
fn note(
    e: &mut Emitter,
    extents: &mut ExtentVariables,
    measured: &Measured,
    used: &Use,
    index: Id,
    descriptor: Option<Id>,
) {
    let Some((_, count)) = e.types().shape_of(index) else { return };
    let counts =
        descriptor.map(|descriptor| descriptor_index::is_among(e, descriptor, &measured.descriptors));
    for (axis, &size) in (0..count).zip(&measured.size) {
        let component = if count == 1 { index } else { e.extract(index, axis) };
        let position = as_u32(e, component);
        let end = e.binary(Op::IAdd, position, 1);
        let end = counts.map_or(end, |counts| e.select(counts, end, 0));
        for (of_stores, _) in [(true, used.writes), (false, used.reads)].into_iter().filter(|(_, does)| *does)
        {
            raise(e, extents, control_block::extent(measured.slot, of_stores, axis), size, end);
        }
        if let Some(descriptor) = descriptor.filter(|_| used.writes) {
            let (is_past, number) =
                (e.compare(Op::SGreaterThan, end, size), e.binary(Op::IAdd, descriptor, 1));
            let overrun = e.select(is_past, number, 0);
            raise(e, extents, control_block::overrun_descriptor(measured.slot), 0, overrun);
        }
    }
}

/// Keeps the greatest `value` for the control block's word at `offset`, which is told once it is past `size`.
fn raise(e: &mut Emitter, extents: &mut ExtentVariables, offset: u32, size: u32, value: Id) {
    let known = extents.iter().find(|(own, ..)| *own == offset).map(|&(_, variable, _)| variable);
    let variable = known.unwrap_or_else(|| {
        let zero = 0.into_id(e);
        let variable = variables::add_private(e.shader, "accessed_extent", zero);
        extents.push((offset, variable, size));
        variable
    });
    let so_far = e.load(variable);
    // Signed, since no size would hold a negative index.
    let is_further = e.compare(Op::SGreaterThan, value, so_far);
    let furthest = e.select(is_further, value, so_far);
    e.store(variable, furthest);
}
