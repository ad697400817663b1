#version 460
// An assertion macro aborts at the line that uses it.
// EXIT: 3
// STDERR: abort: assertion failed
// STDERR: in_a_macro.comp:13
// LINES: 0
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
#define ASSERT(holds) if (!(holds)) abortEXT("assertion failed")
void main() {
    uint me = gl_GlobalInvocationID.x;
    ASSERT(me < 9u);
    ASSERT(me > 0u);
}
