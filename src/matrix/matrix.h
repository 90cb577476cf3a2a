/* Sparse matrices inside the library. */
#ifndef MATRIX_MATRIX_H
#define MATRIX_MATRIX_H

#include "kryla/matrix.h"
#include "matrix/layout.h"
#include "matrix/operator.h"

/* The ids of the column arrays of a product's factors. */
typedef struct product_origin {
    uint64_t left, right;
    kryla_transpose op;
} product_origin;

typedef struct matrix {
    linop base;
    csr pattern; /* without values */
    pattern_facts facts;
    size_t block; /* full blocks of this size tile the pattern */
    layout layout;

    buffer *slots, *table; /* with a table, slots are one-byte codes */
    size_t distinct;       /* values or stencils in the table */
    bool is_derived;       /* its values are not inspected */
    bool is_spoiled;       /* an update failed half-way */

    value_map map; /* from the caller's values */
    size_t given_values;
    int base_index; /* the caller's, for messages */
    int nspline, order;
    product_origin origin;
    vector near_null, pressure_weights; /* the caller's hints; without a buffer if there are none */
    struct matrix *transposes[2];       /* plain and conjugated, made when first needed */
    struct matrix *original;            /* of a twin, whose layout it shares */
} matrix;

/* NULL if A is some other operator. */
matrix *as_matrix(const linop *A);

/* The same, with a failure that says what needs a matrix. */
matrix *require_matrix(const linop *A, const char *purpose);

/* How a matrix is made from canonical CSR. */
typedef struct matrix_recipe {
    const options *options;
    size_t block;               /* a size that is known to tile the pattern; 0 to detect one */
    const pattern_facts *facts; /* NULL to find them */
    bool is_derived; /* made by set-up code: skip the search for NaN, symmetry and repeats */
    int base_index;
} matrix_recipe;

/* Keeps references to m's buffers, which must not change afterwards. NULL after a failure. */
matrix *matrix_create(context *ctx, const csr *m, const matrix_recipe *recipe);

/* The buffer that holds A's numbers: its table, if it has one. */
static inline buffer *matrix_numbers(const matrix *A)
{
    return A->table ? A->table : A->slots;
}

/* A matrix with A's layout and other `numbers`, which correspond one by one to A's. It takes no
 * new values; while matrix_is_twin() holds, its numbers may be overwritten. */
matrix *matrix_twin(matrix *A, kryla_type type, buffer *numbers);

/* False once an update has changed how the original stores its values. */
bool matrix_is_twin(const matrix *twin);

/* New values, in the order of the pattern. Storage stays in place while it can hold them. */
void matrix_set_values(matrix *A, buffer *values);

/* Fails, and says what to do, if a matrix is spoiled. */
void check_unspoiled(context *ctx, bool is_spoiled);

/* A as canonical CSR. The values are for reading, and valid until A's next update. */
csr matrix_csr(const matrix *A, arena *a);

/* The same with values only in one row of every `row_step`: those of the kernels' sampled_row(). */
csr matrix_sample(const matrix *A, arena *a, size_t row_step);

/* The main diagonal of a square A, into a packed column of its type. */
void matrix_diagonal(const matrix *A, const vector *diagonal);

const char *matrix_format_name(const matrix *A);

/* For the operator class. */
void matrix_fuse(linop *A, step_product *product, arena *scratch);
bool matrix_forms_cheaply(const linop *A, size_t columns);

#endif
