#version 460
// A call among the arguments of another prints first.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
uint twice(uint n) { debugPrintfEXT("twice %u\n", n); return 2u * n; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("result %u\n", twice(twice(me)));
}
// CHECK: twice 0
// CHECK: twice 0
// CHECK: result 0
// CHECK: twice 1
// CHECK: twice 2
// CHECK: result 4
// CHECK: twice 2
// CHECK: twice 4
// CHECK: result 8
// CHECK: twice 3
// CHECK: twice 6
// CHECK: result 12
