#version 460
// Filtered messages take no room in the log.
// RUN: --groups 100 --at 777 --max-buffer-size 20
#extension GL_EXT_debug_printf : require
layout(local_size_x = 64) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", me);
}
// CHECK: 777
