#version 460
// RUN: depth.frag --size 2x1 --at 9
// CASE: a constant called depth leaves the depths to later passes
// RUN: --set depth=0.25 --set place=-1,-1,3,-1,-1,3 --then sampling.comp -D IMAGE=depth --expect seen=0.25,0.25
// CASE: and to be bound
// RUN: --set depth=0.25 --set place=-1,-1,3,-1,-1,3 --bind depth=z --then sampling.comp -D IMAGE=z --expect seen=0.25,0.25
layout(push_constant) uniform Push { float depth; };
layout(binding = 0) uniform Offsets { vec2 offsets[3]; };
layout(location = 0) in vec2 place;
layout(location = 0) flat out float paint;
void main() {
    paint = 1.0;
    gl_Position = vec4(place + offsets[gl_VertexIndex], depth, 1.0);
}
