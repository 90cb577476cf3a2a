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

#if IS_CPU && CHUNK_ROWS > 1 && CHUNK_ROWS * WIDTH <= 32
#define ROWS_TOGETHER CHUNK_ROWS

/* Cells follow the slots, plane by plane. */
#define ROW_IN_CHUNK(nth) ((nth) % SLOT_STEP * PLANES + (nth) / SLOT_STEP)
#define SLOT_OF(nth) (slot + (nth) / SLOT_STEP * (index_t)m->plane_size + (nth) % SLOT_STEP)

/* One load fetches four short columns, as loads are what a CPU runs out of. */
INLINE index_t column_in_chunk(run r, index_t k, uint nth)
{
#if SHORT_COLUMNS && BLOCK == 1 && CHUNK % 4 == 0 && defined(__ENDIAN_LITTLE__)
    return ((global const ulong *)(r.columns + k * CHUNK))[nth / 4] >> nth % 4 * 16 & USHRT_MAX;
#else
    return r.columns[k * CHUNK + nth / BLOCK];
#endif
}

/* The rows of a small chunk go side by side. */
INLINE void multiply_rows(const matrix *m, step_t *steps, index_t first, index_t count,
                          scalar products[][WIDTH])
{
    DECLARE_CELLS;
    run r = run_of(m, first);
#pragma nounroll
    for (index_t k = 0; k < r.length; k++)
#if BLOCK <= 8
#pragma unroll
#endif
        for (uint c = 0; c < BLOCK; c++) {
            index_t slot = r.first_slot + (k * BLOCK + c) * SLOT_STEP;
            FOR_UNROLLED(nth, ROWS_TOGETHER)
                if (PLANES == 1 && (c * SLOT_STEP + nth) * sizeof *m->slots % 64 == 0)
                    FETCH_AHEAD(m->slots + slot + nth, 2048);
            ADD_TO_CELLS(SLOT_VALUE(m, SLOT_OF(nth)), r.base * BLOCK + c,
                         column_in_chunk(r, k, ROW_IN_CHUNK(nth)) * BLOCK);
        }
    FOR_UNROLLED(cell, CELLS)
        products[ROW_IN_CHUNK(cell / WIDTH)][cell % WIDTH] = cell_total(cells, cell);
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
