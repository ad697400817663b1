#version 460
// REQUIRES: shaderFloat16
// RUN: --sanitize --set total=3
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(binding = 0) buffer Data { float total; vec2 means; };
void main() {
    f16vec2 counts = f16vec2(1.0hf, 0.0hf);
    means = vec2(f16vec2(total) / counts);  // FINDING: nan
}
