//! Writes counts as an lcov tracefile.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::totals::{FileCounts, Totals};
use crate::cli::output;
use crate::cli::source_file::SourceFile;

/// A source that is in no file is saved in the folder `PATH.sources`, since a report needs its text.
pub fn save(totals: &Totals, path: &Path) -> Result<()> {
    let mut records: Vec<(PathBuf, &FileCounts)> = Vec::new();
    for (file, counts) in &totals.0 {
        let place = match file {
            SourceFile::OnDisk(place) => place.clone(),
            SourceFile::Held { text, .. } if !output::is_stream(path) => {
                save_source(path, &file.base_name(), text)?
            }
            SourceFile::Held { name, .. } | SourceFile::Missing(name) => name.into(),
        };
        records.push((place, counts));
    }
    output::write_file(path, |out| {
        records.iter().try_for_each(|(place, counts)| write_record(out, place, counts))
    })
}

/// Its text's hash tells it from others of its name.
fn save_source(tracefile: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let mut folder = std::path::absolute(tracefile)?.into_os_string();
    folder.push(".sources");
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
    let (name, hash) =
        (name.replace(|letter| !is_plain(letter), "_"), xxhash_rust::xxh32::xxh32(text.as_bytes(), 0));
    let path = Path::new(&folder).join(format!("{hash:08x}-{name:.80}"));
    output::write_file(&path, |out| out.write_all(text.as_bytes()))?;
    Ok(path)
}

fn write_record(out: &mut impl Write, path: &Path, counts: &FileCounts) -> io::Result<()> {
    writeln!(out, "TN:\nSF:{}", path.display().to_string().replace(['\n', '\r'], " "))?;
    let functions = named_functions(counts);
    functions.iter().try_for_each(|(line, name, _)| writeln!(out, "FN:{line},{name}"))?;
    functions.iter().try_for_each(|(_, name, calls)| writeln!(out, "FNDA:{calls},{name}"))?;
    let share = counts.function_share();
    writeln!(out, "FNF:{}\nFNH:{}", share.found, share.hit)?;
    for (line, branches) in &counts.branches {
        for (branch, ways) in branches.iter().enumerate() {
            let is_reached = ways.iter().any(|&count| count > 0);
            for (way, count) in ways.iter().enumerate() {
                let taken = if is_reached { count.to_string() } else { "-".to_owned() };
                writeln!(out, "BRDA:{line},{branch},{way},{taken}")?;
            }
        }
    }
    let share = counts.branch_share();
    writeln!(out, "BRF:{}\nBRH:{}", share.found, share.hit)?;
    counts.lines.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
    let share = counts.line_share();
    writeln!(out, "LF:{}\nLH:{}\nend_of_record", share.found, share.hit)
}

/// lcov knows a function by its name, which ends at a comma. So an overloaded one's has its line.
fn named_functions(counts: &FileCounts) -> Vec<(u32, String, u64)> {
    let mut all: Vec<(u32, String, u64)> = Vec::new();
    for (&line, functions) in &counts.functions {
        for (name, &calls) in functions {
            let is_overloaded = counts.functions.values().filter(|own| own.contains_key(name)).count() > 1;
            let name = name.replace(|letter: char| letter == ',' || letter.is_control(), "_");
            all.push((line, if is_overloaded { format!("{name}@{line}") } else { name }, calls));
        }
    }
    all
}
