#version 460
// A warning gives the file, the line and the source.
// STDERR: --> warning_names_its_line.comp:10
// STDERR: |     debugPrintfEXT("radius
// STDERR: help: use `%d`
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("radius %f\n", int(me));
}
// CHECK: radius 0.000000
