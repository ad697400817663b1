#version 460
// RUN: --sanitize --expect values=0,2,1,3
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0) buffer Data { uint values[4]; };
shared uint tile[2][3];
shared vec4 partly[4];
void main() {
    uvec2 me = gl_LocalInvocationID.xy;
    tile[me.y][me.x] = gl_LocalInvocationIndex;
    partly[gl_LocalInvocationIndex].xy = vec2(0.0);
    barrier();
    values[gl_LocalInvocationIndex] = tile[me.x][me.y] + uint(dot(partly[me.x].xy, vec2(1.0)));
}
