/* y = op(y, x), entry by entry or through indices. MERGE is a kryla_merge. The host defines one of
 * DIRECT, IN_PLACE, GATHERS (with BLOCK_SIZE), SCATTERS and SCATTERS_REPEATS. */

#define FIELDS(F)          \
    F(IN, scalar, x)       \
    F(OUT, scalar, y)      \
    F(ARRAY, uint, index)  \
    F(ARRAY, uint, start)  \
    F(ARRAY, uint, member) \
    F(VALUE, uint, by_target)
#define STORES_LAST (!SCATTERS_REPEATS)
DECLARE_STEP

INLINE scalar merge(scalar y, scalar x)
{
    switch (MERGE) {
    case 0:
        return x;
    case 1:
        return y + x;
    case 2:
        return y - x;
    case 3:
        return mul(y, x);
    case 4:
        return divide(y, x);
    case 5:
        return real_part(y) > real_part(x) || isnan(real_part(y)) ? y : x;
    default:
        return real_part(y) < real_part(x) || isnan(real_part(y)) ? y : x;
    }
}

#define OLD(i) (MERGE ? AT(y, i) : ZERO)

#if !SCATTERS_REPEATS
#if SCATTERS
#define TARGET(i) s->index[i]
#else
#define TARGET(i) (i)
#endif

INLINE scalar compute(step_t *s, index_t i)
{
#if IN_PLACE
    scalar x = AT(y, i);
#elif GATHERS
    scalar x = AT(x, s->index[i / BLOCK_SIZE] * BLOCK_SIZE + i % BLOCK_SIZE);
#else
    scalar x = AT(x, i);
#endif
    return merge(OLD(TARGET(i)), x);
}

INLINE void store(step_t *s, index_t i, scalar y)
{
    AT(y, TARGET(i)) = y;
}

INLINE void row(step_t *s, index_t i)
{
    store(s, i, compute(s, i));
}
#else
INLINE void row(step_t *s, index_t i)
{
    /* One work-item does all that goes to a target, in order. The pass runs over the targets or
     * over the sorted list, whichever is shorter. */
    uint target = s->by_target ? i : s->index[s->member[i]];
    uint begin = s->start[target], end = s->start[target + 1];
    if (begin == end || (!s->by_target && i != begin))
        return;
    scalar y = OLD(target);
#pragma clang loop vectorize(disable) /* Intel's CPU compiler would regroup the sum */
    for (uint k = MERGE ? begin : end - 1; k < end; k++)
        y = merge(y, AT(x, s->member[k]));
    AT(y, target) = y;
}
#endif
