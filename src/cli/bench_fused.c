/* fused/ and fused8/: the product with every step, on 1 or 8 row-major columns.
 * residual/: r = b - A x in one pass. */
#include "bench.h"
#include <math.h>

/* The repeated updates of y and z stay bounded. */
static const double ALPHA = 0.75, BETA = -0.5, GAMMA = 0.25, DELTA = 0.5, ETA = 2;

typedef struct job {
    kryla_matrix *A;
    kryla_vector *x, *y;
    kryla_fused fused;
    kryla_dense start; /* of x, y and z */
} job;

static kryla_status fuse_once(void *state)
{
    const job *j = state;
    return kryla_apply_fused(j->A, j->x, j->y, &j->fused);
}

static kryla_status residual_once(void *state)
{
    const job *j = state;
    return kryla_residual(j->A, j->x, j->fused.z, j->y);
}

static double chain_and_dot_error(const job *j, const kryla_dense *y, const kryla_dense *z,
                                  const kryla_dense *dots)
{
    double mismatch = 0, size = 0, worst = 0;
    for (int64_t c = 0; c < y->cols; c++) {
        long double complex sums[3] = {0};
        for (int64_t k = c; k < y->rows * y->cols; k += y->cols) {
            double complex x = host_entry(&j->start, k), new_y = host_entry(y, k);
            double complex want = DELTA * x + ETA * new_y, gap = host_entry(z, k) - want;
            mismatch += creal(conj(gap) * gap);
            size += creal(conj(want) * want);
            sums[0] += conj(new_y) * new_y;
            sums[1] += conj(x) * new_y;
            sums[2] += conj(x) * x;
        }
        for (int64_t k = 0; k < 3; k++)
            worst += (double)(cabsl(host_entry(dots, k * y->cols + c) - sums[k]) /
                              (cabsl(sums[0]) + cabsl(sums[2])));
    }
    return sqrt(mismatch / size) + worst / (double)y->cols;
}

/* Takes the steps off y again, which must leave A x. */
static kryla_status find_error(const bench *b, const job *j, double *error)
{
    kryla_dense y = {0}, z = {0}, dots = {0};
    kryla_status status = host_from_device(j->y, &y);
    TRY(host_from_device(j->fused.z, &z));
    if (!TRY(host_from_device(j->fused.dots, &dots))) {
        *error = j->fused.steps ? chain_and_dot_error(j, &y, &z, &dots) : 0;
        double *t = y.values;
        const double *x = j->start.values;
        for (int64_t k = 0; k < y.rows * y.cols * (is_complex(y.type) ? 2 : 1); k++)
            t[k] = j->fused.steps ? (t[k] - BETA * x[k]) / ALPHA + GAMMA * x[k] : x[k] - t[k];
        *error += host_mismatch(&b->host, &j->start, &y, KRYLA_ROW_MAJOR);
    }
    free(y.values);
    free(z.values);
    free(dots.values);
    return status;
}

static kryla_status run_job(bench *b, int steps, int64_t columns, bench_result *result)
{
    kryla_status status = bench_load_matrix(b, result);
    if (status)
        return status;
    kryla_shape shape = {b->info.rows, columns, 0, KRYLA_ROW_MAJOR, b->info.type};
    job j = {.A = b->matrix,
             .fused = {steps, .alpha.re = ALPHA, .beta.re = BETA, .gamma.re = GAMMA,
                       .delta.re = DELTA, .eta.re = ETA},
             .start = host_random(shape.type, shape.rows, columns)};
    kryla_vector **vectors[] = {&j.x, &j.y, &j.fused.z};
    for (size_t k = 0; k < COUNT(vectors); k++) {
        TRY(kryla_vector_create_block(b->ctx, &shape, NULL, vectors[k]));
        TRY(kryla_vector_write(*vectors[k], j.start.type, j.start.values));
    }
    TRY(kryla_vector_create(b->ctx, shape.type, 3 * columns, NULL, &j.fused.dots));
    kryla_status (*once)(void *) = steps ? fuse_once : residual_once;
    TRY(once(&j));
    TRY(find_error(b, &j, &result->error));
    TRY(bench_time(b, once, &j, result));
    result->tolerance = 10 * bench_tolerance(shape.type);
    for (size_t k = 0; k < COUNT(vectors); k++)
        kryla_vector_destroy(*vectors[k]);
    kryla_vector_destroy(j.fused.dots);
    free(j.start.values);
    return status;
}

enum { ALL_STEPS = 2 * KRYLA_FUSED_DOT_XX - 1 };

static kryla_status run_fused(bench *b, bench_result *result)
{
    return run_job(b, ALL_STEPS, 1, result);
}

static kryla_status run_fused8(bench *b, bench_result *result)
{
    return run_job(b, ALL_STEPS, 8, result);
}

static kryla_status run_residual(bench *b, bench_result *result)
{
    return run_job(b, 0, 1, result);
}

const bench_family fused_family = {
    "fused",
    (const char *const[]){"poisson7:256", "rough7:160", "shuffled7:160", "block7:100", NULL},
    run_fused};
const bench_family fused8_family = {"fused8", (const char *const[]){"rough7:160", NULL},
                                    run_fused8};
const bench_family residual_family = {"residual", (const char *const[]){"block7:100", NULL},
                                      run_residual};
