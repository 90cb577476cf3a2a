/* The rows of `kryla bench`, done with cuSPARSE and cuBLAS.
 * A new family is one file, one line here and one in the table of main.c. */
#ifndef PEER_H
#define PEER_H

#include "host.h"
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

/* The subject on the device. */
typedef struct peer_matrix {
    cusparseSpMatDescr_t handle;
    cudaDataType type;
    int *start, *col;
    void *values;
    int entries; /* stored ones; blocks in BSR */
    double bytes;
} peer_matrix;

typedef struct peer {
    cudaStream_t stream;
    cusparseHandle_t sparse;
    cublasHandle_t blas;
    bool is_single; /* values are rounded on their way to the device */
    const char *subject;
    kryla_sparse host;          /* after peer_read_matrix() */
    peer_matrix csr, sell, bsr; /* the arrays of each format, once they are made */
    kryla_dense ilu0_load;      /* of the factor rows, which is slow to make */
    void *arrays[512];          /* device memory, freed after the last row of a subject */
    int array_count;
    json_t *row; /* the fastest variant so far */
} peer;

void peer_spmv(peer *p);
void peer_spmm8(peer *p);
void peer_cg(peer *p);
void peer_fused(peer *p);
void peer_inner(peer *p);
void peer_update(peer *p);
void peer_zgemm(peer *p);
void peer_vector(peer *p);
void peer_ic0_analyse(peer *p);
void peer_ic0_factor(peer *p);
void peer_ic0_apply(peer *p);
void peer_ilu0_analyse(peer *p);
void peer_ilu0_factor(peer *p);
void peer_ilu0_apply(peer *p);

/* cuBLAS has calls for only some of the vector/ rows. */
bool peer_has_vector_row(const char *subject);

/* Ends the program unless a call of CUDA, cuSPARSE or cuBLAS succeeds. */
#define MUST(call) peer_check((int)(call), #call, __FILE__, __LINE__)
void peer_check(int status, const char *call, const char *file, int line);

void peer_read_matrix(peer *p);

/* Device memory with a copy of `values`, or zeros if that is NULL. */
void *peer_array(peer *p, const void *values, size_t count, size_t size);

/* These two change the precision as `is_single` asks. */
void *peer_upload(peer *p, const kryla_dense *array);
void peer_download(peer *p, const void *device, kryla_dense *array);

/* Median seconds of `operation` over warm batches of `calls`, fewer of them if they are slow.
 * `prepare` precedes each batch, is not timed and may be NULL. */
double peer_time(peer *p, void (*prepare)(void *), void (*operation)(void *), void *state,
                 int calls);

/* Makes this the row's result if it is right and the fastest so far. */
void peer_offer(peer *p, const char *variant, double seconds, double bytes, double error,
                double tolerance);

/* Each call makes a handle for the caller to destroy, on arrays that the rows share. */
peer_matrix peer_csr(peer *p);
peer_matrix peer_sell(peer *p); /* without a handle if it would be mostly padding */
peer_matrix peer_bsr(peer *p);  /* with row-major blocks of the subject's size */

/* y = A x, with its workspace. */
typedef struct peer_product {
    peer *p;
    const peer_matrix *A;
    cusparseSpMVAlg_t algorithm;
    cusparseDnVecDescr_t x, y;
    void *workspace;
} peer_product;

/* False if this cuSPARSE does not offer the algorithm for A. Release the product either way. */
bool product_prepare(peer *p, const peer_matrix *A, cusparseSpMVAlg_t algorithm, void *x, void *y,
                     peer_product *product);
void product_run(void *product);
void product_release(peer_product *product);

#endif
