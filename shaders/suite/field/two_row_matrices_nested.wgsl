// Matrices with two rows have their own shape alone, in arrays and in dumps. naga's names for columns work too.
// RUN: --set turn=[[0,1],[2,3]] --set steps[1][1]=4,5 --set warp_col1=6,7 --set view.steps[0].col0=8,9 --dump turn --dump view
// CHECK: 12 15
// CHECK: turn = [[0.0,1.0],[2.0,3.0]]
// CHECK: view = {"warp":[[0.0,0.0],[6.0,7.0]],"steps":[[[8.0,9.0],[0.0,0.0]],[[0.0,0.0],[4.0,5.0]]]}
enable wgpu_debug_printf;
struct View { warp: mat2x2f, steps: array<mat2x2f, 2> }
@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> turn: mat2x2f;
@compute @workgroup_size(1)
fn main() {
    let sum = turn[1] + view.steps[1][1] + view.warp[1];
    debugPrintf("%g %g", sum.x, sum.y);
}
