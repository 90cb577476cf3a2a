/* How a CPU makes a sparse matrix whose rows are sums of terms, by Gustavson's method:
 *
 *     for (row_sum c = BEGIN_ROWS; c.row < c.end_row; end_row(&c, factor))
 *         add_term(&c, column, value) ...
 */

#define VACANT UINT_MAX
#define LONGEST_RANKED 256

/* The kernel runs first without c_col. It leaves each row's length in c_start, and a group's rows
 * in its `room` entries of the draft while they fit. The second run copies those and redoes the
 * rest. */
#define RESULT                                                                 \
    uint rows, uint cols, uint room, global uint *words, global scalar *sums,  \
        global uint *restrict draft_col, global scalar *restrict draft_values, \
        global uint *c_start, global uint *restrict c_col, global scalar *restrict c_values
#define BEGIN_ROWS \
    begin_rows(rows, cols, room, words, sums, draft_col, draft_values, c_start, c_col, c_values)

typedef struct {
    uint row, end_row;
    size_t count;                /* of the row's columns so far */
    global uint *list, *seen_in; /* those columns; the last row that had each column */
    global scalar *sum;          /* for each column */
    global uint *col, *lengths;  /* where the row goes, and its length in the first run */
    global scalar *values;
    long room;
} row_sum;

INLINE row_sum begin_rows(RESULT)
{
    words += GROUP * (2 * (size_t)cols + 8);
    row_sum c = {.row = RUN_START(rows, GROUP),
                 .end_row = RUN_START(rows, GROUP + 1),
                 .list = words + cols,
                 .seen_in = words,
                 .sum = sums + (size_t)GROUP * cols,
                 .col = draft_col + (size_t)GROUP * room,
                 .lengths = c_col ? 0 : c_start,
                 .values = draft_values + (size_t)GROUP * room,
                 .room = c_col ? LONG_MAX : room};
    if (c_col) {
        size_t first = c_start[c.row];
        c.row = lower_bound(c_start, c.row, c.end_row + 1, first + room + 1) - 1;
        for (size_t k = 0, count = c_start[c.row] - first; k < count; k++) {
            c_col[first + k] = c.col[k];
            c_values[first + k] = c.values[k];
        }
        c.col = c_col + c_start[c.row];
        c.values = c_values + c_start[c.row];
    }
    for (size_t j = 0; j < (c.row < c.end_row ? cols : 0); j++)
        c.seen_in[j] = VACANT;
    return c;
}

INLINE void add_term(row_sum *c, size_t j, scalar value)
{
    if (c->seen_in[j] != c->row) {
        c->seen_in[j] = c->row;
        c->list[c->count++] = j;
    } else {
        value += c->sum[j];
    }
    c->sum[j] = value;
}

INLINE void shell_sort(global uint *list, uint count)
{
    for (uint gap = count / 3; gap; gap = gap == 2 ? 1 : gap * 2 / 5) {
        for (uint k = gap; k < count; k++) {
            uint value = list[k], place = k;
            for (; place >= gap && list[place - gap] > value; place -= gap)
                list[place] = list[place - gap];
            list[place] = value;
        }
    }
}

/* Sorts by counting smaller values, which has no branch. The list has room for 8 more.
 * Oclgrind miscounts if the comparison is subtracted instead of selected. */
INLINE void rank_columns(global const uint *list, size_t count, int *rank)
{
#pragma nounroll
    for (size_t first = 0; first < count; first += 8) {
        int8 own = as_int8(vload8(0, list + first)), smaller = 0;
#pragma nounroll
        for (size_t other = 0; other < count; other++)
            smaller += select((int8)0, (int8)1, (int)list[other] < own);
        vstore8(smaller, 0, rank + first);
    }
}

INLINE void store_row(row_sum *c, scalar factor)
{
    int rank[LONGEST_RANKED];
    bool is_short = c->count <= LONGEST_RANKED;
    if (is_short)
        rank_columns(c->list, c->count, rank);
    else
        shell_sort(c->list, c->count);
#pragma nounroll
    for (size_t k = 0; k < c->count; k++) {
        size_t j = c->list[k], place = is_short ? rank[k] : k;
        c->values[place] = mul(factor, c->sum[j]);
        c->col[place] = j;
    }
    c->col += c->count;
    c->values += c->count;
}

/* The row is `factor` times the sum of its terms. */
INLINE void end_row(row_sum *c, scalar factor)
{
    c->room -= c->count;
    if (c->room >= 0)
        store_row(c, factor);
    if (c->lengths)
        c->lengths[c->row] = c->count;
    c->row++;
    c->count = 0;
}
