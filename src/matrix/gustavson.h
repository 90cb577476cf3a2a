/* Products of sparse matrices on a CPU. */
#ifndef MATRIX_GUSTAVSON_H
#define MATRIX_GUSTAVSON_H

#include "matrix/csr.h"

/* Runs a kernel whose parameters start with the RESULT of cl/matrix/row_sums.cl. C gives the size
 * and type, and as its nnz the entries to make room for; any more take twice the work. Waits for
 * the device once. */
csr sum_rows(arena *a, program *p, const char *kernel, csr C, const argument *rest, size_t count);

/* A B. Waits for the device once. */
csr gustavson_multiply(arena *a, const csr *A, const csr *B);

/* R A B. Unless the rows are long, no product of two is stored. Waits for the device. */
csr gustavson_multiply_three(arena *a, const csr *R, const csr *A, const csr *B);

/* Fills in the values of C = A B. */
void gustavson_values(context *ctx, const csr *A, const csr *B, const csr *C);

#endif
