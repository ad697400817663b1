#version 460
#extension GL_EXT_debug_printf : require
#ifndef OFFSET
#define OFFSET 4
#endif
layout(push_constant) uniform Push { layout(offset = OFFSET) float gain; };
layout(location = PLACE) flat in TAKEN given;
void main() { debugPrintfEXT("%v2g\n", gain * vec2(given)); }
