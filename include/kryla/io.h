/* Files and model problems. Only the calls that make a kryla_matrix need a device. */
#ifndef KRYLA_IO_H
#define KRYLA_IO_H

#include "kryla/matrix.h"

/** A sparse matrix in host memory; release it with kryla_sparse_free().
 *
 * `csr` has scalar entries of type KRYLA_F64 or KRYLA_C128, int32_t indices from 0, both triangles,
 * and sorted columns without repeats.
 */
typedef struct kryla_sparse {
    kryla_csr csr;
    int64_t nnz;
    int block; /**< the block size that the file or model states, else 0; see the option `block` */
} kryla_sparse;

/** A dense array in host memory, column after column with no gaps. */
typedef struct kryla_dense {
    int64_t rows, cols;
    void *values;
    kryla_type type; /**< KRYLA_F64 or KRYLA_C128 when read; any when written */
} kryla_dense;

typedef struct kryla_model_info {
    const char *name; /**< such as "rough7"; "rough7:160" then has 160 cells along each axis */
    const char *help;
} kryla_model_info;

/** Row `index` of the table of model problems, or NULL past its end. */
KRYLA_API const kryla_model_info *kryla_model(int index);

/** Reads a Matrix Market or Harwell/Rutherford-Boeing file, plain or gzip, or makes a model problem
 * such as "rough7:160". On failure `sparse` is all zero.
 *
 * @retval KRYLA_BAD_FILE the message gives the file's name, the line and the cause.
 * @retval KRYLA_NOT_FINITE a value is NaN or infinite.
 * @retval KRYLA_TOO_LARGE there are more than 2e9 rows, columns or entries.
 */
KRYLA_API kryla_status kryla_sparse_read(const char *name, kryla_sparse *sparse,
                                         kryla_error *error);

KRYLA_API void kryla_sparse_free(kryla_sparse *sparse);

/** Writes any CSR or BSR matrix as Matrix Market that reads back to the same bits.
 *
 * A path that ends in ".gz" is compressed. A failed write leaves an earlier file as it was.
 */
KRYLA_API kryla_status kryla_csr_write(const kryla_csr *csr, const char *path, kryla_error *error);

/** Reads vectors: any file that kryla_sparse_read() takes, or a bare column of numbers.
 *
 * Release the result with kryla_dense_free(). On failure it is all zero.
 */
KRYLA_API kryla_status kryla_dense_read(const char *path, kryla_dense *dense, kryla_error *error);

KRYLA_API void kryla_dense_free(kryla_dense *dense);

/** Writes a Matrix Market array, in the manner of kryla_csr_write(). */
KRYLA_API kryla_status kryla_dense_write(const kryla_dense *dense, const char *path,
                                         kryla_error *error);

/** Writes `bytes` bytes as a file. A failed write leaves an earlier file as it was. */
KRYLA_API kryla_status kryla_file_write(const char *path, const void *data, int64_t bytes,
                                        kryla_error *error);

/** As kryla_matrix_from_csr(). The block size of `sparse` holds unless `options` give one. */
KRYLA_API kryla_status kryla_matrix_from_sparse(kryla_context *ctx, const kryla_sparse *sparse,
                                                const char *options, kryla_matrix **A);

/** kryla_sparse_read(), then kryla_matrix_from_sparse(). */
KRYLA_API kryla_status kryla_matrix_load(kryla_context *ctx, const char *name, const char *options,
                                         kryla_matrix **A);

#endif
