/* vector/, inner/ and update/: the rows that cuBLAS has calls for, with results on the device. */
#include "peer.h"
#include <math.h>
#include <string.h>

enum { ENTRIES = 1 << 27, TILE = 1 << 18, TALL = 1 << 21, BATCH = 10 };

typedef enum operation { SCALE, AXPY, ADD_AND_DOT, DOT, NORM_1, NORM_2, NORM_MAX } operation;

static const struct {
    const char *name, *variant;
    int passes;
} rows[] = {{"scale", "cuBLAS scal", 2},
            {"axpy", "cuBLAS axpy", 3},
            {"add-and-dot", "cuBLAS axpy, dot", 5},
            {"dot", "cuBLAS dot", 2},
            {"norm1", "cuBLAS asum", 1},
            {"norm2", "cuBLAS nrm2", 1},
            {"norm-max", "cuBLAS iamax", 1}};

typedef struct stream_job {
    cublasHandle_t blas;
    operation op;
    double *u, *v, *w, *minus_one, *result;
} stream_job;

static void stream_once(void *state)
{
    const stream_job *j = state;
    if (j->op == SCALE)
        MUST(cublasDscal(j->blas, ENTRIES, j->minus_one, j->u, 1));
    if (j->op == AXPY || j->op == ADD_AND_DOT)
        MUST(cublasDaxpy(j->blas, ENTRIES, j->minus_one, j->v, 1, j->u, 1));
    if (j->op == ADD_AND_DOT || j->op == DOT)
        MUST(cublasDdot(j->blas, ENTRIES, j->w, 1, j->u, 1, j->result));
    if (j->op == NORM_1)
        MUST(cublasDasum(j->blas, ENTRIES, j->u, 1, j->result));
    if (j->op == NORM_2)
        MUST(cublasDnrm2(j->blas, ENTRIES, j->u, 1, j->result));
    if (j->op == NORM_MAX)
        MUST(cublasIdamax(j->blas, ENTRIES, j->u, 1, (int *)j->result));
}

static double *tiled(peer *p, const double *tile)
{
    double *v = peer_array(p, NULL, ENTRIES, sizeof *v);
    MUST(cudaMemcpyAsync(v, tile, TILE * sizeof *v, cudaMemcpyHostToDevice, p->stream));
    for (size_t filled = TILE; filled < ENTRIES; filled *= 2)
        MUST(cudaMemcpyAsync(v + filled, v, filled * sizeof *v, cudaMemcpyDeviceToDevice,
                             p->stream));
    return v;
}

/* Of the result after one call, or of the last entry of u if there is none. */
static double stream_error(peer *p, const stream_job *j, const double *u)
{
    const double *v = u + TILE, *w = v + TILE;
    double got = 0, want = 0, largest = 0;
    for (int i = 0; i < TILE; i++) {
        const double terms[] = {0,           0, w[i] * (u[i] - v[i]), w[i] * u[i], fabs(u[i]),
                                u[i] * u[i], 0};
        want += terms[j->op] * ENTRIES / TILE;
        largest = fmax(largest, fabs(u[i]));
    }
    peer_download(p, j->op <= AXPY ? j->u + ENTRIES - 1 : j->result,
                  &(kryla_dense){1, 1, &got, KRYLA_F64});
    if (j->op <= AXPY)
        want = j->op == SCALE ? -u[TILE - 1] : u[TILE - 1] - v[TILE - 1];
    if (j->op == NORM_MAX) {
        int place = 0;
        memcpy(&place, &got, sizeof place);
        got = fabs(u[(place + TILE - 1) % TILE]);
        want = largest;
    }
    return fabs(got / (j->op == NORM_2 ? sqrt(want) : want) - 1);
}

bool peer_has_vector_row(const char *subject)
{
    for (size_t i = 0; i < COUNT(rows); i++)
        if (strcmp(rows[i].name, subject) == 0)
            return true;
    return false;
}

void peer_vector(peer *p)
{
    stream_job j = {.blas = p->blas};
    while (strcmp(rows[j.op].name, p->subject) != 0)
        j.op++;
    kryla_dense tiles = host_random(KRYLA_F64, TILE, 3);
    const double *values = tiles.values;
    j.u = tiled(p, values);
    j.v = tiled(p, values + TILE);
    j.w = tiled(p, values + (size_t)2 * TILE);
    j.minus_one = peer_array(p, &(double){-1}, 1, sizeof(double));
    j.result = peer_array(p, NULL, 1, sizeof(double));
    MUST(cublasSetPointerMode(p->blas, CUBLAS_POINTER_MODE_DEVICE));
    stream_once(&j);
    double error = stream_error(p, &j, values);
    peer_offer(p, rows[j.op].variant, peer_time(p, NULL, stream_once, &j, BATCH),
               (double)rows[j.op].passes * ENTRIES * sizeof(double), error, 1e-11);
    MUST(cublasSetPointerMode(p->blas, CUBLAS_POINTER_MODE_HOST));
    free(tiles.values);
}

typedef struct tall_job {
    cublasHandle_t blas;
    bool is_inner;
    int m, n;
    kryla_type type;
    void *X, *Y, *G;
} tall_job;

static void tall_once(void *state)
{
    const tall_job *j = state;
    const cuDoubleComplex one = {1, 0}, zero = {0, 0};
    cublasOperation_t op = j->is_inner ? CUBLAS_OP_C : CUBLAS_OP_N;
    int height = j->is_inner ? j->m : TALL, depth = j->is_inner ? TALL : j->m;
    void *from = j->is_inner ? j->Y : j->G, *to = j->is_inner ? j->G : j->Y;
    MUST(is_complex(j->type) ? cublasZgemm(j->blas, op, CUBLAS_OP_N, height, j->n, depth, &one,
                                           j->X, TALL, from, depth, &zero, to, height)
                             : cublasDgemm(j->blas, op, CUBLAS_OP_N, height, j->n, depth, &one.x,
                                           j->X, TALL, from, depth, &zero.x, to, height));
}

/* Checks the first entry of the result. */
static void run_tall(peer *p, bool is_inner)
{
    char *end = NULL;
    tall_job j = {p->blas, is_inner, .m = (int)strtol(p->subject, &end, 10)};
    j.n = (int)strtol(end + 1, &end, 10);
    j.type = strcmp(end, ":c128") == 0 ? KRYLA_C128 : KRYLA_F64;
    if (*end && !is_complex(j.type))
        return;
    size_t size = kryla_type_size(j.type);
    kryla_dense host = host_random(j.type, TALL, MAX(j.m, j.n));
    j.X = peer_array(p, host.values, (size_t)TALL * j.m, size);
    j.Y = peer_array(p, host.values, (size_t)TALL * j.n, size);
    j.G = peer_array(p, host.values, (size_t)j.m * j.n, size);
    double seconds = peer_time(p, NULL, tall_once, &j, BATCH);
    double complex got = 0, want = 0;
    peer_download(p, is_inner ? j.G : j.Y, &(kryla_dense){1, 1, &got, j.type});
    for (int64_t k = 0; k < (is_inner ? TALL : j.m); k++)
        want += (is_inner ? conj(host_entry(&host, k)) : host_entry(&host, k * TALL)) *
                host_entry(&host, k);
    peer_offer(p, "cuBLAS", seconds, (double)(j.m + j.n) * TALL * (double)size,
               cabs(got / want - 1), 1e-10);
    free(host.values);
}

void peer_inner(peer *p)
{
    run_tall(p, true);
}

void peer_update(peer *p)
{
    run_tall(p, false);
}
