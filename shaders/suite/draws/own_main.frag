#version 460
// A file whose `main` is out of sight is not taken for a Shadertoy one.
// RUN: --size 1x1 --expect own=0.5,0.5,0,1
layout(location = 0) out vec4 own;
void mainImage(out vec4 colour, vec2 place) { colour = vec4(place, 0, 1); }
#define ENTRY main
void ENTRY() { mainImage(own, gl_FragCoord.xy); }
