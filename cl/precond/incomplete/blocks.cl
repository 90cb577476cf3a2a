/* What the kernels on the values of the factors share. */

#define AREA (BLOCK_SIZE * BLOCK_SIZE)
#define SMALL_BLOCK (BLOCK_SIZE <= 4)
#if SMALL_BLOCK
#define OPERAND_SPACE
#else
#define OPERAND_SPACE global
#endif
#define INVERTS_PRIVATELY (BLOCK_SIZE <= 16)
#if !INVERTS_PRIVATELY
#define BLOCK_SPACE global /* for block_inverse.cl */
#endif

/* What is done to a block as it is read. */
#define FORM_MIRRORED 1   /* the upper half of a diagonal block follows from its lower half */
#define FORM_CONJUGATED 2 /* mirroring conjugates */
#define FORM_LOWER 4      /* diagonal blocks lose their upper half */
#define FORM_UPPER 8
#define FORM_UNIT 16

INLINE scalar mirror_of(scalar a, uint form)
{
    return form & FORM_CONJUGATED ? conjugate(a) : a;
}

/* With WAITS, a value that other groups wait for starts with every bit set. It then announces
 * itself, and needs neither a flag nor a fence. */
#if IS_DOUBLE(SCALAR)
#define BITS as_long
#else
#define BITS as_int
#endif

INLINE scalar look_at(global const scalar *w, uint at)
{
    volatile global const real *parts = (volatile global const real *)(w + at);
    return MAKE(SCALAR, parts[0], COMPLEX ? parts[1] : 0);
}

INLINE bool is_set(scalar value)
{
    return BITS(real_part(value)) != -1 && BITS(imag_part(value)) != -1;
}

INLINE scalar fetch(global const scalar *w, uint at, bool *arrived)
{
#if WAITS
    scalar value = look_at(w, at);
    *arrived &= is_set(value);
    return value;
#else
    return w[at];
#endif
}

INLINE void publish(global scalar *w, uint at, scalar value)
{
#if WAITS
    volatile global real *parts = (volatile global real *)(w + at);
    parts[0] = BITS(real_part(value)) == -1 ? NAN : real_part(value);
    if (COMPLEX)
        parts[1] = BITS(imag_part(value)) == -1 ? NAN : imag_part(value);
#else
    w[at] = value;
#endif
}
