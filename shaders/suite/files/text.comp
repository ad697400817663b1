#version 460
// Text, as a program and as a spreadsheet saves it.
// RUN: --set points=@data/points.csv --expect points=@data/points.csv
// RUN: --set points=@data/excel.csv --expect points=@data/excel.csv
// RUN: --set points=@data/points.txt --expect points=@data/points.txt
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Points { vec3 points[]; };
void main() {
    uint me = gl_GlobalInvocationID.x;
    debugPrintfEXT("%d: %v3g\n", points.length(), points[me]);
}
// CHECK: 2: 1.5, -2, 3
// CHECK: 2: 4, 5.25, 6
