#version 460
// RUN: --sanitize --set LENGTH=8 --set k=7 --expect k=5
layout(constant_id = 0) const uint LENGTH = 2u;
layout(binding = 0) buffer Data { uint k; };
shared uint tile[LENGTH];
void main() {
    tile[k] = 5u;
    k = tile[k];
}
