/* Functions of each entry. */
#include "vector/algebra.h"

static void vector_map(kryla_function f, const vector *x, const vector *y)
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
