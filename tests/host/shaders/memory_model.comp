#version 460
#extension GL_EXT_debug_printf : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
void main() {
    debugPrintfEXT("here\n");
}
