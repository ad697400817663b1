//! Counts the race detector's verdicts by place, and puts them into words.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::cells::Address;
use super::stream::{Touch, access_of};
use super::{Group, wording};
use crate::passes::sanitize::catalog::{Role, Spot};
use crate::passes::sanitize::finding::order_of;
use crate::passes::sanitize::spread::Spread;
use crate::passes::sanitize::template::MessageTemplate;
use crate::passes::sanitize::{Catalog, Check, Finding, Findings, OtherAccess, Unchecked};

/// An invocation at an event.
#[derive(Clone, Copy)]
pub struct Party {
    pub event: u32,
    pub invocation: [u32; 3],
}

impl Party {
    pub fn of(group: &Group, touch: Touch) -> Self {
        Self { event: touch.event, invocation: (group.id_of)(group.first + touch.lane()) }
    }
}

/// How often something happened, and what is kept of its lowest invocation.
struct Counted<T> {
    count: u64,
    invocation: [u32; 3],
    details: T,
    everyone: FxHashSet<[u32; 3]>,
}

struct Race {
    other: [u32; 3],
    address: Address,
    cause: Cause,
}

/// Why nothing orders the two accesses of a race.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    NoBarrier,
    /// With its place in the catalog.
    WrongBarrier(u32),
    OtherGroup,
    /// Atomics would hand the access over, with fences and coherent memory.
    UnfencedInAGroup,
    UnfencedBetweenGroups {
        is_coherent: bool,
    },
}

/// Why an access may or may not be at fault.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    HandOver,
    Coherent,
    UnwrittenRead,
}

impl Doubt {
    fn check_and_text(self) -> (Check, &'static str) {
        match self {
            Self::HandOver => (Check::Race, "accesses that atomics may order, such as this one"),
            Self::Coherent => {
                (Check::Race, "coherent or volatile accesses of different workgroups, such as this one")
            }
            Self::UnwrittenRead => {
                (Check::Uninit, "whether anything uses the unwritten shared memory that is read here")
            }
        }
    }
}

#[derive(Default)]
pub struct FaultCounts {
    unwritten_reads: BTreeMap<u32, Counted<Address>>,
    uneven_barriers: BTreeMap<u32, Counted<String>>,
    races: BTreeMap<(u32, u32), Counted<Race>>,
    /// Each with its two accesses, in no order. A doubt of one access has it twice.
    doubts: BTreeSet<(Doubt, [u32; 2])>,
    pub cut_groups: u64,
    pub uneven_groups: u64,
    keeps_spreads: bool,
}

/// `spread` has the invocations to keep, if any are.
fn count<K: Ord, T>(
    map: &mut BTreeMap<K, Counted<T>>,
    key: K,
    (invocation, spread): ([u32; 3], &[[u32; 3]]),
    details: T,
) {
    add(map, key, Counted { count: 1, invocation, details, everyone: spread.iter().copied().collect() });
}

fn add<K: Ord, T>(map: &mut BTreeMap<K, Counted<T>>, key: K, more: Counted<T>) {
    let Some(kept) = map.get_mut(&key) else {
        map.insert(key, more);
        return;
    };
    kept.count += more.count;
    kept.everyone.extend(more.everyone);
    if order_of(more.invocation) < order_of(kept.invocation) {
        (kept.invocation, kept.details) = (more.invocation, more.details);
    }
}

impl FaultCounts {
    pub fn new(catalog: &Catalog) -> Self {
        Self { keeps_spreads: catalog.keeps_spreads, ..Self::default() }
    }

