#version 460
// CASE: a column that another attribute has is no component
// RUN: -D NAME=position --set position=@wide.csv --set shade=@wide.csv
// CHECK: 1, 2, 3, 1 and 7
// CASE: else it may be
// RUN: -D NAME=position --set position=@wide.csv
// STDERR: as in `:x,y,z,shade`
// EXIT: 2
// CASE: and is, once it is listed
// RUN: -D NAME=position --set position=@wide.csv:x,y,z,shade
// CHECK: 1, 2, 3, 7 and 0
// CASE: two vectors that fill it
// RUN: -D NAME=state --set state=@moving.csv --set shade=5
// CHECK: 1, 2, 3, 4 and 5
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec4 NAME;
layout(location = 1) in float shade;
void main() {
    gl_Position = NAME;
    debugPrintfEXT("%v4g and %g\n", NAME, shade);
}
