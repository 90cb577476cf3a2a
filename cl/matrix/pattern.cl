/* Checking a pattern, measuring it, and laying out its formats. */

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

/* One work-item adds up a row's segments, so a very long row gets longer ones. */
INLINE uint segment_size(uint length)
{
    return max(512u, 4u << (31 - clz(length | 1)) / 2);
}

KERNEL void measure_long_rows(uint rows, uint longest_short, global const uint *restrict row_start,
                              global uint *restrict segments, global uint *restrict entries,
                              global uint *long_rows)
{
    FOR_EACH(i, rows) {
        uint length = row_start[i + 1] - row_start[i];
        length = length > longest_short ? length : 0;
        segments[i] = (length + segment_size(length) - 1) / segment_size(length);
        entries[i] = length;
        if (length)
            atomic_inc(long_rows);
    }
}

/* A segment is (first entry, entries, first slot, unused). */
KERNEL void list_segments(uint rows, global const uint *restrict row_start,
                          global const uint *restrict segment_start,
                          global uint4 *restrict segments, LAYOUT_PARAMETERS)
{
    layout l = LAYOUT;
    FOR_EACH(i, rows) {
        uint start = row_start[i], length = row_start[i + 1] - start,
             segment = segment_size(length);
        for (uint s = segment_start[i], k = 0; s < segment_start[i + 1]; s++, k += segment)
            segments[s] = (uint4)(start + k, min(segment, length - k),
                                  slots_of_row(&l, i, start, length).first + k, 0);
    }
}

/* Blocks in a block row; a long row has none in its chunk. */
INLINE uint chunk_length(uint block_row, uint block, uint longest_short,
                         global const uint *row_start)
{
    uint length = row_start[block_row * block + 1] - row_start[block_row * block];
    return length > longest_short ? 0 : length / block;
}

KERNEL void window_keys(uint block_rows, uint block, uint longest_short, uint sigma,
                        global const uint *restrict row_start, global uint *restrict window,
                        global uint *restrict key)
{
    FOR_EACH(r, block_rows) {
        window[r] = r / sigma;
        key[r] = ~chunk_length(r, block, longest_short, row_start);
    }
}

KERNEL void invert_order(uint count, global const uint *restrict order,
                         global uint *restrict position)
{
    FOR_EACH(k, count)
        position[order[k]] = k;
}

KERNEL void measure_chunks(uint block_rows, uint block, uint chunk, uint longest_short,
                           global const uint *restrict row_start, global const uint *restrict col,
                           global const uint *restrict row_at, global uint *restrict width,
                           global uint *restrict base, global uint *too_wide)
{
    FOR_EACH(c, (block_rows + chunk - 1) / chunk) {
        uint most = 0, low = UINT_MAX, high = 0;
        for (uint place = c * chunk; place < min(block_rows, (c + 1) * chunk); place++) {
            uint r = row_at ? row_at[place] : place, start = row_start[r * block];
            uint length = chunk_length(r, block, longest_short, row_start);
            if (length) {
                most = max(most, length);
                low = min(low, col[start] / block);
                high = max(high, col[start + length * block - 1] / block);
            }
        }
        width[c] = most;
        base[c] = min(low, high);
        raise_bits(too_wide, most && high - low > USHRT_MAX);
    }
}

/* With `base`, columns are 16-bit offsets from it. */
KERNEL void store_columns(uint rows, uint lanes, global const uint *restrict row_start,
                          global const uint *restrict col, global const uint *restrict base,
                          global uint *restrict columns, LAYOUT_PARAMETERS)
{
    FOR_EACH_ROW(r, rows / block, lanes) {
        uint place = position ? position[r] : r, c = place / chunk, start = row_start[r * block];
        FOR_EACH_ENTRY(k, 0, chunk_length(r, block, longest_short, row_start), lanes) {
            uint slot = (chunk_start[c] + k) * chunk + place % chunk;
            uint j = col[start + k * block] / block;
            if (base)
                ((global ushort *)columns)[slot] = (ushort)(j - base[c]);
            else
                columns[slot] = j;
        }
    }
}
