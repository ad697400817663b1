//! Numbers a submission's commands, tells the parent of them, and follows the submission until it has finished.
//!
//! A command buffer in which a shader needs its command's number, or a command is chosen, is recorded again, and the
//! copy runs in its place. So neither work in flight nor a second submission can change what a shader reads.

pub mod commands;
pub mod instance;
mod rerecord;
mod supplies;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use ash::prelude::VkResult;
use ash::vk::{self, CommandBuffer, Handle};

use crate::calls::Call;
use crate::capture::bound::Bound;
use crate::capture::layouts::Submitter;
use crate::device::Device;
use crate::in_flight::{Finished, Signs};
use crate::notices::{Choice, Submission};
use crate::recording::Recording;
use crate::vulkan::codec::Codec;
use crate::wire::{Counter, Kind};
use crate::{layout, lock};
use commands::{Command, Describer, Labels};
use rerecord::{Plan, Products, rerecord, tell_of_unknown_commands};
use supplies::{OwnCommands, Supplies};

/// For the layer's fence, once the program has seen the work before it finish. In nanoseconds.
const FENCE_PATIENCE: u64 = 1_000_000_000;
/// For another queue's work, around a capture.
const QUEUE_PATIENCE: u64 = 30_000_000_000;

#[derive(Default)]
pub struct Submissions {
    labels: Mutex<BTreeMap<vk::Queue, Labels>>,
    supplies: Mutex<Supplies>,
    in_flight: Mutex<Vec<Followed>>,
    turn: Mutex<()>,
}

/// A submission whose end matters.
#[derive(Default)]
pub struct Followed {
    number: u64,
    /// The command buffers that run in the place of the program's, by their place among all of its batches'.
    pub copies: BTreeMap<usize, CommandBuffer>,
    own_commands: Vec<OwnCommands>,
    products: Products,
    queue: vk::Queue,
    /// Whether work on other queues must wait for it.
    runs_alone: bool,
    signs: Signs,
    fence: vk::Fence,
}

impl Submissions {
    pub fn with_labels<T>(&self, queue: vk::Queue, work: impl FnOnce(&mut Labels) -> T) -> T {
        work(lock(&self.labels).entry(queue).or_default())
    }

    /// For the command buffers of all of a call's batches. None if they need not be followed.
    pub unsafe fn prepare(
        &self,
        device: &Device,
        queue: vk::Queue,
        all: &[CommandBuffer],
    ) -> Option<Followed> {
        let recordings = Vec::from_iter(
            all.iter().map(|&one| device.command_buffers.recording_of(one).unwrap_or_default()),
        );
        let are_wanted = device.follows_commands();
        if are_wanted && recordings.iter().any(|one| one.commands > 0 && !one.is_whole) {
            tell_of_unknown_commands(device, "a recording that began before their modules were made", true);
        }
        let calls = Vec::from_iter(
            recordings.iter().map(|one| if are_wanted || one.has_labels { one.calls() } else { Vec::new() }),
        );
        let first_command = device.count(Counter::Commands, recordings.iter().map(|one| one.commands).sum());
        let number = device.count(Counter::Submissions, 1);
        let notice = Submission { number, frame: device.frame(), ..Submission::default() };
        let (mut commands, notice) = self.with_labels(queue, |labels| {
            let mut describer = Describer::new(device, labels, first_command, notice);
            let of_each = recordings
                .iter()
                .zip(&calls)
                .map(|(recording, calls)| describer.commands_of(recording, calls, are_wanted));
            (Vec::from_iter(of_each), describer.notice)
        });

        let asks = |command: &Command| command.shaders.any_module(|module| module.asks_for_command);
        let is_told =
            !notice.commands.is_empty() && (device.describes_all() || commands.iter().flatten().any(asks));
        if is_told {
            self.retire(device, None);
            device.resources.publish_addresses(device);
            let reply =
                device.ring.as_ref().and_then(|ring| ring.ask(Kind::Submission, &[&notice.to_bytes()]));
            let choices = reply.and_then(|reply| Vec::<Choice>::from_bytes(&reply)).unwrap_or_default();
            commands.iter_mut().flatten().zip(choices).for_each(|(command, choice)| command.choice = choice);
        }
        let captures = commands.iter().flatten().any(|command| command.choice.is_captured);
        let may_be_reordered =
            device.orders_queues() && !self.order_after_other_queues(device, queue, captures);
        let mut followed =
            Followed { number, queue, runs_alone: captures && !may_be_reordered, ..Followed::default() };
        for (place, (recording, calls)) in recordings.iter().zip(&calls).enumerate() {
            let commands = if is_told { &commands[place][..] } else { &[] };
            let submitter = Submitter { queue, family: recording.family, may_be_reordered };
            match self.copy(device, submitter, recording, calls, commands, &mut followed) {
                Some(copy) => _ = followed.copies.insert(place, copy),
                None if device.captures() => Bound::follow_layouts(device, submitter, calls),
                None => {}
            }
        }
        (is_told || device.orders_queues()).then_some(followed)
    }

    /// A capture changes the layouts of images that another queue may be reading. So a submission that `captures`
    /// waits for all others, and later ones wait for it. False if the order of work is not known, or time ran out.
    unsafe fn order_after_other_queues(&self, device: &Device, queue: vk::Queue, captures: bool) -> bool {
        let is_any_blocked = device.timelines.has_a_wait_before_its_signal(&device.below);
        let must_finish =
            |other: &&Followed| other.queue != queue && (other.runs_alone || (captures && !is_any_blocked));
        // Only a thread whose turn it is uses a fence again.
        let fences =
            Vec::from_iter(lock(&self.in_flight).iter().filter(must_finish).map(|other| other.fence));
        let have_finished =
            fences.is_empty() || device.below.wait_for_fences(&fences, true, QUEUE_PATIENCE).is_ok();
        have_finished && !is_any_blocked
    }

