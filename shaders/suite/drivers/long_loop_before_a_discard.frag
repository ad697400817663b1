#version 460
// A fragment that a cut loop would discard is not lost in silence, though the shader prints nothing.
// RUN: --size 1x1 --set n=70000 --dump colour
// CASE: whole
// REQUIRES: !loop-budget
// CHECK: colour = [[70000.0]]
// CASE: cut short
// REQUIRES: loop-budget
// EXIT: 4
// STDERR: the driver ended a loop early
layout(push_constant) uniform Bound { uint n; };
layout(location = 0) out float colour;
void main() {
    float sum = 0.0;
    for (uint i = 0u; i < n; i++) sum += 1.0;
    if (sum < float(n)) discard;
    colour = sum;
}
