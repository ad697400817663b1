#version 460
layout(binding = 0) buffer Data { uint total; };
void main() {
    atomicAdd(total, 2u);
    atomicCompSwap(total, 2u, 5u);
}
