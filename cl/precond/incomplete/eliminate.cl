/* The job that eliminates one block row in place. It leaves L, the pivot and its inverse, and U not
 * yet divided by the pivot.
 *
 * LANES work-items, one or a warp, share a row: for small blocks its entries, and for large ones
 * their strips. */

#define ROW_ITEMS LANES
#define WARP_TILES 1
#define ENTRY_LANES (SMALL_BLOCK ? LANES : 1)
#define STRIP_LANES (LANES / ENTRY_LANES)
#define JOB_PARAMETERS                                                                      \
    global const uint *restrict start, global const uint *restrict col,                     \
        global const uint *restrict partner, global scalar *values, global scalar *inverse, \
        volatile global uint *finished
#define JOB                                                                           \
    {                                                                                 \
        start + 1, start + 1 + rows, col, partner, values, inverse, finished, control \
    }

typedef struct {
    global const uint *lower, *upper, *col, *partner;
    global scalar *values, *inverse;
    volatile global uint *finished, *control;
} job;

INLINE void add_stored_product(scalar *sum, real sign, const scalar *strip,
                               global const scalar *block)
{
#if SMALL_BLOCK
    scalar copy[AREA];
    load_strip(copy, block);
    add_product(sum, sign, strip, copy);
#else
    add_product(sum, sign, strip, block);
#endif
}

INLINE void subtract_product(global scalar *target, const scalar *strip, global const scalar *block)
{
    scalar sum[STRIP];
    load_strip(sum, target);
    add_stored_product(sum, -1, strip, block);
    store_strip(target, sum);
}

/* Subtracts `factor` times a slice of row q of U from the entries of row p that follow `entry`. */
INLINE void update_entries(const job *j, uint p, uint entry, uint q, uint slice, uint at,
                           const scalar *factor)
{
    uint begin = j->upper[q], end = j->upper[q + 1];
    uint length = (end - begin + ENTRY_LANES - 1) / ENTRY_LANES;
    uint first = begin + slice * length, last = min(first + length, end);
    if (first >= last)
        return;
    uint last_part = j->col[last - 1] > p;
    for (uint in_upper = j->col[first] > p; in_upper <= last_part; in_upper++) {
        uint e = in_upper ? j->upper[p] : entry + 1,
             e_end = (in_upper ? j->upper : j->lower)[p + 1];
        for (uint m = first; next_common(j->col, &e, e_end, &m, last); e++, m++)
            subtract_product(j->values + e * AREA + at, factor, j->values + m * AREA);
    }
}

INLINE void eliminate_entry(const job *j, uint p, uint lane, uint e, scalar *small_pivot)
{
    uint q = j->col[e], partner = j->partner[e] & ~FLAG, slice = lane % ENTRY_LANES;
    bool fills = j->partner[e] & FLAG;
    for (uint at = lane % STRIP_LANES * STRIP; at < AREA; at += STRIP_LANES * STRIP) {
        scalar entry[STRIP], factor[STRIP];
        load_strip(entry, j->values + e * AREA + at);
        EACH_IN_STRIP(k)
            factor[k] = ZERO;
        add_stored_product(factor, 1, entry, j->inverse + q * AREA);
        if (partner != NO_PARTNER && SMALL_BLOCK)
            add_stored_product(small_pivot, -1, factor, j->values + partner * AREA);
        else if (partner != NO_PARTNER)
            subtract_product(j->values + p * AREA + at, factor, j->values + partner * AREA);
        if (fills)
            update_entries(j, p, e, q, slice, at, factor);
        if (ENTRY_LANES > 1)
            sync_lanes();
        if (slice == 0)
            store_strip(j->values + e * AREA + at, factor);
    }
}

INLINE void finish_row(const job *j, uint p, scalar *small_pivot)
{
    global scalar *pivot = j->values + p * AREA, *inverse = j->inverse + p * AREA;
#if SMALL_BLOCK
    store_strip(pivot, small_pivot);
    invert_pivot(small_pivot);
    store_strip(inverse, small_pivot);
#elif INVERTS_PRIVATELY
    scalar copy[AREA];
    for (uint k = 0; k < AREA; k++)
        copy[k] = pivot[k];
    invert_pivot(copy);
    for (uint k = 0; k < AREA; k++)
        inverse[k] = copy[k];
#else
    for (uint k = 0; k < AREA; k++)
        inverse[k] = pivot[k];
    invert_pivot(inverse);
#endif
#if WAITS
    device_fence();
    j->finished[p] = 1;
#endif
}

/* The end of the entries from e on whose rows are finished. */
INLINE uint ready_end(const job *j, uint e, uint end, uint round)
{
#if WAITS
    uint flags = 0;
    FOR_UNROLLED(k, 4)
        flags |= e + k < end ? j->finished[j->col[e + k]] << k : 0;
    uint ready = gives_up(round, j->control) ? end - e : popcount(flags & ~(flags + 1));
    ready = LANES > 1 ? from_first_lane(ready) : ready;
    if (ready)
        device_fence();
    return e + ready;
#else
    return end;
#endif
}

INLINE void work(const job *j, uint p, uint lane, bool busy)
{
    uint e = busy ? j->lower[p] : 0, end = busy ? j->lower[p + 1] : 0;
    scalar small_pivot[STRIP];
    if (busy && SMALL_BLOCK)
        load_strip(small_pivot, j->values + p * AREA);
    for (uint round = 0; any_lane(busy); round++) {
        for (uint ready = ready_end(j, e, end, round); e < ready; e++)
            eliminate_entry(j, p, lane, e, small_pivot);
        if (!busy || e < end)
            continue;
        if (LANES > 1)
            sync_lanes();
        if (lane == 0)
            finish_row(j, p, small_pivot);
        busy = false;
    }
}
