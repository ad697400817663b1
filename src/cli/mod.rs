//! The command line: the only reader of flags and environment variables, and the only code that prints.
//!
//! This module is the binary's, not part of the library's API.

mod args;
mod captures;
mod checks;
mod compiler;
mod conclude;
mod coverage;
mod debug;
mod decode;
#[cfg(has_layer)]
mod exec;
mod exec_args;
mod findings;
mod flag_names;
mod live;
mod load;
mod lower;
mod messages;
mod output;
mod pass_args;
mod pass_debug;
mod plot;
mod progress;
mod read_run;
mod recording;
mod replay;
mod report;
mod run;
mod source_file;
mod stop;
#[allow(unsafe_code)]
mod system;
mod test;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod test_server;
mod values;
#[allow(unsafe_code)]
mod vector_width;
mod watch;
mod watchdog;

#[cfg(not(has_layer))]
mod exec {
    pub fn exec(_: &super::exec_args::ExecArgs) -> anyhow::Result<u8> {
        anyhow::bail!("`vkprintf exec` works only on Linux, in a build that can load shared libraries")
    }
}

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use crate::ErrorKind;
use crate::run::Device;
use args::{Cli, Command};

pub use crate::recording::exercise::exercise as exercise_recordings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Aborted = 3,
    Died = 4,
    Dropped = 5,
    NoDevice = 6,
}

impl Exit {
    /// This one, unless it says that all went well.
    fn or(self, other: Self) -> Self {
        if self == Self::Done { other } else { self }
    }
}

/// Runs the command and ends the process.
pub fn main() -> ! {
    let words = command_line();
    let mut command = Cli::parse_from(&words).command;
    match &mut command {
        Command::Run(args) => args.settle(&words[2..]),
        Command::Diff(args) => args.settle(&words[2..]),
        _ => {}
    }
    // It has its own way with signals, and must hand the program their usual dispositions.
    if let Command::Exec(args) = &command {
        std::process::exit(exec::exec(args).unwrap_or_else(|error| fail(&error) as u8).into());
    }
    if let Command::Debug = &command {
        debug::serve();
        std::process::exit(0);
    }
    match &command {
        Command::Run(args) => vector_width::choose(run::subgroup_size(args)),
        Command::Diff(args) => vector_width::choose(run::subgroup_size(&args.run)),
        Command::Test(args) => vector_width::choose(args.device.subgroup_size),
        Command::Devices => vector_width::choose(None),
        _ => {}
    }
    system::install_handlers();
    stop::listen();
    let outcome = match command {
        Command::Run(args) if args.watch && !args.serve_debugger => watch::watch(&args),
        Command::Run(args) => run::run(&args),
        Command::Diff(args) => recording::diff::diff(&args),
        Command::Exec(_) | Command::Debug => unreachable!("it has ended the process"),
        Command::Test(args) => test::test(&args),
        Command::Check(args) => Ok(lower::check(&args)),
        Command::Print(args) => lower::print(&args),
        Command::Lower(args) => lower::lower(&args),
        Command::Decode(args) => decode::decode(&args),
        Command::Devices => devices(),
        Command::Completions { shell } => completions(shell),
    };
    system::exit(outcome.unwrap_or_else(|error| fail(&error)))
}

/// With the program's name. A run that is forked for a test has one that the process was not started with.
fn command_line() -> Vec<OsString> {
    let words = Vec::from_iter(std::env::args_os());
    #[cfg(target_os = "linux")]
    if let [program, flag] = &words[..]
        && flag == crate::suite::SERVER_FLAG
    {
        return [program.clone()].into_iter().chain(test_server::serve()).collect();
    }
    words
}

/// Reports an error and gives its exit code.
fn fail(error: &anyhow::Error) -> Exit {
    let (diagnostic, exit) = describe_failure(error);
    report::error(&diagnostic);
    exit
}

fn describe_failure(error: &anyhow::Error) -> (crate::Diagnostic, Exit) {
    let Some(error) = error.downcast_ref::<crate::Error>() else {
        return (crate::Diagnostic::new(format!("{error:#}")), Exit::BadInput);
    };
    let exit = match error.kind() {
        ErrorKind::Device => Exit::NoDevice,
        ErrorKind::Driver => Exit::Died,
        _ => Exit::BadInput,
    };
    (error.diagnostic().clone(), exit)
}

/// For a step that the command goes on after.
fn report_failure(step: anyhow::Result<()>) -> Exit {
    step.map_or_else(|error| fail(&error), |()| Exit::Done)
}

fn devices() -> anyhow::Result<Exit> {
    let devices = Device::list()?;
    let mut list = String::new();
    for device in &devices {
        let (major, minor) = device.vulkan_version;
        let verdict = device.unusable.map(|reason| format!("; cannot be used: {reason}")).unwrap_or_default();
        list += &format!(
            "{}: {} [{}, {}, Vulkan {major}.{minor}, subgroup size {}]{verdict}\n",
            device.index, device.name, device.kind, device.driver, device.subgroup_size
        );
    }
    output::print(list)?;
    Ok(if devices.iter().any(|device| device.unusable.is_none()) { Exit::Done } else { Exit::NoDevice })
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vkprintf", &mut script);
    output::print(script)?;
    Ok(Exit::Done)
}
