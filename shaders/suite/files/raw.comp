#version 460
// A raw file holds the bytes as they lie, padding included.
// RUN: --set points=@data/points.bin --expect points=@data/points.bin
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Points { vec3 points[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d: %v3g\n", points.length(), points[me]);
}
// CHECK: 2: 1.5, -2, 3
// CHECK: 2: 4, 5.25, 6
