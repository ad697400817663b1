//! What the checks know of a program's modules, and what they have found on its devices.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::Diagnostic;
use crate::passes::sanitize::pass::Sanitize;
use crate::passes::sanitize::reports::Reports;
use crate::passes::sanitize::{Catalog, Findings, Unchecked, Verdict};

/// A module's hash, the place of the replacement that stands for it, and its device's shared memory. Its catalog
/// depends on each.
pub type ModuleKey = (u64, Option<usize>, u32);

#[derive(Default)]
pub struct Checker {
    modules: Mutex<Catalogs>,
    found: Mutex<Collected>,
}

#[derive(Default)]
struct Catalogs {
    catalogs: Vec<Arc<Catalog>>,
    /// A module that comes again keeps its number and its sites.
    numbers: FxHashMap<ModuleKey, u32>,
}

#[derive(Default)]
struct Collected {
    findings: Findings,
    unchecked: Vec<Unchecked>,
    /// Those of `unchecked` that are yet to be told.
    untold: Vec<Diagnostic>,
    gaps: Vec<Diagnostic>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn add_once(all: &mut Vec<Diagnostic>, new: Diagnostic) {
    if all.iter().all(|told| (&told.message, &told.location) != (&new.message, &new.location)) {
        all.push(new);
    }
}

impl Checker {
    /// Numbers a module that is about to be lowered. No other may be before [`Self::keep`] or its failure.
    pub fn number(&self, key: &ModuleKey, sanitize: &mut Sanitize) {
        let Catalogs { catalogs, numbers } = &*lock(&self.modules);
        let next_site = catalogs.last().map_or(0, |last| last.first_site + last.sites.len() as u32);
        sanitize.module = numbers.get(key).copied().unwrap_or(catalogs.len() as u32);
        sanitize.first_site = catalogs.get(sanitize.module as usize).map_or(next_site, |own| own.first_site);
    }

    pub fn keep(&self, key: ModuleKey, catalog: Catalog) {
        let Catalogs { catalogs, numbers } = &mut *lock(&self.modules);
        numbers.entry(key).or_insert_with(|| {
            catalogs.push(Arc::new(catalog));
            catalogs.len() as u32 - 1
        });
    }

    pub fn catalog(&self, module: u32) -> Option<Arc<Catalog>> {
        lock(&self.modules).catalogs.get(module as usize).cloned()
    }

    pub fn note_gap(&self, gap: Diagnostic) {
        add_once(&mut lock(&self.found).gaps, gap);
    }

    /// Each cause is kept once, whatever the module.
    pub fn leave_out(&self, unchecked: Unchecked) {
        let found = &mut *lock(&self.found);
        if unchecked.add_to(&mut found.unchecked) {
            found.untold.push(unchecked.warning());
        }
    }

    /// A warning for each thing that has been left out since the last call.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut lock(&self.found).untold)
    }

    /// Adds what the sites of every module have reported, and says whether each record found room.
    pub fn add_reports(&self, reports: &Reports, findings: &mut Findings) -> bool {
        let catalogs = lock(&self.modules).catalogs.clone();
        let mut is_whole = true;
        for catalog in &catalogs {
            is_whole &= reports.add_to(findings, catalog);
        }
        is_whole
    }

    /// Takes in all that one device has found.
    pub fn collect(&self, findings: Findings) {
        lock(&self.found).findings.take_in(findings);
    }

    pub fn finish(&self) -> Verdict {
        let Collected { findings, unchecked, gaps, .. } = std::mem::take(&mut *lock(&self.found));
        Verdict::new(findings.finish(), unchecked, gaps)
    }
}
