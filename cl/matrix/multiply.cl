/* C = A B on a GPU. The rows of B and C rise strictly; those of A may be in any order,
 * with repeats. Terms are always added in one order.
 *
 * The pattern kernels first run without c_col. They leave each row's length in c_start, and its
 * sorted columns in `draft`, which has `stride` words a row. If a row is longer they raise
 * facts[LONGEST], and run again with c_col for such rows alone. */

#define LONGEST 0
#define WIDE_ROWS 1

#define FINDINGS                                                             \
    uint stride, global uint *restrict draft, global uint *restrict c_start, \
        global uint *restrict c_col, global uint *facts
#define LENGTH(m, i) (m##_start[(i) + 1] - m##_start[i])

KERNEL void copy_draft(uint rows, uint lanes, uint stride, global const uint *restrict draft,
                       global const uint *restrict c_start, global uint *restrict c_col)
{
    FOR_EACH_ROW(i, rows, lanes)
        FOR_EACH_ENTRY(k, 0, LENGTH(c, i) <= stride ? LENGTH(c, i) : 0, lanes)
            c_col[c_start[i] + k] = draft[(size_t)i * stride + k];
}

#define VACANT UINT_MAX
#define WINDOW_WORDS (GROUP_SIZE * SLOTS)

/* `lanes` work-items share the terms of row i, and `inner` of them each row of B. */
#define FOR_EACH_TERM(e, i, lanes, inner, goes_on)                                       \
    for (uint k = a_start[i] + ITEM % (lanes) / (inner), k_end = a_start[i + 1];         \
         k < k_end && (goes_on); k += (lanes) / (inner))                                 \
        for (uint e = b_start[a_col[k]] + ITEM % (inner), e_end = b_start[a_col[k] + 1]; \
             e < e_end && (goes_on); e += (inner))

/* True if j was not yet in the table, whose size is a power of two. */
INLINE bool insert(local uint *table, uint size, uint j)
{
    uint place = j * 0x9E3779B1u >> (clz(size) + 1), holder = j + 1;
    for (; holder != VACANT && holder != j; place = (place + 1) & (size - 1)) {
        holder = COHERENT ? ((volatile local uint *)table)[place] : VACANT;
        if (holder == VACANT)
            holder = atomic_cmpxchg(&table[place], VACANT, j);
    }
    return holder == VACANT; /* llvmpipe loses a result that leaves from inside the loop */
}

/* A row has a hash table of SLOTS words for each of its work-items. Rows that would fill over half
 * of it go on the list `wide`. */
KERNEL void hash_columns(uint rows, uint lanes, uint inner, PATTERN(a), PATTERN(b),
                         global uint *restrict wide, FINDINGS)
{
    local uint tables[GROUP_SIZE * SLOTS], lists[GROUP_SIZE * SLOTS / 2], counts[GROUP_SIZE];
    uint team = ITEM / lanes, i = GROUP * (GROUP_SIZE / lanes) + team, room = lanes * SLOTS / 2;
    local uint *list = lists + team * room;
    FOR_UNROLLED(slot, SLOTS)
        tables[slot * GROUP_SIZE + ITEM] = VACANT;
    counts[ITEM] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    bool fits = true,
         wanted = i < rows && (!c_col || (LENGTH(c, i) > stride && LENGTH(c, i) <= room));
    if (wanted)
        FOR_EACH_TERM(e, i, lanes, inner, fits)
        {
            uint j = b_col[e];
            if (!insert(tables + team * 2 * room, 2 * room, j))
                continue;
            uint place = atomic_inc(&counts[team]);
            fits = place < room;
            if (fits)
                list[place] = j;
        }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint count = counts[team];
    if (wanted && (c_col || count <= stride)) {
        global uint *sorted = c_col ? c_col + c_start[i] : draft + (size_t)i * stride;
        FOR_EACH_ENTRY(k, 0, count, lanes) {
            uint j = list[k], place = 0;
            for (uint other = 0; other < count; other++)
                place += list[other] < j;
            sorted[place] = j;
        }
    }
    if (wanted && !c_col && ITEM % lanes == 0) {
        c_start[i] = count;
        if (count > room)
            wide[atomic_inc(&facts[WIDE_ROWS])] = i;
        else if (count > stride)
            raise_to(&facts[LONGEST], count);
    }
}

