/* C = A B or C = R A B on a CPU, with row_sums.cl. The rows of B and C rise strictly; those of R
 * and A may be in any order, with repeats. */

#define PASS(m) m##_start, m##_col, m##_values

#define MERGE_SLOTS (1 << MERGE_BITS)

/* Adds `factor` times the entries from `first` to `end` of B. */
INLINE void add_multiple(row_sum *c, scalar factor, size_t first, size_t end, MATRIX(b))
{
#pragma nounroll
    for (size_t e = first; e < end; e++)
        add_term(c, b_col[e], mul(factor, b_values[e]));
}

/* Fetches the rows of B that the columns soon after col[k] name, up to col[last]. */
INLINE void fetch_rows(uint k, uint last, global const uint *col, MATRIX(b))
{
    FETCH_AHEAD(b_start + col[min(k + 8, last)], 0);
    FETCH_AHEAD(b_col + b_start[col[min(k + 4, last)]], 0);
    FOR_UNROLLED(line, 2)
        FETCH_AHEAD(b_values + b_start[col[min(k + 4, last)]], 64 * line);
}

KERNEL void multiply_two(RESULT, MATRIX(a), MATRIX(b))
{
    uint last = a_start[rows] - 1;
    for (row_sum c = BEGIN_ROWS; c.row < c.end_row; end_row(&c, ONE))
        FOR_EACH_ENTRY(k, a_start[c.row], a_start[c.row + 1], 1) {
            fetch_rows(k, last, a_col, PASS(b));
            add_multiple(&c, a_values[k], b_start[a_col[k]], b_start[a_col[k] + 1], PASS(b));
        }
}

/* A row of R A, or a part of a long one, in a hash table. That stays in the cache however wide A
 * is. */
typedef struct {
    uint col[MERGE_SLOTS], used[MERGE_SLOTS / 2];
    scalar sum[MERGE_SLOTS];
} merger;

/* Empties the table into c. The rows of B lie far apart, so all are fetched first. */
INLINE void pass_on(merger *m, size_t count, row_sum *c, MATRIX(b))
{
    uint first[MERGE_SLOTS / 2], end[MERGE_SLOTS / 2];
#pragma nounroll
    for (size_t k = 0; k < count; k++) {
        size_t slot = m->used[k], j = m->col[slot];
        m->col[slot] = VACANT;
        first[k] = b_start[j];
        end[k] = b_start[j + 1];
        FETCH_AHEAD(b_col + first[k], 0);
        FETCH_AHEAD(b_values + first[k], 0);
    }
    for (size_t k = 0; k < count; k++)
        add_multiple(c, m->sum[m->used[k]], first[k], end[k], PASS(b));
}

/* Returns the new count of columns. */
INLINE size_t merge_term(merger *m, size_t count, uint j, scalar value)
{
    for (size_t slot = j * 0x9E3779B1u >> (32 - MERGE_BITS);; slot = (slot + 1) % MERGE_SLOTS) {
        if (m->col[slot] == j) {
            m->sum[slot] += value;
            return count;
        }
        if (m->col[slot] == VACANT) {
            m->col[slot] = j;
            m->sum[slot] = value;
            m->used[count] = slot;
            return count + 1;
        }
    }
}

KERNEL void multiply_three(RESULT, MATRIX(r), MATRIX(a), MATRIX(b))
{
    merger m;
    for (uint slot = 0; slot < MERGE_SLOTS; slot++)
        m.col[slot] = VACANT;
    uint last = r_start[rows] - 1;
    for (row_sum c = BEGIN_ROWS; c.row < c.end_row; end_row(&c, ONE)) {
        size_t count = 0;
        FOR_EACH_ENTRY(k, r_start[c.row], r_start[c.row + 1], 1) {
            fetch_rows(k, last, r_col, PASS(a));
            scalar factor = r_values[k];
            for (size_t e = a_start[r_col[k]], end = a_start[r_col[k] + 1]; e < end; e++) {
                count = merge_term(&m, count, a_col[e], mul(factor, a_values[e]));
                if (count == MERGE_SLOTS / 2) {
                    pass_on(&m, count, &c, PASS(b));
                    count = 0;
                }
            }
        }
        pass_on(&m, count, &c, PASS(b));
    }
}

/* The values of A B on a known pattern. */
KERNEL void scatter_terms(uint rows, uint cols, MATRIX(a), MATRIX(b), PATTERN(c),
                          global scalar *restrict c_values, global uint *restrict marks)
{
    global uint *place = marks + (size_t)GROUP * cols;
    FOR_EACH(i, rows) {
        FOR_EACH_ENTRY(e, c_start[i], c_start[i + 1], 1) {
            place[c_col[e]] = e;
            c_values[e] = ZERO;
        }
        FOR_EACH_ENTRY(k, a_start[i], a_start[i + 1], 1) {
            scalar a = a_values[k];
            FOR_EACH_ENTRY(e, b_start[a_col[k]], b_start[a_col[k] + 1], 1) {
                global scalar *sum = &c_values[place[b_col[e]]];
                *sum = mul_add(a, b_values[e], *sum);
            }
        }
    }
}
