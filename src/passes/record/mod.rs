//! The recorder: makes a shader tell the path of each chosen invocation.
//!
//! Each straight run of code appends one record, with the values that the host could not know: what was loaded,
//! stored and passed, each index, and each branch's condition. A [`Program`] says what those words are. The records
//! are printf calls, so they go through the shared channel, its filters and its batching.
//!
//! To find who wrote a value, each write to memory that others may read is *listed* in a record of its own.

mod arithmetic;
mod branch_text;
mod calls;
mod control;
mod images;
mod lanes;
mod memory;
pub mod program;
mod segments;
mod start;
mod stepping;
mod types;
mod values;
mod writes;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assignments::{Assignments, is_built_in};
use super::sanitize::pass::ReadSource;
use super::stepping::{LineStarts, line_starts};
use super::{Context, Progress, Settings};
use crate::diagnostic::ensure;
use crate::format::Format;
use crate::ir::analysis::{ConstantValues, Provenance, usage};
use crate::ir::emit::Emitter;
use crate::ir::lines::Line;
use crate::ir::{EntryPoint, Shader};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction};
use crate::{Location, Result};
use control::Structure;
use program::{FunctionId, Program, Register, Role, SegmentId, Site, SiteId, TypeId, Value};

/// Starts the format of each record, which then has the program's number and the record's.
const MARK: &str = "\x1erecord ";

#[derive(Clone, Debug)]
pub struct Recorder {
    /// Tells its program from the others of a log.
    pub number: u32,
    /// None records the invocations that the filters choose.
    pub workgroups: Option<Workgroups>,
    /// If not, it records their messages. It needs `workgroups`.
    pub lists_writes: bool,
    pub has_tickets: bool,
    pub read_source: Option<ReadSource>,
}

/// Where a shader's workgroups stand among the bits of the control block that choose them.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Workgroups {
    pub first_bit: u32,
    pub bits_a_step: u32,
    /// A pixel or a vertex is a workgroup of one.
    pub size: [u32; 3],
    pub counts: [u32; 3],
}

/// The numbers of the program and of the record, if this is the format of one.
pub fn record_of(format: &Format) -> Option<(u32, u32)> {
    let (program, record) =
        str::from_utf8(format.text().strip_prefix(MARK.as_bytes())?).ok()?.split_once(' ')?;
    Some((program.parse().ok()?, record.parse().ok()?))
}

pub fn is_on(settings: &Settings) -> bool {
    settings.recorder.is_some()
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let settings = context.settings;
    let Some(recorder) = &settings.recorder else { return Ok(false) };
    let entries = settings.entries(shader);
    let reached = entries.iter().flat_map(|entry| usage::functions(shader, entry));
    let reached: FxHashSet<Id> = reached.map(|function| function.id()).collect();
    let indices =
        shader.functions.indices_where(|one| reached.contains(&one.id()) && !is_built_in(shader, one));

    let mut builder = Builder::new(shader, settings, recorder, entries, context.has_listed_lines)?;
    builder.no_type(shader);
    indices.iter().for_each(|&index| builder.declare_function(shader, index));
    for (function, &index) in (0..).zip(&indices) {
        builder.record_function(shader, function, index)?;
    }
    ensure!(
        builder.program.registers <= program::MOST_REGISTERS,
        Limit,
        "the shader's variables and values are past the recorder's limit of {} scalars",
        program::MOST_REGISTERS
    );
    context.products.program = Some(builder.program);
    Ok(true)
}

