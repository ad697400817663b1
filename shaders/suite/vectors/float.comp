#version 460
// Vectors of 2, 3 and 4 floats, each with a value after it that must not shift.
// RUN: --set values=-7.0,-5.75,-4.5,-3.25,-2.0,-0.75,0.5,1.75,3.0,4.25,5.5,6.75,8.0,9.25,10.5,11.75,13.0,14.25,15.5,16.75
#extension GL_EXT_debug_printf : require
layout(local_size_x = 5) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    vec4 v = vec4(values[4u * me], values[4u * me + 1u], values[4u * me + 2u], values[4u * me + 3u]);
    debugPrintfEXT("%.2v2f then %u\n", v.xy, me + 2u);
    debugPrintfEXT("%.2v3f then %u\n", v.xyz, me + 3u);
    debugPrintfEXT("%.2v4f then %u\n", v.xyzw, me + 4u);
}
// CHECK: -7.00, -5.75 then 2
// CHECK: -7.00, -5.75, -4.50 then 3
// CHECK: -7.00, -5.75, -4.50, -3.25 then 4
// CHECK: -2.00, -0.75 then 3
// CHECK: -2.00, -0.75, 0.50 then 4
// CHECK: -2.00, -0.75, 0.50, 1.75 then 5
// CHECK: 3.00, 4.25 then 4
// CHECK: 3.00, 4.25, 5.50 then 5
// CHECK: 3.00, 4.25, 5.50, 6.75 then 6
// CHECK: 8.00, 9.25 then 5
// CHECK: 8.00, 9.25, 10.50 then 6
// CHECK: 8.00, 9.25, 10.50, 11.75 then 7
// CHECK: 13.00, 14.25 then 6
// CHECK: 13.00, 14.25, 15.50 then 7
// CHECK: 13.00, 14.25, 15.50, 16.75 then 8
