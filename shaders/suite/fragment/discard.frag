#version 460
// Messages before a discard stay, and none follow it.
// RUN: --size 4x1
#extension GL_EXT_debug_printf : require
void main() {
    uint x = uint(gl_FragCoord.x);
    debugPrintfEXT("%u in\n", x);
    if (x % 2u == 1u) discard;
    debugPrintfEXT("%u out\n", x);
}
// CHECK: 0 in
// CHECK: 0 out
// CHECK: 1 in
// CHECK: 2 in
// CHECK: 2 out
// CHECK: 3 in
