#version 460
// A GLSL error points at its line.
// EXIT: 2
// STDERR: error.comp:9
// STDERR: undeclared identifier
// LINES: 0
layout(local_size_x = 1) in;
void main() {
    int x = missing;
}
