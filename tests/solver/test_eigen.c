/* The eigensolver against closed forms. A chain with `diagonal` and `beside` has the eigenvalues
 * diagonal + 2 |beside| cos(k pi / (n + 1)), and all real-phased chains share their eigenvectors.
 */
#include "support/bands.h"

enum { N = 60, MOST = 4 };

typedef struct chain {
    number diagonal, above, below;
} chain;

static const chain unit = {1, 0, 0}, stiffness = {2, -1, -1}, mass = {4, 1, 1};

static host_matrix chain_matrix(chain c)
{
    host_matrix m = {.rows = N, .cols = N};
    for (size_t i = 0; i < N; i++) {
        host_add(&m, i, i, c.diagonal);
        if (i) {
            host_add(&m, i - 1, i, c.above);
            host_add(&m, i, i - 1, c.below);
        }
    }
    return m;
}

static kryla_operator *chain_operator(chain c, kryla_type type)
{
    host_matrix m = chain_matrix(c);
    return make_matrix(&m, type, "format=csr");
}

static number chain_value(chain c, int k)
{
    number beside = c.above == c.below ? c.above : -cabs(c.above);
    double sine = sin(k * M_PI / (2 * N + 2)); /* the cosine would cancel digits */
    return c.diagonal + 2 * beside - 4 * beside * sine * sine;
}

/* The sum over k of weights[k] s_k s_k^T, for the eigenvectors s_k of the chains. */
static kryla_operator *spectral_operator(const number *weights, kryla_type type)
{
    number *dense = scratch((size_t)N * N, sizeof *dense);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            for (int k = 1; k <= N; k++)
                dense[i * N + j] += weights[k] * sin((i + 1) * k * M_PI / (N + 1)) *
                                    sin((j + 1) * k * M_PI / (N + 1));
    host_matrix m = host_from_dense(N, N, dense);
    return make_matrix(&m, type, "format=csr");
}

typedef struct row {
    kryla_type type;
    kryla_spectrum which;
    chain A;
    const chain *B;
    number target;
    int basis;
    bool odd_only;
    int modes[MOST]; /* the k of the answers, ended by 0 */
} row;

static void check_pairs(const row *r, int count, const kryla_complex *values, const number *X)
{
    chain b = r->B ? *r->B : unit;
    host_matrix A = chain_matrix(r->A), B = chain_matrix(b);
    number *AX = host_product(&A, X, (size_t)count), *BX = host_product(&B, X, (size_t)count);
    bool is_single = r->type == KRYLA_F32 || r->type == KRYLA_C64;
    bool conjugates = cimag(r->A.diagonal) == 0;
    for (size_t k = 0; k < (size_t)count; k++) {
        number got = number_of(values[k]), square = 0;
        number want = chain_value(r->A, r->modes[k]) / chain_value(b, r->modes[k]);
        assert_close(&got, &want, 1, is_single ? 1e-4 : 1e-12);
        for (size_t i = k * N; i < (k + 1) * N; i++) {
            square += (conjugates ? conj(X[i]) : X[i]) * BX[i];
            BX[i] *= got;
        }
        assert_close(&square, &(number){1}, 1, is_single ? 1e-4 : 1e-12);
        assert_close(AX + k * N, BX + k * N, N, is_single ? 2e-4 : 2e-8);
    }
}

static void check_row(const row *r)
{
    kryla_eigenproblem p = {.A = chain_operator(r->A, r->type),
                            .B = r->B ? chain_operator(*r->B, r->type) : NULL,
                            .which = r->which,
                            .target = pair_of(r->target),
                            .basis = r->basis};
    number inverse[N + 1], odd[N + 1];
    for (int k = 1; k <= N; k++) {
        inverse[k] = (1 + 0.2 * sin(k)) /
                     (chain_value(r->A, k) - r->target * chain_value(r->B ? *r->B : unit, k));
        odd[k] = k % 2;
    }
    p.preconditioner = r->which == KRYLA_NEAREST ? spectral_operator(inverse, r->type) : NULL;
    p.projector = r->odd_only ? spectral_operator(odd, r->type) : NULL;
    while (p.count < MOST && r->modes[p.count])
        p.count++;
    kryla_vector *X = make_block(r->type, N, (size_t)p.count, KRYLA_COLUMN_MAJOR,
                                 random_values(r->type, (size_t)N * MOST));
    kryla_complex values[MOST];
    kryla_eigen_report report;
    assert_ok(kryla_eigen_solve(&p, values, X, &report));
    assert_int_equal(report.converged_count, p.count);
    check_pairs(r, p.count, values, read_values(X));

    p.start = X;
    assert_ok(kryla_eigen_solve(&p, values, X, &report));
    assert_in_range(report.iterations, 0, 1);
    check_pairs(r, p.count, values, read_values(X));
    kryla_vector_destroy(X);
    kryla_operator *all[] = {p.A, p.B, p.preconditioner, p.projector};
    for (size_t k = 0; k < COUNT(all); k++)
        kryla_operator_destroy(all[k]);
}

