//! Lowers a program's modules, each for its device's ring, into one registry.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError, RwLock};

use ash::vk::DriverId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::selection::{self, Names};
use super::wire::{self, DeviceFacts};
use super::{OnAbort, Options, Session, lock};
use crate::buffer::ring::layout;
use crate::diagnostic::{ensure, error};
use crate::format::{IdScheme, Registry, Tag};
use crate::ir::{Shader, Stage, ValidShader};
use crate::passes::channel::{Channel, Ring};
use crate::passes::sanitize::pass::Sanitize;
use crate::passes::sanitize::ring::checker::Checker;
use crate::passes::{self, Placement, Products, Settings};
use crate::quirks::Quirks;
use crate::spirv::{self, abort};
use crate::{BufferPlace, Diagnostic, Error, ErrorKind, Filter, Instrumented, Result, instrument};

/// Of the names that are kept to suggest. A program may make new modules for ever.
const MOST_NAMES: usize = 4096;

pub struct Modules {
    options: Options,
    capacity: u32,
    /// Held while a module is lowered.
    formats: Mutex<Registry>,
    /// A copy for the rings, which so never wait for a lowering.
    published: RwLock<Registry>,
    placements: Mutex<FxHashMap<u32, Placement>>,
    history: Mutex<History>,
    pub checker: Checker,
}

#[derive(Default)]
struct History {
    /// A module that comes again is not saved again.
    hashes: FxHashSet<String>,
    /// Each with its module's hash. Another device may give a module another.
    warnings: FxHashSet<(String, String)>,
    matched_shaders: BTreeSet<String>,
    matched_traces: BTreeSet<String>,
    /// The patterns that reach past an end, each with the largest such length.
    overshot_traces: FxHashMap<String, u64>,
    module_names: BTreeSet<String>,
    traceable_names: BTreeSet<String>,
    has_met_dxc: bool,
    /// Whether a selected module had anything to lower.
    has_had_work: bool,
}

impl Modules {
    pub fn new(options: Options, capacity: u32) -> Self {
        Self {
            options,
            capacity,
            formats: Mutex::default(),
            published: RwLock::default(),
            placements: Mutex::default(),
            history: Mutex::default(),
            checker: Checker::default(),
        }
    }

