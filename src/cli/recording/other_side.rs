//! The second run of a `diff`: a saved recording, or a child process that makes recordings on request. lavapipe has
//! one subgroup size in a process, and a child runs beside the first side.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;

use anyhow::{Context, Result};

use super::diff::Side;
use crate::cli::args::RunArgs;
use crate::cli::stop::LEFTOVERS;
use crate::cli::{Exit, output, system};
use crate::files;
use crate::leftovers::Listed;
use crate::recording::choice::Choice;
use crate::recording::{Recording, file};

pub const FLAG: &str = "--as-the-other-side";

/// The first byte of a request. The second kind has the bits of a [`Choice`] after it.
const PLAIN: u8 = 0;
const RECORDED: u8 = 1;

pub enum OtherSide {
    Saved(PathBuf, Rc<Recording>),
    Child(Child, #[allow(dead_code, reason = "a signal ends the child for as long as this lives")] Listed),
}

/// Whatever its suffix.
pub fn is_a_recording(path: &Path) -> bool {
    let mut start = Vec::new();
    let has_been_read =
        path.is_file() && File::open(path).and_then(|file| file.take(16).read_to_end(&mut start)).is_ok();
    path.extension().is_some_and(|suffix| suffix == "rec") || (has_been_read && file::has_magic(&start))
}

impl OtherSide {
    pub fn open(path: &Path) -> Result<Self> {
        let recording = Recording::open(BufReader::new(files::open(path)?.0))
            .map_err(|error| error.within(path.display()))?;
        Ok(Self::Saved(path.to_owned(), Rc::new(recording)))
    }

    /// It gets this process's own command line.
    pub fn start() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(["diff", FLAG])
            .args(std::env::args_os().skip(2))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let (child, listed) = LEFTOVERS.spawn(&mut command).context("cannot start the second run")?;
        Ok(Self::Child(child, listed))
    }

    /// For a plain run if nothing is chosen. A child that has ended shows at [`Self::receive`].
    pub fn request(&mut self, chosen: Option<&Choice>) {
        let Self::Child(Child { stdin: Some(requests), .. }, _) = self else { return };
        let request =
            chosen.map_or(vec![PLAIN], |chosen| [&[RECORDED], bytemuck::cast_slice(&chosen.0)].concat());
        _ = requests.write_all(&request);
    }

    pub fn receive(&mut self) -> Result<Rc<Recording>> {
        let child = match self {
            Self::Saved(_, recording) => return Ok(recording.clone()),
            Self::Child(child, _) => child,
        };
        let cause = match Recording::read_sections(child.stdout.as_mut().expect("it was piped")) {
            Ok(recording) => return Ok(Rc::new(recording)),
            Err(cause) => cause,
        };
        child.stdout.take();
        // With one of its own codes, it has said why.
        let code = child.wait()?.code();
        let told =
            [Exit::BadInput, Exit::Died, Exit::NoDevice].into_iter().find(|&exit| code == Some(exit as i32));
        told.map_or(Err(cause.within("the second run").into()), |exit| system::exit(exit))
    }
}

impl Drop for OtherSide {
    fn drop(&mut self) {
        if let Self::Child(child, _) = self {
            child.stdout.take();
            _ = child.wait();
        }
    }
}

/// The child's part: answers requests until there are no more.
pub fn serve(args: &RunArgs) -> Result<Exit> {
    let (mut requests, mut kind, mut side) = (io::stdin().lock(), [0], None);
    // It opens nothing before it is asked, so that an error which both sides have is told once.
    while requests.read_exact(&mut kind).is_ok() {
        let mut chosen = (kind == [RECORDED]).then(Choice::default);
        chosen
            .iter_mut()
            .try_for_each(|chosen| requests.read_exact(bytemuck::cast_slice_mut(&mut chosen.0)))?;
        let side = match &mut side {
            Some(side) => side,
            None => side.insert(Side::open(args, false).map_err(of_the_second_side)?),
        };
        let (recording, mut out) = (side.run(chosen.as_ref())?, BufWriter::new(output::stdout()));
        system::widen_stdout_pipe();
        output::unless_closed(recording.write_sections(&mut out).and_then(|()| out.flush()))?;
    }
    side.into_iter().for_each(|side| side.close(Exit::Done));
    Ok(Exit::Done)
}

fn of_the_second_side(error: anyhow::Error) -> anyhow::Error {
    match error.downcast::<crate::Error>() {
        Ok(error) => error.within("side b").into(),
        Err(error) => error.context("side b"),
    }
}
