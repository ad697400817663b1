//! `vkprintf run --watch`. Each run is a child process, so a hang or a crash costs that run alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};

use super::args::RunArgs;
use super::{Exit, report, run};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// None while a file is missing, as it is for a moment when some editors save.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

pub fn watch(args: &RunArgs) -> Result<Exit> {
    ensure!(args.shader != Path::new("-"), "--watch needs a file, not standard input");
    crate::files::open(&args.shader)?;
    let values = args.inputs.set.iter().chain(&args.inputs.expect);
    let inputs = values.filter_map(|(_, value)| value.strip_prefix('@')).map(PathBuf::from);
    // A run that writes its own input must not set off the next.
    let inputs = inputs.filter(|input| !run::output_files(args).contains(&input.as_path()));
    let mut watched: BTreeMap<PathBuf, Stamp> =
        inputs.chain([args.shader.clone()]).map(|path| (path, None)).collect();
    let list = std::env::temp_dir().join(format!("vkprintf-watch-{}.json", std::process::id()));
    loop {
        watched.iter_mut().for_each(|(path, seen)| *seen = stamp(path));
        let flags = std::env::args_os().skip(2).filter(|flag| flag != "--watch");
        let mut child = Command::new(std::env::current_exe()?)
            .args(["run", "--list-includes"])
            .arg(&list)
            .args(flags)
            .stdin(Stdio::null())
            .spawn()?;
        let mut is_running = true;
        let changed = loop {
            std::thread::sleep(POLL_INTERVAL);
            let ended = if is_running { child.try_wait()? } else { None };
            if let Ok(listed) = std::fs::read(&list) {
                std::fs::remove_file(&list)?;
                for path in serde_json::from_slice::<Vec<PathBuf>>(&listed)? {
                    watched.entry(path).or_insert_with_key(|path| stamp(path));
                }
            }
            if let Some(status) = ended {
                is_running = false;
                report::plain(&format!("[{status}; watching for changes, Ctrl-C to stop]\n"));
            }
            if let Some((path, _)) = watched.iter().find(|(path, seen)| stamp(path) != **seen) {
                break path;
            }
        };
        if is_running {
            child.kill()?;
            child.wait()?;
        }
        report::plain(&format!("[{} changed]\n", changed.display()));
        // An editor may still be writing.
        std::thread::sleep(POLL_INTERVAL);
    }
}
