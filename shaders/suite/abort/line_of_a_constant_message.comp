#version 460
// An abort with nothing but constants still has its own line.
// EXIT: 3
// STDERR: abort: just (words" and 1
// STDERR: line_of_a_constant_message.comp:12
// LINES: 0
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    if (me == 0u)
        abortEXT("just (words\" and %u", 1u);
}
