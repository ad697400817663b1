use rustc_hash::FxHashMap;

use super::usage::{self, Handles};
use super::*;
use crate::ir::Shader;
use crate::ir::testing::{all, assembly, function, glsl, named, names_of};
use crate::spirv::{Op, StorageClass, view};

const CALLS: &str = "void leaf() { barrier(); }\nvoid middle() { leaf(); }\nvoid other() {}
    void main() { middle(); other(); }";

#[test]
fn the_call_graph_is_followed_down_and_up() {
    let shader = glsl(CALLS);
    let graph = CallGraph::new(&shader);
    let below = graph.reachable_from(&shader, named(&shader, "middle"));
    assert_eq!(names_of(&shader, below.iter().map(|one| one.id())), ["leaf", "middle"]);
    let above = graph.reaching(&shader, |one| one.op() == Op::ControlBarrier);
    assert_eq!(names_of(&shader, above), ["leaf", "main", "middle"]);
    assert_eq!(graph.recursive_function(), None);
}

#[test]
fn recursion_is_found_directly_and_through_another_function() {
    for callee in ["leaf", "middle"] {
        let mut shader = glsl(CALLS);
        let (leaf, callee) = (named(&shader, "leaf"), named(&shader, callee));
        let index = shader.functions.index_of(leaf).unwrap();
        shader.prepend_to_blocks(index, &[0].into_iter().collect(), |e| _ = e.call(callee, &[])).unwrap();
        let found = CallGraph::new(&shader).recursive_function();
        assert!(found == Some(leaf) || found == Some(callee), "{found:?}");
        assert!(shader.validate().unwrap_err().to_string().contains("recursion"));
    }
}

/// Blocks: 0 entry, 1 loop header, 2 selection header, 3 and 4 its arms, 5 its merge and the
/// continue target, 6 the loop's merge, 7 never reached.
fn loop_around_a_selection() -> Shader {
    assembly(
        "",
        "%main = OpFunction %void None %fn
        %b0 = OpLabel OpBranch %b1
        %b1 = OpLabel OpLoopMerge %b6 %b5 None OpBranchConditional %true %b2 %b6
        %b2 = OpLabel OpSelectionMerge %b7 None OpSwitch %c0 %b3 1 %b4
        %b3 = OpLabel OpBranch %b5
        %b4 = OpLabel OpBranch %b5
        %b5 = OpLabel OpBranch %b1
        %b6 = OpLabel OpReturn
        %b7 = OpLabel OpBranch %b6
        OpFunctionEnd",
    )
}

#[test]
fn flow_has_edges_loops_and_regions() {
    let shader = loop_around_a_selection();
    let flow = Flow::new(&shader, function(&shader, "main"));
    assert_eq!((&flow.successors[2], &flow.predecessors[1]), (&vec![3, 4], &vec![0, 5]));
    assert_eq!(flow.loops().collect::<Vec<_>>(), [Loop { header: 1, merge: 6, continuing: 5 }]);
    assert_eq!(flow.region(1, &[6]), [1, 2, 3, 4, 5, 7].into_iter().collect());
    assert_eq!(flow.region(5, &[1, 6]), [5].into_iter().collect());
}

#[test]
fn a_block_is_dominated_by_those_on_every_way_to_it() {
    let shader = loop_around_a_selection();
    let dominators = Dominators::new(&Flow::new(&shader, function(&shader, "main")));
    let of = |block| (0..8).filter(|&other| dominators.dominates(other, block)).collect::<Vec<_>>();
    assert_eq!([of(0), of(3), of(5), of(6)], [vec![0], vec![0, 1, 2, 3], vec![0, 1, 2, 5], vec![0, 1, 6]]);
    assert_eq!(of(7).len(), 8, "no way leads to it");
}

/// The root's name, and each index that is constant.
fn path_of_last_store(source: &str) -> (Vec<String>, Vec<Option<u64>>) {
    let shader = glsl(source);
    let store = view::Store::of(all(&shader, Op::Store).last().unwrap()).unwrap();
    let path = Provenance::new(&shader).path(store.pointer);
    let root = names_of(&shader, [path.root]).into_iter().map(String::from).collect();
    (root, path.steps.iter().map(|step| shader.constants().bits(step.index)).collect())
}

#[test]
fn a_path_leads_from_its_variable_through_members_and_elements() {
    let source = "struct S { int a; vec3 b; };\nlayout(binding = 0) buffer B { int n; S s[]; } data;
        void main() { data.s[data.n].b.z = 1.0; }";
    assert_eq!(path_of_last_store(source), (vec!["data".into()], vec![Some(1), None, Some(1), Some(2)]));
}

