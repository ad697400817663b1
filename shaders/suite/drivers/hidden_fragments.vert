#version 460
// Two triangles over the whole target. The second is behind the first, and its fragment prints all the same.
// RUN: ../draws/depth.frag --vertices 6 --size 1x1 --expect colour=1 --expect depth=.25
// CHECK: pixel has 1
// CHECK: pixel has 2
layout(location = 0) flat out float paint;
void main() {
    int layer = gl_VertexIndex / 3, corner = gl_VertexIndex % 3;
    paint = float(layer + 1);
    gl_Position = vec4(corner == 1 ? 3.0 : -1.0, corner == 2 ? 3.0 : -1.0, 0.25 * paint, 1.0);
}
