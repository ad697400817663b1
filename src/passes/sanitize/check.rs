//! The checks by name, and sets of them.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::diagnostic::{ensure, error};

/// One kind of fault that a shader can be made to report. `docs/sanitize.md` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Check {
    /// An operation that gives a NaN or an infinity from operands that had none.
    Nan,
    /// An index past the end, or a read outside an image.
    Bounds,
    /// An operation whose operands leave its result undefined.
    Undefined,
    /// A read of a local variable or of shared memory that nothing wrote.
    Uninit,
    /// Two invocations at one location, one of them writing, with no barrier between.
    Race,
    /// A barrier that a workgroup's invocations do not all reach equally often.
    Barrier,
    /// Code that is right on this device and wrong on some others. It is not among [`Checks::ALL`].
    Portable,
}

impl Check {
    const ALL: [Self; 7] =
        [Self::Nan, Self::Bounds, Self::Undefined, Self::Uninit, Self::Race, Self::Barrier, Self::Portable];

    /// Its name in lower case, which [`str::parse`] takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nan => "nan",
            Self::Bounds => "bounds",
            Self::Undefined => "undefined",
            Self::Uninit => "uninit",
            Self::Race => "race",
            Self::Barrier => "barrier",
            Self::Portable => "portable",
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Check {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let named = Self::ALL.into_iter().find(|check| check.name().eq_ignore_ascii_case(name));
        named.ok_or_else(|| {
            error!(Usage, "there is no check `{name}`").suggest(name, Self::ALL.map(Self::name))
        })
    }
}

/// A set of checks: none by default, [`Checks::ALL`], or any that are collected into it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Checks(u32);

impl Checks {
    /// Every check but [`Check::Portable`], which is on only when it is named.
    pub const ALL: Self = Self((1 << Check::Portable as u32) - 1);

    /// Whether the check is among them.
    pub fn contains(self, check: Check) -> bool {
        self.0 & 1 << check as u32 != 0
    }

    /// Those of both sets.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Check> {
        Check::ALL.into_iter().filter(move |&check| self.contains(check))
    }
}

impl FromIterator<Check> for Checks {
    fn from_iter<T: IntoIterator<Item = Check>>(checks: T) -> Self {
        Self(checks.into_iter().fold(0, |bits, check| bits | 1 << check as u32))
    }
}

/// Names with commas or spaces between them, of which `all` is [`Checks::ALL`].
impl FromStr for Checks {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self, Error> {
        let mut checks = Self::default();
        for name in list.split([',', ' ']).filter(|name| !name.is_empty()) {
            let more =
                if name.eq_ignore_ascii_case("all") { Self::ALL } else { Self::from_iter([name.parse()?]) };
            checks = checks.union(more);
        }
        ensure!(!checks.is_empty(), Usage, "expected checks such as nan,bounds");
        Ok(checks)
    }
}

impl fmt::Debug for Checks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
