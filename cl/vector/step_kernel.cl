/* The kernels around a step (see step.cl). With HAS_MATRIX a format file has come before, which
 * gives MATRIX_FIELDS, `matrix`, row_of() and add_row(). LANES work-items then share each product.
 */

#ifndef HAS_MATRIX
#define HAS_MATRIX 0
#define MATRIX_FIELDS(F)
typedef int matrix;
#endif
#ifndef COMBINE
#define COMBINE(a, b) ((a) + (b))
#endif
#ifndef MULTIPLIES
#define MULTIPLIES(s) true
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
#ifndef INTERIOR_BEGIN /* the rows that a format can multiply without checks */
#define INTERIOR_BEGIN 0
#define INTERIOR_END 0
#endif

#if SUMS && !FORMS_ONLY && STEP_PART != PART_PACKS
#define REDUCES 1
#else
#define REDUCES 0
#endif
#define ROWS_AT_ONCE (GROUP_SIZE / (SPREAD * LANES))
#define TILE (ROWS_AT_ONCE * UNROLL)
#define LANE (ITEM / SPREAD % LANES)
#define TEAM (PTX ? 32 : GROUP_SIZE) /* work-items that exchange values cheaply */
#define TEAMS (GROUP_SIZE / TEAM)

/* What a row reads before its product, for all columns before any of them stores. */
INLINE void begin_row(step_t *steps, index_t i)
{
    EACH_COLUMN(w) {
        step_t *s = &steps[w];
#if LOADS_AHEAD
        if (PTX || LANE == 0) /* other lanes drop the values; only a warp orders their loads */
            load_ahead(s, i);
#endif
#if HAS_INPUT && SQUARE
        s->own = GATHER(i);
#endif
    }
}

INLINE void end_row(step_t *steps, const matrix *m, index_t i, const scalar *product)
{
    EACH_COLUMN(w) {
        step_t *s = &steps[w];
        if (!s->active)
            continue;
#if HAS_MATRIX
        s->product = add_long_row(m, s, i, product[w]);
#elif STEP_PART == PART_LISTED
        s->product = product[w];
#elif HAS_INPUT && !FORMS_ONLY
        s->product = AT(ready, i);
#endif
#if STEP_PART == PART_UNLISTED
        uint bits = s->part_list[i / 32 * 2], bit = 1u << i % 32;
        if (bits & bit) {
            s->part_values[s->part_list[i / 32 * 2 + 1] + popcount(bits & (bit - 1))] = s->product;
            continue;
        }
#endif
#if !FORMS_ONLY
        row(s, i);
#endif
#if FORMS_HERE
        keep(s, i, s->own);
        if (FORMS_ONLY || KEEPS_INPUT)
            AT(input, i) = s->own;
#endif
    }
}

/* `position` counts rows as the format stores them. Only `live` work-items have a row. */
INLINE void visit(step_t *steps, const matrix *m, index_t position, bool live, bool interior,
                  local scalar *scratch)
{
    index_t i = position;
    if (LANES == 1 && !live) /* one block of code lets the compiler start all loads together */
        return;
    scalar product[WIDTH];
    EACH_COLUMN(w)
        product[w] = ZERO;
#if HAS_MATRIX
    if (live && MULTIPLIES(steps)) {
        i = row_of(m, position);
        begin_row(steps, i);
        add_row(m, steps, position, LANE, interior, product);
    }
#elif STEP_PART
    i = steps->part_list[position];
    begin_row(steps, i);
#if STEP_PART == PART_PACKS
    steps->part_values[position] = steps->own;
    return;
#endif
    product[0] = steps->part_values[position];
#else
    begin_row(steps, i);
#endif
#if LANES > 1
    EACH_COLUMN(w)
        product[w] = lanes_sum(product[w], LANES, SPREAD, scratch);
#endif
    if (live && LANE == 0)
        end_row(steps, m, i, product);
}

#if ROWS_TOGETHER
/* The products of several sets of rows come first, so that one long loop can end them all. */
#define STRIP_ROWS \
    (ROWS_TOGETHER * (ROWS_TOGETHER * WIDTH < 128 ? 128 / (ROWS_TOGETHER * WIDTH) : 1))

/* multiply_rows() saves a sixth by not guarding zeros, so rows that came out infinite are redone.
 */
