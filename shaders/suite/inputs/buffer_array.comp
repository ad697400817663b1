#version 460
// Each buffer of a descriptor array is its own.
// RUN: --set parts[0]=1,2 --set parts[1].values=30 --len parts[2]=1 --dump parts
layout(local_size_x = 1) in;
layout(binding = 0) buffer Part { int values[]; } parts[3];
void main() {
    parts[2].values[0] = parts[0].values[1] + parts[1].values[0];
}
// CHECK: parts = [{"values":[1,2]},{"values":[30]},{"values":[32]}]
