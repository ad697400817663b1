#version 460
// The abort is made before the others start to wait, though they stand in the first arm.
// RUN: --timeout 20
// EXIT: 3
// LINES: 0
// STDERR: abort: no producer
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 4) in;
layout(binding = 0) coherent buffer Gate { uint ready; };
void fail() { abortEXT("no producer"); }
void main() {
    if (gl_LocalInvocationIndex != 0u) {
        while (atomicAdd(ready, 0u) == 0u) {}
    } else {
        fail();
    }
    debugPrintfEXT("not reached\n");
}
