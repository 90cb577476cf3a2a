#include "check.h"
#include <math.h>

static kryla_type type_of(const trial *t, bool complex_values)
{
    kryla_type real = t->single ? KRYLA_F32 : KRYLA_F64;
    return complex_values ? as_complex(real) : real;
}

/* Seeded values on the host and the device alike. */
typedef struct mirrored {
    kryla_dense host;
    kryla_vector *device;
} mirrored;

static kryla_status mirror_random(const trial *t, kryla_type type, int64_t rows, int64_t columns,
                                  mirrored *m)
{
    m->host = host_random(type, rows, columns);
    return host_to_device(t->ctx, &m->host, type, &m->device);
}

static kryla_status mirror_fetch(mirrored *m)
{
    return kryla_vector_read(m->device, m->host.type, m->host.values);
}

static void mirror_free(mirrored *m)
{
    free(m->host.values);
    kryla_vector_destroy(m->device);
}

/* y = 2 x + y for y = x, then x^H y and |y|. */
static kryla_status check_vectors(trial *t, kryla_type type)
{
    enum { ROWS = 2311 };
    mirrored x = {0}, y = {0};
    kryla_complex dot = {0}, norm = {0};
    kryla_status status = mirror_random(t, type, ROWS, 1, &x);
    TRY(mirror_random(t, type, ROWS, 1, &y));
    TRY(kryla_vector_copy(x.device, y.device));
    TRY(kryla_vector_axpby((kryla_scalar){.re = 2}, x.device, (kryla_scalar){.re = 1}, y.device));
    TRY(kryla_vector_reduce(KRYLA_DOT, x.device, y.device, &dot, NULL));
    TRY(kryla_vector_reduce(KRYLA_NORM_2, y.device, NULL, &norm, NULL));
    double want = host_norm(&x.host, 0);
    t->error = cabs((dot.re + I * dot.im) / (3 * want * want) - 1) + fabs(norm.re / (3 * want) - 1);
    mirror_free(&x);
    mirror_free(&y);
    return status;
}

kryla_status check_real_vectors(trial *t)
{
    return check_vectors(t, type_of(t, false));
}

kryla_status check_complex_vectors(trial *t)
{
    return check_vectors(t, type_of(t, true));
}

static kryla_status check_dense(trial *t, kryla_type type)
{
    enum { SIZE = 37 };
    mirrored A = {0}, C = {0};
    kryla_status status = mirror_random(t, type, SIZE, SIZE, &A);
    TRY(mirror_random(t, type, SIZE, SIZE, &C));
    TRY(kryla_vector_gemm(&(kryla_gemm){.alpha.re = 1}, A.device, A.device, C.device));
    TRY(mirror_fetch(&C));
    if (!status)
        t->error = host_batch_mismatch(&A.host, &A.host, &C.host);
    mirror_free(&A);
    mirror_free(&C);
    return status;
}

kryla_status check_real_dense(trial *t)
{
    return check_dense(t, type_of(t, false));
}

kryla_status check_complex_dense(trial *t)
{
    return check_dense(t, type_of(t, true));
}

/* With a `square` of A, compares its product with A (A x). */
static kryla_status multiply(trial *t, int64_t columns, kryla_matrix *square)
{
    kryla_type type = type_of(t, is_complex(t->host.csr.type));
    mirrored x = {0}, y = {0}, z = {0};
    kryla_status status = mirror_random(t, type, t->host.csr.rows, columns, &x);
    TRY(mirror_random(t, type, t->host.csr.rows, columns, &y));
    TRY(kryla_apply(t->A, x.device, y.device));
    TRY(mirror_fetch(&y));
    if (!status)
        t->error = host_mismatch(&t->host, &x.host, &y.host, KRYLA_COLUMN_MAJOR);
    if (square) {
        TRY(mirror_random(t, type, t->host.csr.rows, columns, &z));
        TRY(kryla_apply(square, x.device, z.device));
        TRY(mirror_fetch(&z));
        if (!status)
            t->error += host_mismatch(&t->host, &y.host, &z.host, KRYLA_COLUMN_MAJOR);
    }
    mirror_free(&x);
    mirror_free(&y);
    mirror_free(&z);
    return status;
}

kryla_status check_product(trial *t)
{
    return multiply(t, 1, NULL);
}

kryla_status check_block_product(trial *t)
{
    return multiply(t, 4, NULL);
}

kryla_status check_sparse_product(trial *t)
{
    kryla_matrix *square = NULL; /* the models are symmetric */
    kryla_status status = kryla_matrix_multiply(t->A, KRYLA_TRANSPOSE, t->A, "format=csr", &square);
    TRY(multiply(t, 1, square));
    kryla_matrix_destroy(square);
    return status;
}

