//! Replaces each printf and abort with a call to a generated helper that writes its record.
//!
//! A call splits none of the user's blocks. There is one helper for each record size, and none holds
//! a loop: lavapipe 22.3 counts every loop against one small budget.

mod log;
mod pack;
mod protocol;

use rustc_hash::{FxHashMap, FxHashSet};

use super::invocation::{Filter, Invocation};
use super::{Findings, Progress};
use crate::Result;
use crate::format::{self, IdScheme, Scalar, Tag};
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::printf::Call;
use crate::spirv::{Id, Instruction, Intrinsic, view};
use log::LogDeclaration;

/// How the shader reaches the log: Mesa's `ptr_bit_size` of 64 and of 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    DeviceAddress,
    Descriptor { set: u32, binding: u32 },
}

#[derive(Clone, Debug)]
pub struct LowerPrintf {
    pub ids: IdScheme,
    pub addressing: Addressing,
    /// The buffer's size, if it is not to be loaded.
    pub fixed_size: Option<u32>,
    pub tag: Tag,
    pub abort_tag: Tag,
    pub filter: Filter,
    /// Reserve with one atomic for a whole subgroup. For compute shaders on devices with ballots.
    pub by_subgroup: bool,
}

fn needs_log(one: &Instruction) -> bool {
    matches!(one.intrinsic(), Some(Intrinsic::Printf | Intrinsic::PrintfAbort | Intrinsic::LoadPrintfAborted))
}

pub fn lower_printf(shader: &mut Shader, findings: &mut Findings, options: &LowerPrintf) -> Result<Progress> {
    if !shader.functions.instructions().any(needs_log) {
        return Ok(false);
    }
    let needs_id = options.filter.is_set() || options.tag != Tag::None || options.abort_tag != Tag::None;
    let mut lowering = Lowering {
        options,
        log: LogDeclaration::new(shader, options)?,
        invocation: if needs_id { Some(Invocation::declare(shader)?) } else { None },
        writers: FxHashMap::default(),
        flag_reader: None,
    };
    shader.rewrite_where(needs_log, |e, instruction| match view::Print::of(&instruction) {
        Some(print) => lowering.lower_print(e, findings, print, instruction.result),
        None => {
            let reader = lowering.flag_reader(e.shader);
            e.call_as(instruction.result, reader, &[]);
            Ok(())
        }
    })?;
    // One line of source may have been inlined or unrolled into many calls.
    let mut seen = FxHashSet::default();
    findings.warnings.retain(|warning| seen.insert(warning.clone()));
    Ok(true)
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
    options: &'a LowerPrintf,
    log: LogDeclaration,
    invocation: Option<Invocation>,
    writers: FxHashMap<RecordKind, Writer>,
    flag_reader: Option<Id>,
}

impl Lowering<'_> {
    fn lower_print(
        &mut self,
        e: &mut Emitter,
        findings: &mut Findings,
        print: view::Print,
        result: Id,
    ) -> Result<()> {
        let mut call = Call::describe(e.shader, print)?;
        call.format.tag = self.tag(print.aborts);
        findings.warnings.extend(format::check(&call.format));

        let mut words = pack::arguments(e, print.arguments, &call);
        let id = findings.formats.add(call.format, self.options.ids)?;
        words.insert(0, e.declare().const_u32(id));
        let writer = self.writer(e.shader, RecordKind { aborts: print.aborts, words: words.len() as u32 });
        let record = e.construct(writer.record_type, &words);
        e.call_as(result, writer.function, &[record]);
        if print.aborts {
            e.halt();
        }
        Ok(())
    }

    fn tag(&self, aborts: bool) -> Tag {
        if aborts { self.options.abort_tag } else { self.options.tag }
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
            protocol::abort(e, &log, |e| self.tagged_words(e, kind, parameters[0]));
            None
        })
    }

    fn add_printf_writer(&self, shader: &mut Shader, kind: RecordKind, record_type: Id) -> Id {
        let name = format!("printf_{}_words", kind.words);
        shader.add_function(&name, Some(Scalar::I32), &[record_type], |e, parameters| {
            let log = self.log.open(e);
            let mut is_wanted = e.declare().const_bool(true);
            if let Some(invocation) = self.invocation {
                is_wanted = invocation.and_matches(e, is_wanted, &self.options.filter);
            }
            let filtered_out = protocol::result(e, protocol::NOT_DROPPED);
            let record = |e: &mut Emitter| self.tagged_words(e, kind, parameters[0]);
            let append = |e: &mut Emitter| protocol::append(e, &log, record, self.options.by_subgroup);
            Some(e.if_else(is_wanted, append, |_| filtered_out))
        })
    }

    /// The words of a helper's array, followed by those that name the invocation.
    fn tagged_words(&self, e: &mut Emitter, kind: RecordKind, array: Id) -> Vec<Id> {
        let mut words: Vec<Id> = (0..kind.words).map(|index| e.extract(array, index)).collect();
        if let Some(invocation) = self.invocation {
            words.extend(invocation.tag_words(e, self.tag(kind.aborts)));
        }
        words
    }

    /// The helper that loads the abort flag, which is made on first use.
    fn flag_reader(&mut self, shader: &mut Shader) -> Id {
        *self.flag_reader.get_or_insert_with(|| {
            shader.add_function("printf_aborted", Some(Scalar::Bool), &[], |e, _| {
                let log = self.log.open(e);
                Some(protocol::load_aborted(e, &log))
            })
        })
    }
}
