#version 460
// CASE: a range, with an index that only the device knows
// RUN: --trace grid[1][1..3]
// CHECK: grid[1][1] = 11
// CHECK: grid[1][2] = 12
// CASE: an element inside a store of the whole
// RUN: --trace bodies[1].speed.y --trace bodies[0].mass
// CHECK: bodies[0].mass = 1
// CHECK: bodies[1].speed.y = 6
// CASE: a member of every element
// RUN: --trace mass
// CHECK: bodies[0].mass = 1
// CHECK: bodies[1].mass = 4
// CASE: a path from the block, with its index left out
// RUN: --trace Data.bodies.speed.x
// CHECK: bodies[0].speed.x = 2
// CHECK: bodies[1].speed.x = 5
// CASE: one function's variable
// RUN: --trace twice.total
// CHECK: total = 8
// CASE: the variable of that name in another function
// RUN: --trace main.total
// CHECK: total = 9
// CASE: an element that nothing stores to
// RUN: --trace spare[1]
// STDERR: nothing named `spare[1]` is stored to
// EXIT: 2
// CASE: an element past the end
// RUN: --trace bodies[2]
// STDERR: `bodies[2]` reaches past the end of its array
// EXIT: 2
// CASE: an index that is no number
// RUN: --trace grid[row]
// STDERR: cannot trace `grid[row]`
// EXIT: 2
struct Body { float mass; vec2 speed; };
layout(binding = 0) buffer Data { int grid[2][4]; Body bodies[2]; int spare[2]; };
int twice(int value) { int total = 2 * value; return total; }
void main() {
    for (int row = 0; row < 2; row++)
        for (uint column = 0u; column < 4u; column++) grid[row][column] = 10 * row + int(column);
    bodies = Body[2](Body(1.0, vec2(2, 3)), Body(4.0, vec2(5, 6)));
    int total = twice(4) + 1;
    spare[0] = 1;
}
