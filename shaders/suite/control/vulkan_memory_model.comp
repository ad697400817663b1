#version 460
// The log works under the Vulkan memory model.
// REQUIRES: vulkanMemoryModel
#extension GL_EXT_debug_printf : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 6) in;
#pragma use_vulkan_memory_model
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%u\n", me);
}
// CHECK: 0
// CHECK: 1
// CHECK: 2
// CHECK: 3
// CHECK: 4
// CHECK: 5
