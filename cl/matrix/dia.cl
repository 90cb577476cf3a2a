/* DIAGONALS stored diagonals, `stride` slots apart and indexed by row. With MIRROR they are the
 * upper ones and serve for the lower ones too, conjugated if it is 2. */

#define MATRIX_FIELDS(F)           \
    VALUE_FIELDS(F)                \
    F(ARRAY, int, offsets)         \
    F(VALUE, int4, offsets_0)      \
    F(VALUE, int4, offsets_4)      \
    F(VALUE, int4, offsets_8)      \
    F(VALUE, int4, offsets_12)     \
    F(VALUE, uint, first_stored)   \
    F(VALUE, uint, stride)         \
    F(VALUE, uint, cols)           \
    F(VALUE, uint, interior_begin) \
    F(VALUE, uint, interior_end)
DECLARE_MATRIX

#define INTERIOR_BEGIN m->interior_begin
#define INTERIOR_END m->interior_end

#define UNROLLS \
    (LANES == 1 && (IS_CPU ? DIAGONALS * (MIRROR ? 2 : 1) <= 10 : DIAGONALS * WIDTH <= 32))

INLINE int offset_of(const matrix *m, int d)
{
#ifdef NSPLINE
    const int width = 2 * ORDER + 1, pair = d + (width * width - DIAGONALS);
    return (pair / width - ORDER) * NSPLINE + pair % width - ORDER;
#else
    if (!UNROLLS || DIAGONALS > 16)
        return m->offsets[m->first_stored + d];
    /* Arguments are at hand at once, where a load would hold up the loads that need it. */
    int4 four = d < 4 ? m->offsets_0 : d < 8 ? m->offsets_4 : d < 12 ? m->offsets_8 : m->offsets_12;
    return d % 4 == 0 ? four.x : d % 4 == 1 ? four.y : d % 4 == 2 ? four.z : four.w;
#endif
}

INLINE index_t row_of(const matrix *m, index_t position)
{
    return position;
}

INLINE void add_diagonal(const matrix *m, step_t *steps, index_t i, uint d, long offset,
                         bool mirrored, bool interior, bool guards, scalar *product)
{
    index_t j = mirrored ? i - (index_t)offset : i + (index_t)offset;
    /* Slots outside the matrix hold zeros, as does the last row's slot of an upper diagonal. */
    index_t last = (index_t)m->cols - 1;
    j = !interior && j > last ? last : j;
    ENTRY entry = SLOT_VALUE(m, (index_t)d * m->stride + (mirrored ? j : i));
    if (mirrored && MIRROR == 2)
        entry = MAKE(ENTRY, RE(ENTRY, entry), -IM(ENTRY, entry));
    add_entry(steps, entry, j, guards, product);
}

INLINE void add_row(const matrix *m, step_t *steps, index_t i, uint lane, bool interior,
                    scalar *product)
{
    const uint first = MIRROR && HAS_MAIN;
    lane = LANES > 1 ? lane : 0; /* keeps the count of the loop a constant */
    if (first && lane == 0)
        add_diagonal(m, steps, i, 0, 0, false, true, true, product);
#if UNROLLS
#pragma unroll
#elif IS_CPU
#pragma nounroll
#else
#pragma unroll 4
#endif
    for (uint d = first + lane; d < DIAGONALS; d += LANES) {
        add_diagonal(m, steps, i, d, offset_of(m, d), false, interior, true, product);
        if (MIRROR)
            add_diagonal(m, steps, i, d, offset_of(m, d), true, interior, true, product);
    }
}

/* A CPU's compiler vectorises over rows only if it can unroll the diagonals. */
#if IS_CPU && !UNROLLS
#define ROWS_TOGETHER (WIDTH > 1 ? 4 : COMPLEX ? 8 : 16)

INLINE void multiply_rows(const matrix *m, step_t *steps, index_t first, index_t count,
                          scalar products[][WIDTH])
{
    scalar sums[ROWS_TOGETHER][WIDTH] = {0};
    bool interior =
        count == ROWS_TOGETHER && first >= INTERIOR_BEGIN && first + count <= INTERIOR_END;
#pragma nounroll
    for (uint d = 0; interior && d < DIAGONALS; d++) {
        long offset = offset_of(m, d);
        FOR_UNROLLED(line, (ROWS_TOGETHER * sizeof *m->slots + 63) / 64)
            FETCH_AHEAD(m->slots + (index_t)d * m->stride + first, 256 + 64 * line);
        FOR_UNROLLED(i, ROWS_TOGETHER)
            add_diagonal(m, steps, first + i, d, offset, false, true, false, sums[i]);
        if (MIRROR && offset)
            FOR_UNROLLED(i, ROWS_TOGETHER)
                add_diagonal(m, steps, first + i, d, offset, true, true, false, sums[i]);
    }
    FOR_UNROLLED(i, ROWS_TOGETHER)
        EACH_COLUMN(w)
            products[i][w] = sums[i][w];
#pragma nounroll
    for (index_t i = 0; !interior && i < count; i++)
        add_row(m, steps, first + i, 0, false, products[i]);
}
#endif
