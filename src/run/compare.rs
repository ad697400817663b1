//! Compares what a run left with what was expected.

use bytes::Bytes;

use crate::Diagnostic;
use crate::data::{Contents, Expectation, Run, Store};
use crate::diagnostic::counted;
use crate::format::{Number, Scalar};
use crate::ir::layout::Leaf;

const DIFFERENCES_SHOWN: u64 = 10;
/// So many scalars are first compared all at once.
const BLOCK: u64 = 1024;

/// Two values count as equal within `absolute + relative * abs(expected)`.
#[derive(Clone, Copy)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

/// An expectation that does not hold.
#[derive(serde::Serialize)]
pub struct Mismatch<'a> {
    pub name: &'a str,
    /// How many of the values that were compared differ.
    pub different: u64,
    pub compared: u64,
    /// The report for people.
    pub text: String,
    /// The name of the first value that differs.
    #[serde(skip)]
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line tells of it"))]
    pub first: Option<String>,
}

/// One value that is too far from the expected one.
#[derive(Clone, Copy)]
pub struct ValueDifference {
    memory: usize,
    pub offset: u64,
    pub leaf: Leaf,
    pub found: Number,
    pub wanted: Number,
    error: f64,
    allowed: f64,
}

impl Tolerance {
    #[cfg(feature = "cli")]
    pub const EXACT: Self = Self { absolute: 0.0, relative: 0.0 };

    /// Not even an infinite tolerance lets NaN pass for a number.
    pub fn allows(self, found: Number, wanted: Number) -> bool {
        distance(found, wanted) <= self.around(wanted) && found.to_f64().is_nan() == wanted.to_f64().is_nan()
    }

    fn around(self, wanted: Number) -> f64 {
        let size = wanted.to_f64().abs();
        // An infinity would allow anything.
        self.absolute + if size.is_finite() && size > 0.0 { self.relative * size } else { 0.0 }
    }

    /// `sides` has the bytes that were found and those that are wanted, from the run's start. Past their
    /// ends are zeros.
    pub fn compare_run(
        self,
        memory: usize,
        run: Run,
        sides: [&[u8]; 2],
        note: &mut impl FnMut(ValueDifference),
    ) {
        let (leaf, size) = (run.leaf, run.leaf.size() as usize);
        for first in (0..run.count).step_by(BLOCK as usize) {
            let block = first as usize..run.count.min(first + BLOCK) as usize;
            if let [Some(found), Some(wanted)] =
                sides.map(|side| side.get(block.start * size..block.end * size))
                && (found == wanted
                    || (leaf == Leaf::Plain(Scalar::F32) && self.passes_all_floats(found, wanted)))
            {
                continue;
            }
            for index in block {
                let load = |side: &[u8]| leaf.decode(leaf.load(side.get(index * size..).unwrap_or_default()));
                let (found, wanted) = (load(sides[0]), load(sides[1]));
                if !self.allows(found, wanted) {
                    let (error, allowed) = (distance(found, wanted), self.around(wanted));
                    note(ValueDifference {
                        memory,
                        offset: run.offset_of(index as u64),
                        leaf,
                        found,
                        wanted,
                        error,
                        allowed,
                    });
                }
            }
        }
    }

    /// A quick test with no branch, which only finite floats pass.
    fn passes_all_floats(self, found: &[u8], wanted: &[u8]) -> bool {
        let pairs = found.as_chunks().0.iter().zip(wanted.as_chunks().0);
        pairs.fold(true, |so_far, (&found, &wanted)| {
            let [found, wanted] = [found, wanted].map(|bytes| f64::from(f32::from_le_bytes(bytes)));
            let error = (found - wanted).abs();
            so_far & error.is_finite() & (error <= self.absolute + self.relative * wanted.abs())
        })
    }

    fn is_given(self) -> bool {
        self.absolute > 0.0 || self.relative > 0.0
    }
}

impl Mismatch<'_> {
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::new(&self.text)
    }
}

