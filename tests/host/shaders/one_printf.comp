#version 460
#extension GL_EXT_debug_printf : require
void main() {
    debugPrintfEXT("%s %u\n", "index", gl_LocalInvocationIndex);
}
