// A Slang error points at the user's line.
// REQUIRES: slangc
// EXIT: 2
// STDERR: error.slang:7
// LINES: 0
[shader("compute")] [numthreads(1, 1, 1)]
void main() { int x = missing; }