/// `results` has what came back for each memory. A shader has stored past the end of `overrun_memory`.
pub fn compare<'a>(
    name: &'a str,
    expected: &Expectation,
    store: &Store,
    results: &[Option<Bytes>],
    overrun_memory: Option<usize>,
    tolerance: Tolerance,
) -> Option<Mismatch<'a>> {
    let describe = |ValueDifference { memory, offset, leaf, found, wanted, .. }| {
        format!("{} is {found}, expected {wanted}", store.describe(memory, offset, Some(leaf)))
    };
    let mut lines = expected.wrong_sizes.clone();
    let (mut different, mut worst): (u64, Option<ValueDifference>) = (0, None);
    let mut first: Option<String> = None;
    let mut note = |difference: ValueDifference| {
        if expected.undeclared.as_ref().is_some_and(|whole| whole.is_in_an_address(difference.offset)) {
            return;
        }
        different += 1;
        first.get_or_insert_with(|| {
            store.describe(difference.memory, difference.offset, Some(difference.leaf))
        });
        if different <= DIFFERENCES_SHOWN {
            lines.push(describe(difference));
        }
        if worst.is_none_or(|worst| difference.is_worse_than(worst)) {
            worst = Some(difference);
        }
    };
    for piece in &expected.pieces {
        let (memory, contents) = (piece.place.memory, Contents::new(store, results, piece.place.clone()));
        piece.each_run(store, |run, wanted| {
            tolerance.compare_run(memory, run, [contents.bytes_at(memory, run.offset), wanted], &mut note);
        });
    }
    if different > DIFFERENCES_SHOWN {
        lines.push(format!("and {} more", different - DIFFERENCES_SHOWN));
    }
    if let Some(worst) = worst.filter(|_| tolerance.is_given() || different > DIFFERENCES_SHOWN) {
        let (error, allowed) = (Number::Float(worst.error as f32), Number::Float(worst.allowed as f32));
        lines.push(format!("the worst: {}, off by {error} where {allowed} is allowed", describe(worst)));
    }
    if let Some(undeclared) = &expected.undeclared {
        let contents = Contents::new(store, results, store.whole(undeclared.memory));
        let first = undeclared.first_difference(store, contents.bytes_at(undeclared.memory, 0));
        lines.extend(
            first.map(|offset| format!("byte {offset} differs, where the shader declares nothing to write")),
        );
        let is_overrun = overrun_memory == Some(undeclared.memory);
        lines.extend(
            is_overrun.then(|| "the shader stored past its end, and the captured one did not".to_owned()),
        );
    }

    let compared = expected.count();
    let heading = match different {
        0 if expected.wrong_sizes.is_empty() => "differs outside its values".to_owned(),
        0 => "has another size than expected".to_owned(),
        _ => format!("differs in {different} of {}", counted(compared, "value")),
    };
    let text = format!("`{name}` {heading}\n  {}", lines.join("\n  "));
    (!lines.is_empty()).then_some(Mismatch { name, different, compared, text, first })
}

impl ValueDifference {
    /// By how many times the error holds what is allowed, and where that ties, by the error.
    fn is_worse_than(self, other: Self) -> bool {
        (self.error / self.allowed, self.error) > (other.error / other.allowed, other.error)
    }
}

/// Integers differ exactly, even past 2^53. NaN equals NaN, and is infinitely far from a number.
fn distance(found: Number, wanted: Number) -> f64 {
    let (a, b) = (found.to_f64(), wanted.to_f64());
    match (found, wanted) {
        (Number::Int(a), Number::Int(b)) => a.abs_diff(b) as f64,
        (Number::Uint(a), Number::Uint(b)) => a.abs_diff(b) as f64,
        _ if a == b || (a.is_nan() && b.is_nan()) => 0.0,
        _ if a.is_nan() || b.is_nan() => f64::INFINITY,
        _ => (a - b).abs(),
    }
}
