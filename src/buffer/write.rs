//! Renders a log on all cores, in order and in bounded memory.
//!
//! Work goes in rounds: the batches of one are rendered while those of the last are written.

use std::io::{self, Write};

use rayon::prelude::*;

use super::{Log, Message};

const BATCH_MESSAGES: usize = 8192;
/// A batch of very long messages is written in pieces of about this size.
const PIECE_BYTES: usize = 2 << 20;
/// More threads than this only queue for the output.
const MOST_THREADS: usize = 16;
/// For each thread, so that the one that writes finds some left when it is done.
const BATCHES_A_ROUND: usize = 4;

trait Render: Fn(&Message<'_>, &mut Vec<u8>) + Sync {}
impl<T: Fn(&Message<'_>, &mut Vec<u8>) + Sync> Render for T {}

/// Messages on their way out.
#[derive(Clone, Default)]
struct RenderedText<'a> {
    text: Vec<u8>,
    /// The records that come after the text.
    unrendered: &'a [u32],
}

impl Log<'_> {
    /// Writes what `render` makes of each message, in order, using every core.
    ///
    /// Pass [`Message::render`] for the bare text. Writes are large, so `writer` needs no buffer.
    ///
    /// # Panics
    /// If `render` or `writer` does, once the other threads have stopped.
    pub fn write_messages(
        &self,
        mut writer: impl Write + Send,
        render: impl Fn(&Message<'_>, &mut Vec<u8>) + Sync,
    ) -> io::Result<()> {
        match self.threads() {
            Some(pool) => block_on(&pool, || self.write_in_rounds(&mut writer, &render))?,
            None => RenderedText { text: Vec::new(), unrendered: &self.offsets }.write(
                self,
                &mut writer,
                &render,
            )?,
        }
        writer.flush()
    }

    /// A pool of our own, which leaves the application's alone. None for a small log.
    fn threads(&self) -> Option<rayon::ThreadPool> {
        let batches = self.offsets.len().div_ceil(BATCH_MESSAGES);
        if batches <= 1 {
            return None;
        }
        let cores = std::thread::available_parallelism().ok()?.get();
        rayon::ThreadPoolBuilder::new().num_threads(cores.min(batches).min(MOST_THREADS)).build().ok()
    }

    fn write_in_rounds(&self, writer: &mut (impl Write + Send), render: &impl Render) -> io::Result<()> {
        let batches = rayon::current_num_threads() * BATCHES_A_ROUND;
        let mut write_all = |round: &mut [RenderedText]| {
            round.iter_mut().try_for_each(|batch| batch.write(self, writer, render))
        };
        let mut ready = vec![RenderedText::default(); batches];
        let mut next = ready.clone();
        for round in self.offsets.chunks(batches * BATCH_MESSAGES) {
            for (batch, offsets) in next.iter_mut().zip(round.chunks(BATCH_MESSAGES)) {
                batch.unrendered = offsets;
            }
            let render_all =
                || next.par_iter_mut().with_max_len(1).for_each(|batch| batch.render_a_piece(self, render));
            let (written, ()) = rayon::join(|| write_all(&mut ready), render_all);
            written?;
            std::mem::swap(&mut ready, &mut next);
        }
        write_all(&mut ready)
    }
}

/// As `pool.install`, which alone would run the jobs of a caller's own pool while it waits. One of
/// those may want the lock that the caller holds on the writer.
fn block_on<T: Send>(pool: &rayon::ThreadPool, work: impl FnOnce() -> T + Send) -> T {
    let ended = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl RenderedText<'_> {
    fn render_a_piece(&mut self, log: &Log, render: &impl Render) {
        // Locals, since neighbouring batches share a cache line and are another thread's.
        let mut text = std::mem::take(&mut self.text);
        let mut offsets = self.unrendered.iter();
        while text.len() < PIECE_BYTES
            && let Some(&offset) = offsets.next()
        {
            render(&log.message_at(offset), &mut text);
        }
        *self = Self { text, unrendered: offsets.as_slice() };
    }

    /// Writes the text and all that is to come after it, which leaves the batch empty.
    fn write(&mut self, log: &Log, writer: &mut impl Write, render: &impl Render) -> io::Result<()> {
        loop {
            writer.write_all(&self.text)?;
            self.text.clear();
            if self.unrendered.is_empty() {
                return Ok(());
            }
            self.render_a_piece(log, render);
        }
    }
}
