//! Keeps the parent's ring a copy of one in the driver's memory, for a device that cannot share its own.
//!
//! A record that is copied half written fails its check, and is copied again the next time. The device's head may
//! be stale, so copying goes on past it for as long as it finds words that have changed.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use ash::vk;

use crate::in_flight::{Finished, InFlight, Signs};
use crate::mapping::Mapping;
use crate::ring::word;
use crate::wire::Setup;
use crate::{layout, lock, report_buffer};

const INTERVAL: Duration = Duration::from_millis(2);
/// The most that is copied at once. All that the parent has yet to read is copied each time.
const WINDOW_BYTES: u32 = 1 << 20;
/// How far past all that is known each copy looks.
const GLANCE_BYTES: u32 = 4096;

pub struct Copier {
    rings: Arc<Rings>,
    /// The parent's `UNCOPIED` changes only while this is locked.
    in_flight: Mutex<InFlight>,
    /// The thread ends when the sender is dropped.
    thread: Mutex<Option<(Sender<()>, JoinHandle<()>)>>,
}

struct Rings {
    device: &'static [AtomicU32],
    shared: Arc<Mapping>,
    capacity: u32,
    has_report_buffer: bool,
    counter_bytes: u32,
    /// The position after the last word that was seen to change. It is locked for each copy, since an older
    /// value must not be stored over a newer one.
    frontier: Mutex<u32>,
}

impl Copier {
    /// `device` must last until [`Self::stop`]. With no thread to be had, only the program's waits copy.
    pub fn start(device: &'static [AtomicU32], shared: Arc<Mapping>, setup: &Setup) -> Self {
        let (&Setup { capacity, counter_bytes, .. }, has_report_buffer) =
            (setup, setup.report_buffer_bytes > 0);
        let rings = Arc::new(Rings {
            device,
            shared,
            capacity,
            has_report_buffer,
            counter_bytes,
            frontier: Mutex::default(),
        });
        let ((keep_going, is_stopped), own) = (mpsc::channel(), rings.clone());
        let thread = std::thread::Builder::new().name("vkprintf".to_owned()).spawn(move || {
            while is_stopped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                own.copy();
            }
        });
        let thread = Mutex::new(thread.ok().map(|thread| (keep_going, thread)));
        Self { rings, in_flight: Mutex::default(), thread }
    }

    /// Until the work is seen to finish, a crash counts as a loss.
    pub fn note_submission(&self, queue: vk::Queue, signs: Signs) {
        let mut in_flight = lock(&self.in_flight);
        in_flight.add(queue, signs);
        self.uncopied().store(1, Ordering::Release);
    }

    pub fn note_finished(&self, finished: &Finished) {
        let mut in_flight = lock(&self.in_flight);
        in_flight.remove(finished);
        if in_flight.is_empty() && self.uncopied().load(Ordering::Acquire) != 0 {
            self.rings.copy_within(self.rings.capacity, GLANCE_BYTES);
            // The counters are too many to copy at each wait.
            self.uncopied().store((self.rings.counter_bytes > 0).into(), Ordering::Release);
        }
    }

    fn uncopied(&self) -> &AtomicU32 {
        word(self.rings.shared.words(), layout::UNCOPIED)
    }

    pub fn device_words(&self) -> &[AtomicU32] {
        self.rings.device
    }

    /// Copies a window and has the parent read it, until it has all that was there at the start.
    pub fn copy_all<T>(&self, mut have_it_read: impl FnMut() -> T) -> T {
        let head = word(self.rings.device, layout::HEAD).load(Ordering::Acquire);
        let mut before = None;
        loop {
            let freed = self.rings.copy();
            let reply = have_it_read();
            if fits_a_window(freed, head) || before.replace(freed) == Some(freed) {
                // Gives the device the room that has been freed.
                self.rings.copy();
                return reply;
            }
        }
    }

    /// For a device that writes no more: copies even what lies far past a gap, or past a stale head.
    pub fn copy_the_rest(&self) {
        let _in_flight = lock(&self.in_flight);
        self.rings.copy_within(self.rings.capacity, layout::LOOKAHEAD);
        self.rings.copy_counters();
        self.uncopied().store(0, Ordering::Release);
    }

    /// Gives the device the room that the parent has freed since the last copy.
    pub fn pass_on_room(&self) {
        let _turn = lock(&self.rings.frontier);
        self.rings.pass_on_room();
    }

    pub fn copy_report_buffer(&self) {
        let _turn = lock(&self.rings.frontier);
        self.rings.copy_report_buffer();
    }

    pub fn stop(&self) {
        if let Some((keep_going, thread)) = lock(&self.thread).take() {
            drop(keep_going);
            _ = thread.join();
        }
    }
}

