//! The flags of glslang's own command line that the embedded one can honour.

use glslang_sys::{glslang_messages_t as Messages, glslang_shader_options_t as Options};

use super::{CompileOptions, check_define};
use crate::Result;
use crate::api_names::COMPILER_FLAGS;
use crate::diagnostic::error;

const TAKEN: &str = "-DNAME[=VALUE], -R, -w and --relaxed-errors";

pub(super) struct Flags {
    pub messages: Messages,
    pub options: Options,
    /// With those of the options.
    pub defines: Vec<String>,
}

pub(super) fn read(given: &CompileOptions) -> Result<Flags> {
    let mut flags =
        Flags { messages: Messages::DEFAULT, options: Options::DEFAULT, defines: given.defines.clone() };
    if given.keeps_uncalled {
        flags.messages |= Messages::KEEP_UNCALLED;
    }
    for flag in &given.compiler_flags {
        match flag.as_str() {
            "-R" => flags.options |= Options::VULKAN_RULES_RELAXED,
            "-w" => flags.messages |= Messages::SUPPRESS_WARNINGS,
            "--relaxed-errors" => flags.messages |= Messages::RELAXED_ERRORS,
            _ => {
                let refused =
                    || error!(Usage, "{COMPILER_FLAGS} {flag}: the embedded glslang has no such flag");
                let define =
                    flag.strip_prefix("-D").ok_or_else(|| refused().help(format!("it takes {TAKEN}")))?;
                check_define(define)?;
                flags.defines.push(define.to_owned());
            }
        }
    }
    Ok(flags)
}
