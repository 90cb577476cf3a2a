/* The public products, for any operator. */
#include "matrix/operator.h"
#include "vector/algebra.h"

enum {
    ALL_STEPS = 2 * KRYLA_FUSED_DOT_XX - 1,
    DOTS = KRYLA_FUSED_DOT_YY | KRYLA_FUSED_DOT_XY | KRYLA_FUSED_DOT_XX
};

void operator_fused(linop *A, const vector *x, const vector *y, const kryla_fused *f)
{
    int steps = scalar_is_zero(f->beta) ? f->steps & ~KRYLA_FUSED_ADD : f->steps;
    step s = step_over(y, steps ? "fused product" : "product", "matrix/fused.cl");
    if (!steps) {
        if (A->class->fuse)
            operator_step(A, x, &s, FIELDS(field_out(y)));
        else
            operator_apply(A, x, y);
        return;
    }
    static const char *const names[] = {"SHIFT",  "SCALE",  "ADD",   "CHAIN",
                                        "DOT_YY", "DOT_XY", "DOT_XX"};
    for (size_t bit = 0; bit < COUNT(names); bit++)
        step_define(&s, names[bit], steps >> bit & 1);
    s.lean = true;
    vector dots[3] = {0};
    for (size_t k = 0; k < COUNT(dots); k++) {
        if (steps & KRYLA_FUSED_DOT_YY << k) {
            dots[k] = vector_as_row(f->dots, k * y->columns, y->columns);
            s.sums++;
        }
    }
    const vector *z = steps & KRYLA_FUSED_CHAIN ? f->z : NULL;
    step_define(&s, "READS_Z", z && !scalar_is_zero(f->delta));
    const kryla_scalar unused = {0};
    operator_step(A, x, &s,
                  FIELDS(steps & KRYLA_FUSED_ADD ? field_inout(y) : field_out(y),
                         scalar_is_zero(f->delta) ? field_out(z) : field_inout(z),
                         field_coefficient(steps & KRYLA_FUSED_SCALE ? f->alpha : unused, s.type),
                         field_coefficient(steps & KRYLA_FUSED_ADD ? f->beta : unused, s.type),
                         field_coefficient(steps & KRYLA_FUSED_SHIFT ? f->gamma : unused, s.type),
                         field_coefficient(z ? f->delta : unused, s.type),
                         field_coefficient(z ? f->eta : unused, s.type), field_out(&dots[0]),
                         field_out(&dots[1]), field_out(&dots[2])));
}

void operator_residual(linop *A, const vector *x, const vector *b, const vector *r)
{
    step s = step_over(r, "residual", "matrix/residual.cl");
    operator_step(A, x, &s, FIELDS(field_in(b), field_out(r)));
}

static bool check_same_layout(const vector *x, const vector *other, const char *name)
{
    return x->columns == 1 || x->layout == other->layout ||
           fail(x->ctx, KRYLA_BAD_ARGUMENT, "x and %s must both be row-major or column-major",
                name);
}

static bool check_coefficients(const kryla_fused *f, const vector *y)
{
    const struct {
        const kryla_scalar *value;
        const char *name, *flag;
        int step;
    } rows[] = {{&f->alpha, "alpha", "KRYLA_FUSED_SCALE", KRYLA_FUSED_SCALE},
                {&f->beta, "beta", "KRYLA_FUSED_ADD", KRYLA_FUSED_ADD},
                {&f->gamma, "gamma", "KRYLA_FUSED_SHIFT", KRYLA_FUSED_SHIFT},
                {&f->delta, "delta", "KRYLA_FUSED_CHAIN", KRYLA_FUSED_CHAIN},
                {&f->eta, "eta", "KRYLA_FUSED_CHAIN", KRYLA_FUSED_CHAIN}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        const kryla_scalar *a = rows[i].value;
        if (!(f->steps & rows[i].step) && !scalar_is_zero(*a))
            return fail(y->ctx, KRYLA_BAD_ARGUMENT, "%s is set but the step %s is not",
                        rows[i].name, rows[i].flag);
        if (!check_scalar(a, rows[i].name, y))
            return false;
        if (a->device &&
            (!check_apart(a->device, rows[i].name, y, "y") ||
             (f->steps & DOTS && !check_apart(a->device, rows[i].name, f->dots, "dots")) ||
             (f->steps & KRYLA_FUSED_CHAIN && !check_apart(a->device, rows[i].name, f->z, "z"))))
            return false;
    }
    return true;
}