    /// While it is held, no other thread submits.
    pub fn take_turn(&self) -> MutexGuard<'_, ()> {
        lock(&self.turn)
    }

    /// None if the program's own command buffer is to run.
    unsafe fn copy(
        &self,
        device: &Device,
        submitter: Submitter,
        recording: &Arc<Recording>,
        calls: &[Call],
        commands: &[Command],
        followed: &mut Followed,
    ) -> Option<CommandBuffer> {
        let products = &mut followed.products;
        let plans =
            Vec::from_iter(commands.iter().filter_map(|one| Plan::new(device, one, calls[one.at], products)));
        if plans.is_empty() {
            return None;
        }
        let give_up =
            |cause: &str| tell_of_unknown_commands(device, cause, plans.iter().any(Plan::is_wanted));
        if let Some(obstacle) = recording.obstacle.or(device.unknown_call.get().map(String::as_str)) {
            give_up(&format!("{obstacle}, which the layer cannot record again"));
            return None;
        }
        let own = lock(&self.supplies).commands(&device.below, recording.family);
        let copied = own.and_then(|own| {
            let handle = own.handle;
            followed.own_commands.push(own);
            rerecord(device, submitter, handle, calls, &plans, products);
            products.held.push(recording.clone());
            device.below.end_command_buffer(handle).map(|()| handle)
        });
        copied
            .inspect_err(|failure| {
                give_up(&format!("a command buffer's failure (VkResult {})", failure.as_raw()))
            })
            .ok()
    }

    /// `submit` makes the program's call with a fence.
    pub unsafe fn submit(
        &self,
        device: &Device,
        mut followed: Followed,
        signs: Signs,
        submit: impl FnOnce(vk::Fence) -> vk::Result,
    ) -> vk::Result {
        self.mind_the_header_word(device, &followed);
        let fence = match lock(&self.supplies).fence(&device.below) {
            Ok(fence) => fence,
            Err(failure) => return failure,
        };
        let result = submit(if signs.fence.is_null() { fence } else { signs.fence });
        if result == vk::Result::SUCCESS && !signs.fence.is_null() {
            _ = device.below.queue_submit(followed.queue, &[], fence);
        }
        (followed.signs, followed.fence) = (signs, fence);
        match result {
            vk::Result::SUCCESS | vk::Result::ERROR_DEVICE_LOST => lock(&self.in_flight).push(followed),
            _ => self.finish(device, vec![followed]),
        }
        result
    }

    /// Shaders on every queue read the header's word, so it says nothing while two may be running.
    fn mind_the_header_word(&self, device: &Device, new: &Followed) {
        let in_flight = lock(&self.in_flight);
        let asking = || in_flight.iter().chain([new]).filter(|one| one.products.asks_for_commands);
        let is_contested = |user: &Followed| {
            user.products.uses_header_word && asking().any(|other| other.queue != user.queue)
        };
        let is_contested = asking().any(is_contested);
        device.ring.iter().for_each(|ring| ring.store(layout::IS_COMMAND_CONTESTED, is_contested.into()));
        if is_contested {
            tell_of_unknown_commands(device, "full push constants on two queues at once", true);
        }
    }

    /// Tells the parent of those that have finished. `seen` is what the program has just learned.
    pub unsafe fn retire(&self, device: &Device, seen: Option<&Finished>) {
        let mut in_flight = lock(&self.in_flight);
        let mut known = BTreeMap::new();
        for one in in_flight.iter().filter(|one| seen.is_some_and(|seen| seen.shows(one.queue, &one.signs))) {
            known.insert(one.queue, one.number);
        }
        let mut busy_queues = Vec::new();
        let has_finished = |one: &mut Followed| {
            let patience = if known.get(&one.queue) >= Some(&one.number) { FENCE_PATIENCE } else { 0 };
            let wait = || -> VkResult<()> { device.below.wait_for_fences(&[one.fence], true, patience) };
            let has_finished = !busy_queues.contains(&one.queue) && wait().is_ok();
            busy_queues.extend((!has_finished).then_some(one.queue));
            has_finished
        };
        let finished = Vec::from_iter(in_flight.extract_if(.., has_finished));
        // With the lock held, so that no other thread's wait returns before the parent has had its say.
        self.finish(device, finished);
    }

    unsafe fn finish(&self, device: &Device, mut finished: Vec<Followed>) {
        let Some(ring) = device.ring.as_ref().filter(|_| !finished.is_empty()) else { return };
        finished
            .iter_mut()
            .flat_map(|one| one.products.captures.drain(..))
            .for_each(|capture| capture.finish(device));
        ring.tell_of_finished(&Vec::from_iter(finished.iter().map(|one| one.number)));
        let mut supplies = lock(&self.supplies);
        for one in finished {
            supplies.commands.extend(one.own_commands);
            supplies.fences.push(one.fence);
        }
    }

    /// For a device that is idle or lost.
    pub unsafe fn destroy(&self, device: &Device) {
        self.retire(device, Some(&Finished::Device));
        self.finish(device, std::mem::take(&mut lock(&self.in_flight)));
        lock(&self.supplies).destroy(&device.below);
    }
}
