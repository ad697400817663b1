#version 460
// --json gives the text, the arguments and the place.
// RUN: --json
// LINES: 4
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d \"%g\" %v2u", -int(me), 1.0 / float(me), uvec2(me, 7));
}
// CHECK: {"kind":"message","text":"0 \"inf\" 0, 7","args":[0,"inf",[0,7]],"invocation":[0,0,0],"file":"json.comp","line":9}
// CHECK: {"kind":"message","text":"-1 \"1\" 1, 7","args":[-1,1.0,[1,7]],"invocation":[1,0,0],"file":"json.comp","line":9}
// CHECK: {"kind":"message","text":"-2 \"0.5\" 2, 7","args":[-2,0.5,[2,7]],"invocation":[2,0,0],"file":"json.comp","line":9}