INLINE void visit_strip(step_t *steps, const matrix *m, index_t first, index_t count)
{
    scalar cells[STRIP_ROWS * WIDTH], (*products)[WIDTH] = (scalar(*)[WIDTH])cells;
    const real *parts = (const real *)cells;
#pragma nounroll
    for (index_t k = 0; k < count; k += ROWS_TOGETHER)
        multiply_rows(m, steps, first + k, min(count - k, (index_t)ROWS_TOGETHER), products + k);
    ulong any_infinite = 0;
    for (index_t part = 0; part < count * WIDTH * (1 + COMPLEX); part++)
        any_infinite |= fabs(parts[part]) < INFINITY ? 0 : ULONG_MAX;
#pragma nounroll
    for (index_t k = 0; k < count && any_infinite; k++) {
        EACH_COLUMN(w)
            products[k][w] = ZERO;
        add_row(m, steps, first + k, 0, false, products[k]);
    }
    for (index_t k = 0; k < count; k++) {
        index_t i = row_of(m, first + k);
        begin_row(steps, i);
        end_row(steps, m, i, products[k]);
    }
}
#endif

#if IN_TILES
/* UNROLL rows of the interior, with the loads of all before the stores of any. False, and nothing
 * is done, if a product came out infinite. */
INLINE bool visit_tile(step_t *steps, const matrix *m, index_t i)
{
    step_t of_row[UNROLL];
    scalar products[UNROLL] = {0}, total = ZERO;
    FOR_UNROLLED(u, UNROLL) {
        of_row[u] = *steps;
        begin_row(&of_row[u], i + u * ROWS_AT_ONCE);
        add_unguarded_row(m, &of_row[u], i + u * ROWS_AT_ONCE, &products[u]);
        total += products[u];
    }
    if (!is_finite(total))
        return false;
    FOR_UNROLLED(u, UNROLL)
        end_row(&of_row[u], m, i + u * ROWS_AT_ONCE, &products[u]);
    return true;
}
#endif

/* Going backward starts on the rows that the last kernel left in the cache. */
#define IN_TURN(k, count) (BACKWARD ? (count)-1 - (k) : (k))
#define SHARE_BEGIN(n) RUN_START(n, IN_TURN(GROUP, GROUPS))
#define SHARE_END(n) RUN_START(n, IN_TURN(GROUP, GROUPS) + 1)

INLINE void visit_all(step_t *steps, const matrix *m, uint rows, local scalar *scratch)
{
#if ROWS_TOGETHER
    for (index_t i = 0; !MULTIPLIES(steps) && i < rows; i++)
        visit(steps, m, i, true, false, scratch);
    uint sets = MULTIPLIES(steps) ? (rows + ROWS_TOGETHER - 1) / ROWS_TOGETHER : 0;
    index_t end = min((index_t)SHARE_END(sets) * ROWS_TOGETHER, (index_t)rows);
    for (index_t i = (index_t)SHARE_BEGIN(sets) * ROWS_TOGETHER; i < end; i += STRIP_ROWS)
        visit_strip(steps, m, i, min(end - i, (index_t)STRIP_ROWS));
#elif IS_CPU
    index_t end = SHARE_END(rows), interior_end = min(end, (index_t)INTERIOR_END);
    for (index_t i = SHARE_BEGIN(rows); i < end; i++) {
        if (i >= INTERIOR_BEGIN && MULTIPLIES(steps))
            for (; i < interior_end; i++)
                visit(steps, m, i, true, true, scratch);
        if (i < end)
            visit(steps, m, i, true, false, scratch);
    }
#else
    uint tiles = (rows + TILE - 1) / TILE;
    for (uint t = GROUP, item = ITEM; t < tiles; t += GROUPS) {
        uint first = IN_TURN(t, tiles) * TILE, i = first + item / (SPREAD * LANES);
#if SORTED /* a window's first rows are its longest, so the teams take turns at whole rows */
        item = (item + 3 * (TEAM > SPREAD * LANES ? TEAM : SPREAD * LANES)) % GROUP_SIZE;
#endif
#if IN_TILES
        if (first >= INTERIOR_BEGIN && first + TILE <= INTERIOR_END && visit_tile(steps, m, i))
            continue;
#endif
        if (UNROLL > 1 && !HAS_MATRIX && first + TILE <= rows) {
#if STORES_LAST && WIDTH == 1
            scalar values[UNROLL];
            if (!steps->active)
                continue;
            FOR_UNROLLED(u, UNROLL)
                values[u] = compute(steps, i + u * ROWS_AT_ONCE);
            FOR_UNROLLED(u, UNROLL)
                store(steps, i + u * ROWS_AT_ONCE, values[u]);
#else
            FOR_UNROLLED(u, UNROLL)
                visit(steps, m, i + u * ROWS_AT_ONCE, true, false, scratch);
#endif
        } else {
#pragma nounroll
            for (uint u = 0; u < UNROLL; u++, i += ROWS_AT_ONCE)
                visit(steps, m, i, i < rows, false, scratch);
        }
    }
#endif
}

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
