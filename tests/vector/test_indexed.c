/* Merges, gathers, scatters and transfers between levels against plain loops. */
#include "support/blocks.h"

static number host_merge(kryla_merge op, number y, number x)
{
    const number results[] = {
        x, y + x, y - x, y * x, y / x, fmax(creal(y), creal(x)), fmin(creal(y), creal(x))};
    return results[op];
}

/* Random indices below `range`; with `distinct`, no two are equal. */
static kryla_indices *make_indices(size_t count, size_t range, bool distinct, int32_t **list)
{
    int32_t *p = *list = scratch(distinct ? range : count, sizeof *p);
    for (size_t i = 0; i < (distinct ? range : count); i++) {
        size_t other = random_below(distinct ? i + 1 : range);
        if (distinct) {
            p[i] = p[other];
            p[other] = (int32_t)i;
        } else {
            p[i] = (int32_t)other;
        }
    }
    kryla_indices *indices = NULL;
    assert_ok(
        kryla_indices_create(ctx, KRYLA_INT32, (int64_t)count, p, 0, (int64_t)range, &indices));
    return indices;
}

static void check_scatter(const block_case *c, kryla_merge op, size_t range, bool distinct)
{
    int32_t *p = NULL;
    kryla_indices *indices = make_indices(c->rows, range, distinct, &p);
    mirrored x = make_mirrored(c, c->rows), y = make_mirrored(c, range);
    assert_ok(kryla_vector_scatter(op, indices, x.device, y.device));
    for (size_t k = 0; k < c->columns; k++) {
        for (size_t i = 0; i < c->rows; i++) {
            number *target = &y.host[k * range + (size_t)p[i]];
            *target = host_merge(op, *target, x.host[k * c->rows + i]);
        }
    }
    assert_mirrored(y);
    kryla_indices_destroy(indices);
}

/* The four operations of deal.II take every type that they allow; the rest take one. */
static bool is_tested(kryla_merge op, kryla_type type)
{
    if (op == KRYLA_MERGE_MULTIPLY || op == KRYLA_MERGE_DIVIDE)
        return type == KRYLA_C64;
    return op < KRYLA_MERGE_MAX || !is_complex(type);
}

static void merges(void **state)
{
    (void)state;
    block_case c;
    for (kryla_merge op = KRYLA_MERGE_ADD; op <= KRYLA_MERGE_MIN; op++) {
        FOR_BLOCK_CASES(c, op) {
            if (!is_tested(op, c.type))
                continue;
            mirrored x = make_mirrored(&c, c.rows), y = make_mirrored(&c, c.rows);
            assert_ok(kryla_vector_merge(op, x.device, y.device));
            for (size_t i = 0; i < c.rows * c.columns; i++)
                y.host[i] = host_merge(op, y.host[i], x.host[i]);
            assert_mirrored(y);
        }
    }
}

static void scatters_to_distinct_rows(void **state)
{
    (void)state;
    block_case c;
    for (kryla_merge op = KRYLA_MERGE_SET; op <= KRYLA_MERGE_MIN; op++)
        FOR_BLOCK_CASES(c, op)
            if (is_tested(op, c.type))
                check_scatter(&c, op, c.rows + 5, true);
}

static void scatters_through_repeats_in_order(void **state)
{
    (void)state;
    block_case c;
    FOR_BLOCK_CASES(c, KRYLA_MERGE_ADD) {
        check_scatter(&c, KRYLA_MERGE_ADD, c.rows / 9 + 2, false);
        check_scatter(&c, KRYLA_MERGE_ADD, c.rows + 3, false);
    }
    check_scatter(&(block_case){KRYLA_F32, KRYLA_COLUMN_MAJOR, 500, 2}, KRYLA_MERGE_SET, 60, false);
    release_mirrored();
}

static void repeated_sums_have_the_bits_of_a_loop(void **state)
{
    (void)state;
    enum { TERMS = 20000, TARGETS = 3 };
    int32_t *p = NULL;
    kryla_indices *indices = make_indices(TERMS, TARGETS, false, &p);
    const number *values = random_values(KRYLA_F32, TERMS);
    kryla_vector *x = make_vector(KRYLA_F32, TERMS, values);
    kryla_vector *y = make_vector(KRYLA_F32, TARGETS, NULL);
    kryla_graph *graph = NULL;
    assert_ok(kryla_graph_begin(ctx));
    assert_ok(kryla_vector_scatter(KRYLA_MERGE_ADD, indices, x, y));
    assert_ok(kryla_graph_end(ctx, &graph));
    kryla_indices_destroy(indices);
    assert_ok(kryla_graph_run(graph, 2));
    float want[TARGETS] = {0}, got[TARGETS];
    for (size_t i = 0; i < (size_t)2 * TERMS; i++)
        want[p[i % TERMS]] += (float)creal(values[i % TERMS]);
    assert_ok(kryla_vector_read(y, KRYLA_F32, got));
    assert_memory_equal(got, want, sizeof want);
    kryla_graph_destroy(graph);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
}

static void max_and_min_pass_nan_on(void **state)
{
    (void)state;
    const number first[] = {NAN, 1}, second[] = {1, NAN};
    for (kryla_merge op = KRYLA_MERGE_MAX; op <= KRYLA_MERGE_MIN; op++) {
        kryla_vector *x = make_vector(KRYLA_F32, 2, first), *y = make_vector(KRYLA_F32, 2, second);
        assert_ok(kryla_vector_merge(op, x, y));
        const number *got = read_values(y);
        assert_true(isnan(creal(got[0])) && isnan(creal(got[1])));
        kryla_vector_destroy(x);
        kryla_vector_destroy(y);
    }
}

