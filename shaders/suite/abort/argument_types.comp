#version 460
// An abort takes the same arguments as printf.
// REQUIRES: shaderInt64 shaderFloat64
// EXIT: 3
// STDERR: abort: -5000000000 1, 2, 3 1 0xff 2.5
// LINES: 0
#extension GL_EXT_abort : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    abortEXT("%d %v3g %d %#x %.1f", int64_t(me) - 5000000000l, vec3(1, 2, 3), me == 0u, 255u, 2.5lf);
}
