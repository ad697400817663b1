//! Lowers `halt`, which compute shaders lack: set a private flag, return, and test the flag after
//! each call that may have set it.

use crate::Result;
use crate::ir::Shader;
use crate::passes::skipping::{self, Halts};
use crate::passes::{Context, Progress};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let halting = skipping::halting_functions(shader);
    if halting.is_empty() {
        return Ok(false);
    }
    let halts = Halts::new(shader, "halted", halting, &|_, _| false, context.has_waiters);
    for function in shader.functions.indices_where(|function| halts.halting.contains(&function.id())) {
        halts.lower_plain(shader, function)?;
    }
    Ok(true)
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::ir::Shader;
    use crate::ir::analysis::{Flow, Loop};
    use crate::ir::testing::{function, glsl, named};
    use crate::passes::testing::after;
    use crate::spirv::{Intrinsic, Op, view};

    const CHECK: &str = "layout(binding = 0) buffer B { uint n; };
    void check() { if (n > 3u) abortEXT(); }\nvoid calm() { n++; }\n";

    fn tests_of_the_flag(shader: &Shader, function_name: &str) -> usize {
        let loads = function(shader, function_name).instructions().filter_map(view::Load::of);
        loads.filter(|load| load.pointer == named(shader, "halted")).count()
    }

    #[test]
    fn the_flag_is_tested_after_each_call_that_may_halt_and_no_other() {
        let source = format!(
            "{CHECK}void twice() {{ check(); calm(); check(); }}\nvoid main() {{ twice(); calm(); }}"
        );
        let shader = after("lower_halt", glsl(&source));
        assert!(!shader.contains(Intrinsic::Halt));
        assert_eq!(
            ["main", "twice", "check", "calm"].map(|name| tests_of_the_flag(&shader, name)),
            [1, 2, 0, 0]
        );
    }

    #[test]
    fn a_continue_construct_gains_no_return_and_its_effects_are_guarded() {
        let source = format!("{CHECK}void main() {{ for (;; check(), n = 0u) {{ if (n == 1u) break; }} }}");
        let shader = after("lower_halt", glsl(&source));
        let main = function(&shader, "main");
        let flow = Flow::new(&shader, main);
        let Loop { header, merge, continuing } = flow.loops().next().unwrap();
        let construct = flow.region(continuing, &[header, merge]);
        let holding = |op: Op| {
            construct.iter().copied().find(|&block| main.blocks[block].body.iter().any(|one| one.op() == op))
        };
        assert_eq!(holding(Op::Return), None);
        let back_edge = *flow.predecessors[header].last().unwrap();
        let dominators = crate::ir::analysis::Dominators::new(&flow);
        assert!(!dominators.dominates(holding(Op::Store).unwrap(), back_edge), "a way leads past the store");
    }
}
