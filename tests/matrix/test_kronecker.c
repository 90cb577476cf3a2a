/* Kronecker sums and block systems against their expanded matrices. */
#include "support/bands.h"

enum { FACTORS = 6, TERMS = 9, BLOCKS = 3 };

typedef struct example {
    test_band factors[FACTORS];
    kryla_band bands[FACTORS];
    kryla_kronecker_term terms[TERMS];
    kryla_kronecker_sum sum;
} example;

/* Three left factors of size m and three right ones of size n. The last block row has no term. */
static void make_example(example *e, kryla_type type, int m, int n, int reach)
{
    const kryla_band shapes[FACTORS] = {{m, 2, 1, 0, KRYLA_BAND_GENERAL, type, NULL},
                                        {m, 3, 3, 6, KRYLA_BAND_UPPER, type, NULL},
                                        {m, 0, 0, 0, KRYLA_BAND_ROWS, KRYLA_F32, NULL},
                                        {n, 1, reach, 0, KRYLA_BAND_ROWS, type, NULL},
                                        {n, 2, 2, 0, KRYLA_BAND_LOWER, type, NULL},
                                        {n, 2, 0, 5, KRYLA_BAND_GENERAL, type, NULL}};
    for (int f = 0; f < FACTORS; f++) {
        e->factors[f] = random_band(shapes[f], 0);
        e->bands[f] = e->factors[f].band;
    }
    for (int t = 0; t < TERMS; t++)
        e->terms[t] =
            (kryla_kronecker_term){pair_of(random_value(type)), t % 3, 3 + t / 3,
                                   (int)random_below(BLOCKS - 1), (int)random_below(BLOCKS)};
    e->sum = (kryla_kronecker_sum){e->bands, FACTORS, e->terms, TERMS, BLOCKS, type};
}

static host_matrix expand(const example *e)
{
    size_t size = (size_t)(BLOCKS * e->bands[0].size * e->bands[3].size);
    host_matrix A = {.rows = size, .cols = size};
    for (const kryla_kronecker_term *t = e->terms; t < e->terms + TERMS; t++)
        add_kronecker(&A, number_of(t->coefficient), &e->factors[t->left], &e->factors[t->right],
                      (size_t)t->row, (size_t)t->col);
    return A;
}

static void check_against(kryla_operator *A, const host_matrix *want, kryla_type type,
                          size_t columns)
{
    number *x = random_values(type, want->cols * columns);
    assert_close(device_product(A, type, x, columns), host_product(want, x, columns),
                 want->rows * columns, tolerance_of(type));
}

static void sums_equal_their_expansion(void **state)
{
    (void)state;
    const struct {
        kryla_type type, vectors;
        int m, n, reach;
    } rows[] = {{KRYLA_C128, KRYLA_C128, 19, 23, 4},
                {KRYLA_F64, KRYLA_C128, 8, 17, 14},
                {KRYLA_F32, KRYLA_F32, 9, 5, 1},
                {KRYLA_C64, KRYLA_C64, 1, 2, 3}};
    for (size_t r = 0; r < COUNT(rows); r++) {
        if (!is_supported(rows[r].type))
            continue;
        example e;
        kryla_operator *A;
        make_example(&e, rows[r].type, rows[r].m, rows[r].n, rows[r].reach);
        assert_ok(kryla_kronecker_create(ctx, &e.sum, &A));
        host_matrix want = expand(&e);
        check_against(A, &want, rows[r].vectors, 1 + r % 2);
        kryla_operator_destroy(A);
    }
}

static void graphs_follow_new_coefficients(void **state)
{
    (void)state;
    example e;
    kryla_operator *A;
    kryla_graph *graph;
    kryla_complex coefficients[TERMS];
    make_example(&e, KRYLA_F32, 9, 5, 1);
    assert_ok(kryla_kronecker_create(ctx, &e.sum, &A));
    for (int t = 0; t < TERMS; t++)
        e.terms[t].coefficient = coefficients[t] = pair_of(random_value(KRYLA_F32));
    host_matrix want = expand(&e);
    number *x = random_values(KRYLA_F32, want.cols);
    kryla_vector *in = make_vector(KRYLA_F32, want.cols, x);
    kryla_vector *out = make_vector(KRYLA_F32, want.cols, x);
    assert_ok(kryla_graph_begin(ctx));
    assert_ok(kryla_apply(A, in, out));
    assert_ok(kryla_graph_end(ctx, &graph));
    assert_ok(kryla_operator_set_coefficients(A, coefficients, TERMS));
    assert_fails(kryla_operator_set_coefficients(A, coefficients, 2), KRYLA_BAD_SIZE, "9 terms");
    coefficients[4].im = 1;
    assert_fails(kryla_operator_set_coefficients(A, coefficients, TERMS), KRYLA_BAD_ARGUMENT,
                 "term 4 is complex");
    kryla_operator_destroy(A);
    assert_ok(kryla_graph_run(graph, 1));
    assert_close(read_values(out), host_product(&want, x, 1), want.rows, tolerance_of(KRYLA_F32));
    kryla_graph_destroy(graph);
    kryla_vector_destroy(in);
    kryla_vector_destroy(out);
}

