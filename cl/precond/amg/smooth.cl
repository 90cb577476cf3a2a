/* For a CPU: the prolongator S T in one pass, with row_sums.cl. S and T are those of filter_rows
 * and fill_tentative in aggregation.cl. */

KERNEL void smooth_aggregates(RESULT, global const uint *restrict row_start,
                              global const uint *restrict col, global const scalar *restrict values,
                              real threshold, real damping, global const real *restrict strongest,
                              global const uint *restrict aggregate)
{
    scalar factor = ONE;
    for (row_sum c = BEGIN_ROWS; c.row < c.end_row; end_row(&c, factor)) {
        uint i = c.row, own = aggregate[i];
        if (own == NONE)
            continue;
        real least = threshold * strongest[i], norm = 0;
        scalar turn = strongest[i] > 0 ? turn_of(ENTRY_AT(i, i)) : ZERO;
        scalar diagonal = ZERO, inside = ZERO;
        for (size_t k = row_start[i], end = row_start[i + 1]; k < end; k++) {
            scalar value = values[k];
            real pull = pull_of(value, turn);
            uint j = col[k];
            if (!((pull > 0) & (pull >= least)) || strongest[j] == HUB) {
                diagonal += value;
                continue;
            }
            norm += magnitude(value);
            if (aggregate[j] == own)
                inside += value;
            else if (aggregate[j] != NONE)
                add_term(&c, aggregate[j], value);
        }
        /* The row is scaled as it is stored, so the 1 of S enters as 1 / factor. */
        scalar inverse = conjugate(turn) * ((norm + magnitude(diagonal)) / -damping);
        factor = norm > 0 ? divide(ONE, inverse) : ONE;
        add_term(&c, own, norm > 0 ? inverse + diagonal + inside : ONE);
    }
}

/* Replaces each root by the number of its aggregate. */
KERNEL void number_aggregates(uint n, global const uint *restrict number,
                              global uint *restrict root)
{
    FOR_EACH(i, n)
        root[i] = root[i] == NONE ? NONE : number[root[i]];
}
