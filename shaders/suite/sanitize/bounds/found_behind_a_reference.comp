#version 460
// RUN: --sanitize --len list.items=4
// STDERR: at byte 16, but its buffer has 16 bytes
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 5) in;
layout(buffer_reference) buffer List { uint items[]; };
layout(push_constant) uniform Arguments { List list; };
void main() {
    list.items[gl_LocalInvocationIndex] = 1u;  // FINDING: bounds
}
