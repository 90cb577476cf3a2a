/* inner/MxN: G = X^H Y, and update/MxN: Y = X G, for tall column-major X and Y with M and N
 * columns. A type may follow, as in inner/16x16:c128. */
#include "bench.h"
#include <math.h>

enum { MAX_COLUMNS = 128, GPU_ROWS = 1 << 21, CPU_ROWS = 1 << 16 };

typedef struct job {
    bool is_inner;
    kryla_dense host[3]; /* X, Y and G */
    kryla_vector *device[3];
} job;

static kryla_status multiply_once(void *state)
{
    const job *j = state;
    if (j->is_inner)
        return kryla_vector_gemm(&(kryla_gemm){.transpose_a = KRYLA_ADJOINT, .alpha.re = 1},
                                 j->device[0], j->device[1], j->device[2]);
    return kryla_vector_gemm(&(kryla_gemm){.alpha.re = 1}, j->device[0], j->device[2],
                             j->device[1]);
}

/* Checks the last column of the result. */
static double find_error(const job *j, const kryla_dense *got)
{
    const kryla_dense *X = &j->host[0], *other = &j->host[j->is_inner ? 1 : 2];
    int64_t last = got->cols - 1;
    double mismatch = 0, size = 0;
    for (int64_t i = 0; i < got->rows; i++) {
        double complex want = 0;
        for (int64_t k = 0; k < other->rows; k++)
            want += host_entry(other, last * other->rows + k) *
                    (j->is_inner ? conj(host_entry(X, i * X->rows + k))
                                 : host_entry(X, k * X->rows + i));
        mismatch = hypot(mismatch, cabs(host_entry(got, last * got->rows + i) - want));
        size = hypot(size, cabs(want));
    }
    return mismatch / size;
}

static kryla_status run_job(bench *b, bool is_inner, bench_result *result)
{
    char *end = NULL;
    int64_t m = strtol(b->subject, &end, 10), n = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    kryla_type type = KRYLA_F64;
    if (*bench_parse_type(b, end, &type) || MIN(m, n) < 1 || MAX(m, n) > MAX_COLUMNS)
        return kryla_set_error(b->ctx, KRYLA_BAD_ARGUMENT,
                               "rows look like inner/30x1 or update/16x16:c128, up to 128x128");
    int64_t rows = b->device.is_gpu ? GPU_ROWS : CPU_ROWS;
    job j = {
        .is_inner = is_inner,
        .host = {host_random(type, rows, m), host_random(type, rows, n), host_random(type, m, n)}};
    kryla_dense got = {0};
    kryla_status status = KRYLA_OK;
    for (size_t k = 0; k < COUNT(j.host); k++)
        TRY(host_to_device(b->ctx, &j.host[k], type, &j.device[k]));
    TRY(bench_time(b, multiply_once, &j, result));
    if (!TRY(host_from_device(j.device[is_inner ? 2 : 1], &got)))
        result->error = find_error(&j, &got);
    result->tolerance = 10 * bench_tolerance(type);
    append(result->note, sizeof result->note, "%lld rows", (long long)rows);
    for (size_t k = 0; k < COUNT(j.host); k++) {
        kryla_vector_destroy(j.device[k]);
        free(j.host[k].values);
    }
    free(got.values);
    return status;
}

static kryla_status run_inner(bench *b, bench_result *result)
{
    return run_job(b, true, result);
}

static kryla_status run_update(bench *b, bench_result *result)
{
    return run_job(b, false, result);
}

static const char *const subjects[] = {"30x1", "16x16", NULL};

const bench_family inner_family = {"inner", subjects, run_inner};
const bench_family update_family = {"update", subjects, run_update};
