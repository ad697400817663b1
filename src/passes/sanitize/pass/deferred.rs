//! Reports that wait in private memory, for one loop to write them all.
//!
//! A driver inlines a whole report at each site, which is most of its time to compile. A site that only fills slots
//! of its own is far quicker. The sites that have fired form a list, so a flush takes as long as they are many.

use super::values::count_up;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::variables::PrivateWords;
use crate::ir::{Shader, variables};
use crate::passes::sanitize::catalog::Site;
use crate::spirv::{Id, LoopControl, Op};

/// Of the sites of one module. Those that find no room report at once.
const MOST_SLOTS: u32 = 1 << 14;
/// A flush takes about as long to compile as so many reports.
const REPORTS_A_FLUSH: u32 = 2;
const END_OF_LIST: u32 = u32::MAX;

/// A site's slots, from its first. Its values follow them.
const COUNT: u32 = 0;
const SITE: u32 = 1;
const VALUE_WORDS: u32 = 2;
const NEXT: u32 = 3;
const VALUES: u32 = 4;

#[derive(Clone, Copy, Default)]
pub struct Room {
    sites: u32,
    slots: u32,
}

pub struct DeferredReports {
    slots: PrivateWords,
    /// The first slot of the site that fired last.
    list: Id,
    /// A bit for each site that is in the list.
    listed: Vec<Id>,
    room: Room,
    taken: Room,
}

/// One of the list, as a flush meets it.
pub struct DeferredReport {
    slots: PrivateWords,
    first: Id,
    pub site: Id,
    pub count: Id,
    pub value_words: Id,
}

impl DeferredReport {
    /// Emits a loop. `body` is given each word's index, and the word.
    pub fn for_each_value_word(&self, e: &mut Emitter, body: impl FnOnce(&mut Emitter, Id, Id)) {
        let values = e.binary(Op::IAdd, self.first, VALUES);
        count_up(e, 0, self.value_words, 1, |e, index| {
            let slot = e.binary(Op::IAdd, values, index);
            let word = self.slots.load(e, slot);
            body(e, index, word);
        });
    }
}

impl Room {
    /// None unless these sites would compile sooner with so many flushes than with a report each.
    pub fn for_sites(sites: &[Site], flush_copies: u32) -> Option<Self> {
        let sites = Vec::from_iter(sites.iter().filter(|site| site.spoils.is_none()));
        let slots: u32 = sites.iter().map(|site| VALUES + site.words()).sum();
        (super::copies_of(sites.iter().copied()) / REPORTS_A_FLUSH > flush_copies)
            .then_some(Self { sites: sites.len() as u32, slots: slots.min(MOST_SLOTS) })
    }
}

impl DeferredReports {
    pub fn declare(shader: &mut Shader, room: Room) -> Self {
        let (empty, none) = (shader.declare().const_u32(END_OF_LIST), shader.declare().const_u32(0));
        let words = 0..room.sites.div_ceil(u32::BITS);
        Self {
            slots: PrivateWords::add(shader, "sanitize_deferred", room.slots),
            list: variables::add_private(shader, "sanitize_deferred_list", empty),
            listed: words.map(|_| variables::add_private(shader, "sanitize_deferred_sites", none)).collect(),
            room,
            taken: Room::default(),
        }
    }

    pub fn has_room_for(&self, value_words: usize) -> bool {
        self.taken.slots + VALUES + value_words as u32 <= self.room.slots
    }

    /// Emits a site's code: it counts, and keeps the values of its first fault since the last flush.
    pub fn add(&mut self, e: &mut Emitter, site: u32, count: Id, values: &[Id]) {
        let Room { sites: number, slots: first } = self.taken;
        self.taken = Room { sites: number + 1, slots: first + VALUES + values.len() as u32 };
        let (listed, bit) = (self.listed[(number / u32::BITS) as usize], 1 << (number % u32::BITS));

        let has_fired = e.compare(Op::INotEqual, count, 0);
        let bits = e.load(listed);
        let own = e.binary(Op::BitwiseAnd, bits, bit);
        let is_unlisted = e.compare(Op::IEqual, own, 0);
        let is_first = e.binary(Op::LogicalAnd, has_fired, is_unlisted);
        let earlier = self.slots.load(e, first + COUNT);
        let earlier = e.select(is_unlisted, 0, earlier);
        let sum = e.binary(Op::IAdd, earlier, count);
        self.slots.store(e, first + COUNT, sum);
        e.if_then(is_first, |e| {
            let (next, bits) = (e.load(self.list), e.binary(Op::BitwiseOr, bits, bit));
            self.slots.store(e, first + SITE, site);
            self.slots.store(e, first + VALUE_WORDS, values.len() as u32);
            self.slots.store(e, first + NEXT, next);
            values.iter().zip(first + VALUES..).for_each(|(&word, slot)| self.slots.store(e, slot, word));
            let first = first.into_id(e);
            e.store(self.list, first);
            e.store(listed, bits);
        });
    }

    /// Emits a loop that gives `write` each report, and empties the list.
    pub fn flush(&self, e: &mut Emitter, write: impl FnOnce(&mut Emitter, &DeferredReport)) {
        let last = e.load(self.list);
        let has_any = e.compare(Op::INotEqual, last, END_OF_LIST);
        e.if_then(has_any, |e| {
            e.do_while(LoopControl::DONT_UNROLL, |e| {
                let first = e.load(self.list);
                let [site, count, value_words, next] = [SITE, COUNT, VALUE_WORDS, NEXT].map(|offset| {
                    let slot = e.binary(Op::IAdd, first, offset);
                    self.slots.load(e, slot)
                });
                write(e, &DeferredReport { slots: self.slots, first, site, count, value_words });
                e.store(self.list, next);
                e.compare(Op::INotEqual, next, END_OF_LIST)
            });
            // SwiftShader spoils what the loop stored for a lane that left it before the others.
            let (empty, none) = (END_OF_LIST.into_id(e), 0.into_id(e));
            e.store(self.list, empty);
            self.listed.iter().for_each(|&bits| e.store(bits, none));
        });
    }
}
