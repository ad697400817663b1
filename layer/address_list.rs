//! The list of a program's buffers by address, in which the check `bounds` looks up each buffer reference.
//!
//! Shaders may be searching it, so a new list is written after the last, and one word then names it.

use crate::device::Device;
use crate::report_buffer::{BUFFER_BYTES, BUFFERS, LIST_LENGTH_BITS, LISTED, MOST_BUFFERS};
use crate::{layout, parent};

#[derive(Default)]
pub struct Writer {
    next_row: u32,
}

impl Writer {
    /// Each buffer is its address and its size.
    pub fn publish(&mut self, device: &Device, buffers: Vec<(u64, u64)>) {
        let Some(ring) = &device.ring else { return };
        let mut rows = merged(buffers);
        if rows.len() >= 1 << LIST_LENGTH_BITS || rows.iter().any(|&(_, size)| size > u32::MAX.into()) {
            parent::warn("not checked: buffer references, past 32,767 buffers or 4 GiB in one");
            rows.clear();
        }
        let (start, count) = (layout::size(ring.capacity()) as u32, rows.len() as u32);
        let first = if self.next_row + count > MOST_BUFFERS { 0 } else { self.next_row };
        for (row, (address, size)) in (first..).zip(rows) {
            for (offset, word) in
                (0..).step_by(4).zip([address as u32, (address >> 32) as u32, size as u32, 0])
            {
                ring.store(start + BUFFERS + row * BUFFER_BYTES + offset, word);
            }
        }
        ring.store(start + LISTED, first << LIST_LENGTH_BITS | count);
        self.next_row = (first + count) % MOST_BUFFERS;
    }
}

/// In order. Buffers that share memory count as one.
fn merged(mut buffers: Vec<(u64, u64)>) -> Vec<(u64, u64)> {
    buffers.sort_unstable();
    buffers.dedup_by(|(address, size), (start, length)| {
        let overlaps = *address < *start + *length;
        if overlaps {
            *length = (*length).max(*address + *size - *start);
        }
        overlaps
    });
    buffers
}

#[cfg(test)]
mod tests {
    #[test]
    fn buffers_that_overlap_are_one_and_neighbours_stay_apart() {
        assert_eq!(super::merged(vec![(30, 5), (10, 10), (12, 2), (15, 15)]), [(10, 20), (30, 5)]);
    }
}
