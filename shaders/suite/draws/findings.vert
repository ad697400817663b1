#version 460
// A vertex that is in two triangles counts once, and an abort in one names its stage.
// RUN: --set weight=1,0,2,4 --indices 0,1,2,1,2,3
// CASE: a finding
// STDERR: in invocation (1,0,0) of a vertex shader; 1 time
// CASE: an abort
// RUN: --set weight=1,0,2,-4
// STDERR: in invocation (3,0,0) of a vertex shader
// EXIT: 3
#extension GL_EXT_abort : require
layout(location = 0) in float weight;
void main() {
    if (weight < 0.0) abortEXT("%g is negative", weight);
    gl_Position = vec4(1.0 / weight); // FINDING: nan
}
