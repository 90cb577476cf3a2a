/* y = alpha (A - gamma I) x + beta y, z = delta z + eta y, and dots of the new y. The host defines
 * which of SHIFT, SCALE, ADD, CHAIN, DOT_YY, DOT_XY and DOT_XX are wanted, and READS_Z. */

#if SHIFT || SCALE || ADD || CHAIN || SUMS
#define FIELDS(F)                 \
    F(OUT, scalar, y)             \
    F(OUT, scalar, z)             \
    F(COEFFICIENT, scalar, alpha) \
    F(COEFFICIENT, scalar, beta)  \
    F(COEFFICIENT, scalar, gamma) \
    F(COEFFICIENT, scalar, delta) \
    F(COEFFICIENT, scalar, eta)   \
    F(OUT, scalar, yy)            \
    F(OUT, scalar, xy)            \
    F(OUT, scalar, xx)            \
    F(HELD, scalar, old_y)        \
    F(HELD, scalar, old_z)
#else
#define FIELDS(F) F(OUT, scalar, y)
#endif
DECLARE_STEP

#if ADD || CHAIN
#define LOADS_AHEAD 1

/* A coefficient may be zero only on the device, and must still discard a NaN. */
#define UNLESS_ZERO(a, old) (DEVICE_COEFFICIENTS && is_zero(a) ? ZERO : (old))

INLINE void load_ahead(step_t *s, index_t i)
{
    s->old_y = ADD ? AT(y, i) : ZERO;
    s->old_z = READS_Z ? AT(z, i) : ZERO;
}
#endif

INLINE void row(step_t *s, index_t i)
{
    scalar y = s->product;
#if SHIFT
    y -= mul(s->gamma, s->own);
#endif
#if SCALE
    y = mul(s->alpha, y);
#endif
#if ADD
    y = mul_add(s->beta, UNLESS_ZERO(s->beta, s->old_y), y);
#endif
    AT(y, i) = y;
#if CHAIN
    AT(z, i) = mul_add(s->eta, y, mul(s->delta, UNLESS_ZERO(s->delta, s->old_z)));
#endif
#if DOT_YY
    SUM(0, from_real(abs_squared(y)));
#endif
#if DOT_XY
    SUM(DOT_YY, conj_mul(s->own, y));
#endif
#if DOT_XX
    SUM(SUMS - 1, from_real(abs_squared(s->own)));
#endif
}

INLINE void finish(step_t *s)
{
#if DOT_YY
    AT(yy, 0) = s->sum[0];
#endif
#if DOT_XY
    AT(xy, 0) = s->sum[DOT_YY];
#endif
#if DOT_XX
    AT(xx, 0) = s->sum[SUMS - 1];
#endif
}
