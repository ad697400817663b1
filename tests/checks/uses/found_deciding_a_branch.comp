#version 460
// RUN: --sanitize --set x=-1
// STDERR: it reaches a branch at found_deciding_a_branch.comp:8
layout(binding = 0) buffer Data { float x; uint is_far; };
void main() {
    float root = sqrt(x);  // FINDING: undefined
    float reach = root * 2.0;
    if (reach > 1.0) is_far = 1u;
}
