#version 460
// RUN: --sanitize=portable --set x=300
// REQUIRES: shaderFloat16
// STDERR: convert the vector to 32 bits first
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(binding = 0) buffer Data { float x; };
void main() {
    x = float(normalize(f16vec2(x)).x);  // FINDING: portable
}
