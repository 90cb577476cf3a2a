/* Eigenbases against their defining equations, and the preconditioner against the expanded matrix
 * that it inverts. */
#include "support/bands.h"

enum { PENCILS = 3 };

typedef struct pencils {
    test_band H[PENCILS], S[PENCILS];
    kryla_pencil given[PENCILS];
} pencils;

static void make_pencils(pencils *p, kryla_type type, const int *sizes, int reach)
{
    for (int k = 0; k < PENCILS; k++) {
        kryla_band shape = {sizes[k], reach, reach, .storage = KRYLA_BAND_UPPER, .type = type};
        p->H[k] = random_band(shape, 0);
        p->S[k] = random_band(shape, 2 * reach + 2);
        p->given[k] = (kryla_pencil){p->H[k].band, p->S[k].band};
    }
}

static void check_basis(const kryla_eigenbases *bases, int index, const test_band *H,
                        const test_band *S)
{
    kryla_eigenbasis basis;
    assert_ok(kryla_eigenbases_get(bases, index, &basis));
    size_t n = (size_t)basis.size;
    const number *C = (const number *)basis.vectors, *values = (const number *)basis.values;
    host_matrix h = host_from_dense(n, n, H->dense), s = host_from_dense(n, n, S->dense);
    host_matrix transposed = host_from_dense(n, n, C);
    number *SC = host_product(&s, C, n), *unit = scratch(n * n, sizeof *unit);
    for (size_t k = 0; k < n; k++) {
        unit[k * n + k] = 1;
        assert_true(!k || creal(values[k - 1]) <= creal(values[k]));
    }
    assert_close(host_product(&transposed, SC, n), unit, n * n, 1e-9);
    for (size_t k = 0; k < n * n; k++)
        SC[k] *= values[k / n];
    assert_close(host_product(&h, C, n), SC, n * n, 1e-11);
}

static void bases_solve_their_pencils(void **state)
{
    (void)state;
    const int sizes[] = {1, 12, 131}, reaches[] = {0, 1, 5, 20};
    for (size_t r = 0; r < 2 * COUNT(reaches); r++) {
        pencils p;
        kryla_eigenbases *bases;
        make_pencils(&p, r % 2 ? KRYLA_C128 : KRYLA_F64, sizes, reaches[r / 2]);
        assert_int_equal(kryla_eigenbases_create(p.given, PENCILS, &bases, NULL), KRYLA_OK);
        for (int k = 0; k < PENCILS; k++)
            check_basis(bases, k, &p.H[k], &p.S[k]);
        kryla_eigenbases_destroy(bases);
    }
}

/* Two uncoupled chains of 20, each with the eigenvalues (2 - 2 cos(k pi / 21)) (1 + i). */
static void double_eigenvalues_get_a_basis(void **state)
{
    (void)state;
    const size_t n = 40;
    number *h = scratch(n * n, sizeof *h), *s = scratch(n * n, sizeof *s);
    number *want = scratch(n, sizeof *want);
    for (size_t i = 0, k = 1; i < n; k += i++ % 2) {
        s[i * n + i] = 1;
        h[i * n + i] = 2 + 2 * I;
        if (i % (n / 2))
            h[i * n + i - 1] = h[(i - 1) * n + i] = -1 - I;
        want[i] = (2 - 2 * cos((double)k * M_PI / 21)) * (1 + I);
    }
    kryla_band shape = {(int64_t)n, 1, 1, .type = KRYLA_C128};
    test_band H = band_from_dense(shape, h), S = band_from_dense(shape, s);
    kryla_eigenbases *bases;
    kryla_eigenbasis basis;
    assert_int_equal(kryla_eigenbases_create(&(kryla_pencil){H.band, S.band}, 1, &bases, NULL), 0);
    check_basis(bases, 0, &H, &S);
    assert_ok(kryla_eigenbases_get(bases, 0, &basis));
    assert_close((const number *)basis.values, want, n, 1e-13);
    kryla_eigenbases_destroy(bases);
}

