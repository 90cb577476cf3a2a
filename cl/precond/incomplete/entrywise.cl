/* The job that finds one entry of a scalar factorisation, where groups can wait for each other.
 *
 * Entry (p, c) is A's, less l(p, k) u(k, c) / d(k) for each k before both p and c. Neither l nor u
 * is divided yet, so all three parts of a term appear together, and a level costs one trip through
 * memory. The terms are looked up while the entry waits. A row has a work-item for each entry. */

#define ROW_ITEMS LANES
#define WARP_TILES 0
#define JOB_PARAMETERS                                                                 \
    uint form, global const uint *restrict source, global const uint *restrict stride, \
        global const scalar *restrict given, global const uint *restrict start,        \
        global const uint *restrict col, global const uint *restrict partner,          \
        global scalar *values, global scalar *inverse
#define JOB                                                                                      \
    {                                                                                            \
        form, source, start + 1, start + 1 + rows, col, partner, given, values, inverse, control \
    }

typedef struct {
    uint form;
    global const uint *source, *lower, *upper, *col, *partner;
    global const scalar *given;
    global scalar *values, *inverse;
    volatile global uint *control;
} job;

#define BATCH 6

typedef struct {
    uint left, right, pivot; /* right is NO_PARTNER once there is nothing to wait for */
    scalar value;
} term;

/* The entry (k, c) of U that goes with entry e = (p, k) of L, or NO_PARTNER. */
INLINE uint find_right(const job *j, uint e, uint k, uint p, uint c)
{
    uint partner = j->partner[e];
    if (c == p)
        return partner & ~FLAG;
    if (!(partner & FLAG))
        return NO_PARTNER;
    uint end = j->upper[k + 1], at = lower_bound(j->col, j->upper[k], end, c);
    return at < end && j->col[at] == c ? at : NO_PARTNER;
}

/* The next terms from the entries [e, end) of L. Returns the entry after them. */
INLINE uint find_terms(const job *j, uint e, uint end, uint p, uint c, term *terms)
{
    FOR_UNROLLED(t, BATCH)
        terms[t] = (term){.right = NO_PARTNER};
    for (uint count = 0; e < end; e++) {
        uint k = j->col[e], right = find_right(j, e, k, p, c);
        if (right == NO_PARTNER)
            continue;
        if (count == BATCH)
            break;
        FOR_UNROLLED(t, BATCH)
            if (t == count)
                terms[t] = (term){e, right, k, ZERO};
        count++;
    }
    return e;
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
    uint e = j->lower[p], before = j->lower[p + 1] - e;
    uint own = item < before ? e + item : item == before ? p : j->upper[p] + item - before - 1;
    bool busy = has_row && (item <= before || own < j->upper[p + 1]), is_pivot = item == before;
    uint end = busy ? e + min(item, before) : e, c = busy && !is_pivot ? j->col[own] : p;
    scalar sum = !busy      ? ZERO
                 : is_pivot ? j->values[p]
                            : given_value(0, j->form, j->source, 0, j->given, own, 0, 0);
    /* Each entry of L brings its row of U into the cache, or the searches would wait for each in
     * turn. No column is NONE. */
    if (busy && item < before) {
        uint last = j->upper[c + 1] - 1;
        busy = (j->col[min(j->upper[c], last)] & j->col[last]) != NONE;
    }
    term terms[BATCH];
    bool needs_terms = true;
    for (uint round = 0; any_lane(busy); round++) {
        if (!busy)
            continue;
        if (needs_terms)
            e = find_terms(j, e, end, p, c, terms);
        needs_terms = fetch_terms(j, terms) || gives_up(round, j->control);
        if (!needs_terms)
            continue;
        FOR_UNROLLED(t, BATCH)
            sum -= terms[t].value;
        busy = e < end;
        if (busy)
            continue;
        publish(j->values, own, sum);
        if (is_pivot) {
            invert_pivot(&sum);
            publish(j->inverse, p, sum);
        }
    }
}
