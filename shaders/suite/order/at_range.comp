#version 460
// A range includes its start and not its end.
// RUN: --groups 2,2,2 --at 1..3,0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y = 2) in;
void main() {
    debugPrintfEXT("%v3u\n", gl_GlobalInvocationID);
}
// CHECK: 1, 0, 0
// CHECK: 2, 0, 0
// CHECK: 1, 0, 1
// CHECK: 2, 0, 1
