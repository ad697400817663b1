#version 460
// The README's first shader.
// CHECK: hello from invocation 0 at (1.00, 0.00)
// CHECK: hello from invocation 1 at (0.88, 0.48)
// CHECK: hello from invocation 2 at (0.54, 0.84)
// CHECK: hello from invocation 3 at (0.07, 1.00)
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;

void main() {
    uint me = gl_GlobalInvocationID.x;
    float angle = 0.5 * float(me);
    debugPrintfEXT("hello from invocation %u at (%.2v2f)\n", me, vec2(cos(angle), sin(angle)));
}
