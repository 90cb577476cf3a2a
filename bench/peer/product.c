/* spmv/ and spmm8/: every format and algorithm that cuSPARSE offers; the fastest counts. */
#include "peer.h"

#define PLAIN CUSPARSE_OPERATION_NON_TRANSPOSE

enum { BATCH = 20, COLUMNS = 8 };

/* These serve as real and as complex scalars. */
static const cuDoubleComplex one = {1, 0}, zero = {0, 0};
static const cuComplex single_one = {1, 0};

static const void *one_for(const peer *p)
{
    return p->is_single ? (const void *)&single_one : &one;
}

/* A variant that cuSPARSE refuses is left out, and the others still count. */
static bool is_offered(cusparseStatus_t status)
{
    if (status != CUSPARSE_STATUS_SUCCESS)
        complain("cuSPARSE refused a variant: %s", cusparseGetErrorString(status));
    return status == CUSPARSE_STATUS_SUCCESS;
}

static cusparseStatus_t multiply(const peer_product *s)
{
    return cusparseSpMV(s->p->sparse, PLAIN, one_for(s->p), s->A->handle, s->x, &zero, s->y,
                        s->A->type, s->algorithm, s->workspace);
}

bool product_prepare(peer *p, const peer_matrix *A, cusparseSpMVAlg_t algorithm, void *x, void *y,
                     peer_product *s)
{
    *s = (peer_product){.p = p, .A = A, .algorithm = algorithm};
    MUST(cusparseCreateDnVec(&s->x, p->host.csr.cols, x, A->type));
    MUST(cusparseCreateDnVec(&s->y, p->host.csr.rows, y, A->type));
    size_t bytes = 0;
    if (!is_offered(cusparseSpMV_bufferSize(p->sparse, PLAIN, one_for(p), A->handle, s->x, &zero,
                                            s->y, A->type, algorithm, &bytes)))
        return false;
    s->workspace = peer_array(p, NULL, bytes, 1);
    if (algorithm == CUSPARSE_SPMV_CSR_ALG1 || algorithm == CUSPARSE_SPMV_CSR_ALG2)
        is_offered(cusparseSpMV_preprocess(p->sparse, PLAIN, one_for(p), A->handle, s->x, &zero,
                                           s->y, A->type, algorithm, s->workspace));
    return is_offered(multiply(s));
}

void product_run(void *product)
{
    MUST(multiply(product));
}

void product_release(peer_product *product)
{
    MUST(cusparseDestroyDnVec(product->x));
    MUST(cusparseDestroyDnVec(product->y));
}

/* Row-major vectors of one row of the benchmark, on the host and on the device. */
typedef struct operands {
    peer *p;
    kryla_dense x, y;
    void *device_x, *device_y;
} operands;

static operands operands_create(peer *p, int columns)
{
    peer_read_matrix(p);
    const kryla_csr *csr = &p->host.csr;
    operands v = {.p = p,
                  .x = host_random(csr->type, csr->cols, columns),
                  .y = host_zeros(csr->type, csr->rows, columns)};
    v.device_x = peer_upload(p, &v.x);
    v.device_y = peer_upload(p, &v.y);
    return v;
}

static void time_and_check(operands *v, const char *variant, const peer_matrix *A,
                           void (*operation)(void *), void *state)
{
    size_t row_size = v->x.cols * kryla_type_size(v->x.type) / (v->p->is_single ? 2 : 1);
    /* No variant may pass on the result of the one before. */
    MUST(cudaMemsetAsync(v->device_y, 0, v->y.rows * row_size, v->p->stream));
    double seconds = peer_time(v->p, NULL, operation, state, BATCH);
    peer_download(v->p, v->device_y, &v->y);
    peer_offer(v->p, variant, seconds, A->bytes + (double)((v->x.rows + v->y.rows) * row_size),
               host_mismatch(&v->p->host, &v->x, &v->y, KRYLA_ROW_MAJOR),
               v->p->is_single ? 1e-4 : 1e-12);
}

/* cuSPARSE keeps its analysis in the descriptor, so each algorithm gets a matrix of its own. */
static void try_spmv(operands *v, const char *variant, peer_matrix A, cusparseSpMVAlg_t algorithm)
{
    if (!A.handle)
        return;
    peer_product product;
    if (product_prepare(v->p, &A, algorithm, v->device_x, v->device_y, &product))
        time_and_check(v, variant, &A, product_run, &product);
    product_release(&product);
    MUST(cusparseDestroySpMat(A.handle));
}