static bool check_extra_output(const vector *v, const char *name, const vector *x, const vector *y)
{
    return check_apart(v, name, x, "x") && check_apart(v, name, y, "y");
}

static bool check_fused(const linop *A, const vector *x, const vector *y, const kryla_fused *f)
{
    context *ctx = A->ctx;
    if (f->steps & ~ALL_STEPS)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "steps = %d has bits that are no steps", f->steps);
    if (!check_product(A, x, "x", y, "y") || !check_same_layout(x, y, "y"))
        return false;
    if (f->steps & (KRYLA_FUSED_SHIFT | KRYLA_FUSED_DOT_XY | KRYLA_FUSED_DOT_XX) &&
        A->rows != A->cols)
        return fail(ctx, KRYLA_BAD_SIZE, "a shift or a dot with x needs a square operator");
    if (f->steps & KRYLA_FUSED_CHAIN &&
        !(check_vector(ctx, f->z, "z", y->type, y->rows, y->columns) &&
          check_same_layout(x, f->z, "z") && check_extra_output(f->z, "z", x, y)))
        return false;
    if (f->steps & DOTS &&
        !(check_vector(ctx, f->dots, "dots", y->type, 3 * y->columns, 1) &&
          check_extra_output(f->dots, "dots", x, y) &&
          (!(f->steps & KRYLA_FUSED_CHAIN) || check_apart(f->dots, "dots", f->z, "z"))))
        return false;
    return check_coefficients(f, y);
}

static linop *oriented(linop *A, kryla_transpose transpose)
{
    if (transpose == KRYLA_PLAIN)
        return A;
    if (transpose != KRYLA_TRANSPOSE && transpose != KRYLA_ADJOINT)
        fail(A->ctx, KRYLA_BAD_ARGUMENT, "%d is not a kryla_transpose", (int)transpose);
    else if (A->class->transposed)
        return A->class->transposed(A, transpose == KRYLA_ADJOINT);
    else if (A->properties & (transpose == KRYLA_ADJOINT ? KRYLA_HERMITIAN : KRYLA_SYMMETRIC))
        return A;
    else
        fail(A->ctx, KRYLA_UNSUPPORTED, "a %s operator has no transposed product", A->class->kind);
    return NULL;
}

kryla_status kryla_apply_fused(kryla_operator *A, const kryla_vector *x, kryla_vector *y,
                               const kryla_fused *fused)
{
    if (!A || !fused)
        return REFUSE_NULL(A ? A->ctx : NULL);
    operator_refresh(A);
    linop *applied = oriented(A, fused->transpose);
    if (applied && check_fused(applied, x, y, fused)) {
        operator_fused(applied, x, y, fused);
        operator_hold(A);
    }
    return leave(A->ctx);
}

kryla_status kryla_apply(kryla_operator *A, const kryla_vector *x, kryla_vector *y)
{
    return kryla_apply_fused(A, x, y, &(kryla_fused){0});
}

kryla_status kryla_residual(kryla_operator *A, const kryla_vector *x, const kryla_vector *b,
                            kryla_vector *r)
{
    if (!A)
        return KRYLA_BAD_ARGUMENT;
    operator_refresh(A);
    if (check_product(A, x, "x", r, "r") && check_same_layout(x, r, "r") &&
        check_vector(A->ctx, b, "b", r->type, r->rows, r->columns) &&
        check_same_layout(x, b, "b") && check_apart(b, "b", r, "r")) {
        operator_residual(A, x, b, r);
        operator_hold(A);
    }
    return leave(A->ctx);
}
