#version 460
// RUN: --sanitize --groups 3 --expect done=0
layout(binding = 0) buffer Data { uint done; };
void main() {
    if (atomicAdd(done, 1u) == 2u) atomicExchange(done, 0u);
}
