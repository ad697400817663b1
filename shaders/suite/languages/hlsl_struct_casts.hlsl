// A cast to a struct of zero, of itself or of a derived struct means the same to every compiler.
// REQUIRES: hlsl
// CHECK: 0 0 0 2 2
struct Base { int a, b; };
struct Derived : Base { int c; };
#if 0
static Base unused = (Base)1;
#endif
[numthreads(1, 1, 1)]
void main() {
    Base x = (Base)(0), y = (Base)false, z = (Base)0x0;
    Derived derived;
    derived.a = 1; derived.b = 2; derived.c = 3;
    Base base = (Base)derived;
    Base same = (Base)base;
    printf("%d %d %d %d %d\n", x.b, y.b, z.b, base.b, same.b);
}
