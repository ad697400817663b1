#version 460
// RUN: --sanitize --len list.items=4 --expect list.items=0,1,2,3
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 4) in;
layout(buffer_reference, buffer_reference_align = 4) buffer List { uint items[]; };
layout(push_constant) uniform Arguments { List list; };
void main() {
    uvec2 address = uvec2(list);
    uint carry;
    address.x = uaddCarry(address.x, 4u * gl_LocalInvocationIndex, carry);
    List(address + uvec2(0u, carry)).items[0] = gl_LocalInvocationIndex;
}
