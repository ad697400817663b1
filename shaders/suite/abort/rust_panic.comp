#version 460
// A rust-gpu panic counts as an abort.
// EXIT: 3
// STDERR: abort: [Rust panicked at src/lib.rs:7:9]
// STDERR: index 4 is out of bounds
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("before\n");
    debugPrintfEXT("\n[Rust panicked at src/lib.rs:7:9]\n index %u is out of bounds\n", me + 4u);
    debugPrintfEXT("not reached\n");
}
// CHECK: before