#[test]
fn a_path_goes_on_through_a_buffer_reference_and_stops_at_a_parameter() {
    let source = "layout(buffer_reference) buffer R { int a; int b; };
        layout(push_constant) uniform P { int pad; int more; R r; } push;\nvoid main() { push.r.b = 1; }";
    assert_eq!(path_of_last_store(source), (vec!["push".into()], vec![Some(2), Some(1)]));
    let source = "void set(out ivec2 given);\nvoid main() { ivec2 v; set(v); }\nvoid set(out ivec2 given) { given.y = 1; }";
    assert_eq!(path_of_last_store(source), (vec!["given".into()], vec![Some(1)]));
}

#[test]
fn a_pointer_flows_through_calls_and_selects_but_not_through_data() {
    let shader = assembly(
        r#"OpName %a "a" OpName %b "b" OpName %c "c" OpName %either "either" OpName %given "given"
        OpName %back "back" OpName %value "value""#,
        "%ptr = OpTypePointer Workgroup %uint
        %takes = OpTypeFunction %ptr %ptr
        %a = OpVariable %ptr Workgroup
        %b = OpVariable %ptr Workgroup
        %c = OpVariable %ptr Workgroup
        %main = OpFunction %void None %fn
        %l0 = OpLabel
        %either = OpSelect %ptr %true %a %b
        %back = OpFunctionCall %ptr %same %either
        %value = OpLoad %uint %c
        OpStore %back %value
        OpReturn OpFunctionEnd
        %same = OpFunction %ptr None %takes
        %given = OpFunctionParameter %ptr
        %l1 = OpLabel OpReturnValue %given OpFunctionEnd",
    );
    let provenance = Provenance::new(&shader);
    let sources = provenance.sources_of([named(&shader, "back")]);
    assert_eq!(names_of(&shader, sources), ["a", "b", "back", "either", "given"]);
    assert_eq!(
        names_of(&shader, provenance.derived_from([named(&shader, "b")])),
        ["b", "back", "either", "given"]
    );
    assert_eq!(names_of(&shader, provenance.derived_from([named(&shader, "c")])), ["c"]);
}

#[test]
fn handles_are_traced_to_their_variables_through_a_call() {
    let shader = glsl(
        "layout(binding = 0) uniform sampler2D fetched;\nlayout(binding = 1) uniform texture2D sampled[2];
        layout(binding = 2) uniform sampler how;\nlayout(binding = 3) uniform sampler2D measured;
        vec4 look(texture2D given) { return textureLod(sampler2D(given, how), vec2(0), 0.0); }
        void main() { look(sampled[1]); texelFetch(fetched, textureSize(measured, 0), 0); }",
    );
    let handles = Handles::new(&shader, &shader.entries.choose(None).unwrap());
    assert_eq!(names_of(&shader, handles.fetched), ["fetched"]);
    assert_eq!(names_of(&shader, handles.sampled), ["given", "how", "sampled"]);
}

#[test]
fn sizes_follow_the_specialization() {
    let shader = glsl(
        "layout(constant_id = 0) const int N = 3;\nlayout(local_size_x_id = 1, local_size_y = 2) in;
        const int M = N < 0 ? -N : N / 2;\nstruct S { float f; double d; };
        shared S used[M + 1];\nshared float unused[100];
        void main() { used[gl_WorkGroupSize.x].f = 0.0; }",
    );
    let entry = shader.entries.choose(None).unwrap();
    let variables = usage::variables(&shader, &entry);
    assert_eq!(names_of(&shader, variables.iter().map(|variable| variable.id)), ["used"]);
    for (n, elements) in [(None, 2), (Some(9), 5), (Some(-6i32), 7)] {
        let given = FxHashMap::from_iter(n.map(|n| (named(&shader, "N"), u64::from(n as u32))));
        let values = ConstantValues::new(&shader, &given);
        assert_eq!(usage::memory_size(&shader, &variables, StorageClass::Workgroup, &values), 16 * elements);
        assert_eq!(usage::workgroup_size(&shader, &entry, &values), Some([1, 2, 1]));
    }
}

#[test]
fn a_workgroup_size_that_a_pipeline_may_change_is_not_fixed() {
    let fixed_size = |layout: &str| {
        let shader = glsl(&format!("layout({layout}) in; void main() {{ uvec3 size = gl_WorkGroupSize; }}"));
        usage::workgroup_size(&shader, &shader.entries.choose(None).unwrap(), &ConstantValues::fixed(&shader))
    };
    assert_eq!(fixed_size("local_size_x = 4, local_size_y = 2"), Some([4, 2, 1]));
    assert_eq!(fixed_size("local_size_x_id = 1, local_size_y = 2"), None);
}

