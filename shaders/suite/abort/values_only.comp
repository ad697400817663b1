#version 460
// An abort with an empty format prints its values.
// EXIT: 3
// STDERR: abort: 3, -1.5, -4, 5
// LINES: 0
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    abortEXT("", me + 3u, -1.5, ivec2(-4, 5));
}
