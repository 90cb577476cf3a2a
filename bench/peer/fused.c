/* fused/: cuSPARSE's SELL product with alpha and beta, then cuBLAS for the other steps. */
#include "peer.h"
#include <math.h>

enum { BATCH = 20, VECTOR_PASSES = 15 };

static const double ALPHA = 0.75, BETA = -0.5, GAMMA = 0.25, DELTA = 0.5, ETA = 2;

typedef struct job {
    peer_product product;
    int n;
    double *x, *y, *z, *dots;
} job;

static void fuse_once(void *state)
{
    const job *j = state;
    const peer_product *s = &j->product;
    cublasHandle_t blas = s->p->blas;
    MUST(cusparseSpMV(s->p->sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &ALPHA, s->A->handle, s->x,
                      &BETA, s->y, s->A->type, s->algorithm, s->workspace));
    MUST(cublasDaxpy(blas, j->n, &(double){-ALPHA * GAMMA}, j->x, 1, j->y, 1));
    MUST(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, j->n, 1, &DELTA, j->z, j->n, &ETA, j->y, j->n,
                     j->z, j->n));
    MUST(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    MUST(cublasDdot(blas, j->n, j->y, 1, j->y, 1, &j->dots[0]));
    MUST(cublasDdot(blas, j->n, j->x, 1, j->y, 1, &j->dots[1]));
    MUST(cublasDdot(blas, j->n, j->x, 1, j->x, 1, &j->dots[2]));
    MUST(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
}

/* One call from y = x; taking the steps off y again must leave A x. */
static double find_error(peer *p, job *j, const kryla_dense *x)
{
    kryla_dense y = host_zeros(KRYLA_F64, j->n, 1);
    MUST(cublasDcopy(p->blas, j->n, j->x, 1, j->y, 1));
    fuse_once(j);
    peer_download(p, j->y, &y);
    double *t = y.values;
    for (int i = 0; i < j->n; i++)
        t[i] = t[i] / ALPHA + (GAMMA - BETA / ALPHA) * ((const double *)x->values)[i];
    double error = host_mismatch(&p->host, x, &y, KRYLA_COLUMN_MAJOR);
    free(y.values);
    return error;
}

void peer_fused(peer *p)
{
    peer_read_matrix(p);
    if (is_complex(p->host.csr.type) || p->host.csr.rows != p->host.csr.cols) {
        complain("the peer's fused product takes real square matrices only");
        return;
    }
    kryla_dense x = host_random(KRYLA_F64, p->host.csr.rows, 1);
    job j = {.n = (int)x.rows, .dots = peer_array(p, NULL, 3, sizeof(double))};
    j.x = peer_upload(p, &x);
    j.y = peer_upload(p, &x);
    j.z = peer_upload(p, &x);
    peer_matrix A = peer_sell(p);
    cusparseSpMVAlg_t algorithm = A.handle ? CUSPARSE_SPMV_SELL_ALG1 : CUSPARSE_SPMV_CSR_ALG1;
    A = A.handle ? A : peer_csr(p);
    if (product_prepare(p, &A, algorithm, j.x, j.y, &j.product)) {
        double error = find_error(p, &j, &x);
        peer_offer(p, "cuSPARSE, cuBLAS", peer_time(p, NULL, fuse_once, &j, BATCH),
                   A.bytes + (double)VECTOR_PASSES * j.n * sizeof(double), error, 1e-11);
    }
    product_release(&j.product);
    MUST(cusparseDestroySpMat(A.handle));
    free(x.values);
}
