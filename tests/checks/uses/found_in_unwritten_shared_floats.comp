#version 460
// RUN: --sanitize
// STDERR: `rows[3]` is read, but nothing in the workgroup has written it
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { vec2 results[4]; };
shared vec2 rows[4];
void main() {
    uint me = gl_LocalInvocationIndex;
    if (me < 2u) rows[me] = vec2(1.0);
    barrier();
    vec2 twice = rows[me] * 2.0;  // FINDING: uninit
    if (me != 2u) results[me] = twice;
}
