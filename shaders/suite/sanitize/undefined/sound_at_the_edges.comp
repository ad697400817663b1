#version 460
// RUN: --sanitize --set one=1 --expect least=-2147483648 --expect words=0,4294967040,2147483648,0
layout(binding = 0) buffer Data { float one; int least; uint words[4]; float sum; };
void main() {
    least = int(one * -2147483648.0);
    words[0] = uint(one * -0.5);
    words[1] = uint(one * 4294967040.0);
    words[2] = 1u << (30u + uint(one));
    words[3] = bitfieldExtract(7u, 31 + int(one), 0);
    sum = sqrt(one - 1.0) + acos(one) + asin(-one) + pow(one - 1.0, 2.0) + clamp(3.0, one, one);
}
