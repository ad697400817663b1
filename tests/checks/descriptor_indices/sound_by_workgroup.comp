#version 460
// RUN: --sanitize --groups 2
// EXIT: 0
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Table { uint first; } tables[2];
layout(binding = 1) buffer Data { uint results[8]; };
void main() { results[gl_GlobalInvocationID.x] = tables[gl_WorkGroupID.x].first; }