#[test]
fn a_callback_and_the_variables_behind_it_are_in_use() {
    // The number is OpCooperativeMatrixPerElementOpNV, which an older assembler has no name for.
    let shader = assembly(
        r#"OpName %callback "callback" OpName %value "value" OpName %alias "alias" OpName %idle "idle""#,
        "%pointer = OpTypePointer Private %uint %to_pointer = OpTypePointer Private %pointer
        %value = OpVariable %pointer Private %idle = OpVariable %pointer Private
        %alias = OpVariable %to_pointer Private %value
        %main = OpFunction %void None %fn %b0 = OpLabel
        !0x000514f9 %uint %tile %c0 %callback OpReturn OpFunctionEnd
        %callback = OpFunction %void None %fn %b1 = OpLabel %read = OpLoad %pointer %alias OpReturn OpFunctionEnd",
    );
    let entry = shader.entries.choose(None).unwrap();
    let functions = usage::functions(&shader, &entry).into_iter().map(|one| one.id());
    assert_eq!(names_of(&shader, functions), ["callback", "main"]);
    assert_eq!(
        names_of(&shader, usage::variables(&shader, &entry).iter().map(|one| one.id)),
        ["alias", "value"]
    );
}

#[test]
fn a_word_of_an_unknown_instruction_may_be_a_callback_but_makes_no_recursion() {
    let shader = assembly(
        r#"OpName %callback "callback""#,
        "%main = OpFunction %void None %fn %b = OpLabel !0x0003fff0 %callback %main OpReturn OpFunctionEnd
        %callback = OpFunction %void None %fn %c = OpLabel OpReturn OpFunctionEnd",
    );
    let reached = CallGraph::new(&shader).reachable_from(&shader, named(&shader, "main"));
    assert_eq!(names_of(&shader, reached.iter().map(|one| one.id())), ["callback", "main"]);
}

fn iterations_of(body: &str) -> Option<u32> {
    let shader = glsl(&format!(
        "layout(binding = 0) buffer B {{ uint n; }}; layout(constant_id = 0) const uint N = 5u;
        void bump(inout uint i) {{ i = n; }} void main() {{ {body} }}"
    ));
    let (main, constants) = (function(&shader, "main"), ConstantValues::new(&shader, &FxHashMap::default()));
    let flow = Flow::new(&shader, main);
    TripCounts::new(&shader, main, &flow, &constants).at_most(flow.loops().next().unwrap())
}

#[test]
fn a_counter_shows_how_often_its_test_is_reached() {
    assert_eq!(iterations_of("for (uint i = 0u; i < 16u; i++) n++;"), Some(17));
    assert_eq!(iterations_of("for (uint i = 0u; N > i; i++) if (n == i) continue;"), Some(6));
    assert_eq!(iterations_of("for (int i = 2; i >= -2; i--) n++;"), Some(6));
    assert_eq!(iterations_of("for (uint i = 64u; i != 0u; i >>= 1u) n++;"), Some(8));
    assert_eq!(iterations_of("for (uint i = 0u;; i += 2u) { if (i == 6u) break; }"), Some(4));
}

#[test]
fn an_unsigned_counter_that_rises_to_a_limit_may_start_anywhere() {
    assert_eq!(iterations_of("for (uint i = n; i < 512u; i += 256u) n++;"), Some(3));
    assert_eq!(iterations_of("for (uint i = n; i <= 512u; i += 256u) n++;"), Some(4));
}

#[test]
fn a_loop_that_may_not_end_soon_has_no_count() {
    for endless in [
        "for (uint i = 0u; i < n; i++) {}",
        "for (int i = int(n); i < 4; i++) {}",
        "for (uint i = n; i != 4u; i++) {}",
        "for (uint i = n; i < 4u; i *= 2u) {}",
        "for (uint i = n; i < 0x80000000u; i += 0x80000000u) {}",
        "for (uint i = 3u; i >= 0u; i--) {}",
        "for (uint i = 0u; i != 5u; i += 2u) {}",
        "for (uint i = 0u; i < 4u; i++) i = n;",
        "for (uint i = 0u; i < 4u; i++) bump(i);",
        "for (uint i = 0u; i < 4u;) if (n == 0u) i++;",
        "for (uint i = 0u;; i++) if (n == 0u) { if (i > 4u) break; }",
        "uint i = 0u; do { i++; } while (i != 0u);",
        "for (uint i = 0u; i != 5u;) { uint j = 0u; do { i++; j++; } while (j < 2u); }",
        "uint i; if (n == 0u) i = 0u; for (; i != 4u; i++) {}",
        "for (uint i = 0u; i < 100000u; i++) {}",
    ] {
        assert_eq!(iterations_of(endless), None, "{endless}");
    }
}

#[test]
fn a_counter_that_is_not_started_afresh_gives_no_count() {
    let shader =
        glsl("void main() { uint i = 0u; for (uint j = 0u; j < 2u; j++) do { i++; } while (i != 4u); }");
    let (main, constants) = (function(&shader, "main"), ConstantValues::fixed(&shader));
    let flow = Flow::new(&shader, main);
    let iterations = TripCounts::new(&shader, main, &flow, &constants);
    assert_eq!(Vec::from_iter(flow.loops().map(|one| iterations.at_most(one))), [Some(3), None]);
}
