/* The job that finds one entry of a scalar factorisation, where groups can wait for each other.
 *
 * Entry (p, c) is A's, less l(p, k) u(k, c) / d(k) for each k before both p and c. Neither l nor u
 * is divided yet, so all three parts of a term appear together, and a level costs one trip through
 * memory. A row has LANES work-items, a power of two, one for each entry. They match its columns
 * with those of earlier rows while they wait. */

#define ROW_ITEMS LANES
#define WARP_TILES 0
#define JOB_PARAMETERS                                                                 \
    uint form, global const uint *restrict source, global const uint *restrict stride, \
        global const scalar *restrict given, global const uint *restrict start,        \
        global const uint *restrict col, global const uint *restrict partner,          \
        global scalar *values, global scalar *inverse
#define JOB_LOCALS                                      \
    local uint columns[GROUP_SIZE], begins[GROUP_SIZE]; \
    local uchar matches[GROUP_SIZE * LANES];
#define FIRST_ITEM (ITEM / LANES * LANES)
#define JOB                                                                              \
    {                                                                                    \
        form, source, start + 1, start + 1 + rows, col, given, values, inverse, control, \
            columns + FIRST_ITEM, begins + FIRST_ITEM, matches + FIRST_ITEM *LANES       \
    }

typedef struct {
    uint form;
    global const uint *source, *lower, *upper, *col;
    global const scalar *given;
    global scalar *values, *inverse;
    volatile global uint *control;
    local uint *columns; /* of this row's entries */
    local uint *begins;  /* for an entry of L, where its row of U begins */
    local uchar
        *matches; /* [entry of L][entry]: 1 + the place of that column in the row of U, or 0 */
} job;

#define BATCH 3
#define LOADS 8

typedef struct {
    uint left, right, pivot; /* right is NO_PARTNER once there is nothing to wait for */
    scalar value;
} term;

/* Finds the columns of row k of U among this row's. */
INLINE void match_row(const job *j, uint item, uint k)
{
    uint begin = j->begins[item] = j->upper[k], length = j->upper[k + 1] - begin;
#pragma nounroll
    for (uint first = 0; first < length; first += LOADS) {
        uint wanted[LOADS];
        FOR_UNROLLED(m, LOADS)
            wanted[m] = j->col[begin + min(first + m, length - 1)];
        FOR_UNROLLED(m, LOADS) {
            uint place = 0;
#pragma unroll
            for (uint step = LANES / 2; step; step /= 2)
                place += j->columns[place + step] <= wanted[m] ? step : 0;
            if (first + m < length && j->columns[place] == wanted[m])
                j->matches[item * LANES + place] = (uchar)(first + m + 1);
        }
    }
}

/* The next terms of an item from the entries [next, end) of L, which count from `first`. Returns
 * the entry after them. */
INLINE uint find_terms(const job *j, uint item, uint first, uint next, uint end, term *terms)
{
    FOR_UNROLLED(t, BATCH) {
        while (next < end && !j->matches[next * LANES + item])
            next++;
        terms[t] = (term){.right = NO_PARTNER};
        if (next == end)
            continue;
        uint right = j->begins[next] + j->matches[next * LANES + item] - 1;
        terms[t] = (term){first + next, right, j->columns[next], ZERO};
        next++;
    }
    while (next < end && !j->matches[next * LANES + item])
        next++;
    return next;
}

/* Whether all terms have their values. */
INLINE bool fetch_terms(const job *j, term *terms)
{
    scalar parts[BATCH][3];
    bool waits[BATCH], complete = true;
    FOR_UNROLLED(t, BATCH) {
        waits[t] = terms[t].right != NO_PARTNER;
        parts[t][0] = waits[t] ? look_at(j->values, terms[t].left) : ZERO;
        parts[t][1] = waits[t] ? look_at(j->inverse, terms[t].pivot) : ZERO;
        parts[t][2] = waits[t] ? look_at(j->values, terms[t].right) : ZERO;
    }
    FOR_UNROLLED(t, BATCH) {
        if (waits[t] && is_set(parts[t][0]) && is_set(parts[t][1]) && is_set(parts[t][2])) {
            terms[t].value = mul(mul(parts[t][0], parts[t][1]), parts[t][2]);
            terms[t].right = NO_PARTNER;
        }
        complete &= terms[t].right == NO_PARTNER;
    }
    return complete;
}

/* The items of a row are its entries by rising column, so each waits only for earlier ones. */
INLINE void work(const job *j, uint p, uint item, bool has_row)
{
    p = has_row ? p : 0;
    uint first = j->lower[p], before = j->lower[p + 1] - first;
    uint own = item < before ? first + item : item == before ? p : j->upper[p] + item - before - 1;
    bool busy = has_row && (item <= before || own < j->upper[p + 1]), is_pivot = item == before;
    uint c = j->columns[item] = !busy ? NONE : is_pivot ? p : j->col[own];
    scalar sum = !busy      ? ZERO
                 : is_pivot ? j->values[p]
                            : given_value(0, j->form, j->source, 0, j->given, own, 0, 0);
    for (uint k = 0; has_row && k < before; k++)
        j->matches[k * LANES + item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (busy && item < before)
        match_row(j, item, c);
    barrier(CLK_LOCAL_MEM_FENCE);

    uint next = 0, end = min(item, before);
    term terms[BATCH];
    bool needs_terms = true;
    for (uint round = 0; any_lane(busy); round++) {
        if (!busy)
            continue;
        if (needs_terms)
            next = find_terms(j, item, first, next, end, terms);
        needs_terms = fetch_terms(j, terms) || gives_up(round, j->control);
        if (!needs_terms)
            continue;
        FOR_UNROLLED(t, BATCH)
            sum -= terms[t].value;
        busy = next < end;
        if (busy)
            continue;
        publish(j->values, own, sum);
        if (is_pivot) {
            invert_pivot(&sum);
            publish(j->inverse, p, sum);
        }
    }
}
