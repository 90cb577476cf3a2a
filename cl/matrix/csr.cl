/* Compressed rows, for runs.cl. With SEGMENTS they are the pieces of another format's long rows. */

#define MATRIX_FIELDS(F)                      \
    VALUE_FIELDS(F) F(ARRAY, uint, row_start) \
    F(ARRAY, uint, col)                       \
    F(VALUE, uint, longest_short)
DECLARE_MATRIX

#define COLUMN uint
#define BLOCK 1
#define COLUMN_STEP 1
#define SLOT_STEP 1
DECLARE_RUN

INLINE index_t row_of(const matrix *m, index_t position)
{
    return position;
}

INLINE run run_of(const matrix *m, index_t i)
{
#if SEGMENTS
    uint4 segment = vload4(i, m->row_start);
    return (run){m->col + segment.x, segment.z, segment.y, 0};
#else
    uint first = m->row_start[i], length = m->row_start[i + 1] - first;
    return (run){m->col + first, first, LONG_ROWS && length > m->longest_short ? 0 : length, 0};
#endif
}
