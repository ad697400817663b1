//! Replaces each printf and abort with a call to a generated helper that writes its record.
//!
//! A call splits none of the user's blocks. There is one helper for each record size, and none holds
//! a loop: lavapipe 22.3 counts every loop against one small budget. Where that is no matter, a shader
//! with many calls batches their records instead.

mod batching;
mod flush;
mod selection;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::error;
use crate::format::{self, Scalar, Tag};
use crate::ir::Shader;
use crate::ir::analysis::{inlined_copies, inlined_sum};
use crate::ir::emit::Emitter;
use crate::ir::printf::Call;
use crate::passes::channel::{self, WordBuffer, WordBufferDeclaration, pack};
use crate::passes::invocation::Invocation;
use crate::passes::{Context, Progress, Settings, record};
use crate::spirv::{Id, Instruction, Intrinsic, view};
use crate::{Location, Result};
use selection::Selection;

fn needs_log(one: &Instruction) -> bool {
    matches!(one.intrinsic(), Some(Intrinsic::Printf | Intrinsic::PrintfAbort | Intrinsic::LoadPrintfAborted))
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    if !shader.functions.instructions().any(needs_log) {
        return Ok(false);
    }
    let settings = context.settings;
    check_abort_count(shader, settings)?;
    let needs_id = settings.filter.is_set() || settings.tag != Tag::None || settings.abort_tag != Tag::None;
    let is_batched = batching::pays(shader, settings);
    let mut log = WordBufferDeclaration::new(shader, settings)?;
    if let Some(of_an_instance) = settings.claims_of_an_instance() {
        log.claim_vertex_in_control_block(shader, of_an_instance)?;
        context.repeated_vertex_flag = log.helper_flag;
    }
    let needs_stage = settings.vertex_filter.is_some() || matches!(settings.abort_tag, Tag::Staged { .. });
    let invocation = needs_id.then(|| Invocation::declare(shader, needs_stage)).transpose()?;
    let selection = Selection::declare(shader, settings, &log, invocation)?;
    let mut lowering =
        Lowering { settings, log, invocation, selection, writers: FxHashMap::default(), flag_reader: None };
    if is_batched {
        batching::lower(shader, context, &mut lowering)?;
    } else {
        shader.rewrite_where(needs_log, |e, instruction| lowering.lower(e, context, &instruction))?;
    }
    // One line of source may have been inlined or unrolled into many calls.
    let mut seen = FxHashSet::default();
    context.products.warnings.retain(|warning| seen.insert(warning.clone()));
    context.products.writes_log = true;
    Ok(true)
}

fn check_abort_count(shader: &Shader, settings: &Settings) -> Result<()> {
    let Some(most) = settings.quirks.most_aborts else { return Ok(()) };
    let entries = shader.entries.all();
    let copies = inlined_copies(shader, &Vec::from_iter(entries.iter().map(|entry| entry.function)));
    let aborts = inlined_sum(shader, &copies, |one| (one.intrinsic() == Some(Intrinsic::PrintfAbort)).into());
    if aborts <= most.into() {
        return Ok(());
    }
    let cause = format!("the shader has {aborts} aborts once its calls are inlined");
    Err(error!(Limit, "{cause}, and past {most} this driver's compiler needs gigabytes of memory")
        .help("check several conditions in one abort, or use a GPU"))
}

/// What calls must have in common to share a helper.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct RecordKind {
    aborts: bool,
    /// The id and the arguments, without the invocation.
    words: u32,
}

/// A helper that writes one kind of record, which it takes as an array of words.
#[derive(Clone, Copy)]
struct Writer {
    function: Id,
    record_type: Id,
}

struct Lowering<'a> {
    settings: &'a Settings,
    log: WordBufferDeclaration,
    invocation: Option<Invocation>,
    selection: Selection,
    writers: FxHashMap<RecordKind, Writer>,
    flag_reader: Option<Id>,
}

