#version 460
// RUN: --sanitize --vertices 3 --set corner=0,0,nan,1,1,0
// STDERR: `corner` comes in as (nan, 1)
// STDERR: in invocation (1,0,0)
layout(location = 0) in vec2 corner;
void main() {
    vec2 moved = corner + 0.5;  // FINDING: nan
    gl_Position = vec4(moved, 0.0, 1.0);
}
