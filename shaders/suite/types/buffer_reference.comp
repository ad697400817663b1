#version 460
// %p of a buffer reference is its address.
#extension GL_EXT_debug_printf : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 3) in;
layout(buffer_reference) buffer Cell { uint value; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%p\n", Cell(uvec2(16u * me + 32u, me)));
}
// CHECK: 0x20
// CHECK: 0x100000030
// CHECK: 0x200000040
