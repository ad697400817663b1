#version 460
// The array behind a reference has a default length too, which the shader cannot see.
// RUN: --dump results
// CASE: refused
// RUN: --set count=3000
// EXIT: 2
// STDERR: --len results.values=3000
// CASE: inside
// RUN: --set count=1024
// LINES: 1
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Values { float values[]; };
layout(push_constant) uniform Arguments { Values results; uint count; };
void main() {
    Values target = results;
    for (uint i = 0u; i < count; i++) target.values[i] = 1.0;
}
