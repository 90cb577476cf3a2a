/* The kernels around step_rows.cl: binding the fields, adding up the sums, and repeating. */

#ifndef COMBINE
#define COMBINE(a, b) ((a) + (b))
#endif
#ifndef EACH_STAGE
#define EACH_STAGE(s)
#endif
#ifndef ROWS_NOW
#define ROWS_NOW(s, rows) (rows)
#endif
#ifndef USES_SUM
#define USES_SUM(s, k) true
#endif
#define EACH_USED_SUM(k) \
    EACH_SUM(k)          \
        if (USES_SUM(steps, k / 8 * 8))

#if SUMS && !FORMS_ONLY && STEP_PART != PART_PACKS
#define REDUCES 1
#else
#define REDUCES 0
#endif
#define TEAMS (GROUP_SIZE / TEAM)

#if REDUCES
#define SLOT(w, k, groups, item) (((w)*SUMS + (k)) * (groups)*SPREAD + (item))

/* Eight sums take each turn together, so that their exchanges overlap. */
INLINE void reduce_team(step_t *steps, uint items, local scalar *scratch)
{
    FOR_UNROLLED(eight, (SUMS + 7) / 8) {
        if (!USES_SUM(steps, 8 * eight))
            continue;
#pragma unroll
        for (uint distance = SPREAD; distance < items; distance *= 2)
            EACH_COLUMN(w)
                FOR_UNROLLED(k, SUMS - 8 * eight < 8 ? SUMS - 8 * eight : 8) {
                    scalar *sum = &steps[w].sum[8 * eight + k];
                    scalar other = exchange(*sum, distance, scratch);
                    *sum = COMBINE(*sum, other);
                }
    }
}

/* Leaves the group's totals with its first SPREAD work-items. */
INLINE void reduce_group(step_t *steps, local scalar *scratch, local scalar *of_teams)
{
    reduce_team(steps, TEAM, scratch);
    if (TEAMS > 1 && ITEM % TEAM < SPREAD)
        EACH_COLUMN(w)
            EACH_USED_SUM(k)
                of_teams[SLOT(w, k, TEAMS, ITEM / TEAM * SPREAD + ITEM % TEAM)] = steps[w].sum[k];
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
#if TEAMS > 1
    if (ITEM >= TEAM)
        return;
    EACH_COLUMN(w)
        EACH_USED_SUM(k) {
            scalar sum = of_teams[SLOT(w, k, TEAMS, ITEM % (TEAMS * SPREAD))];
            for (uint item = ITEM + TEAM; item < TEAMS * SPREAD; item += TEAM)
                sum = COMBINE(sum, of_teams[SLOT(w, k, TEAMS, item)]);
            steps[w].sum[k] = sum;
        }
    reduce_team(steps, TEAMS * SPREAD < TEAM ? TEAMS * SPREAD : TEAM, scratch);
#endif
}

INLINE void conclude(step_t *steps, global scalar *partials, uint groups, local scalar *scratch,
                     local scalar *of_teams)
{
    EACH_COLUMN(w)
        EACH_SUM(k)
            steps[w].sum[k] = ZERO;
#if STEP_PART == PART_LISTED
    if (ITEM == 0)
        EACH_SUM(k)
            steps->sum[k] = steps->part_totals[k];
#endif
    for (uint item = ITEM; item < groups * SPREAD; item += GROUP_SIZE)
        EACH_COLUMN(w)
            EACH_USED_SUM(k)
                steps[w].sum[k] = COMBINE(steps[w].sum[k], partials[SLOT(w, k, groups, item)]);
    /* Reading the state again frees the registers that would hold it through the row loop. */
    EACH_COLUMN(w) {
        step_t *s = &steps[w];
        FIELDS(RELOAD)
    }
    reduce_group(steps, scratch, of_teams);
#if STEP_PART == PART_UNLISTED
    if (ITEM == 0)
        EACH_SUM(k)
            steps->part_totals[k] = steps->sum[k];
#elif IN_TEAM /* the host adds those of the other processes, and step_finish follows */
    if (ITEM == 0)
        EACH_SUM(k)
            partials[k] = steps->sum[k];
#else
    EACH_COLUMN(w)
        if (ITEM < SPREAD && steps[w].active)
            finish(&steps[w]);
#endif
}
#endif

#if PAIRED /* a work-item's columns are neighbours in twos, so one load fetches both */
#define COLUMN_OF(w, lane) (((w) / 2 * SPREAD + (lane)) * 2 + (w) % 2)
#else
#define COLUMN_OF(w, lane) ((w)*SPREAD + (lane))
#endif

/* The gate's view is (first flag, distance between columns). */
#define IS_OPEN(column) (!gate || !gate[gate_view.x + (column)*gate_view.y])

