//! The flags of `vkprintf exec`. The doc comments are the help text.

#![allow(rustdoc::broken_intra_doc_links, reason = "brackets in help text are no links")]

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};

use super::args::{PassArgs, StyleArgs};
use super::values;
use crate::Filter;
use crate::run::Checks;

pub const EXAMPLES: &str = "\
Examples:
  vkprintf exec -- ./game --level 3
  vkprintf exec --sanitize -- ./game
  vkprintf exec --capture caps --at-command 96 -- ./infer
  vkprintf exec --list --at-frame 30 -- ./game
  vkprintf exec --replace blur.comp=edited.comp -- ./game
  vkprintf exec --follow 250,250 --at-command 0 -- vkcube
  vkprintf exec --trace light --at 250,250 -- vkcube
  vkprintf exec --shader blur.comp --prefix --output blur.log -- python train.py
  vkprintf exec --on-abort lose-device -- ./crash_handler_test

Exit: the program's own status, unless that is 0 or it was stopped; else 3 after an abort, 5 if
messages may be missing or a check ran out of room, 2 if a capture or a replacement was refused,
or 1 after a finding.";

#[derive(Clone, Copy, ValueEnum)]
pub enum OnAbortArg {
    /// Print it, end the program and exit with 3
    Stop,
    /// Print it; only its invocation, and those that wait for it, stop
    Continue,
    /// Print it, and give the program VK_ERROR_DEVICE_LOST and the message, as VK_KHR_shader_abort does
    LoseDevice,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum OnFindingArg {
    /// Tell it, and let the program go on
    Continue,
    /// Tell it, end the program and exit with 1
    Stop,
}

#[derive(Args)]
pub struct ExecArgs {
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
    /// What an abort does
    #[arg(long, value_enum, value_name = "POLICY", default_value = "stop")]
    pub on_abort: OnAbortArg,
    /// Keep each module as the program gave it, as DIR/HASH.spv, for `run` and `print`
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub save_shaders: Option<PathBuf>,
    /// Stand in for the Khronos validation layer, for programs that emit printf only when they find it
    #[arg(long)]
    pub as_validation_layer: bool,
    /// The size of each device's ring, which must hold the messages of the work in flight [default: 64MiB; 256MiB with --sanitize]
    #[arg(long, value_name = "N", value_parser = values::bytes)]
    pub buffer_size: Option<u64>,
    /// Make the shaders report their own faults: all of nan, bounds, undefined and uninit, or those named, which may be race, barrier and portable too
    #[arg(long, value_name = "CHECKS", num_args = 0..=1, require_equals = true, default_missing_value = "nan,bounds,undefined,uninit", value_parser = values::checks)]
    pub sanitize: Option<Checks>,
    #[command(flatten)]
    pub policy: super::checks::PolicyArgs,
    #[command(flatten)]
    pub coverage: super::coverage::CoverageArgs,
    /// What the first finding does
    #[arg(long, value_enum, value_name = "POLICY", default_value = "continue", requires = "sanitize")]
    pub on_finding: OnFindingArg,
    /// Print a line for each dispatch, draw and ray trace
    #[arg(long, help_heading = "Commands")]
    pub list: bool,
    /// Keep each command whole, as DIR/N, for `run` and `test`
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Commands")]
    pub capture: Option<PathBuf>,
    /// Only this command or range A..B prints, is checked, listed or captured; the first is 0
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::wide_range, help_heading = "Commands")]
    pub at_command: Vec<Range<u64>>,
    /// The same, by frame; a frame ends at a present
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::wide_range, help_heading = "Commands")]
    pub at_frame: Vec<Range<u64>>,
    /// The same, by a label of VK_EXT_debug_utils around the command; * matches any characters
    #[arg(long, value_name = "PATTERN", help_heading = "Commands")]
    pub at_label: Vec<String>,
    /// Run FILE in the place of each module of its stage that PATTERN matches, as in --shader
    #[arg(long, value_name = "PATTERN=FILE", value_parser = values::pattern_and_file, help_heading = "Replacing a shader")]
    pub replace: Vec<(String, PathBuf)>,
    /// Define a macro
    #[arg(
        short = 'D',
        value_name = "NAME[=VALUE]",
        requires = "replace",
        help_heading = "Replacing a shader"
    )]
    pub defines: Vec<String>,
    /// Look for included files here
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath, requires = "replace", help_heading = "Replacing a shader")]
    pub include_dirs: Vec<PathBuf>,
    /// Only this invocation or pixel; each part may be a range A..B. Alone, it silences vertex shaders
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::filter, help_heading = "What prints")]
    pub at: Option<Filter>,
    /// Only this vertex or range A..B, and perhaps instance. Alone, it silences the other stages
    #[arg(long, value_name = "N[,INSTANCE]", value_parser = values::vertex_filter, help_heading = "What prints")]
    pub at_vertex: Option<Filter>,
    /// Print every store to this variable, member, element (cells[5]) or SET.BINDING; * matches any characters
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "What prints")]
    pub trace: Vec<String>,
    /// Only modules with this source file, entry point, hash, or name of their own or their pipeline's; * matches any characters
    #[arg(long, value_name = "PATTERN", value_delimiter = ',', help_heading = "What prints")]
    pub shader: Vec<String>,
    #[command(flatten)]
    pub following: super::recording::FollowArgs,
    /// Write the messages here, apart from the program's own output
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub style: StyleArgs,
    #[command(flatten)]
    pub passes: PassArgs,
}