static void pairs_match_closed_forms(void **state)
{
    (void)state;
    const chain twisted = {3, I, -I}, lossy = {2 + 0.5 * I, -1, -1};
    const row rows[] = {
        {KRYLA_F64, KRYLA_LOWEST, stiffness, NULL, .modes = {1, 2, 3}},
        {KRYLA_F64, KRYLA_LOWEST, stiffness, &mass, .basis = 8, .modes = {1}},
        {KRYLA_F64, KRYLA_HIGHEST, stiffness, &mass, .basis = 12, .modes = {N, N - 1, N - 2}},
        {KRYLA_F64, KRYLA_LOWEST, stiffness, &mass, .odd_only = true, .modes = {1, 3, 5}},
        {KRYLA_F64, KRYLA_NEAREST, stiffness, NULL, 1.96, .modes = {30, 31, 29}},
        {KRYLA_F32, KRYLA_HIGHEST, mass, NULL, .modes = {1}},
        {KRYLA_C128, KRYLA_LOWEST, twisted, NULL, .basis = 16, .modes = {1, 2, 3}},
        {KRYLA_C128, KRYLA_NEAREST, lossy, &mass, 0.48 + 0.12 * I, .modes = {30}},
        {KRYLA_C128, KRYLA_NEAREST, lossy, NULL, 1.96 + 0.5 * I, 10, .modes = {30, 31, 29}}};
    for (size_t r = 0; r < COUNT(rows); r++)
        if (is_supported(rows[r].type))
            check_row(&rows[r]);
}

static void multiple_and_zero_eigenvalues_are_found(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    number weights[N + 1];
    for (int k = 1; k <= N; k++)
        weights[k] = (k < 3 ? 0 : k) * 2.0 / (N + 1);
    kryla_eigenproblem p = {.A = spectral_operator(weights, KRYLA_F64), .count = 3};
    kryla_complex values[N];
    assert_ok(kryla_eigen_solve(&p, values, NULL, NULL));
    assert_close((number *)values, ((number[]){0, 0, 3}), 3, 1e-12);
    p.count = N;
    assert_ok(kryla_eigen_solve(&p, values, NULL, NULL));
    assert_close((number *)values + N - 1, &(number){N}, 1, 1e-12);
    kryla_operator_destroy(p.A);
}

static int stop_at_third(void *user, int64_t iteration, double residual)
{
    (void)user;
    assert_true(residual > 0);
    return iteration == 3;
}

static void failures_name_their_cause(void **state)
{
    (void)state;
    kryla_operator *A = chain_operator(stiffness, KRYLA_F32);
    kryla_operator *skew = chain_operator((chain){2, 1, 0.5}, KRYLA_F32);
    kryla_operator *negative = chain_operator((chain){-1, 2, 2}, KRYLA_F32);
    kryla_operator *line = spectral_operator((number[N + 1]){0, 1}, KRYLA_F32);
    number *values = random_values(KRYLA_F32, N);
    kryla_vector *short_one = make_vector(KRYLA_F32, N - 1, values);
    values[7] = NAN;
    kryla_vector *spoilt = make_vector(KRYLA_F32, N, values);
    const struct {
        kryla_eigenproblem problem;
        kryla_status status;
        const char *words;
    } rows[] = {{{.A = skew}, KRYLA_UNSUPPORTED, "Hermitian"},
                {{.A = A, .B = negative}, KRYLA_BAD_ARGUMENT, "positive definite"},
                {{.A = A, .count = N + 1}, KRYLA_BAD_SIZE, "60 rows"},
                {{.A = A, .projector = line, .count = 2}, KRYLA_BAD_SIZE, "1 dimensions"},
                {{.A = A, .start = short_one}, KRYLA_BAD_SIZE, "start"},
                {{.A = A, .start = spoilt}, KRYLA_NOT_FINITE, "NaN"},
                {{.A = A, .tol = NAN}, KRYLA_BAD_ARGUMENT, "tol"},
                {{.A = A, .monitor = stop_at_third}, KRYLA_NOT_CONVERGED, "in 3 iterations"},
                {{.A = A, .maxit = 2}, KRYLA_NOT_CONVERGED, "in 2 iterations"}};
    kryla_complex found[2];
    for (size_t r = 0; r < COUNT(rows); r++)
        assert_fails(kryla_eigen_solve(&rows[r].problem, found, NULL, NULL), rows[r].status,
                     rows[r].words);
    kryla_vector_destroy(short_one);
    kryla_vector_destroy(spoilt);
    kryla_operator *all[] = {A, skew, negative, line};
    for (size_t k = 0; k < COUNT(all); k++)
        kryla_operator_destroy(all[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_match_closed_forms),
        cmocka_unit_test(multiple_and_zero_eigenvalues_are_found),
        cmocka_unit_test(failures_name_their_cause),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
