#version 460
// A row that is masked whole subtracts -inf from -inf.
// RUN: --sanitize
// STDERR: `-inf - -inf` gives nan
layout(binding = 0) buffer Data { uint visible; float logit; float weight; };
void main() {
    float masked = visible > 0u ? logit : uintBitsToFloat(0xff800000u);
    float largest = max(masked, uintBitsToFloat(0xff800000u));
    weight = exp(masked - largest);  // FINDING: nan
}
