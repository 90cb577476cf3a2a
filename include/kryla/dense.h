/* Dense products of blocks of vectors. */
#ifndef KRYLA_DENSE_H
#define KRYLA_DENSE_H

#include "kryla/vector.h"

/** C = alpha op(A) op(B) + beta C. With beta = 0 the old C may hold NaN.
 *
 * With `batches` above 1, the vectors are the first of that many matrices, usually views. Each
 * further one starts `stride` entries later in the same memory; a stride of 0 shares A or B.
 */
typedef struct kryla_gemm {
    kryla_transpose transpose_a, transpose_b;
    kryla_scalar alpha, beta;
    int64_t batches, stride_a, stride_b, stride_c;
} kryla_gemm;

/** The three have one type and any layouts. C must not overlap A or B. It can be recorded. */
KRYLA_API kryla_status kryla_vector_gemm(const kryla_gemm *gemm, const kryla_vector *A,
                                         const kryla_vector *B, kryla_vector *C);

#endif
