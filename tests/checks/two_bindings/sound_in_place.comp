#version 460
// RUN: --sanitize --bind before=both --bind after=both --set both=1,2 --expect both=2,4
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer In { uint before[]; };
layout(binding = 1) writeonly buffer Out { uint after[]; };
void main() { after[gl_LocalInvocationIndex] = 2u * before[gl_LocalInvocationIndex]; }
