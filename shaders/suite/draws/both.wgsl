// A file with a vertex and a fragment entry point is a draw, once it has vertices.
// RUN: --size 2x1
// CASE: a draw
// RUN: --set corner=-1,-1,3,-1,-1,3 --expect location0=-0.5,0.5 --tolerance 1e-5
// RUN: --set corner=-1,-1,3,-1,-1,3 --expect location0=-0.5,0.5 --tolerance 1e-5 --entry place,shade
// CASE: with none, the fragment shader runs alone
// RUN: --expect location0=0.25,0.75
// STDERR: `shade` runs alone, since `place` was given no vertices
// CASE: either by its name
// RUN: --entry shade --set across=7 --expect location0=7,7
struct Corner { @builtin(position) clip: vec4f, @location(0) across: f32 }
@vertex fn place(@location(0) corner: vec2f) -> Corner { return Corner(vec4f(corner, 0, 1), corner.x); }
@fragment fn shade(corner: Corner) -> @location(0) f32 { return corner.across; }
