#version 460
// Each colour output can be read back by name.
// RUN: --size 2x1 --dump colour --dump id --dump normal[0][1]
layout(location = 0) out vec4 colour;
layout(location = 2) out uint id;
layout(location = 3) out vec3 normal;
void main() {
    colour = vec4(gl_FragCoord.xy, 0.0, 1.0);
    id = uint(gl_FragCoord.x) + 7u;
    normal = vec3(1, 2, 3);
}
// CHECK: colour = [[[0.5,0.5,0.0,1.0],[1.5,0.5,0.0,1.0]]]
// CHECK: id = [[7,8]]
// CHECK: normal[0][1] = [1.0,2.0,3.0]