/* A is the model in any form. A faulty preconditioner shows as a miss of the case's maxit. */
static kryla_status solve(trial *t, kryla_operator *A, kryla_operator *M)
{
    kryla_type type = type_of(t, is_complex(t->host.csr.type));
    mirrored b = {0}, x = {0};
    kryla_solver *solver = NULL;
    kryla_report report = {0};
    char options[OPTIONS_SIZE] = "";
    append(options, sizeof options, "tol=%s %s", t->single ? "1e-4" : "1e-6", t->options);
    t->tolerance = t->single ? 2e-4 : 2e-6;
    kryla_status status = kryla_solver_create_with(A, M, options, &solver);
    TRY(mirror_random(t, type, t->host.csr.rows, 1, &b));
    TRY(mirror_random(t, type, t->host.csr.rows, 1, &x));
    TRY(kryla_solve(solver, b.device, x.device, &report));
    TRY(mirror_fetch(&x));
    if (!status)
        t->error = host_mismatch(&t->host, &x.host, &b.host, KRYLA_COLUMN_MAJOR);
    t->iterations = report.iterations;
    kryla_solver_destroy(solver);
    mirror_free(&b);
    mirror_free(&x);
    return status;
}

kryla_status check_solve(trial *t)
{
    return solve(t, t->A, NULL);
}

/* The model poisson5 is T (x) 1 + 1 (x) T, and the eigenbasis of T inverts it. */
kryla_status check_kronecker(trial *t)
{
    int64_t n = llround(sqrt((double)t->host.csr.rows));
    kryla_dense ones = host_ones(n), second_difference = host_zeros(KRYLA_F64, 2, n);
    for (int64_t k = 0; k < 2 * n; k++)
        ((double *)second_difference.values)[k] = k % 2 ? 2 : -1;
    const kryla_band factors[] = {
        {.size = n, .upper = 1, .storage = KRYLA_BAND_UPPER, .values = second_difference.values},
        {.size = n, .storage = KRYLA_BAND_UPPER, .values = ones.values}};
    const kryla_kronecker_term terms[] = {{{1, 0}, 0, 1, 0, 0}, {{1, 0}, 1, 0, 0, 0}};
    kryla_type type = type_of(t, false);
    kryla_eigenbases *bases = NULL;
    kryla_operator *A = NULL, *M = NULL;
    kryla_error error;
    kryla_status status = KRYLA_OK;
    if (kryla_eigenbases_create(&(kryla_pencil){factors[0], factors[1]}, 1, &bases, &error))
        status = kryla_set_error(t->ctx, error.status, error.message);
    kryla_kronecker_inverse inverse = {
        .bases = bases, .pairs = &(kryla_pencil_pair){0, 0}, .block_count = 1, .type = type};
    TRY(kryla_kronecker_create(t->ctx, &(kryla_kronecker_sum){factors, 2, terms, 2, 1, type}, &A));
    TRY(kryla_kronecker_inverse_create(t->ctx, &inverse, &M));
    TRY(solve(t, A, M));
    kryla_operator_destroy(M);
    kryla_operator_destroy(A);
    kryla_eigenbases_destroy(bases);
    free(ones.values);
    free(second_difference.values);
    return status;
}

/* The lowest of the model poisson5. */
kryla_status check_eigenvalue(trial *t)
{
    kryla_complex lowest = {0};
    kryla_eigen_report report = {0};
    kryla_status status =
        kryla_eigen_solve(&(kryla_eigenproblem){.A = t->A, .tol = 1e-4}, &lowest, NULL, &report);
    double half_angle = M_PI / 2 / (sqrt((double)t->host.csr.rows) + 1);
    t->error = fabs(lowest.re / (8 * pow(sin(half_angle), 2)) - 1);
    t->tolerance = 1e-4;
    t->iterations = report.iterations;
    return status;
}

kryla_status check_scattering(trial *t)
{
    const double elastic = 0.3940526; /* from an independent implementation in NumPy */
    kryla_scatter_options options;
    kryla_scatter_defaults(&options);
    options.grid.text = "tiny";
    options.nL = 1;
    kryla_sweep *sweep = NULL;
    kryla_sweep_info info;
    kryla_error error;
    if (kryla_sweep_create(&options, &sweep, &error))
        return kryla_set_error(t->ctx, error.status, error.message);
    kryla_status status = kryla_sweep_run(sweep, t->ctx, NULL, NULL);
    TRY(kryla_sweep_describe(sweep, &info));
    if (!status) {
        t->error = fabs(info.waves[0].cross.sigma[0] / elastic - 1);
        t->iterations = info.waves[0].iterations;
    }
    t->tolerance = 1e-6;
    kryla_sweep_destroy(sweep);
    return status;
}
