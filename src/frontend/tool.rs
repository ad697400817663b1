//! Runs a compiler that the user has installed, on a clean copy of the source.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use super::includes::{Included, Includes};
use super::{Output, Source};
use crate::diagnostic::error;
use crate::{Diagnostic, Result, files, limits, spirv};

pub(super) const HOW_TO_GET_SLANGC: &str = "install the Vulkan SDK, or `pip install slangtorch` and put its `bin` \
    folder on the PATH; in a checkout, `scripts/vkprintf` fetches `slangc` by itself";

pub(super) fn require_program(name: &str, source: &Source, how_to_install: &str) -> Result<PathBuf> {
    let missing =
        |_| error!(Compile, "{} needs `{name}`, which is not on the PATH", source.name).help(how_to_install);
    which::which(name).map_err(missing)
}

/// For compilers with a C preprocessor: the `-I` and `-D` flags, and text whose lines point at the user's file.
pub(super) fn preprocessed(source: &Source, included: &mut Vec<Included>) -> Result<(Vec<OsString>, String)> {
    Includes::new(source, included).scan(source.path, &source.text, 0)?;
    let own_folder = files::folder_of(source.path);
    let folders = [own_folder].into_iter().chain(source.options.include_dirs.iter().map(PathBuf::as_path));
    let define =
        |define: &String| format!("-D{define}{}", if define.contains('=') { "" } else { "=1" }).into();
    let flags = folders
        .flat_map(|folder| ["-I".into(), folder.into()])
        .chain(source.options.defines.iter().map(define));
    Ok((flags.collect(), format!("#line 1 {}\n{}", source.quoted_name(), source.text)))
}

/// Runs `command INPUT OUTPUT_FLAG OUTPUT`. A failure's message is the compiler's own.
///
/// `files` are the names and texts of the input, and then of any files to put beside it.
pub(super) fn run(
    command: Command,
    output_flag: &str,
    files: &[(&str, &str)],
    source: &Source,
) -> Result<Output> {
    let program = name_of(&command);
    let Ran { status, stdout, stderr, module } = execute(command, Some(output_flag), files, source)?;
    let said = stderr + &stdout;
    let said = said.trim();
    let Some(module) = module else {
        let cause = if said.is_empty() { status.to_string() } else { said.to_owned() };
        return Err(error!(Compile, "{program} cannot compile {}:\n{cause}", source.name));
    };
    let words = spirv::words_from_bytes(&module)?;
    let warnings = (!said.is_empty()).then(|| Diagnostic::new(format!("{program} says:\n{said}")));
    Ok(Output { warnings: warnings.into_iter().collect(), ..words.into() })
}

pub(super) struct Ran {
    status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    /// None if it has failed, or was asked for none.
    module: Option<Vec<u8>>,
}

fn name_of(command: &Command) -> String {
    Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string()
}

/// As [`run`], but it fails only if the compiler cannot be run.
pub(super) fn execute(
    mut command: Command,
    output_flag: Option<&str>,
    files: &[(&str, &str)],
    source: &Source,
) -> Result<Ran> {
    let program = name_of(&command);
    let cannot_run = |cause: std::io::Error| error!(Compile, "cannot run `{program}`: {cause}");
    let leftovers = &source.options.leftovers;
    let (folder, _listed) = leftovers.path(tempfile::tempdir).map_err(cannot_run)?;
    let (input, output) = (folder.path().join(files[0].0), folder.path().join("output.spv"));
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).map_err(cannot_run)?;
    }
    command.args(&source.options.compiler_flags).arg(&input);
    if let Some(flag) = output_flag {
        command.arg(flag).arg(&output);
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // A compiler may be a script that starts others. As a group, they are all ended together.
    #[cfg(unix)]
    if leftovers.is_swept {
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    let ran = leftovers.spawn(&mut command).and_then(|(child, _listed)| child.wait_with_output());
    let ran = ran.map_err(cannot_run)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(&*input.to_string_lossy(), &source.name);
    let read = || files::read(&output, limits::MODULE_BYTES, "a SPIR-V module");
    let module = (ran.status.success() && output.exists()).then(read).transpose()?;
    Ok(Ran { status: ran.status, stdout: text(&ran.stdout), stderr: text(&ran.stderr), module })
}
