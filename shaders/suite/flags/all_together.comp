#version 460
// Every flag on one directive.
// RUN: --set values=0.0,-0.0,1.5,-2.25,1234.5678,1e-05,1000000000000.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 7) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("[%-+ #012.0f] [%+#014.2e] [% #010.3g]\n", values[me], values[me], values[me]);
}
// CHECK: [+0.         ] [+000000.00e+00] [ 000000.00]
// CHECK: [-0.         ] [-000000.00e+00] [-000000.00]
// CHECK: [+2.         ] [+000001.50e+00] [ 000001.50]
// CHECK: [-2.         ] [-000002.25e+00] [-000002.25]
// CHECK: [+1235.      ] [+000001.23e+03] [ 01.23e+03]
// CHECK: [+0.         ] [+000001.00e-05] [ 01.00e-05]
// CHECK: [+999999995904.] [+000001.00e+12] [ 01.00e+12]
