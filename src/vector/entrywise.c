/* Functions of each entry, and the checks that all of the algebra shares. */
#include "vector/algebra.h"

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

void vector_map(kryla_function f, const vector *x, const vector *y)
{
    bool in_place = vectors_coincide(x, y);
    step s = step_over(x, "map", "vector/map.cl");
    step_define(&s, "FUNCTION", f);
    step_define_word(&s, "TARGET", type_name(y->type));
    step_define(&s, "IN_PLACE", in_place);
    step_run(&s, FIELDS(field_in(in_place ? NULL : x), in_place ? field_inout(y) : field_out(y)));
}

kryla_status kryla_vector_map(kryla_function f, const kryla_vector *x, kryla_vector *y)
{
    if (!x || !y)
        return REFUSE_NULL(x ? x->ctx : y ? y->ctx : NULL);
    if ((unsigned)f > KRYLA_RECIPROCAL)
        return refuse(x->ctx, KRYLA_BAD_ARGUMENT, "%d is not a kryla_function", (int)f);
    vector model = *x;
    if (f != KRYLA_CONJUGATE && f != KRYLA_RECIPROCAL && !type_is_complex(y->type))
        model.type = type_real(x->type);
    if (check_like(y, "y", &model, x->rows) && check_same_or_apart(x, "x", y))
        vector_map(f, x, y);
    return leave(x->ctx);
}
