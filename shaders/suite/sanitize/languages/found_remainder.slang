// A remainder is reported as it was written, and its result is made zero.
// REQUIRES: slangc
// RUN: --sanitize --dump n[2]
// CHECK: n[2] = 0
// CASE: by zero
// RUN: --set n=-7,0,9
// STDERR: `-7 % 0` is undefined: the divisor is zero
// CASE: of the least integer
// RUN: --set n=-2147483648,-1,9
// STDERR: `-2147483648 % -1` is undefined: the quotient does not fit
RWStructuredBuffer<int> n;
[shader("compute")]
[numthreads(1, 1, 1)]
void main() {
    n[2] = n[0] % n[1];  // FINDING: undefined
}
