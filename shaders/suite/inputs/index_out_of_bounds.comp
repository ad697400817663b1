#version 460
// An index far out of bounds crashes nothing.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    values[100000000u + me] = 1.0;
    debugPrintfEXT("survived\n");
}
// CHECK: survived
