#version 460
// The words of a panic later in a message are only words.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("saw [Rust panicked at %u\n", me);
    debugPrintfEXT("went on\n");
}
// CHECK: saw [Rust panicked at 0
// CHECK: went on
