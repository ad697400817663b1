#version 460
// Halves and 64-bit values are exact in and out.
// RUN: --set h=1.5 --set big=18446744073709551614 --set d=0.1 --set small=-128 --dump Block
// REQUIRES: shaderInt64 shaderFloat64 shaderFloat16 storageBuffer16BitAccess storageBuffer8BitAccess
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Block { float16_t h; uint64_t big; double d; int8_t small; };
void main() {
    big += 1ul;
    h *= 2.0hf;
}
// CHECK: Block = {"h":3.0,"big":18446744073709551615,"d":0.1,"small":-128}
