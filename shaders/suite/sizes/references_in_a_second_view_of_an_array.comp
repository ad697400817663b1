#version 460
// Only the second view of an array of buffers has references. A capture must keep what lies behind them.
// RUN: --set heads[1].source.value=42 --dump lists[1].words[5]
// CHECK: lists[1].words[5] = 42
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Value { uint value; };
layout(binding = 0) buffer Words { uint words[]; } lists[2];
layout(binding = 0) buffer Head { Value source; } heads[2];
void main() { lists[1].words[5] = heads[1].source.value; }
