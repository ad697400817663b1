#version 460
// A scalar of less than a word changes, and its neighbour does not.
// REQUIRES: storageBuffer16BitAccess
// RUN: --set low=5 --each high=1,65535
// CHECK: 5 1
// CHECK: 5 65535
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0) buffer Data { uint16_t low, high; };
void main() { debugPrintfEXT("%u %u\n", uint(low), uint(high)); }
