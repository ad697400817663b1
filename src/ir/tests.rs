//! Derived tables, source lines, and the mending of split blocks.

use super::lines::LineTracker;
use super::testing::{all, assembly, function, glsl, named};
use super::{Shader, check_dominance};
use crate::format::Scalar;
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Op};

#[test]
fn a_functions_return_type_is_known_when_read_when_added_and_after_a_removal() {
    let mut shader = glsl("float half_of(float x) { return x / 2.0; }\nvoid main() { half_of(1.0); }");
    let added = shader.add_function("one", Some(Scalar::U32), &[], |e, _| Some(e.declare().const_u32(1)));
    assert!(shader.remove_where(|one| one.op() == Op::Source));
    for shader in [shader.reread().unwrap(), shader] {
        let returned = [named(&shader, "half_of"), added].map(|function| shader.types().shape_of(function));
        assert_eq!(returned, [Some((Scalar::F32, 1)), Some((Scalar::U32, 1))]);
    }
}

#[test]
fn what_is_added_or_removed_shows_in_the_tables_at_once() {
    let mut shader = Shader::compute([1; 3]);
    let (first, second) = (shader.declare().const_u32(7), shader.declare().const_u32(8));
    shader.annotations.set_name(first, "seven");
    shader.annotations.decorate(first, Decoration::SpecId, &[3]);
    assert_eq!(shader.declare().const_u32(7), first);
    assert_eq!(
        (shader.annotations.name(first), shader.annotations.get(first, Decoration::SpecId)),
        (Some("seven"), Some(3))
    );

    shader.remove_definitions(&[first].into_iter().collect());
    assert_eq!((shader.annotations.name(first), shader.annotations.all(first)), (None, &[][..]));
    assert_eq!((shader.constants().bits(first), shader.constants().bits(second)), (None, Some(8)));
    assert_ne!(shader.declare().const_u32(7), first);
}

/// The line of each `OpNop`, or 0 for none.
fn lines_of_nops(shader: &Shader) -> Vec<u32> {
    let mut found = Vec::new();
    for (index, function) in shader.functions.iter().enumerate() {
        let mut lines = LineTracker::at_start_of(shader, index);
        for block in &function.blocks {
            lines.start_block(block.label);
            for instruction in &block.body {
                let line = lines.follow(shader, instruction);
                found.extend((instruction.op() == Op::Nop).then_some(line.number));
            }
            lines.end_block(shader, &block.trailing);
        }
    }
    found
}

const FILE: &str = r#"%file = OpString "a.comp""#;

#[test]
fn a_line_ends_at_a_block_end_and_at_no_line() {
    let shader = assembly(
        FILE,
        "OpLine %file 3 0
        %main = OpFunction %void None %fn
        %b0 = OpLabel OpNop OpLine %file 4 0 OpNop OpNoLine OpNop OpLine %file 5 0 OpBranch %b1
        %b1 = OpLabel OpNop OpBranch %b2
        OpLine %file 6 0
        %b2 = OpLabel OpNop OpReturn OpFunctionEnd
        %next = OpFunction %void None %fn
        %b3 = OpLabel OpNop OpReturn OpFunctionEnd",
    );
    assert_eq!(lines_of_nops(&shader), [3, 4, 0, 0, 6, 0]);
}

#[test]
fn a_debug_line_ends_in_the_same_ways() {
    let shader = assembly(
        FILE,
        "%source = OpExtInst %void %debug DebugSource %file
        %main = OpFunction %void None %fn
        %b0 = OpLabel
        %d0 = OpExtInst %void %debug DebugLine %source %c1 %c1 %c0 %c0 OpNop
        %d1 = OpExtInst %void %debug DebugNoLine OpNop
        %d2 = OpExtInst %void %debug DebugLine %source %c2 %c2 %c0 %c0 OpNop OpBranch %b1
        %b1 = OpLabel OpNop OpReturn OpFunctionEnd",
    );
    assert_eq!(lines_of_nops(&shader), [1, 0, 2, 0]);
}

/// A block of code, with `%source` for its debug lines.
fn with_debug_source(code: &str) -> Shader {
    let rest = format!(
        "%source = OpExtInst %void %debug DebugSource %file
        %main = OpFunction %void None %fn %b0 = OpLabel {code} OpReturn OpFunctionEnd"
    );
    assembly(FILE, &rest)
}

#[test]
fn one_kind_of_line_does_not_end_the_other() {
    let shader = with_debug_source(
        "%d0 = OpExtInst %void %debug DebugLine %source %c1 %c1 %c0 %c0 OpNoLine OpNop
        OpLine %file 5 0 OpNop
        %d1 = OpExtInst %void %debug DebugNoLine OpNop OpNoLine OpNop",
    );
    assert_eq!(lines_of_nops(&shader), [1, 5, 5, 0]);
}

#[test]
fn a_split_block_repeats_its_debug_scope_and_line_and_gains_no_other_kind() {
    let mut shader = with_debug_source(
        "%scope = OpExtInst %void %debug DebugScope %source
        %d0 = OpExtInst %void %debug DebugLine %source %c2 %c2 %c0 %c0 OpNop",
    );
    split_before(&mut shader, Op::Nop);
    let blocks = &function(&shader, "main").blocks;
    let numbers = |block: &super::Block| {
        block.body.iter().filter_map(view::Extended::of).map(|one| one.number).collect::<Vec<_>>()
    };
    assert_eq!(numbers(blocks.last().unwrap()), numbers(&blocks[0]));
    assert_eq!((lines_of_nops(&shader), all(&shader, Op::Line).len()), (vec![2], 0));
}