    pub fn with_formats<T>(&self, work: impl FnOnce(&Registry) -> T) -> T {
        work(&self.published.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// The reply to a module. It is empty if the module goes to the driver as it is.
    pub fn answer(&self, bytes: &[u8], target: DeviceFacts, session: &Session) -> Vec<u8> {
        let sink = &session.sink;
        let mut names = Names::of_hash(selection::hash_of(bytes));
        let is_new = lock(&self.history).hashes.insert(names.hash.clone());
        if is_new {
            sink.module(&names.hash, bytes);
        }
        let lowered = catch_unwind(AssertUnwindSafe(|| self.lower(bytes, target, &mut names, session)));
        let (reply, warnings) = match lowered.unwrap_or_else(|_| Err(error!(Internal, "lowering it failed")))
        {
            Ok(Some((module, products))) if products.changed => {
                let flags = if products.hears_aborts { wire::HEARS_ABORTS } else { 0 };
                (wire::bytes_of(&[&[flags], &module.spirv[..]].concat()), module.warnings)
            }
            Ok(unchanged) => (Vec::new(), unchanged.map(|(module, _)| module.warnings).unwrap_or_default()),
            Err(cause) => {
                session.lock_tally().has_driver_fault |= cause.kind() == ErrorKind::Driver;
                session.report_lost(&left_as_it_was(&names, cause));
                return Vec::new();
            }
        };
        let is_untold = |warning: &&Diagnostic| {
            lock(&self.history).warnings.insert((names.hash.clone(), warning.to_string()))
        };
        warnings.iter().filter(is_untold).for_each(|warning| sink.warn(warning));
        reply
    }

    /// None for a module that is not to be touched. `names` gains what the module says of itself.
    fn lower(
        &self,
        bytes: &[u8],
        target: DeviceFacts,
        names: &mut Names,
        session: &Session,
    ) -> Result<Option<(Instrumented, Products)>> {
        let words = spirv::words_from_bytes(bytes)?;
        let mut settings = self.settings(target);
        let has_work = passes::may_have_work(&words, &settings)?;
        if !has_work && self.options.shaders.is_empty() {
            return Ok(None);
        }
        let mut shader = match Shader::from_words(&words) {
            Err(_) if !has_work => return Ok(None),
            read => read?,
        };
        *names = Names::of(&shader, names.hash.clone());
        if !self.selects(names) {
            // The driver would refuse the aborts that the layer has offered in its name.
            if target.has_aborts || !needs_abort_extensions(&shader) {
                return Ok(None);
            }
            silence(&mut settings);
        } else if has_work {
            lock(&self.history).has_had_work = true;
        } else {
            return Ok(None);
        }
        settings.by_subgroup &= shader.entries.all().iter().all(|entry| entry.stage == Some(Stage::Compute));
        settings.fallback_file = Some(names.shown().to_owned());
        shader.name = Some(names.shown().to_owned());
        if passes::has_specializable_data(&shader) {
            let cause = "keeps its default value, however the program specializes it";
            session.report_lost(&Diagnostic::new(format!("constant data in {} {cause}", names.shown())));
        }
        let shader = ValidShader::new(shader)?;

        let mut formats = lock(&self.formats);
        let (before, key) = (formats.checkpoint(), (names.hash.clone(), target.shared_memory_limit));
        self.checker.number(&key, &mut settings.sanitize);
        let lowered = instrument::lower(shader, &settings, &mut formats).and_then(|(module, products)| {
            self.note_traces(&products);
            check_fits(&module, &products, target).map(|()| (module, products))
        });
        let (module, mut products) = lowered.inspect_err(|_| formats.roll_back(before))?;
        if let Some(sanitized) = products.sanitized.take() {
            self.checker.keep(key, sanitized.catalog);
        }
        lock(&self.placements).extend(products.placements.drain(..));
        self.published.write().unwrap_or_else(PoisonError::into_inner).catch_up_with(&formats);
        Ok(Some((module, products)))
    }

    fn settings(&self, target: DeviceFacts) -> Settings {
        let Options { at, at_vertex, .. } = &self.options;
        // Given one of the two filters, the other kind of stage is silent.
        let unnamed = if at.is_some() || at_vertex.is_some() { Filter::nobody() } else { Filter::default() };
        let size = layout::size(self.capacity) as u32;
        let driver_info = String::from_utf8_lossy(&target.driver_info);
        let quirks = Quirks::of_driver(DriverId::from_raw(target.driver_id), &driver_info);
        Settings {
            channel: Channel::Ring(Ring {
                capacity: self.capacity,
                has_device_scope: target.has_device_scope,
            }),
            buffer: BufferPlace::Constants { address: target.address, size },
            fixed_size: Some(size),
            ids: IdScheme::Index,
            tag: if self.options.tag_invocations { Tag::Staged { aborts: false } } else { Tag::None },
            abort_tag: Tag::Staged { aborts: true },
            filter: at.clone().unwrap_or_else(|| unnamed.clone()),
            by_subgroup: quirks.serializes_atomics,
            shared_memory_limit: Some(target.shared_memory_limit),
            trace: self.options.trace.clone(),
            vertex_filter: Some(at_vertex.clone().unwrap_or(unnamed)),
            goes_on_after_abort: self.options.on_abort == OnAbort::Continue,
            lists_abort_placements: true,
            quirks,
            sanitize: Sanitize {
                checks: self.options.checks,
                address: Some(target.address.wrapping_add(size.into())),
                warns_of_clamps: true,
                ..Sanitize::default()
            },
            debug: self.options.debug.clone(),
            ..Settings::default()
        }
    }

    fn selects(&self, names: &Names) -> bool {
        let patterns = &self.options.shaders;
        let matched: Vec<String> = patterns.iter().filter(|one| names.match_pattern(one)).cloned().collect();
        let is_selected = patterns.is_empty() || !matched.is_empty();
        let mut history = lock(&self.history);
        history.matched_shaders.extend(matched);
        keep_some(&mut history.module_names, names.all());
        is_selected
    }

    fn note_traces(&self, products: &Products) {
        let mut history = lock(&self.history);
        history.matched_traces.extend(products.matched_traces.iter().cloned());
        for (pattern, &length) in &products.overshot_traces {
            let largest = history.overshot_traces.entry(pattern.clone()).or_default();
            *largest = length.max(*largest);
        }
        keep_some(&mut history.traceable_names, products.traceable_names.iter());
        history.has_met_dxc |= products.is_traced_from_dxc;
    }

    /// An abort's message as its shader laid it out, behind its size, as a program reads it.
    pub fn abort_message(&self, record: &[u32], formats: &Registry) -> Vec<u8> {
        let Some(format) = formats.holder_of(record[0]) else { return Vec::new() };
        let bytes: &[u8] = bytemuck::cast_slice(record);
        let cells = format.placed_args().flat_map(|(arg, offset)| arg.cells(offset));
        let values = cells.map(|cell| &bytes[cell.offset as usize..][..cell.scalar.size() as usize]);
        // A rust-gpu panic was never an `OpAbortKHR`, so it has only its text.
        let message = lock(&self.placements).get(&record[0]).map(|placement| placement.fill(values));
        let message = message.unwrap_or_else(|| [format.text(), b"\0"].concat());
        let mut pair = [&(message.len() as u64).to_ne_bytes()[..], &message].concat();
        pair.resize(pair.len().next_multiple_of(size_of::<u64>()), 0);
        pair
    }

    /// A warning for each pattern that has matched nothing.
    pub fn unmatched(&self) -> Vec<Diagnostic> {
        let history = lock(&self.history);
        let shaders =
            self.options.shaders.iter().filter(|pattern| !history.matched_shaders.contains(*pattern));
        let shaders = shaders.map(|pattern| {
            error!(Usage, "--shader `{pattern}` matched no module").suggest(pattern, &history.module_names)
        });
        // With no module selected, no name was looked for.
        let were_sought = self.options.shaders.is_empty() || !history.matched_shaders.is_empty();
        let is_unmatched = |pattern: &&String| were_sought && !history.matched_traces.contains(*pattern);
        let traces = self.options.trace.iter().filter(is_unmatched).map(|pattern| {
            if let Some(&length) = history.overshot_traces.get(pattern) {
                return passes::trace_past_the_end(pattern, length);
            }
            let error =
                error!(Usage, "--trace `{pattern}` matched no store in any {}", self.selected_module());
            passes::with_trace_help(error, pattern, &history.traceable_names, history.has_met_dxc)
        });
        shaders.chain(traces).map(|error| error.diagnostic().clone()).collect()
    }

    /// Why a run printed nothing, where no warning has said so and more can be said.
    pub fn explain_silence(&self) -> Option<Diagnostic> {
        let has_warned = !self.unmatched().is_empty();
        let history = lock(&self.history);
        let is_filtered = self.options.at.is_some() || self.options.at_vertex.is_some();
        if has_warned || !self.options.checks.is_empty() || !history.warnings.is_empty() {
            None
        } else if !history.has_had_work {
            let cause = format!("nothing printed, since no {} had a printf", self.selected_module());
            let help = "--trace needs none, and some programs emit it only with --as-validation-layer";
            Some(Diagnostic::new(cause).help(help))
        } else {
            let help = "--at alone silences vertex shaders, and --at-vertex alone the other stages";
            is_filtered.then(|| Diagnostic::new("nothing printed in the chosen invocations").help(help))
        }
    }

    fn selected_module(&self) -> &'static str {
        if self.options.shaders.is_empty() { "module" } else { "module that --shader selects" }
    }
}

fn keep_some<'a>(kept: &mut BTreeSet<String>, names: impl Iterator<Item = &'a String>) {
    let room = MOST_NAMES.saturating_sub(kept.len());
    kept.extend(names.take(room).cloned());
}

fn needs_abort_extensions(shader: &Shader) -> bool {
    shader.preamble.capabilities().any(|declared| abort::CAPABILITIES.contains(&declared.number))
}

/// Leaves only the aborts.
fn silence(settings: &mut Settings) {
    settings.trace.clear();
    settings.sanitize = Sanitize::default();
    settings.filter = Filter::nobody();
    settings.vertex_filter = Some(Filter::nobody());
}

/// Fails if the lowered module would need what its device lacks.
fn check_fits(module: &Instrumented, products: &Products, target: DeviceFacts) -> Result<()> {
    if !products.writes_out() {
        return Ok(());
    }
    ensure!(target.address != 0, Device, "its device has no ring");
    for (feature, is_there) in [
        ("vertexPipelineStoresAndAtomics", target.has_vertex_stores),
        ("fragmentStoresAndAtomics", target.has_fragment_stores),
    ] {
        ensure!(
            is_there || !module.requirements.features.contains(feature),
            Device,
            "its device lacks {feature}"
        );
    }
    Ok(())
}

fn left_as_it_was(names: &Names, cause: Error) -> Diagnostic {
    let subject = format!("the module {} was left as it was, and will print nothing", names.shown());
    cause.within(subject).diagnostic().clone()
}