impl Lowering<'_> {
    /// For an instruction that needs the log.
    fn lower(&mut self, e: &mut Emitter, context: &mut Context, instruction: &Instruction) -> Result<()> {
        let Some(print) = view::Print::of(instruction) else {
            let reader = self.flag_reader(e.shader);
            e.call_as(instruction.result, reader, &[]);
            return Ok(());
        };
        let words = self.register(e, context, print, instruction.result)?;
        let writer = self.writer(e.shader, RecordKind { aborts: print.aborts, words: words.len() as u32 });
        let record = e.construct(writer.record_type, &words);
        e.call_as(instruction.result, writer.function, &[record]);
        if print.aborts {
            e.halt();
        }
        Ok(())
    }

    /// Gives a call's format its id, and gives the words of the id and the arguments.
    fn register(
        &self,
        e: &mut Emitter,
        context: &mut Context,
        print: view::Print,
        result: Id,
    ) -> Result<Vec<Id>> {
        let mut call = Call::describe(e.shader, print)?;
        (call.format.tag, call.format.origin) = (self.tag(print.aborts), self.settings.origin);
        call.format.check_limits().map_err(|error| error.at(call.format.location.clone()))?;
        if let Some(file) = &self.settings.fallback_file {
            call.format.location.get_or_insert_with(|| Location { file: file.clone(), line: 0 });
        }
        if record::record_of(&call.format).is_none() {
            context.products.warnings.extend(format::check(&call.format));
        }

        let mut words = pack::arguments(e, print.arguments, &call);
        let id = context.formats.add(call.format, self.settings.ids)?;
        words.insert(0, e.declare().const_u32(id));
        if print.aborts {
            context.products.may_abort = true;
            context.products.placements.extend(context.placements.remove(&result).map(|one| (id, one)));
        } else {
            context.products.message_ids.push(id);
        }
        Ok(words)
    }

    fn tag(&self, aborts: bool) -> Tag {
        if aborts { self.settings.abort_tag } else { self.settings.tag }
    }

    /// The helper for a kind of record, which is made on first use.
    fn writer(&mut self, shader: &mut Shader, kind: RecordKind) -> Writer {
        if let Some(&writer) = self.writers.get(&kind) {
            return writer;
        }
        let element = shader.declare().scalar_type(Scalar::U32);
        let length = shader.declare().const_u32(kind.words);
        let record_type = shader.declare().ty(view::TypeArray { element, length });
        let function = if kind.aborts {
            self.add_abort_writer(shader, kind, record_type)
        } else {
            self.add_printf_writer(shader, kind, record_type)
        };
        let writer = Writer { function, record_type };
        self.writers.insert(kind, writer);
        writer
    }

    fn add_abort_writer(&self, shader: &mut Shader, kind: RecordKind, record_type: Id) -> Id {
        let name = format!("printf_abort_{}_words", kind.words);
        shader.add_function(&name, None, &[record_type], |e, parameters| {
            let log = self.log.open(e);
            let record = |e: &mut Emitter| self.tagged_words(e, &log, kind, parameters[0]);
            channel::abort(e, &log, self.settings.goes_on_after_abort, record);
            None
        })
    }

    fn add_printf_writer(&self, shader: &mut Shader, kind: RecordKind, record_type: Id) -> Id {
        let name = format!("printf_{}_words", kind.words);
        shader.add_function(&name, Some(Scalar::I32), &[record_type], |e, parameters| {
            let log = self.log.open(e);
            let is_wanted = self.selection.is_chosen(e, self.settings);
            let filtered_out = channel::result(e, channel::NOT_DROPPED);
            let append = |e: &mut Emitter| {
                let words = self.tagged_words(e, &log, kind, parameters[0]);
                channel::append(e, &log, &words, self.settings.by_subgroup)
            };
            Some(e.if_else(is_wanted, append, |_| filtered_out))
        })
    }

    /// The words of a helper's array, followed by those that name the step and the invocation.
    fn tagged_words(&self, e: &mut Emitter, log: &WordBuffer, kind: RecordKind, array: Id) -> Vec<Id> {
        let mut words: Vec<Id> = (0..kind.words).map(|index| e.extract(array, index)).collect();
        words.extend(self.settings.origin.has_step.then(|| log.load_step(e)));
        if let Some(invocation) = self.invocation {
            words.extend(invocation.tag_words(e, self.settings, self.tag(kind.aborts)));
        }
        words
    }

    /// The helper that loads the abort flag, which is made on first use.
    fn flag_reader(&mut self, shader: &mut Shader) -> Id {
        *self.flag_reader.get_or_insert_with(|| {
            shader.add_function("printf_aborted", Some(Scalar::Bool), &[], |e, _| {
                let log = self.log.open(e);
                Some(channel::load_aborted(e, &log))
            })
        })
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::BufferPlace;
    use crate::ir::testing::{all, calls, function, glsl};
    use crate::passes::testing::{after, try_after};
    use crate::spirv::{Capability, Intrinsic, Op, view};

    const THREE_CALLS: &str = r#"void main() {
    debugPrintfEXT("%u", 1u); debugPrintfEXT("%f", 1.0); debugPrintfEXT("%v3f", vec3(1)); abortEXT("%u", 1u); }"#;

    #[test]
    fn calls_of_one_size_share_a_helper_and_split_no_block() {
        let after = try_after("lower_printf", glsl(THREE_CALLS), |_| {}).unwrap();
        let helpers = ["printf_2_words", "printf_2_words", "printf_5_words", "printf_abort_2_words"];
        assert_eq!(calls(&after.shader, "main"), helpers);
        assert_eq!(
            (after.shader.functions.iter().len(), function(&after.shader, "main").blocks.len()),
            (4, 1)
        );
        assert!(after.shader.contains(Intrinsic::Halt) && after.products.writes_log);
    }

    #[test]
    fn a_helper_stores_the_id_last_and_holds_no_loop() {
        let shader =
            try_after("lower_printf", glsl(THREE_CALLS), |settings| settings.quirks = Default::default())
                .unwrap()
                .shader;
        assert_eq!(all(&shader, Op::LoopMerge).len(), 0);
        let code = function(&shader, "printf_5_words").instructions().map(|one| one.op());
        let stores: Vec<Op> = code.filter(|op| matches!(op, Op::Store | Op::AtomicStore)).take(5).collect();
        assert_eq!(stores, [Op::Store, Op::Store, Op::Store, Op::Store, Op::AtomicStore]);
        let helper = function(&shader, "printf_5_words");
        let published = helper.instructions().filter_map(view::Atomic::of).find(|one| !one.reads()).unwrap();
        let source = helper.instructions().find(|one| Some(one.result) == published.value).unwrap();
        assert_eq!(view::Extract::of(source).unwrap().indices, [0]);
    }

    #[test]
    fn for_an_unknown_driver_no_atomic_orders_memory() {
        let shader = after("lower_printf", glsl(THREE_CALLS));
        let atomics = Vec::from_iter(shader.functions.instructions().filter_map(view::Atomic::of));
        assert!(atomics.iter().all(|atomic| shader.constants().bits(atomic.semantics) == Some(0)));
        let helper = function(&shader, "printf_5_words").instructions();
        assert_eq!(helper.filter(|one| one.op() == Op::AtomicExchange).count(), 4);
    }

    #[test]
    fn only_a_log_behind_an_address_asks_for_addresses() {
        let asks = |place: BufferPlace| {
            let after =
                try_after("lower_printf", glsl(THREE_CALLS), |settings| settings.buffer = place).unwrap();
            after.shader.preamble.has_capability(Capability::PhysicalStorageBufferAddresses)
        };
        assert!(asks(BufferPlace::SpecializationConstants));
        assert!(!asks(BufferPlace::Descriptor { set: 0, binding: 0 }));
    }

    #[test]
    fn a_line_that_holds_the_same_bad_call_twice_warns_once() {
        let source = r#"void main() { debugPrintfEXT("%f", 1); debugPrintfEXT("%f", 2); }"#;
        let after = try_after("lower_printf", glsl(source), |_| {}).unwrap();
        assert_eq!((after.products.warnings.len(), after.formats.formats().len()), (1, 1));
    }
}
