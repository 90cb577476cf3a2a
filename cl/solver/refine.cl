/* Around a method: scale the residual for it, add its correction to x, and measure the result. */

#if MEASURE /* r = b - A x, and its norm */
#define FIELDS(F)     \
    F(IN, scalar, b)  \
    F(OUT, scalar, r) \
    F(OUT, scalar, norm)
DECLARE_STEP

INLINE void row(step_t *s, index_t i)
{
    scalar r = AT(b, i) - s->product;
    norm_add(s->sum, r);
    AT(r, i) = r;
}

INLINE void finish(step_t *s)
{
    AT(norm, 0) = from_real(norm_of(s->sum));
}
#elif SCRAMBLE /* y = x with signs that look random, as its rounding errors do */
#define FIELDS(F)    \
    F(IN, scalar, x) \
    F(OUT, scalar, y)
DECLARE_STEP

INLINE void row(step_t *s, index_t i)
{
    uint hash = (uint)i * 0x9e3779b1u;
    AT(y, i) = (hash ^ hash >> 15) * 0x85ebca6bu >> 31 ? -AT(x, i) : AT(x, i);
}
#else
#define FIELDS(F)              \
    F(ARRAY, int, states)      \
    F(VALUE, uint, words)      \
    F(VALUE, uint, normalises) \
    F(IN, scalar, source)      \
    F(OUT, scalar, d)          \
    F(OUT, scalar, target)
DECLARE_STEP

/* In two factors, since 2^exponent itself may be out of range. */
INLINE scalar shifted(step_t *s, scalar value, int direction)
{
    int exponent =
        direction * ((global const progress *)(s->states + s->column * s->words))->exponent;
    return value * ldexp((real)1, exponent / 2) * ldexp((real)1, exponent - exponent / 2);
}

INLINE void row(step_t *s, index_t i)
{
    if (s->normalises) {
        AT(target, i) = shifted(s, s->source ? AT(source, i) : AT(target, i), -1);
        AT(d, i) = ZERO;
    } else {
        AT(target, i) = AT(source, i) + shifted(s, AT(d, i), 1);
    }
}
#endif
