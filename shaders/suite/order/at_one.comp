#version 460
// --at picks one invocation.
// RUN: --groups 2,2,2 --at 3,1,1
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y = 2) in;
void main() {
    debugPrintfEXT("%v3u\n", gl_GlobalInvocationID);
}
// CHECK: 3, 1, 1
