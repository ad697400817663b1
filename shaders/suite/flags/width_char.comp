#version 460
// A width pads a character.
// RUN: --set values=65,122,35
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%3c] [%-3c] [%1c]\n", values[me], values[me], values[me]);
}
// CHECK: [  A] [A  ] [A]
// CHECK: [  z] [z  ] [z]
// CHECK: [  #] [#  ] [#]
