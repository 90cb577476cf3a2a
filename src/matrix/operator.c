#include "matrix/operator.h"
#include <stdlib.h>

void *operator_create(context *ctx, const operator_class *class, kryla_type type, size_t rows,
                      size_t cols)
{
    linop *A = host_alloc(ctx, 1, MAX(class->size, sizeof *A));
    if (A)
        *A = (linop){.class = class,
                     .ctx = context_retain(ctx),
                     .references = 1,
                     .rows = rows,
                     .cols = cols,
                     .type = type,
                     .host_type = type,
                     .options = ctx->options,
                     .storage = arena_on(ctx)};
    return A;
}

void operator_declare(linop *A, int properties)
{
    const int both = KRYLA_SYMMETRIC | KRYLA_HERMITIAN;
    A->properties = properties | (!type_is_complex(A->type) && properties & both ? both : 0);
}

linop *operator_retain(linop *A)
{
    if (A)
        A->references++;
    return A;
}

void operator_release(linop *A)
{
    if (!A || --A->references)
        return;
    if (A->class->destroy)
        A->class->destroy(A);
    arena_release(&A->storage);
    context_release(A->ctx);
    free(A);
}

linop *operator_or_null(linop *A)
{
    if (!A || !failed(A->ctx))
        return A;
    operator_release(A);
    return NULL;
}

kryla_status operator_publish(context *ctx, linop *A, kryla_operator **out)
{
    *out = operator_or_null(A);
    return leave(ctx);
}

void operator_refresh(linop *A)
{
    if (!A || !A->class->refresh || failed(A->ctx))
        return;
    paused_graph paused = graph_pause(A->ctx);
    A->class->refresh(A);
    graph_resume(A->ctx, paused);
}

static void refresh_held(void *A)
{
    operator_refresh(A);
}

static void release_held(void *A)
{
    operator_release(A);
}

void operator_hold(linop *A)
{
    if (A->class->refresh)
        graph_hold(A->ctx, operator_retain(A), refresh_held, release_held);
}

/* Goes through packed vectors of the type of A where A needs them. */
static void apply_converted(linop *A, const vector *x, const vector *y)
{
    const operator_class *class = A->class;
    arena scratch = arena_on(A->ctx);
    kryla_type type = class->takes_any_type ? x->type : A->type;
    bool x_fits = x->type == type && (class->takes_blocks || (vector_is_packed(x) && !x->offset));
    bool y_fits = y->type == type && (class->takes_blocks || (vector_is_packed(y) && !y->offset));
    vector in = x_fits ? *x : vector_make(&scratch, type, x->rows, x->columns);
    vector out = y_fits ? *y : vector_make(&scratch, type, y->rows, y->columns);
    if (!x_fits)
        vector_copy(x, &in);
    if (!failed(A->ctx))
        class->apply(A, &in, &out);
    if (!y_fits)
        vector_copy(&out, y);
    arena_release(&scratch);
}

/* The real or imaginary parts of one complex column. */
static vector part_of(const vector *column, size_t part)
{
    vector v = vector_in(column->ctx, column->data, type_real(column->type), column->rows, 1,
                         KRYLA_ROW_MAJOR);
    v.offset = 2 * column->offset + part;
    v.row_step = 2 * column->row_step;
    if (v.offset > UINT32_MAX) /* kernels take offsets in 32 bits */
        fail(v.ctx, KRYLA_TOO_LARGE,
             "a real operator takes complex columns that start within %d entries of their block",
             INT32_MAX);
    return v;
}

static void apply_by_columns(linop *A, const vector *x, const vector *y, bool by_parts)
{
    context *ctx = A->ctx;
    gate whole = ctx->gate;
    for (size_t c = 0; c < x->columns; c++) {
        if (whole.columns == x->columns)
            ctx->gate = (gate){whole.flags, whole.first + (uint32_t)c * whole.stride, 1, 0};
        vector in = vector_window(x, 0, x->rows, c, 1), out = vector_window(y, 0, y->rows, c, 1);
        for (size_t part = 0; by_parts && part < 2; part++) {
            vector in_part = part_of(&in, part), out_part = part_of(&out, part);
            apply_converted(A, &in_part, &out_part);
        }
        if (!by_parts)
            apply_converted(A, &in, &out);
    }
    ctx->gate = whole;
}

