/* Checks of the vectors that public calls are given. */
#include "vector/vector.h"

bool check_shape(context *ctx, const kryla_shape *shape)
{
    int64_t length = shape->layout == KRYLA_ROW_MAJOR ? shape->cols : shape->rows;
    if ((unsigned)shape->layout > KRYLA_ROW_MAJOR)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "%d is not a kryla_layout", (int)shape->layout);
    if (shape->rows < 0 || shape->cols < 0 || (shape->leading && shape->leading < length))
        return fail(ctx, KRYLA_BAD_SIZE,
                    "vectors cannot be %lld x %lld with a leading dimension of %lld",
                    (long long)shape->rows, (long long)shape->cols, (long long)shape->leading);
    if (MAX(MAX(shape->rows, shape->cols), shape->leading) > INDEX_LIMIT)
        return fail(ctx, KRYLA_TOO_LARGE, "vectors are limited to %d rows and columns",
                    INDEX_LIMIT);
    return check_type(ctx, shape->type);
}

bool check_vector(context *ctx, const vector *v, const char *name, kryla_type type, size_t rows,
                  size_t columns)
{
    if (!v)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "%s is NULL", name);
    if (v->ctx != ctx)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "%s belongs to another context", name);
    if (v->rows != rows || v->columns != columns)
        return fail(ctx, KRYLA_BAD_SIZE, "%s is %zu x %zu but must be %zu x %zu", name, v->rows,
                    v->columns, rows, columns);
    if (v->type != type)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "%s has type %s but must have %s", name,
                    type_name(v->type), type_name(type));
    return !failed(ctx);
}

bool check_scalar(const kryla_scalar *a, const char *name, const vector *model)
{
    if (a->im != 0 && !type_is_complex(model->type))
        return fail(model->ctx, KRYLA_BAD_ARGUMENT, "%s is complex but the vectors are real", name);
    if (!a->device)
        return !failed(model->ctx);
    size_t count = a->device->rows * a->device->columns == 1 ? 1 : model->columns;
    bool is_row = a->device->rows == 1;
    return check_vector(model->ctx, a->device, name, model->type, is_row ? 1 : count,
                        is_row ? count : 1);
}

bool check_apart(const vector *a, const char *a_name, const vector *b, const char *b_name)
{
    return !vectors_overlap(a, b) ||
           fail(a->ctx, KRYLA_BAD_ARGUMENT, "%s and %s overlap", a_name, b_name);
}

bool check_like(const vector *v, const char *name, const vector *model, size_t rows)
{
    return check_vector(model->ctx, v, name, model->type, rows, model->columns) &&
           (model->columns <= 1 || v->layout == model->layout ||
            fail(model->ctx, KRYLA_BAD_ARGUMENT, "%s must be %s-major like the other vectors", name,
                 model->layout == KRYLA_ROW_MAJOR ? "row" : "column"));
}

bool check_like_or_column(const vector *v, const char *name, const vector *model, size_t rows)
{
    return !v || v->columns == 1 ? check_vector(model->ctx, v, name, model->type, rows, 1)
                                 : check_like(v, name, model, rows);
}

bool check_same_or_apart(const vector *x, const char *name, const vector *y)
{
    return vectors_coincide(x, y) || check_apart(x, name, y, "y");
}
