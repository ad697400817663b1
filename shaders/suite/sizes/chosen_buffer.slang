// A store counts only for the buffer that was chosen as the shader ran. `big` and `lists[1]` are long enough.
// REQUIRES: slangc variablePointersStorageBuffer
// RUN: --len big=2000 --len lists[1]=2000 --dump small --dump lists
// CASE: a condition takes the long one
// RUN: '-DCODE=var list = which == 1 ? big : small' --set which=1
// LINES: 2
// CASE: a condition takes the short one
// RUN: '-DCODE=var list = which == 1 ? big : small' --set which=0
// EXIT: 2
// STDERR: --len small=2000
// CASE: a loop ends on the long one
// RUN: '-DCODE=var list = small; for (uint i = 0; i < which; i++) list = lists[i]' --set which=2
// LINES: 2
// CASE: a loop ends on a short one
// RUN: '-DCODE=var list = big; for (uint i = 0; i < which; i++) list = lists[i]' --set which=3
// EXIT: 2
// STDERR: --len lists[2]=2000
RWStructuredBuffer<uint> big;
RWStructuredBuffer<uint> small;
RWStructuredBuffer<uint> lists[3];
[shader("compute")] [numthreads(1, 1, 1)]
void main(uniform uint which) {
    CODE;
    list[1999] = 1;
    big[0] = 2;
    small[0] = 2;
    lists[0][0] = 2;
}
