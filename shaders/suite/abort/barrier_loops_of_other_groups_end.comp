#version 460
// Workgroups that would go round their barriers for ever hear of another's abort.
// RUN: --groups 2 --timeout 20
// EXIT: 3
// LINES: 0
// STDERR: abort: first group
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 20) in;
layout(binding = 0) buffer Gate { uint is_open; };
void main() {
    for (uint k = 0u; is_open == 0u; k++) {
        if (gl_GlobalInvocationID.x == 5u && k == 3000u) abortEXT("first group");
        barrier();
    }
    debugPrintfEXT("not reached\n");
}
