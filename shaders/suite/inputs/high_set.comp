#version 460
// A resource in a set past what a device binds, named by its numbers.
// RUN: --set 20.300=12
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(set = 20, binding = 300) buffer Far { uint value; };
void main() {
    debugPrintfEXT("%u\n", value);
}
// CHECK: 12