/// Makes the program, and the code that writes its records. Each file here has one part of its methods.
struct Builder<'a> {
    settings: &'a Settings,
    recorder: &'a Recorder,
    entries: Vec<EntryPoint>,
    program: Program,
    assignments: Assignments,
    provenance: Provenance,
    constants: ConstantValues,
    debug_sets: Vec<Id>,
    /// Whether it has neither names nor lines, so that each value goes by its id.
    is_stripped: bool,
    has_lines: bool,
    /// The ids from here on are those of the recorder's own code.
    first_own_id: Id,
    sources: branch_text::Sources,
    state: start::State,
    givens: Vec<Id>,

    types: FxHashMap<types::Key, TypeId>,
    values: FxHashMap<Id, Value>,
    /// The constants whose registers have their values from the start.
    known: FxHashSet<Id>,
    /// A site's digest and its form.
    digests: FxHashMap<Id, [u64; 2]>,
    /// The pointer of each buffer reference that an access chain gave.
    chained: FxHashMap<Id, Register>,
    addresses: writes::Addresses,
    functions: FxHashMap<Id, FunctionId>,
    /// All that any call is given, and the pointer of each load.
    arguments: FxHashSet<Id>,
    loaded_from: FxHashMap<Id, Id>,
    /// By each sampled image that is made of an image and a sampler.
    samplers: FxHashMap<Id, Id>,

    /// These are of the code at hand.
    function: FunctionId,
    segment: SegmentId,
    words: Vec<Id>,
    /// The block's latest store to a temporary: its value, its site and its pointer.
    last_temporary: Option<(Id, SiteId, Register)>,
    /// The values that the block has recorded so far.
    taken: FxHashSet<Id>,
}

impl<'a> Builder<'a> {
    fn new(
        shader: &mut Shader,
        settings: &'a Settings,
        recorder: &'a Recorder,
        entries: Vec<EntryPoint>,
        has_listed_lines: bool,
    ) -> Result<Self> {
        let assignments = Assignments::new(shader);
        let debug_sets = shader.globals.debug_sets();
        let code = || shader.functions.instructions();
        let has_lines = shader.has_lines() && !has_listed_lines;
        let is_a_named_value = |one: &Instruction| {
            view::Function::of(one).is_none() && shader.annotations.name(one.result).is_some()
        };
        let is_stripped = !has_lines && !code().any(is_a_named_value);
        let (types, values, known, digests, chained, addresses, functions, words, taken) = Default::default();
        let arguments = code().filter_map(view::Call::of).flat_map(|call| call.arguments).copied().collect();
        let loaded_from = code().filter_map(|one| Some((one.result, view::Load::of(one)?.pointer))).collect();
        let samplers =
            code().filter_map(|one| Some((one.result, view::SampledImage::of(one)?.sampler))).collect();
        Ok(Self {
            givens: if settings.is_debugged { stepping::givens(shader, &entries) } else { Vec::new() },
            samplers,
            arguments,
            loaded_from,
            settings,
            recorder,
            program: Program {
                has_tickets: recorder.has_tickets,
                has_line_events: settings.is_debugged,
                ..Program::default()
            },
            assignments,
            provenance: Provenance::new(shader),
            constants: settings.known_constants(shader),
            debug_sets,
            is_stripped,
            has_lines,
            first_own_id: Id(shader.ids.bound()),
            last_temporary: None,
            sources: branch_text::Sources::new(shader, recorder.read_source),
            state: start::State::declare(shader, settings, recorder)?,
            entries,
            types,
            values,
            known,
            digests,
            chained,
            addresses,
            functions,
            function: 0,
            segment: 0,
            words,
            taken,
        })
    }

