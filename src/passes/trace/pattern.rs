//! What is asked to be traced, and whether it selects a place.

use std::ops::Range;

use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::passes::place_name::{COMPONENTS, Index, PlaceName, Selector, Step};
use crate::spirv::{Id, Op};

pub const EVERYTHING: &str = "*";

/// A name, then perhaps steps into what it names, as in `bodies[2..4].mass`.
pub struct Pattern<'a> {
    pub text: &'a str,
    /// A dot may be part of the name or a step, so there is one for each place where the name may end.
    readings: Vec<Reading<'a>>,
}

struct Reading<'a> {
    head: &'a str,
    steps: Vec<Choice<'a>>,
}

enum Choice<'a> {
    Member(&'a str),
    Elements(Range<u64>),
}

/// The index at one of a place's steps, and the range that a pattern wants it in.
struct IndexTest {
    step: usize,
    index: Index,
    range: Range<u64>,
}

/// An index whose value must lie in a range.
pub type Condition = (Id, Range<u64>);

#[derive(Debug, PartialEq)]
pub enum Match {
    /// The place is selected wherever all these hold.
    Whole(Vec<Condition>),
    /// Some part of the place may be.
    Inside,
}

impl<'a> Pattern<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let name = text.split('[').next().unwrap_or(text);
        let mut readings = vec![Reading::parse(text, name.len())?];
        // A wildcard before a dot would take every vector for one whose component is wanted.
        let dots = name.match_indices('.').map(|(at, _)| at).filter(|&at| !name[..at].contains('*'));
        readings.extend(dots.filter_map(|at| Reading::parse(text, at).ok()));
        Ok(Self { text, readings })
    }

    /// The members that it may start from.
    pub fn first_members(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().filter_map(|reading| reading.head.rsplit('.').next())
    }

    pub fn test(&self, place: &PlaceName) -> Option<Match> {
        if self.text == EVERYTHING || place.selectors.iter().any(|selector| selects(self.text, selector)) {
            return Some(Match::Whole(Vec::new()));
        }
        let matches = self.starts(place).filter_map(|(reading, depth)| reading.follow(&place.steps[depth..]));
        matches.min_by_key(|one| *one == Match::Inside)
    }

    /// A length on the way to the place that an index or a range goes past. `lengths` has one for each step.
    pub fn overshoots(&self, place: &PlaceName, lengths: &[Option<u64>]) -> Option<u64> {
        self.starts(place).find_map(|(reading, depth)| {
            let (tests, _) = reading.align(&place.steps[depth..])?;
            tests.into_iter().find_map(|IndexTest { step, range, .. }| {
                let last = if range.end == u64::MAX { range.start } else { range.end - 1 };
                lengths[depth + step].filter(|&length| last >= length)
            })
        })
    }

    /// Each reading whose head names the place or what holds it, with the number of steps that lead there.
    fn starts(&self, place: &PlaceName) -> impl Iterator<Item = (&Reading<'a>, usize)> {
        self.readings.iter().flat_map(|reading| {
            let heads = place.selectors.iter().filter(|selector| selects(reading.head, selector));
            heads.map(move |selector| (reading, selector.depth))
        })
    }
}

impl<'a> Reading<'a> {
    fn parse(text: &'a str, head_length: usize) -> Result<Self> {
        let (head, mut rest) = text.split_at(head_length);
        let mut steps = Vec::new();
        while !rest.is_empty() {
            let malformed = || {
                error!(Usage, "cannot trace `{text}` from `{rest}` on")
                    .help("write NAME, NAME[5], NAME[0..8] or NAME[5].MEMBER")
            };
            let (step, length) = first_step(rest).ok_or_else(malformed)?;
            steps.push(step);
            rest = &rest[length..];
        }
        Ok(Self { head, steps })
    }

    /// Compares the steps after the head with those that a place takes from there.
    fn follow(&self, taken: &[Step]) -> Option<Match> {
        let ((tests, rest), mut conditions) = (self.align(taken)?, Vec::new());
        for IndexTest { index, range, .. } in tests {
            conditions.extend(condition(index, range)?);
        }
        let takes_all =
            rest.iter().all(|choice| matches!(choice, Choice::Elements(Range { start: 0, end: u64::MAX })));
        Some(if takes_all { Match::Whole(conditions) } else { Match::Inside })
    }

