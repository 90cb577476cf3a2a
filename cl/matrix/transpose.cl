/* Transposing on a CPU. Each group has a run of the rows, and `cols` of the counts. */

KERNEL void count_columns(uint rows, uint cols, global const uint *restrict row_start,
                          global const uint *restrict col, global uint *restrict counts)
{
    counts += (size_t)GROUP * cols;
    for (uint j = 0; j < cols; j++)
        counts[j] = 0;
    FOR_EACH_ENTRY(k, row_start[RUN_START(rows, GROUP)], row_start[RUN_START(rows, GROUP + 1)], 1)
        counts[col[k]]++;
}

/* Each count becomes the sum of those of earlier groups. */
KERNEL void add_counts(uint cols, uint groups, global uint *restrict counts,
                       global uint *restrict total)
{
    size_t first = RUN_START(cols, GROUP), end = RUN_START(cols, GROUP + 1);
    for (size_t j = first; j < end; j++)
        total[j] = 0;
    for (uint g = 0; g < groups; g++, counts += cols)
        for (size_t j = first; j < end; j++) {
            uint own = counts[j];
            counts[j] = total[j];
            total[j] += own;
        }
}

KERNEL void place_transposed(uint rows, uint cols, uint conjugated,
                             global const uint *restrict row_start, global const uint *restrict col,
                             global const scalar *restrict values, global uint *restrict counts,
                             global const uint *restrict t_start, global uint *restrict t_col,
                             global scalar *restrict t_values)
{
    counts += (size_t)GROUP * cols;
    FOR_EACH(i, rows)
        FOR_EACH_ENTRY(k, row_start[i], row_start[i + 1], 1) {
            uint place = t_start[col[k]] + counts[col[k]]++;
            t_col[place] = i;
            t_values[place] = conjugated ? conjugate(values[k]) : values[k];
        }
}
