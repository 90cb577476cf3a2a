/* Laying a pattern out in chunks, and cutting its long rows into segments. */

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
