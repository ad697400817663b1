#version 460
// JSON is shaped like the type.
// RUN: --set points=@data/points.json --expect points=@data/points.json
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Points { vec3 points[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d: %v3g\n", points.length(), points[me]);
}
// CHECK: 2: 1.5, -2, 3
// CHECK: 2: 4, 5.25, 6
