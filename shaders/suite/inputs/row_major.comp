#version 460
// A row-major matrix is still given column by column.
// RUN: --set m=1,2,3,4,5,6 --dump m
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
layout(binding = 0, row_major) buffer Block { mat2x3 m; };
void main() {
    debugPrintfEXT("%v3g | %g\n", m[0], m[1][2]);
    m[1][0] = 40.0;
}
// CHECK: 1, 2, 3 | 6
// CHECK: m = [[1.0,2.0,3.0],[40.0,5.0,6.0]]
