#version 460
// The sum of each row of a table, with a bug for docs/tutorial.md to find. -D FIXED mends it.
// RUN: -D FIXED --sanitize --set cells=1,2,3,10,20,30 --expect sums=6,60
const uint ROWS = 2u, COLUMNS = 3u;
layout(local_size_x = ROWS) in;
layout(binding = 0) readonly buffer Input { uint cells[ROWS * COLUMNS]; };
layout(binding = 1) writeonly buffer Output { uint sums[ROWS]; };

uint cell(uint row, uint column) {
#ifdef FIXED
    return cells[row * COLUMNS + column];
#else
    return cells[row * ROWS + column];
#endif
}

void main() {
    uint row = gl_LocalInvocationIndex, sum = 0u;
    for (uint column = 0u; column < COLUMNS; column++) sum += cell(row, column);
    sums[row] = sum;
}
