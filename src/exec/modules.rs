//! Lowers a program's modules, each for its device's ring, into one registry.
//!
//! Where only some commands are chosen, a module is *deferred*: it goes to the driver as it is, and the layer asks
//! for it again if a chosen command runs it.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use ash::vk::DriverId;
use rustc_hash::FxHashMap;

use super::coverage::Counters;
use super::history::History;
use super::notices::{ModuleFacts, StageNames};
use super::wire::{self, DeviceFacts};
use super::{Command, OnAbort, Options, Session, Sink, lock};
use crate::buffer::ring::layout;
use crate::diagnostic::{ensure, error};
use crate::format::{IdScheme, Registry, Tag};
use crate::ir::{Shader, Stage, ValidShader};
use crate::passes::channel::{Channel, Ring, lower_command};
use crate::passes::coverage::Counting;
use crate::passes::module_names::{self, ModuleNames};
use crate::passes::record::Recorder;
use crate::passes::sanitize::pass::Sanitize;
use crate::passes::sanitize::ring::checker::{Checker, ModuleKey};
use crate::passes::sanitize::{Allow, Finding, allow};
use crate::passes::{self, Placement, Products, Settings};
use crate::quirks::Quirks;
use crate::spirv::{self, abort};
use crate::vulkan::codec::Codec;
use crate::{BufferPlace, Diagnostic, Error, ErrorKind, Filter, Instrumented, Result, instrument};

/// Its bit among the core features.
const ROBUST_BUFFER_ACCESS: u64 = 1;

pub struct Modules {
    options: Arc<Options>,
    capacity: u32,
    /// Held while a module is lowered.
    formats: Mutex<Registry>,
    /// A copy for the rings, which so never wait for a lowering.
    published: RwLock<Registry>,
    placements: Mutex<FxHashMap<u32, Placement>>,
    /// By hash.
    known: Mutex<FxHashMap<u64, Known>>,
    pub history: Mutex<History>,
    pub checker: Checker,
    pub counters: Mutex<Counters>,
    recorders: AtomicU32,
}

struct Known {
    names: ModuleNames,
    stages: Vec<Stage>,
    /// Whether it has work that it was first given to the driver without.
    is_deferred: bool,
    /// Whether a replacement matched it before the program had named it.
    is_replaced: bool,
    is_from_naga: bool,
    /// Of the last device that it was given to.
    core_features: u64,
    /// Kept once it has been lowered.
    sources: BTreeMap<String, String>,
}

/// What the options make of a command's shaders. Stages are Vulkan's flags.
#[derive(Default)]
pub struct ShaderChoice {
    pub is_selected: bool,
    pub deferred_stages: u32,
    pub replaced_stages: u32,
}

/// A module that the layer has sent.
struct Request<'a> {
    hash: u64,
    bytes: &'a [u8],
    target: DeviceFacts,
    /// None for the first time, when the program makes it.
    chosen_as: Option<&'a StageNames>,
}

#[derive(Default)]
struct Answer {
    facts: ModuleFacts,
    /// Empty if the module goes to the driver as it is.
    code: Vec<u32>,
    warnings: Vec<Diagnostic>,
}

impl Modules {
    pub fn new(options: Arc<Options>, capacity: u32) -> Self {
        let (formats, published, placements, known, history, checker, counters, recorders) =
            Default::default();
        Self {
            options,
            capacity,
            formats,
            published,
            placements,
            known,
            history,
            checker,
            counters,
            recorders,
        }
    }

