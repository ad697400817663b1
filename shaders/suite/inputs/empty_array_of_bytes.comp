#version 460
// A descriptor has at least one byte, which must not pass for an element.
// REQUIRES: storageBuffer8BitAccess
// RUN: --len bytes=0
// CHECK: 0 bytes
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer Data { uint8_t bytes[]; };
void main() { debugPrintfEXT("%d bytes", bytes.length()); }