static void bad_pencils_are_refused(void **state)
{
    (void)state;
    const struct {
        number H[4], S[4];
        kryla_status status;
        const char *words;
    } rows[] = {{{1, 2, 3, 4}, {1, 0, 0, 1}, KRYLA_BAD_ARGUMENT, "H of pencil 0 is not symmetric"},
                {{1, 2, 2, 4}, {1, 0, 0, -1}, KRYLA_ZERO_PIVOT, "not positive definite"},
                {{1, I, I, 4}, {1, 0, 0, 0}, KRYLA_ZERO_PIVOT, "singular"},
                {{1, I, I, -1}, {1, 0, 0, 1}, KRYLA_NOT_CONVERGED, "dependent"},
                {{1, 2, 2, 4}, {1, 0, 0, INFINITY}, KRYLA_NOT_FINITE, "(1, 1) of S"}};
    for (size_t r = 0; r < COUNT(rows); r++) {
        kryla_band shape = {2, 1, 1, .type = KRYLA_C128};
        kryla_pencil pencil = {band_from_dense(shape, (number *)rows[r].H).band,
                               band_from_dense(shape, (number *)rows[r].S).band};
        kryla_eigenbases *bases;
        kryla_error error;
        assert_int_equal(kryla_eigenbases_create(&pencil, 1, &bases, &error), rows[r].status);
        assert_non_null(strstr(error.message, rows[r].words));
        assert_null(bases);
    }
}

static size_t mirror_of(const kryla_kronecker_inverse *given, size_t at, size_t n)
{
    const kryla_pencil_pair *own = &given->pairs[at / (n * n)], *other = given->pairs;
    while (other->left != own->right || other->right != own->left)
        other++;
    return ((size_t)(other - given->pairs) * n + at % n) * n + at / n % n;
}

static void check_inverse(kryla_operator *M, const pencils *p, const kryla_kronecker_inverse *given)
{
    size_t n = (size_t)p->H[given->pairs->right].band.size;
    size_t size = (size_t)(given->block_count * p->H[given->pairs->left].band.size) * n;
    host_matrix A = {.rows = size, .cols = size};
    for (size_t a = 0; a < (size_t)given->block_count; a++) {
        int left = given->pairs[a].left, right = given->pairs[a].right;
        add_kronecker(&A, number_of(given->shift), &p->S[left], &p->S[right], a, a);
        add_kronecker(&A, -1, &p->H[left], &p->S[right], a, a);
        add_kronecker(&A, -1, &p->S[left], &p->H[right], a, a);
    }
    number *x = random_values(given->type, size), *b = scratch(size, sizeof *b);
    for (size_t at = 0; at < size; at++)
        b[at] = x[at] + (given->exchange ? given->exchange * x[mirror_of(given, at, n)] : 0);
    x = device_product(M, given->type, b, 1);
    assert_true(host_residual(&A, x, b) < 100 * tolerance_of(given->type));
    for (size_t at = 0; at < size && given->exchange; at++)
        assert_true(x[at] == given->exchange * x[mirror_of(given, at, n)]);
}

static kryla_graph *record_product(kryla_operator *M)
{
    kryla_operator_info info;
    kryla_graph *graph = NULL;
    assert_ok(kryla_operator_describe(M, &info));
    kryla_vector *x = make_vector(info.type, (size_t)info.cols, NULL);
    kryla_vector *y = make_vector(info.type, (size_t)info.rows, NULL);
    assert_ok(kryla_graph_begin(ctx));
    assert_ok(kryla_apply(M, x, y));
    assert_ok(kryla_graph_end(ctx, &graph));
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    return graph;
}

