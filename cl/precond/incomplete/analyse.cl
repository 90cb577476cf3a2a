/* Listing the blocks of A by rows of the factors. Each list is made by two launches of one kernel:
 * without `keys` it counts; with them `next` holds the starts, and it fills. */

INLINE void append(global uint *next, uint run, global ulong *keys, uint high, uint low)
{
    uint place = atomic_inc(&next[run]);
    if (keys)
        keys[place] = upsample(high, low);
}

INLINE bool is_taken(uint take, uint i, uint j)
{
    return j != i && take & (j < i ? TAKE_LOWER : TAKE_UPPER);
}

/* The position of the first entry of block (i, j), or NONE. */
INLINE uint find_block(global const uint *row_start, global const uint *col, uint block, uint i,
                       uint j)
{
    uint end = row_start[i * block + 1], k = lower_bound(col, row_start[i * block], end, j * block);
    return k < end && col[k] == j * block ? k : NONE;
}

#define FOR_EACH_BLOCK(k, i) \
    for (uint k = row_start[(i)*block], k##_end = row_start[(i)*block + 1]; k < k##_end; k += block)

/* Earlier rows that share a block with each row, in either triangle. One order then serves the
 * forward solve and, reversed, the backward one. */
KERNEL void list_neighbours(uint rows, uint block, uint take, global const uint *restrict row_start,
                            global const uint *restrict col, global uint *next,
                            global ulong *restrict keys)
{
    FOR_EACH(i, rows) {
        FOR_EACH_BLOCK(k, i) {
            uint j = col[k] / block;
            if (is_taken(take, i, j) &&
                (j < i || !(take & TAKE_LOWER) || find_block(row_start, col, block, j, i) == NONE))
                append(next, max(i, j), keys, min(i, j), 0);
        }
    }
}

/* Run 0 stands for the diagonal blocks, so the runs of L and U follow them. */
KERNEL void list_entries(uint rows, uint block, uint take, global const uint *restrict row_start,
                         global const uint *restrict col, global const uint *restrict position,
                         global uint *next, global ulong *restrict keys)
{
    FOR_EACH(i, rows) {
        uint p = position ? position[i] : i;
        if (i == 0)
            next[0] = rows;
        FOR_EACH_BLOCK(k, i) {
            uint j = col[k] / block, q = position ? position[j] : j;
            if (!is_taken(take, i, j))
                continue;
            append(next, 1 + (q < p ? p : rows + p), keys, q, k);
            if (take & TAKE_MIRRORED)
                append(next, 1 + (p < q ? q : rows + q), keys, p, k | FLAG);
        }
    }
}

/* Shell's sort needs no sizes from the host, and the keys are nearly in order. */
INLINE void sort_keys(global ulong *keys, uint count)
{
    uint gap = 1;
    while (gap < count / 3)
        gap = 3 * gap + 1;
    for (; gap; gap /= 3) {
        for (uint k = gap; k < count; k++) {
            ulong key = keys[k];
            uint place = k;
            for (; place >= gap && keys[place - gap] > key; place -= gap)
                keys[place] = keys[place - gap];
            keys[place] = key;
        }
    }
}

INLINE uint row_length(global const uint *row_start, global const uint *order, uint block, uint p)
{
    uint top = (order ? order[p] : p) * block;
    return row_start[top + 1] - row_start[top];
}

KERNEL void store_entries(uint rows, uint block, global const uint *restrict row_start,
                          global const uint *restrict order, global const uint *restrict start,
                          global ulong *restrict keys, global uint *restrict col,
                          global uint *restrict source, global uint *restrict stride)
{
    FOR_EACH(run, 2 * rows) {
        uint begin = start[run + 1], end = start[run + 2], p = run < rows ? run : run - rows;
        sort_keys(keys + begin, end - begin);
        for (uint e = begin; e < end; e++) {
            uint q = keys[e] >> 32, from = (uint)keys[e];
            col[e] = q;
            source[e] = from;
            if (stride)
                stride[e] = row_length(row_start, order, block, from & FLAG ? q : p);
        }
    }
}

KERNEL void store_diagonal(uint rows, uint block, global const uint *restrict row_start,
                           global const uint *restrict given_col, global const uint *restrict order,
                           global const uint *restrict start, global const uint *restrict control,
                           global uint *restrict source, global uint *restrict stride,
                           global summary *found)
{
    FOR_EACH(p, rows) {
        uint i = order ? order[p] : p;
        source[p] = find_block(row_start, given_col, block, i, i);
        if (source[p] == NONE)
            lower_to(&found->missing_diagonal, i);
        if (stride)
            stride[p] = row_length(row_start, order, block, p);
        if (p == 0) {
            found->entries = start[2 * rows + 1];
            found->gave_up = control[GAVE_UP];
        }
    }
}

/* What eliminating each entry of L changes, so that the factorisation seldom has to search.
 * Entries of U get their row. */
KERNEL void find_partners(uint rows, uint only_diagonal, global const uint *restrict start,
                          global const uint *restrict col, global uint *restrict partner,
                          global summary *found)
{
    global const uint *lower = start + 1, *upper = lower + rows;
    FOR_EACH(p, rows) {
        for (uint e = lower[p]; e < lower[p + 1]; e++) {
            uint begin = upper[col[e]], end = upper[col[e] + 1];
            uint split = lower_bound(col, begin, end, p);
            uint left = e + 1, left_from = begin, right = upper[p], right_from = split;
            bool fills =
                !only_diagonal && (next_common(col, &left, lower[p + 1], &left_from, split) ||
                                   next_common(col, &right, upper[p + 1], &right_from, end));
            partner[e] = (split < end && col[split] == p ? split : NO_PARTNER) | (fills ? FLAG : 0);
            lower_to(&found->no_fills, fills ? 0 : NONE);
        }
        lower_to(&found->longest_inverted,
                 ~(lower[p + 1] - lower[p] + 1 + upper[p + 1] - upper[p]));
        for (uint e = upper[p]; e < upper[p + 1]; e++)
            partner[e] = p;
    }
}
