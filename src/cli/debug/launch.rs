//! The server's side of a worker, and the recorded run that it has sent.

use std::cell::RefCell;
use std::io::{BufReader, PipeReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::exchange::{self, Launched, Query, Reply, WORKER_FLAG};
use crate::cli::stop;
use crate::format::Registry;
use crate::recording::Recording;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LaunchArguments {
    program: PathBuf,
    args: Option<Vec<String>>,
    cwd: Option<PathBuf>,
    pub stop_on_entry: Option<bool>,
    pub no_debug: Option<bool>,
}

/// A worker, which ends as this is dropped.
pub struct Worker(Child);

/// All that a worker writes, on either stream.
pub struct Replies(BufReader<PipeReader>);

/// A run that has been recorded.
pub struct Run {
    pub recording: Recording,
    pub facts: Launched,
    /// What the run has printed beside its messages: warnings, findings and dumps.
    pub text: String,
}

/// A worker that has sent its recording.
pub struct Link(RefCell<Option<(Worker, Replies)>>);

impl Worker {
    pub fn start(arguments: &LaunchArguments) -> Result<(Self, Replies)> {
        let ((reader, writer), mut command) = (std::io::pipe()?, Command::new(std::env::current_exe()?));
        if let Some(folder) = arguments.cwd.as_ref().filter(|folder| !folder.as_os_str().is_empty()) {
            ensure!(folder.is_dir(), "`cwd` is no folder: {}", folder.display());
            command.current_dir(folder);
        }
        // A name that starts with a dash would be taken for a flag.
        let is_like_a_flag = arguments.program.to_string_lossy().starts_with('-');
        let program = if is_like_a_flag {
            PathBuf::from(".").join(&arguments.program)
        } else {
            arguments.program.clone()
        };
        command.args(["run", WORKER_FLAG]).arg(program).args(arguments.args.iter().flatten());
        command.env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        Ok((Self(command.spawn().context("cannot start the run")?), Replies(BufReader::new(reader))))
    }

    /// Stops a run that has not been recorded yet.
    pub fn interrupt(&mut self) {
        drop(self.0.stdin.take());
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.interrupt();
        _ = stop::end_child(&mut self.0);
    }
}

impl Replies {
    /// With the text before it. Of a worker that has ended, that text is the error.
    fn next<T: DeserializeOwned>(&mut self) -> Result<(Reply<T>, String)> {
        let mut text = Vec::new();
        let reply = exchange::read_reply(&mut self.0, &mut text);
        let text = String::from_utf8_lossy(&text).trim_end().to_owned();
        match reply {
            Some(reply) => Ok((reply.map_err(|cause| anyhow!(cause))?, text)),
            None if text.is_empty() => Err(anyhow!("the run has ended with no answer")),
            None => Err(anyhow!(text)),
        }
    }

    /// Waits for the first reply.
    pub fn run(&mut self) -> Result<Run> {
        let (Reply::<Launched> { value: facts, blobs }, text) = self.next()?;
        let mut recording =
            Recording::read_sections(&mut &blobs.first().context("the recording is missing")?[..])?;
        for (shader, formats) in recording.header.shaders.iter_mut().zip(&facts.formats) {
            Arc::get_mut(&mut shader.program).expect("it has just been read").formats =
                Registry::from_bytes(formats.as_bytes())?;
        }
        Ok(Run { recording, facts, text })
    }
}

impl Link {
    pub fn new(worker: Worker, replies: Replies) -> Self {
        Self(RefCell::new(Some((worker, replies))))
    }

    pub fn ask(&self, query: &Query) -> Result<Reply<String>> {
        let mut both = self.0.borrow_mut();
        let (Worker(child), replies) =
            both.as_mut().context("that needs another run, and this one did not end")?;
        let input = child.stdin.as_mut().context("the run was stopped")?;
        // A worker that has ended has said why, which is read next.
        _ = writeln!(input, "{}", serde_json::to_string(query)?);
        Ok(replies.next()?.0)
    }

    pub fn close(&self) {
        self.0.take();
    }
}
