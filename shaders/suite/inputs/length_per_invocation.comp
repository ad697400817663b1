#version 460
// A large dispatch gets an element an invocation.
// RUN: --groups 50 --at 0
// RUN: --len values=3200 --at 0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    debugPrintfEXT("%d\n", values.length());
}
// CHECK: 3200
