#version 460
// RUN: --sanitize --set kind=5
// STDERR: `tint_of` ends without returning a value
layout(binding = 0) buffer Data { uint kind; vec3 tint; };
vec3 tint_of(uint kind) {
    switch (kind) {
        case 0u: return vec3(1.0);
    }
}  // FINDING: uninit
void main() { tint = tint_of(kind) * 0.5; }