    fn record_function(&mut self, shader: &mut Shader, function: FunctionId, index: usize) -> Result<()> {
        let id = shader.functions[index].id();
        self.function = function;
        let structure = Structure::new(self, shader, index);
        let line_starts =
            if self.settings.is_debugged { line_starts(shader, index) } else { LineStarts::default() };
        // Nothing may stand between a block's phis and variables, so their steps wait.
        let mut waiting: Vec<(Instruction, Line)> = Vec::new();
        shader.rewrite_function(index, |e, position, instruction| {
            if position.is_first {
                self.start_block(&structure, position.block);
                if position.block == 0 {
                    self.start_function(e, id);
                }
                let own_line = e.line;
                for (earlier, line) in waiting.drain(..) {
                    e.line = line;
                    self.after(e, &earlier)?;
                }
                e.line = own_line;
            }
            if let Some(&line) = line_starts.get(&(position.block, position.index)) {
                self.mark_line(e, line);
            }
            if position.index == structure.ending(position.block) {
                self.end_block(e, &structure, position.block);
            }
            if instruction.opens_block() {
                waiting.push((instruction.clone(), e.line));
            }
            if !position.admits_code || position.index >= structure.ending(position.block) {
                e.push(instruction);
                return Ok(());
            }
            self.visit(e, instruction)
        })
    }

    /// Pushes an instruction, or what stands for it, among the code that records it.
    fn visit(&mut self, e: &mut Emitter, instruction: Instruction) -> Result<()> {
        match instruction.view() {
            View::Store(store) if store.pointer >= self.first_own_id => {
                e.push(instruction);
                return Ok(());
            }
            View::Print(print) if !print.aborts => return self.message(e, &instruction, print),
            View::Print(print) if self.settings.is_debugged => {
                self.note_message(e, print)?;
                self.before_an_interruption(e, &instruction)
            }
            View::Call(call) if self.functions.contains_key(&call.function) => {
                self.call(e, &instruction, call)
            }
            _ => self.before_an_interruption(e, &instruction),
        }
        e.push(instruction.clone());
        self.after(e, &instruction)
    }

    /// For an instruction that has just run.
    fn after(&mut self, e: &mut Emitter, instruction: &Instruction) -> Result<()> {
        if instruction.result >= self.first_own_id {
            return Ok(());
        }
        let is_recorded_call =
            view::Call::of(instruction).is_some_and(|call| self.functions.contains_key(&call.function));
        let has_flow = !(is_recorded_call
            || instruction.is_of_set(&self.debug_sets)
            || view::Phi::of(instruction).is_some());
        self.note_digests(e.shader, instruction);
        if has_flow
            && !self.access(e, instruction)
            && !self.use_image(e, instruction)
            && !self.cross_lanes(e, instruction)
        {
            self.compute(e, instruction);
        }
        self.name_result(e, instruction);
        Ok(())
    }

    /// At the emitter's line.
    fn site(&mut self, e: &Emitter, role: Role, name: String, ty: TypeId) -> SiteId {
        let site = self.site_at(e.shader, e.line, role, name, ty);
        self.site_mut(site).within = self.current().loops.first().copied();
        site
    }

    fn site_at(&mut self, shader: &Shader, line: Line, role: Role, name: String, ty: TypeId) -> SiteId {
        let location = line.location(shader);
        let is_hidden = self.has_lines && location.is_none();
        let location =
            location.unwrap_or_else(|| Location { file: shader.name.clone().unwrap_or_default(), line: 0 });
        let site = Site {
            role,
            name,
            operation: None,
            coordinates: None,
            function: self.function,
            location,
            ty,
            is_hidden,
            digest: 0,
            form: 0,
            within: None,
        };
        self.program.sites.push(site);
        self.program.sites.len() as SiteId - 1
    }

    /// A site whose event has the value of `id`.
    fn site_of(&mut self, e: &Emitter, role: Role, name: String, id: Id) -> SiteId {
        let ty = self.value(e.shader, id).ty;
        let site = self.site(e, role, name, ty);
        self.set_digests(e.shader, site, id);
        site
    }

    fn site_mut(&mut self, site: SiteId) -> &mut Site {
        &mut self.program.sites[site as usize]
    }

    /// Only the first is kept.
    fn leave_untraced(&mut self, e: &Emitter, what: impl std::fmt::Display) {
        let place = e.line.location(e.shader).map(|location| format!(" at {location}")).unwrap_or_default();
        self.program.untraced.get_or_insert_with(|| format!("{what}{place}"));
    }
}
