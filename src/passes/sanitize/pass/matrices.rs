//! Cooperative matrices: the bounds and the events of a whole tile, and overflow in any element.
//!
//! Which invocation holds which element is the driver's secret, so an element is never named.

use super::events::{Events, Tile};
use super::message_builder::MessageBuilder;
use super::nan;
use super::places::CheckedPointers;
use super::reporter::{Fault, LeafTest, Reporter};
use super::scene::Scene;
use super::subgroups::{Subgroups, holds_in_any_lane};
use super::values::{and, as_word, count_up, not, or, push_if_safe};
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::passes::sanitize::Check;
use crate::spirv::view::{self, Operation};
use crate::spirv::{Id, Instruction, Op, StorageClass};

const ROW_MAJOR: u64 = 0;
const COLUMN_MAJOR: u64 = 1;

/// Its lengths are constants, which a pipeline may specialize.
#[derive(Clone, Copy)]
struct MatrixType {
    component: Id,
    rows: Id,
    columns: Id,
}

impl MatrixType {
    fn of(shader: &Shader, ty: Id) -> Option<Self> {
        let declaration = shader.globals.get(ty).filter(|one| one.op() == Op::TypeCooperativeMatrixKHR)?;
        let &[component, _, rows, columns, ..] = &Vec::from_iter(declaration.ids())[..] else { return None };
        Some(Self { component, rows, columns })
    }
}

/// Where a load or a store has its rows or columns. None for a layout that is not plain.
pub fn tile_of(shader: &Shader, instruction: &Instruction) -> Option<Tile> {
    let operands = Vec::from_iter(instruction.ids());
    let (pointer, ty, layout, stride) = match (instruction.op(), &operands[..]) {
        (Op::CooperativeMatrixLoadKHR, &[pointer, layout, stride, ..]) => {
            (pointer, instruction.ty, layout, stride)
        }
        (Op::CooperativeMatrixStoreKHR, &[pointer, value, layout, stride, ..]) => {
            (pointer, shader.types().of(value), layout, stride)
        }
        _ => return None,
    };
    let matrix = MatrixType::of(shader, ty)?;
    let (lines, line_length) = match shader.constants().bits(layout)? {
        ROW_MAJOR => (matrix.rows, matrix.columns),
        COLUMN_MAJOR => (matrix.columns, matrix.rows),
        _ => return None,
    };
    let (element, count) = shader.types().shape(shader.types().pointee_of(pointer))?;
    let component_bytes = shader.types().shape(matrix.component)?.0.size();
    Some(Tile { lines, line_length, stride, component_bytes, element_bytes: element.size() * count })
}

/// Pushes a load or a store, which is left out if any of its tile is outside.
pub fn push_access(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    places: &mut CheckedPointers,
    events: &mut Events,
    subgroups: &mut Subgroups,
    instruction: Instruction,
) {
    let pointer = instruction.ids().next().unwrap_or_default();
    let mut reach = places.reach(e, scene, reporter, pointer, &instruction);
    let tile = tile_of(e.shader, &instruction);
    let length = tile.and_then(|_| places.length_of_last_array(e, scene, reporter, pointer));
    match (tile, length, reach.place.steps.last()) {
        _ if !scene.checks.contains(Check::Bounds) => {}
        (Some(tile), Some(length), Some(step)) => {
            let (first, length) = (as_word(e, step.index), as_word(e, length));
            let (extent, fits) = test_tile(e, tile, first, length);
            let verb = if instruction.result.is_some() { "read" } else { "written" };
            let description = MessageBuilder::default().text("a tile that spans ").value(e.shader, extent);
            let description = description
                .text(&format!(" elements is {verb} at "))
                .name(e.shader, &scene.name(e.shader, pointer));
            let description =
                description.text(", but ").name(e.shader, &scene.name_less_steps(e.shader, pointer, 1));
            let description = description.text(" has ").counted(e.shader, length, "element");
            let is_outside = not(e, fits);
            let is_outside =
                reach.is_inside.map_or(is_outside, |starts_inside| and(e, starts_inside, is_outside));
            let fault = Fault::new(e, scene, Check::Bounds, is_outside, description);
            reporter.raise(e, scene, fault, Id::NONE);
            reach.is_inside = Some(reach.is_inside.map_or(fits, |starts_inside| and(e, starts_inside, fits)));
        }
        _ => reporter.leave_out(
            e,
            scene,
            Check::Bounds,
            "the end of a cooperative matrix whose array or layout is not known",
        ),
    }
    if let Some(tile) = tile {
        events.tile(e, scene, reporter, (&reach, tile), &instruction, |e| subgroups.lane(e));
    }
    match reach.is_inside {
        Some(is_inside) => push_if_safe(e, is_inside, instruction),
        None => e.push(instruction),
    }
}

