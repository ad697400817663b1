// Matrices are given and indexed row by row, whatever their layout, and what follows one keeps its value.
// REQUIRES: hlsl
// RUN: --set plain=1,2,3,4 --set after=5 --set by_rows=1,2,3,4,5,6 --set by_columns=1,2,3,4,5,6 --set last=7
// CHECK: rows 1, 2 and 4, 5, 6 and 4, 5, 6 then 5 7
// CHECK: mul 5, 11 and 7, 10
// CHECK: star 9, 16 and cut 4, 5 and filled 5, 5
cbuffer Frame { float2x2 plain; float after; row_major float2x3 by_rows; column_major float2x3 by_columns; float last; };
[numthreads(1, 1, 1)]
void main() {
    printf("rows %v2g and %v3g and %v3g then %g %g\n", plain[0], by_rows[1], by_columns[1], after, last);
    printf("mul %v2g and %v2g\n", mul(plain, float2(1, 2)), mul(float2(1, 2), plain));
    printf("star %v2g and cut %v2g and filled %v2g\n", (plain * plain)[1], ((float2x2)by_rows)[1], ((float2x2)after)[1]);
}
