/* The job that eliminates one scalar row of at most CAPACITY entries in local memory. It reads A
 * itself, and leaves L and U both divided by their pivots.
 *
 * A team of LANES work-items, a power of two up to a warp, shares the row. Each entry (p, k) of L
 * calls for row k of U and the inverse of pivot k, which the team takes in slices of LANES values.
 * It matches the columns of a batch of slices with its own while their values are on the way, so a
 * level costs one trip through memory. */

#define ROW_ITEMS LANES
#define WARP_TILES 0
#define BATCH 3
#define JOB_PARAMETERS                                                                             \
    uint form, global const uint *restrict source, global const scalar *restrict given,            \
        global const uint *restrict start, global const uint *restrict col, global scalar *values, \
        global scalar *inverse
#define JOB_LOCALS                             \
    local row_copy copies[GROUP_SIZE / LANES]; \
    local uint ballot;
#define JOB                                                                              \
    {                                                                                    \
        form, source, start + 1, start + 1 + rows, col, given, values, inverse, control, \
            copies + ITEM / LANES, &ballot                                               \
    }

typedef struct {
    scalar sum[CAPACITY + 1]; /* the odd size puts neighbouring teams in different banks */
    uint column[CAPACITY];
    uint2 reach[CAPACITY]; /* for an entry of L, where its row of U begins, and its length */
    uint ballot;
} row_copy;

typedef struct {
    uint form;
    global const uint *source, *lower, *upper, *col;
    global const scalar *given;
    global scalar *values, *inverse;
    volatile global uint *control;
    local row_copy *row;
    local uint *ballot;
} job;

/* Teams move in step: those of a warp with PTX, and otherwise those of the group. All of them must
 * call the next three functions together. */
INLINE void sync_teams(void)
{
    if (PTX)
        sync_lanes();
    else
        barrier(CLK_LOCAL_MEM_FENCE);
}

/* Whether `own` holds for one of `items` neighbours, which share `ballot`. */
INLINE bool vote(bool own, uint items, local uint *ballot)
{
#if PTX
    return lanes_with(own) >> (ITEM % 32 & -items) & UINT_MAX >> (32 - items);
#else
    sync_teams();
    if (ITEM % items == 0)
        *ballot = 0;
    sync_teams();
    if (own)
        atomic_or(ballot, 1);
    sync_teams();
    return *ballot;
#endif
}

INLINE bool in_any_team(const job *j, bool own)
{
    return vote(own, PTX ? 32 : GROUP_SIZE, j->ballot);
}

/* Where the parts of a row begin among the entries, and how many it has before the pivot and in
 * all. */
typedef struct {
    uint p, lower, upper, before, count;
} extent;

INLINE extent extent_of(const job *j, uint p)
{
    uint lower = j->lower[p], upper = j->upper[p], before = j->lower[p + 1] - lower;
    return (extent){p, lower, upper, before, before + 1 + j->upper[p + 1] - upper};
}

INLINE uint entry_at(extent x, uint place)
{
    return place < x.before   ? x.lower + place
           : place > x.before ? x.upper + place - x.before - 1
                              : x.p;
}

/* The entries that a work-item has in flight. */
#define AT_ONCE (CAPACITY < 2 * LANES ? 1 : 2)

/* The pivot comes from `values`, where it may have been shifted. */
INLINE void copy_row(const job *j, extent x, uint lane)
{
    for (uint place = x.count + lane; place < CAPACITY; place += LANES)
        j->row->column[place] = NONE;
#pragma nounroll
    for (uint first = lane; first < x.count; first += AT_ONCE * LANES) {
        uint place[AT_ONCE], column[AT_ONCE];
        scalar value[AT_ONCE];
        uint2 reach[AT_ONCE];
        FOR_UNROLLED(t, AT_ONCE) {
            place[t] = first + t * LANES < x.count ? first + t * LANES : first;
            uint e = entry_at(x, place[t]);
            bool is_pivot = place[t] == x.before;
            column[t] = is_pivot ? x.p : j->col[e];
            uint from = is_pivot ? 0 : j->source[e];
            value[t] = *(is_pivot ? j->values + e : j->given + (from & ~FLAG));
            value[t] = from & FLAG ? mirror_of(value[t], j->form) : value[t];
            reach[t] = vload2(0, j->upper + min(column[t], x.p));
        }
        FOR_UNROLLED(t, AT_ONCE) {
            j->row->column[place[t]] = column[t];
            j->row->sum[place[t]] = value[t];
            j->row->reach[place[t]] = (uint2)(reach[t].x, reach[t].y - reach[t].x);
        }
    }
}

