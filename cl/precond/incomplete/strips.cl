/* Arithmetic on blocks, for all ways to eliminate. */

/* A strip is the rows of a block that are in registers together: all of a small one. */
#define STRIP_ROWS (SMALL_BLOCK ? BLOCK_SIZE : 1)
#define STRIP (STRIP_ROWS * BLOCK_SIZE)
#if SMALL_BLOCK
#define EACH_IN_STRIP(k) FOR_UNROLLED(k, STRIP)
#else
#define EACH_IN_STRIP(k) for (uint k = 0; k < STRIP; k++)
#endif

INLINE void load_strip(scalar *strip, global const scalar *from)
{
    EACH_IN_STRIP(k)
        strip[k] = from[k];
}

INLINE void store_strip(global scalar *to, const scalar *strip)
{
    EACH_IN_STRIP(k)
        to[k] = strip[k];
}

/* sum += sign strip block */
INLINE void add_product(scalar *sum, real sign, const scalar *strip,
                        OPERAND_SPACE const scalar *block)
{
    EACH_IN_STRIP(k) {
        uint c = k % BLOCK_SIZE;
        EACH_IN_BLOCK(m)
            sum[k] = mul_add(sign * strip[k - c + m], block[m * BLOCK_SIZE + c], sum[k]);
    }
}

/* Inverts in place. A singular pivot leaves NaN, which check_pivots() reports. */
INLINE void invert_pivot(BLOCK_SPACE scalar *pivot)
{
    if (!invert_block(pivot))
        pivot[0] = from_real(NAN);
}
