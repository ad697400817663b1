/* These are no sections:
#[vertex]
*/
#version 460
/*
#[repr(C)]
*/
// RUN: --expect done=1
layout(binding = 0) buffer Data { int done; };
void main() { done = 1; }