fn fits_a_window(start: u32, end: u32) -> bool {
    end.wrapping_sub(start).cast_signed() <= WINDOW_BYTES.cast_signed()
}

impl Rings {
    /// Gives the position up to which the parent had read.
    fn copy(&self) -> u32 {
        self.copy_within(WINDOW_BYTES, GLANCE_BYTES)
    }

    fn copy_within(&self, window: u32, lookahead: u32) -> u32 {
        let mut frontier = lock(&self.frontier);
        let show = |offset: u32| self.show(offset);
        let freed = self.pass_on_room();

        let bytes_until = |position: u32| position.wrapping_sub(freed).cast_signed().max(0).cast_unsigned();
        let mut changed = bytes_until(*frontier);
        let (reserved, mut copied) = (bytes_until(show(layout::HEAD)), 0);
        while copied < (reserved.max(changed) + lookahead).min(window).min(self.capacity) {
            let has_changed =
                self.update(layout::RECORDS + (freed.wrapping_add(copied) & (self.capacity - 1)));
            copied += size_of::<u32>() as u32;
            if has_changed {
                changed = changed.max(copied);
            }
        }
        *frontier = freed.wrapping_add(changed);
        if show(layout::SPARE_TAKEN) != 0 {
            (layout::SPARE..layout::RECORDS).step_by(size_of::<u32>()).for_each(|offset| _ = show(offset));
        }
        for offset in
            [layout::TAKEN, layout::DROPPED, layout::DROPPED + 4, layout::ABORTED, layout::CUT_LOOPS]
        {
            show(offset);
        }
        self.copy_report_buffer();
        freed
    }

    fn pass_on_room(&self) -> u32 {
        let freed = word(self.shared.words(), layout::FREED).load(Ordering::Acquire);
        word(self.device, layout::FREED).store(freed, Ordering::Release);
        freed
    }

    /// Only its records, and the counts of their sites.
    fn copy_report_buffer(&self) {
        if !self.has_report_buffer {
            return;
        }
        let start = layout::size(self.capacity) as u32;
        let show = |offset: u32| self.show(start + offset);
        show(report_buffer::LOST_EVENTS);
        let (end, mut next_head) = (show(report_buffer::RESERVED).min(report_buffer::RECORD_ROOM), 0);
        for offset in (0..end).step_by(size_of::<u32>()) {
            let (site, length) = report_buffer::split_head(show(report_buffer::RECORDS + offset));
            if offset == next_head {
                let counter = report_buffer::SITES
                    + site % report_buffer::MOST_SITES * report_buffer::SITE_BYTES
                    + report_buffer::COUNT;
                _ = [counter, counter + 4].map(show);
                next_head += length.max(1) * size_of::<u32>() as u32;
            }
        }
    }

    fn copy_counters(&self) {
        let end = size_of_val(self.shared.words()) as u32;
        (end - self.counter_bytes..end).step_by(size_of::<u32>()).for_each(|offset| _ = self.show(offset));
    }

    /// Copies one word, and says whether it was news.
    fn update(&self, offset: u32) -> bool {
        word(self.shared.words(), offset).load(Ordering::Relaxed) != self.show(offset)
    }

    /// Copies one word, and gives it.
    fn show(&self, offset: u32) -> u32 {
        let value = word(self.device, offset).load(Ordering::Acquire);
        word(self.shared.words(), offset).store(value, Ordering::Release);
        value
    }
}
