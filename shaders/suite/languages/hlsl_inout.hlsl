// An `inout` argument is copied in and out, so the callee's other ways to it see the old value.
// REQUIRES: hlsl
// CHECK: during 1
// CHECK: after 5
// CHECK: both 1 2
// CHECK: 4 2
static int level = 1;
groupshared uint total;
int read() { return level; }
void raise(inout int a) { a = 5; printf("during %d\n", read()); }
void both(inout int a, inout int b) { a += 1; b += 2; printf("both %d %d\n", a, b); }
void twice(int a, out int b) { b = a * 2; }
[numthreads(1, 1, 1)]
void main() {
    raise(level);
    printf("after %d\n", level);
    int x = 0, y = 1;
    both(x, x);
    uint n = 3;
    total = 4;
    InterlockedAdd(total, n, n);
    twice(y, y);
    printf("%u %d\n", n, y);
}
