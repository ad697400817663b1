#version 460
// RUN: --sanitize --groups 2
// STDERR: `tile[6]` is read, but nothing in the workgroup has written it
// STDERR: in invocation (0,0,0); 4 times
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[8];
void main() {
    uint me = gl_LocalInvocationIndex;
    if (me < 6u) tile[me] = me;
    barrier();
    values[gl_GlobalInvocationID.x] = tile[(me + 6u) % 8u];  // FINDING: uninit
}
