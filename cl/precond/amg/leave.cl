/* y = x + change, the end of a cycle of the type SOURCE whose last sweep is no product. With
 * WIDENS, y gets back the scale that enter.cl took out. */

#define FIELDS(F)         \
    F(IN, SOURCE, x)      \
    F(IN, SOURCE, change) \
    F(OUT, scalar, y)     \
    F(IN, scalar, scale)  \
    F(VALUE, real, gain)
DECLARE_STEP

INLINE void row(step_t *s, index_t i)
{
    SOURCE sum = AT(x, i) + AT(change, i);
    scalar y = CAST(SCALAR, SOURCE, sum);
    AT(y, i) = WIDENS ? y * s->gain * real_part(*s->scale) : y;
}
