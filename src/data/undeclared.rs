//! The bytes of a memory that no written view gives a type: gaps, and all that follows the end.
//!
//! A store leaves padding alone, so these change only through another declaration of the same buffer, such as
//! a captured shader's. With no type they have no tolerance.

use std::ops::Range;

use bytes::Bytes;

use super::{Place, Store, runs};
use crate::ir::layout::Shape;

const ADDRESS_BYTES: u64 = size_of::<u64>() as u64;

/// What they should be after a run.
#[derive(Clone, Debug)]
pub struct Undeclared {
    pub memory: usize,
    /// The views of it that are compared by their types.
    pub declared: Vec<Place>,
    /// And the bytes of its windows, which are compared by theirs.
    pub in_windows: Vec<Range<u64>>,
    /// The memory's first bytes. The rest are zero.
    pub bytes: Bytes,
    /// The offsets at which `bytes` has an address, in order. It is another in each run.
    pub addresses: Vec<u64>,
}

impl Undeclared {
    /// Whether a byte is part of an address, which another view may take for numbers.
    pub fn is_in_an_address(&self, offset: u64) -> bool {
        let before = self.addresses.partition_point(|&start| start <= offset);
        self.addresses[..before].last().is_some_and(|start| offset < start + ADDRESS_BYTES)
    }

    /// The offset of the first that is not as expected. Past the end of `found` are zeros.
    pub fn first_difference(&self, store: &Store, found: &[u8]) -> Option<usize> {
        if found == self.bytes {
            return None;
        }
        let mut changes = found.to_vec();
        changes.resize(found.len().max(self.bytes.len()), 0);
        changes.iter_mut().zip(&self.bytes[..]).for_each(|(change, wanted)| *change ^= wanted);
        self.addresses.iter().for_each(|&offset| clear(&mut changes, offset, ADDRESS_BYTES));
        self.in_windows.iter().for_each(|range| clear(&mut changes, range.start, range.end - range.start));
        self.declared.iter().for_each(|view| clear_declared(&mut changes, store, view));
        changes.iter().position(|&change| change != 0)
    }
}

fn clear_declared(bytes: &mut [u8], store: &Store, place: &Place) {
    if let Shape::Reference(_) = place.layout.shape {
        clear(bytes, place.offset, ADDRESS_BYTES);
    } else if place.layout.has_references {
        store.parts(place).for_each(|part| clear_declared(bytes, store, &part));
    } else {
        runs::walk(&place.layout, place.offset, store.memories[place.memory].size, &mut |run| {
            clear(bytes, run.offset, run.bytes() as u64);
            true
        });
    }
}

fn clear(bytes: &mut [u8], offset: u64, length: u64) {
    let [start, end] = [offset, offset + length].map(|at| at.min(bytes.len() as u64) as usize);
    bytes[start..end].fill(0);
}
