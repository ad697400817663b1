#version 460
// A shader that has all the shared memory of the CPU drivers still fits, and keeps its contents.
// EXIT: 3
// STDERR: abort: late
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 16) in;
shared vec4 tile[2048];
void main() {
    uint me = gl_LocalInvocationIndex;
    tile[me] = vec4(me) + 0.5;
    barrier();
    if (me == 15u) debugPrintfEXT("%v2g\n", tile[0].xy);
    if (me == 9u) abortEXT("late");
    barrier();
    debugPrintfEXT("not reached\n");
}
// CHECK: 0.5, 0.5
