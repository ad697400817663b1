//! Bad values that a vertex or fragment shader does not make, but takes in: a NaN in its data, and a varying that
//! the vertex shader has left unwritten.

use super::message_builder::MessageBuilder;
use super::reporter::{Fault, LeafTest, Reporter, Taint};
use super::scene::Scene;
use super::shadows::UNWRITTEN_INTEGER;
use super::values::{test_bits, test_leaves};
use super::{images, nan};
use crate::format::Scalar;
use crate::ir::Stage;
use crate::ir::emit::Emitter;
use crate::passes::sanitize::Check;
use crate::passes::sanitize::catalog::Role;
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Id, Instruction, MathOp, Op, StorageClass};

const FROM_OUTSIDE: &str = "no operation of this shader made it: look at what wrote that data";

pub fn check(e: &mut Emitter, scene: &Scene, reporter: &mut Reporter, instruction: &Instruction) {
    let result = instruction.result;
    let varying = read_pointer(scene, instruction).and_then(|pointer| location_of_varying(e, scene, pointer));
    if let Some(location) = varying.filter(|_| scene.checks.contains(Check::Uninit) && !scene.is_strict())
        && let Some(is_marked) = test_leaves(e, result, is_marked_unwritten)
    {
        let fault = Fault::new(e, scene, Check::Uninit, is_marked, MessageBuilder::default());
        let (fault, test) = (fault.in_role(Role::ReadOfVarying(location)), is_marked_unwritten as LeafTest);
        reporter.bear_in_result(e, scene, fault, Taint::SuspectedPoison, Some(test));
    }

    if !scene.module.shown_values.contains(&result) {
        return;
    }
    let Some(subject) = subject(e, scene, instruction) else { return };
    let Some(is_nan) = test_leaves(e, result, nan::is_nan) else { return };
    let description = match e.types().shape_of(result) {
        Some(_) => subject.text(" comes in as ").value(e.shader, result),
        None => subject.text(" comes in with a nan"),
    };
    let role = varying.map_or(Role::Fault, Role::NanInVarying);
    let fault =
        Fault::new(e, scene, Check::Nan, is_nan, description).in_role(role).with_help(Some(FROM_OUTSIDE));
    reporter.bear_in_result(e, scene, fault, Taint::Incoming, Some(nan::is_nan));
}

/// Of a load, or of an interpolation.
fn read_pointer(scene: &Scene, instruction: &Instruction) -> Option<Id> {
    use MathOp::{InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample};
    match scene.math_op(instruction) {
        Some(InterpolateAtCentroid | InterpolateAtOffset | InterpolateAtSample) => {
            view::Extended::of(instruction)?.arguments.first().copied()
        }
        _ => view::Load::of(instruction).map(|load| load.pointer),
    }
}

/// None unless the instruction reads data from outside the shader.
fn subject(e: &Emitter, scene: &Scene, instruction: &Instruction) -> Option<MessageBuilder> {
    use StorageClass::*;
    let image = match instruction.view() {
        _ if read_pointer(scene, instruction).is_some() => {
            let pointer = read_pointer(scene, instruction)?;
            let class = e.types().class_of(pointer)?;
            let is_data =
                matches!(class, Input | Uniform | StorageBuffer | PushConstant | PhysicalStorageBuffer);
            let is_built_in =
                e.shader.annotations.has(scene.provenance.path(pointer).root, Decoration::BuiltIn);
            let name = (is_data && !is_built_in).then(|| scene.name(e.shader, pointer))?;
            return Some(MessageBuilder::default().name(e.shader, &name));
        }
        View::ImageRead(view::ImageRead { image, .. }) | View::ImageFetch(view::ImageFetch { image, .. }) => {
            image
        }
        View::Sample(sample) if instruction.op() != Op::ImageQueryLod => sample.sampled_image,
        _ => return None,
    };
    Some(MessageBuilder::default().text("a texel of ").name(e.shader, &images::name_of(e, scene, image)))
}

/// That of the variable, or else of its member.
fn location_of_varying(e: &Emitter, scene: &Scene, pointer: Id) -> Option<u32> {
    (e.types().class_of(pointer)? == StorageClass::Input
        && scene.module.stages.contains(&Some(Stage::Fragment)))
    .then_some(())?;
    let path = scene.provenance.path(pointer);
    let of_member = || {
        let step = path.steps.first()?;
        let member = e.shader.constants().bits(step.index)? as usize;
        e.shader.annotations.get((step.container, member), Decoration::Location)
    };
    e.shader.annotations.get(path.root, Decoration::Location).or_else(of_member)
}

fn is_marked_unwritten(e: &mut Emitter, value: Id) -> Option<Id> {
    match e.types().shape_of(value)?.0 {
        Scalar::F32 => nan::is_nan(e, value),
        Scalar::U32 | Scalar::I32 => Some(test_bits(e, Op::IEqual, value, UNWRITTEN_INTEGER.into())),
        _ => None,
    }
}
