#version 460
// A width past the limit is refused before anything runs.
// EXIT: 2
// STDERR: past the limit of 4096
// LINES: 0
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() {
    debugPrintfEXT("%4097d\n", 1);
}
