//! `vkprintf decode`.

use std::io::Write;
use std::path::Path;

use super::args::{DecodeArgs, OrderArg};
use super::messages::{self, Summary};
use super::{Exit, load, output, report};
use crate::buffer::{self, Dropped, layout};
use crate::format::Registry;
use crate::{files, limits};

pub fn decode(args: &DecodeArgs) -> anyhow::Result<Exit> {
    let mut formats = Registry::default();
    for path in &args.formats {
        let bytes = files::read(path, limits::MODULE_BYTES, "a format registry")?;
        let within = |error: crate::Error| error.within(path.display());
        let (more, warning) = Registry::read(&bytes, path.display()).map_err(within)?;
        report::warnings(warning.as_slice());
        formats.merge(&more).map_err(within)?;
    }
    let limit = limits::LOG_BYTES + u64::from(layout::TRAILER_BYTES);
    let bytes = match args.buffer == Path::new("-") {
        true => files::read_stream(std::io::stdin(), 0, limit, "a log")?,
        false => files::read(&args.buffer, limit, "a log")?,
    };

    let (mut log, damage) = buffer::decode_damaged(&bytes, &formats);
    if args.order == OrderArg::Invocation {
        log.sort_by_invocation();
    }
    let exit = if damage.is_some() { Exit::BadInput } else { messages::exit_of(&log) };
    let mut printed = messages::print(&mut log, &args.style, &Default::default());
    if args.style.json {
        let summary = Summary::new(if log.aborted() { "aborted" } else { "ok" }, Some(&log), None, exit);
        printed = printed.and_then(|()| output::stdout().write_all(summary.line().as_bytes()));
    }
    let advice = |dropped: Dropped| {
        let trailer = dropped.count.map_or(0, |_| layout::TRAILER_BYTES);
        format!(
            "give the shader a buffer of {} bytes",
            dropped.needed_capacity.saturating_add(trailer.into())
        )
    };
    // In a file with no whole record, a nonzero second word is no sign of an abort.
    let is_foreign = damage.is_some() && log.messages().len() == 0 && log.abort_message().is_none();
    if !is_foreign {
        messages::report_abort_and_drops(&log, advice);
    }
    if let Some(damage) = damage {
        report::error(damage.within(load::shown_path(&args.buffer).display()).diagnostic());
    }
    Ok(exit.or(super::report_failure(output::unless_closed(printed))))
}
