//! Makes a capture of what the layer has copied around a command, once that has finished.

mod draw;
mod resources;
mod shaders;
mod staging;

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use super::notices::{COPIED_AFTER, COPIED_BEFORE, CommandStage, CopiedCommand, Needs};
use super::{Command, Session, lock};
use crate::diagnostic::{counted, error};
use crate::run::capture::manifest::{CapturedCommand, CapturedPass, CapturedStatus, Manifest, VERSION};
use crate::run::capture::paths;
use crate::run::{Capture, Plan, RunOptions};
use crate::{Diagnostic, ErrorKind, Result};
use resources::Resources;
use shaders::Shaders;
use staging::Staging;

pub struct Captures {
    folder: Option<PathBuf>,
    /// By the command's number.
    expected: Mutex<FxHashMap<u64, (CopiedCommand, Staging)>>,
    /// How many commands each cause has kept from being captured.
    refusals: Mutex<FxHashMap<String, u64>>,
    /// Set once the disk has failed.
    is_closed: AtomicBool,
}

/// What is known of a command beside its copies.
pub struct Circumstances<'a> {
    pub device: &'a str,
    pub has_aborted: bool,
    /// Whether its results may differ from those of the program's own shaders.
    pub has_other_results: bool,
}

/// What the layer must copy for a command with these stages. An error says what the command has that no capture can.
pub fn needs(session: &Session, stages: &[CommandStage]) -> Result<Needs> {
    Shaders::new(session, stages).map(|shaders| shaders.needs())
}

impl Captures {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self {
            folder,
            expected: Mutex::default(),
            refusals: Mutex::default(),
            is_closed: AtomicBool::new(false),
        }
    }

    pub fn is_open(&self) -> bool {
        self.folder.is_some() && !self.is_closed.load(Ordering::Relaxed)
    }

    /// `file` is where the device will put the copies.
    pub fn expect(&self, copied: CopiedCommand, file: OwnedFd) -> io::Result<()> {
        let staging = Staging::new(file, copied.staging_bytes)?;
        lock(&self.expected).insert(copied.number, (copied, staging));
        Ok(())
    }

    /// Each cause is told for its first command, and [counted](Self::finish) for the rest.
    pub fn refuse(&self, session: &Session, number: u64, cause: &str) {
        let mut refusals = lock(&self.refusals);
        let count = refusals.entry(cause.to_owned()).or_default();
        *count += 1;
        if *count == 1 {
            session.refuse(&Diagnostic::new(format!("command {number} was not captured: {cause}")));
        }
    }

    pub fn finish(&self, session: &Session) {
        for (cause, count) in lock(&self.refusals).iter().filter(|(_, count)| **count > 1) {
            session.refuse(&Diagnostic::new(format!(
                "{} in all could not be captured: {cause}",
                counted(*count, "command")
            )));
        }
    }

    /// Does nothing for a command that was not copied.
    pub fn write(&self, session: &Session, command: &Command, circumstances: Circumstances) {
        let Some((copied, staging)) = lock(&self.expected).remove(&command.number()) else { return };
        let Some(folder) = self.folder.as_ref().filter(|_| self.is_open()) else { return };
        let (number, folder) = (command.number(), folder.join(command.number().to_string()));
        let (capture, caveats) = match describe(session, command, &copied, &staging, circumstances) {
            Ok(Some(both)) => both,
            Ok(None) => {
                return session.sink.warn(&Diagnostic::new(format!(
                    "command {number} runs no shader, so it has no capture"
                )));
            }
            Err(cause) => return self.refuse(session, number, &cause.diagnostic().message),
        };
        match capture.save(&folder) {
            Ok(()) => session.sink.captured(command, &folder, &caveats),
            Err(cause) if cause.kind() == ErrorKind::Io => {
                self.is_closed.store(true, Ordering::Relaxed);
                session
                    .refuse(cause.help("no later command is captured, and the program runs on").diagnostic());
            }
            Err(cause) => session.refuse(cause.diagnostic()),
        }
    }
}

/// With what the capture has otherwise than the program. None for a command of no workgroup or no vertex.
fn describe(
    session: &Session,
    command: &Command,
    copied: &CopiedCommand,
    staging: &Staging,
    known: Circumstances,
) -> Result<Option<(Capture, Vec<String>)>> {
    let status = match staging.progress()? {
        COPIED_BEFORE | COPIED_AFTER if known.has_aborted => Some(CapturedStatus::Aborted),
        COPIED_AFTER if !known.has_other_results => Some(CapturedStatus::Ok),
        COPIED_BEFORE | COPIED_AFTER => None,
        _ => return Err(error!(Usage, "the program ended before it was seen to start")),
    };
    let shaders = Shaders::new(session, &copied.stages)?;
    let mut resources = Resources::new(copied, staging, status == Some(CapturedStatus::Ok));
    let mut pass =
        CapturedPass { shaders: shaders.describe(copied, &mut resources)?, ..CapturedPass::default() };
    let has_work = match &copied.draw {
        Some(own) => draw::describe(own, &shaders, &mut resources, &mut pass)?,
        None => {
            let groups = match &copied.indirect {
                Some(indirect) => resources.words(indirect.arguments, 0)?,
                None => copied.groups,
            };
            (pass.groups, pass.first_group, pass.workgroup_size) =
                (Some(groups), copied.first_group, shaders.workgroup_size());
            !groups.contains(&0)
        }
    };
    if !has_work {
        return Ok(None);
    }
    let null =
        |name: &String| format!("`{name}` had a null descriptor, and has a small resource of zeros instead");
    let mut caveats = Vec::from_iter(resources.null_bindings.iter().map(null));
    if status.is_none() {
        caveats.push(
            "it holds no results, since a check, an abort or the program's end may have changed them".into(),
        );
    }
    let (name, labels) = (command.name().map(str::to_owned), command.labels().to_vec());
    let mut manifest = Manifest {
        version: VERSION,
        device: Some(known.device.to_owned()),
        command: Some(CapturedCommand {
            number: command.number(),
            frame: command.frame(),
            call: command.call().to_owned(),
            name,
            labels,
        }),
        status,
        steps: 1,
        size: copied.draw.as_ref().map(|draw| draw.size),
        subgroup_size: copied.stages.iter().find_map(|stage| stage.subgroup_size),
        passes: vec![pass],
        resources: resources.finish()?,
        swaps: Vec::new(),
    };
    paths::remove_from(&mut manifest)?;
    // What no run could open must not pass for a capture.
    let capture = Capture::checked(manifest)?;
    Plan::from_capture(&capture, &RunOptions::default())?;
    Ok(Some((capture, caveats)))
}
