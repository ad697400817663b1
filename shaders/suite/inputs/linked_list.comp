#version 460
// References that lead to references are set by JSON, and a list ends in null.
// RUN: --set 'head={"value":1,"next":{"value":2,"next":{"value":3}}}'
#extension GL_EXT_debug_printf : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { int value; Node next; };
layout(binding = 0) buffer List { Node head; };
void main() {
    debugPrintfEXT("%d %d %d %p\n", head.value, head.next.value, head.next.next.value, head.next.next.next);
}
// CHECK: 1 2 3 0x0
