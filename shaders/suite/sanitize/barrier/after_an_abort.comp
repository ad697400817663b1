#version 460
// Those that an abort halts have missed no barrier.
// RUN: --sanitize --groups 3
// EXIT: 3
// STDERR: stop here
#extension GL_EXT_abort : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[32];
void main() {
    uint me = gl_LocalInvocationIndex;
    values[gl_GlobalInvocationID.x] = 1u / me;  // FINDING: undefined
    if (me == 5u) abortEXT("stop here");
    tile[me] = me;
    barrier();
    values[gl_GlobalInvocationID.x] = tile[31u - me];
}