static void check_gather(const block_case *c, size_t block, bool adds)
{
    int32_t *p = NULL;
    size_t range = c->rows / 4 + 2, rows = c->rows * block;
    kryla_indices *indices = make_indices(c->rows, range, false, &p);
    mirrored x = make_mirrored(c, range * block), y = make_mirrored(c, rows);
    assert_ok(adds ? kryla_vector_prolong((int)block, indices, x.device, y.device)
                   : kryla_vector_gather(KRYLA_MERGE_SET, indices, x.device, y.device));
    for (size_t k = 0; k < c->columns; k++)
        for (size_t i = 0; i < rows; i++)
            y.host[k * rows + i] = adds * y.host[k * rows + i] +
                                   x.host[(k * range + (size_t)p[i / block]) * block + i % block];
    assert_mirrored(y);
    kryla_indices_destroy(indices);
}

static void gathers_and_prolongs(void **state)
{
    (void)state;
    block_case c;
    FOR_BLOCK_CASES(c, 0)
        check_gather(&c, 1, false);
    FOR_BLOCK_CASES(c, 1)
        check_gather(&c, is_complex(c.type) ? 3 : 1, true);
}

static void restricts_and_corrects_pressure(void **state)
{
    (void)state;
    static const size_t blocks[] = {
        [KRYLA_F64] = 3, [KRYLA_F32] = 7, [KRYLA_C128] = 2, [KRYLA_C64] = 1};
    block_case c;
    FOR_BLOCK_CASES(c, 0) {
        size_t block = blocks[c.type], position = random_below(block);
        mirrored fine = make_mirrored(&c, c.rows * block), pressure = make_mirrored(&c, c.rows);
        mirrored weights = make_mirrored(&c, c.rows * block);
        assert_ok(kryla_vector_restrict_pressure((int)block, weights.device, fine.device,
                                                 pressure.device));
        assert_ok(
            kryla_vector_correct_pressure((int)block, (int)position, pressure.device, fine.device));
        for (size_t b = 0; b < c.rows * c.columns; b++) {
            pressure.host[b] = 0;
            for (size_t k = b * block; k < (b + 1) * block; k++)
                pressure.host[b] += weights.host[k] * fine.host[k];
            fine.host[b * block + position] += pressure.host[b];
        }
        assert_mirrored(pressure);
        assert_mirrored(fine);
    }
}

static void refuses_bad_input_and_changes_nothing(void **state)
{
    (void)state;
    const kryla_status bad = KRYLA_BAD_ARGUMENT;
    const int64_t list[] = {1, 4, 2, 3}, wide[] = {1LL << 32};
    kryla_indices *p = NULL;
    assert_fails(kryla_indices_create(ctx, KRYLA_INT64, 4, list, 0, 4, &p), bad, "entry 1 ");
    assert_fails(kryla_indices_create(ctx, KRYLA_INT64, 1, wide, 0, 4, &p), bad, "4294967296");
    assert_fails(kryla_indices_create(ctx, KRYLA_INT32, 1, &(int32_t){0}, 1, 4, &p), bad, "1 to 4");
    assert_fails(kryla_indices_create(ctx, KRYLA_INT64, -1, list, 0, 4, &p), KRYLA_BAD_SIZE, "-1");
    assert_null(p);
    assert_ok(kryla_indices_create(ctx, KRYLA_INT64, 4, list, 1, 4, &p));
    const block_case c = {KRYLA_C64, KRYLA_COLUMN_MAJOR, 4, 1};
    mirrored y = make_mirrored(&c, 4), half = make_mirrored(&c, 2);
    kryla_vector *x = make_mirrored(&c, 4).device;
    assert_fails(kryla_vector_merge(KRYLA_MERGE_MAX, x, y.device), bad, "complex");
    assert_fails(kryla_vector_scatter(KRYLA_MERGE_MIN, p, x, y.device), bad, "complex");
    assert_fails(kryla_vector_merge((kryla_merge)7, x, y.device), bad, "kryla_merge");
    assert_fails(kryla_vector_scatter(KRYLA_MERGE_SET, p, x, half.device), KRYLA_BAD_SIZE, "y is");
    assert_fails(kryla_vector_gather(KRYLA_MERGE_SET, p, half.device, y.device), KRYLA_BAD_SIZE,
                 "x is");
    assert_fails(kryla_vector_gather(KRYLA_MERGE_SET, p, y.device, y.device), bad, "overlap");
    assert_fails(kryla_vector_prolong(2, p, x, y.device), KRYLA_BAD_SIZE, "fine is");
    assert_fails(kryla_vector_restrict_pressure(3, x, y.device, half.device), KRYLA_BAD_SIZE,
                 "fine is");
    assert_fails(kryla_vector_restrict_pressure(0, x, y.device, half.device), bad, "block size");
    assert_fails(kryla_vector_restrict_pressure(2, NULL, y.device, half.device), bad, "weights");
    assert_fails(kryla_vector_correct_pressure(2, 2, half.device, y.device), bad, "position 2");
    assert_mirrored(y);
    assert_mirrored(half);
    kryla_indices_destroy(p);
    release_mirrored();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merges),
        cmocka_unit_test(scatters_to_distinct_rows),
        cmocka_unit_test(scatters_through_repeats_in_order),
        cmocka_unit_test(repeated_sums_have_the_bits_of_a_loop),
        cmocka_unit_test(max_and_min_pass_nan_on),
        cmocka_unit_test(gathers_and_prolongs),
        cmocka_unit_test(restricts_and_corrects_pressure),
        cmocka_unit_test(refuses_bad_input_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