static void symmetry_is_found(void **state)
{
    (void)state;
    number skew[] = {0, 1, -1, 0};
    const kryla_band factors[] = {
        random_band((kryla_band){2, 1, 1, .storage = KRYLA_BAND_UPPER, .type = KRYLA_F32}, 0).band,
        band_from_dense((kryla_band){2, 1, 1, .type = KRYLA_F32}, skew).band};
    const kryla_kronecker_term terms[] = {
        {{1, 0}, 1, 1, 0, 0}, {{1, 0}, 0, 0, 0, 1}, {{1, 0}, 0, 0, 1, 0}, {{0, 0}, 0, 1, 1, 1}};
    const struct {
        kryla_complex coefficients[4];
        int properties;
    } rows[] = {{{{1, 0}, {2, 0}, {2, 0}, {0, 0}}, KRYLA_SYMMETRIC | KRYLA_HERMITIAN},
                {{{1, 0}, {2, 1}, {2, 1}, {0, 0}}, KRYLA_SYMMETRIC},
                {{{1, 0}, {2, 1}, {2, -1}, {0, 3}}, KRYLA_HERMITIAN},
                {{{1, 0}, {2, 0}, {3, 0}, {0, 0}}, 0},
                {{{1, 0}, {2, 0}, {2, 0}, {1, 0}}, 0}};
    kryla_operator *A;
    kryla_operator_info info;
    assert_ok(kryla_kronecker_create(
        ctx, &(kryla_kronecker_sum){factors, 2, terms, 4, 2, KRYLA_C64}, &A));
    for (size_t r = 0; r < COUNT(rows); r++) {
        assert_ok(kryla_operator_set_coefficients(A, rows[r].coefficients, 4));
        assert_ok(kryla_operator_describe(A, &info));
        assert_int_equal(info.properties, rows[r].properties);
    }
    kryla_operator_destroy(A);
}

static void bad_sums_are_refused(void **state)
{
    (void)state;
    example e;
    kryla_operator *A;
#define REFUSES(change, status, words)                                    \
    make_example(&e, KRYLA_C64, 4, 5, 1);                                 \
    (change);                                                             \
    assert_fails(kryla_kronecker_create(ctx, &e.sum, &A), status, words); \
    assert_null(A)
    REFUSES(e.terms[2].left = FACTORS, KRYLA_BAD_ARGUMENT, "term 2 names factors");
    REFUSES(e.terms[2].col = BLOCKS, KRYLA_BAD_ARGUMENT, "term 2 is in block");
    REFUSES(e.terms[2].left = 4, KRYLA_BAD_SIZE, "left factor");
    REFUSES(e.terms[1].coefficient.re = NAN, KRYLA_NOT_FINITE, "term 1");
    REFUSES(e.bands[1].leading = 2, KRYLA_BAD_SIZE, "leading dimension");
    REFUSES(e.bands[0].storage = KRYLA_BAND_ROWS, KRYLA_NOT_FINITE, "of factor 0");
    REFUSES(e.bands[0].size = 1 << 20, KRYLA_TOO_LARGE, "limit");
    REFUSES(e.bands[3].values = NULL, KRYLA_BAD_ARGUMENT, "factor 3");
    REFUSES(e.sum.type = KRYLA_F32, KRYLA_BAD_ARGUMENT, "factor 0 is complex");
    REFUSES(e.sum.term_count = 0, KRYLA_BAD_SIZE, "0 terms");
}

static void add_block(host_matrix *to, const host_matrix *from, number c, size_t row, size_t column)
{
    for (size_t k = 0; k < from->count; k++)
        host_add(to, row + (size_t)from->row[k], column + (size_t)from->col[k],
                 c * from->values[k]);
}

/* A real Kronecker sum, twice in one place, bordered by a complex and a real matrix. */
static void block_systems_equal_their_expansion(void **state)
{
    (void)state;
    example e;
    kryla_operator *K, *A;
    make_example(&e, KRYLA_F32, 9, 5, 1);
    assert_ok(kryla_kronecker_create(ctx, &e.sum, &K));
    host_matrix corner = expand(&e);
    size_t n = corner.rows;
    host_matrix right = host_from_dense(n, 4, random_values(KRYLA_C64, 4 * n));
    host_matrix below = host_from_dense(2, n, random_values(KRYLA_F32, 2 * n));
    kryla_matrix *R = make_matrix(&right, KRYLA_C64, ""), *B = make_matrix(&below, KRYLA_F32, "");
    kryla_block_term terms[] = {
        {{1, 0}, K, 0, 0}, {{1, 0}, B, 1, 0}, {{1, 0}, R, 0, 1}, {{1, 0}, K, 0, 0}};
    assert_ok(kryla_block_system_create(ctx, terms, 4, 0, &A));
    kryla_operator *refused;
    terms[3].row = 1;
    assert_fails(kryla_block_system_create(ctx, terms, 4, 0, &refused), KRYLA_BAD_SIZE,
                 "block row 1 has 2");
    terms[3].row = 3;
    assert_fails(kryla_block_system_create(ctx, terms, 4, 0, &refused), KRYLA_BAD_SIZE,
                 "block row 2 has no term");
    kryla_operator_destroy(K);
    kryla_matrix_destroy(R);
    kryla_matrix_destroy(B);

    assert_ok(kryla_operator_set_coefficients(
        A, (kryla_complex[]){{2, 0}, {0, 1}, {-1, 0}, {0, 0.5}}, 4));
    host_matrix want = {.rows = n + 2, .cols = n + 4};
    add_block(&want, &corner, 2 + 0.5 * I, 0, 0);
    add_block(&want, &below, I, n, 0);
    add_block(&want, &right, -1, 0, n);
    check_against(A, &want, KRYLA_C64, 1);
    check_against(A, &want, KRYLA_C64, 2);
    kryla_operator_destroy(A);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_equal_their_expansion),
        cmocka_unit_test(graphs_follow_new_coefficients),
        cmocka_unit_test(symmetry_is_found),
        cmocka_unit_test(bad_sums_are_refused),
        cmocka_unit_test(block_systems_equal_their_expansion),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
