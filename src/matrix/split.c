/* Products and updates of a split matrix. */
#include "matrix/split.h"
#include "core/text.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void apply(linop *base, const vector *x, const vector *y)
{
    const split_matrix *A = (split_matrix *)base;
    for (const panel *p = A->panels; p < A->panels + A->count; p++) {
        vector out = vector_window(y, p->first_row, p->rows, 0, y->columns);
        if (p->square.A) {
            vector in = vector_window(x, p->first_row, p->rows, 0, x->columns);
            operator_apply(p->square.A, &in, &out);
        }
        operator_fused(p->rest.A, x, &out,
                       &(kryla_fused){.steps = p->square.A ? KRYLA_FUSED_ADD : 0, .beta.re = 1});
    }
}

static void refresh(linop *base)
{
    check_unspoiled(base->ctx, ((split_matrix *)base)->is_spoiled);
}

static void destroy(linop *base)
{
    split_matrix *A = (split_matrix *)base;
    for (size_t k = 0; k < A->count; k++) {
        panel *p = &A->panels[k];
        operator_release(p->square.A);
        operator_release(p->rest.A);
        free(p->square.source);
        free(p->rest.source);
        free(p->probe);
    }
    free(A->panels);
}

static const operator_class split_class = {.kind = "split",
                                           .size = sizeof(split_matrix),
                                           .apply = apply,
                                           .refresh = refresh,
                                           .destroy = destroy,
                                           .takes_blocks = true,
                                           .takes_any_type = true};

split_matrix *split_begin(context *ctx, kryla_type type, size_t rows, size_t cols)
{
    return operator_create(ctx, &split_class, type, rows, cols);
}

split_matrix *as_split(const linop *A)
{
    return A && A->class == &split_class ? (split_matrix *)A : NULL;
}

void split_name_panel(context *ctx, const panel *p)
{
    if (failed(ctx))
        string_append(ctx->error.message, sizeof ctx->error.message,
                      " (in the panel that follows the first %zu rows)", p->first_row);
}

void *split_gather(const split_matrix *A, const panel_part *part, const void *values)
{
    size_t size = type_size(A->base.host_type);
    char *gathered = host_alloc(A->base.ctx, part->count, size);
    for (size_t k = 0; gathered && k < part->count; k++)
        memcpy(gathered + k * size, (const char *)values + part->source[k] * size, size);
    return gathered;
}

/* The squares know their own symmetry. Outside them, mirror entries cancel in a weighted sum. */
void split_find_properties(split_matrix *A, const void *values)
{
    long double re = 0, im = 0, conjugate_im = 0, size = 0;
    int properties = A->base.rows == A->base.cols ? ~0 : 0;
    for (const panel *p = A->panels; p < A->panels + A->count && properties; p++) {
        properties &= p->square.A->properties;
        for (size_t k = 0; k < p->rest.count; k++) {
            kryla_complex value = value_load(A->base.host_type, values, p->rest.source[k]);
            long double weight = p->probe[k];
            re += weight * value.re;
            im += weight * value.im;
            conjugate_im += fabsl(weight) * value.im;
            size = hypotl(size, hypot(value.re, value.im));
        }
    }
    long double rounding = size * (type_is_double(A->base.type) ? 1e-13 : 1e-6);
    if (hypotl(re, im) > rounding)
        properties &= ~KRYLA_SYMMETRIC;
    if (hypotl(re, conjugate_im) > rounding)
        properties &= ~KRYLA_HERMITIAN;
    A->base.properties = properties;
}

static void check_finite(const split_matrix *A, const panel_part *part, const void *values)
{
    for (size_t k = 0; k < part->count && !failed(A->base.ctx); k++) {
        kryla_complex value = value_load(A->base.host_type, values, part->source[k]);
        double largest = type_is_double(A->base.type) ? DBL_MAX : FLT_MAX;
        if (!(fabs(value.re) <= largest && fabs(value.im) <= largest))
            fail(A->base.ctx, KRYLA_NOT_FINITE, "values[%u] is NaN or infinite", part->source[k]);
    }
}

static void update_part(const split_matrix *A, const panel_part *part, const void *values)
{
    void *gathered = part->A ? split_gather(A, part, values) : NULL;
    if (gathered)
        A->base.ctx->error.status = kryla_matrix_update(part->A, gathered);
    free(gathered);
}

void split_update(split_matrix *A, const void *values)
{
    context *ctx = A->base.ctx;
    if (!values) {
        fail(ctx, KRYLA_BAD_ARGUMENT, "the array values is NULL");
        return;
    }
    if (ctx->recording)
        fail(ctx, KRYLA_BAD_ARGUMENT, "an update of values cannot be recorded");
    for (const panel *p = A->panels; p < A->panels + A->count; p++) {
        check_finite(A, &p->square, values);
        check_finite(A, &p->rest, values);
    }
    if (failed(ctx))
        return;
    for (const panel *p = A->panels; p < A->panels + A->count; p++) {
        update_part(A, &p->square, values);
        update_part(A, &p->rest, values);
    }
    split_find_properties(A, values);
    A->base.version++;
    A->is_spoiled = failed(ctx);
}

kryla_status split_describe(const split_matrix *A, kryla_matrix_info *info)
{
    *info = (kryla_matrix_info){.rows = (int64_t)A->base.rows,
                                .cols = (int64_t)A->base.cols,
                                .type = A->base.type,
                                .properties = A->base.properties,
                                .block = MAX(A->base.options.block, 1),
                                .format = split_class.kind};
    for (const panel *p = A->panels; p < A->panels + A->count; p++) {
        kryla_matrix_info square = {0}, rest = {0};
        kryla_status status = kryla_matrix_describe(p->rest.A, &rest);
        if (status || (p->square.A && (status = kryla_matrix_describe(p->square.A, &square))))
            return status;
        info->nnz += square.nnz + rest.nnz;
        info->bytes += square.bytes + rest.bytes;
        info->map_bytes += square.map_bytes + rest.map_bytes;
    }
    return KRYLA_OK;
}
