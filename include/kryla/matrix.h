/* Sparse matrices on the device. */
#ifndef KRYLA_MATRIX_H
#define KRYLA_MATRIX_H

#include "kryla/array.h"
#include "kryla/operator.h"

/** A matrix is an operator with stored entries. */
typedef kryla_operator kryla_matrix;

/** Compressed rows. Columns may be unsorted; repeats are summed; stored zeros stay in the pattern,
 * but add nothing to a product, even where x is infinite.
 *
 * With `block` above 1 this is BSR: sizes and indices count blocks, and each entry has
 * block * block values.
 */
typedef struct kryla_csr {
    int64_t rows, cols;
    const void *row_start, *col, *values;
    kryla_type type;
    kryla_index_type index_type;
    int base;                /**< 0 or 1, for row_start and col alike */
    int block;               /**< 0 or 1 for scalar entries */
    int column_major_blocks; /**< values inside a block run down its columns */
} kryla_csr;

/** Entries in any order; repeats are summed in the order given. */
typedef struct kryla_triplets {
    int64_t rows, cols, count;
    const void *row, *col, *values;
    kryla_type type;
    kryla_index_type index_type;
    int base;
} kryla_triplets;

/** `count` diagonals, each `rows` long: values[d * rows + i] is the entry (i, i + offsets[d]).
 *
 * Values that fall outside the matrix are ignored, and diagonals with one offset are summed.
 * For two-dimensional B-splines set `nspline` and `order` and leave the sizes and offsets out:
 * there are nspline^2 rows and the offsets are i * nspline + j for i, j = -order .. order, i
 * outermost. Row a * nspline + b thus couples the splines (a, b) to (a + i, b + j). Where b + j
 * is no spline the value must be zero: its column wraps to another pair, and it is not ignored.
 */
typedef struct kryla_diagonals {
    int64_t rows, cols, count;
    const int64_t *offsets;
    const void *values;
    kryla_type type;
    int nspline, order;
} kryla_diagonals;

typedef struct kryla_matrix_info {
    int64_t rows, cols, nnz;
    int64_t longest_row, bandwidth;
    int64_t diagonals; /**< offsets that hold an entry */
    int64_t long_rows; /**< rows that are multiplied apart from the rest */
    int64_t bytes;     /**< device memory that a product reads */
    int64_t map_bytes; /**< device memory kept for value updates and preconditioners */
    kryla_type type;
    int properties, block;
    const char *format; /**< "csr", "sell", "dia", "bsr", or "split" without the figures of shape */
    int chunk, sigma;   /**< of "sell" and "bsr" */
    int half_stored;    /**< one triangle serves both */
    int short_columns;  /**< columns are 16-bit offsets */
    int table_size;     /**< distinct values, if entries are one-byte codes; else 0 */
    int stencils;       /**< distinct rows, if whole rows are one-byte codes; else 0 */
} kryla_matrix_info;

/** Copies a matrix to the device and stores it, without loss, in the format that suits it.
 *
 * The caller's arrays are neither changed nor kept. Options: format, block, chunk, sigma,
 * precision. A matrix that exceeds the device's largest buffer is split: see docs/limits.md.
 *
 * @retval KRYLA_BAD_ARGUMENT an index is out of range; the message names the entry.
 * @retval KRYLA_NOT_FINITE a value is NaN or infinite.
 */
KRYLA_API kryla_status kryla_matrix_from_csr(kryla_context *ctx, const kryla_csr *csr,
                                             const char *options, kryla_matrix **A);

KRYLA_API kryla_status kryla_matrix_from_triplets(kryla_context *ctx,
                                                  const kryla_triplets *triplets,
                                                  const char *options, kryla_matrix **A);

KRYLA_API kryla_status kryla_matrix_from_diagonals(kryla_context *ctx,
                                                   const kryla_diagonals *diagonals,
                                                   const char *options, kryla_matrix **A);

/** As kryla_matrix_from_csr(), but row_start, col and values each point to a kryla_array. */
KRYLA_API kryla_status kryla_matrix_from_device_csr(kryla_context *ctx, const kryla_csr *csr,
                                                    const char *options, kryla_matrix **A);

/** New values, in the order and type of those that made the matrix. The pattern is not analysed
 * again, and solvers renew their preconditioners at their next solve. On KRYLA_NOT_FINITE the
 * matrix keeps its old values. After any other failure it may refuse work until an update
 * succeeds. */
KRYLA_API kryla_status kryla_matrix_update(kryla_matrix *A, const void *values);

/** The same for `count` values of any type, but not complex ones for a real matrix. */
KRYLA_API kryla_status kryla_matrix_update_typed(kryla_matrix *A, kryla_type type, int64_t count,
                                                 const void *values);

KRYLA_API kryla_status kryla_matrix_update_from_device(kryla_matrix *A, const kryla_array *values);

/** C = op(A) B, for sparse matrices of one type: first its pattern, then its values.
 *
 * Entries that cancel stay in the pattern. Neither factor is kept. Options: format, chunk, sigma.
 *
 * @retval KRYLA_TOO_LARGE C would have more than 2e9 entries.
 */
KRYLA_API kryla_status kryla_matrix_multiply(kryla_matrix *A, kryla_transpose transpose_a,
                                             kryla_matrix *B, const char *options,
                                             kryla_matrix **C);

/** Repeats only the value phase, after updates of the very A and B that C was made from. */
KRYLA_API kryla_status kryla_matrix_multiply_update(kryla_matrix *A, kryla_matrix *B,
                                                    kryla_matrix *C);

KRYLA_API kryla_status kryla_matrix_describe(const kryla_matrix *A, kryla_matrix_info *info);

/** Reads the matrix back as sorted scalar CSR from 0, in its own type. NULL skips an array. */
KRYLA_API kryla_status kryla_matrix_read(kryla_matrix *A, int32_t *row_start, int32_t *col,
                                         void *values);

/** The same as kryla_operator_destroy(). */
KRYLA_API void kryla_matrix_destroy(kryla_matrix *A);

#endif
