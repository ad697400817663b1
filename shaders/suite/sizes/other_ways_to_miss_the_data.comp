#version 460
// RUN: --set count=2000
// CASE: an atomic reads it
// RUN: -DCODE=sum+=atomicAdd(lists[0].items[i],1u)
// EXIT: 2
// STDERR: items=2000
// CASE: an atomic only adds to it
// RUN: -DCODE=atomicAdd(lists[0].items[i],1u)
// LINES: 0
// CASE: an open slice of one buffer in an array
// RUN: -DCODE=lists[0].items[i]=1u --len lists[1].items=3000 --dump lists[0].items[1000..]
// EXIT: 2
// STDERR: --len lists[0].items=2000
// CASE: another buffer of that array, which is long enough
// RUN: -DCODE=lists[1].items[i]=1u --len lists[1].items=3000 --dump lists[0].items
// LINES: 1
// CASE: behind a reference, where it spoils no neighbour
// RUN: '-DCODE=first.items[i] = 1u; second.items[i / 2u] = 5u; sum += first.items[i / 4u * 4u]' --expect sum=2000
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Items { uint items[]; };
layout(push_constant) uniform Arguments { Items second; Items first; uint count; };
layout(binding = 0) buffer List { uint items[]; } lists[2];
layout(binding = 1) buffer Result { uint sum; };
void main() {
    for (uint i = 0u; i < count; i++) { CODE; }
}
