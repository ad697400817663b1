//! Records a command buffer's calls again, now that its commands have numbers, and the parent has chosen among them.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::Arc;

use ash::vk::{self, CommandBuffer, Handle};

use super::commands::{Command, point_of};
use super::instance::Instance;
use crate::barriers::{Pass, ends_a_pass, fill_header_word};
use crate::calls::{Call, Task};
use crate::capture::Capture;
use crate::capture::bound::Bound;
use crate::capture::layouts::Submitter;
use crate::device::Device;
use crate::pushes::Pushes;
use crate::{layout, parent};

/// What a submission's copies need until it has finished.
#[derive(Default)]
pub struct Products {
    pub captures: Vec<Capture>,
    pub held: Vec<Arc<dyn Any + Send + Sync>>,
    pub asks_for_commands: bool,
    pub uses_header_word: bool,
}

/// How a command learns its number.
#[derive(Clone, Copy, PartialEq)]
enum Telling {
    Not,
    /// It asks, and is told that its number is not known.
    Unknown,
    ByPushConstant,
    ByHeader,
}

/// What is done for one command.
pub struct Plan<'a> {
    command: &'a Command,
    /// For each of its pipelines that has one: the original, and the twin's handle.
    twins: Vec<(&'a crate::pipelines::Pipeline, u64)>,
    telling: Telling,
}

impl<'a> Plan<'a> {
    /// None for a command that runs as the program recorded it.
    pub unsafe fn new(
        device: &Device,
        command: &'a Command,
        call: Call,
        products: &mut Products,
    ) -> Option<Self> {
        let Command { shaders, choice, number, .. } = command;
        let mut asks =
            shaders.any_module(|module| module.asks_for_command) || call.row.task == Task::Generated;
        let (mut fills, mut twins) = (false, Vec::new());
        for pipeline in shaders.all.iter().filter(|_| choice.twin_stages != 0) {
            match pipeline.twin(device, choice.twin_stages) {
                Ok(Some(twin)) => {
                    (asks, fills) = (asks || twin.asks_for_command, fills || twin.fills_push_constants);
                    twins.push((&**pipeline, twin.handle));
                    products.held.push(twin);
                }
                Ok(None) => {}
                Err(cause) => {
                    device.report_lost(&format!("command {number} ran the program's own shaders: {cause}"))
                }
            }
        }
        let has_room =
            || device.command_word.is_some() && !fills && !shaders.any_module(|one| one.fills_push_constants);
        let telling = match command.obstacle {
            _ if !asks => Telling::Not,
            _ if has_room() => Telling::ByPushConstant,
            None => Telling::ByHeader,
            Some(obstacle) => {
                tell_of_unknown_commands(
                    device,
                    &format!("full push constants and {obstacle}"),
                    !choice.is_silent,
                );
                Telling::Unknown
            }
        };
        products.asks_for_commands |= asks;
        products.uses_header_word |= telling == Telling::ByHeader;
        (telling != Telling::Not || choice.is_captured || !twins.is_empty()).then_some(Self {
            command,
            twins,
            telling,
        })
    }

    pub fn is_wanted(&self) -> bool {
        !self.command.choice.is_silent
    }

    fn interrupts(&self) -> bool {
        self.command.obstacle.is_none()
            && (self.telling == Telling::ByHeader || self.command.choice.is_captured)
    }
}

/// Where only some commands print, one that does not know its number is silent.
pub fn tell_of_unknown_commands(device: &Device, cause: &str, is_any_chosen: bool) {
    if !device.chooses() {
        parent::warn(&format!("some shaders cannot name their command, because of {cause}"));
    } else if is_any_chosen {
        device.report_lost(&format!("some chosen commands ran as if they were not, because of {cause}"));
    }
}

struct Rerecorder<'a> {
    device: &'a Device,
    commands: CommandBuffer,
    instance: Option<Instance<'a>>,
    bound: Bound,
    products: &'a mut Products,
}

