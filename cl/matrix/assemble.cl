/* From triplets, blocks and diagonals to a canonical pattern. */

#define NO_ROW UINT_MAX

KERNEL void mark_new_entries(uint count, global const uint *restrict order,
                             global const uint *restrict row, global const uint *restrict col,
                             global uint *restrict is_new)
{
    FOR_EACH(k, count) {
        uint own = order[k], before = order[k ? k - 1 : 0];
        is_new[k] = k == 0 || col[own] != col[before] || row[own] != row[before];
    }
}

/* `entry` is the scan of the marks. */
KERNEL void merge_repeats(uint rows, uint count, global const uint *restrict sorted_start,
                          global const uint *restrict order, global const uint *restrict given_col,
                          global const uint *restrict entry, global uint *restrict row_start,
                          global uint *restrict col, global uint *restrict source_start)
{
    FOR_EACH(i, rows + 1)
        row_start[i] = entry[sorted_start[i]];
    FOR_EACH(k, count + 1) {
        if (k < count && entry[k] == entry[k + 1])
            continue;
        if (k < count)
            col[entry[k]] = given_col[order[k]];
        if (source_start)
            source_start[entry[k]] = k;
    }
}

KERNEL void find_blocks(uint count, uint block, global const uint *restrict row,
                        global const uint *restrict col, global uint *restrict block_row,
                        global uint *restrict block_col)
{
    FOR_EACH(k, count) {
        block_row[k] = row[k] == NO_ROW ? NO_ROW : row[k] / block;
        block_col[k] = col[k] / block;
    }
}

KERNEL void find_entries(uint count, global const uint *restrict row,
                         global const uint *restrict given_col,
                         global const uint *restrict row_start, global const uint *restrict col,
                         global uint *restrict entry)
{
    FOR_EACH(k, count) {
        uint i = row[k];
        entry[k] =
            i == NO_ROW ? NO_ROW : lower_bound(col, row_start[i], row_start[i + 1], given_col[k]);
    }
}

KERNEL void expand_blocks(uint rows, uint lanes, uint block, uint column_major,
                          global const uint *restrict block_start,
                          global const uint *restrict block_col, global uint *restrict row_start,
                          global uint *restrict col, global uint *restrict source)
{
    if (get_global_id(0) == 0)
        row_start[rows] = block_start[rows / block] * block * block;
    FOR_EACH_ROW(i, rows, lanes) {
        uint first = block_start[i / block], r = i % block;
        uint length = (block_start[i / block + 1] - first) * block;
        uint start = first * block * block + r * length;
        if (ITEM % lanes == 0)
            row_start[i] = start;
        FOR_EACH_ENTRY(k, 0, length, lanes) {
            uint tile = first + k / block, c = k % block;
            col[start + k] = block_col[tile] * block + c;
            if (source)
                source[start + k] =
                    (tile * block + (column_major ? c : r)) * block + (column_major ? r : c);
        }
    }
}

/* The position of every value of a list of blocks. */
KERNEL void block_triplets(uint count, uint block, uint column_major,
                           global const uint *restrict block_row,
                           global const uint *restrict block_col, global uint *restrict row,
                           global uint *restrict col)
{
    FOR_EACH(k, count) {
        uint tile = k / (block * block), outer = k / block % block, inner = k % block;
        row[k] = block_row[tile] * block + (column_major ? inner : outer);
        col[k] = block_col[tile] * block + (column_major ? outer : inner);
    }
}

KERNEL void diagonal_triplets(uint count, uint rows, uint cols, global const long *restrict offsets,
                              global uint *restrict row, global uint *restrict col)
{
    FOR_EACH(k, count) {
        uint i = k % rows;
        ulong j = (ulong)offsets[k / rows] + i;
        row[k] = j < cols ? i : NO_ROW;
        col[k] = j < cols ? (uint)j : 0;
    }
}
