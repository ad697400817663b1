#version 460
// The address lies inside the buffer, and the index is past its own array all the same.
// RUN: --sanitize --set k=3
// STDERR: `cells[1].links[3]` is read, but `cells[1].links` has 3 elements
struct Cell { uint links[3]; uint weight; };
layout(binding = 0) buffer Data { uint k; uint result; Cell cells[]; };
void main() {
    result = cells[1].links[k];  // FINDING: bounds
}
