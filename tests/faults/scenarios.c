#include "scenarios.h"
#include <unistd.h>

enum { MOST_ROWS = 2048 };

static void expect(bool holds, const char *what, const char *detail)
{
    if (holds)
        return;
    faults.armed = false;
    fail_msg("with point %zu failing (%s): %s %s", faults.target,
             faults.fired ? faults.fired : "not reached", what, detail);
}

/* True if the call failed. Only the fault may cause that, and it must be named. */
static bool was_hit(kryla_status status, const char *message)
{
    if (!status)
        return false;
    expect(faults.fired && *message, "a call failed of itself:", message);
    expect(status != KRYLA_NOT_CONVERGED && status != KRYLA_ZERO_PIVOT &&
               status != KRYLA_NOT_FINITE && status != KRYLA_BAD_ARGUMENT,
           "the input got the blame:", message);
    return true;
}

#define STEP_SAYING(call, message)                                     \
    do {                                                               \
        kryla_status first = (call);                                   \
        if (was_hit(first, message) && (call) != KRYLA_OK)             \
            expect(false, "a second try failed: " #call ":", message); \
    } while (0)
#define STEP(call) STEP_SAYING(call, kryla_last_error(ctx))

/* The other values are D A D, with few enough distinct ones for a table. */
void scenario_prepare(scenario *s)
{
    if (!s->model)
        return;
    assert_ok(kryla_sparse_read(s->model, &s->host, NULL));
    const int32_t *start = s->host.csr.row_start, *col = s->host.csr.col;
    const double *values = s->host.csr.values;
    s->changed = scratch((size_t)s->host.nnz, sizeof *s->changed);
    for (int32_t i = 0; i < s->host.csr.rows; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            s->changed[k] = values[k] * (1 + 0.25 * (i % 2)) * (1 + 0.25 * (col[k] % 2));
}

static void multiply(const scenario *s, const double *values, const double *x, double *y)
{
    const int32_t *start = s->host.csr.row_start, *col = s->host.csr.col;
    for (int32_t i = 0; i < s->host.csr.rows; i++) {
        y[i] = 0;
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            y[i] += values[k] * x[col[k]];
    }
}

static bool is_product(const scenario *s, const double *values, const double *x, const double *y)
{
    double product[MOST_ROWS] = {0}, error = 0, size = 0;
    multiply(s, values, x, product);
    for (int64_t i = 0; i < s->host.csr.rows; i++) {
        error += pow(product[i] - y[i], 2);
        size += pow(y[i], 2);
    }
    return error <= 4e-6 * size;
}

static const double *some_values(void)
{
    static double values[MOST_ROWS];
    for (size_t i = 0; i < MOST_ROWS; i++)
        values[i] = (double)(i * i % 17) - 8;
    return values;
}

static kryla_solver *set_up(scenario *s, kryla_matrix **A)
{
    kryla_solver *solver = NULL;
    STEP(kryla_matrix_from_csr(ctx, &s->host.csr, s->options, A));
    STEP(kryla_solver_create(*A, "tol=1e-3", &solver));
    return solver;
}

static int64_t solve(scenario *s, kryla_solver *solver, const double *values)
{
    double x[MOST_ROWS];
    kryla_report report;
    STEP(kryla_solve_host(solver, some_values(), x, &report));
    expect(is_product(s, values, x, some_values()), "the solution is wrong:", report.attempts);
    return report.iterations;
}

void solve_once(scenario *s)
{
    kryla_matrix *A = NULL;
    kryla_solver *solver = set_up(s, &A);
    solve(s, solver, s->host.csr.values);
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

void solve_and_update(scenario *s)
{
    kryla_matrix *A = NULL;
    kryla_solver *solver = set_up(s, &A);
    int64_t iterations = solve(s, solver, s->host.csr.values);
    kryla_status status = kryla_matrix_update(A, s->changed);
    if (was_hit(status, kryla_last_error(ctx))) {
        double x[MOST_ROWS];
        expect(kryla_solve_host(solver, some_values(), x, NULL) ||
                   is_product(s, s->host.csr.values, x, some_values()),
               "after a failed update, a solve used other values than the old", "");
        STEP(kryla_matrix_update(A, s->changed));
    }
    iterations += solve(s, solver, s->changed);
    s->iterations = s->iterations ? s->iterations : iterations;
    expect(iterations <= 2 * s->iterations + 2 || strstr(s->options, "precond=auto"),
           "the preconditioner was left damaged", "");
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

void transpose_and_square(scenario *s)
{
    kryla_matrix *A = NULL, *square = NULL;
    kryla_vector *x = NULL, *y = NULL;
    const kryla_fused transposed = {.transpose = KRYLA_TRANSPOSE};
    double once[MOST_ROWS], twice[MOST_ROWS];
    STEP(kryla_matrix_from_csr(ctx, &s->host.csr, s->options, &A));
    STEP(kryla_vector_create(ctx, KRYLA_F64, s->host.csr.rows, some_values(), &x));
    STEP(kryla_vector_create(ctx, KRYLA_F64, s->host.csr.rows, NULL, &y));
    STEP(kryla_apply_fused(A, x, y, &transposed));
    STEP(kryla_matrix_multiply(A, KRYLA_TRANSPOSE, A, s->options, &square));
    STEP(kryla_matrix_update(A, s->changed));
    STEP(kryla_matrix_multiply_update(A, A, square));
    STEP(kryla_apply_fused(A, x, y, &transposed));
    STEP(kryla_vector_read(y, KRYLA_F64, once));
    STEP(kryla_apply(square, x, y));
    STEP(kryla_vector_read(y, KRYLA_F64, twice));
    expect(is_product(s, s->changed, some_values(), once) && is_product(s, s->changed, once, twice),
           "a product is wrong", "");
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    kryla_matrix_destroy(square);
    kryla_matrix_destroy(A);
}

/* The lowest of the model poisson5. */
void find_an_eigenvalue(scenario *s)
{
    kryla_matrix *A = NULL;
    kryla_complex lowest;
    STEP(kryla_matrix_from_csr(ctx, &s->host.csr, s->options, &A));
    STEP(kryla_eigen_solve(&(kryla_eigenproblem){.A = A, .tol = 1e-4}, &lowest, NULL, NULL));
    double want = 8 * pow(sin(M_PI / 2 / (sqrt((double)s->host.csr.rows) + 1)), 2);
    expect(fabs(lowest.re - want) < 1e-4, "the eigenvalue is wrong", "");
    kryla_matrix_destroy(A);
}

/* A context of its own, and a vector that is long enough to be staged on its way. */
static void open_and_sum(scenario *s)
{
    enum { ROWS = 1 << 19 };
    static float values[ROWS], back[ROWS];
    values[5] = 3;
    values[ROWS - 1] = 4;
    kryla_context *own = NULL;
    kryla_vector *x = NULL;
    kryla_complex norm = {0};
    kryla_status status = kryla_context_create(s->options, &own);
    if (faults.fired) { /* a failed query may also leave a context with tiny limits */
        was_hit(status, kryla_last_error(own));
        kryla_context_destroy(own);
        status = kryla_context_create(s->options, &own);
    }
    expect(!status, "no context:", kryla_last_error(own));
    back[5] = back[ROWS - 1] = 0;
    STEP_SAYING(kryla_vector_create(own, KRYLA_F32, ROWS, values, &x), kryla_last_error(own));
    STEP_SAYING(kryla_vector_reduce(KRYLA_SUM, x, NULL, &norm, NULL), kryla_last_error(own));
    STEP_SAYING(kryla_vector_read(x, KRYLA_F32, back), kryla_last_error(own));
    expect(norm.re == 7 && back[5] == 3 && back[ROWS - 1] == 4, "the vector is wrong", "");
    kryla_context_destroy(own);
    kryla_vector_destroy(x);
}

/* The first context fills an empty kernel cache, and the second loads from it. */
void open_and_build(scenario *s)
{
    char folder[64];
    snprintf(folder, sizeof folder, "/tmp/kryla-faults-%ld", (long)getpid());
    setenv("KRYLA_CACHE_DIR", folder, 1);
    for (volatile int round = 0; round < 2; round++) /* one call stack for both */
        open_and_sum(s);
    setenv("KRYLA_CACHE_DIR", "", 1);
    remove_flat_folder(folder);
}

void write_and_read(scenario *s)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/kryla-faults-%ld.mtx.gz", (long)getpid());
    kryla_error error;
    kryla_sparse back;
    STEP_SAYING(kryla_csr_write(&s->host.csr, path, &error), error.message);
    STEP_SAYING(kryla_sparse_read(path, &back, &error), error.message);
    remove(path);
    expect(back.nnz == s->host.nnz &&
               !memcmp(back.csr.values, s->host.csr.values, (size_t)back.nnz * sizeof(double)),
           "the matrix is wrong", "");
    kryla_sparse_free(&back);
    STEP_SAYING(kryla_sparse_read("shuffled7:3", &back, &error), error.message);
    kryla_sparse_free(&back);
}

/* Reaches the eigenbasis preconditioner and callback operators. */
void scatter(scenario *s)
{
    static double undisturbed;
    kryla_scatter_options options;
    kryla_scatter_defaults(&options);
    options.grid.text = s->options;
    options.nL = 0;
    options.tol = 1e-4;
    kryla_sweep *sweep = NULL;
    kryla_sweep_info info;
    kryla_error error;
    STEP_SAYING(kryla_sweep_create(&options, &sweep, &error), error.message);
    STEP(kryla_sweep_run(sweep, ctx, NULL, NULL));
    STEP(kryla_sweep_describe(sweep, &info));
    undisturbed = undisturbed > 0 ? undisturbed : info.waves[0].cross.sigma[0];
    expect(fabs(info.waves[0].cross.sigma[0] / undisturbed - 1) < 1e-3, "the result is wrong", "");
    kryla_sweep_destroy(sweep);
}
