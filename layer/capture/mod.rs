//! Captures a command: copies all that it uses, in its own command buffer, just before it and just after.
//!
//! The parent says what the shaders use, and makes a capture's folder of what is copied.

pub mod bindings;
pub mod bound;
mod copies;
pub mod draw;
mod draw_state;
pub mod layouts;
pub mod resource_hooks;
pub mod resources;
mod staging;

use ash::vk::{self, CommandBuffer};

use crate::barriers::{barrier, full_barrier};
use crate::calls::{Call, Name, Task};
use crate::device::Device;
use crate::notices::{
    COPIED_AFTER, COPIED_BEFORE, CommandStage, CopiedCommand, CopiedDescriptor, NeededBinding, Needs,
};
use crate::submit::commands::{Command, groups_of, point_of};
use crate::submit::instance::Instance;
use crate::vulkan::codec::Codec;
use crate::vulkan::texels::FormatFacts;
use crate::wire::Kind;
use crate::{lock, parent};
use bindings::Descriptor;
use bound::{Bound, BoundSet};
use copies::{Copies, CopyList, Refusal};
use staging::Staging;

const CAPTURED: [Name; 11] = [
    Name::Dispatch,
    Name::DispatchBase,
    Name::DispatchIndirect,
    Name::Draw,
    Name::DrawIndexed,
    Name::DrawIndirect,
    Name::DrawIndexedIndirect,
    Name::DrawIndirectCount,
    Name::DrawIndexedIndirectCount,
    Name::DrawMultiEXT,
    Name::DrawMultiIndexedEXT,
];

pub struct Capture {
    copies: Copies,
    staging: Staging,
}

impl Capture {
    /// Tells the parent why, if there can be none.
    pub unsafe fn new(
        device: &Device,
        command: &Command,
        call: Call,
        bound: &Bound,
        instance: Option<&Instance>,
    ) -> Option<Self> {
        let refuse = |cause: &Refusal| {
            _ = parent::ask(Kind::NotCaptured, &[&command.number.to_bytes(), cause.as_bytes()]);
        };
        Self::prepare(device, command, call, bound, instance).inspect_err(refuse).ok()
    }

    unsafe fn prepare(
        device: &Device,
        command: &Command,
        call: Call,
        bound: &Bound,
        instance: Option<&Instance>,
    ) -> Result<Self, Refusal> {
        let has = |what: &str| format!("it has {what}");
        if !CAPTURED.contains(&call.row.name) {
            return Err(format!("it is a {}", call.row.spelling));
        }
        let conditional = bound.is_conditional.then_some("conditional rendering");
        if let Some(obstacle) = command.obstacle.or(conditional).or(bound.other_descriptors) {
            return Err(has(obstacle));
        }
        let stages = stages_of(command);
        let needs = parent::ask(Kind::Needs, &[&stages.to_bytes()]).map_err(|cause| cause.to_string())?;
        let needs = Needs::from_bytes(&needs).ok_or("vkprintf's answer is malformed")?;

        let push_constants = bound.pushes.of(point_of(call.row.task)).to_vec();
        let mut copied =
            CopiedCommand { number: command.number, stages, push_constants, ..CopiedCommand::default() };
        let mut list = CopyList::new(device);
        let mut gather = || -> Result<(), Refusal> {
            for needed in &needs.bindings {
                let set = bound.sets.get(&(point_of(call.row.task), needed.set));
                let set =
                    set.ok_or_else(|| format!("no descriptor set {}, which its shader uses", needed.set))?;
                copied.descriptors.push(descriptors_of(&mut list, set, needed)?);
            }
            if needs.follows_references {
                list.addressed_buffers();
            }
            copied.indirect = draw::indirect(&mut list, call)?;
            copied.groups = groups_of(call).unwrap_or_default();
            if call.row.name == Name::DispatchBase {
                copied.first_group = [0, 1, 2].map(|axis| call.get(axis));
            }
            if let Some(instance) = instance.filter(|_| call.row.task == Task::Draw) {
                copied.draw = Some(draw::describe(
                    &mut list,
                    call,
                    (&command.shaders, &needs.attributes),
                    bound,
                    instance,
                )?);
            }
            Ok(())
        };
        let copies =
            gather().and_then(|()| list.finish(&mut copied, bound.submitter)).map_err(|what| has(&what))?;
        let (staging, file) = Staging::new(device, copied.staging_bytes).map_err(|what| has(&what))?;
        match parent::connect().and_then(|mut own| own.ask_with(Kind::Capture, &[&copied.to_bytes()], file)) {
            Ok(_) => Ok(Self { copies, staging }),
            Err(cause) => {
                staging.finish(device);
                Err(cause.to_string())
            }
        }
    }

