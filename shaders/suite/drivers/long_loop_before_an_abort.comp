#version 460
// An assertion that only a cut loop makes fail is not blamed on the shader. The loop is in the second step.
// RUN: --each n=10,70000
// CASE: whole
// REQUIRES: !loop-budget
// LINES: 0
// CASE: cut short
// REQUIRES: loop-budget
// EXIT: 4
// STDERR: the driver ended a loop early
#extension GL_EXT_abort : require
layout(push_constant) uniform Bound { uint n; };
void main() {
    float sum = 0.0;
    for (uint i = 0u; i < n; i++) sum += 1.0;
    if (sum != float(n)) abortEXT("the sum is %f", sum);
}
