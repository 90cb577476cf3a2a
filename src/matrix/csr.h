/* Canonical CSR on the device: the form that set-up code works on. */
#ifndef MATRIX_CSR_H
#define MATRIX_CSR_H

#include "runtime/runtime.h"

/* uint indices from 0; the columns of a row rise strictly. It owns nothing. */
typedef struct csr {
    size_t rows, cols, nnz;
    kryla_type type;
    buffer *row_start, *col, *values;
} csr;

/* The kernel arguments for the PATTERN and MATRIX of cl/matrix/operands.cl. */
#define CSR_PATTERN(m) arg_in((m)->row_start), arg_in((m)->col)
#define CSR_MATRIX(m) CSR_PATTERN(m), arg_in((m)->values)

/* Where the entries of a pattern come from: entry k is the sum of the input values at
 * source[start[k] .. start[k + 1]). Without `start` it is the value at source[k], and without
 * `source` the value at k. */
typedef struct value_map {
    buffer *start, *source;
    bool conjugated;
} value_map;

/* The work-items that share a row in FOR_EACH_ROW and FOR_EACH_ENTRY, and their launch. */
size_t csr_lanes(const context *ctx, const csr *m);
grid csr_grid(const context *ctx, const csr *m);

static inline double csr_mean_length(const csr *m)
{
    return (double)m->nnz / (double)MAX(m->rows, 1);
}

/* Turns the first `lengths` words of m's row_start into starts, and makes room for the entries.
 * Waits for the device. */
void csr_allocate(arena *a, csr *m, size_t lengths);

/* The row of every entry. */
buffer *csr_entry_rows(arena *a, const csr *m);

/* Sets m's pattern from `count` uint pairs, given m's size. Pairs with a row of UINT32_MAX are
 * left out. Every block x block tile that has an entry is completed with zeros. */
value_map csr_assemble(arena *a, csr *m, buffer *row, buffer *col, size_t count, size_t block);

/* The scalar pattern of a pattern of blocks. If `map` is not NULL it is set for values that come
 * block by block. */
csr csr_expand(arena *a, const csr *blocks, size_t block, bool column_major, value_map *map);

/* The pattern of the transpose, and the map from m's values to its values. */
csr csr_transpose_pattern(arena *a, const csr *m, value_map *map);

/* The transpose with its values. */
csr csr_transpose(arena *a, const csr *m, bool conjugated);

/* The values of m's entries from `input`, which may itself be the answer. */
buffer *csr_map_values(arena *a, const csr *m, const value_map *map, buffer *input);

/* The kernels of cl/matrix/assemble.cl, pattern.cl and values.cl. */
program *assembly_program(context *ctx);
program *pattern_program(context *ctx);
program *values_program(context *ctx, kryla_type type);

#endif
