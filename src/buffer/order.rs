//! Puts messages in invocation order.
//!
//! An invocation's records already stand in program order, since each reserved its place after the
//! one before, so any stable sort by invocation will do.

use super::Log;
use crate::format::Tag;
use crate::pages;
use crate::spirv::Stage;

impl Log<'_> {
    /// Orders the messages by step, pass, stage and invocation (z, then y, then x), each invocation's in
    /// program order. Messages that carry no invocation come first, as they arrived.
    pub fn sort_by_invocation(&mut self) {
        let formats = || self.catalog.entries.iter().map(|entry| entry.format);
        let mut offsets = std::mem::take(&mut self.offsets);
        if formats().any(|format| format.origin.is_stated()) {
            self.sort_each_pass(&mut offsets);
        } else {
            let mut tags = formats().map(|format| format.tag);
            let shared_tag = tags.next().filter(|first| tags.all(|tag| tag == *first));
            self.sort_one_stage(&mut offsets, shared_tag);
        }
        self.offsets = offsets;
    }

    /// A pass ends before the next starts, so its records stand together.
    fn sort_each_pass(&self, offsets: &mut [u32]) {
        let dispatch = |offset: &u32| (self.message_at(*offset).step(), self.message_at(*offset).pass());
        let stage = |offset: &u32| self.message_at(*offset).stage().map(Stage::code);
        let tag = |offset: &u32| self.message_at(*offset).tag();
        for of_pass in offsets.chunk_by_mut(|a, b| dispatch(a) == dispatch(b)) {
            if !of_pass.is_sorted_by_key(stage) {
                of_pass.sort_by_cached_key(stage);
            }
            for of_stage in of_pass.chunk_by_mut(|a, b| stage(a) == stage(b)) {
                let shared_tag =
                    Some(tag(&of_stage[0])).filter(|&first| of_stage.iter().all(|one| tag(one) == first));
                self.sort_one_stage(of_stage, shared_tag);
            }
        }
    }

    fn sort_one_stage(&self, offsets: &mut [u32], shared_tag: Option<Tag>) {
        match shared_tag {
            Some(Tag::None) => {}
            Some(Tag::Linear { .. }) => {
                sort_by_index(offsets, |offset| self.message_at(offset).word_from_end(1))
            }
            _ => offsets.sort_by_cached_key(|&offset| {
                self.message_at(offset).invocation().map(|[x, y, z]| [z, y, x])
            }),
        }
    }
}

/// A counting sort where the indices are dense, which is whenever most invocations print.
fn sort_by_index(offsets: &mut [u32], index_of: impl Fn(u32) -> u32) {
    let mut indices = pages::zeros(offsets.len());
    indices.iter_mut().zip(&*offsets).for_each(|(index, &offset)| *index = index_of(offset));
    if indices.is_sorted() {
        return;
    }
    let (least, most) =
        indices.iter().fold((u32::MAX, 0), |(least, most), &index| (least.min(index), most.max(index)));
    let range = (most - least) as usize + 1;
    if range / 4 > offsets.len() {
        return offsets.sort_by_cached_key(|&offset| index_of(offset));
    }
    let mut next_place = pages::zeros(range);
    for index in &indices {
        next_place[(index - least) as usize] += 1;
    }
    let mut total = 0;
    for place in &mut next_place {
        total += std::mem::replace(place, total);
    }
    let mut sorted = pages::zeros(offsets.len());
    for (index, offset) in indices.iter().zip(&*offsets) {
        let place = &mut next_place[(index - least) as usize];
        sorted[*place as usize] = *offset;
        *place += 1;
    }
    offsets.copy_from_slice(&sorted);
}
