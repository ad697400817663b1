#version 460
// RUN: --sanitize --len first.items=4 --len second.items=4 --expect first.items=1,0,0,0 --expect second.items=2,0,0,0
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference, buffer_reference_align = 4) buffer List { uint items[]; };
layout(push_constant) uniform Arguments { List first; List second; };
List counted_from_one(List list) {
    uvec2 address = uvec2(list);
    uint borrow;
    address.x = usubBorrow(address.x, 4u, borrow);
    return List(address - uvec2(0u, borrow));
}
void main() {
    counted_from_one(first).items[1] = 1u;
    counted_from_one(second).items[1] = 2u;
}