/// How many elements lie from its first to its last, and whether an array has them all.
fn test_tile(e: &mut Emitter, tile: Tile, first: Id, length: Id) -> (Id, Id) {
    let [lines, line_length, stride] = [tile.lines, tile.line_length, tile.stride].map(|one| as_word(e, one));
    let (steps, line_bytes) =
        (e.binary(Op::ISub, lines, 1), e.binary(Op::IMul, line_length, tile.component_bytes));
    let rounded_up = e.binary(Op::IAdd, line_bytes, tile.element_bytes - 1);
    let (last_line, line) =
        (e.binary(Op::IMul, steps, stride), e.binary(Op::UDiv, rounded_up, tile.element_bytes));
    let (extent, room) = (e.binary(Op::IAdd, last_line, line), e.binary(Op::ISub, length, first));
    // A stride that is larger than this would wrap the product around.
    let widest = e.binary(Op::UDiv, u32::MAX, lines);
    let (has_room, is_modest) =
        (e.compare(Op::ULessThanEqual, extent, room), e.compare(Op::ULessThanEqual, stride, widest));
    (extent, and(e, has_room, is_modest))
}

/// For an instruction that has been pushed.
pub fn check_overflow(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    subgroups: &mut Subgroups,
    instruction: &Instruction,
) {
    let what = match instruction.op() {
        Op::CooperativeMatrixMulAddKHR => "a product",
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::MatrixTimesScalar => "an operation",
        Op::FConvert | Op::ConvertSToF | Op::ConvertUToF => "a conversion",
        _ => return,
    };
    if !is_of_floats(e.shader, instruction.result)
        || !subgroups.can_vote(e, scene, reporter, Check::Nan, "overflow in cooperative matrices")
    {
        return;
    }
    // To widen what a narrowing gives would not do: lavapipe drops the two steps.
    let source = instruction.ids().next().filter(|_| instruction.op() == Op::FConvert);
    let own = match source
        .map(|source| [source, instruction.result].map(|one| (one, component_of(e.shader, one))))
    {
        Some([(source, Some(Scalar::F32)), (_, Some(Scalar::F16))]) => {
            holds_of_any(e, source, nan::overflows_a_half)
        }
        _ => holds_of_any(e, instruction.result, nan::is_not_finite),
    };
    let was_finite = |e: &mut Emitter| {
        let of_operand = |operand: Id| match is_of_floats(e.shader, operand) {
            true => Some(holds_of_any(e, operand, nan::is_not_finite)),
            false => nan::is_not_finite(e, operand),
        };
        let given = Vec::from_iter(instruction.ids().filter_map(of_operand));
        let Some(given) = given.into_iter().reduce(|a, b| or(e, a, b)) else { return own };
        let given = holds_in_any_lane(e, given);
        let was_finite = not(e, given);
        and(e, own, was_finite)
    };
    let is_suspected = holds_in_any_lane(e, own);
    let is_born = e.if_else(is_suspected, was_finite, |_| own);
    let text = format!("{what} of cooperative matrices gives an inf or a nan from finite numbers");
    let fault = Fault::new(e, scene, Check::Nan, is_born, MessageBuilder::default().text(&text));
    reporter.raise(e, scene, fault, Id::NONE);
}

fn component_of(shader: &Shader, value: Id) -> Option<Scalar> {
    Some(shader.types().shape(MatrixType::of(shader, shader.types().of(value))?.component)?.0)
}

fn is_of_floats(shader: &Shader, value: Id) -> bool {
    component_of(shader, value).is_some_and(Scalar::is_float)
}

/// Among the elements that this invocation holds.
fn holds_of_any(e: &mut Emitter, matrix: Id, test: LeafTest) -> Id {
    let ty = e.types().of(matrix);
    let component = MatrixType::of(e.shader, ty).expect("it is a matrix").component;
    let (length, zero) =
        (e.typed(Scalar::U32, 1, Operation(Op::CooperativeMatrixLengthKHR, &[ty])), 0.into_id(e));
    let (copy, found) = (e.local_holding(matrix), e.local_holding(zero));
    let pointer_type = e.declare().pointer_type(StorageClass::Function, component);
    count_up(e, 0, length, 1, |e, index| {
        let pointer =
            e.value(pointer_type, view::AccessChain { base: copy, element: None, indices: &[index] });
        let (element, so_far) = (e.load(pointer), e.load(found));
        let holds = test(e, element).expect("the test is for its type");
        let has_any = e.select(holds, 1, so_far);
        e.store(found, has_any);
    });
    let found = e.load(found);
    e.compare(Op::INotEqual, found, 0)
}
