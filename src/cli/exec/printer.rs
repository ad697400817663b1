//! Prints a session's messages as they come, in whole lines, and saves its modules.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};

use super::commands;
use super::follower::Follower;
use crate::buffer::Log;
use crate::cli::args::StyleArgs;
use crate::cli::checks::Conclusion;
use crate::cli::exec_args::ExecArgs;
use crate::cli::messages::{self, Summary};
use crate::cli::report::Colour;
use crate::cli::{findings, output, report};
use crate::diagnostic::counted;
use crate::exec::{Command, Commands, Found, Sink, WGPU_HELP};
use crate::passes::record::program::Program;
use crate::run::capture::folder::is_a_capture;
use crate::{Diagnostic, files};

pub struct ProgramPrinter {
    has_told_of_lines: AtomicBool,
    style: StyleArgs,
    path: Option<PathBuf>,
    shader_folder: Option<PathBuf>,
    capture_folder: Option<PathBuf>,
    /// None before it is opened, and once it has failed or its reader has gone.
    out: Mutex<Option<Output>>,
    has_failed: AtomicBool,
    /// With it, the records that come are the recorder's.
    follower: Option<Mutex<Follower>>,
}

impl ProgramPrinter {
    pub fn new(args: &ExecArgs) -> Self {
        // Opened again, the file that standard output leads to would be written over by the program.
        let is_stdout =
            |path: &Path| path == "-" || files::identity(path) == files::identity("/dev/stdout".as_ref());
        Self {
            has_told_of_lines: AtomicBool::new(false),
            style: args.style.clone(),
            path: args.output.clone().filter(|path| !is_stdout(path)),
            shader_folder: args.save_shaders.clone(),
            capture_folder: args.capture.clone(),
            out: Mutex::default(),
            has_failed: AtomicBool::new(false),
            follower: args.following.is_on().then(Mutex::default),
        }
    }

    /// Opens the output, unless that would empty one of `inputs`, and makes the folders for shaders and captures.
    pub fn open(&self) -> Result<()> {
        if let Some(folder) = self.capture_folder.as_ref().filter(|folder| is_a_capture(folder)) {
            bail!(
                "{} is a capture itself; name a folder for the captures, or one that is not there yet",
                folder.display()
            );
        }
        for folder in self.shader_folder.iter().chain(&self.capture_folder) {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
            output::Pending::new(&folder.join("module.spv"))?;
        }
        let file = match &self.path {
            Some(path) => {
                let is_stream = output::is_stream(path);
                File::options().write(true).create(true).append(is_stream).truncate(!is_stream).open(path)
            }
            None => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        };
        let out =
            file.and_then(Output::new).with_context(|| format!("cannot write {}", self.destination()))?;
        *self.out.lock().unwrap_or_else(PoisonError::into_inner) = Some(out);
        Ok(())
    }

    /// Gives `work` the follower, if there is one, and prints the text that it makes.
    fn follow(&self, work: impl FnOnce(&mut Follower, (&StyleArgs, bool), &mut Vec<u8>)) {
        let Some(follower) = &self.follower else { return };
        let (mut follower, mut text) = (follower.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
        let is_terminal = self
            .out
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .is_some_and(|out| out.is_terminal);
        work(&mut follower, (&self.style, is_terminal), &mut text);
        self.write(|out| out.write_all(&text));
    }

    /// Prints the paths that never ended, and gives the number of messages in all the paths.
    pub fn finish_paths(&self, has_dropped: bool) -> u64 {
        let (mut messages, mut warning) = (0, None);
        self.follow(|follower, output, text| {
            follower.finish(output, text);
            messages = follower.messages;
            warning = match (follower.paths, follower.cut_paths) {
                _ if has_dropped => {
                    Some(Diagnostic::new("the ring was full, so any of the paths may lack events"))
                }
                (0, _) => Some(
                    Diagnostic::new("the followed invocation ran in none of the chosen commands")
                        .help("--list shows them"),
                ),
                (_, 0) => None,
                (_, cut) => Some(Diagnostic::new(format!(
                    "a hang, an abort or its length has cut {} short",
                    counted(cut, "path")
                ))),
            };
        });
        report::warnings(warning.as_slice());
        messages
    }

    pub fn text(&self, text: &str) {
        self.write(|out| out.write_all(text.as_bytes()));
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    /// For the end, when its count is known.
    pub fn whole_finding(&self, found: &Found) {
        if self.style.json {
            let mut line = findings::json_line(&found.finding, &found.rule).into_bytes();
            messages::extend_json(&mut line, &commands::json_fields(found.command.as_ref()));
            self.write(|out| out.write_all(&line));
        }
    }

    pub fn unchecked(&self, conclusion: &Conclusion) {
        if self.style.json {
            self.write(|out| out.write_all(conclusion.json_lines().as_bytes()));
        }
    }

    pub fn summary(&self, summary: &Summary) {
        if self.style.json {
            self.write(|out| out.write_all(summary.line().as_bytes()));
        }
    }

    fn destination(&self) -> String {
        self.path.as_ref().map_or("standard output".to_owned(), |path| path.display().to_string())
    }

    /// After a failure the rings are still emptied, so that the program runs on.
    fn write(&self, write: impl FnOnce(&mut Output) -> io::Result<()>) {
        let mut out = self.out.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Err(cause)) = out.as_mut().map(write) else { return };
        *out = None;
        if cause.kind() != io::ErrorKind::BrokenPipe {
            self.fail(format!("cannot write {}: {cause}; later messages are lost", self.destination()));
        }
    }

    fn fail(&self, message: String) {
        self.has_failed.store(true, Ordering::Relaxed);
        report::error(&Diagnostic::new(message));
    }
}

impl Sink for ProgramPrinter {
    fn program(&self, number: u32, program: Program) {
        self.follow(|follower, _, _| follower.add_program(number, program.into()));
    }

