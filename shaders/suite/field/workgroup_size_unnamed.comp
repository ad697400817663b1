#version 460
// A workgroup's size comes from a constant that has neither a name nor a default.
// CASE: unset
// RUN: --target-env vulkan1.2
// RUN: --target-env vulkan1.3
// CHECK: 2 by 1
// STDERR: the workgroup's size in y is 1, since constant id 5 is not set
// CASE: set
// RUN: --set #5=3 --at 0,0
// CHECK: 2 by 3
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2, local_size_y_id = 5) in;
void main() { if (gl_LocalInvocationIndex == 0u) debugPrintfEXT("%u by %u\n", gl_WorkGroupSize.x, gl_WorkGroupSize.y); }
