#version 460
// What cannot be bound is refused by name.
// EXIT: 2
// STDERR: cannot bind `samples`: it is a multisampled image
// LINES: 0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) uniform sampler2DMS samples;
void main() {
    debugPrintfEXT("%g\n", texelFetch(samples, ivec2(0), 0).r);
}