    fn messages(&self, log: &mut Log, commands: &Commands) {
        if self.follower.is_some() {
            return self.follow(|follower, output, text| {
                log.messages().for_each(|message| follower.take(&message, commands, output, text))
            });
        }
        let origins = commands::of_messages(log, commands, &self.style);
        self.write(|out| {
            let is_terminal = out.is_terminal;
            messages::write(log, &self.style, &origins, out, is_terminal)
        });
    }

    fn abort(&self, log: &mut Log, command: Option<&Command>) {
        self.style.vector_separator.iter().for_each(|separator| log.set_vector_separator(separator));
        for message in log.messages() {
            if self.style.json {
                let mut line = Vec::new();
                messages::push_abort_json(&message, &mut line);
                messages::extend_json(&mut line, &commands::json_fields(command));
                self.write(|out| out.write_all(&line));
            }
            let (diagnostic, notes) = messages::describe_abort(Some(message));
            commands::report("abort", diagnostic, notes, Vec::new(), command);
        }
    }

    fn finding(&self, found: &Found) {
        let (diagnostic, mut notes) = findings::describe(&found.finding, " so far");
        if findings::lacks_a_line(&found.finding) && !self.has_told_of_lines.swap(true, Ordering::Relaxed) {
            notes.push(if found.is_from_naga { WGPU_HELP } else { findings::FOR_LINES }.to_owned());
        }
        let (level, helps) = (findings::level(&found.finding), vec![findings::how_to_allow(&found.rule)]);
        commands::report(&level, diagnostic, notes, helps, found.command.as_ref());
    }

    fn list(&self, all: &[Command]) {
        self.write(|out| {
            let line = if self.style.json { commands::json_line } else { commands::text_line };
            out.write_all(String::from_iter(all.iter().map(line)).as_bytes())
        });
    }

    fn captured(&self, command: &Command, folder: &Path, caveats: &[String]) {
        let note =
            Diagnostic::new(format!("captured {}, as {}", commands::describe(command), folder.display()));
        report::diagnostic("note", Colour::Cyan, &note, caveats);
    }

    fn sources(&self, sources: &BTreeMap<String, String>) {
        sources.iter().for_each(|(name, text)| report::remember_source(name, text));
    }

    fn warn(&self, warning: &Diagnostic) {
        report::warnings(std::slice::from_ref(warning));
    }

    fn error(&self, error: &Diagnostic) {
        report::error(error);
    }

    fn module(&self, hash: &str, bytes: &[u8]) {
        let Some(folder) = &self.shader_folder else { return };
        if let Err(cause) =
            output::write_file(&folder.join(format!("{hash}.spv")), |out| out.write_all(bytes))
        {
            self.fail(format!("{cause:#}"));
        }
    }
}

/// A file that the program may be writing to as well.
struct Output {
    file: File,
    is_terminal: bool,
    is_pipe: bool,
}

impl Output {
    fn new(file: File) -> io::Result<Self> {
        let kind = file.metadata()?.file_type();
        Ok(Self { is_terminal: file.is_terminal(), is_pipe: kind.is_fifo() || kind.is_socket(), file })
    }
}

impl Write for Output {
    /// A pipe keeps only a short write in one piece, so it is given a few whole lines at a time.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let short = bytes.get(..libc::PIPE_BUF).filter(|_| self.is_pipe);
        let last_newline = short.and_then(|short| short.iter().rposition(|&byte| byte == b'\n'));
        let piece = last_newline.map_or(bytes, |at| &bytes[..=at]);
        loop {
            match self.file.write(piece) {
                // The program shares the descriptor, and may have made it non-blocking.
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => {
                    let mut writable =
                        [rustix::event::PollFd::new(&self.file, rustix::event::PollFlags::OUT)];
                    _ = rustix::event::poll(&mut writable, None);
                }
                written => return written,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
