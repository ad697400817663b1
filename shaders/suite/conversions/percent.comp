#version 460
// %% is one percent sign, and takes no argument.
// RUN: --set values=0,50,100
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
layout(binding = 0) readonly buffer Values { int values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%%%d%% %%%% %d%%\n", values[me], values[me]);
}
// CHECK: %0% %% 0%
// CHECK: %50% %% 50%
// CHECK: %100% %% 100%
