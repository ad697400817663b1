//! What an invocation leaves where it ends or becomes a helper, and the signs that a driver has cut it short.

use super::ledger::Ledger;
use crate::Result;
use crate::ir::Shader;
use crate::ir::analysis::Flow;
use crate::ir::emit::{Emitter, IntoId};
use crate::sanitize::layout;
use crate::spirv::{Id, Instruction, LoopControl, Op};

/// Of the loop that tests loops. A driver may peel off the first.
const ROUNDS: u32 = 4;

/// Calls `leave` at each exit. `roots` are the entry points' functions.
pub fn add(shader: &mut Shader, roots: &[Id], ledger: &Ledger, leave: Id) -> Result<()> {
    let has_loops = shader.functions.instructions().any(|one| one.op() == Op::LoopMerge);
    let test_loops = has_loops.then(|| add_test_of_loops(shader, ledger));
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
        let in_loops = Flow::new(shader, function).blocks_in_loops();
        shader.rewrite_function(index, |e, place, instruction| {
            if is_exit(&instruction) {
                e.call(leave, &[]);
            }
            // Inside a loop the test would spend rounds itself, and a loop that is cut goes on to its end.
            if let Some(test) = test_loops
                .filter(|_| is_root && instruction.op() == Op::Return && !in_loops.contains(&place.block))
            {
                e.call(test, &[]);
            }
            if instruction.op() == Op::DemoteToHelperInvocation {
                ledger.mark_helper(e);
            }
            e.push(instruction);
            Ok(())
        })?;
    }
    Ok(())
}

/// For an invocation that is about to end.
pub fn count_end(e: &mut Emitter, ledger: &Ledger) {
    let ledger = ledger.open(e);
    let counter = ledger.word(e, layout::ENDS, 0);
    ledger.atomic_update(e, Op::AtomicIAdd, counter, 1);
}

/// Once lavapipe 22.3 has spent its budget of rounds, it ends every loop after one.
fn add_test_of_loops(shader: &mut Shader, ledger: &Ledger) -> Id {
    shader.add_function("sanitize_test_loops", None, &[], |e, _| {
        let zero = 0.into_id(e);
        let rounds = e.local_holding(zero);

        e.do_while(LoopControl::DONT_UNROLL, |e| {
            let so_far = e.load(rounds);
            let one_more = e.binary(Op::IAdd, so_far, 1);
            e.store(rounds, one_more);
            e.compare(Op::ULessThan, one_more, ROUNDS)
        });

        let (rounds, ledger) = (e.load(rounds), ledger.open(e));
        let is_cut = e.compare(Op::INotEqual, rounds, ROUNDS);
        let must_tell = e.binary(Op::LogicalAnd, is_cut, ledger.exists);
        e.if_then(must_tell, |e| {
            let flag = ledger.word(e, layout::CUT_LOOPS, 0);
            ledger.atomic_update(e, Op::AtomicOr, flag, 1);
        });
        None
    })
}
