//! Hands a run's messages over in pieces while it runs, so that memory does not grow with its steps.
//!
//! A piece is the log of some whole passes. A run that starts again leaves out the pieces that have been
//! handed over, and checks that it would have printed the same. A snapshot to go on from would double the
//! memory of the resources.

use std::time::{Duration, Instant};

use crate::buffer::layout::HEADER_BYTES;
use crate::buffer::{self, Dropped, Log};
use crate::gpu::LogBuffer;
use crate::run::Order;
use crate::run::compile::CompiledPlan;
use crate::run::resolve::resolved::StepAndPass;
use crate::{Error, Result};

/// Large enough to render on every core, and small enough to stay in a cache.
const PIECE_BYTES: u32 = 8 << 20;
const LONGEST_DELAY: Duration = Duration::from_millis(200);

/// Follows a run as it goes.
pub trait MessageSink {
    /// If not, the log that the run ends with has every message.
    fn takes_pieces(&self) -> bool;

    fn take(&mut self, piece: &mut Log);

    /// Is shown the log at short intervals, until the run has to start again.
    fn look(&mut self, _log: &LogBuffer) {}

    fn note_step(&mut self, _step: u32) {}

    /// Is told when the driver starts on a pipeline, and when it is done with all.
    fn note_compiling(&mut self, _is_compiling: bool) {}
}

/// What the pieces of a run add to the log that it ends with.
#[derive(Default)]
pub struct Delivered {
    pub dropped: Option<Dropped>,
    pub damage: Option<Error>,
    /// Whether the run printed something else when it started again.
    pub has_diverged: bool,
    /// Whether the run ended among passes whose messages had been handed over before.
    pub covers_the_log: bool,
    /// The pass that the driver is compiling.
    pub compiling: Option<StepAndPass>,
}

pub struct Delivery<'a> {
    compiled: &'a CompiledPlan,
    sink: Option<&'a mut dyn MessageSink>,
    has_started_again: bool,
    /// Whether the log cannot grow, so that it is emptied after each pass, and may drop messages.
    pub is_cramped: bool,
    /// How many dispatches have been handed over, the digest of their messages, and that of this attempt's.
    dispatches: u64,
    digest: u64,
    own_digest: u64,
    last_piece: Instant,
    pub delivered: Delivered,
}

impl<'a> Delivery<'a> {
    pub fn new(compiled: &'a CompiledPlan, sink: Option<&'a mut dyn MessageSink>) -> Self {
        Self {
            compiled,
            sink,
            has_started_again: false,
            is_cramped: false,
            dispatches: 0,
            digest: 0,
            own_digest: 0,
            last_piece: Instant::now(),
            delivered: Delivered::default(),
        }
    }

    pub fn is_in_pieces(&self) -> bool {
        self.compiled.plan.dispatches() > 1 && self.sink.as_ref().is_some_and(|sink| sink.takes_pieces())
    }

    pub fn start_again(&mut self) {
        (self.has_started_again, self.own_digest) = (true, 0);
    }

    pub fn note_compiling(&mut self, pass: Option<StepAndPass>) {
        self.delivered.compiling = pass;
        self.sink.iter_mut().for_each(|sink| sink.note_compiling(pass.is_some()));
    }

    pub fn show(&mut self, log: &LogBuffer) {
        let (Some(sink), None) = (&mut self.sink, self.delivered.compiling) else { return };
        sink.note_step(log.announced().0);
        if !self.has_started_again {
            sink.look(log);
        }
    }

    /// The dispatch before which the submission that starts at `dispatch` must end.
    pub fn begin_at(&mut self, dispatch: u64) -> u64 {
        self.delivered.covers_the_log = dispatch < self.dispatches;
        match self.is_cramped {
            true => dispatch + 1,
            false if dispatch < self.dispatches => self.dispatches,
            false => u64::MAX,
        }
    }

    /// The size at which a log is emptied.
    pub fn piece_bytes(&self, log: &LogBuffer) -> u32 {
        if self.is_in_pieces() { PIECE_BYTES.min(log.capacity() / 2) } else { u32::MAX }
    }

    /// Whether the run must start again, since the log has dropped what it need not have.
    pub fn has_overflowed(&self, log: &LogBuffer) -> bool {
        self.is_in_pieces() && !self.is_cramped && log.reserved() > log.capacity()
    }

    /// Hands the log over and empties it, if that is due now that so many dispatches are `done`.
    pub fn after(&mut self, done: u64, log: &mut LogBuffer) -> Result<()> {
        let has_waited = self.is_cramped || self.last_piece.elapsed() >= LONGEST_DELAY;
        let is_due = log.reserved() > HEADER_BYTES && (has_waited || log.reserved() >= self.piece_bytes(log));
        if !self.is_in_pieces() || !(is_due || done == self.dispatches) {
            return Ok(());
        }
        log.finish()?;
        let (mut piece, damage) =
            buffer::decode_damaged(log.bytes().unwrap_or_default(), self.compiled.formats());
        self.own_digest = self.own_digest.wrapping_add(piece.digest());
        if done > self.dispatches {
            self.hand_over(&mut piece, damage);
            (self.dispatches, self.digest) = (done, self.own_digest);
        } else if done == self.dispatches {
            // Which messages a full log drops is a matter of chance.
            self.delivered.has_diverged |= self.own_digest != self.digest && self.delivered.dropped.is_none();
            self.own_digest = self.digest;
        }
        self.last_piece = Instant::now();
        log.empty()
    }

    fn hand_over(&mut self, piece: &mut Log, damage: Option<Error>) {
        if self.compiled.plan.tools.order == Order::Invocation {
            piece.sort_by_invocation();
        }
        self.sink.iter_mut().for_each(|sink| sink.take(piece));
        let Delivered { dropped, damage: first_damage, .. } = &mut self.delivered;
        *dropped = dropped.iter().copied().chain(piece.dropped()).reduce(Dropped::and);
        *first_damage = first_damage.take().or(damage);
    }
}