/// `commands` has begun. `plans` are in order.
pub unsafe fn rerecord<'a>(
    device: &'a Device,
    submitter: Submitter,
    commands: CommandBuffer,
    calls: &[Call<'a>],
    plans: &[Plan],
    products: &'a mut Products,
) {
    let interrupted = BTreeSet::from_iter(
        plans.iter().filter(|one| one.interrupts()).filter_map(|one| one.command.pass_at),
    );
    let bound = Bound { submitter, ..Bound::default() };
    let mut own = Rerecorder { device, commands, instance: None, bound, products };
    let (mut plans, mut pass) = (plans.iter().peekable(), Pass::default());
    for (at, &call) in calls.iter().enumerate() {
        pass.before(device, commands, call);
        own.bound.follow(device, call);
        own.instance.iter_mut().for_each(|instance| instance.follow(call));
        own.instance.take_if(|_| ends_a_pass(call.row.name));
        if interrupted.contains(&at) {
            own.open(call);
        } else if let Some(plan) = plans.next_if(|plan| plan.command.at == at) {
            own.run(plan, &calls[..at], call);
        } else {
            own.bound.pushes.pass_down(device, commands, call);
        }
    }
    pass.before_the_end(device, commands);
}

impl<'a> Rerecorder<'a> {
    unsafe fn open(&mut self, begin: Call<'a>) {
        let instance = Instance::begun_by(self.device, begin).expect("the call began one before");
        instance.open(self.device, self.commands, false);
        self.products.held.extend(instance.pass.clone().map(|pass| pass as _));
        self.instance = Some(instance);
    }

    unsafe fn run(&mut self, plan: &Plan, earlier: &[Call], call: Call) {
        let (device, commands, command) = (self.device, self.commands, plan.command);
        let word = layout::command_word(command.number, command.choice.is_silent);
        let wanted = command.choice.is_captured;
        let capture = wanted
            .then(|| Capture::new(device, command, call, &self.bound, self.instance.as_ref()))
            .flatten();
        let around = |own: &mut Self, word: u32, is_after: bool| {
            if plan.interrupts() {
                own.outside_the_pass(earlier, || {
                    if plan.telling == Telling::ByHeader {
                        fill_header_word(device, commands, layout::COMMAND, word);
                    }
                    capture.as_ref().is_some_and(|capture| capture.record(device, commands, is_after))
                });
            }
        };
        around(self, word, false);
        self.push_constants(plan.telling, point_of(call.row.task), word);
        plan.twins.iter().for_each(|&(original, twin)| self.bind(command, call, original, twin));
        call.pass_down(device, commands);
        plan.twins.iter().for_each(|&(original, _)| self.bind(command, call, original, original.handle));
        around(self, layout::UNKNOWN_COMMAND, true);
        self.products.captures.extend(capture);
    }

    /// No command is left with the word of an earlier one.
    unsafe fn push_constants(&mut self, telling: Telling, point: vk::PipelineBindPoint, word: u32) {
        let (device, commands, pushes) = (self.device, self.commands, &mut self.bound.pushes);
        let push = |pushes: &mut Pushes, word: u32| {
            if let Some(own) = &device.command_word {
                own.push_command(&device.below, commands, word);
                pushes.note_overwritten(own.offset());
            }
        };
        if matches!(telling, Telling::Unknown | Telling::ByHeader) {
            push(pushes, layout::UNKNOWN_COMMAND);
        }
        pushes.restore(device, commands, point);
        if telling == Telling::ByPushConstant {
            push(pushes, word);
        }
    }

    /// `work` says whether it has bound anything of its own.
    unsafe fn outside_the_pass(&mut self, earlier: &[Call], work: impl FnOnce() -> bool) {
        let (device, commands) = (self.device, self.commands);
        if let Some(instance) = &self.instance {
            instance.interrupt(device, commands);
            self.bound.end_pass();
        }
        if work() {
            let state = earlier.iter().filter(|call| call.row.task == Task::State);
            self.bound.pushes = Pushes::default();
            state.for_each(|&call| self.bound.pushes.pass_down(device, commands, call));
        }
        self.instance.iter().for_each(|instance| instance.open(device, commands, true));
    }

    unsafe fn bind(&self, command: &Command, call: Call, original: &crate::pipelines::Pipeline, handle: u64) {
        if command.shaders.are_objects {
            let bind: vk::PFN_vkCmdBindShadersEXT = self.device.hooked(c"vkCmdBindShadersEXT");
            bind(self.commands, 1, &original.stages()[0].stage, &vk::ShaderEXT::from_raw(handle));
        } else {
            self.device.below.cmd_bind_pipeline(
                self.commands,
                point_of(call.row.task),
                Handle::from_raw(handle),
            );
        }
    }
}