typedef struct block_product {
    const operands *v;
    peer_matrix A;
    cusparseMatDescr_t general;
} block_product;

static void run_bsrmv(void *state)
{
    const block_product *s = state;
    int n = s->v->p->host.block;
    MUST(cusparseDbsrmv(s->v->p->sparse, CUSPARSE_DIRECTION_ROW, PLAIN, (int)s->v->y.rows / n,
                        (int)s->v->x.rows / n, s->A.entries, &one.x, s->general, s->A.values,
                        s->A.start, s->A.col, n, s->v->device_x, &zero.x, s->v->device_y));
}

static void try_blocks(operands *v)
{
    block_product s = {.v = v, .A = peer_bsr(v->p)};
    MUST(cusparseCreateMatDescr(&s.general));
    if (!is_complex(v->x.type) && !v->p->is_single)
        time_and_check(v, "cuSPARSE BSR", &s.A, run_bsrmv, &s);
    MUST(cusparseDestroyMatDescr(s.general));
    try_spmv(v, "cuSPARSE BSR", s.A, CUSPARSE_SPMV_ALG_DEFAULT);
}

void peer_spmv(peer *p)
{
    operands v = operands_create(p, 1);
    try_spmv(&v, "cuSPARSE CSR", peer_csr(p), CUSPARSE_SPMV_CSR_ALG1);
    try_spmv(&v, "cuSPARSE CSR", peer_csr(p), CUSPARSE_SPMV_CSR_ALG2);
    try_spmv(&v, "cuSPARSE SELL", peer_sell(p), CUSPARSE_SPMV_SELL_ALG1);
    if (p->host.block > 1)
        try_blocks(&v);
    free(v.x.values);
    free(v.y.values);
}

typedef struct dense_product {
    cusparseHandle_t sparse;
    peer_matrix A;
    cusparseSpMMAlg_t algorithm;
    cusparseDnMatDescr_t x, y;
    void *workspace;
} dense_product;

static void run_spmm(void *state)
{
    const dense_product *s = state;
    MUST(cusparseSpMM(s->sparse, PLAIN, PLAIN, &one, s->A.handle, s->x, &zero, s->y, s->A.type,
                      s->algorithm, s->workspace));
}

static void try_spmm(operands *v, cusparseSpMMAlg_t algorithm)
{
    dense_product s = {.sparse = v->p->sparse, .A = peer_csr(v->p), .algorithm = algorithm};
    MUST(cusparseCreateDnMat(&s.x, v->x.rows, COLUMNS, COLUMNS, v->device_x, s.A.type,
                             CUSPARSE_ORDER_ROW));
    MUST(cusparseCreateDnMat(&s.y, v->y.rows, COLUMNS, COLUMNS, v->device_y, s.A.type,
                             CUSPARSE_ORDER_ROW));
    size_t bytes = 0;
    if (is_offered(cusparseSpMM_bufferSize(s.sparse, PLAIN, PLAIN, &one, s.A.handle, s.x, &zero,
                                           s.y, s.A.type, algorithm, &bytes))) {
        s.workspace = peer_array(v->p, NULL, bytes, 1);
        is_offered(cusparseSpMM_preprocess(s.sparse, PLAIN, PLAIN, &one, s.A.handle, s.x, &zero,
                                           s.y, s.A.type, algorithm, s.workspace));
        time_and_check(v, "cuSPARSE SpMM", &s.A, run_spmm, &s);
    }
    MUST(cusparseDestroyDnMat(s.x));
    MUST(cusparseDestroyDnMat(s.y));
    MUST(cusparseDestroySpMat(s.A.handle));
}

void peer_spmm8(peer *p)
{
    operands v = operands_create(p, COLUMNS);
    try_spmm(&v, CUSPARSE_SPMM_CSR_ALG1);
    try_spmm(&v, CUSPARSE_SPMM_CSR_ALG2);
    try_spmm(&v, CUSPARSE_SPMM_CSR_ALG3);
    free(v.x.values);
    free(v.y.values);
}
