#version 460
// REQUIRES: subgroupBallot
// RUN: --sanitize --expect wrong=0
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint wrong; };
shared uint slots[128];
void main() {
    if (subgroupElect()) slots[gl_SubgroupID] = gl_SubgroupID;
    subgroupBarrier();
    if (slots[gl_SubgroupID] != gl_SubgroupID) wrong = 1u;
}
