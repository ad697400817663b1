use crate::ir::Shader;
use crate::ir::testing::{all, calls, compiled, function, glsl, name_of};
use crate::passes::testing::{after, try_after};
use crate::spirv::{Op, StorageClass};

const DECLARATIONS: &str = "layout(local_size_x = 8) in;
    layout(binding = 0) buffer B { uint n; uint values[]; };
    layout(push_constant) uniform P { uint iterations; };
    #define ME gl_LocalInvocationIndex
    #define CHECK if (values[ME] == 0u) abortEXT()\n";

fn lowered(source: &str) -> Shader {
    after("halt_together", glsl(&format!("{DECLARATIONS}{source}")))
}

/// The barriers that `main` has after the pass, whether plain or vote barriers, less the one at its start.
fn barriers(body: &str) -> usize {
    let shader = lowered(&format!("void main() {{ {body} }}"));
    let plain = function(&shader, "main").instructions().filter(|one| one.op() == Op::ControlBarrier);
    plain.count() + calls(&shader, "main").iter().filter(|callee| **callee == "vote_barrier").count()
}

fn shared_names(shader: &Shader) -> Vec<&str> {
    let shared = shader.globals.variables().filter(|one| one.class == Some(StorageClass::Workgroup));
    shared.map(|one| name_of(shader, one.id)).collect()
}

#[test]
fn a_halt_that_one_barrier_surely_follows_adds_none() {
    assert_eq!(barriers("CHECK; barrier();"), 1);
    assert_eq!(barriers("if (ME < n) { for (uint k = 0u; k < ME; k++) CHECK; } barrier(); CHECK;"), 1);
    assert_eq!(barriers("for (uint k = 0u; k < n; k++) { CHECK; barrier(); }"), 1);
    assert_eq!(barriers("if (values[ME] != 0u) barrier(); else abortEXT();"), 1);
}

#[test]
fn a_halted_invocation_counts_iterations_itself_where_that_is_safe() {
    for bound in ["4u", "iterations", "iterations / 2u", "gl_NumWorkGroups.x", "read_before"] {
        let body =
            format!("uint read_before = n; for (uint k = 0u; k < {bound}; k++) {{ barrier(); CHECK; }}");
        assert_eq!(barriers(&body), 1, "{bound}");
    }
    for bound in ["n", "8u / iterations", "own"] {
        let body =
            format!("uint own = values[ME]; for (uint k = 0u; k < {bound}; k++) {{ barrier(); CHECK; }}");
        assert_eq!(barriers(&body), 2, "{bound}");
    }
}

#[test]
fn a_workgroup_meets_before_a_loop_and_in_one_that_may_pass_no_barrier() {
    assert_eq!(barriers("CHECK; for (uint k = 0u; k < n; k++) barrier();"), 2);
    assert_eq!(barriers("for (uint k = 0u; k < 9u; k++) { if (k == iterations) barrier(); CHECK; }"), 2);
}

#[test]
fn no_vote_barrier_stands_where_invocations_may_have_diverged() {
    let shader = lowered(
        "void main() { for (uint k = ME; k < n; k += 8u) { CHECK; if (k > 99u) return; } barrier(); }",
    );
    let main = function(&shader, "main");
    let barrier_graph = crate::passes::skipping::BarrierGraph::new(&shader, main, |_| false);
    let in_loop = barrier_graph.inside(barrier_graph.flow.loops().next().unwrap().header);
    let code = in_loop.into_iter().flat_map(|block| &main.blocks[block].body);
    let callees: Vec<&str> =
        code.filter_map(crate::spirv::view::Call::of).map(|call| name_of(&shader, call.function)).collect();
    assert_eq!(callees, ["printf_abort_1_words"]);
    assert_eq!(calls(&shader, "main")[2..], ["resume_escape", "vote_barrier", "vote_barrier"]);
}

#[test]
fn a_halted_invocation_enters_a_function_for_its_barrier() {
    let shader = lowered("void wait() { barrier(); }\nvoid main() { CHECK; wait(); }");
    assert_eq!(
        (calls(&shader, "main").contains(&"vote_barrier"), calls(&shader, "wait")),
        (false, vec!["vote_barrier"])
    );
}

#[test]
fn a_subgroups_barrier_needs_no_vote_barrier() {
    let source =
        "#extension GL_KHR_shader_subgroup_basic : require\nvoid main() { CHECK; subgroupBarrier(); }";
    assert_eq!(shared_names(&lowered(source)), [""; 0]);
}

#[test]
fn a_word_is_borrowed_only_where_none_can_be_added() {
    let has_own_word = |declaration: &str, limit: Option<u32>| {
        let source =
            format!("{DECLARATIONS}{declaration}\nvoid main() {{ CHECK; tile[ME] = 1u; barrier(); }}");
        let after =
            try_after("halt_together", glsl(&source), |settings| settings.shared_memory_limit = limit);
        shared_names(&after.unwrap().shader).contains(&"last_vote_barrier")
    };
    assert!(has_own_word("shared uint tile[2048];", None));
    assert!(has_own_word("shared uint tile[5000];", None));
    assert!(!has_own_word("shared uint tile[4096];", None));
    assert!(has_own_word("shared uint tile[4096];", Some(32_768)));
    assert!(!has_own_word("shared uint tile[8192];", Some(32_768)));
    assert!(!has_own_word(
        "#extension GL_EXT_shared_memory_block : require\nshared S { uint tile[8]; };",
        None
    ));
}

fn of_stage(name: &str, source: &str) -> (Shader, usize) {
    let header = "#version 460\n#extension GL_EXT_abort : require\n";
    let after = try_after("lower_halt", compiled(name, &format!("{header}{source}")), |_| {}).unwrap();
    (after.shader, after.products.warnings.len())
}

#[test]
fn a_task_shader_meets_before_it_emits_and_never_returns() {
    let source = "#extension GL_EXT_mesh_shader : require
        layout(local_size_x = 8) in;
        void main() { if (gl_LocalInvocationIndex == 3u) abortEXT(); EmitMeshTasksEXT(1u, 1u, 1u); }";
    let (shader, _) = of_stage("a.task", source);
    let endings = function(&shader, "main").instructions().map(|one| one.op());
    let endings: Vec<Op> = endings.filter(|op| matches!(op, Op::Return | Op::EmitMeshTasksEXT)).collect();
    // One for a halt that all have agreed on, and the shader's own.
    assert_eq!(endings, [Op::EmitMeshTasksEXT; 2]);
    assert_eq!(calls(&shader, "main").last(), Some(&"vote_barrier"));
}

#[test]
fn a_patch_takes_no_shared_memory_and_its_halted_invocations_keep_to_its_barriers() {
    let source = "layout(vertices = 3) out;
        void main() { if (gl_InvocationID == 1) abortEXT(); barrier(); gl_TessLevelInner[0] = 1.0; barrier(); }";
    let (shader, warnings) = of_stage("a.tesc", source);
    assert_eq!((shared_names(&shader).len(), all(&shader, Op::ControlBarrier).len(), warnings), (0, 2, 0));
    let code = function(&shader, "main").instructions().map(|one| one.op());
    let order: Vec<Op> = code.filter(|op| matches!(op, Op::Return | Op::ControlBarrier)).collect();
    assert_eq!(order[..3], [Op::ControlBarrier, Op::ControlBarrier, Op::Return]);
}
