//! `vkprintf run --watch`. Each run is a child process, so a hang or a crash costs that run alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use tempfile::{NamedTempFile, TempPath};

use super::args::RunArgs;
use super::stop::{self, LEFTOVERS};
use super::{Exit, captures, report, run};
use crate::files;
use crate::leftovers::Listed;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// None while a file is missing, as it is for a moment when some editors save.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

pub fn watch(args: &RunArgs) -> Result<Exit> {
    for shader in run::shader_files(args) {
        ensure!(shader != Path::new("-"), "--watch needs a file, not standard input");
        files::open(shader)?;
    }
    ensure!(
        !captures::replaces_its_source(args),
        "--watch would run for ever, since each run replaces the capture that it watches"
    );
    let mut watched: BTreeMap<PathBuf, Stamp> = run::input_files(args).map(|path| (path, None)).collect();
    loop {
        watched.iter_mut().for_each(|(path, seen)| *seen = stamp(path));
        let (started, mut run) = (SystemTime::now(), ChildRun::start(args)?);
        let changed = loop {
            std::thread::sleep(POLL_INTERVAL);
            // In this order, so that a run which is reported as ended has all its includes watched.
            let ended = run.has_just_ended()?;
            for path in run.take_includes()? {
                // One that was saved since the run began may have been read before that.
                let is_settled =
                    |(saved, _): &(SystemTime, u64)| *saved < started || *saved > SystemTime::now();
                watched.entry(path).or_insert_with_key(|path| stamp(path).filter(is_settled));
            }
            if let Some(status) = ended {
                report::plain(&format!("[{status}; watching for changes, Ctrl-C to stop]\n"));
            }
            if let Some((path, _)) = watched.iter().find(|(path, seen)| stamp(path) != **seen) {
                break path;
            }
        };
        run.stop()?;
        report::plain(&format!("[{} changed]\n", changed.display()));
        // An editor may still be writing.
        std::thread::sleep(POLL_INTERVAL);
    }
}

struct ChildRun {
    /// None once it has ended.
    child: Option<(Child, Listed)>,
    /// Where it lists the files that it included, until that has been read.
    list: Option<(TempPath, Listed)>,
}

impl ChildRun {
    fn start(args: &RunArgs) -> Result<Self> {
        let list = LEFTOVERS.path(|| Ok(NamedTempFile::with_prefix("vkprintf-watch")?.into_temp_path()))?;
        let flags = args.words.iter().filter(|flag| *flag != "--watch");
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["run", "--list-includes"]).arg(&list.0).args(flags).stdin(Stdio::null());
        Ok(Self { child: Some(LEFTOVERS.spawn(&mut command)?), list: Some(list) })
    }

    fn has_just_ended(&mut self) -> Result<Option<ExitStatus>> {
        let Some((child, _)) = &mut self.child else { return Ok(None) };
        let status = child.try_wait()?;
        if status.is_some() {
            self.child = None;
        }
        Ok(status)
    }

    /// The included files, once; none until the shader has been compiled.
    fn take_includes(&mut self) -> Result<Vec<PathBuf>> {
        let Some((list, _)) = &self.list else { return Ok(Vec::new()) };
        let listed = std::fs::read(list)?;
        if !listed.is_empty() || self.child.is_none() {
            self.list = None;
        }
        Ok(if listed.is_empty() { Vec::new() } else { serde_json::from_slice(&listed)? })
    }

    fn stop(self) -> Result<()> {
        if let Some((mut child, _listed)) = self.child {
            stop::end_child(&mut child)?;
        }
        Ok(())
    }
}