/* The next slice: of which entry of L, from which value on, and how many slices remain. */
typedef struct {
    uint entry, offset, left;
} cursor;

INLINE cursor first_slice(const job *j, extent x)
{
    cursor c = {0, 0, x.before};
    for (uint entry = 0; entry < x.before; entry++)
        c.left += j->row->reach[entry].y / LANES;
    return c;
}

/* A work-item's share of a slice. The inverse has the column of the entry of L itself. */
typedef struct {
    global const scalar *from;
    uint entry, column, place; /* `place` in the row is NONE if there is nothing to do */
    scalar value;
} term;

/* The last slices are the last to be ready, so the first batch takes the remainder. */
INLINE void start_batch(const job *j, uint lane, cursor *c, term *terms)
{
    uint count = c->left ? (c->left - 1) % BATCH + 1 : 0;
    c->left -= count;
    FOR_UNROLLED(t, BATCH) {
        terms[t].place = NONE;
        if (t >= count)
            continue;
        uint2 reach = j->row->reach[c->entry];
        uint m = c->offset + lane, k = j->row->column[c->entry];
        terms[t].from = m < reach.y ? j->values + reach.x + m : j->inverse + k;
        terms[t].column = m < reach.y ? j->col[reach.x + m] : k;
        terms[t].entry = c->entry;
        terms[t].place = m <= reach.y ? 0 : NONE;
        bool ends = c->offset + LANES > reach.y;
        c->offset = ends ? 0 : c->offset + LANES;
        c->entry += ends;
    }
}

/* Turns columns into places. */
INLINE void match_batch(const job *j, term *terms)
{
    FOR_UNROLLED(t, BATCH) {
        local const uint *at = j->row->column;
#pragma unroll
        for (uint step = CAPACITY / 2; step; step /= 2)
            at += at[step] <= terms[t].column ? step : 0;
        bool matches = terms[t].place != NONE && *at == terms[t].column;
        terms[t].place = matches ? (uint)(at - j->row->column) : NONE;
    }
}

/* Rows of U are divided by their pivots, so the factor is the entry of L before its division. */
INLINE void use_term(const job *j, extent x, term *t)
{
    scalar product = mul(j->row->sum[t->entry], t->value);
    if (t->place == t->entry)
        j->values[x.lower + t->entry] = product;
    else
        j->row->sum[t->place] -= product;
    t->place = NONE;
}

/* Uses the slices in their order, as far as they have arrived. Returns whether that was all. */
INLINE bool use_arrivals(const job *j, extent x, term *terms, bool is_patient)
{
    bool is_ready = true;
    FOR_UNROLLED(t, BATCH) {
        bool lacks = is_patient && terms[t].place != NONE && !is_set(terms[t].value);
        is_ready &= !WAITS || !vote(lacks, LANES, &j->row->ballot);
        if (is_ready && terms[t].place != NONE)
            use_term(j, x, &terms[t]);
        sync_teams();
    }
    return is_ready;
}

INLINE void finish_row(const job *j, extent x, uint lane)
{
    scalar pivot = j->row->sum[x.before], inverse = pivot;
    invert_pivot(&inverse);
#pragma nounroll
    for (uint place = x.before + 1 + lane; place < x.count; place += LANES)
        publish(j->values, entry_at(x, place), mul(j->row->sum[place], inverse));
    if (lane == 0) {
        publish(j->inverse, x.p, inverse);
        j->values[x.p] = pivot;
    }
}

INLINE void work(const job *j, uint p, uint lane, bool busy)
{
    extent x = busy ? extent_of(j, p) : (extent){0};
    sync_teams();
    copy_row(j, x, lane);
    sync_teams();
    cursor next = first_slice(j, x);
    term terms[BATCH] = {0};
    bool is_fresh = true;
    for (uint round = 0; in_any_team(j, busy); round++) {
        if (is_fresh)
            start_batch(j, lane, &next, terms);
        FOR_UNROLLED(t, BATCH)
            if (terms[t].place != NONE)
                terms[t].value = WAITS ? look_at(terms[t].from, 0) : *terms[t].from;
        if (is_fresh)
            match_batch(j, terms);
        bool is_ready = use_arrivals(j, x, terms, WAITS && !gives_up(round, j->control));
        is_fresh = is_ready && next.left;
        if (busy && is_ready && !next.left) {
            finish_row(j, x, lane);
            busy = false;
        }
    }
}
