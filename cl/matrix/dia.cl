/* DIAGONALS stored diagonals, `stride` slots apart and indexed by row. With MIRROR they are the
 * upper ones and serve for the lower ones too, conjugated if it is 2. With STENCIL_WIDTH
 * a row has one slot, the code of that many entries in the table. */

/* The first 32 offsets are also arguments. */
#define EACH_QUAD(F, G) G(F, 0) G(F, 1) G(F, 2) G(F, 3) G(F, 4) G(F, 5) G(F, 6) G(F, 7)
#define OFFSET_FIELD(F, k) F(VALUE, int4, offsets_##k)
#define IF_QUAD(wanted, k) wanted == k ? m->offsets_##k:

#define MATRIX_FIELDS(F)           \
    VALUE_FIELDS(F)                \
    F(ARRAY, int, offsets)         \
    EACH_QUAD(F, OFFSET_FIELD)     \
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
    if (!UNROLLS)
        return m->offsets[m->first_stored + d];
    /* Arguments are at hand at once, where a load would hold up the loads that need it. */
    int4 four = EACH_QUAD(d / 4, IF_QUAD)(int4) 0;
    return d % 4 == 0 ? four.x : d % 4 == 1 ? four.y : d % 4 == 2 ? four.z : four.w;
#endif
}

INLINE index_t row_of(const matrix *m, index_t position)
{
    return position;
}

#if STENCIL_WIDTH
typedef struct __attribute__((aligned(16))) {
    ENTRY entries[STENCIL_WIDTH];
} stencil;
#endif

/* Of row i, which is at column j on diagonal d. */
INLINE ENTRY entry_at(const matrix *m, uint d, index_t i, index_t j, bool mirrored)
{
#if STENCIL_WIDTH
    return ((global const stencil *)m->table)[m->slots[i]].entries[d];
#else
    ENTRY entry = SLOT_VALUE(m, (index_t)d * m->stride + (mirrored ? j : i));
    return mirrored && MIRROR == 2 ? MAKE(ENTRY, RE(ENTRY, entry), -IM(ENTRY, entry)) : entry;
#endif
}

INLINE void add_diagonal(const matrix *m, step_t *steps, index_t i, uint d, long offset,
                         bool mirrored, bool interior, bool guards, scalar *product)
{
    index_t j = mirrored ? i - (index_t)offset : i + (index_t)offset;
    /* Slots outside the matrix hold zeros, as does the last row's slot of an upper diagonal. */
    index_t last = (index_t)m->cols - 1;
    j = !interior && j > last ? last : j;
    add_entry(steps, entry_at(m, d, i, j, mirrored), j, guards, product);
}

INLINE void add_diagonals(const matrix *m, step_t *steps, index_t i, uint lane, bool interior,
                          bool guards, scalar *product)
{
    const uint first = MIRROR && HAS_MAIN;
    lane = LANES > 1 ? lane : 0; /* keeps the count of the loop a constant */
    if (first && lane == 0)
        add_diagonal(m, steps, i, 0, 0, false, true, guards, product);
#if UNROLLS
#pragma unroll
#elif IS_CPU
#pragma nounroll
#else
#pragma unroll 4
#endif
    for (uint d = first + lane; d < DIAGONALS; d += LANES) {
        add_diagonal(m, steps, i, d, offset_of(m, d), false, interior, guards, product);
        if (MIRROR)
            add_diagonal(m, steps, i, d, offset_of(m, d), true, interior, guards, product);
    }
}

INLINE void add_row(const matrix *m, step_t *steps, index_t i, uint lane, bool interior,
                    scalar *product)
{
    add_diagonals(m, steps, i, lane, interior, true, product);
}

/* Of the interior. A zero entry times an infinite x gives NaN here. */
INLINE void add_unguarded_row(const matrix *m, step_t *steps, index_t i, scalar *product)
{
    add_diagonals(m, steps, i, 0, true, false, product);
}

#define IN_TILES (STENCIL_WIDTH && UNROLL > 1)

/* A CPU's compiler vectorises over rows only if it can unroll diagonals of plain real values. */
#if IS_CPU && (!UNROLLS || STENCIL_WIDTH || COMPLEX)
#define ROWS_TOGETHER (WIDTH > 1 ? 4 : COMPLEX ? 8 : 32)

/* With stencils, all rows are first taken to have that of one near the middle. The very
 * middle is often on the edge of a grid. */
#define MODEL_ROW(nth) (first + (STENCIL_WIDTH ? ROWS_TOGETHER * 3 / 8 + 1 : (nth)))

/* Whether row i, or any of the `count` from there, has another. */
INLINE bool is_unusual(const matrix *m, index_t first, index_t i, const uint count)
{
    uchar differences = 0;
#if STENCIL_WIDTH
    FOR_UNROLLED(k, count)
        differences |= m->slots[i + k] ^ m->slots[MODEL_ROW(0)];
#endif
    return differences;
}

/* False if a diagonal ends within these rows. */
INLINE bool add_whole_diagonals(const matrix *m, step_t *steps, index_t first, cell_sums *cells)
{
    bool are_whole = true;
#if UNROLLS
#pragma unroll
#else
#pragma nounroll
#endif
    for (uint d = 0; d < DIAGONALS; d++) {
        long offset = offset_of(m, d);
        FOR_UNROLLED(line, STENCIL_WIDTH ? 0 : (ROWS_TOGETHER * sizeof *m->slots + 63) / 64)
            FETCH_AHEAD(m->slots + (index_t)d * m->stride + first, 256 + 64 * line);
        FOR_UNROLLED(mirrored, MIRROR ? 2 : 1) {
            long j = mirrored ? (long)first - offset : (long)first + offset;
            if (mirrored && !offset)
                continue;
            if (j < 0 || j + ROWS_TOGETHER > m->cols)
                are_whole &= j + ROWS_TOGETHER <= 0 || j >= m->cols;
            else
                ADD_TO_CELLS(entry_at(m, d, MODEL_ROW(nth), j + nth, mirrored), j, nth);
        }
    }
    return are_whole;
}

INLINE void multiply_rows(const matrix *m, step_t *steps, index_t first, index_t count,
                          scalar products[][WIDTH])
{
    const uint together = ROWS_TOGETHER < 8 ? ROWS_TOGETHER : 8; /* rows tested at once */
    DECLARE_CELLS;
    bool is_ragged = count < ROWS_TOGETHER || !add_whole_diagonals(m, steps, first, cells);
    FOR_UNROLLED(cell, CELLS)
        products[cell / WIDTH][cell % WIDTH] = cell_total(cells, cell);
#pragma nounroll
    for (index_t k = 0; k < count; k++) {
        index_t i = first + k;
        if (!is_ragged && k % together == 0 && !is_unusual(m, first, i, together)) {
            k += together - 1;
        } else if (is_ragged || is_unusual(m, first, i, 1)) {
            scalar sums[WIDTH] = {0};
            if (STENCIL_WIDTH && i >= INTERIOR_BEGIN && i < INTERIOR_END)
                add_unguarded_row(m, steps, i, sums);
            else
                add_row(m, steps, i, 0, false, sums);
            EACH_COLUMN(w)
                products[k][w] = sums[w];
        }
    }
}
#endif
