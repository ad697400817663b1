#version 460
// The length of a descriptor that does not exist is not read on the way to the barrier.
// SwiftShader and lavapipe 25 read it even where no invocation is active.
// REQUIRES: lavapipe !lavapipe-25
// RUN: --set which=100000000
// EXIT: 3
// STDERR: abort: no buffer 100000000
#extension GL_EXT_abort : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer List { uint items[]; } lists[2];
layout(push_constant) uniform Choice { uint which; };
void main() {
    if (which >= 2u) abortEXT("no buffer %u", which);
    if (lists[which].items.length() > 3) barrier();
}
