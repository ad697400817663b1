//! Counts by file and line, summed over any number of modules and runs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cli::source_file::SourceFile;
use crate::passes::coverage::map::{CountId, Map};

#[derive(Default)]
pub struct Totals(pub BTreeMap<SourceFile, FileCounts>);

/// Each is by line.
#[derive(Default, Serialize, Deserialize)]
pub struct FileCounts {
    pub lines: BTreeMap<u32, u64>,
    /// The line's branches in their order, each as its ways.
    pub branches: BTreeMap<u32, Vec<Vec<u64>>>,
    pub functions: BTreeMap<u32, BTreeMap<String, u64>>,
}

impl Totals {
    /// `slots` are what the module has counted. `text_of` gives the text of a file that the module does not hold.
    pub fn add(&mut self, map: &Map, slots: &[u64], text_of: impl Fn(&str) -> Option<String>) {
        for (name, counts) in by_file(map, slots) {
            let text = map.sources.get(name).cloned().or_else(|| text_of(name));
            self.0.entry(SourceFile::locate(name, text)).or_default().take_in(counts);
        }
    }

    /// For another process of ours.
    pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&Vec::from_iter(&self.0))
    }

    pub fn add_json(&mut self, json: &[u8]) -> serde_json::Result<()> {
        for (file, counts) in serde_json::from_slice::<Vec<(SourceFile, FileCounts)>>(json)? {
            self.0.entry(file).or_default().take_in(counts);
        }
        Ok(())
    }
}

fn by_file<'a>(map: &'a Map, slots: &[u64]) -> FxHashMap<&'a str, FileCounts> {
    let (values, mut files) = (map.evaluate(slots), FxHashMap::<&str, FileCounts>::default());
    let value_of = |count: &CountId| values[*count as usize];
    for line in &map.lines {
        let total =
            files.entry(&line.location.file).or_default().lines.entry(line.location.line).or_default();
        add(total, line.candidates.iter().map(value_of).max().unwrap_or(0));
    }
    for branch in &map.branches {
        let of_line = files.entry(&branch.location.file).or_default().branches.entry(branch.location.line);
        of_line.or_default().push(branch.ways.iter().map(value_of).collect());
    }
    for function in &map.functions {
        let of_line =
            files.entry(&function.location.file).or_default().functions.entry(function.location.line);
        add(of_line.or_default().entry(function.name.clone()).or_default(), value_of(&function.calls));
    }
    files
}

fn add(total: &mut u64, count: u64) {
    *total = total.saturating_add(count);
}

impl FileCounts {
    fn take_in(&mut self, other: Self) {
        other.lines.into_iter().for_each(|(line, count)| add(self.lines.entry(line).or_default(), count));
        for (line, functions) in other.functions {
            let own = self.functions.entry(line).or_default();
            functions.into_iter().for_each(|(name, calls)| add(own.entry(name).or_default(), calls));
        }
        for (line, branches) in other.branches {
            let own = self.branches.entry(line).or_default();
            own.resize(own.len().max(branches.len()), Vec::new());
            for (totals, ways) in own.iter_mut().zip(branches) {
                totals.resize(totals.len().max(ways.len()), 0);
                totals.iter_mut().zip(ways).for_each(|(total, count)| add(total, count));
            }
        }
    }

    pub fn line_share(&self) -> Share {
        Share::of(self.lines.values())
    }

    pub fn branch_share(&self) -> Share {
        Share::of(self.branches.values().flatten().flatten())
    }

    pub fn function_share(&self) -> Share {
        Share::of(self.functions.values().flat_map(BTreeMap::values))
    }
}

/// How many of something there are, and how many of those have run.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub found: usize,
    pub hit: usize,
}

impl Share {
    fn of<'a>(counts: impl Iterator<Item = &'a u64>) -> Self {
        counts.map(|&count| Self { found: 1, hit: usize::from(count > 0) }).sum()
    }
}

impl std::iter::Sum for Share {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self { found: sum.found + one.found, hit: sum.hit + one.hit })
    }
}
