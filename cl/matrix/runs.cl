/* add_row() for formats that keep a row as a run of blocks, each with its column. The format gives
 * run_of(), BLOCK, the type COLUMN, and the distances COLUMN_STEP and SLOT_STEP within a run. */

#define PART (BLOCK <= 8 ? BLOCK : 1) /* entries of a block that are loaded together */

/* A batch has all its loads in flight at once. */
INLINE void add_run(const matrix *m, step_t *steps, run r, uint lane, bool guards, scalar *product)
{
#pragma nounroll
    for (index_t first = lane; first < r.length; first += BATCH * LANES) {
#define K(b) ((size_t)first + (b)*LANES)
#define INSIDE(b) ((b) == 0 || first + (b)*LANES < r.length)
        index_t j[BATCH];
        FOR_UNROLLED(b, BATCH)
            j[b] = INSIDE(b) ? STREAM(COLUMN, r.columns + K(b) * COLUMN_STEP) : 0;
#pragma nounroll
        for (uint part = 0; part < BLOCK; part += PART) {
            ENTRY entries[BATCH][PART];
            FOR_UNROLLED(b, BATCH)
                FOR_UNROLLED(c, PART) {
                    size_t slot = r.first_slot + (K(b) * BLOCK + part + c) * SLOT_STEP;
                    entries[b][c] = INSIDE(b) ? STREAMED_VALUE(m, slot) : NO_ENTRY;
                }
            FOR_UNROLLED(b, BATCH)
                FOR_UNROLLED(c, PART)
                    add_entry(steps, entries[b][c], (r.base + j[b]) * BLOCK + part + c, guards,
                              product);
        }
    }
}

INLINE void add_row(const matrix *m, step_t *steps, index_t position, uint lane, bool interior,
                    scalar *product)
{
    add_run(m, steps, run_of(m, position), lane, true, product);
}

#if IS_CPU && SLOT_STEP > 1 && SLOT_STEP * WIDTH <= 32
#define ROWS_TOGETHER SLOT_STEP

/* The rows of a small chunk go side by side, with their sums in registers. */
INLINE void multiply_rows(const matrix *m, step_t *steps, index_t first, index_t count,
                          scalar products[][WIDTH])
{
    scalar sums[ROWS_TOGETHER][WIDTH] = {0};
    run r = run_of(m, first);
#pragma nounroll
    for (index_t k = 0; k < r.length; k++)
#if BLOCK <= 8
#pragma unroll
#endif
        for (uint c = 0; c < BLOCK; c++) {
            index_t slot = r.first_slot + (k * BLOCK + c) * SLOT_STEP;
            FOR_UNROLLED(i, ROWS_TOGETHER) {
                if ((c * SLOT_STEP + i) * sizeof *m->slots % 64 == 0)
                    FETCH_AHEAD(m->slots + slot + i, 2048);
                add_entry(steps, SLOT_VALUE(m, slot + i),
                          (r.base + r.columns[k * COLUMN_STEP + i / BLOCK]) * BLOCK + c, false,
                          sums[i]);
            }
        }
    FOR_UNROLLED(i, ROWS_TOGETHER)
        EACH_COLUMN(w)
            products[i][w] = sums[i][w];
}
#elif IS_CPU
#define ROWS_TOGETHER 16

INLINE void multiply_rows(const matrix *m, step_t *steps, index_t first, index_t count,
                          scalar products[][WIDTH])
{
#pragma nounroll
    for (index_t i = 0; i < count; i++) {
        scalar sums[WIDTH] = {0};
        run r = run_of(m, first + i);
        FETCH_AHEAD(m->slots + r.first_slot, 2048);
        add_run(m, steps, r, 0, false, sums);
        EACH_COLUMN(w)
            products[i][w] = sums[w];
    }
}
#endif
