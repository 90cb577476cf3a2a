/* Matrices and timing for all families of rows. */
#include "bench.h"
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { LEAST_RUNS = 3, MOST_RUNS = 9, LARGEST_BATCH = 2000 };
static const double BATCH_SECONDS = 0.01, ROW_SECONDS = 1;

bool bench_find_file(const bench *b, const char *suffix, char path[PATH_MAX])
{
    static const char *const endings[] = {".mtx", ".mtx.gz", ".mm", ".mm.gz", ""};
    for (size_t i = 0; b->data && i < COUNT(endings); i++) {
        snprintf(path, PATH_MAX, "%s/%s%s%s", b->data, b->subject, suffix, endings[i]);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

kryla_status bench_read_matrix(bench *b)
{
    if (b->host.csr.row_start)
        return KRYLA_OK;
    char path[PATH_MAX];
    bool in_data = bench_find_file(b, "_matrix", path) || bench_find_file(b, "", path);
    kryla_error error;
    if (kryla_sparse_read(in_data ? path : b->subject, &b->host, &error))
        return kryla_set_error(b->ctx, error.status, error.message);
    return KRYLA_OK;
}

/* Bytes of the matrix as CSR with 32-bit indices, or as BSR if it states a block size. */
static double plain_size(const bench *b)
{
    double block = MAX(b->host.block, 1), entries = (double)b->host.nnz;
    double indices = entries / (block * block) + (double)b->info.rows / block + 1;
    return entries * kryla_type_size(b->info.type) + indices * sizeof(int32_t);
}

kryla_status bench_load_matrix(bench *b, bench_result *result)
{
    kryla_status status = bench_read_matrix(b);
    if (!b->matrix)
        TRY(kryla_matrix_from_sparse(b->ctx, &b->host, b->options, &b->matrix));
    if (TRY(kryla_matrix_describe(b->matrix, &b->info)))
        return status;
    const kryla_matrix_info *m = &b->info;
    double ratio = (double)m->bytes / plain_size(b);
    append(result->note, sizeof result->note, "%s%s%s%s, %.2f of %s", m->format,
           m->half_stored ? "+half" : "", m->short_columns ? "+short" : "",
           m->stencils     ? "+stencils"
           : m->table_size ? "+table"
                           : "",
           ratio, b->host.block > 1 ? "BSR" : "CSR");
    json_object_update_new(result->details,
                           json_pack("{ss sI sI so}", "format", m->format, "matrix_bytes",
                                     (json_int_t)m->bytes, "map_bytes", (json_int_t)m->map_bytes,
                                     "memory_ratio", json_figure(ratio)));
    return KRYLA_OK;
}

void bench_drop_matrix(bench *b)
{
    kryla_matrix_destroy(b->matrix);
    b->matrix = NULL;
    kryla_sparse_free(&b->host);
    b->host = (kryla_sparse){0};
    free(b->ilu0_load.values);
    b->ilu0_load.values = NULL;
}

static kryla_status time_batch(bench *b, kryla_status (*operation)(void *), void *state, int calls,
                               double *seconds, double *bytes)
{
    kryla_statistics before = {0}, after = {0};
    kryla_status status = kryla_context_finish(b->ctx);
    TRY(kryla_context_statistics(b->ctx, &before));
    double start = now();
    for (int i = 0; i < calls; i++)
        TRY(operation(state));
    TRY(kryla_context_finish(b->ctx));
    *seconds = (now() - start) / calls;
    TRY(kryla_context_statistics(b->ctx, &after));
    *bytes = (double)(after.bytes_moved - before.bytes_moved) / calls;
    return status;
}

kryla_status bench_time(bench *b, kryla_status (*operation)(void *), void *state,
                        bench_result *result)
{
    double once = 1, seconds[MOST_RUNS] = {0};
    kryla_status status = operation(state); /* builds the kernels */
    TRY(time_batch(b, operation, state, 1, &once, &result->bytes));
    int calls = (int)fmin(ceil(BATCH_SECONDS / once), LARGEST_BATCH);
    int runs = (int)fmax(LEAST_RUNS, fmin(ROW_SECONDS / once, MOST_RUNS)) | 1;
    for (int run = 0; run < runs; run++)
        TRY(time_batch(b, operation, state, calls, &seconds[run], &result->bytes));
    result->seconds = host_median(seconds, runs);
    return status;
}

double bench_tolerance(kryla_type type)
{
    return is_single(type) ? 1e-4 : 1e-12;
}

int64_t bench_stream_entries(const bench *b, kryla_type type)
{
    int64_t room = MIN(b->device.memory / 8, b->device.largest_buffer);
    int64_t bytes = MIN(room, b->device.is_gpu ? 1 << 30 : 1 << 28);
    return MAX(bytes / kryla_type_size(type) / BENCH_TILE, 1) * BENCH_TILE;
}

static kryla_status repeat_tile(const kryla_vector *x, int64_t rows)
{
    kryla_status status = KRYLA_OK;
    for (int64_t filled = BENCH_TILE; filled < rows; filled *= 2) {
        kryla_vector *from = NULL, *to = NULL;
        TRY(kryla_vector_view(x, 0, MIN(filled, rows - filled), 0, 1, &from));
        TRY(kryla_vector_view(x, filled, MIN(filled, rows - filled), 0, 1, &to));
        TRY(kryla_vector_copy(from, to));
        kryla_vector_destroy(from);
        kryla_vector_destroy(to);
    }
    return status;
}

kryla_status bench_tiled_vector(bench *b, const kryla_shape *shape, const kryla_dense *tile,
                                kryla_vector **vector)
{
    const kryla_shape line = {shape->rows * shape->cols, 1, .type = shape->type};
    kryla_array *memory = NULL;
    kryla_vector *all = NULL, *first = NULL;
    kryla_status status =
        kryla_array_create(b->ctx, line.rows * kryla_type_size(line.type), NULL, &memory);
    TRY(kryla_vector_on_array(memory, &line, &all));
    TRY(kryla_vector_view(all, 0, MIN(line.rows, BENCH_TILE), 0, 1, &first));
    TRY(kryla_vector_write(first, tile->type, tile->values));
    TRY(repeat_tile(all, line.rows));
    TRY(kryla_vector_on_array(memory, shape, vector));
    kryla_vector_destroy(first);
    kryla_vector_destroy(all);
    kryla_array_destroy(memory);
    return status;
}

const char *bench_parse_type(const bench *b, const char *text, kryla_type *type)
{
    static const char *const names[] = {
        [KRYLA_F64] = ":f64", [KRYLA_F32] = ":f32", [KRYLA_C128] = ":c128", [KRYLA_C64] = ":c64"};
    for (*type = KRYLA_F64; *type < COUNT(names); ++*type)
        if (strncmp(text, names[*type], strlen(names[*type])) == 0)
            return text + strlen(names[*type]);
    *type = b->device.has_fp64 ? KRYLA_F64 : KRYLA_F32;
    return text;
}
