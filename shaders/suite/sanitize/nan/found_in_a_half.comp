#version 460
// REQUIRES: shaderFloat16
// RUN: --sanitize --set x=300
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(binding = 0) buffer Data { float x; float result; };
void main() {
    float16_t narrow = float16_t(x);
    result = float(narrow * narrow);  // FINDING: nan
}
