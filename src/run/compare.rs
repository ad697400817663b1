//! Compares what a run left with what was expected.

use bytes::Bytes;

use crate::Diagnostic;
use crate::data::{Contents, Expectation, Store};
use crate::diagnostic::counted;
use crate::format::Number;

const DIFFERENCES_SHOWN: u64 = 10;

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
}

/// One value that is too far from the expected one.
#[derive(Clone, Copy)]
struct Difference {
    /// Among the expectation's scalars.
    index: usize,
    found: Number,
    wanted: Number,
    error: f64,
    allowed: f64,
}

impl Tolerance {
    fn around(self, wanted: Number) -> f64 {
        let size = wanted.to_f64().abs();
        // An infinity would allow anything.
        self.absolute + if size.is_finite() && size > 0.0 { self.relative * size } else { 0.0 }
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

/// `results` has what came back for each memory.
pub fn compare<'a>(
    name: &'a str,
    expected: &Expectation,
    store: &Store,
    results: &[Option<Bytes>],
    tolerance: Tolerance,
) -> Option<Mismatch<'a>> {
    let describe = |Difference { index, found, wanted, .. }| {
        let (memory, offset, leaf, _) = expected.scalars[index];
        format!("{} is {found}, expected {wanted}", store.describe(memory, offset, Some(leaf)))
    };
    let mut lines = expected.wrong_sizes.clone();
    let (mut different, mut worst): (u64, Option<Difference>) = (0, None);
    for (index, &(memory, offset, leaf, bits)) in expected.scalars.iter().enumerate() {
        let contents = Contents { store, results, place: store.whole(memory) };
        let (found, wanted) = (leaf.decode(leaf.load(contents.bytes_at(memory, offset))), leaf.decode(bits));
        let (error, allowed) = (distance(found, wanted), tolerance.around(wanted));
        // Not even an infinite tolerance lets NaN pass for a number.
        if error <= allowed && found.to_f64().is_nan() == wanted.to_f64().is_nan() {
            continue;
        }
        let difference = Difference { index, found, wanted, error, allowed };
        different += 1;
        if different <= DIFFERENCES_SHOWN {
            lines.push(describe(difference));
        }
        if worst.is_none_or(|worst| difference.is_worse_than(worst)) {
            worst = Some(difference);
        }
    }
    if different > DIFFERENCES_SHOWN {
        lines.push(format!("and {} more", different - DIFFERENCES_SHOWN));
    }
    if let Some(worst) = worst.filter(|_| tolerance.is_given() || different > DIFFERENCES_SHOWN) {
        let (error, allowed) = (Number::Float(worst.error as f32), Number::Float(worst.allowed as f32));
        lines.push(format!("the worst: {}, off by {error} where {allowed} is allowed", describe(worst)));
    }

    let compared = expected.scalars.len() as u64;
    let heading = match different {
        0 => "has another size than expected".to_owned(),
        _ => format!("differs in {different} of {}", counted(compared, "value")),
    };
    let text = format!("`{name}` {heading}\n  {}", lines.join("\n  "));
    (!lines.is_empty()).then_some(Mismatch { name, different, compared, text })
}

impl Difference {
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
