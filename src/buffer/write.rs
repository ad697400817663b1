//! Renders a log on all cores, in order and in bounded memory.
//!
//! Threads take batches in turn, and each writes its own text when the batches before it are out.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use super::{Log, Message};

const BATCH_MESSAGES: usize = 8192;
/// A batch of very long messages is written in pieces of about this size.
const PIECE_BYTES: usize = 4 << 20;
/// More threads than this only queue for the output.
const MOST_THREADS: usize = 16;

struct Output<W> {
    writer: W,
    /// The batch whose text goes next.
    turn: usize,
    failure: Option<io::Error>,
}

impl Log<'_> {
    /// Writes what `render` makes of each message, in order, using every core.
    ///
    /// Pass [`Message::render`] for the bare text. Writes are large, so `writer` needs no buffer.
    pub fn write_messages(
        &self,
        writer: impl Write + Send,
        render: impl Fn(&Message<'_>, &mut Vec<u8>) + Sync,
    ) -> io::Result<()> {
        let output = Mutex::new(Output { writer, turn: 0, failure: None });
        let turn_changed = Condvar::new();
        let next_batch = AtomicUsize::new(0);

        let flush = |batch: usize, text: &mut Vec<u8>, ends_batch: bool| -> Option<()> {
            let output = output.lock().ok()?;
            let mut output =
                turn_changed.wait_while(output, |out| out.turn != batch && out.failure.is_none()).ok()?;
            if output.failure.is_none() {
                output.failure = output.writer.write_all(text).err();
            }
            output.turn += usize::from(ends_batch);
            turn_changed.notify_all();
            text.clear();
            output.failure.is_none().then_some(())
        };
        let work = || -> Option<()> {
            let mut text = Vec::new();
            loop {
                let batch = next_batch.fetch_add(1, Ordering::Relaxed);
                for &offset in self.offsets.chunks(BATCH_MESSAGES).nth(batch)? {
                    render(&self.message_at(offset), &mut text);
                    if text.len() >= PIECE_BYTES {
                        flush(batch, &mut text, false)?;
                    }
                }
                flush(batch, &mut text, true)?;
            }
        };

        let batches = self.offsets.len().div_ceil(BATCH_MESSAGES);
        let cores = if batches > 1 { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 };
        std::thread::scope(|scope| {
            for _ in 1..cores.min(batches).min(MOST_THREADS) {
                // Where no thread can start, the others take its share.
                drop(std::thread::Builder::new().spawn_scoped(scope, work));
            }
            work();
        });
        let mut output = output.into_inner().unwrap_or_else(PoisonError::into_inner);
        output.failure.map_or_else(|| output.writer.flush(), Err)
    }
}