    /// Outside a render pass. Says whether it has bound anything of its own.
    pub unsafe fn record(&self, device: &Device, commands: CommandBuffer, is_after: bool) -> bool {
        let (staging, progress) =
            (self.staging.buffer.raw, if is_after { COPIED_AFTER } else { COPIED_BEFORE });
        let publish = || barrier(device, commands, vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ);
        full_barrier(device, commands);
        let has_bound = self.copies.record(device, commands, staging, is_after);
        publish();
        full_barrier(device, commands);
        device.below.cmd_fill_buffer(commands, staging, 0, size_of::<u32>() as u64, progress);
        publish();
        full_barrier(device, commands);
        has_bound
    }

    /// Once its submission has finished.
    pub unsafe fn finish(self, device: &Device) {
        self.staging.finish(device);
    }
}

fn stages_of(command: &Command) -> Vec<CommandStage> {
    let mut all = Vec::new();
    for pipeline in &command.shaders.all {
        all.extend(pipeline.stages().into_iter().map(|stage| CommandStage {
            names: stage.names(pipeline),
            entry: stage.entry.clone(),
            code: stage.module.original.clone(),
            constants: stage.constants.clone(),
            subgroup_size: stage.subgroup_size,
        }));
    }
    all.sort_by_key(|stage| stage.names.stage);
    all
}

fn descriptors_of(
    list: &mut CopyList,
    bound: &BoundSet,
    needed: &NeededBinding,
) -> Result<Vec<CopiedDescriptor>, Refusal> {
    let (number, layout, written) = (needed.binding, &bound.set.layout.0, lock(&bound.set.descriptors));
    let binding = layout
        .get(&number)
        .ok_or_else(|| format!("no binding {}.{number}, which its shader uses", needed.set))?;
    let at = |element: u32| written.get(&(number, element));
    if binding.ty == vk::DescriptorType::INLINE_UNIFORM_BLOCK {
        let bytes = (0..binding.count)
            .map(|offset| if let Some(&Descriptor::Byte(byte)) = at(offset) { byte } else { 0 });
        return Ok(vec![CopiedDescriptor {
            inline_bytes: Some(bytes.collect()),
            ..CopiedDescriptor::default()
        }]);
    }
    let last_written =
        written.range((number, 0)..=(number, u32::MAX)).next_back().map_or(0, |((_, element), _)| *element);
    let count = needed.count.unwrap_or((last_written + 1).max(binding.immutable_samplers.len() as u32));
    let earlier: u32 =
        layout.range(..number).filter(|(_, own)| own.is_dynamic()).map(|(_, own)| own.count).sum();
    let copy = |element: u32| {
        let offset = bound.dynamic_offsets.get((earlier + element) as usize).filter(|_| binding.is_dynamic());
        let mut own = CopiedDescriptor::default();
        let mut sampler = binding.immutable_samplers.get(element as usize).cloned().flatten();
        match at(element) {
            Some(Descriptor::Buffer(buffer, start, range)) => {
                let start = start + u64::from(offset.copied().unwrap_or(0));
                own.buffer =
                    buffer.upgrade().and_then(|buffer| list.buffer(buffer, start, *range, needed.is_written));
            }
            Some(Descriptor::Texels(view)) => {
                let Some((view, buffer)) =
                    view.upgrade().and_then(|view| Some((view.clone(), view.buffer.upgrade()?)))
                else {
                    return Ok(own);
                };
                let texel = FormatFacts::of(view.format).ok_or("a texel buffer of an unknown format")?;
                let texel = u64::from(texel.bytes_of(vk::ImageAspectFlags::COLOR, 1));
                let size = view.range.min(buffer.size - view.offset) / texel * texel;
                (own.buffer, own.texel_format) =
                    (list.buffer(buffer, view.offset, size, needed.is_written), Some(view.format));
            }
            Some(Descriptor::Image(view, given)) => {
                // Of an array, the shader may use only some.
                let image = view.upgrade().and_then(|view| view.image.upgrade());
                if needed.count == Some(1) && image.is_some_and(|image| image.layouts.are_all_undefined()) {
                    return Err("an image that nothing submitted so far has given a layout".to_owned());
                }
                own.image = view.upgrade().map_or(Ok(None), |view| list.image(&view, needed.is_written))?;
                sampler = sampler.or(given.clone());
            }
            Some(Descriptor::Byte(_) | Descriptor::Other) => {
                return Err("a descriptor of an extension's type".to_owned());
            }
            None => {}
        }
        own.sampler = sampler.map(|sampler| sampler.obstacle.map_or(Ok(sampler.state), Err)).transpose()?;
        Ok(own)
    };
    (0..count).map(copy).collect()
}
