#version 460
// Equal calls keep their own lines.
// RUN: --prefix
// RUN: --prefix --hash-formats
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("here %u\n", me);
    debugPrintfEXT("here %u\n", me + 1u);
}
// CHECK: same_format_other_lines.comp:9 (0,0,0): here 0
// CHECK: same_format_other_lines.comp:10 (0,0,0): here 1
