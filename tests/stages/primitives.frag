#version 460
#extension GL_EXT_debug_printf : require
#extension GL_EXT_mesh_shader : require
layout(location = 2) perprimitiveEXT in vec4 tint;
layout(location = 0) out vec4 colour;
void main() { colour = tint; }
