#version 460
// Shared blocks overlap, so none of them is disturbed by a word of ours.
// REQUIRES: workgroupMemoryExplicitLayout
// EXIT: 3
// STDERR: abort: late
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 16) in;
shared Floats { float floats[16]; };
shared Words { uint words[16]; };
void main() {
    uint me = gl_LocalInvocationIndex;
    floats[me] = 1.0;
    barrier();
    if (me == 15u) debugPrintfEXT("%x\n", words[0]);
    if (me == 9u) abortEXT("late");
    barrier();
    debugPrintfEXT("not reached\n");
}
// CHECK: 3f800000
