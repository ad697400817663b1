//! `--coverage`, of `run`, `test` and `exec`.

mod annotated;
mod lcov;
mod totals;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueHint};

use super::args::RunArgs;
use super::output;
use super::report::{self, Colour};
use super::source_file::SourceFile;
use crate::passes::coverage::map::Map;
use crate::run::Outcome;
use crate::{Diagnostic, frontend};
pub use totals::Totals;

#[derive(Args)]
pub struct CoverageArgs {
    /// Count how often each line, branch and function runs, and write that as lcov; - prints the source with its counts
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub coverage: Option<PathBuf>,
}

impl CoverageArgs {
    pub fn is_on(&self) -> bool {
        self.coverage.is_some()
    }

    /// None where the counts are printed.
    pub fn file(&self) -> Option<&Path> {
        self.coverage.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// A forgotten file name makes a shader's path the report's.
    pub fn check(&self) -> Result<()> {
        let Some(path) = self.file() else { return Ok(()) };
        ensure!(
            !(path.is_file() && frontend::is_shader_source(path)),
            "--coverage would overwrite the shader {}; name another file",
            path.display()
        );
        Ok(())
    }

    /// Saves the counts, if they go to a file.
    pub fn save(&self, totals: &Totals) -> Result<()> {
        let Some(path) = self.file() else { return Ok(()) };
        lcov::save(totals, path)?;
        let missing = totals.0.keys().filter(|file| matches!(file, SourceFile::Missing(_)));
        let warning = |file: &SourceFile| {
            Diagnostic::new(format!("the source {} is neither here nor in its module", file.shown_name()))
                .help("its counts are saved under that name; make the report where the file is")
        };
        report::warnings(&Vec::from_iter(missing.map(warning)));
        let text = format!("{} ran; see {}", annotated::spell_shares(totals.0.values()), path.display());
        report::diagnostic("coverage", Colour::Cyan, &Diagnostic::new(text), &[]);
        Ok(())
    }

    /// What goes to standard output: nothing, if they go to a file.
    pub fn printed(&self, totals: &Totals, is_json: bool) -> String {
        match self.coverage.as_ref().filter(|_| self.file().is_none()) {
            None => String::new(),
            Some(_) if is_json => annotated::json_lines(totals),
            Some(_) => report::safe_for(&annotated::text(totals), &std::io::stdout()).into_owned(),
        }
    }
}

/// None if the run did not end, since an invocation gives its counts only as it ends. `unused` has the functions
/// that a compiler has left out of the run's modules.
pub fn of_run(outcome: &Outcome, unused: &[Map]) -> Option<Totals> {
    let mut totals = Totals::default();
    outcome.coverage()?.iter().for_each(|(map, slots)| totals.add(map, slots, report::source_text));
    unused.iter().for_each(|map| totals.add(map, &[], report::source_text));
    Some(totals)
}

pub fn save_of_run(args: &RunArgs, totals: Option<&Totals>) -> Result<()> {
    let Some(totals) = totals else {
        let warning = Diagnostic::new("there is no coverage, since the run did not end well");
        report::warnings(args.coverage.is_on().then_some(warning).as_slice());
        return Ok(());
    };
    if let Some(path) = &args.list_coverage {
        output::write_file(path, |out| out.write_all(&totals.to_json()?))?;
    }
    args.coverage.save(totals)
}