    /// What it asks of the indices among those steps, and its own steps that are left. None if they part ways.
    fn align(&self, taken: &[Step]) -> Option<(Vec<IndexTest>, &[Choice<'a>])> {
        let (mut wanted, mut tests) = (&self.steps[..], Vec::new());
        for (step, taken) in taken.iter().enumerate() {
            let Some((choice, later)) = wanted.split_first() else { break };
            match (choice, taken) {
                (Choice::Member(pattern), Step::Member(name)) if matches(pattern, name) => {}
                (Choice::Member(name), &Step::Component(index)) => {
                    let component = COMPONENTS.iter().position(|known| known == name)? as u64;
                    tests.push(IndexTest { step, index, range: component..component + 1 });
                }
                // With an index left out, every element is meant.
                (Choice::Member(_), Step::Element(_)) => continue,
                (Choice::Elements(range), &(Step::Element(index) | Step::Component(index))) => {
                    tests.push(IndexTest { step, index, range: range.clone() });
                }
                _ => return None,
            }
            wanted = later;
        }
        Some((tests, wanted))
    }
}

/// A function's name counts only where it is written out, so that `m*` does not take all of `main`.
fn selects(pattern: &str, selector: &Selector) -> bool {
    let names_the_function = || pattern.split('.').next() == selector.name.split('.').next();
    (!selector.is_qualified || names_the_function()) && matches(pattern, &selector.name)
}

/// The step that starts `text`, and its length.
fn first_step(text: &str) -> Option<(Choice<'_>, usize)> {
    if let Some(rest) = text.strip_prefix('.') {
        let name = rest.split(['.', '[']).next().filter(|name| !name.is_empty())?;
        return Some((Choice::Member(name), name.len() + 1));
    }
    let (inside, _) = text.strip_prefix('[')?.split_once(']')?;
    let bound = |text: &str, default: u64| {
        if text.trim().is_empty() { Some(default) } else { text.trim().parse().ok() }
    };
    let range = match inside.split_once("..") {
        Some((start, end)) => bound(start, 0)?..bound(end, u64::MAX)?,
        None if matches!(inside.trim(), "" | "*") => 0..u64::MAX,
        None => bound(inside, 0).map(|index| index..index.saturating_add(1))?,
    };
    (!range.is_empty()).then_some((Choice::Elements(range), inside.len() + 2))
}

/// None if the index is outside the range; otherwise what is left to test on the device.
fn condition(index: Index, range: Range<u64>) -> Option<Option<Condition>> {
    match index {
        Index::Known(known) => range.contains(&known).then_some(None),
        Index::Value(value) => Some((range != (0..u64::MAX)).then_some((value, range))),
    }
}

/// `*` matches any run of characters. Unnamed variables, which go by their id, match `*` alone.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    if name.starts_with('%') {
        return pattern == EVERYTHING;
    }
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut unmatched) = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail)) else {
        return false;
    };
    for part in middle.split('*') {
        let Some((_, after)) = unmatched.split_once(part) else { return false };
        unmatched = after;
    }
    true
}

/// Whether all the conditions of any one list hold.
pub fn holds(e: &mut Emitter, lists: &[Vec<Condition>]) -> Id {
    let mut any = e.declare().const_bool(false);
    for conditions in lists {
        let mut all = e.declare().const_bool(true);
        for (index, range) in conditions {
            let is_inside = is_in_range(e, *index, range);
            all = e.binary(Op::LogicalAnd, all, is_inside);
        }
        any = e.binary(Op::LogicalOr, any, all);
    }
    any
}

fn is_in_range(e: &mut Emitter, index: Id, range: &Range<u64>) -> Id {
    let scalar = e.types().shape_of(index).map_or(Scalar::U32, |(scalar, _)| scalar);
    let largest = scalar.truncate(u64::MAX) >> u32::from(scalar.is_signed());
    if range.start > largest {
        return e.declare().const_bool(false);
    }
    let [first, last] =
        [range.start, largest.min(range.end - 1)].map(|bound| e.declare().constant(scalar, bound));
    let (from_first, up_to_last) =
        (e.compare(Op::UGreaterThanEqual, index, first), e.compare(Op::ULessThanEqual, index, last));
    e.binary(Op::LogicalAnd, from_first, up_to_last)
}
