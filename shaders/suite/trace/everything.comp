#version 460
// * alone traces every type of variable.
// RUN: --trace '*'
layout(local_size_x = 1) in;
struct Mixed { int a; float b; uint c; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    bool flag = me == 0u;
    vec3 v = vec3(1, 2.5, -3);
    v.y = 7.0;
    Mixed m = Mixed(-1, 0.5, 4000000000u);
}
// CHECK: me = 0
// CHECK: flag = 1
// CHECK: v = 1, 2.5, -3
// CHECK: v.y = 7
// CHECK: m = -1, 0.5, 4000000000
