use crate::gpu::Draw;
use crate::run::launch::Launch;
use crate::run::resolve::resolved::Resolved;
use crate::run::resolve::testing::{draw, memory, refusal, resolved, with_values};
use crate::run::{Data, Pass, RunOptions};

fn mesh() -> Pass {
    draw(
        "layout(location = 0) in vec4 place; void main() { gl_Position = place; }",
        "layout(location = 1) out vec4 colour; void main() { colour = vec4(1); }",
    )
}

fn draw_of(run: &Resolved, pass: usize) -> &Draw {
    let Launch::Draw { draw, .. } = &run.passes[pass].launch else { panic!("it is a draw") };
    draw
}

#[test]
fn the_attributes_give_the_vertices_and_what_is_left_over_becomes_a_triangle_with_no_area() {
    let run = resolved(vec![mesh()], &with_values(&["place=[[0,0],[1,0],[0,1],[1,1]]"]));
    let mesh = draw_of(&run, 0).mesh.as_ref().unwrap();
    assert_eq!((mesh.vertices, mesh.attributes[0].stride), (4, 8));
    assert_eq!(memory(&run, "indices").bytes[..], *bytemuck::cast_slice::<u32, u8>(&[0, 1, 2, 3, 3, 3]));
}

#[test]
fn an_index_past_the_last_vertex_is_refused() {
    let options =
        RunOptions { indices: Data::parse("0,1,3").ok(), ..with_values(&["place=[[0,0],[1,0],[0,1]]"]) };
    assert!(refusal(vec![mesh()], &options).contains("value 3 is 3, but `place` has 3 vertices"));
}

#[test]
fn draws_to_one_target_share_its_depths() {
    let run = resolved(vec![mesh(), mesh()], &RunOptions::default());
    let [first, second] = [0, 1].map(|pass| draw_of(&run, pass));
    assert!(matches!((&first.targets[..], first.depth), ([None, Some(_)], Some(_))));
    assert_eq!((&first.targets, first.depth), (&second.targets, second.depth));
}