#define STEP_PARAMETERS                                                    \
    uint rows, uint first_column, global const int *gate, uint2 gate_view, \
        global scalar *partials, uint groups,                              \
        global uint *ticket FIELDS(PARAMETER) PRODUCT_FIELDS(PARAMETER) MATRIX_FIELDS(PARAMETER)

#define DECLARE_LOCAL_MEMORY                                              \
    local scalar scratch[PTX && SPREAD * LANES <= TEAM ? 1 : GROUP_SIZE]; \
    local scalar of_teams[TEAMS > 1 && REDUCES ? WIDTH * SUMS * TEAMS * SPREAD : 1];

#define BEGIN_STEP                                                               \
    step_t steps[WIDTH];                                                         \
    EACH_COLUMN(nth_) {                                                          \
        step_t *s = &steps[nth_];                                                \
        uint column = s->column = first_column + COLUMN_OF(nth_, ITEM % SPREAD); \
        s->active = !GATES_COLUMNS || IS_OPEN(column);                           \
        FIELDS(BIND) PRODUCT_FIELDS(BIND) EACH_SUM(k) s->sum[k] = ZERO;          \
    }                                                                            \
    bool any_open = false;                                                       \
    for (uint c = 0; c < WIDTH * SPREAD; c++)                                    \
        any_open |= IS_OPEN(first_column + c);                                   \
    if (!any_open)                                                               \
        return;

#if REPEATS
/* Between the rounds of a repeating step, groups wait for the one that finished last. They are few
 * enough to be resident together. Should a wait still run out, every group leaves after this round,
 * and the host launches again. `round` counts in twos; its lowest bit says that someone has left.
 */
#define LONGEST_WAIT 20000

INLINE bool meet(global uint *round, uint before, bool is_last)
{
    if (GROUPS == 1)
        return true;
    if (is_last) {
        device_fence();
        if (atomic_cmpxchg(round, before, before + 2) == before)
            return true;
        atomic_xchg(round, before);
        return false;
    }
    uint now = before;
    for (uint polls = 0; now == before && polls < LONGEST_WAIT; polls++)
        now = load_acquire(round);
    if (now == before && (now = atomic_cmpxchg(round, before, before | 1)) != before)
        device_fence();
    return (now & ~1u) != before;
}
#endif

/* Without PTX a repeating step has one group. Saying so keeps the barriers of its loop free of
 * conditions; PoCL 3.1 compiles those into loops that never end. */
#if REPEATS && !PTX
#define IS_LAST_GROUP true
#else
#define IS_LAST_GROUP (arrived == groups)
#endif

KERNEL void step_rows(STEP_PARAMETERS)
{
    local uint arrived;
    DECLARE_LOCAL_MEMORY
    matrix m;
    {
        matrix *s = &m;
        MATRIX_FIELDS(BIND)
    }
#if REPEATS
    local bool goes_on;
    for (uint round = 0, first_mark = ITEM == 0 ? load_acquire(ticket + 1) & ~1u : 0;; round++) {
#endif
        BEGIN_STEP
#if REPEATS
        EACH_COLUMN(w)
            begin_round(&steps[w]);
#endif
        EACH_STAGE(steps)
            visit_all(steps, &m, ROWS_NOW(steps, rows), scratch);
#if REDUCES
        reduce_group(steps, scratch, of_teams);
        if (ITEM < SPREAD)
            EACH_COLUMN(w)
                EACH_USED_SUM(k)
                    partials[SLOT(w, k, groups, GROUP * SPREAD + ITEM)] = steps[w].sum[k];
#if COHERENT
        /* The group that finishes last adds up. */
        if (SPREAD > 1)
            barrier(CLK_GLOBAL_MEM_FENCE);
        if (ITEM == 0) {
            arrived = arrive(ticket) + 1;
            if (arrived == groups)
                *ticket = 0;
        }
#if GROUP_SIZE > 1
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
        if (IS_LAST_GROUP)
            conclude(steps, partials, groups, scratch, of_teams);
#endif
#endif
#if REPEATS
        if (round + 1 >= most_rounds(steps))
            return;
        if (SPREAD > 1)
            barrier(CLK_GLOBAL_MEM_FENCE);
        if (ITEM == 0)
            goes_on = meet(ticket + 1, first_mark + 2 * round, IS_LAST_GROUP);
#if GROUP_SIZE > 1
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
        if (!goes_on)
            return;
    }
#endif
}

#if REDUCES && !COHERENT
KERNEL void step_totals(STEP_PARAMETERS)
{
    DECLARE_LOCAL_MEMORY
    BEGIN_STEP
    conclude(steps, partials, groups, scratch, of_teams);
}
#endif

#if IN_TEAM
KERNEL void step_finish(STEP_PARAMETERS)
{
    BEGIN_STEP
    EACH_SUM(k)
        steps->sum[k] = partials[k];
    if (ITEM == 0)
        finish(steps);
}
#endif
