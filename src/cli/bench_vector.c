/* vector/OPERATION[:TYPE[xCOLUMNS]]: one pass over vectors far larger than the cache. */
#include "bench.h"
#include <math.h>
#include <string.h>

enum { MAX_COLUMNS = 32, BLOCK = 4, AGGREGATE = 8, SHUFFLE = 5 };

typedef enum operation {
    SET,
    SCALE,
    AXPY,
    THREE_TERMS,
    PRODUCT,
    VMUL,
    SQUARED_MODULUS,
    SUBTRACT,
    ADD_AND_DOT,
    DOT, /* these six are in the order of kryla_reduction */
    DOT_UNCONJUGATED,
    SUM,
    NORM_1,
    NORM_2,
    NORM_MAX,
    GATHER,
    SCATTER,
    SCATTER_ADD,
    PROLONG,
    RESTRICT,
    CORRECT
} operation;

static const char *const names[] = {"set",
                                    "scale",
                                    "axpy",
                                    "three-terms",
                                    "product",
                                    "vmul",
                                    "squared-modulus",
                                    "subtract",
                                    "add-and-dot",
                                    "dot",
                                    "dot-unconjugated",
                                    "sum",
                                    "norm1",
                                    "norm2",
                                    "norm-max",
                                    "gather",
                                    "scatter",
                                    "scatter-add",
                                    "prolong",
                                    "restrict",
                                    "correct",
                                    NULL};

static const double A = 0.5, B = -0.25;

/* u is the output. The values of each vector repeat those of its tile. */
typedef struct job {
    operation op;
    kryla_shape shape; /* of the longest vector */
    kryla_dense tiles;
    kryla_vector *u, *v, *w, *result;
    kryla_indices *indices;
} job;

static kryla_status run_once(void *state)
{
    const job *j = state;
    const kryla_term u = {.a.re = 1, .x = j->u}, av = {.a.re = A, .x = j->v};
    const kryla_term terms[] = {u, av, {.a.re = B, .x = j->w}}, avw = {{.re = A}, j->v, j->w};
    switch (j->op) {
    case SET:
        return kryla_vector_combine(&(kryla_term){.a.re = A}, 1, j->u);
    case SCALE:
        return kryla_vector_combine(&(kryla_term){.a.re = -1, .x = j->u}, 1, j->u);
    case AXPY:
    case THREE_TERMS:
        return kryla_vector_combine(terms, j->op == AXPY ? 2 : 3, j->u);
    case PRODUCT:
        return kryla_vector_combine(&avw, 1, j->u);
    case VMUL:
        return kryla_vector_combine((kryla_term[]){u, avw}, 2, j->u);
    case SQUARED_MODULUS:
        return kryla_vector_map(KRYLA_SQUARED_MODULUS, j->v, j->u);
    case SUBTRACT:
        return kryla_vector_merge(KRYLA_MERGE_SUBTRACT, j->v, j->u);
    case ADD_AND_DOT:
        return kryla_vector_combine_reduce(terms, 2, j->u, KRYLA_DOT, j->w, NULL, j->result);
    case GATHER:
        return kryla_vector_gather(KRYLA_MERGE_SET, j->indices, j->v, j->u);
    case SCATTER:
        return kryla_vector_scatter(KRYLA_MERGE_SET, j->indices, j->v, j->u);
    case SCATTER_ADD:
        return kryla_vector_scatter(KRYLA_MERGE_ADD, j->indices, j->v, j->u);
    case PROLONG:
        return kryla_vector_prolong(1, j->indices, j->v, j->u);
    case RESTRICT:
        return kryla_vector_restrict_pressure(BLOCK, j->w, j->v, j->u);
    case CORRECT:
        return kryla_vector_correct_pressure(BLOCK, 1, j->v, j->u);
    default:
        return kryla_vector_reduce((kryla_reduction)(j->op - DOT), j->v, j->op < SUM ? j->w : NULL,
                                   NULL, j->result);
    }
}

