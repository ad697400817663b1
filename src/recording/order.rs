//! Which of the writes to one place gave a reader its value.
//!
//! Passes, barriers and each invocation's own order put writes in order. Atomics that none of those orders are put in
//! order by their old and new values. Any other writes are a race, and each of them is named.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::history::{Hit, Write};
use super::path::Clock;
use super::{Header, Stage, Who, fragments};
use crate::passes::record::program::{Field, Role};

/// The numbers of an atomic's values in its record. Only a compare-exchange has the last.
pub const NEW: u32 = 0;
pub const OLD: u32 = 1;
pub const OPERAND: u32 = 2;
const COMPARATOR: u32 = 3;

/// A point in one invocation.
#[derive(Clone, Copy)]
pub struct Moment {
    pub who: Who,
    pub clock: Clock,
    pub subgroup: u32,
}

#[derive(Clone, Copy)]
pub struct Reader {
    /// None for the end of the run.
    pub moment: Option<Moment>,
    /// What it read, unless the memory's format has changed that.
    pub bits: Option<u64>,
    /// Of an atomic: the record of its own write.
    pub own_write: Option<u32>,
}

/// A value is one of the stores', or else what the memory first held, and then has had all the updates. In each list,
/// one that has the very value that was read comes first.
#[derive(Default)]
pub struct Origin<'a> {
    pub stores: Vec<Hit<'a>>,
    pub may_be_first: bool,
    pub updates: Vec<Hit<'a>>,
    pub is_raced: bool,
}

/// The writes to one byte, or to several that each of them covers, in an order in which they may have happened.
pub struct Sequence<'a> {
    hits: Vec<Hit<'a>>,
    /// Whether they are plain stores, each sure to be before the next.
    is_serial: bool,
}

impl Write<'_> {
    pub fn moment(&self) -> Moment {
        Moment { who: self.who, clock: self.clock(), subgroup: self.field(Field::Subgroup) }
    }
}

fn workgroup(header: &Header, who: Who) -> Option<u32> {
    let shader = header.shader(who);
    (shader.stage == Stage::Compute).then(|| shader.workgroup_of(who.number))
}

/// Whether all that one invocation had done by `first` is sure to be seen at `second`.
fn precedes(header: &Header, first: Moment, second: Moment) -> bool {
    if first.who.dispatch() != second.who.dispatch() {
        return first.who.dispatch() < second.who.dispatch();
    }
    if first.who == second.who {
        return first.clock.last_write <= second.clock.last_write;
    }
    let in_subgroup =
        first.subgroup == second.subgroup && first.clock.subgroup_barriers < second.clock.subgroup_barriers;
    (first.clock.barriers < second.clock.barriers || in_subgroup)
        && workgroup(header, first.who).is_some_and(|own| Some(own) == workgroup(header, second.who))
}

impl Reader {
    fn follows(&self, header: &Header, hit: &Hit) -> bool {
        self.moment.is_none_or(|moment| precedes(header, hit.write.moment(), moment))
    }

    fn precedes(&self, header: &Header, hit: &Hit) -> bool {
        !self.follows(header, hit)
            && self.moment.is_some_and(|moment| precedes(header, moment, hit.write.moment()))
    }

    fn may_have_read(&self, hit: &Hit) -> bool {
        hit.write.bits(hit.scalar).zip(self.bits).is_none_or(|(written, read)| written == read)
    }
}

/// Whether it builds on the value before it.
fn is_an_update(header: &Header, hit: &Hit) -> bool {
    hit.write.site().role == Role::AtomicWrite { commutes: true }
        || fragments::blend_of(header, &hit.write).is_some_and(|blend| blend.enable)
}

fn is_a_failed_comparison(hit: &Hit) -> bool {
    hit.write.is_atomic()
        && hit.write.bits(COMPARATOR).is_some_and(|expected| Some(expected) != hit.write.bits(OLD))
}

impl<'a> Sequence<'a> {
    pub fn new(header: &Header, mut hits: Vec<Hit<'a>>) -> Self {
        hits.sort_by_key(|hit| (hit.write.who.dispatch(), hit.write.clock().barriers, hit.write.at));
        if hits.iter().any(|hit| hit.write.is_atomic()) {
            hits = chain(header, &hits);
        }
        let is_plain = |hit: &Hit| hit.write.site().role == Role::Assignment;
        let is_serial = hits.iter().all(is_plain)
            && hits.is_sorted_by(|a, b| precedes(header, a.write.moment(), b.write.moment()));
        Self { hits, is_serial }
    }

