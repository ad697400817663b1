#version 460
// %c writes the low byte.
// RUN: --set values=33,48,65,90,97,126,321
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("<%c>\n", values[me]);
}
// CHECK: <!>
// CHECK: <0>
// CHECK: <A>
// CHECK: <Z>
// CHECK: <a>
// CHECK: <~>
// CHECK: <A>