void operator_apply(linop *A, const vector *x, const vector *y)
{
    if (!A || failed(A->ctx))
        return;
    const operator_class *class = A->class;
    bool by_parts = !class->takes_any_type && type_is_complex(x->type) && !type_is_complex(A->type);
    if (!class->apply)
        operator_fused(A, x, y, &(kryla_fused){0});
    else if (by_parts || !class->takes_blocks)
        apply_by_columns(A, x, y, by_parts);
    else
        apply_converted(A, x, y);
}

bool operator_forms_cheaply(const linop *A, size_t columns)
{
    return A->class->forms_cheaply && A->class->forms_cheaply(A, columns);
}

void operator_step(linop *A, const vector *x, const step *s, const field *fields, size_t count)
{
    if (!A || failed(A->ctx))
        return;
    const operator_class *class = A->class;
    step product_step = *s;
    step_product product = {.input = x, .forms = s->input != INPUT_GIVEN};
    if (product.forms && !operator_forms_cheaply(A, x->columns)) {
        step forming = *s;
        forming.label = "form input";
        forming.rows = x->rows;
        forming.backward = false;
        step_run_product(&forming, &product, fields, count);
        product.forms = false;
        product_step.backward = true;
    }
    if (class->run_step && class->run_step(A, &product_step, &product, fields, count))
        return;
    arena scratch = arena_on(A->ctx);
    if (class->fuse) {
        class->fuse(A, &product, &scratch);
    } else {
        product.ready = vector_like(&scratch, x, A->rows);
        operator_apply(A, x, &product.ready);
    }
    step_run_product(&product_step, &product, fields, count);
    arena_release(&scratch);
}

bool check_product(const linop *A, const vector *x, const char *x_name, const vector *y,
                   const char *y_name)
{
    context *ctx = A->ctx;
    if (!x)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "%s is NULL", x_name);
    if (type_is_complex(A->type) && !type_is_complex(x->type))
        return fail(ctx, KRYLA_BAD_ARGUMENT, "the operator is complex, so %s must be too", x_name);
    return check_vector(ctx, x, x_name, x->type, A->cols, x->columns) &&
           check_vector(ctx, y, y_name, x->type, A->rows, x->columns) &&
           check_apart(x, x_name, y, y_name);
}

stopwatch stopwatch_start(const context *ctx)
{
    return (stopwatch){seconds_now(), ctx->statistics.compile_seconds,
                       ctx->statistics.upload_seconds};
}

void stopwatch_stop(const context *ctx, stopwatch w, double *compile, double *upload, double *rest)
{
    stopwatch now = stopwatch_start(ctx);
    *compile += now.compile - w.compile;
    *upload += now.upload - w.upload;
    *rest += (now.start - w.start) - (now.compile - w.compile) - (now.upload - w.upload);
}

kryla_status kryla_operator_describe(const kryla_operator *A, kryla_operator_info *info)
{
    if (!A || !info)
        return REFUSE_NULL(A ? A->ctx : NULL);
    *info = (kryla_operator_info){(int64_t)A->rows, (int64_t)A->cols, A->type, A->properties,
                                  A->class->kind};
    return KRYLA_OK;
}

kryla_status kryla_operator_set_team(kryla_operator *A, const kryla_team *team)
{
    if (!A || !team || !team->sum)
        return REFUSE_NULL(A ? A->ctx : NULL);
    if (!A->class->joins_teams)
        return refuse(A->ctx, KRYLA_UNSUPPORTED,
                      "only an operator from a halo or from callbacks can have a team, not a %s",
                      A->class->kind);
    if (team->rows < (int64_t)A->rows)
        return refuse(A->ctx, KRYLA_BAD_SIZE, "a team of %lld rows cannot hold these %zu",
                      (long long)team->rows, A->rows);
    A->own_team = *team;
    A->team = &A->own_team;
    return KRYLA_OK;
}

void kryla_operator_destroy(kryla_operator *A)
{
    operator_release(A);
}
