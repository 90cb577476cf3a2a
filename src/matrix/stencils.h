/* A matrix of diagonals with few distinct rows stores each of them once, and a byte for every row.
 */
#ifndef MATRIX_STENCILS_H
#define MATRIX_STENCILS_H

#include "matrix/layout.h"

typedef struct stencil_set {
    size_t count, width; /* both 0 if the matrix has too many */
    buffer *of_row;      /* each row's place in the table */
    buffer *table;       /* CODES places of `width` values: one for each diagonal, then zeros */
} stencil_set;

/* Waits for the device once. */
stencil_set stencils_find(arena *a, const layout *l, const csr *m);

#endif
