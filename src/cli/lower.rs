//! `vkprintf check`, `print` and `lower`: the commands that take a shader and need no Vulkan.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Result, ensure};

use super::args::{CheckArgs, LowerArgs, LoweringArgs, PrintArgs};
use super::load::Purpose;
use super::output::{self, Pending};
use super::{Exit, load, pass_debug, report};
use crate::buffer::layout;
use crate::format::{LogBinding, Registry};
use crate::instrument::instrument_valid;
use crate::ir::ValidShader;
use crate::passes::module_names::ModuleNames;
use crate::passes::sanitize::pass::Sanitize;
use crate::passes::{self, Phase, Settings};
use crate::run::{Checks, Unchecked};
use crate::{BufferPlace, Diagnostic, Options};

pub fn check(args: &CheckArgs) -> Exit {
    let check_one = |path: &Path| -> Result<Exit> {
        let options = Options { debug: pass_debug::read(&args.passes)?, ..Options::default() };
        let loaded = load::load(path, &args.source, Purpose::default(), &mut Vec::new())?;
        // These are not about formats, so they are shown and fail nothing.
        report::warnings(&loaded.warnings);
        let warnings = instrument_valid(loaded.shader, &options)?.warnings;
        let name_file = |warning: Diagnostic| match warning.location {
            Some(_) => warning,
            None => Diagnostic { message: format!("{}: {}", path.display(), warning.message), ..warning },
        };
        let warnings: Vec<Diagnostic> = warnings.into_iter().map(name_file).collect();
        report::warnings(&warnings);
        Ok(if warnings.is_empty() { Exit::Done } else { Exit::Failed })
    };
    let exits = args.shaders.iter().map(|path| check_one(path).unwrap_or_else(|error| super::fail(&error)));
    exits.max_by_key(|exit| *exit as u8).unwrap_or(Exit::Done)
}

/// `outputs` has the files that will be written, each with its flag.
fn prepare(
    path: &Path,
    args: &LoweringArgs,
    checks: Checks,
    outputs: &[(&str, &Path)],
) -> Result<(ValidShader, Options)> {
    let place = &args.place;
    place.buffer_size.into_iter().try_for_each(layout::check_size)?;
    let fixed_size = place.buffer_size.map(|size| size as u32);
    let options = Options {
        buffer: match (place.address.zip(fixed_size), place.descriptor) {
            (Some((address, size)), _) => BufferPlace::Constants { address, size },
            (None, Some((set, binding))) => BufferPlace::Descriptor { set, binding },
            (None, None) => BufferPlace::SpecializationConstants,
        },
        fixed_size,
        hash_formats: args.selection.hash_formats,
        tag_invocations: place.tag_invocations,
        filter: args.selection.at.clone().unwrap_or_default(),
        trace: args.selection.trace.clone(),
        debug: pass_debug::read(&args.passes)?,
        ..Options::default()
    };
    let mut included = Vec::new();
    let purpose = Purpose { checks, is_traced: !options.trace.is_empty(), ..Purpose::default() };
    let loaded = load::load(path, &args.source, purpose, &mut included)?;
    output::check_files(outputs, included.into_iter().map(|file| file.path).chain([path.to_owned()]))?;
    report::warnings(&loaded.warnings);
    Ok((loaded.shader, options))
}

pub fn print(args: &PrintArgs) -> Result<Exit> {
    ensure!(args.lowered || args.checks.sanitize.is_none(), "--sanitize needs --lowered");
    let checks = args.checks.sanitize.unwrap_or_default();
    let (shader, options) = prepare(&args.shader, &args.lowering, checks, &[])?;
    let (policy, names) =
        (args.checks.policy.read(args.checks.sanitize)?, Some(ModuleNames::of_loaded(shader.get())));
    let settings = Settings {
        sanitize: Sanitize {
            checks,
            policy,
            names,
            stages_with_ballots: vec![crate::ir::Stage::Compute, crate::ir::Stage::Fragment],
            ..Sanitize::default()
        },
        ..options.settings()?
    };
    let last = if args.lowered { Phase::Lower } else { Phase::Lift };
    let mut formats = Registry::default();
    let (shader, products) = passes::run(shader, &settings, &mut formats, last)?;
    report::warnings(&products.warnings);
    report::warnings(&Vec::from_iter(products.unchecked.iter().map(Unchecked::warning)));
    let text = shader.display_with(&formats).to_string();
    output::print(&*report::safe_for(&text, &std::io::stdout()))?;
    Ok(Exit::Done)
}

pub fn lower(args: &LowerArgs) -> Result<Exit> {
    let module_file = Some(("-o", args.output.as_path())).filter(|_| args.output != Path::new("-"));
    let outputs: Vec<_> =
        module_file.into_iter().chain(args.formats.as_deref().map(|path| ("--formats", path))).collect();
    let (shader, options) = prepare(&args.shader, &args.lowering, Checks::default(), &outputs)?;
    passes::refuse_specializable_data(shader.get())?;
    let mut lowered = instrument_valid(shader, &options)?;
    if options.fixed_size.is_some_and(|size| size < layout::SMALLEST_WITH_TRAILER) {
        let warning = Diagnostic::new(
            "the buffer is too small for a trailer, so it will neither count drops nor keep an abort's message",
        );
        lowered.warnings.push(warning.help(format!("add {} bytes to --buffer-size", layout::TRAILER_BYTES)));
    }
    report::warnings(&lowered.warnings);

    // Both files are complete before either takes its place.
    let write_words = |out: &mut dyn Write| {
        lowered
            .spirv
            .iter()
            .try_for_each(|word| out.write_all(&word.to_le_bytes()))
            .and_then(|()| out.flush())
    };
    let formats = args
        .formats
        .as_deref()
        .map(|path| Pending::new(path)?.fill(|out| out.write_all(lowered.formats.to_json().as_bytes())))
        .transpose()?;
    match args.output == Path::new("-") {
        true => output::unless_closed(write_words(&mut BufWriter::new(output::stdout())))?,
        false => output::write_file(&args.output, |out| write_words(out))?,
    }
    match (formats, lowered.formats.binding) {
        (Some(formats), _) => formats.commit()?,
        (
            None,
            Some(LogBinding::SpecializationConstants {
                address_low_id: low,
                address_high_id: high,
                size_id: size,
            }),
        ) => {
            report::plain(&format!(
                "note: the log's address is specialization constants {low} and {high}, its size {size}; keep the formats with --formats\n"
            ));
        }
        (None, _) => {}
    }
    Ok(Exit::Done)
}