/* Of u, v or w, before the operation. */
static double complex value(const job *j, char name, int64_t i, int64_t c)
{
    return host_entry(&j->tiles,
                      (int64_t)(name - 'u') * BENCH_TILE + (i * j->shape.cols + c) % BENCH_TILE);
}

static double complex expected_entry(const job *j, int64_t i, int64_t c)
{
    double complex u = value(j, 'u', i, c), v = value(j, 'v', i, c), w = value(j, 'w', i, c);
    double complex sum = 0;
    for (int64_t k = 0; j->op == RESTRICT && k < BLOCK; k++)
        sum += value(j, 'v', i * BLOCK + k, c) * value(j, 'w', i * BLOCK + k, c);
    for (int64_t k = 0; j->op == SCATTER_ADD && k < AGGREGATE; k++)
        sum += value(j, 'v', i * AGGREGATE + k, c);
    const double complex results[] = {[SET] = A,
                                      [SCALE] = -u,
                                      [AXPY] = u + A * v,
                                      [THREE_TERMS] = u + A * v + B * w,
                                      [PRODUCT] = A * v * w,
                                      [VMUL] = u + A * v * w,
                                      [SQUARED_MODULUS] = conj(v) * v,
                                      [SUBTRACT] = u - v,
                                      [ADD_AND_DOT] = u + A * v,
                                      [GATHER] = value(j, 'v', i ^ SHUFFLE, c),
                                      [SCATTER] = value(j, 'v', i ^ SHUFFLE, c),
                                      [SCATTER_ADD] = u + sum,
                                      [PROLONG] = u + value(j, 'v', i / AGGREGATE, c),
                                      [RESTRICT] = sum,
                                      [CORRECT] =
                                          i % BLOCK == 1 ? u + value(j, 'v', i / BLOCK, c) : u};
    return results[j->op];
}

static double complex expected_total(const job *j, int64_t c)
{
    int64_t period = BENCH_TILE / j->shape.cols;
    double complex sum = 0;
    double largest = 0;
    for (int64_t i = 0; i < period; i++) {
        double complex u = value(j, 'u', i, c), v = value(j, 'v', i, c), w = value(j, 'w', i, c);
        const double complex terms[] = {
            conj(w) * (u + A * v), conj(v) * w, v * w, v, cabs(v), conj(v) * v, 0};
        sum += terms[j->op - ADD_AND_DOT];
        largest = fmax(largest, cabs(v));
    }
    sum *= (double)j->shape.rows / (double)period;
    return j->op == NORM_MAX ? largest : j->op == NORM_2 ? csqrt(sum) : sum;
}

/* Compares the totals of a reduction, or else the last tile of u. */
static kryla_status find_error(const job *j, double *error)
{
    bool reduces = j->op >= ADD_AND_DOT && j->op <= NORM_MAX;
    const kryla_vector *output = reduces ? j->result : j->u;
    kryla_shape shape = {0};
    kryla_status status = kryla_vector_shape(output, &shape);
    int64_t rows = MIN(shape.rows, BENCH_TILE / j->shape.cols), first = shape.rows - rows;
    kryla_vector *last = NULL;
    kryla_dense got = {0};
    TRY(kryla_vector_view(output, first, rows, 0, shape.cols, &last));
    TRY(host_from_device(last, &got));
    double mismatch = 0, size = 0;
    for (int64_t k = 0; !status && k < rows * shape.cols; k++) {
        int64_t i = first + k / shape.cols, c = k % shape.cols;
        double complex want = reduces ? expected_total(j, c) : expected_entry(j, i, c);
        mismatch = hypot(mismatch, cabs(host_entry(&got, k) - want));
        size = hypot(size, cabs(want));
    }
    *error = mismatch / size;
    kryla_vector_destroy(last);
    free(got.values);
    return status;
}

