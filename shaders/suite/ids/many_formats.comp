#version 460
// Twelve formats keep their ids apart.
// RUN:
// RUN: --hash-formats
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("format 0: %u\n", me + 0u);
    debugPrintfEXT("format 1: %u\n", me + 1u);
    debugPrintfEXT("format 2: %u\n", me + 2u);
    debugPrintfEXT("format 3: %u\n", me + 3u);
    debugPrintfEXT("format 4: %u\n", me + 4u);
    debugPrintfEXT("format 5: %u\n", me + 5u);
    debugPrintfEXT("format 6: %u\n", me + 6u);
    debugPrintfEXT("format 7: %u\n", me + 7u);
    debugPrintfEXT("format 8: %u\n", me + 8u);
    debugPrintfEXT("format 9: %u\n", me + 9u);
    debugPrintfEXT("format 10: %u\n", me + 10u);
    debugPrintfEXT("format 11: %u\n", me + 11u);
}
// CHECK: format 0: 0
// CHECK: format 1: 1
// CHECK: format 2: 2
// CHECK: format 3: 3
// CHECK: format 4: 4
// CHECK: format 5: 5
// CHECK: format 6: 6
// CHECK: format 7: 7
// CHECK: format 8: 8
// CHECK: format 9: 9
// CHECK: format 10: 10
// CHECK: format 11: 11
// CHECK: format 0: 1
// CHECK: format 1: 2
// CHECK: format 2: 3
// CHECK: format 3: 4
// CHECK: format 4: 5
// CHECK: format 5: 6
// CHECK: format 6: 7
// CHECK: format 7: 8
// CHECK: format 8: 9
// CHECK: format 9: 10
// CHECK: format 10: 11
// CHECK: format 11: 12
