#version 460
// RUN: --sanitize --set marker=0xffc01234 --set zero=0
// CHECK: ffc01234 ffc01234
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint marker; float zero; };
void main() {
    float marked = uintBitsToFloat(marker);
    debugPrintfEXT("%x %x\n", floatBitsToUint(marked / zero), floatBitsToUint(mod(marked, zero)));
}
