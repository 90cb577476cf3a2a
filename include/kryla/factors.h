/* Incomplete factorisations and triangular solves in three steps: analyse, compute, solve. */
#ifndef KRYLA_FACTORS_H
#define KRYLA_FACTORS_H

#include "kryla/matrix.h"

typedef struct kryla_factors kryla_factors;

/** All keep the block pattern of the matrix. */
typedef enum kryla_factor_kind {
    KRYLA_ILU0 = 0,      /**< L U; the diagonal blocks of L are identities */
    KRYLA_DILU,          /**< the same, but elimination changes only the diagonal blocks */
    KRYLA_IC0,           /**< L L^H, from the lower triangle alone */
    KRYLA_IC0_SYMMETRIC, /**< L L^T, from the lower triangle alone, for complex symmetric A */
    KRYLA_TRIL,          /**< the lower triangle of A as it is, with the diagonal */
    KRYLA_TRIU,          /**< the upper triangle */
    KRYLA_TRIL_UNIT,     /**< the lower triangle with ones on the diagonal */
    KRYLA_TRIU_UNIT      /**< the upper triangle with ones on the diagonal */
} kryla_factor_kind;

/** For IC0, U is L^H or L^T. */
typedef enum kryla_factor_part { KRYLA_BOTH = 0, KRYLA_ONLY_L, KRYLA_ONLY_U } kryla_factor_part;

/** Orders of values on the pattern that kryla_matrix_read() gives. */
typedef enum kryla_value_order {
    KRYLA_BY_ROWS = 0,     /**< scalar CSR */
    KRYLA_BY_BLOCKS,       /**< BSR with row-major blocks */
    KRYLA_BY_COLUMN_BLOCKS /**< BSR with column-major blocks */
} kryla_value_order;

/** Block rows count from the base that the matrix was given in; -1 stands for none. */
typedef struct kryla_factors_info {
    int64_t missing_diagonal; /**< the first block row without a diagonal block */
    int64_t zero_pivot;       /**< where the latest factorisation broke down */
    int64_t levels;           /**< steps that follow one another in a triangular solve */
    int64_t bytes;            /**< of device memory */
    int block;
    int colored; /**< rows are eliminated colour by colour */
} kryla_factors_info;

/** Queues the analysis of the pattern of the square matrix A, and returns without waiting.
 *
 * The factors keep A alive. Options: levels; ordering, where auto means natural; block, where auto
 * means the size that A was given in, never a detected one.
 */
KRYLA_API kryla_status kryla_factors_analyse(kryla_matrix *A, kryla_factor_kind kind,
                                             const char *options, kryla_factors **F);

/** Factors the values that A has now, and waits. Call it again after kryla_matrix_update().
 *
 * @retval KRYLA_ZERO_PIVOT a diagonal block is missing, a pivot is zero to rounding, or a pivot of
 *         KRYLA_IC0 is not positive. The message and kryla_factors_describe() name the block row.
 */
KRYLA_API kryla_status kryla_factors_compute(kryla_factors *F);

/** Queues the solution of L U x = b, L x = b or U x = b, for any number of columns.
 *
 * b and x have one type and must not overlap. The TRIL and TRIU kinds take KRYLA_BOTH alone.
 * Where work-groups wait for one another, it waits too, to report a device that stalls.
 */
KRYLA_API kryla_status kryla_factors_solve(kryla_factors *F, kryla_factor_part part,
                                           const kryla_vector *b, kryla_vector *x);

/** Reads the factors back on the pattern of A, in A's type. NULL skips an array.
 *
 * ILU0 and DILU give L below the diagonal blocks and U elsewhere. IC0 gives L, and zeros above it.
 * `sequence` gets the block rows, from 0, in an order of elimination; with ordering=color,
 * "below" refers to that order, and an entry of IC0 that it moves above the diagonal holds U.
 */
KRYLA_API kryla_status kryla_factors_read(kryla_factors *F, kryla_value_order order, void *values,
                                          int32_t *sequence);

/** Waits for the analysis. */
KRYLA_API kryla_status kryla_factors_describe(kryla_factors *F, kryla_factors_info *info);

KRYLA_API void kryla_factors_destroy(kryla_factors *F);

#endif
