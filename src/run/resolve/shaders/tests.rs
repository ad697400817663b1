use crate::run::RunOptions;
use crate::run::launch::Launch;
use crate::run::resolve::testing::{compute, draw, refusal, resolved, with_values};

#[test]
fn a_constant_sizes_the_workgroup_and_its_shared_memory() {
    let source =
        "layout(local_size_x_id = 0) in; shared uint tile[gl_WorkGroupSize.x]; void main() { tile[0] = 1u; }";
    let run = resolved(vec![compute(source)], &with_values(&["#0=32"]));
    let Launch::Compute { workgroup, .. } = run.passes[0].launch else { panic!("it is a dispatch") };
    assert_eq!((workgroup.size, workgroup.shared_bytes), ([32, 1, 1], 128));
}

#[test]
fn an_entry_point_that_the_module_lacks_is_refused() {
    let options = RunOptions { entry: Some("mian".into()), ..RunOptions::default() };
    assert!(refusal(vec![compute("void main() {}")], &options).contains("no entry point `mian`"));
}

#[test]
fn an_input_that_the_vertex_shader_does_not_write_is_refused() {
    let reading = "layout(location = 2) in vec4 tint; layout(location = 0) out vec4 colour; void main() { colour = tint; }";
    let pass = draw("void main() { gl_Position = vec4(0); }", reading);
    assert!(refusal(vec![pass], &RunOptions::default()).contains("`tint`"));
}
