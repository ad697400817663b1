#version 460
// The compiler knows much about these dividends, and would fold a product with them to zero.
// RUN: --sanitize --set count=0 --set x=3
layout(binding = 0) buffer Data { uint count; float x, share, mean, rest, either; };
void main() {
    float is_hit = count > 0u ? 1.0 : 0.0, none = 0.0;
    share = is_hit / is_hit;  // FINDING: nan
    mean = none / float(count);  // FINDING: nan
    rest = (x - x) / none;  // FINDING: nan
    either = -is_hit / none;  // FINDING: nan
}
