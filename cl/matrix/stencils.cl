/* Finds the distinct rows of a matrix of diagonals. They are numbered by their places in a hash
 * table of row numbers plus 1, which is followed by their count. */

#define ROWS                                                                \
    global const uint *restrict row_start, global const uint *restrict col, \
        global const scalar *restrict values

INLINE bool is_same_row(uint i, uint other, ROWS)
{
    uint own = row_start[i], theirs = row_start[other], length = row_start[i + 1] - own;
    if (length != row_start[other + 1] - theirs)
        return false;
    bool same = true;
#if !IS_CPU /* the loads of a batch share their cache lines */
#pragma unroll 8
#endif
    for (uint k = 0; k < length; k++)
        same &= (col[own + k] - i == col[theirs + k] - other) &
                is_same(values[own + k], values[theirs + k]);
    return same;
}

INLINE uint hash_of_row(uint i, ROWS)
{
    uint hash = 0;
    for (uint k = row_start[i]; k < row_start[i + 1]; k++)
        hash = (hash + hash_of(values[k]) + 1021 * (col[k] - i)) * 0x9E3779B1u;
    return hash >> 24;
}

/* Tries the stencil `guess` first, unless that is CODES. CODES if there are more than `most`. */
INLINE uint stencil_of_row(uint i, uint guess, uint most, ROWS, global uint *holders,
                           global scalar *table, const layout *l)
{
    uint place = guess;
    for (uint tries = guess == CODES; tries <= CODES && peek(&holders[CODES]) <= most; tries++) {
        if (tries)
            place = tries == 1 ? hash_of_row(i, row_start, col, values) : (place + 1) % CODES;
        uint holder = peek(&holders[place]);
        if (!holder && !(holder = atomic_cmpxchg(&holders[place], 0, i + 1))) {
            atomic_inc(&holders[CODES]);
#pragma nounroll
            for (uint k = row_start[i]; k < row_start[i + 1]; k++)
                table[slot_in_table(l, place, k - row_start[i], i, col[k])] = values[k];
            return place;
        }
        if (is_same_row(i, holder - 1, row_start, col, values))
            return place;
    }
    return CODES;
}

KERNEL void find_stencils(uint rows, uint row_step, uint most, ROWS, global uint *holders,
                          global uchar *restrict stencil_of, global scalar *table,
                          LAYOUT_PARAMETERS)
{
    layout l = LAYOUT;
    uint latest = CODES; /* a row mostly has the stencil of the work-item's last */
    FOR_EACH(sample, (rows + row_step - 1) / row_step) {
        uint i = sample * row_step;
        latest = stencil_of_row(i, latest, most, row_start, col, values, holders, table, &l);
        if (latest == CODES)
            return;
        stencil_of[i] = (uchar)latest;
    }
}
