// What HLSL has and Slang lacks, or gives another meaning. Each HLSL file imports it.
//
// Every local name starts with `vkprintf_`, so that it can be taken out of the module again. Nothing
// branches, since the caller's line would end with its block.
module vkprintf_hlsl;

// With 16-bit types enabled, as they are for dxc, a minimum precision is exactly 16 bits.
#define WITH_VECTORS(name, type) \
    public typealias name = type; \
    public typealias name##1 = vector<type, 1>; \
    public typealias name##2 = vector<type, 2>; \
    public typealias name##3 = vector<type, 3>; \
    public typealias name##4 = vector<type, 4>;
WITH_VECTORS(min16float, half)
WITH_VECTORS(min16int, int16_t)
WITH_VECTORS(min16uint, uint16_t)
public typealias min16float2x2 = half2x2;
public typealias min16float3x3 = half3x3;
public typealias min16float4x4 = half4x4;

// A cast to a shorter vector drops the last components. It is not implicit, since an initializer list would
// then drop those that HLSL gives to the next element.
public extension<T> vector<T, 3> {
    [__unsafeForceInlineEarly]
    public __init(vector<T, 4> vkprintf_v) { return vkprintf_v.xyz; }
}
public extension<T> vector<T, 2> {
    [__unsafeForceInlineEarly]
    public __init(vector<T, 3> vkprintf_v) { return vkprintf_v.xy; }
    [__unsafeForceInlineEarly]
    public __init(vector<T, 4> vkprintf_v) { return vkprintf_v.xy; }
}

// `count *= 0.5` works in the type that both sides convert to. Slang would first make an integer of the 0.5.
// A generic function has no other way to convert between integers and floats.
__intrinsic_op(castIntToFloat) public To vkprintf_to_float<To, From>(From vkprintf_x);
__intrinsic_op(castFloatToInt) public To vkprintf_to_integer<To, From>(From vkprintf_x);
#define BY_FLOAT(op, assign, Left, Right, Wide) \
    [__unsafeForceInlineEarly] \
    public Left operator assign(inout Left vkprintf_to, Right vkprintf_by) { \
        return vkprintf_to = vkprintf_to_integer<Left, Wide>(vkprintf_to_float<Wide, Left>(vkprintf_to) op vkprintf_by); \
    }
#define KINDS I : __BuiltinIntegerType, F : __BuiltinFloatingPointType
#define VECTOR(T) vector<T, N>
#define MATRIX(T) matrix<T, N, M>
#define BY_FLOATS(op, assign) \
    __generic<KINDS> BY_FLOAT(op, assign, I, F, F) \
    __generic<KINDS, let N : int> BY_FLOAT(op, assign, VECTOR(I), F, VECTOR(F)) \
    __generic<KINDS, let N : int> BY_FLOAT(op, assign, VECTOR(I), VECTOR(F), VECTOR(F)) \
    __generic<KINDS, let N : int, let M : int> BY_FLOAT(op, assign, MATRIX(I), F, MATRIX(F)) \
    __generic<KINDS, let N : int, let M : int> BY_FLOAT(op, assign, MATRIX(I), MATRIX(F), MATRIX(F))
BY_FLOATS(+, +=)
BY_FLOATS(-, -=)
BY_FLOATS(*, *=)
BY_FLOATS(/, /=)
BY_FLOATS(%, %=)

// Between integers, only a quotient and a remainder depend on the type `W` that they are worked in.
// Each type `B` of the right side has its overloads, since it would otherwise be converted to match another's.
#define ASSIGNMENT(op, assign, I, B, W) \
    [__unsafeForceInlineEarly] \
    public I operator assign(inout I vkprintf_to, B vkprintf_by) { \
        return vkprintf_to = I(W(vkprintf_to) op W(vkprintf_by)); \
    } \
    __generic<let N : int> [__unsafeForceInlineEarly] \
    public vector<I, N> operator assign(inout vector<I, N> vkprintf_to, vector<B, N> vkprintf_by) { \
        return vkprintf_to = vector<I, N>(vector<W, N>(vkprintf_to) op vector<W, N>(vkprintf_by)); \
    } \
    __generic<let N : int> [__unsafeForceInlineEarly] \
    public vector<I, N> operator assign(inout vector<I, N> vkprintf_to, B vkprintf_by) { \
        return vkprintf_to = vector<I, N>(vector<W, N>(vkprintf_to) op vector<W, N>(W(vkprintf_by))); \
    }
#define PAIR(op, assign, A, W) ASSIGNMENT(op, assign, A, W, W) ASSIGNMENT(op, assign, W, A, W)
#define WIDER_THAN_16(op, assign, W) PAIR(op, assign, int16_t, W) PAIR(op, assign, uint16_t, W)
#define WIDER_THAN_32(op, assign, W) WIDER_THAN_16(op, assign, W) PAIR(op, assign, int, W) PAIR(op, assign, uint, W)
#define BY_INTEGERS(op, assign) \
    PAIR(op, assign, int16_t, uint16_t) PAIR(op, assign, int, uint) PAIR(op, assign, int64_t, uint64_t) \
    WIDER_THAN_16(op, assign, int) WIDER_THAN_16(op, assign, uint) \
    WIDER_THAN_32(op, assign, int64_t) WIDER_THAN_32(op, assign, uint64_t)
BY_INTEGERS(/, /=)
BY_INTEGERS(%, %=)

// Slang's gives a highlight where the second argument is negative.
[ForceInline]
public float4 vkprintf_lit(float vkprintf_l, float vkprintf_h, float vkprintf_m) {
    float vkprintf_highlight = pow(max(vkprintf_h, 0), vkprintf_m);
    return float4(1, max(vkprintf_l, 0), select(min(vkprintf_l, vkprintf_h) < 0, 0.0, vkprintf_highlight), 1);
}

// Slang's exponent is an integer.
[ForceInline]
public float frexp(float vkprintf_x, out float vkprintf_exponent) {
    int vkprintf_whole;
    float vkprintf_fraction = frexp(vkprintf_x, vkprintf_whole);
    vkprintf_exponent = vkprintf_whole;
    return vkprintf_fraction;
}
[ForceInline]
public vector<float, N> frexp<let N : int>(vector<float, N> vkprintf_x, out vector<float, N> vkprintf_exponent) {
    vector<int, N> vkprintf_whole;
    vector<float, N> vkprintf_fraction = frexp(vkprintf_x, vkprintf_whole);
    vkprintf_exponent = vkprintf_whole;
    return vkprintf_fraction;
}
