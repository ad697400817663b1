#version 460
// One layer of a network: each output mixes 32 inputs. The two halves of the buffer take turns as the input.
// With NOISE, every word is instead replaced by a hash, which no capture can pack.
layout(local_size_x = 64) in;
layout(push_constant) uniform Pushed { uint layer; };
layout(binding = 0) buffer Data { float values[]; };

uint hash(uint x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

void main() {
    uint width = gl_NumWorkGroups.x * 64u, own = gl_GlobalInvocationID.x;
#ifdef NOISE
    for (uint place = own; place < 2u * width; place += width) {
        values[place] = uintBitsToFloat(hash(floatBitsToUint(values[place]) + place) & 0xbfffffffu);
    }
#else
    uint from = layer % 2u * width;
    float sum = float(own % 97u) * 0.01;
    for (uint tap = 0u; tap < 32u; tap++) {
        float weight = float(hash(own + tap + layer) >> 8) / 8388608.0 - 1.0;
        sum += weight * values[from + (own + 17u * tap) % width];
    }
    values[width - from + own] = sum / sqrt(1.0 + sum * sum);
#endif
}
