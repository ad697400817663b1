#version 460
// c = a * b, a tile at a time. All three are row-major. Dispatch a workgroup for each 16x16 of c.
// RUN: --sanitize --set rows=2 --set inner=3 --set columns=2 --set a=1,2,3,4,5,6 --set b=7,8,9,10,11,12 --len c=4 --expect c=58,64,139,154
const uint TILE = 16u;
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Shape { uint rows, inner, columns; };
shared float of_a[TILE][TILE], of_b[TILE][TILE];

void main() {
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    float sum = 0.0;
    for (uint first = 0u; first < inner; first += TILE) {
        of_a[y][x] = row < rows && first + x < inner ? a[row * inner + first + x] : 0.0;
        of_b[y][x] = first + y < inner && column < columns ? b[(first + y) * columns + column] : 0.0;
        barrier();
        for (uint k = 0u; k < TILE; k++) sum += of_a[y][k] * of_b[k][x];
        barrier();
    }
    if (row < rows && column < columns) c[row * columns + column] = sum;
}
