#version 460
// An array and a struct print their scalars in order.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
struct Ray { vec3 from; float length; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    int list[3] = int[](int(me), -2, 3);
    debugPrintfEXT("%d | %g | %u\n", list, Ray(vec3(me, 1, 2), 0.5), 9u);
}
// CHECK: 0, -2, 3 | 0, 1, 2, 0.5 | 9
// CHECK: 1, -2, 3 | 1, 1, 2, 0.5 | 9
// CHECK: 2, -2, 3 | 2, 1, 2, 0.5 | 9
