//! The flags of `vkprintf exec`. The doc comments are the help text.

#![allow(rustdoc::broken_intra_doc_links, reason = "brackets in help text are no links")]

use std::ffi::OsString;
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
  vkprintf exec --trace light --at 250,250 -- vkcube
  vkprintf exec --shader blur.comp --prefix --output blur.log -- python train.py
  vkprintf exec --on-abort lose-device -- ./crash_handler_test

Exit: 3 if an abort stopped the program; else its own status, unless that is 0; else 3 after an
abort, 5 if messages may be missing or a check ran out of room, or 1 after a finding.";

#[derive(Clone, Copy, ValueEnum)]
pub enum OnAbortArg {
    /// Print it, end the program and exit with 3
    Stop,
    /// Print it; only its invocation, and those that wait for it, stop
    Continue,
    /// Print it, and give the program VK_ERROR_DEVICE_LOST and the message, as VK_KHR_shader_abort does
    LoseDevice,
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
    /// Make the shaders report their own faults: all of nan, bounds, undefined and uninit, or those named, which may be race and barrier too
    #[arg(long, value_name = "CHECKS", num_args = 0..=1, require_equals = true, default_missing_value = "nan,bounds,undefined,uninit", value_parser = values::checks)]
    pub sanitize: Option<Checks>,
    /// Only this invocation or pixel; each part may be a range A..B. Alone, it silences vertex shaders
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::filter, help_heading = "What prints")]
    pub at: Option<Filter>,
    /// Only this vertex or range A..B, and perhaps instance. Alone, it silences the other stages
    #[arg(long, value_name = "N[,INSTANCE]", value_parser = values::filter, help_heading = "What prints")]
    pub at_vertex: Option<Filter>,
    /// Print every store to this variable, member, element (cells[5]) or SET.BINDING; * matches any characters
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "What prints")]
    pub trace: Vec<String>,
    /// Only modules with this source file, entry point or hash; * matches any characters
    #[arg(long, value_name = "PATTERN", value_delimiter = ',', help_heading = "What prints")]
    pub shader: Vec<String>,
    /// Write the messages here, apart from the program's own output
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub style: StyleArgs,
    #[command(flatten)]
    pub passes: PassArgs,
}
