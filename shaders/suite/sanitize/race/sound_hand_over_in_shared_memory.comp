#version 460
// RUN: --sanitize --expect total=36
// STDERR: not checked: accesses that atomics may order
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint total; };
shared uint parts[8], done;
void main() {
    uint me = gl_LocalInvocationIndex;
    done = 0u;
    barrier();
    parts[me] = me + 1u;
    memoryBarrierShared();
    if (atomicAdd(done, 1u) == 7u) {
        memoryBarrierShared();
        for (uint i = 0u; i < 8u; i++) total += parts[i];
    }
}
