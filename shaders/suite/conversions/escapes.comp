#version 460
// Escapes in the format, and text past ASCII.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("tab\t\"quoted\" back\\slash \x41\101 é→ %u\ntwo lines\n", me);
}
// CHECK: tab	"quoted" back\slash AA é→ 0
// CHECK: two lines
