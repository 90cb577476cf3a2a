/* Exclusive scan. Each group takes one piece: first its total, then its running sums. */

#define PER_ITEM 4
#define PIECE_START(n, group) ((uint)((ulong)(n) * (group) / GROUPS))

/* The sum of `value` over earlier work-items; `total` is that over all. */
INLINE uint scan_group(uint value, uint *total, local uint *sums)
{
#if GROUP_SIZE == 1
    *total = value;
    return 0;
#else
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[ITEM] = value;
    for (uint distance = 1; distance < GROUP_SIZE; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        value = add_sat(value, ITEM >= distance ? sums[ITEM - distance] : 0u);
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[ITEM] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = sums[GROUP_SIZE - 1];
    return ITEM ? sums[ITEM - 1] : 0;
#endif
}

INLINE uint sum_range(global const uint *values, uint begin, uint end, local uint *sums)
{
    uint sum = 0, total;
    for (uint i = begin + ITEM; i < end; i += GROUP_SIZE)
        sum = add_sat(sum, values[i]);
    scan_group(sum, &total, sums);
    return total;
}

KERNEL void scan_totals(uint n, global const uint *restrict values, global uint *restrict totals)
{
    local uint sums[GROUP_SIZE];
    uint total = sum_range(values, PIECE_START(n, GROUP), PIECE_START(n, GROUP + 1), sums);
    if (ITEM == 0)
        totals[GROUP] = total;
}

KERNEL void scan_pieces(uint n, global uint *restrict values, global const uint *restrict totals)
{
    local uint sums[GROUP_SIZE];
    uint carry = sum_range(totals, 0, GROUP, sums), end = PIECE_START(n, GROUP + 1);
#if IS_CPU
    ulong running = carry;
    for (size_t i = PIECE_START(n, GROUP); i < end; i++) {
        uint own = values[i];
        values[i] = carry;
        running += own;
        carry = min(running, (ulong)UINT_MAX);
    }
#else
    for (uint tile = PIECE_START(n, GROUP); tile < end; tile += GROUP_SIZE * PER_ITEM) {
        uint first = tile + ITEM * PER_ITEM, own[PER_ITEM], sum = 0, total;
        for (uint k = 0; k < PER_ITEM; k++) {
            own[k] = first + k < end ? values[first + k] : 0;
            sum = add_sat(sum, own[k]);
        }
        sum = add_sat(carry, scan_group(sum, &total, sums));
        for (uint k = 0; k < PER_ITEM; k++) {
            if (first + k < end)
                values[first + k] = sum;
            sum = add_sat(sum, own[k]);
        }
        carry = add_sat(carry, total);
    }
#endif
    if (GROUP == GROUPS - 1 && ITEM == 0)
        values[n] = carry;
}