    fn spread<'a>(&self, invocations: &'a [[u32; 3]]) -> &'a [[u32; 3]] {
        if self.keeps_spreads { invocations } else { &[] }
    }

    /// A race stands at its later line, with the earlier one as its other access.
    pub fn is_in_order(catalog: &Catalog, own: u32, other: u32) -> bool {
        let place = |event: u32| (spot(catalog, event).location.as_ref().map(|at| at.line), event);
        place(own) >= place(other)
    }

    pub fn take_in(&mut self, other: Self) {
        other.unwritten_reads.into_iter().for_each(|(key, more)| add(&mut self.unwritten_reads, key, more));
        other.uneven_barriers.into_iter().for_each(|(key, more)| add(&mut self.uneven_barriers, key, more));
        other.races.into_iter().for_each(|(key, more)| add(&mut self.races, key, more));
        self.doubts.extend(other.doubts);
        self.cut_groups += other.cut_groups;
        self.uneven_groups += other.uneven_groups;
    }

    pub fn add_unwritten_read(&mut self, reader: Party, address: Address) {
        let spread = self.spread(std::slice::from_ref(&reader.invocation));
        count(&mut self.unwritten_reads, reader.event, (reader.invocation, spread), address);
    }

    pub fn add_uneven_barrier(&mut self, lowest: Party, text: String) {
        let spread = self.spread(std::slice::from_ref(&lowest.invocation));
        count(&mut self.uneven_barriers, lowest.event, (lowest.invocation, spread), text);
    }

    pub fn add_race(&mut self, catalog: &Catalog, [a, b]: [Party; 2], address: Address, cause: Cause) {
        let (own, other) = if Self::is_in_order(catalog, a.event, b.event) { (a, b) } else { (b, a) };
        let race = Race { other: other.invocation, address, cause };
        let both = [own.invocation, other.invocation];
        let spread = self.spread(&both);
        count(&mut self.races, (own.event, other.event), (own.invocation, spread), race);
    }

    pub fn note_doubt(&mut self, doubt: Doubt, [a, b]: [u32; 2]) {
        self.doubts.insert((doubt, [a.min(b), a.max(b)]));
    }

    /// Each doubt stands once, where a race would, for its first accesses of which neither is allowed.
    pub fn unchecked(&self, catalog: &Catalog) -> Vec<Unchecked> {
        let mut all: Vec<Unchecked> = Vec::new();
        for &(doubt, [a, b]) in &self.doubts {
            let (check, text) = doubt.check_and_text();
            if [a, b].iter().all(|&event| !spot(catalog, event).allowed.contains(check)) {
                let later = if Self::is_in_order(catalog, a, b) { a } else { b };
                Unchecked::new(check, text, spot(catalog, later).location.clone()).add_to(&mut all);
            }
        }
        all
    }

    pub fn add_to(&self, findings: &mut Findings, catalog: &Catalog) {
        let name = |event: u32, address: Address| {
            access_of(catalog, event).name.render(address.region, address.offset(catalog))
        };
        for (&event, Counted { count, invocation, details, everyone }) in &self.unwritten_reads {
            let verb = access_of(catalog, event).verb();
            let text =
                format!("`{}` is {verb}, but nothing in the workgroup has written it", name(event, *details));
            let finding = Finding::new(Check::Uninit, spot(catalog, event), text, *invocation, *count);
            let role =
                if access_of(catalog, event).waits_for_use { Role::UnwrittenRead } else { Role::Fault };
            findings.add(
                Finding { role, spread: Spread::of_invocations(everyone.clone()), ..finding },
                description(catalog, &[event]),
            );
        }
        if catalog.checks.contains(Check::Barrier) {
            for (&event, Counted { count, invocation, details, everyone }) in &self.uneven_barriers {
                let finding =
                    Finding::new(Check::Barrier, spot(catalog, event), details.clone(), *invocation, *count);
                findings.add(
                    Finding { spread: Spread::of_invocations(everyone.clone()), ..finding },
                    MessageTemplate::default(),
                );
            }
        }
        for (&(own, other), Counted { count, invocation, details, everyone }) in &self.races {
            let [verb, other_verb] = [own, other].map(|event| access_of(catalog, event).verb());
            let space = &catalog.spaces[details.address.space as usize];
            let (own_name, other_name) = (name(own, details.address), name(other, details.address));
            let alias = if space.is_aliased && own_name != other_name {
                format!("as `{other_name}` ")
            } else {
                String::new()
            };
            let by_whom = wording::by_whom(catalog, details.cause, space.kind);
            let text = format!("`{own_name}` is {verb} here, and {other_verb} {alias}{by_whom}");
            let of_alias = (!alias.is_empty()).then(|| "the two are bindings of one resource".to_owned());
            let others = spot(catalog, other).clone();
            let finding = Finding {
                other: Some(OtherAccess {
                    location: others.location.clone(),
                    invocation: details.other,
                    spot: others,
                }),
                note: wording::note(catalog, details.cause).or(of_alias),
                help: wording::help(
                    catalog.dialect,
                    details.cause,
                    space.kind,
                    [verb, other_verb] == ["updated"; 2]
                        && spot(catalog, own).key() == spot(catalog, other).key(),
                ),
                spread: Spread::of_invocations(everyone.clone()),
                ..Finding::new(Check::Race, spot(catalog, own), text, *invocation, *count)
            };
            findings.add(finding, description(catalog, &[own, other]));
        }
    }
}

fn spot(catalog: &Catalog, event: u32) -> &Spot {
    &catalog.events[event as usize].spot
}

fn description(catalog: &Catalog, events: &[u32]) -> MessageTemplate {
    let mut description = MessageTemplate::default();
    for access in events.iter().map(|&event| access_of(catalog, event)) {
        description.push_text(&access.name.pieces.concat());
        description.push_text(access.verb());
    }
    description
}
