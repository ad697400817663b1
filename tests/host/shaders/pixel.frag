#version 460
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() {
    debugPrintfEXT("%v2f\n", uv);
    colour = uv.xyxy;
}
