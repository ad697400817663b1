#version 460
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Data { double wide; f16vec3 halves; i8vec2 bytes; };
void main() {
    debugPrintfEXT("%f %v3f %v2d %u\n", wide, halves, bytes, wide > 0.0);
}
