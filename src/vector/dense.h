/* Dense products: kryla/dense.h without its checks. */
#ifndef VECTOR_DENSE_H
#define VECTOR_DENSE_H

#include "kryla/dense.h"
#include "vector/vector.h"

/* C = alpha op(A) op(B) + beta C, for any strides. It can be recorded. CLBlast obeys no gate,
 * so in a solver C must be a temporary. */
void dense_multiply(const kryla_gemm *p, const vector *A, const vector *B, const vector *C);

/* G = X^H Y */
void dense_inner(const vector *X, const vector *Y, const vector *G);

/* Y = alpha X C + beta Y */
void dense_update(double alpha, const vector *X, const vector *C, double beta, const vector *Y);

/* What a back end gets: BLAS's arguments, all column-major, counted in entries. No size is 0. */
typedef struct gemm_operand {
    buffer *data;
    size_t offset, leading, stride;
    kryla_transpose transpose;
} gemm_operand;

typedef struct gemm {
    kryla_type type;
    size_t m, n, k, batches; /* C is m x n */
    kryla_complex alpha, beta;
    gemm_operand a, b, c;
    size_t last_lacks; /* terms of the last member's sums; only for the matrix units */
    gate gate;         /* only for the host */
} gemm;

bool has_matrix_units(const context *ctx, kryla_type type);

/* Into how many pieces to cut a long sum: one wave of groups leaves the least to add up. */
size_t pieces_for_matrix_units(const context *ctx, const gemm *g);

/* `operands` are the buffers of A, B and C. */
void gemm_by_matrix_units(context *ctx, const gemm *g, const argument *operands);

/* For a small C with long sums. The third operand gets a packed C for each piece of them. */
bool has_narrow_dots(const context *ctx, const gemm *g);
size_t pieces_for_narrow_dots(const context *ctx, const gemm *g);
void narrow_dots(context *ctx, const gemm *g, const argument *operands, size_t pieces);

/* For a C with one long side and short sums. */
bool has_narrow_rows(const context *ctx, const gemm *g);
void gemm_by_narrow_rows(context *ctx, const gemm *g, const argument *operands);

/* Functions for launch_call(), whose payload is a gemm. */
void gemm_on_host(context *ctx, const void *payload);
void gemm_by_clblast(context *ctx, const void *payload);

#endif
