//! What the checks left out, so that a run never looks clean by omission.

use super::Check;
use crate::{Diagnostic, Location};

/// Something that a check could not judge. It stands once for its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unchecked {
    /// The check that left it out.
    pub check: Check,
    /// What was left out.
    pub text: String,
    /// The first place that it concerns, if it has one.
    pub location: Option<Location>,
}

impl Unchecked {
    pub(crate) fn new(check: Check, text: impl Into<String>, location: Option<Location>) -> Self {
        Self { check, text: text.into(), location }
    }

    pub(crate) fn warning(&self) -> Diagnostic {
        Diagnostic::new(format!("not checked: {}", self.text)).at(self.location.clone())
    }

    /// Says whether its cause is new to `all`.
    pub(crate) fn add_to(&self, all: &mut Vec<Self>) -> bool {
        let is_new = all.iter().all(|told| told.text != self.text);
        all.extend(is_new.then(|| self.clone()));
        is_new
    }
}
