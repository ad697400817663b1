#version 460
// The result of an aborted call is never stored.
// RUN: --set results=7,7,7,7 --dump results
// EXIT: 3
// STDERR: abort: bad 2
#extension GL_EXT_abort : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { uint results[]; };
uint checked(uint n) { if (n == 2u) abortEXT("bad %u", n); return n; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    results[me] = checked(me) + 10u;
}
// CHECK: results = [10,11,7,13]