    /// `since` is the dispatch that has last cleared the memory.
    pub fn origin(&self, header: &Header, reader: Reader, since: Option<(u32, u32)>) -> Origin<'a> {
        let hits = &self.hits[self.hits.partition_point(|hit| Some(hit.write.who.dispatch()) < since)..];
        if self.is_serial {
            let (before, rest) = hits.split_at(hits.partition_point(|hit| reader.follows(header, hit)));
            if rest.first().is_none_or(|next| reader.precedes(header, next)) {
                return Origin {
                    stores: Vec::from_iter(before.last().copied()),
                    may_be_first: before.is_empty(),
                    ..Origin::default()
                };
            }
        }
        let is_a_rival = |hit: &&Hit| {
            !hit.write.is_atomic() && !reader.follows(header, hit) && !reader.precedes(header, hit)
        };
        let rivals = Vec::from_iter(hits.iter().filter(is_a_rival).copied());
        let mut origin = of_seen(header, seen(header, hits, reader));
        origin.is_raced |= !rivals.is_empty();
        if rivals.iter().any(|hit| reader.may_have_read(hit)) {
            origin.stores.retain(|hit| reader.may_have_read(hit));
            origin.stores.extend(one_of_each_invocation(header, rivals, reader));
            origin.may_be_first &= reader.bits.is_none();
        }
        let has_the_value = |hit: &Hit| {
            reader.bits.is_some()
                && reader.bits == hit.write.bits(if hit.write.is_atomic() { OPERAND } else { hit.scalar })
        };
        for list in [&mut origin.stores, &mut origin.updates] {
            list.sort_by_key(|hit| (hit.write.who, hit.write.at));
            let decisive = list.iter().position(has_the_value).map_or(0, |at| at + 1);
            list[..decisive].rotate_right(decisive.min(1));
        }
        origin
    }
}

/// The writes that are sure to be before a reader, and the atomics that their values show to have been.
fn seen<'a>(header: &Header, hits: &[Hit<'a>], reader: Reader) -> Vec<Hit<'a>> {
    let has_given = |hit: &Hit| {
        reader.follows(header, hit)
            || (hit.write.is_atomic() && !reader.precedes(header, hit) && hit.write.bits(NEW) == reader.bits)
    };
    let own = hits.iter().position(|hit| Some(hit.write.at) == reader.own_write);
    let end = own.or_else(|| Some(hits.iter().rposition(has_given)? + 1)).unwrap_or(0);
    let is_seen = |&(index, hit): &(usize, &Hit)| {
        reader.follows(header, hit) || (index < end && hit.write.is_atomic() && !reader.precedes(header, hit))
    };
    hits.iter()
        .enumerate()
        .filter(is_seen)
        .map(|(_, &hit)| hit)
        .filter(|hit| !is_a_failed_comparison(hit))
        .collect()
}

/// The last stores, and the updates that are not sure to be before those. An exchange is a store whose place is known.
fn of_seen<'a>(header: &Header, mut hits: Vec<Hit<'a>>) -> Origin<'a> {
    let exchange = hits.iter().rposition(|hit| hit.write.is_atomic() && !is_an_update(header, hit));
    let mut index = 0..;
    hits.retain(|hit| index.next() >= exchange || !hit.write.is_atomic());
    let (mut updates, stores): (Vec<Hit>, Vec<Hit>) =
        hits.into_iter().partition(|hit| is_an_update(header, hit));
    let stores = latest(header, stores);
    updates.retain(|update| {
        !stores.iter().any(|store| precedes(header, update.write.moment(), store.write.moment()))
    });
    Origin { may_be_first: stores.is_empty(), is_raced: stores.len() > 1, stores, updates }
}

/// Its last write with the value that was read, or else its last.
fn one_of_each_invocation<'a>(header: &Header, rivals: Vec<Hit<'a>>, reader: Reader) -> Vec<Hit<'a>> {
    let (likely, others): (Vec<Hit>, Vec<Hit>) =
        rivals.into_iter().partition(|hit| reader.may_have_read(hit));
    let all = latest(header, others).into_iter().chain(latest(header, likely));
    FxHashMap::from_iter(all.map(|hit| (hit.write.who, hit))).into_values().collect()
}

