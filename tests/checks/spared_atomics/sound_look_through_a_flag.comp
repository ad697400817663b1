#version 460
// RUN: --sanitize --expect owner=1
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint owner; };
void main() {
    bool is_free = false;
    if (owner == 0u) is_free = true;
    if (is_free) atomicCompSwap(owner, 0u, 1u);
}
