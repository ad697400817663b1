//! Where the channel is a ring, events go through it. Each names its lane and its workgroup's ticket, since
//! dispatches may overlap.
//!
//! Events leave half of the ring to messages. An invocation that loses one sends no more, so what the
//! host has of it is always a beginning.

use crate::Result;
use crate::format::Scalar;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{EntryPoint, Shader, variables};
use crate::passes::channel::{Ring, WordBufferDeclaration, lower_command, ring};
use crate::passes::invocation::{at_each_start, load_coordinates};
use crate::passes::sanitize::layout;
use crate::passes::sanitize::pass::report_buffer::ReportBuffer;
use crate::passes::sanitize::pass::workgroup;
use crate::passes::{BufferPlace, Settings};
use crate::spirv::{BuiltIn, Capability, Id, Op, StorageClass, view};

/// For the ticket and for an abort's flag, however a driver aligns them.
const SPARE_SHARED_BYTES: u64 = 32;

pub struct Tickets<'a> {
    report_buffer: &'a ReportBuffer,
    ring: WordBufferDeclaration,
    capacity: u32,
    /// Private variables. The ticket is zero in an invocation that sends nothing.
    ticket: Id,
    lane: Id,
}

/// Whether a workgroup can be given a shared word for its ticket.
pub fn has_room(shader: &Shader, settings: &Settings, entry: &EntryPoint) -> bool {
    let constants = ConstantValues::new(shader, &Default::default());
    let used =
        usage::memory_size(shader, &usage::variables(shader, entry), StorageClass::Workgroup, &constants);
    let fits = settings
        .shared_memory_limit
        .is_none_or(|limit| used.saturating_add(SPARE_SHARED_BYTES) <= limit.into());
    // Such shared variables all overlap.
    fits && !shader.preamble.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR)
}

impl<'a> Tickets<'a> {
    pub fn new(
        shader: &mut Shader,
        settings: &Settings,
        Ring { capacity, .. }: Ring,
        report_buffer: &'a ReportBuffer,
        entries: &[EntryPoint],
    ) -> Result<Self> {
        let BufferPlace::Constants { address, .. } = settings.buffer else {
            unreachable!("a ring's address is known")
        };
        let (address, zero) = (shader.declare().const_address(address), shader.declare().const_u32(0));
        let [ticket, lane] =
            ["sanitize_ticket", "sanitize_lane"].map(|name| variables::add_private(shader, name, zero));
        let ring = WordBufferDeclaration::of_words_at(shader, settings, address)?;
        let tickets = Self { report_buffer, ring, capacity, ticket, lane };
        let word = shader.declare().scalar_type(Scalar::U32);
        let shared = variables::add_shared(shader, "sanitize_shared_ticket", word, entries);
        let is_chosen = |entry: &EntryPoint| entries.iter().any(|one| one.function == entry.function);
        at_each_start(shader, is_chosen, |e, entry, twins| tickets.start(e, entry, twins, shared, settings))?;
        Ok(tickets)
    }

    fn start(
        &self,
        e: &mut Emitter,
        entry: &EntryPoint,
        twins: &[&EntryPoint],
        shared: Id,
        settings: &Settings,
    ) {
        let lane = load_coordinates(e, entry, twins, (BuiltIn::LocalInvocationIndex, Scalar::U32, 1))[0];
        let first_id = load_coordinates(e, entry, twins, (BuiltIn::GlobalInvocationId, Scalar::U32, 3));
        let access = workgroup::access(e.shader);
        e.store(self.lane, lane);

        let draw_ticket = |e: &mut Emitter| {
            let report_buffer = self.report_buffer.open(e);
            let counter = report_buffer.word(e, layout::TICKET, 0);
            let last = report_buffer.atomic_update(e, Op::AtomicIAdd, counter, 2);
            let odd = e.binary(Op::IAdd, last, 1);
            e.store(self.ticket, odd);
            let (command, module) = (lower_command::load(e, settings), settings.sanitize.module.into_id(e));
            let words =
                [vec![layout::START.into_id(e), command, module], workgroup::size(e, entry), first_id]
                    .concat();
            // A workgroup starts only with room to spare, so that those under way can end.
            self.send(e, &words, self.capacity / 4);
        };
        let is_first = e.compare(Op::IEqual, lane, 0);
        e.if_then(is_first, |e| {
            let is_checked = lower_command::and_is_chosen(e, settings, is_first);
            e.if_then(is_checked, draw_ticket);
            let value = e.load(self.ticket);
            e.effect(view::Store { pointer: shared, value, access });
        });
        workgroup::barrier(e);
        let ticket = e.typed(Scalar::U32, 1, view::Load { pointer: shared, access });
        e.store(self.ticket, ticket);
    }

    pub fn write(&self, e: &mut Emitter, words: &[Id]) {
        let ticket = e.load(self.ticket);
        let is_sending = e.compare(Op::INotEqual, ticket, 0);
        e.if_then(is_sending, |e| self.send(e, words, self.capacity / 2));
    }

    /// Gives up the ticket if more than `room` of the ring would then be in use.
    fn send(&self, e: &mut Emitter, words: &[Id], room: u32) {
        let body = [&[e.load(self.ticket), e.load(self.lane)], words].concat();
        let ring = self.ring.open(e);
        ring::append_event(e, &ring, self.capacity, room, &body, |e| {
            let (report_buffer, zero) = (self.report_buffer.open(e), 0.into_id(e));
            let flag = report_buffer.word(e, layout::LOST_EVENTS, 0);
            report_buffer.atomic_update(e, Op::AtomicOr, flag, 1);
            e.store(self.ticket, zero);
        });
    }
}
