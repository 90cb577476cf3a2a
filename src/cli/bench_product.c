/* spmv/ and spmm8/: one product with 1 or 8 row-major columns, checked in every entry. */
#include "bench.h"

typedef struct product {
    kryla_matrix *A;
    kryla_vector *x, *y;
} product;

static kryla_status multiply_once(void *state)
{
    const product *p = state;
    return kryla_apply(p->A, p->x, p->y);
}

static kryla_status run_product(bench *b, int columns, bench_result *result)
{
    kryla_status status = bench_load_matrix(b, result);
    if (status)
        return status;
    kryla_shape shape = {.rows = b->info.cols, .cols = columns, .type = b->info.type};
    shape.layout = columns > 1 ? KRYLA_ROW_MAJOR : KRYLA_COLUMN_MAJOR;
    kryla_dense x = host_random(shape.type, shape.rows, columns), y = {0};
    product p = {.A = b->matrix};
    TRY(kryla_vector_create_block(b->ctx, &shape, NULL, &p.x));
    shape.rows = b->info.rows;
    TRY(kryla_vector_create_block(b->ctx, &shape, NULL, &p.y));
    TRY(kryla_vector_write(p.x, x.type, x.values));
    TRY(bench_time(b, multiply_once, &p, result));
    if (!TRY(host_from_device(p.y, &y)))
        result->error = host_mismatch(&b->host, &x, &y, shape.layout);
    result->tolerance = bench_tolerance(shape.type);
    kryla_vector_destroy(p.x);
    kryla_vector_destroy(p.y);
    free(x.values);
    free(y.values);
    return status;
}

static kryla_status run_spmv(bench *b, bench_result *result)
{
    return run_product(b, 1, result);
}

static kryla_status run_spmm8(bench *b, bench_result *result)
{
    return run_product(b, 8, result);
}

static const char *const spmv_subjects[] = {
    "poisson7:256", "poisson27:128", "rough7:160", "shuffled7:160",
    "spline5:500",  "block7:100",    NULL,
};
static const char *const spmm8_subjects[] = {"rough7:160", "shuffled7:160", NULL};

const bench_family spmv_family = {"spmv", spmv_subjects, run_spmv};
const bench_family spmm8_family = {"spmm8", spmm8_subjects, run_spmm8};
