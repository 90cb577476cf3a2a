/* cg/: iterations 11 to 110 as one CUDA graph, with every scalar on the device. */
#include "cg_kernels.h"
#include "peer.h"
#include <math.h>

enum { UNTIMED = 10, TIMED = 100, VECTOR_PASSES = 14 };

typedef struct cg {
    peer *peer;
    peer_product product; /* q = A p */
    int n;
    double *b, *x, *r, *p, *q;
    double *rr; /* r.r after each iteration */
    double *pq, *alpha;
    cudaGraphExec_t graph;
} cg;

static void iterate(cg *s, int first, int count)
{
    cublasHandle_t blas = s->peer->blas;
    for (int k = first; k < first + count; k++) {
        product_run(&s->product);
        MUST(cublasDdot(blas, s->n, s->p, 1, s->q, 1, s->pq));
        MUST(cg_step_length(s->peer->stream, &s->rr[k], s->pq, s->alpha));
        MUST(cublasDaxpy(blas, s->n, &s->alpha[0], s->p, 1, s->x, 1));
        MUST(cublasDaxpy(blas, s->n, &s->alpha[1], s->q, 1, s->r, 1));
        MUST(cublasDdot(blas, s->n, s->r, 1, s->r, 1, &s->rr[k + 1]));
        MUST(cg_direction(s->peer->stream, s->n, &s->rr[k], s->r, s->p));
    }
}

static void restart(void *state)
{
    cg *s = state;
    MUST(cudaMemsetAsync(s->x, 0, s->n * sizeof *s->x, s->peer->stream));
    MUST(cublasDcopy(s->peer->blas, s->n, s->b, 1, s->r, 1));
    MUST(cublasDcopy(s->peer->blas, s->n, s->b, 1, s->p, 1));
    MUST(cublasDdot(s->peer->blas, s->n, s->r, 1, s->r, 1, s->rr));
    iterate(s, 0, UNTIMED);
}

static void capture(cg *s)
{
    cudaGraph_t graph = NULL;
    restart(s); /* loads every kernel beforehand */
    MUST(cudaStreamSynchronize(s->peer->stream));
    MUST(cudaStreamBeginCapture(s->peer->stream, cudaStreamCaptureModeRelaxed));
    iterate(s, UNTIMED, TIMED);
    MUST(cudaStreamEndCapture(s->peer->stream, &graph));
    MUST(cudaGraphInstantiate(&s->graph, graph, 0));
    MUST(cudaGraphDestroy(graph));
}

static void launch(void *state)
{
    const cg *s = state;
    MUST(cudaGraphLaunch(s->graph, s->peer->stream));
}

static void time_and_check(cg *s, const char *variant, const peer_matrix *A,
                           const kryla_dense *ones)
{
    capture(s);
    double seconds = peer_time(s->peer, restart, launch, s, 1) / TIMED, rr = 0;
    kryla_dense x = host_zeros(KRYLA_F64, s->n, 1);
    peer_download(s->peer, s->x, &x);
    peer_download(s->peer, &s->rr[UNTIMED + TIMED], &(kryla_dense){1, 1, &rr, KRYLA_F64});
    double residual = host_mismatch(&s->peer->host, &x, ones, KRYLA_COLUMN_MAJOR);
    peer_offer(s->peer, variant, seconds, A->bytes + (double)VECTOR_PASSES * s->n * sizeof(double),
               fabs(residual - sqrt(rr / s->n)) / fmax(residual, 1), 1e-8);
    MUST(cudaGraphExecDestroy(s->graph));
    free(x.values);
}

static void try_format(cg *s, const char *variant, peer_matrix A, cusparseSpMVAlg_t algorithm,
                       const kryla_dense *ones)
{
    if (!A.handle)
        return;
    if (product_prepare(s->peer, &A, algorithm, s->p, s->q, &s->product))
        time_and_check(s, variant, &A, ones);
    product_release(&s->product);
    MUST(cusparseDestroySpMat(A.handle));
}

void peer_cg(peer *p)
{
    peer_read_matrix(p);
    if (is_complex(p->host.csr.type) || p->host.csr.rows != p->host.csr.cols) {
        complain("the peer's CG takes real square matrices only");
        return;
    }
    cg s = {.peer = p, .n = (int)p->host.csr.rows};
    kryla_dense ones = host_ones(s.n);
    s.b = peer_upload(p, &ones);
    double **vectors[] = {&s.x, &s.r, &s.p, &s.q};
    for (size_t i = 0; i < COUNT(vectors); i++)
        *vectors[i] = peer_array(p, NULL, s.n, sizeof(double));
    s.rr = peer_array(p, NULL, UNTIMED + TIMED + 1, sizeof(double));
    s.pq = peer_array(p, NULL, 1, sizeof(double));
    s.alpha = peer_array(p, NULL, 2, sizeof(double));
    MUST(cublasSetPointerMode(p->blas, CUBLAS_POINTER_MODE_DEVICE));
    try_format(&s, "cuSPARSE SELL", peer_sell(p), CUSPARSE_SPMV_SELL_ALG1, &ones);
    try_format(&s, "cuSPARSE CSR", peer_csr(p), CUSPARSE_SPMV_CSR_ALG1, &ones);
    MUST(cublasSetPointerMode(p->blas, CUBLAS_POINTER_MODE_HOST));
    free(ones.values);
}