/* Adds the window's columns to a row that has `count` so far, and returns the new count. */
INLINE uint list_window(local const uint *bits, uint first, uint count, global uint *list,
                        local uint *counts)
{
    uint own = 0, place = count;
    FOR_UNROLLED(w, SLOTS)
        own += popcount(bits[ITEM * SLOTS + w]);
    counts[ITEM] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint item = 0; item < GROUP_SIZE; item++) {
        place += item < ITEM ? counts[item] : 0;
        count += counts[item];
    }
    for (uint w = ITEM * SLOTS; list && own && w < (ITEM + 1) * SLOTS; w++)
        for (uint word = bits[w]; word; word &= word - 1)
            list[place++] = first + 32 * w + 31 - clz(word & -word);
    return count;
}

/* A group takes a wide row, and marks its columns in a window of bits that moves along it.
 * That is slow, so with too many of them it does nothing, and the host hashes into larger tables.
 */
KERNEL void window_columns(uint inner, uint most_wide, PATTERN(a), PATTERN(b),
                           global const uint *restrict wide, FINDINGS)
{
    local uint bits[WINDOW_WORDS], counts[GROUP_SIZE], next;
    for (uint w = GROUP; w < facts[WIDE_ROWS] && facts[WIDE_ROWS] <= most_wide; w += GROUPS) {
        uint i = wide[w], count = 0;
        for (uint first = 0; first != VACANT;) {
            FOR_UNROLLED(slot, SLOTS)
                bits[slot * GROUP_SIZE + ITEM] = 0;
            if (ITEM == 0)
                next = VACANT;
            barrier(CLK_LOCAL_MEM_FENCE);
            uint beyond = VACANT;
            FOR_EACH_TERM(e, i, GROUP_SIZE, inner, true)
            {
                uint j = b_col[e], bit = j - first;
                if (bit < 32 * WINDOW_WORDS)
                    atomic_or(&bits[bit / 32], 1u << bit % 32);
                else if (j > first)
                    beyond = min(beyond, j);
            }
            atomic_min(&next, beyond);
            barrier(CLK_LOCAL_MEM_FENCE);
            count = list_window(bits, first, count, c_col ? c_col + c_start[i] : 0, counts);
            first = next;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (!c_col && ITEM == 0) {
            c_start[i] = count;
            raise_to(&facts[LONGEST], count);
        }
    }
}

/* Every entry of C gathers its own terms, with `lanes` work-items, so that no two write one
 * place. A group takes `tile` rows, but none that is longer than `longest_short`. */
KERNEL void gather_terms(uint rows, uint tile, uint lanes, uint longest_short, MATRIX(a), MATRIX(b),
                         PATTERN(c), global scalar *restrict c_values)
{
    local scalar scratch[GROUP_SIZE];
    uint first = GROUP * tile, last = min(first + tile, rows), end = c_start[last];
    for (uint base = c_start[first]; base < end; base += GROUP_SIZE / lanes) {
        uint e = base + ITEM / lanes;
        uint i = e < end ? lower_bound(c_start, first + 1, last, e + 1) - 1 : first;
        bool live = e < end && c_start[i + 1] - c_start[i] <= longest_short;
        scalar sum = ZERO;
        if (live) {
            uint j = c_col[e];
            FOR_EACH_ENTRY(k, a_start[i], a_start[i + 1], lanes) {
                uint b_end = b_start[a_col[k] + 1];
                uint place = lower_bound(b_col, b_start[a_col[k]], b_end, j);
                if (place < b_end && b_col[place] == j)
                    sum = mul_add(a_values[k], b_values[place], sum);
            }
        }
        sum = lanes_sum(sum, lanes, 1, scratch);
        if (live && ITEM % lanes == 0)
            c_values[e] = sum;
    }
}

/* In a long row each work-item takes a slice of the columns, and passes over the row of A once. */
KERNEL void gather_slices(uint rows, uint longest_short, MATRIX(a), MATRIX(b), PATTERN(c),
                          global scalar *restrict c_values)
{
    for (uint i = GROUP; i < rows; i += GROUPS) {
        uint length = c_start[i + 1] - c_start[i], slice = (length + GROUP_SIZE - 1) / GROUP_SIZE;
        uint begin = c_start[i] + ITEM * slice, end = min(begin + slice, c_start[i + 1]);
        if (length <= longest_short || begin >= end)
            continue;
        for (uint e = begin; e < end; e++)
            c_values[e] = ZERO;
        for (uint k = a_start[i]; k < a_start[i + 1]; k++) {
            uint b_end = b_start[a_col[k] + 1], place = begin;
            uint e = lower_bound(b_col, b_start[a_col[k]], b_end, c_col[begin]);
            for (; e < b_end && b_col[e] <= c_col[end - 1]; e++) {
                place = lower_bound(c_col, place, end, b_col[e]);
                c_values[place] = mul_add(a_values[k], b_values[e], c_values[place]);
            }
        }
    }
}
