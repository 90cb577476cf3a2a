/* kryla_peer ROW ...: prints the JSON of `kryla bench` for the rows that have a peer here. */
#include "peer.h"
#include <math.h>
#include <string.h>

static bool is_real_row(const char *subject)
{
    return !strchr(subject, ':');
}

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
    {"ilu0-factor/", .run = peer_ilu0_factor},
    {"ilu0-apply/", .run = peer_ilu0_apply},
    {"inner/", peer_inner, is_real_row},
    {"update/", peer_update, is_real_row},
    {"zgemm/", .run = peer_zgemm},
    {"vector/", peer_vector, peer_has_vector_row},
};

enum { RUNS = 7, BLAS_WORKSPACE = 32 << 20 };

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

void *peer_upload(peer *p, const kryla_dense *array)
{
    return peer_array(p, array->values, array->rows * array->cols, kryla_type_size(array->type));
}

void peer_download(peer *p, const void *device, kryla_dense *array)
{
    size_t bytes = array->rows * array->cols * kryla_type_size(array->type);
    MUST(cudaMemcpyAsync(array->values, device, bytes, cudaMemcpyDeviceToHost, p->stream));
    MUST(cudaStreamSynchronize(p->stream));
}

double peer_time(peer *p, void (*prepare)(void *), void (*operation)(void *), void *state,
                 int calls)
{
    double seconds[1 + RUNS]; /* the first run warms up */
    for (int run = 0; run <= RUNS; run++) {
        if (prepare)
            prepare(state);
        MUST(cudaStreamSynchronize(p->stream));
        double start = now();
        for (int i = 0; i < calls; i++)
            operation(state);
        MUST(cudaStreamSynchronize(p->stream));
        seconds[run] = (now() - start) / calls;
    }
    return host_median(seconds + 1, RUNS);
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

static bool run_row(peer *p, const struct family *family, const char *name, json_t *results)
{
    const char *subject = name + strlen(family->prefix);
    if (strcmp(subject, p->subject) != 0) {
        kryla_sparse_free(&p->host);
        p->host = (kryla_sparse){0};
    }
    p->subject = subject;
    p->row = json_pack("{so}", "name", json_text(name));
    family->run(p);
    while (p->array_count)
        MUST(cudaFree(p->arrays[--p->array_count]));
    bool has_result = json_object_get(p->row, "microseconds") != NULL;
    if (has_result)
        json_array_append(results, p->row);
    else
        complain("%s: no variant gave a right result", name);
    json_decref(p->row);
    return has_result;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-')
        fail(EXIT_USAGE, "usage: kryla_peer $(kryla bench --list [FILTER ...])");
    peer p = {.subject = ""};
    struct cudaDeviceProp device;
    void *workspace = NULL; /* cuBLAS must not allocate while a graph is captured */
    MUST(cudaGetDeviceProperties(&device, 0));
    MUST(cudaStreamCreateWithFlags(&p.stream, cudaStreamNonBlocking));
    MUST(cusparseCreate(&p.sparse));
    MUST(cusparseSetStream(p.sparse, p.stream));
    MUST(cublasCreate(&p.blas));
    MUST(cublasSetStream(p.blas, p.stream));
    MUST(cudaMalloc(&workspace, BLAS_WORKSPACE));
    MUST(cublasSetWorkspace(p.blas, workspace, BLAS_WORKSPACE));

    json_t *results = json_array();
    int exit_status = EXIT_SUCCESS;
    for (int i = 1; i < argc; i++)
        for (const struct family *f = families; f < families + COUNT(families); f++)
            if (!strncmp(argv[i], f->prefix, strlen(f->prefix)) &&
                (!f->has_row || f->has_row(argv[i] + strlen(f->prefix))) &&
                !run_row(&p, f, argv[i], results))
                exit_status = EXIT_RESOURCE;
    print_json(json_pack("{so so}", "device", json_text(device.name), "results", results));
    kryla_sparse_free(&p.host);
    return flush_results(exit_status);
}
