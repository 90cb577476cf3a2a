/* Jacobi: the inverse of the diagonal. */
#include "precond/precond.h"

typedef struct jacobi {
    linop base;
    matrix *A;
    vector inverse;
} jacobi;

static void invert_diagonal(jacobi *M)
{
    context *ctx = M->base.ctx;
    const matrix *A = M->A;
    matrix_diagonal(A, &M->inverse);
    buffer *first_bad = buffer_create(ctx, 1, sizeof(uint32_t));
    buffer_fill(first_bad, UINT32_MAX);
    launch(values_program(ctx, M->base.type), "invert_entries", grid_over(ctx, M->base.rows),
           ARGS(arg_u32(M->base.rows), arg_inout(M->inverse.data), arg_inout(first_bad)));
    size_t row = buffer_read_u32(first_bad, 0);
    buffer_release(first_bad);
    if (row != UINT32_MAX)
        fail(ctx, KRYLA_ZERO_PIVOT,
             "the diagonal entry of row %zu (counted from %d) is zero or too small to invert, so "
             "Jacobi cannot be used; try precond=auto",
             row + (size_t)A->base_index, A->base_index);
    if (failed(ctx))
        return;
    bool is_real = !type_is_complex(M->base.type) || A->base.properties & KRYLA_HERMITIAN;
    M->base.properties = KRYLA_SYMMETRIC | (is_real ? KRYLA_HERMITIAN : 0) |
                         (A->base.properties & (KRYLA_FULL_DIAGONAL | KRYLA_DEFINITE_DIAGONAL));
    M->base.version = A->base.version;
}

static void refresh(linop *base)
{
    jacobi *M = (jacobi *)base;
    if (base->version != M->A->base.version)
        invert_diagonal(M);
}

void diagonal_apply(linop *base, const vector *x, const vector *y)
{
    step s = step_over(y, "jacobi", "precond/jacobi.cl");
    step_define_word(&s, "ENTRY", type_name(base->type));
    step_run(&s, FIELDS(field_of(arg_in(base->diagonal->data)), field_in(x), field_out(y)));
}

static void destroy(linop *base)
{
    operator_release((linop *)((jacobi *)base)->A);
}

static const operator_class jacobi_class = {.kind = "jacobi",
                                            .size = sizeof(jacobi),
                                            .apply = diagonal_apply,
                                            .refresh = refresh,
                                            .destroy = destroy,
                                            .takes_blocks = true,
                                            .takes_any_type = true};

linop *jacobi_create(matrix *A, const options *o)
{
    if (o->block > 1)
        return block_jacobi_create(A, (size_t)o->block);
    jacobi *M =
        operator_create(A->base.ctx, &jacobi_class, A->base.type, A->base.rows, A->base.rows);
    if (!M)
        return NULL;
    M->A = (matrix *)operator_retain(&A->base);
    M->inverse = vector_make(&M->base.storage, M->base.type, M->base.rows, 1);
    M->base.diagonal = &M->inverse;
    invert_diagonal(M);
    return operator_or_null(&M->base);
}
