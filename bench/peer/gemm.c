/* zgemm/NxB with cuBLAS. */
#include "peer.h"

enum { CALLS = 20 };

typedef struct job {
    cublasHandle_t blas;
    int n, batches;
    cuDoubleComplex *A, *B, *C;
} job;

static void multiply_once(void *state)
{
    const job *j = state;
    const cuDoubleComplex one = {1, 0}, zero = {0, 0};
    long long stride = (long long)j->n * j->n;
    MUST(cublasZgemmStridedBatched(j->blas, CUBLAS_OP_N, CUBLAS_OP_N, j->n, j->n, j->n, &one, j->A,
                                   j->n, stride, j->B, j->n, stride, &zero, j->C, j->n, stride,
                                   j->batches));
}

void peer_zgemm(peer *p)
{
    char *end = NULL;
    job j = {p->blas, .n = (int)strtol(p->subject, &end, 10)};
    j.batches = (int)strtol(end + 1, NULL, 10);
    kryla_dense A = host_random(KRYLA_C128, j.n, (int64_t)j.n * j.batches);
    kryla_dense C = host_zeros(KRYLA_C128, A.rows, A.cols);
    j.A = peer_upload(p, &A);
    j.B = peer_upload(p, &A);
    j.C = peer_upload(p, &C);
    double seconds = peer_time(p, NULL, multiply_once, &j, CALLS);
    peer_download(p, j.C, &C);
    peer_offer(p, "cuBLAS", seconds, 3.0 * (double)(A.rows * A.cols) * sizeof *j.A,
               host_batch_mismatch(&A, &A, &C), 1e-12);
    free(A.values);
    free(C.values);
}
