/* Arithmetic for all four types. Every program starts with this file.
 *
 * -DSCALAR=f32|f64|c64|c128 sets the type `scalar`. Its + and - are the language's own; products,
 * quotients and constants go through the functions here. */

#if HAS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)

/* Facts about a type name, for #if. */
#define IS_COMPLEX(T) PASTE(IS_COMPLEX_, T)
#define IS_COMPLEX_f32 0
#define IS_COMPLEX_f64 0
#define IS_COMPLEX_c64 1
#define IS_COMPLEX_c128 1
#define IS_DOUBLE(T) PASTE(IS_DOUBLE_, T)
#define IS_DOUBLE_f32 0
#define IS_DOUBLE_f64 1
#define IS_DOUBLE_c64 0
#define IS_DOUBLE_c128 1

/* For a value v of type T: its parts, and CAST(TO, T, v), which drops an imaginary part that TO
 * cannot hold. */
#define RE(T, v) PASTE(re_, T)(v)
#define IM(T, v) PASTE(im_, T)(v)
#define MAKE(T, re, im) PASTE(make_, T)(re, im)
#define CAST(TO, T, v) MAKE(TO, RE(T, v), IM(T, v))

/* clang-format off */
#define DEFINE_TYPES(R, C, real, pair)                                  \
    typedef real R;                                                     \
    typedef pair C;                                                     \
    INLINE real re_##R(R v) { return v; }                               \
    INLINE real im_##R(R v) { return 0; }                               \
    INLINE real re_##C(C v) { return v.x; }                             \
    INLINE real im_##C(C v) { return v.y; }                             \
    INLINE R make_##R(real re, real im) { return re; }                  \
    INLINE C make_##C(real re, real im) { return (pair)(re, im); }
/* clang-format on */

DEFINE_TYPES(f32, c64, float, float2)
#if HAS_FP64
DEFINE_TYPES(f64, c128, double, double2)
#endif

#ifdef SCALAR
#define COMPLEX IS_COMPLEX(SCALAR)
typedef SCALAR scalar;

#if IS_DOUBLE(SCALAR)
#define REAL f64
#define EPSILON DBL_EPSILON
#else
#define REAL f32
#define EPSILON FLT_EPSILON
#endif
typedef REAL real;

/* Values outside NORM_SMALL .. NORM_LARGE are scaled by NORM_SCALE before they are squared. */
#if IS_DOUBLE(SCALAR)
#define NORM_SMALL 0x1p-480
#define NORM_LARGE 0x1p+480
#define NORM_SCALE 0x1p+600
#else
#define NORM_SMALL 0x1p-45f
#define NORM_LARGE 0x1p+45f
#define NORM_SCALE 0x1p+90f
#endif

#define ZERO ((scalar)(0))
#define ONE from_real(1)

INLINE real real_part(scalar a)
{
    return RE(SCALAR, a);
}

INLINE real imag_part(scalar a)
{
    return IM(SCALAR, a);
}

INLINE scalar from_real(real a)
{
    return MAKE(SCALAR, a, 0);
}

INLINE scalar conjugate(scalar a)
{
    return MAKE(SCALAR, real_part(a), -imag_part(a));
}

INLINE bool is_zero(scalar a)
{
    return real_part(a) == 0 && imag_part(a) == 0;
}

INLINE bool is_finite(scalar a)
{
    return isfinite(real_part(a)) && isfinite(imag_part(a));
}

#if COMPLEX
INLINE scalar mul(scalar a, scalar b)
{
    return (scalar)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* sum + a b */
INLINE scalar mul_add(scalar a, scalar b, scalar sum)
{
    return sum + a.x * b + a.y * (scalar)(-b.y, b.x);
}

INLINE real abs_squared(scalar a)
{
    return a.x * a.x + a.y * a.y;
}

/* hypot() is many times slower, and hides a NaN beside an infinity. */
INLINE real magnitude(scalar a)
{
    real size = fabs(a.x) + fabs(a.y);
    bool small = NORM_SMALL > size, large = size > NORM_LARGE;
    real square = abs_squared(a * (small ? NORM_SCALE : large ? 1 / NORM_SCALE : 1));
    return sqrt(square) * (small ? 1 / NORM_SCALE : large ? NORM_SCALE : 1);
}

/* Scaled, so that |b|^2 neither overflows nor vanishes. */
INLINE scalar divide(scalar a, scalar b)
{
    real scale = 1 / (fabs(b.x) + fabs(b.y));
    b *= scale;
    return mul(a, conjugate(b)) * (scale / abs_squared(b));
}
#else
INLINE scalar mul(scalar a, scalar b)
{
    return a * b;
}

INLINE scalar mul_add(scalar a, scalar b, scalar sum)
{
    return sum + a * b;
}

INLINE real abs_squared(scalar a)
{
    return a * a;
}

INLINE real magnitude(scalar a)
{
    return fabs(a);
}

INLINE scalar divide(scalar a, scalar b)
{
    return a / b;
}
#endif

/* conj(a) b */
INLINE scalar conj_mul(scalar a, scalar b)
{
    return mul(conjugate(a), b);
}

/* A term of a long sum. A CPU's compiler may regroup these to use its vector units; the order is
 * still fixed for one build. */
INLINE scalar accumulate(scalar sum, scalar term)
{
#if IS_CPU && __clang_major__ >= 12
#pragma clang fp reassociate(on)
#endif
    return sum + term;
}
#endif
