#version 460
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; int value; };
layout(push_constant) uniform Push { Node head; };
void main() {
    head.next.value = 7;
}