    pub fn with_formats<T>(&self, work: impl FnOnce(&Registry) -> T) -> T {
        work(&self.published.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// The reply to a module.
    pub fn answer(
        &self,
        bytes: &[u8],
        target: DeviceFacts,
        chosen_as: Option<&StageNames>,
        session: &Session,
    ) -> Vec<u8> {
        let (sink, hash) = (&session.sink, module_names::hash_of(bytes));
        if self.meet(hash) {
            sink.module(&module_names::spell_hash(hash), bytes);
        }
        let mut answer = Answer {
            facts: ModuleFacts { hash, fills_push_constants: true, ..Default::default() },
            ..Answer::default()
        };
        let request = Request { hash, bytes, target, chosen_as };
        let lowered = catch_unwind(AssertUnwindSafe(|| self.fill_in(&mut answer, &request, session)));
        if let Err(cause) = lowered.unwrap_or_else(|_| Err(error!(Internal, "lowering it failed"))) {
            session.lock_tally().has_driver_fault |= cause.kind() == ErrorKind::Driver;
            session.report_lost(&self.with_known(hash, |known| left_as_it_was(&known.names, cause)));
        }
        let is_untold =
            |warning: &&Diagnostic| lock(&self.history).warnings.insert((hash, warning.to_string()));
        answer.warnings.iter().filter(is_untold).for_each(|warning| sink.warn(warning));
        [answer.facts.to_bytes(), wire::bytes_of(&answer.code)].concat()
    }

    /// Says whether it is new.
    fn meet(&self, hash: u64) -> bool {
        let mut known = lock(&self.known);
        let is_new = !known.contains_key(&hash);
        known.entry(hash).or_insert_with(|| {
            let (stages, is_deferred, is_replaced, is_from_naga, core_features, sources) = Default::default();
            Known {
                names: ModuleNames::of_hash(module_names::spell_hash(hash)),
                stages,
                is_deferred,
                is_replaced,
                is_from_naga,
                core_features,
                sources,
            }
        });
        is_new
    }

    fn with_known<T>(&self, hash: u64, work: impl FnOnce(&mut Known) -> T) -> T {
        work(lock(&self.known).get_mut(&hash).expect("it has been met"))
    }

    fn fill_in(&self, answer: &mut Answer, request: &Request, session: &Session) -> Result<()> {
        let &Request { hash, target, chosen_as, .. } = request;
        let (words, mut settings) = (spirv::words_from_bytes(request.bytes)?, self.settings(target));
        let has_work = passes::may_have_work(&words, &settings)?;
        let mut original = match Shader::from_words(&words) {
            Err(_) if !has_work => return Ok(()),
            read => read?,
        };
        answer.facts.fills_push_constants =
            !target.command_word.is_some_and(|offset| lower_command::has_room(&original, offset));
        let (names, stages) = self.take_note(request, &original);
        original.name = Some(names.shown().to_owned());

        let is_selected = lock(&self.history).selects(&self.options, &names);
        let replacement = self.replacement(request, &names, &stages, &original, session);
        let is_replaced = replacement.is_some();
        let has_twins = stages.iter().all(|stage| !stage.traces_rays());
        let can_wait = chosen_as.is_none() && target.can_defer && has_twins && !is_replaced;
        let is_lowered_in_full = is_selected && !(can_wait && self.options.commands.is_set());
        lock(&self.history).has_had_work |= is_selected && (has_work || is_replaced);
        if !is_lowered_in_full {
            self.with_known(hash, |known| known.is_deferred |= has_work || is_replaced);
            silence(&mut settings);
        }
        // The driver would refuse the aborts that the layer has offered in its name.
        let must_lose_aborts = !target.has_aborts && needs_abort_extensions(&original);
        if !(is_replaced || must_lose_aborts || (is_lowered_in_full && has_work)) {
            return Ok(());
        }

        let (index, shader) = replacement.map_or((None, original), |(index, shader)| (Some(index), shader));
        let sources = shader.embedded_sources();
        // The names that the program gives may differ each time that the module is lowered.
        settings.sanitize.names = Some(ModuleNames::of(&shader, names.hash));
        session.sink.sources(&sources);
        self.with_known(hash, |known| known.sources.extend(sources));
        let (module, products) =
            self.lower(shader, settings, (hash, index, target.shared_memory_limit), target, session)?;
        answer.warnings = module.warnings;
        if products.changed || is_replaced {
            let fills_push_constants = answer.facts.fills_push_constants || products.fills_push_constants;
            let Products { hears_aborts, asks_for_command, .. } = products;
            answer.facts = ModuleFacts { hash, hears_aborts, asks_for_command, fills_push_constants };
            answer.code = module.spirv;
        }
        Ok(())
    }

    /// Keeps what a module says of itself. Gives its names, with the program's if they are known, and its stages.
    fn take_note(&self, request: &Request, shader: &Shader) -> (ModuleNames, Vec<Stage>) {
        let names = ModuleNames::of(shader, module_names::spell_hash(request.hash));
        let stages = Vec::from_iter(shader.entries.all().iter().filter_map(|entry| entry.stage));
        let is_from_naga = shader.preamble.is_from_naga();
        lock(&self.history).has_met_nameless_naga |=
            is_from_naga && shader.annotations.named_ids().next().is_none();
        self.with_known(request.hash, |known| {
            (known.names, known.stages, known.is_from_naga) = (names.clone(), stages.clone(), is_from_naga);
            known.core_features = request.target.core_features;
        });
        (
            request.chosen_as.map_or_else(|| names.clone(), |stage| names.with_given(given_names(stage))),
            stages,
        )
    }

    /// With its place among the options. One that does not fit is an error, after which the program runs on.
    fn replacement(
        &self,
        request: &Request,
        names: &ModuleNames,
        stages: &[Stage],
        original: &Shader,
        session: &Session,
    ) -> Option<(usize, Shader)> {
        let index = lock(&self.history).replacement(&self.options, names, stages)?;
        self.with_known(request.hash, |known| known.is_replaced |= request.chosen_as.is_none());
        let name = request.chosen_as.and_then(|stage| stage.module.as_deref()).unwrap_or(names.shown());
        let refuse = |cause: Error| session.refuse(cause.help("the program's own shader runs").diagnostic());
        Some((
            index,
            self.options.replacements[index]
                .fitted_to(original, name, request.target.core_features)
                .map_err(refuse)
                .ok()?,
        ))
    }

    fn lower(
        &self,
        shader: Shader,
        mut settings: Settings,
        key: ModuleKey,
        target: DeviceFacts,
        session: &Session,
    ) -> Result<(Instrumented, Products)> {
        let is_compute = shader.entries.all().iter().all(|entry| entry.stage == Some(Stage::Compute));
        settings.by_subgroup &= is_compute;
        settings.recorder.iter_mut().for_each(|recorder| recorder.has_tickets = !is_compute);
        settings.fallback_file = shader.name.clone();
        if passes::has_specializable_data(&shader) {
            let (name, cause) = (
                shader.name.as_deref().unwrap_or_default(),
                "keeps its default value, however the program specializes it",
            );
            session.report_lost(&Diagnostic::new(format!("constant data in {name} {cause}")));
        }
        let shader = ValidShader::new(shader)?;

        let mut formats = lock(&self.formats);
        let before = formats.checkpoint();
        self.checker.number(&key, &mut settings.sanitize);
        if let Some(address) = settings.coverage.as_mut().and_then(|counting| counting.address.as_mut()) {
            *address = address.wrapping_add(lock(&self.counters).offset_of(&key).into());
        }
        let lowered =
            instrument::lower(shader, &settings, &mut formats).and_then(|(module, mut products)| {
                lock(&self.history).note_traces(&products);
                check_fits(&module, &products, target)?;
                products.coverage.take().map_or(Ok(()), |map| lock(&self.counters).keep(key, map))?;
                Ok((module, products))
            });
        let (mut module, mut products) = lowered.inspect_err(|_| formats.roll_back(before))?;
        if let Some((recorder, program)) = settings.recorder.as_ref().zip(products.program.take()) {
            session.sink.program(recorder.number, program);
        }
        if let Some(sanitized) = products.sanitized.take() {
            self.checker.keep(key, sanitized.catalog);
        }
        products.unchecked.drain(..).for_each(|unchecked| self.checker.leave_out(unchecked));
        module.warnings.extend(self.checker.take_warnings());
        lock(&self.placements).extend(products.placements.drain(..));
        self.published.write().unwrap_or_else(PoisonError::into_inner).catch_up_with(&formats);
        Ok((module, products))
    }

    fn new_recorder(&self) -> Recorder {
        let (number, read_source) =
            (self.recorders.fetch_add(1, Ordering::Relaxed), self.options.policy.read_source);
        Recorder { number, workgroups: None, lists_writes: false, has_tickets: true, read_source }
    }

    fn settings(&self, target: DeviceFacts) -> Settings {
        let Options { at, at_vertex, .. } = &*self.options;
        // Given one of the two filters, the other kind of stage is silent.
        let unnamed = if at.is_some() || at_vertex.is_some() { Filter::nobody() } else { Filter::default() };
        let size = layout::size(self.capacity) as u32;
        let driver_info = String::from_utf8_lossy(&target.driver_info);
        let quirks = Quirks::of_driver(DriverId::from_raw(target.driver_id), &driver_info);
        let stages_with_ballots = Stage::all_in(target.ballot_stages);
        let counters =
            target.address.wrapping_add(u64::from(size) + u64::from(self.options.report_buffer_bytes()));
        Settings {
            coverage: self
                .options
                .counts_lines
                .then(|| Counting::new(Some(counters), quirks, &stages_with_ballots)),
            channel: Channel::Ring(Ring {
                capacity: self.capacity,
                has_device_scope: target.has_device_scope,
                command_word: target.command_word,
                chooses_commands: self.options.commands.is_set(),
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
            recorder: self.options.follows.then(|| self.new_recorder()),
            vertex_filter: Some(at_vertex.clone().unwrap_or(unnamed)),
            goes_on_after_abort: self.options.on_abort == OnAbort::Continue,
            lists_abort_placements: true,
            quirks,
            sanitize: Sanitize {
                checks: self.options.checks,
                address: Some(target.address.wrapping_add(size.into())),
                may_defer: true,
                stages_with_ballots,
                policy: self.options.policy.clone(),
                is_robust_by_choice: target.core_features & ROBUST_BUFFER_ACCESS != 0,
                ..Sanitize::default()
            },
            debug: self.options.debug.clone(),
            ..Settings::default()
        }
    }

    pub fn choose(&self, stages: &[StageNames]) -> ShaderChoice {
        let (known, mut choice) = (
            lock(&self.known),
            ShaderChoice { is_selected: self.options.shaders.is_empty(), ..Default::default() },
        );
        for (stage, own) in stages.iter().filter_map(|stage| Some((stage, known.get(&stage.hash)?))) {
            let (names, mut history) = (own.names.with_given(given_names(stage)), lock(&self.history));
            let is_selected = history.selects(&self.options, &names);
            let is_replaced =
                !own.is_replaced && history.replacement(&self.options, &names, &own.stages).is_some();
            choice.is_selected |= is_selected;
            choice.deferred_stages |= if is_selected && own.is_deferred { stage.stage } else { 0 };
            choice.replaced_stages |= if is_replaced { stage.stage } else { 0 };
        }
        choice
    }

    /// The shader that runs in the place of a module, if another does.
    pub fn replacement_in(&self, stage: &StageNames, original: &Shader) -> Option<Shader> {
        let facts =
            |own: &Known| (own.names.with_given(given_names(stage)), own.stages.clone(), own.core_features);
        let (names, stages, core_features) = lock(&self.known).get(&stage.hash).map(facts)?;
        let index = lock(&self.history).replacement(&self.options, &names, &stages)?;
        self.options.replacements[index].fitted_to(original, names.shown(), core_features).ok()
    }

    /// Gives the sink the source of a command's module of one stage, since others may have files of the same
    /// names. Says whether naga made that module.
    pub fn recall(&self, command: Option<&Command>, stage: Option<Stage>, sink: &dyn Sink) -> bool {
        let known = lock(&self.known);
        let mut modules =
            command.into_iter().flat_map(Command::stages).filter_map(|one| known.get(&one.hash));
        let own = modules.find(|own| stage.is_none_or(|stage| own.stages.contains(&stage)));
        own.inspect(|own| sink.sources(&own.sources)).is_some_and(|own| own.is_from_naga)
    }

    /// Whether a finding of a command is allowed, and the rule that would allow it.
    pub fn allowance(&self, command: Option<&Command>, finding: &Finding) -> (bool, String) {
        let known = lock(&self.known);
        let has_its_stage = |own: &&Known| finding.stage.is_none_or(|stage| own.stages.contains(&stage));
        let with_names = |stage: &StageNames| {
            Some(known.get(&stage.hash).filter(has_its_stage)?.names.with_given(given_names(stage)))
        };
        let Some(names) = command.into_iter().flat_map(Command::stages).find_map(with_names) else {
            return (finding.is_allowed(), allow::rule_for(finding.check, &finding.spot, None));
        };
        let allows =
            |rule: &Allow| finding.spots().any(|spot| rule.checks_at(&names, spot).contains(finding.check));
        // Some programs give every module one file name.
        let mut texts = known.values().filter_map(|own| own.sources.get(&finding.location.as_ref()?.file));
        let is_ambiguous = texts.next().is_some_and(|first| texts.any(|other| other != first));
        let shader = is_ambiguous.then_some(names.hash.as_str());
        (
            finding.is_allowed() || self.options.policy.allowed.iter().any(allows),
            allow::rule_for(finding.check, &finding.spot, shader),
        )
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
}

fn given_names(stage: &StageNames) -> impl Iterator<Item = String> {
    stage.module.iter().chain(&stage.pipeline).cloned()
}

fn needs_abort_extensions(shader: &Shader) -> bool {
    shader.preamble.capabilities().any(|declared| abort::CAPABILITIES.contains(&declared.number))
}

/// Leaves only the aborts.
fn silence(settings: &mut Settings) {
    settings.trace.clear();
    settings.recorder = None;
    settings.coverage = None;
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

fn left_as_it_was(names: &ModuleNames, cause: Error) -> Diagnostic {
    let subject = format!("the module {} was left as it was, and will print nothing", names.shown());
    cause.within(subject).diagnostic().clone()
}
