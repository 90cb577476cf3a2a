/* cg/: one iteration without a preconditioner. The difference between a long and a short solve
 * leaves out what a solve spends before its first iteration and after its last. */
#include "bench.h"
#include <math.h>

typedef struct timed_solve {
    kryla_solver *solver;
    kryla_vector *b, *x;
    kryla_report report;
} timed_solve;

static kryla_status solve_once(void *state)
{
    timed_solve *s = state;
    kryla_status status = kryla_solve(s->solver, s->b, s->x, &s->report);
    return status == KRYLA_NOT_CONVERGED ? KRYLA_OK : status;
}

static kryla_status time_iteration(bench *b, timed_solve *s, bench_result *result)
{
    bench_result shorter = {0};
    kryla_status status = kryla_solver_set_options(s->solver, "maxit=10");
    TRY(bench_time(b, solve_once, s, &shorter));
    int64_t fewer = s->report.iterations;
    TRY(kryla_solver_set_options(s->solver, "maxit=110"));
    if (TRY(bench_time(b, solve_once, s, result)))
        return status;
    double iterations = (double)(s->report.iterations - fewer);
    if (iterations <= 0)
        return kryla_set_error(b->ctx, KRYLA_UNSUPPORTED,
                               "the solve ends within 10 iterations, too few to time");
    result->seconds = (result->seconds - shorter.seconds) / iterations;
    result->bytes = (result->bytes - shorter.bytes) / iterations;
    json_object_update_new(result->details,
                           json_pack("{sI so}", "iterations", (json_int_t)s->report.iterations,
                                     "residual", json_figure(s->report.residual)));
    if (iterations != 100)
        append(result->note, sizeof result->note, ", over %.0f iterations", iterations);
    return KRYLA_OK;
}

static kryla_status run_cg(bench *b, bench_result *result)
{
    kryla_status status = bench_load_matrix(b, result);
    if (status)
        return status;
    char options[OPTIONS_SIZE] = "solver=cg precond=none tol=0";
    append(options, sizeof options, " %s guess=zero", b->options);
    kryla_dense ones = host_ones(b->info.rows), x = {0};
    timed_solve s = {0};
    TRY(kryla_solver_create(b->matrix, options, &s.solver));
    TRY(host_to_device(b->ctx, &ones, b->info.type, &s.b));
    TRY(kryla_vector_create(b->ctx, b->info.type, b->info.cols, NULL, &s.x));
    TRY(time_iteration(b, &s, result));
    if (!TRY(host_from_device(s.x, &x))) {
        double residual = host_mismatch(&b->host, &x, &ones, KRYLA_COLUMN_MAJOR);
        result->error = fabs(residual - s.report.residual) / fmax(residual, 1);
    }
    /* b - A x cancels, so two right ways to form it differ by more than two products do. */
    result->tolerance = is_single(b->info.type) ? 1e-2 : 1e-9;
    kryla_solver_destroy(s.solver);
    kryla_vector_destroy(s.b);
    kryla_vector_destroy(s.x);
    free(ones.values);
    free(x.values);
    return status;
}

static const char *const subjects[] = {
    "rough7:32", "poisson7:64", "poisson7:128", "poisson7:256", "rough7:160", "shuffled7:160", NULL,
};

const bench_family cg_family = {"cg", subjects, run_cg};
