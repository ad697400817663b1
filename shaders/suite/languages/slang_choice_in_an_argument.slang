// REQUIRES: slangc
// RUN: --prefix
// CHECK: slang_choice_in_an_argument.slang:12 (0,0,0): chose 0
// CHECK: slang_choice_in_an_argument.slang:13 (0,0,0): and 5
RWStructuredBuffer<int> values;

[shader("compute")]
[numthreads(1, 1, 1)]
void main() {
    int n = values[0];
    // slangc does not repeat a line after the branches of a `?:`.
    printf("chose %d\n", n > 2 ? 1 : 0);
    printf("and %d\n", n > 2 ? 3 : n > 1 ? 4 : 5);
}
