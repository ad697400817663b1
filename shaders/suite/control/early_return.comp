#version 460
// An invocation that has returned prints no more.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 10) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u in\n", me);
    if (me % 2u == 1u) return;
    debugPrintfEXT("%u out\n", me);
}
// CHECK: 0 in
// CHECK: 0 out
// CHECK: 1 in
// CHECK: 2 in
// CHECK: 2 out
// CHECK: 3 in
// CHECK: 4 in
// CHECK: 4 out
// CHECK: 5 in
// CHECK: 6 in
// CHECK: 6 out
// CHECK: 7 in
// CHECK: 8 in
// CHECK: 8 out
// CHECK: 9 in