#[test]
fn only_in_slang_does_a_line_last_through_a_selection_that_names_no_other() {
    let selection = |name: &str, first_arm: &str| {
        format!(
            "OpSelectionMerge %{name}_merge None OpBranchConditional %true %{name}_then %{name}_else
            %{name}_then = OpLabel {first_arm} OpNop OpBranch %{name}_merge
            %{name}_else = OpLabel OpNop OpBranch %{name}_merge
            %{name}_merge = OpLabel OpNop"
        )
    };
    let (plain, with_own_line) = (selection("a", ""), selection("b", "OpLine %file 7 0"));
    let shader = with_debug_source(&format!(
        "OpLine %file 4 0 {plain} OpBranch %next %next = OpLabel OpNop OpLine %file 6 0 {with_own_line}"
    ));
    assert_eq!(lines_of_nops(&shader), [0, 0, 0, 0, 7, 0, 0]);

    let mut words = shader.to_words();
    words[2] = 40 << 16;
    assert_eq!(lines_of_nops(&Shader::from_words(&words).unwrap()), [4, 4, 4, 0, 7, 0, 0]);
}

#[test]
fn a_function_keeps_its_first_line_when_the_one_before_it_goes() {
    let mut shader = assembly(
        FILE,
        "OpLine %file 3 0
        %gone = OpFunction %void None %fn %b0 = OpLabel OpReturn OpFunctionEnd
        OpLine %file 9 0
        %main = OpFunction %void None %fn %b1 = OpLabel OpNop OpReturn OpFunctionEnd",
    );
    shader.take_functions_except(&[named(&shader, "main")].into_iter().collect());
    assert_eq!(lines_of_nops(&shader.reread().unwrap()), [9]);
}

/// Puts an empty `if` before each instruction of one kind.
fn split_before(shader: &mut Shader, op: Op) {
    let split = shader.rewrite_where(
        |one| one.op() == op,
        |e, instruction| {
            let yes = e.declare().const_bool(true);
            e.if_then(yes, |_| {});
            e.push(instruction);
            Ok(())
        },
    );
    assert!(split.unwrap());
    shader.validate().unwrap();
    check_dominance(shader).unwrap();
}

#[test]
fn a_split_loop_header_keeps_its_merge_its_phis_and_its_lines() {
    let mut shader = assembly(
        FILE,
        "%main = OpFunction %void None %fn
        %b0 = OpLabel OpBranch %b1
        %b1 = OpLabel OpLine %file 4 0
        %count = OpPhi %uint %c0 %b0 %next %b1
        OpNop OpLine %file 5 0 OpNop OpNoLine OpNop
        %next = OpIAdd %uint %count %c1
        OpLoopMerge %b2 %b1 None OpBranchConditional %true %b1 %b2
        %b2 = OpLabel OpReturn OpFunctionEnd",
    );
    split_before(&mut shader, Op::Nop);
    assert_eq!(lines_of_nops(&shader), [4, 5, 0]);

    let blocks = &function(&shader, "main").blocks;
    let merge = view::LoopMerge::of(blocks[1].merge().unwrap()).unwrap();
    let phi = view::Phi::of(all(&shader, Op::Phi)[0]).unwrap();
    assert_eq!(phi.incoming[1].parent, merge.continuing);
    assert_ne!(merge.continuing, blocks[1].label);
}

#[test]
fn a_sampled_image_is_made_again_in_the_piece_that_uses_it() {
    let mut shader = glsl(
        "layout(binding = 0) uniform texture2D picture;\nlayout(binding = 1) uniform sampler how;
        void main() { textureLod(sampler2D(picture, how), vec2(0), 0.0); }",
    );
    split_before(&mut shader, Op::ImageSampleExplicitLod);
    let last = &function(&shader, "main").blocks.last().unwrap().body;
    let used = last.iter().find_map(view::Sample::of).unwrap().sampled_image;
    assert!(last.iter().any(|one| one.result == used && matches!(one.view(), View::SampledImage(_))));
}

#[test]
fn a_sampled_image_that_is_made_again_stays_non_uniform() {
    let mut shader = glsl(
        "layout(binding = 0) uniform texture2D picture;\nlayout(binding = 1) uniform sampler how;
        void main() { textureLod(sampler2D(picture, how), vec2(0), 0.0); }",
    );
    let original = all(&shader, Op::SampledImage)[0].result;
    shader.annotations.decorate(original, Decoration::NonUniform, &[]);
    split_before(&mut shader, Op::ImageSampleExplicitLod);
    let copy = all(&shader, Op::SampledImage)[1].result;
    assert!(copy != original && shader.annotations.has(copy, Decoration::NonUniform));
}

#[test]
fn a_split_loop_header_that_forked_inside_its_loop_gains_a_selection() {
    let mut shader = assembly(
        "",
        "%main = OpFunction %void None %fn
        %b0 = OpLabel OpBranch %header
        %header = OpLabel OpNop OpLoopMerge %merge %again None OpBranchConditional %true %left %right
        %left = OpLabel OpBranch %again
        %right = OpLabel OpBranch %merge
        %again = OpLabel OpBranch %header
        %merge = OpLabel OpReturn OpFunctionEnd",
    );
    split_before(&mut shader, Op::Nop);
    let blocks = &function(&shader, "main").blocks;
    let forks = blocks.iter().filter(|block| block.body.last().unwrap().op() == Op::BranchConditional);
    assert!(forks.map(|block| block.merge().map(|merge| merge.op())).eq([Some(Op::SelectionMerge); 2]));
}

#[test]
fn generated_code_stays_marked_in_a_reread_copy() {
    let mut shader = glsl("void main() { barrier(); }");
    split_before(&mut shader, Op::ControlBarrier);
    let copy = shader.reread().unwrap();
    let marks = [Op::SelectionMerge, Op::ControlBarrier].map(|op| all(&copy, op)[0].is_generated());
    assert_eq!(marks, [true, false]);
}
