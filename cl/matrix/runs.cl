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

#if !IS_DOUBLE(SCALAR) && !COMPLEX && WIDTH == 1 && !CHUNK && !CODED && !SEGMENTS
#define IN_FOURS 1

INLINE float4 four_terms(const matrix *m, step_t *s, run r, long k)
{
    global const ENTRY *entries = m->slots + r.first_slot + k;
    global const COLUMN *j = r.columns + k;
    return (float4)(entries[0], entries[1], entries[2], entries[3]) *
           (float4)(GATHER(j[0]), GATHER(j[1]), GATHER(j[2]), GATHER(j[3]));
}

/* Most rows of a prolongator then need no loop, whose end a CPU would mispredict. The last four
 * reach back into earlier rows, so four entries must come before the run. */
INLINE float sum_in_fours(const matrix *m, step_t *s, run r)
{
    float4 sum = 0;
    long k = (long)r.length - 4;
#pragma nounroll
    for (; k > 0; k -= 4)
        sum += four_terms(m, s, r, k);
    sum += as_float4(as_int4(four_terms(m, s, r, k)) & ((int4)(0, 1, 2, 3) >= (int)-k));
    return (sum.x + sum.z) + (sum.y + sum.w);
}
#endif

INLINE void multiply_rows(const matrix *m, step_t *steps, index_t first, index_t count,
                          scalar products[][WIDTH])
{
#pragma nounroll
    for (index_t i = 0; i < count; i++) {
        scalar sums[WIDTH] = {0};
        run r = run_of(m, first + i);
        FETCH_AHEAD(m->slots + r.first_slot, 2048);
#if IN_FOURS
        if (r.first_slot >= 4) {
            products[i][0] = sum_in_fours(m, steps, r);
            continue;
        }
#endif
        add_run(m, steps, r, 0, false, sums);
        EACH_COLUMN(w)
            products[i][w] = sums[w];
    }
}
#endif
