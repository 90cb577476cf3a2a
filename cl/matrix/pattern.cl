/* Checking a pattern, measuring it, and listing its entries. */

/* To uint from 0. `first_bad` gets the first position that is outside [0, limit), or that falls
 * where the list must rise. */
KERNEL void import_indices(uint count, uint is_long, uint base, uint limit, uint must_rise,
                           global const int *restrict given, global uint *restrict index,
                           global uint *first_bad)
{
    global const long *given_long = (global const long *)given;
    FOR_EACH(k, count) {
        ulong own = (ulong)(is_long ? given_long[k] : given[k]) - base;
        bool good = own < limit;
        if (must_rise)
            good &=
                k ? (ulong)(is_long ? given_long[k - 1] : given[k - 1]) - base <= own : own == 0;
        index[k] = good ? (uint)own : 0;
        if (!good)
            lower_to(first_bad, k);
    }
}

/* facts = (longest row, bandwidth, whether some row does not rise) */
KERNEL void inspect_rows(uint rows, uint lanes, global const uint *restrict row_start,
                         global const uint *restrict col, global uint *facts)
{
    uint longest = 0, bandwidth = 0, disordered = 0;
    FOR_EACH_ROW(i, rows, lanes) {
        uint begin = row_start[i], end = row_start[i + 1];
        longest = max(longest, end - begin);
        FOR_EACH_ENTRY(k, begin, end, lanes) {
            bandwidth = max(bandwidth, abs_diff(col[k], i));
            disordered |= k > begin && col[k - 1] >= col[k];
        }
    }
    local uint most[3];
    for (uint k = ITEM; k < 3; k += GROUP_SIZE)
        most[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&most[0], longest);
    atomic_max(&most[1], bandwidth);
    atomic_max(&most[2], disordered);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = ITEM; k < 3; k += GROUP_SIZE)
        raise_to(&facts[k], most[k]);
}

INLINE bool row_is_tiled(uint i, uint block, global const uint *row_start, global const uint *col)
{
    uint begin = row_start[i], length = row_start[i + 1] - begin, top = i - i % block;
    if (length % block || row_start[top + 1] - row_start[top] != length)
        return false;
    for (uint k = 0; k < length; k += block) {
        uint first = col[row_start[top] + k];
        if (first % block || col[begin + k] != first ||
            col[begin + k + block - 1] != first + block - 1)
            return false;
    }
    return true;
}

/* Bit b stands for blocks of size smallest + b. It is raised if they do not tile the pattern. */
KERNEL void reject_blocks(uint rows, uint row_step, uint smallest, uint candidates,
                          global const uint *restrict row_start, global const uint *restrict col,
                          global uint *rejected)
{
    candidates &= ~peek(rejected);
    FOR_EACH(sample, candidates ? (rows + row_step - 1) / row_step : 0) {
        uint failing = 0;
        for (uint b = 0; b < 32 && candidates >> b; b++)
            if (candidates >> b & 1 &&
                !row_is_tiled(sample * row_step, smallest + b, row_start, col))
                failing |= 1u << b;
        raise_bits(rejected, failing);
        candidates &= ~failing;
    }
}

KERNEL void mark_offsets(uint rows, uint lanes, uint row_step, uint bandwidth,
                         global const uint *restrict row_start, global const uint *restrict col,
                         global uint *seen)
{
    FOR_EACH_ROW(sample, (rows + row_step - 1) / row_step, lanes) {
        uint i = sample * row_step;
        FOR_EACH_ENTRY(k, row_start[i], row_start[i + 1], lanes)
            raise_bits(&seen[col[k] - i + bandwidth], 1);
    }
}

/* `rank` is the scan of the marks. */
KERNEL void list_offsets(uint count, uint bandwidth, global const uint *restrict rank,
                         global int *restrict offsets)
{
    FOR_EACH(k, count)
        if (rank[k] != rank[k + 1])
            offsets[rank[k]] = (int)(k - bandwidth);
}

KERNEL void entry_rows(uint rows, uint lanes, global const uint *restrict row_start,
                       global uint *restrict row)
{
    FOR_EACH_ROW(i, rows, lanes)
        FOR_EACH_ENTRY(k, row_start[i], row_start[i + 1], lanes)
            row[k] = i;
}

KERNEL void gather_indices(uint count, global const uint *restrict position,
                           global const uint *restrict from, global uint *restrict to)
{
    FOR_EACH(k, count)
        to[k] = from[position[k]];
}
