/* Copies between vectors, and between vectors and the host. */
#include "vector/step.h"
#include <stdlib.h>

void vector_copy(const vector *x, const vector *y)
{
    size_t size = type_size(y->type);
    bool same_order = x->layout == y->layout || y->columns == 1;
    /* The driver's copy needs no build, but obeys no gate and on a CPU uses one thread. */
    if (x->type == y->type && same_order && vector_is_packed(x) && vector_is_packed(y) &&
        !y->ctx->gate.flags && y->rows * y->columns * size <= (1 << 20)) {
        buffer_copy(x->data, x->offset * size, y->data, y->offset * size,
                    y->rows * y->columns * size);
        return;
    }
    step s = step_over(y, "copy", "vector/copy.cl");
    step_define_word(&s, "SOURCE", type_name(x->type));
    step_run(&s, FIELDS(field_in(x), field_out(y)));
}

void vector_zero(const vector *y)
{
    size_t bytes = y->rows * y->columns * type_size(y->type);
    if (bytes == buffer_size(y->data) && !y->ctx->gate.flags) {
        buffer_fill(y->data, 0);
        return;
    }
    step s = step_over(y, "zero", "vector/copy.cl");
    step_run(&s, FIELDS(field_out(y)));
}

void vector_write(const vector *v, kryla_type type, const void *values)
{
    size_t count = v->rows * v->columns, size = type_size(v->type);
    void *converted = type == v->type ? NULL : host_alloc(v->ctx, count, size);
    if (converted)
        values_convert(count, type, values, v->type, converted);
    arena scratch = arena_on(v->ctx);
    vector packed = vector_is_packed(v) ? *v : vector_like(&scratch, v, v->rows);
    buffer_write(packed.data, packed.offset * size, count * size, converted ? converted : values);
    if (!vector_is_packed(v))
        vector_copy(&packed, v);
    arena_release(&scratch);
    free(converted);
}

void vector_read(const vector *v, kryla_type type, void *values)
{
    size_t count = v->rows * v->columns, size = type_size(v->type);
    void *unconverted = type == v->type ? NULL : host_alloc(v->ctx, count, size);
    arena scratch = arena_on(v->ctx);
    vector packed = vector_is_packed(v) ? *v : vector_like(&scratch, v, v->rows);
    if (!vector_is_packed(v))
        vector_copy(v, &packed);
    if (v->ctx->recording)
        fail(v->ctx, KRYLA_BAD_ARGUMENT, "a vector cannot be read while a graph is being recorded");
    if (!failed(v->ctx))
        buffer_read(packed.data, packed.offset * size, count * size,
                    unconverted ? unconverted : values);
    if (unconverted && !failed(v->ctx))
        values_convert(count, v->type, unconverted, type, values);
    arena_release(&scratch);
    free(unconverted);
}

static bool check_conversion(context *ctx, kryla_type from, kryla_type to)
{
    if (!kryla_type_size(from) || !kryla_type_size(to))
        return fail(ctx, KRYLA_BAD_ARGUMENT, "the type is not a kryla_type");
    return !type_is_complex(from) || type_is_complex(to) ||
           fail(ctx, KRYLA_BAD_ARGUMENT, "%s values would lose their imaginary parts as %s",
                type_name(from), type_name(to));
}

kryla_status kryla_vector_write(kryla_vector *v, kryla_type type, const void *values)
{
    if (!v || (!values && v->rows && v->columns))
        return REFUSE_NULL(v ? v->ctx : NULL);
    if (check_conversion(v->ctx, type, v->type))
        vector_write(v, type, values);
    return leave(v->ctx);
}

kryla_status kryla_vector_read(const kryla_vector *v, kryla_type type, void *values)
{
    if (!v || (!values && v->rows && v->columns))
        return REFUSE_NULL(v ? v->ctx : NULL);
    if (check_conversion(v->ctx, v->type, type))
        vector_read(v, type, values);
    return leave(v->ctx);
}

kryla_status kryla_vector_copy(const kryla_vector *x, kryla_vector *y)
{
    if (!x || !y)
        return REFUSE_NULL(x ? x->ctx : y ? y->ctx : NULL);
    if (check_vector(y->ctx, x, "x", x->type, y->rows, y->columns) &&
        check_conversion(y->ctx, x->type, y->type) && !vectors_coincide(x, y) &&
        check_apart(x, "x", y, "y"))
        vector_copy(x, y);
    return leave(y->ctx);
}
