#version 460
// A repeat starts from the values that were set.
// RUN: --buffer-size 8 --set values=1,-2,3 --dump values
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
layout(binding = 0) buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    values[me] *= 2;
    debugPrintfEXT("%d\n", values[me]);
}
// CHECK: 2
// CHECK: -4
// CHECK: 6
// CHECK: values = [2,-4,6]
