#version 460
// References follow a swap, in push constants and in buffers.
// RUN: --set from=1 --swap from,to --steps 3 --dump from
// CHECK: from = {"value":27}
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Cell { uint value; };
layout(push_constant) uniform Push { Cell from; };
layout(binding = 0) uniform Places { Cell to; };
void main() { to.value = 3u * from.value; }