static void preconditioner_inverts_the_sum(void **state)
{
    (void)state;
    const struct {
        kryla_type type;
        int sizes[PENCILS], blocks;
        kryla_pencil_pair pairs[5];
        bool can_mirror;
    } rows[] = {{KRYLA_C128, {13, 13, 13}, 5, {{2, 0}, {1, 1}, {0, 2}, {0, 1}, {1, 0}}, true},
                {KRYLA_F64, {9, 9, 9}, 2, {{2, 2}, {0, 0}}, true},
                {KRYLA_C64, {7, 11, 11}, 2, {{0, 2}, {0, 1}}, false}};
    for (size_t r = 0; r < COUNT(rows); r++) {
        if (!is_supported(rows[r].type))
            continue;
        pencils p;
        kryla_eigenbases *bases;
        kryla_operator *M;
        make_pencils(&p, rows[r].type, rows[r].sizes, 2);
        assert_int_equal(kryla_eigenbases_create(p.given, PENCILS, &bases, NULL), KRYLA_OK);
        kryla_kronecker_inverse given = {bases, rows[r].pairs, rows[r].blocks, .shift.re = 3,
                                         .type = rows[r].type};
        assert_ok(kryla_kronecker_inverse_create(ctx, &given, &M));
        kryla_eigenbases_destroy(bases);
        if (!rows[r].can_mirror)
            assert_fails(kryla_kronecker_inverse_set_shift(M, given.shift, 1), KRYLA_BAD_ARGUMENT,
                         "pair (2, 0)");
        check_inverse(M, &p, &given);
        for (int turn = 0; turn < 3; turn++) {
            given.shift = pair_of(random_value(given.type) - 3);
            given.exchange = rows[r].can_mirror ? (turn + 2) % 3 - 1 : 0;
            kryla_graph *older = record_product(M);
            assert_ok(kryla_kronecker_inverse_set_shift(M, given.shift, given.exchange));
            assert_fails(kryla_graph_run(older, 1), KRYLA_BAD_ARGUMENT, "record it again");
            kryla_graph_destroy(older);
            check_inverse(M, &p, &given);
        }
        kryla_operator_destroy(M);
    }
}

static void bad_preconditioners_are_refused(void **state)
{
    (void)state;
    pencils p;
    kryla_eigenbases *bases;
    kryla_eigenbasis basis;
    kryla_operator *M;
    make_pencils(&p, KRYLA_C64, (int[]){6, 6, 7}, 1);
    assert_int_equal(kryla_eigenbases_create(p.given, PENCILS, &bases, NULL), KRYLA_OK);
    assert_ok(kryla_eigenbases_get(bases, 0, &basis));
    kryla_complex pole = pair_of(number_of(basis.values[1]) + number_of(basis.values[4]));
    const struct {
        kryla_pencil_pair second;
        kryla_complex shift;
        kryla_type type;
        kryla_status status;
        const char *words;
    } rows[] = {{{1, 3}, {9, 0}, KRYLA_C64, KRYLA_BAD_ARGUMENT, "names pencil 3"},
                {{1, 2}, {9, 0}, KRYLA_C64, KRYLA_BAD_SIZE, "has 7 rows"},
                {{1, 1}, {9, 0}, KRYLA_F32, KRYLA_BAD_ARGUMENT, "pencil 0 is complex"},
                {{1, 1}, {NAN, 0}, KRYLA_C64, KRYLA_NOT_FINITE, "shift"},
                {{1, 1}, pole, KRYLA_C64, KRYLA_ZERO_PIVOT, "eigenvalues 1 and 4"}};
    for (size_t r = 0; r < COUNT(rows); r++) {
        const kryla_pencil_pair pairs[] = {{0, 0}, rows[r].second};
        kryla_kronecker_inverse given = {bases, pairs, 2, rows[r].shift, 0, rows[r].type};
        assert_fails(kryla_kronecker_inverse_create(ctx, &given, &M), rows[r].status,
                     rows[r].words);
        assert_null(M);
    }
    kryla_eigenbases_destroy(bases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bases_solve_their_pencils),
        cmocka_unit_test(double_eigenvalues_get_a_basis),
        cmocka_unit_test(bad_pencils_are_refused),
        cmocka_unit_test(preconditioner_inverts_the_sum),
        cmocka_unit_test(bad_preconditioners_are_refused),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
