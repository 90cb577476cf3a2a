/* zgemm/NxB: B products of complex N x N matrices in double precision. */
#include "bench.h"

enum { MOST_ENTRIES = 1 << 26 };

typedef struct job {
    kryla_gemm product;
    kryla_vector *all[3], *first[3]; /* A, B and C, with the batch side by side */
} job;

static kryla_status multiply_once(void *state)
{
    const job *j = state;
    return kryla_vector_gemm(&j->product, j->first[0], j->first[1], j->first[2]);
}

static kryla_status run(bench *b, bench_result *result)
{
    char *end = NULL;
    int64_t n = strtol(b->subject, &end, 10), batches = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || MIN(n, batches) < 1 || (double)n * (double)n * (double)batches > MOST_ENTRIES)
        return kryla_set_error(b->ctx, KRYLA_BAD_ARGUMENT,
                               "rows look like zgemm/512x16, with up to 2^26 entries in all");
    kryla_dense both = host_random(KRYLA_C128, n, 2 * n * batches), got = {0};
    kryla_dense A = {n, n * batches, both.values, KRYLA_C128}, B = A;
    B.values = (double complex *)both.values + n * n * batches;
    job j = {.product = {.alpha.re = 1,
                         .batches = batches,
                         .stride_a = n * n,
                         .stride_b = n * n,
                         .stride_c = n * n}};
    kryla_status status = KRYLA_OK;
    for (size_t k = 0; k < COUNT(j.all); k++) {
        TRY(host_to_device(b->ctx, k == 1 ? &B : &A, KRYLA_C128, &j.all[k]));
        TRY(kryla_vector_view(j.all[k], 0, n, 0, n, &j.first[k]));
    }
    TRY(bench_time(b, multiply_once, &j, result));
    if (!TRY(host_from_device(j.all[2], &got))) {
        result->error = host_batch_mismatch(&A, &B, &got);
        append(result->note, sizeof result->note, "%.0f GFLOP/s",
               8e-9 * (double)(n * n * n * batches) / result->seconds);
    }
    result->tolerance = bench_tolerance(KRYLA_C128);
    for (size_t k = 0; k < COUNT(j.all); k++) {
        kryla_vector_destroy(j.all[k]);
        kryla_vector_destroy(j.first[k]);
    }
    free(both.values);
    free(got.values);
    return status;
}

static const char *const subjects[] = {"512x16", NULL};

const bench_family zgemm_family = {"zgemm", subjects, run};
