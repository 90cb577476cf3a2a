/* Operators on tensor-product bases, and block systems of any operators.
 *
 * A vector holds one m x n matrix X for each block, with X[i, j] of block a at (a m + i) n + j.
 * The Kronecker product F (x) G maps X to F X G^T. */
#ifndef KRYLA_KRONECKER_H
#define KRYLA_KRONECKER_H

#include "kryla/operator.h"

/** Where entry (i, j) of a band matrix is, counted from 0. The first three are LAPACK's. */
typedef enum kryla_band_storage {
    KRYLA_BAND_GENERAL = 0, /**< values[upper + i - j + j leading] */
    KRYLA_BAND_UPPER,       /**< the same for i <= j, and A = A^T; `lower` is ignored */
    KRYLA_BAND_LOWER,       /**< values[i - j + j leading] for i >= j, and A = A^T */
    KRYLA_BAND_ROWS         /**< values[i leading + lower + j - i] */
} kryla_band_storage;

/** A square band matrix on the host. Places outside the matrix are never read. */
typedef struct kryla_band {
    int64_t size;
    int lower, upper; /**< diagonals below and above the main one */
    int64_t leading;  /**< 0 for the number of stored diagonals */
    kryla_band_storage storage;
    kryla_type type;
    const void *values;
} kryla_band;

/** Adds coefficient (factors[left] (x) factors[right]) X_col to block `row` of the product. */
typedef struct kryla_kronecker_term {
    kryla_complex coefficient;
    int left, right;
    int row, col;
} kryla_kronecker_term;

/** All left factors have one size m, and all right factors one size n. */
typedef struct kryla_kronecker_sum {
    const kryla_band *factors;
    int factor_count;
    const kryla_kronecker_term *terms;
    int term_count;
    int block_count; /**< 0 for 1 */
    kryla_type type; /**< of the operator; factors are converted, but not complex to real */
} kryla_kronecker_sum;

/** A sum of Kronecker products, applied from copies of its factors. It finds its own symmetry. */
KRYLA_API kryla_status kryla_kronecker_create(kryla_context *ctx, const kryla_kronecker_sum *sum,
                                              kryla_operator **A);

/** Adds coefficient A x_col to block `row` of the product. */
typedef struct kryla_block_term {
    kryla_complex coefficient;
    kryla_operator *A;
    int row, col;
} kryla_block_term;

/** A block system of any operators, which it keeps alive. Terms in the same place add up.
 *
 * The sizes of the blocks follow from the operators, so every block row and column needs a term.
 * `properties` is what the caller knows of the whole, such as KRYLA_SYMMETRIC.
 */
KRYLA_API kryla_status kryla_block_system_create(kryla_context *ctx, const kryla_block_term *terms,
                                                 int count, int properties, kryla_operator **A);

/** New coefficients for all terms of a Kronecker sum or a block system, in their first order.
 *
 * Only they are copied to the device. Solvers and recorded graphs follow.
 */
KRYLA_API kryla_status kryla_operator_set_coefficients(kryla_operator *A,
                                                       const kryla_complex *coefficients,
                                                       int count);

/** H C = S C diag(e), with H = H^T and S = S^T. If both are real, S must be positive definite. */
typedef struct kryla_pencil {
    kryla_band H, S;
} kryla_pencil;

/** All eigenpairs of some pencils, on the host, with C^T S C = 1 (nothing is conjugated). */
typedef struct kryla_eigenbases kryla_eigenbases;

/** Solves the pencils in double precision, on all cores.
 *
 * It needs no context, so a thread may run it while another opens the device.
 *
 * @retval KRYLA_ZERO_PIVOT an S is singular, or real and not positive definite.
 * @retval KRYLA_NOT_CONVERGED a pencil has no usable basis of eigenvectors.
 */
KRYLA_API kryla_status kryla_eigenbases_create(const kryla_pencil *pencils, int count,
                                               kryla_eigenbases **bases, kryla_error *error);

/** Points into a kryla_eigenbases, and is valid as long as that. */
typedef struct kryla_eigenbasis {
    int64_t size;
    int is_real;
    const kryla_complex *values;  /**< by rising real part */
    const kryla_complex *vectors; /**< vector k is at vectors[k size] */
} kryla_eigenbasis;

KRYLA_API kryla_status kryla_eigenbases_get(const kryla_eigenbases *bases, int index,
                                            kryla_eigenbasis *basis);

KRYLA_API void kryla_eigenbases_destroy(kryla_eigenbases *bases);

/** The pencils of one block. */
typedef struct kryla_pencil_pair {
    int left, right;
} kryla_pencil_pair;

/** The inverse of shift S1 (x) S2 - H1 (x) S2 - S1 (x) H2 in every block.
 *
 * `exchange` is 0, or the sign s in X_(left, right) = s X_(right, left)^T. With a sign, only the
 * blocks with left <= right are read and computed, and the result has that symmetry to the last
 * bit. Each pair must then occur once, and its mirror image too.
 */
typedef struct kryla_kronecker_inverse {
    const kryla_eigenbases *bases;
    const kryla_pencil_pair *pairs;
    int block_count; /**< each has one of `pairs` */
    kryla_complex shift;
    int exchange;
    kryla_type type; /**< real only if the pencils and the shift are */
} kryla_kronecker_inverse;

/** The eigenbasis preconditioner: four dense products a block. It copies what it needs of `bases`.
 *
 * @retval KRYLA_ZERO_PIVOT the shift is the sum of two eigenvalues.
 */
KRYLA_API kryla_status kryla_kronecker_inverse_create(kryla_context *ctx,
                                                      const kryla_kronecker_inverse *inverse,
                                                      kryla_operator **M);

/** A new shift and exchange sign, at no cost in set-up. Solvers follow; older graphs are refused.
 */
KRYLA_API kryla_status kryla_kronecker_inverse_set_shift(kryla_operator *M, kryla_complex shift,
                                                         int exchange);

#endif
