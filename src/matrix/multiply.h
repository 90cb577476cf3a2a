/* The product of two sparse matrices of one type. The columns in a row of the left one may be in
 * any order, with repeats. */
#ifndef MATRIX_MULTIPLY_H
#define MATRIX_MULTIPLY_H

#include "matrix/csr.h"

/* The pattern of A B, and in `longest` a bound on its rows. Waits for the device once. */
csr multiply_pattern(arena *a, const csr *A, const csr *B, size_t *longest);

/* The values of A B on the pattern C, whose rows are no longer than `longest`. */
buffer *multiply_values(arena *a, const csr *A, const csr *B, const csr *C, size_t longest);

/* The pattern and the values. */
csr multiply(arena *a, const csr *A, const csr *B);

#endif
