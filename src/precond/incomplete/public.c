/* The three public steps. */
#include "precond/incomplete/factors.h"

static const operator_class plain_class = {.kind = "factors",
                                           .size = sizeof(factors),
                                           .apply = factors_apply,
                                           .destroy = factors_destroy,
                                           .takes_any_type = true};

static context *context_of(const factors *F)
{
    return F ? F->base.ctx : NULL;
}

static bool is_triangle(kryla_factor_kind kind)
{
    return kind >= KRYLA_TRIL;
}

static bool check_not_recording(context *ctx, const char *name)
{
    return !ctx->recording || fail(ctx, KRYLA_BAD_ARGUMENT, "%s cannot be recorded", name);
}

static bool check_usable(const factors *F)
{
    if (F->zero_pivot != NO_ROW)
        factors_report_breakdown(F, "there are no factors to use");
    return F->usable ||
           fail(F->base.ctx, KRYLA_BAD_ARGUMENT, "kryla_factors_compute() must come first");
}

kryla_status kryla_factors_analyse(kryla_matrix *handle, kryla_factor_kind kind, const char *string,
                                   kryla_factors **F)
{
    if (!handle || !F)
        return REFUSE_NULL(handle ? handle->ctx : NULL);
    context *ctx = handle->ctx;
    *F = NULL;
    matrix *A = require_matrix(handle, __func__);
    options o = handle->options;
    options_parse_for(KRYLA_OF_SOLVER, string, &o, &ctx->error);
    if ((unsigned)kind > KRYLA_TRIU_UNIT)
        fail(ctx, KRYLA_BAD_ARGUMENT, "%d is not a kryla_factor_kind", (int)kind);
    if (handle->rows != handle->cols)
        fail(ctx, KRYLA_BAD_SIZE, "factors need a square matrix, not %zu x %zu", handle->rows,
             handle->cols);
    size_t block = (size_t)MAX(o.block, 1);
    if (A && A->block % block)
        fail(ctx, KRYLA_BAD_SIZE,
             "the matrix is not made of blocks of %zu; create it with block=%zu", block, block);
    incomplete_recipe recipe = {.kind = kind,
                                .block = block,
                                .ordering = is_triangle(kind) ? ORDERING_NATURAL : o.ordering,
                                .levels = o.levels};
    if (check_not_recording(ctx, __func__) && !failed(ctx))
        *F = factors_create(A, &plain_class, &recipe);
    return leave(ctx);
}

kryla_status kryla_factors_compute(kryla_factors *F)
{
    context *ctx = context_of(F);
    if (!F)
        return REFUSE_NULL(ctx);
    if (!check_not_recording(ctx, __func__))
        return leave(ctx);
    factors_settle(F);
    F->zero_pivot = F->found.missing_diagonal;
    if (F->zero_pivot == NO_ROW) {
        arena scratch = arena_on(ctx);
        csr m = matrix_csr(F->A, &scratch);
        factors_compute(F, &m, 0, false);
        arena_release(&scratch);
    }
    if (!F->usable)
        factors_report_breakdown(F, is_triangle(F->kind)
                                        ? "the triangle is singular"
                                        : "kryla_precond_create() would shift the diagonal");
    return leave(ctx);
}

kryla_status kryla_factors_solve(kryla_factors *F, kryla_factor_part part, const kryla_vector *b,
                                 kryla_vector *x)
{
    context *ctx = context_of(F);
    if (!F)
        return REFUSE_NULL(ctx);
    if ((unsigned)part > (is_triangle(F->kind) ? KRYLA_BOTH : KRYLA_ONLY_U))
        return refuse(ctx, KRYLA_BAD_ARGUMENT, "these factors have no part %d", (int)part);
    F->part = part;
    if (check_usable(F) && check_product(&F->base, b, "b", x, "x"))
        operator_apply(&F->base, b, x);
    return leave(ctx);
}

kryla_status kryla_factors_read(kryla_factors *F, kryla_value_order order, void *values,
                                int32_t *sequence)
{
    context *ctx = context_of(F);
    if (!F)
        return REFUSE_NULL(ctx);
    if ((unsigned)order > KRYLA_BY_COLUMN_BLOCKS)
        return refuse(ctx, KRYLA_BAD_ARGUMENT, "%d is not a kryla_value_order", (int)order);
    if (values && is_triangle(F->kind))
        return refuse(ctx, KRYLA_UNSUPPORTED, "a triangle has no factors; read the matrix itself");
    if (values && check_not_recording(ctx, __func__) && check_usable(F))
        factors_export(F, order, values);
    if (sequence && F->order)
        buffer_read(F->order, 0, F->rows * sizeof *sequence, sequence);
    for (size_t p = 0; sequence && !F->order && p < F->rows; p++)
        sequence[p] = (int32_t)p;
    return leave(ctx);
}

static int64_t public_row(const factors *F, uint32_t row)
{
    return row == NO_ROW ? -1 : (int64_t)row + F->A->base_index;
}

kryla_status kryla_factors_describe(kryla_factors *F, kryla_factors_info *info)
{
    if (!F || !info)
        return REFUSE_NULL(context_of(F));
    factors_settle(F);
    *info = (kryla_factors_info){.missing_diagonal = public_row(F, F->found.missing_diagonal),
                                 .zero_pivot = public_row(F, F->zero_pivot),
                                 .levels = F->found.levels,
                                 .bytes = (int64_t)arena_bytes(&F->base.storage),
                                 .block = (int)F->block,
                                 .colored = F->colored};
    return leave(F->base.ctx);
}

void kryla_factors_destroy(kryla_factors *F)
{
    operator_release((linop *)F);
}
