#version 460
// RUN: --len stored=1x1 --set stored=1,2,3,4 --size 1x1 --expect drawn=2,4,6,8
layout(binding = 3) uniform sampler2D stored;
layout(location = 0) out vec4 drawn;
void main() { drawn = 2.0 * texelFetch(stored, ivec2(gl_FragCoord.xy), 0); }
