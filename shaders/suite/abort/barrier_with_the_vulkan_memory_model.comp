#version 460
// A barrier that orders no memory still tells of an abort.
// REQUIRES: vulkanMemoryModel
// EXIT: 3
// LINES: 0
// STDERR: abort: gone
#pragma use_vulkan_memory_model
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 20) in;
void main() {
    if (gl_LocalInvocationIndex == 9u) abortEXT("gone");
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);
    debugPrintfEXT("not reached\n");
}
