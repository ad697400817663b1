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

use crate::spirv::{Id, Instruction, Intrinsic, Op};
use log::LogDeclaration;

const FIRST_ARGUMENT: usize = 3;

fn is_print(one: &Instruction) -> bool {
    crate::spirv::view::Print::of(one).is_some()
}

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

pub fn lower_printf(shader: &mut Shader, findings: &mut Findings, options: &LowerPrintf) -> Result<Progress> {
    let needs_log =
        |one: &Instruction| is_print(one) || one.intrinsic() == Some(Intrinsic::LoadPrintfAborted);
    if !shader.instructions().any(needs_log) {
        return Ok(false);
    }
    let needs_id = options.filter.is_set() || options.tag != Tag::None || options.abort_tag != Tag::None;
    let mut lowering = Lowering {
        options,
        log: LogDeclaration::new(shader, options)?,
        invocation: needs_id.then(|| Invocation::declare(shader)).transpose()?,
        helpers: FxHashMap::default(),
    };
    shader.rewrite_where(needs_log, |e, call| {
        if is_print(&call) {
            return lowering.lower_call(e, findings, &call);
        }
        lowering.lower_flag_load(e, &call);
        Ok(())
    })?;
    // One line of source may have been inlined or unrolled into many calls.
    let mut seen = FxHashSet::default();
    findings.warnings.retain(|warning| seen.insert(warning.clone()));
    Ok(true)
}

struct Lowering<'a> {
    options: &'a LowerPrintf,
    log: LogDeclaration,
    invocation: Option<Invocation>,
    /// The function and its parameter's type, for each kind of call and number of words.
    helpers: FxHashMap<(Intrinsic, usize), (Id, Id)>,
}

impl Lowering<'_> {
    fn lower_call(&mut self, e: &mut Emitter, findings: &mut Findings, call: &Instruction) -> Result<()> {
        let is_abort = call.intrinsic() == Some(Intrinsic::PrintfAbort);
        let mut described = e.describe_call(call)?;
        described.format.tag = if is_abort { self.options.abort_tag } else { self.options.tag };
        findings.warnings.extend(format::check(&described.format));

        let arguments: Vec<Id> = call.ids_from(FIRST_ARGUMENT).collect();
        let mut words = pack::arguments(e, &arguments, &described);
        let id = findings.formats.add(described.format, self.options.ids)?;
        words.insert(0, e.declare().const_u32(id));
        let (helper, record_type) = self.helper(e, is_abort, words.len());
        let record = e.construct(record_type, &words);
        e.push(Instruction::with_result(
            Op::FunctionCall,
            e.types().of(helper),
            call.result,
            &[helper.0, record.0],
        ));
        if is_abort {
            e.halt();
        }
        Ok(())
    }

    fn helper(&mut self, shader: &mut Shader, is_abort: bool, length: usize) -> (Id, Id) {
        let Self { options, log, invocation, helpers } = self;
        let kind = if is_abort { Intrinsic::PrintfAbort } else { Intrinsic::Printf };
        *helpers.entry((kind, length)).or_insert_with(|| {
            let (word, count) =
                (shader.declare().scalar_type(Scalar::U32), shader.declare().const_u32(length as u32));
            let record_type = shader.raw_declare(Op::TypeArray, Id::NONE, &[word.0, count.0]);
            let name = format!("{}_{length}_words", kind.name());
            let function =
                shader.add_function(&name, (!is_abort).then_some(Scalar::I32), &[record_type], |e, given| {
                    let tag = if is_abort { options.abort_tag } else { options.tag };
                    let record = |e: &mut Emitter| {
                        let mut words: Vec<Id> =
                            (0..length as u32).map(|index| e.extract(given[0], index)).collect();
                        words.extend(invocation.iter().flat_map(|invocation| invocation.tag_words(e, tag)));
                        words
                    };
                    let log = log.open(e);
                    if is_abort {
                        protocol::abort(e, &log, record);
                        return None;
                    }
                    let all = e.declare().constant(Scalar::Bool, 1);
                    let wanted =
                        invocation.map_or(all, |invocation| invocation.and_matches(e, all, &options.filter));
                    let nothing = e.declare().constant(Scalar::I32, 0);
                    Some(e.if_else(
                        wanted,
                        |e| protocol::append(e, &log, record, options.by_subgroup),
                        |_| nothing,
                    ))
                });
            (function, record_type)
        })
    }

    fn lower_flag_load(&mut self, e: &mut Emitter, load: &Instruction) {
        let (helper, _) = *self.helpers.entry((Intrinsic::LoadPrintfAborted, 0)).or_insert_with(|| {
            let function = e.add_function("printf_aborted", Some(Scalar::Bool), &[], |e, _| {
                let log = self.log.open(e);
                Some(protocol::load_aborted(e, &log))
            });
            (function, Id::NONE)
        });
        e.push(Instruction::with_result(Op::FunctionCall, load.ty, load.result, &[helper.0]));
    }
}