static kryla_status make_indices(bench *b, job *j)
{
    int64_t rows = j->shape.rows, shrink = j->op >= SCATTER_ADD ? AGGREGATE : 1;
    int32_t *list = allocate((size_t)rows, sizeof *list);
    for (int64_t i = 0; i < rows; i++)
        list[i] = (int32_t)(shrink > 1 ? i / shrink : i ^ SHUFFLE);
    kryla_status status =
        kryla_indices_create(b->ctx, KRYLA_INT32, rows, list, 0, rows / shrink, &j->indices);
    free(list);
    return status;
}

static kryla_status make_vectors(bench *b, job *j)
{
    const int64_t shrink[] = {j->op == SCATTER_ADD ? AGGREGATE
                              : j->op == RESTRICT  ? BLOCK
                                                   : 1,
                              j->op == PROLONG   ? AGGREGATE
                              : j->op == CORRECT ? BLOCK
                                                 : 1,
                              1};
    kryla_vector **vectors[] = {&j->u, &j->v, &j->w};
    kryla_shape shape = j->shape;
    kryla_status status = KRYLA_OK;
    for (size_t k = 0; k < COUNT(vectors); k++) {
        kryla_dense tile = j->tiles;
        tile.values = (char *)tile.values + k * BENCH_TILE * (size_t)kryla_type_size(tile.type);
        shape.rows = j->shape.rows / shrink[k];
        TRY(bench_tiled_vector(b, &shape, &tile, vectors[k]));
    }
    shape.rows = 1;
    TRY(kryla_vector_create_block(b->ctx, &shape, NULL, &j->result));
    if (j->op >= GATHER && j->op <= PROLONG)
        TRY(make_indices(b, j));
    return status;
}

static bool parse_subject(const bench *b, job *j)
{
    size_t length = strcspn(b->subject, ":");
    while (names[j->op] &&
           (strlen(names[j->op]) != length || strncmp(names[j->op], b->subject, length) != 0))
        j->op++;
    j->shape = (kryla_shape){.cols = 1, .layout = KRYLA_ROW_MAJOR};
    const char *rest = bench_parse_type(b, b->subject + length, &j->shape.type);
    char *end = NULL;
    if (*rest == 'x')
        j->shape.cols = strtol(rest + 1, &end, 10);
    int64_t columns = j->shape.cols;
    return names[j->op] && !*(end ? end : rest) && columns >= 1 && columns <= MAX_COLUMNS &&
           BENCH_TILE % columns == 0;
}

static kryla_status run_vector(bench *b, bench_result *result)
{
    job j = {0};
    if (!parse_subject(b, &j))
        return kryla_set_error(b->ctx, KRYLA_BAD_ARGUMENT,
                               "rows look like vector/dot, vector/dot:c128 or vector/dot:f32x8, "
                               "with 1, 2, 4, 8, 16 or 32 columns");
    j.shape.rows = bench_stream_entries(b, j.shape.type) / j.shape.cols;
    j.tiles = host_random(j.shape.type, BENCH_TILE, 3);
    kryla_status status = make_vectors(b, &j);
    TRY(run_once(&j));
    TRY(find_error(&j, &result->error));
    TRY(bench_time(b, run_once, &j, result));
    if (j.op == CORRECT) { /* memory moves whole lines, with the entries that stay as they are */
        result->bytes *= (2.0 * BLOCK + 1) / 3;
        append(result->note, sizeof result->note, "counts whole blocks of %d", BLOCK);
    }
    result->tolerance = 10 * bench_tolerance(j.shape.type);
    kryla_vector *vectors[] = {j.u, j.v, j.w, j.result};
    for (size_t k = 0; k < COUNT(vectors); k++)
        kryla_vector_destroy(vectors[k]);
    kryla_indices_destroy(j.indices);
    free(j.tiles.values);
    return status;
}

const bench_family vector_family = {"vector", names, run_vector};
