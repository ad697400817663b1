#version 460
// A width pads a string, and a precision cuts it.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%8s] [%-8s] [%.2s] [%6.3s] [%.*s]\n", "abcd", "abcd", "abcd", "abcd", int(me), "abcd");
}
// CHECK: [    abcd] [abcd    ] [ab] [   abc] []
// CHECK: [    abcd] [abcd    ] [ab] [   abc] [a]
// CHECK: [    abcd] [abcd    ] [ab] [   abc] [ab]
// CHECK: [    abcd] [abcd    ] [ab] [   abc] [abc]
// CHECK: [    abcd] [abcd    ] [ab] [   abc] [abcd]
// CHECK: [    abcd] [abcd    ] [ab] [   abc] [abcd]
