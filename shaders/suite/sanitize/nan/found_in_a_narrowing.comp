#version 460
// REQUIRES: shaderFloat16 storageBuffer16BitAccess
// RUN: --sanitize --set x=100000
// STDERR: `half(100000)` gives inf
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(binding = 0) buffer Data { float x; float16_t result; };
void main() {
    result = float16_t(x);  // FINDING: nan
}
