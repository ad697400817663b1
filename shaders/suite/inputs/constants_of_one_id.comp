#version 460
// The workgroup, and the arrays that it sizes, take the default of the named constant that has its id.
// CASE: unset
// RUN: --at 0,7 --dump rows
// RUN: --at 0,7 --dump rows --target-env vulkan1.3
// CHECK: 8 of 8, 2 quarters
// CHECK: rows = [0,1,2,3,4,5,6,7]
// CASE: set
// RUN: --set HEIGHT=4 --at 0,3
// CHECK: 4 of 4, 1 quarters
#extension GL_EXT_debug_printf : require
layout(local_size_y_id = 3) in;
layout(constant_id = 3) const uint HEIGHT = 8;
layout(binding = 0) buffer Rows { uint rows[gl_WorkGroupSize.y]; };
shared uint quarters[gl_WorkGroupSize.y / 4u];
void main() {
    rows[gl_LocalInvocationID.y] = gl_LocalInvocationID.y;
    debugPrintfEXT("%u of %u, %d quarters\n", gl_WorkGroupSize.y, HEIGHT, quarters.length());
}
