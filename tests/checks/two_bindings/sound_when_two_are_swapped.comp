#version 460
// RUN: --sanitize --set before=1,2 --len after=2 --steps 2 --swap before,after
// EXIT: 0
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer In { uint before[]; };
layout(binding = 1) writeonly buffer Out { uint after[]; };
void main() { after[gl_LocalInvocationIndex] = before[1u - gl_LocalInvocationIndex]; }
