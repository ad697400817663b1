#version 460
// %s picks each of several literals.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%s, %s and %s: %u\n", "first", "", "third one", me);
}
// CHECK: first,  and third one: 0
// CHECK: first,  and third one: 1
