//! Every invocation that a finding has happened in, for a plot.
//!
//! A site that reports also sets a bit among its invocation's *marks*. Only the host can tell which sites make findings.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

/// Sites whose numbers are 128 apart share a bit.
pub const MARK_WORDS: u32 = 4;
pub const MARK_BITS: u32 = MARK_WORDS * u32::BITS;

/// By pass.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spread(BTreeMap<u32, InPass>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct InPass {
    site_bits: u128,
    /// Those that the race detector has seen.
    invocations: FxHashSet<[u32; 3]>,
}

impl Spread {
    pub fn of_site(site: u32) -> Self {
        Self([(0, InPass { site_bits: 1 << (site % MARK_BITS), ..InPass::default() })].into())
    }

    pub fn of_invocations(invocations: FxHashSet<[u32; 3]>) -> Self {
        Self([(0, InPass { invocations, site_bits: 0 })].into())
    }

    /// For a new one, which takes its pass for the first.
    pub fn move_to(&mut self, pass: u32) {
        if let Some(own) = self.0.remove(&0) {
            self.0.insert(pass, own);
        }
    }

    pub fn take_in(&mut self, other: &Self) {
        for (&pass, more) in &other.0 {
            let own = self.0.entry(pass).or_default();
            own.site_bits |= more.site_bits;
            own.invocations.extend(&more.invocations);
        }
    }

    #[cfg(feature = "cli")]
    pub fn site_bits(&self, pass: u32) -> u128 {
        self.0.get(&pass).map_or(0, |own| own.site_bits)
    }

    #[cfg(feature = "cli")]
    pub fn invocations(&self, pass: u32) -> impl Iterator<Item = [u32; 3]> {
        self.0.get(&pass).into_iter().flat_map(|own| own.invocations.iter().copied())
    }
}
