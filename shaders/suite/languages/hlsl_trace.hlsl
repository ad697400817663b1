// Every assignment is traced once, under its own name and line: also one that is never read, a plain copy,
// one to a part, and one through `inout`.
// REQUIRES: hlsl
// RUN: --trace first,second,copy,pair --prefix
// CHECK: hlsl_trace.hlsl:18 (0,0,0): first = 10
// CHECK: hlsl_trace.hlsl:19 (0,0,0): first = 11
// CHECK: hlsl_trace.hlsl:20 (0,0,0): second = 7
// CHECK: hlsl_trace.hlsl:21 (0,0,0): second = 22
// CHECK: hlsl_trace.hlsl:22 (0,0,0): copy = 22
// CHECK: hlsl_trace.hlsl:23 (0,0,0): pair = 1, 2
// CHECK: hlsl_trace.hlsl:24 (0,0,0): pair.y = 22
// CHECK: hlsl_trace.hlsl:25 (0,0,0): copy = 23
RWStructuredBuffer<int> n;
void bump(inout int value) { value++; }

[numthreads(1, 1, 1)]
void main() {
    int first = 10;
    for (int i = 0; i <= n[0]; i++) first += 1;
    int second = 7;
    if (first > 0) second = first * 2;
    int copy = second;
    int2 pair = int2(1, 2);
    pair.y = copy;
    bump(copy);
    n[1] = pair.y + copy;
}
