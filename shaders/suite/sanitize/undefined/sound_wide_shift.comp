#version 460
// REQUIRES: shaderInt64
// RUN: --sanitize --set by=40 --expect result=1099511627776
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(binding = 0) buffer Data { uint64_t result; uint by; };
void main() {
    result = 1ul << by;
}
