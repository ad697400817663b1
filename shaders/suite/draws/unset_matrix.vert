#version 460
// A transform that nobody has set draws a warning.
// RUN: --set view=1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1
// STDERR: so the draw may show nothing: `model`
layout(binding = 0) uniform Frame { mat4 view, model; } frame;
void main() { gl_Position = frame.view * frame.model[3]; }
