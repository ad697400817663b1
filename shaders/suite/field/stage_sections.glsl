// Of a file with several stages, the one that can run is taken, and its lines keep their numbers.
// RUN: --prefix --size 1x1
// CHECK: stage_sections.glsl:13 (0,0,0): shaded
#[vertex]
#version 450
void main() { gl_Position = vec4(0); }

#[fragment]
#version 450
#VERSION_DEFINES
#extension GL_EXT_debug_printf : require
layout(location = 0) out vec4 colour;
void main() { colour = vec4(1); debugPrintfEXT("shaded\n"); }