/// Those that no other of them is sure to have replaced.
fn latest<'a>(header: &Header, mut hits: Vec<Hit<'a>>) -> Vec<Hit<'a>> {
    let last_dispatch = hits.iter().map(|hit| hit.write.who.dispatch()).max();
    hits.retain(|hit| Some(hit.write.who.dispatch()) == last_dispatch);
    let of_workgroup = |hit: &Hit| workgroup(header, hit.write.who);
    keep_greatest(&mut hits, |hit| Some(hit.write.who), |hit| hit.write.at);
    keep_greatest(&mut hits, of_workgroup, |hit| hit.write.clock().barriers);
    keep_greatest(
        &mut hits,
        |hit| Some((of_workgroup(hit)?, hit.write.field(Field::Subgroup))),
        |hit| hit.write.clock().subgroup_barriers,
    );
    // A draw's fragments reach a target in the order of their primitives, which their tickets stand for.
    let is_in_order = |hit: &Hit| {
        hit.write.site().role == Role::Attachment && fragments::has_plain_tests(header, hit.write.who)
    };
    keep_greatest(&mut hits, |hit| is_in_order(hit).then_some(()), |hit| hit.write.who.ticket);
    hits
}

/// Of those that have one key. Those that have none all stay.
fn keep_greatest<K: Eq + std::hash::Hash>(
    hits: &mut Vec<Hit>,
    key: impl Fn(&Hit) -> Option<K>,
    rank: impl Fn(&Hit) -> u32,
) {
    let mut greatest: FxHashMap<K, u32> = FxHashMap::default();
    for (own, rank) in hits.iter().filter_map(|hit| Some((key(hit)?, rank(hit)))) {
        greatest.entry(own).and_modify(|so_far| *so_far = rank.max(*so_far)).or_insert(rank);
    }
    hits.retain(|hit| key(hit).is_none_or(|own| greatest[&own] == rank(hit)));
}

/// Reorders writes so that each atomic finds what the write before it left. None passes a barrier of their one
/// workgroup, or an earlier write of its own invocation.
fn chain<'a>(header: &Header, hits: &[Hit<'a>]) -> Vec<Hit<'a>> {
    let mut ordered: Vec<Hit> = Vec::with_capacity(hits.len());
    for dispatch in hits.chunk_by(|a, b| a.write.who.dispatch() == b.write.who.dispatch()) {
        let is_of_one_workgroup =
            dispatch.is_sorted_by(|a, b| workgroup(header, a.write.who) == workgroup(header, b.write.who));
        for phase in dispatch
            .chunk_by(|a, b| !is_of_one_workgroup || a.write.clock().barriers == b.write.clock().barriers)
        {
            chain_phase(phase, &mut ordered);
        }
    }
    ordered
}

fn chain_phase<'a>(hits: &[Hit<'a>], ordered: &mut Vec<Hit<'a>>) {
    let old = |index: usize| hits[index].write.bits(OLD).filter(|_| hits[index].write.is_atomic());
    let new = |hit: &Hit| hit.write.bits(hit.scalar);
    let mut queues: FxHashMap<Who, VecDeque<usize>> = FxHashMap::default();
    let mut surplus: FxHashMap<Option<u64>, i64> = FxHashMap::default();
    for (index, hit) in hits.iter().enumerate() {
        queues.entry(hit.write.who).or_default().push_back(index);
        *surplus.entry(old(index)).or_default() += 1;
        *surplus.entry(new(hit)).or_default() -= 1;
    }
    // Each invocation's next write, by its old value. One that changes nothing is first, since none may lead back to it.
    let by_value = |index: usize| (old(index), old(index) != new(&hits[index]), index);
    // The same for when none fits: first one whose old value no other has left.
    let as_a_start = |index: usize| (surplus[&old(index)] <= 0, index);
    let firsts = Vec::from_iter(queues.values_mut().filter_map(VecDeque::pop_front));
    let (mut ready, mut starts) = (
        BTreeSet::from_iter(firsts.iter().copied().map(by_value)),
        BTreeSet::from_iter(firsts.into_iter().map(as_a_start)),
    );
    while let Some(&(_, start)) = starts.first() {
        let held = ordered.last().and_then(new);
        let fitting = ready.range((held, false, 0)..).next().filter(|next| next.0 == held);
        let index = fitting.map_or(start, |next| next.2);
        ready.remove(&by_value(index));
        starts.remove(&as_a_start(index));
        ordered.push(hits[index]);
        if let Some(next) = queues.get_mut(&hits[index].write.who).and_then(VecDeque::pop_front) {
            ready.insert(by_value(next));
            starts.insert(as_a_start(next));
        }
    }
}
