/* The loops that take a step over its rows (see step.cl). With HAS_MATRIX a format file has come
 * before, which gives MATRIX_FIELDS, `matrix`, row_of() and add_row(). LANES work-items then share
 * each product. */

#ifndef HAS_MATRIX
#define HAS_MATRIX 0
#define MATRIX_FIELDS(F)
typedef int matrix;
#endif
#ifndef MULTIPLIES
#define MULTIPLIES(s) true
#endif
#ifndef INTERIOR_BEGIN /* the rows that a format can multiply without checks */
#define INTERIOR_BEGIN 0
#define INTERIOR_END 0
#endif

#define ROWS_AT_ONCE (GROUP_SIZE / (SPREAD * LANES))
#define TILE (ROWS_AT_ONCE * UNROLL)
#define LANE (ITEM / SPREAD % LANES)
#define TEAM (PTX ? 32 : GROUP_SIZE) /* work-items that exchange values cheaply */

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
