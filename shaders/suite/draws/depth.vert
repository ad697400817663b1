#version 460
// Two triangles over the whole target. The nearer one shows, whichever is drawn first.
// RUN: depth.frag --size 2x1 --set shade=1,1,1,2,2,2
// CASE: the first is nearer
// RUN: --set position=-1,-1,.25,3,-1,.25,-1,3,.25,-1,-1,.5,3,-1,.5,-1,3,.5 --expect colour=1,1 --expect depth=.25,.25 --at-vertex 0
// RUN: --set position=-1,-1,.25,3,-1,.25,-1,3,.25,-1,-1,.5,3,-1,.5,-1,3,.5 --indices 3,4,5,0,1,2 --expect colour=1,1 --at-vertex 0
// CHECK: vertex 0
// CASE: vertices come before pixels
// RUN: --set position=-1,-1,.5,3,-1,.5,-1,3,.5,0,0,0,0,0,0,0,0,0 --at-vertex 1..3 --at 1,0 --prefix
// CHECK: depth.vert:25 vertex (1,0,0): vertex 1
// CHECK: depth.vert:25 vertex (2,0,0): vertex 2
// CHECK: depth.frag:12 fragment (1,0,0): pixel has 1
// CASE: each step starts with no depth and no colour
// RUN: --set position=-1,-1,0,3,-1,0,-1,3,0,0,0,0,0,0,0,0,0,0 --each away=0,0.5 --each right=0,1 \
//      --expect colour=0,1 --expect depth=1,0.5 --at-vertex 0 --at-step 1
// CHECK: vertex 0
#extension GL_EXT_debug_printf : require
layout(push_constant) uniform Push { float away, right; };
layout(location = 0) in vec3 position;
layout(location = 1) in float shade;
layout(location = 0) flat out float paint;
void main() {
    paint = shade;
    gl_Position = vec4(position + vec3(right, 0.0, away), 1.0);
    debugPrintfEXT("vertex %d\n", gl_VertexIndex);
}
