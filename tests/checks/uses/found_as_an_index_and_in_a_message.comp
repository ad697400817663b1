#version 460
// RUN: --sanitize
// STDERR: it reaches an index
// STDERR: it reaches a message
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint by; float zero; uint table[4]; };
void main() {
    uint slot = 1u << (by + 40u);  // FINDING: undefined
    table[slot] = 1u;
    float far = 1.0 / zero;  // FINDING: nan
    debugPrintfEXT("%f", far);
}
