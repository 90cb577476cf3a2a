/* kryla_peer [--single] ROW ...: prints a line of JSON as each row of `kryla bench` ends. A row
 * without a peer, or without a right result, has no key "peer". */
#include "peer.h"
#include <math.h>
#include <string.h>

static const struct family {
    const char *prefix;
    void (*run)(peer *);
    bool (*has_row)(const char *subject); /* NULL if it has all */
} families[] = {
    {"spmv/", .run = peer_spmv},
    {"spmm8/", .run = peer_spmm8},
    {"cg/", .run = peer_cg},
    {"fused/", .run = peer_fused},
    {"ic0-analyse/", .run = peer_ic0_analyse},
    {"ic0-factor/", .run = peer_ic0_factor},
    {"ic0-apply/", .run = peer_ic0_apply},
    {"ilu0-analyse/", .run = peer_ilu0_analyse},
    {"ilu0-factor/", .run = peer_ilu0_factor},
    {"ilu0-apply/", .run = peer_ilu0_apply},
    {"inner/", .run = peer_inner},
    {"update/", .run = peer_update},
    {"zgemm/", .run = peer_zgemm},
    {"vector/", peer_vector, peer_has_vector_row},
};

enum { RUNS = 7, BLAS_WORKSPACE = 32 << 20 };
static const double ENOUGH_SECONDS = 0.2;

void peer_check(int status, const char *call, const char *file, int line)
{
    if (status)
        fail(EXIT_RESOURCE, "%s:%d: %s gave status %d (CUDA: %s)", file, line, call, status,
             cudaGetErrorString(cudaGetLastError()));
}

void peer_read_matrix(peer *p)
{
    kryla_error error = {0};
    if (!p->host.csr.row_start)
        kryla_sparse_read(p->subject, &p->host, &error);
    check_error(&error);
}

void *peer_array(peer *p, const void *values, size_t count, size_t size)
{
    if (p->array_count == COUNT(p->arrays))
        fail(EXIT_RESOURCE, "a row made too many device arrays");
    void *array = NULL;
    MUST(cudaMalloc(&array, MAX(count * size, 1)));
    MUST(values ? cudaMemcpyAsync(array, values, count * size, cudaMemcpyHostToDevice, p->stream)
                : cudaMemsetAsync(array, 0, count * size, p->stream));
    MUST(cudaStreamSynchronize(p->stream));
    return p->arrays[p->array_count++] = array;
}

static size_t count_reals(const kryla_dense *array)
{
    return array->rows * array->cols * (is_complex(array->type) ? 2 : 1);
}

void *peer_upload(peer *p, const kryla_dense *array)
{
    size_t count = count_reals(array);
    if (!p->is_single)
        return peer_array(p, array->values, count, sizeof(double));
    float *rounded = allocate(count, sizeof *rounded);
    for (size_t k = 0; k < count; k++)
        rounded[k] = (float)((const double *)array->values)[k];
    void *device = peer_array(p, rounded, count, sizeof *rounded);
    free(rounded);
    return device;
}

void peer_download(peer *p, const void *device, kryla_dense *array)
{
    size_t count = count_reals(array);
    float *rounded = p->is_single ? allocate(count, sizeof *rounded) : NULL;
    MUST(cudaMemcpyAsync(rounded ? rounded : array->values, device,
                         count * (rounded ? sizeof(float) : sizeof(double)), cudaMemcpyDeviceToHost,
                         p->stream));
    MUST(cudaStreamSynchronize(p->stream));
    for (size_t k = 0; rounded && k < count; k++)
        ((double *)array->values)[k] = rounded[k];
    free(rounded);
}

double peer_time(peer *p, void (*prepare)(void *), void (*operation)(void *), void *state,
                 int calls)
{
    double seconds[1 + RUNS], spent = 0; /* the first run warms up */
    int run = 0;
    for (; run <= RUNS && spent < ENOUGH_SECONDS; run++) {
        if (prepare)
            prepare(state);
        MUST(cudaStreamSynchronize(p->stream));
        double start = now();
        for (int i = 0; i < calls; i++)
            operation(state);
        MUST(cudaStreamSynchronize(p->stream));
        seconds[run] = (now() - start) / calls;
        spent += run ? seconds[run] * calls : 0;
    }
    return host_median(seconds + 1, run - 1);
}

void peer_offer(peer *p, const char *variant, double seconds, double bytes, double error,
                double tolerance)
{
    bool is_right = error <= tolerance;
    fprintf(stderr, "%-16s %-36s %9s  error %.1e%s\n", p->subject, variant,
            seconds_phrase(seconds).text, error, is_right ? "" : "  WRONG");
    json_t *best = json_object_get(p->row, "microseconds");
    if (is_right && (!best || seconds * 1e6 < json_real_value(best)))
        json_object_update_new(p->row, json_pack("{ss sf sI sf}", "peer", variant, "microseconds",
                                                 seconds * 1e6, "bytes", (json_int_t)llround(bytes),
                                                 "error", error));
}

static void drop_subject(peer *p)
{
    while (p->array_count)
        MUST(cudaFree(p->arrays[--p->array_count]));
    kryla_sparse_free(&p->host);
    free(p->ilu0_load.values);
    *p = (peer){p->stream, p->sparse, p->blas, .is_single = p->is_single};
}

static void run_row(peer *p, const char *name)
{
    const char *slash = strchr(name, '/'), *subject = slash ? slash + 1 : "";
    if (strcmp(subject, p->subject) != 0)
        drop_subject(p);
    p->subject = subject;
    p->row = json_pack("{so so}", "name", json_text(name), "cuda",
                       json_sprintf("%d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10));
    for (const struct family *f = families; f < families + COUNT(families); f++)
        if (!strncmp(name, f->prefix, strlen(f->prefix)) && (!f->has_row || f->has_row(subject)) &&
            (!p->is_single || f->run == peer_spmv))
            f->run(p);
    json_dumpf(p->row, stdout, 0);
    puts("");
    fflush(stdout);
    json_decref(p->row);
}

int main(int argc, char **argv)
{
    peer p = {.subject = "", .is_single = argc > 1 && strcmp(argv[1], "--single") == 0};
    int first = p.is_single ? 2 : 1;
    if (argc <= first || argv[first][0] == '-')
        fail(EXIT_USAGE, "usage: kryla_peer [--single] $(kryla bench --list [FILTER ...])");
    void *workspace = NULL; /* cuBLAS must not allocate while a graph is captured */
    MUST(cudaStreamCreateWithFlags(&p.stream, cudaStreamNonBlocking));
    MUST(cusparseCreate(&p.sparse));
    MUST(cusparseSetStream(p.sparse, p.stream));
    MUST(cublasCreate(&p.blas));
    MUST(cublasSetStream(p.blas, p.stream));
    MUST(cudaMalloc(&workspace, BLAS_WORKSPACE));
    MUST(cublasSetWorkspace(p.blas, workspace, BLAS_WORKSPACE));

    for (int i = first; i < argc; i++)
        run_row(&p, argv[i]);
    drop_subject(&p);
    return flush_results(EXIT_SUCCESS);
}
