/* SELL-C-sigma over blocks of size BLOCK, which is also BSR, for runs.cl. A chunk has CHUNK block
 * rows, and a work-item takes one scalar row of it, so neighbours read neighbouring slots.
 * Rows are dealt out in turn to PLANES arrays of slots, which a CPU reads faster than one. */

#if SHORT_COLUMNS
#define COLUMN ushort
#else
#define COLUMN uint
#endif

#define MATRIX_FIELDS(F)        \
    VALUE_FIELDS(F)             \
    F(ARRAY, uint, chunk_start) \
    F(ARRAY, uint, chunk_base)  \
    F(ARRAY, COLUMN, columns)   \
    F(ARRAY, uint, row_at)      \
    F(VALUE, uint, plane_size)
DECLARE_MATRIX

#define COLUMN_STEP CHUNK
#define CHUNK_ROWS (CHUNK * BLOCK)
#define SLOT_STEP (CHUNK_ROWS / PLANES)
DECLARE_RUN

INLINE index_t row_of(const matrix *m, index_t position)
{
    return SORTED ? m->row_at[position / BLOCK] * BLOCK + position % BLOCK : position;
}

INLINE run run_of(const matrix *m, index_t position)
{
    index_t chunk = position / CHUNK_ROWS, place = position % CHUNK_ROWS;
#if FIXED_LENGTH /* every chunk is this wide, which saves a dependent load */
    index_t begin = chunk * FIXED_LENGTH, length = FIXED_LENGTH;
#else
    index_t begin = m->chunk_start[chunk], length = m->chunk_start[chunk + 1] - begin;
#endif
    return (run){m->columns + (begin * CHUNK + place / BLOCK),
                 place % PLANES * m->plane_size + begin * BLOCK * SLOT_STEP + place / PLANES,
                 length, SHORT_COLUMNS ? m->chunk_base[chunk] : 0};
}
