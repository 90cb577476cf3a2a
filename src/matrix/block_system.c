/* Block systems of any operators. */
#include "matrix/weighted.h"
#include <stdlib.h>

typedef struct placed_term {
    linop *A;
    uint64_t version; /* of A, when it was last looked at */
    size_t first_row, first_column;
    bool adds; /* an earlier term has written these rows */
} placed_term;

typedef struct block_system {
    weighted_sum sum;
    placed_term *terms;
    size_t count;
} block_system;

static void apply(linop *base, const vector *x, const vector *y)
{
    const block_system *A = (block_system *)base;
    for (size_t t = 0; t < A->count; t++) {
        const placed_term *term = &A->terms[t];
        vector in = vector_window(x, term->first_column, term->A->cols, 0, x->columns);
        vector out = vector_window(y, term->first_row, term->A->rows, 0, y->columns);
        vector coefficient = vector_as_row(&A->sum.coefficients, t, 1);
        operator_fused(
            term->A, &in, &out,
            &(kryla_fused){.steps = KRYLA_FUSED_SCALE | (term->adds ? KRYLA_FUSED_ADD : 0),
                           .alpha.device = &coefficient,
                           .beta.re = 1});
    }
}

static void refresh(linop *base)
{
    block_system *A = (block_system *)base;
    for (placed_term *term = A->terms; term < A->terms + A->count; term++) {
        operator_refresh(term->A);
        base->version += term->version != term->A->version;
        term->version = term->A->version;
    }
}

static void destroy(linop *base)
{
    block_system *A = (block_system *)base;
    for (size_t t = 0; t < A->count; t++)
        operator_release(A->terms[t].A);
    free(A->terms);
}

const operator_class block_system_class = {.kind = "block system",
                                           .size = sizeof(block_system),
                                           .apply = apply,
                                           .refresh = refresh,
                                           .destroy = destroy,
                                           .takes_blocks = true};

/* Returns the type that holds all operators and coefficients. */
static kryla_type check_terms(context *ctx, const kryla_block_term *terms, int count)
{
    bool is_complex = false, is_double = false;
    if (count < 1)
        fail(ctx, KRYLA_BAD_SIZE, "a block system needs at least one term");
    for (int t = 0; t < count && !failed(ctx); t++) {
        const kryla_block_term *term = &terms[t];
        if (!term->A || term->A->ctx != ctx) {
            fail(ctx, KRYLA_BAD_ARGUMENT, "term %d has no operator of this context", t);
            break;
        }
        if (MIN(term->row, term->col) < 0 || MAX(term->row, term->col) >= count)
            fail(ctx, KRYLA_BAD_SIZE,
                 "term %d is in block (%d, %d), but blocks count from 0 and each row and column "
                 "of them needs a term",
                 t, term->row, term->col);
        is_complex |= type_is_complex(term->A->type) || term->coefficient.im != 0;
        is_double |= type_is_double(term->A->type);
    }
    return type_with(is_complex, is_double);
}

typedef struct block_line {
    bool used;
    size_t size, start;
} block_line;

/* Places the terms along the rows or the columns, and returns how many of those there are. */
static size_t place_terms(block_system *A, const kryla_block_term *terms, bool along_rows)
{
    context *ctx = A->sum.base.ctx;
    const char *what = along_rows ? "row" : "column";
    block_line *lines = host_alloc(ctx, A->count, sizeof *lines);
    size_t total = 0, blocks = 0;
    for (size_t t = 0; t < A->count && lines; t++) {
        size_t at = (size_t)(along_rows ? terms[t].row : terms[t].col);
        size_t size = along_rows ? terms[t].A->rows : terms[t].A->cols;
        if (lines[at].used && lines[at].size != size)
            fail(ctx, KRYLA_BAD_SIZE, "term %zu has %zu %ss, but block %s %zu has %zu", t, size,
                 what, what, at, lines[at].size);
        A->terms[t].adds |= along_rows && lines[at].used;
        lines[at] = (block_line){.used = true, .size = size};
        blocks = MAX(blocks, at + 1);
    }
    for (size_t at = 0; at < blocks; at++) {
        if (!lines[at].used)
            fail(ctx, KRYLA_BAD_SIZE, "block %s %zu has no term, so its size is unknown", what, at);
        lines[at].start = total;
        total += lines[at].size;
    }
    for (size_t t = 0; t < A->count && lines; t++) {
        if (along_rows)
            A->terms[t].first_row = lines[terms[t].row].start;
        else
            A->terms[t].first_column = lines[terms[t].col].start;
    }
    if (total > INDEX_LIMIT)
        fail(ctx, KRYLA_TOO_LARGE, "%zu %ss are past the limit of %d", total, what, INDEX_LIMIT);
    free(lines);
    return total;
}

static void fill(block_system *A, const kryla_block_term *terms, size_t count)
{
    linop *base = &A->sum.base;
    kryla_complex *coefficients = host_alloc(base->ctx, count, sizeof *coefficients);
    A->terms = host_alloc(base->ctx, count, sizeof *A->terms);
    if (coefficients && A->terms) {
        for (A->count = 0; A->count < count; A->count++) {
            A->terms[A->count].A = operator_retain(terms[A->count].A);
            coefficients[A->count] = terms[A->count].coefficient;
        }
        base->rows = place_terms(A, terms, true);
        base->cols = place_terms(A, terms, false);
        A->sum.coefficients = vector_make(&base->storage, base->type, count, 1);
        weighted_sum_set(&A->sum, coefficients);
    }
    free(coefficients);
}

kryla_status kryla_block_system_create(kryla_context *ctx, const kryla_block_term *terms, int count,
                                       int properties, kryla_operator **out)
{
    if (!ctx || !terms || !out)
        return REFUSE_NULL(ctx);
    const int both = KRYLA_SYMMETRIC | KRYLA_HERMITIAN;
    kryla_type type = check_terms(ctx, terms, count);
    linop *A = failed(ctx) ? NULL : operator_create(ctx, &block_system_class, type, 0, 0);
    if (A) {
        A->properties = properties | (!type_is_complex(type) && properties & both ? both : 0);
        fill((block_system *)A, terms, (size_t)count);
    }
    return operator_publish(ctx, A, out);
}
