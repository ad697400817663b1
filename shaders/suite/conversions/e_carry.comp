#version 460
// Rounding in %e raises the exponent.
// RUN: --set values=9.9999995,99.5,9.5,0.00099996,995.0,8500000000.0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Values { float values[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%e %.0e %.1e %.3e\n", values[me], values[me], values[me], values[me]);
}
// CHECK: 9.999999e+00 1e+01 1.0e+01 1.000e+01
// CHECK: 9.950000e+01 1e+02 1.0e+02 9.950e+01
// CHECK: 9.500000e+00 1e+01 9.5e+00 9.500e+00
// CHECK: 9.999600e-04 1e-03 1.0e-03 1.000e-03
// CHECK: 9.950000e+02 1e+03 1.0e+03 9.950e+02
// CHECK: 8.500000e+09 8e+09 8.5e+09 8.500e+09
