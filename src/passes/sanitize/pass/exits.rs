//! What an invocation leaves where it ends or becomes a helper.

use super::report_buffer::ReportBuffer;
use crate::Result;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::passes::sanitize::layout;
use crate::spirv::{Id, Instruction, Op};

/// Calls `leave` at each exit. `roots` are the entry points' functions.
pub fn add(shader: &mut Shader, roots: &[Id], report_buffer: &ReportBuffer, leave: Id) -> Result<()> {
    for index in shader.functions.indices_where(|_| true) {
        let function = &shader.functions[index];
        let is_root = roots.contains(&function.id());
        let is_exit = |one: &Instruction| match one.op() {
            Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation => true,
            op => op == Op::Return && is_root,
        };
        if !function.instructions().any(is_exit) {
            continue;
        }
        shader.rewrite_function(index, |e, _, instruction| {
            if is_exit(&instruction) {
                e.call(leave, &[]);
            }
            if instruction.op() == Op::DemoteToHelperInvocation {
                report_buffer.mark_helper(e);
            }
            e.push(instruction);
            Ok(())
        })?;
    }
    Ok(())
}

/// For an invocation that is about to end.
pub fn count_end(e: &mut Emitter, report_buffer: &ReportBuffer) {
    let report_buffer = report_buffer.open(e);
    let counter = report_buffer.word(e, layout::ENDS, 0);
    report_buffer.atomic_update(e, Op::AtomicIAdd, counter, 1);
}
