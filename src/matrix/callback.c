/* The caller's own operators. */
#include "matrix/operator.h"
#include <stdlib.h>

typedef struct callback_operator {
    linop base;
    kryla_callbacks callbacks;
    void *x, *y; /* for on_host */
} callback_operator;

typedef struct host_product {
    callback_operator *A;
    vector x, y;
    gate gate;
} host_product;

static void run_on_host(context *ctx, const void *payload)
{
    const host_product *job = payload;
    const callback_operator *A = job->A;
    /* Nothing writes the x of a column that a solver has finished with. */
    if (job->gate.flags && buffer_read_u32(job->gate.flags, job->gate.first))
        return;
    vector_read(&job->x, job->x.type, A->x);
    if (failed(ctx))
        return;
    ctx->error.message[0] = '\0';
    if (check_callback(ctx, A->callbacks.on_host(A->callbacks.user, A->x, A->y),
                       "the caller's operator"))
        vector_write(&job->y, job->y.type, A->y);
}

static void apply(linop *base, const vector *x, const vector *y)
{
    callback_operator *A = (callback_operator *)base;
    context *ctx = base->ctx;
    if (A->callbacks.on_device) {
        vector out = *y;
        ctx->error.message[0] = '\0';
        check_callback(ctx, A->callbacks.on_device(A->callbacks.user, x, &out),
                       "the caller's operator");
        return;
    }
    host_product job = {A, *x, *y, ctx->gate.columns == 1 ? ctx->gate : (gate){0}};
    launch_call(
        ctx, &(call){"host operator", CALL_ON_HOST, run_on_host, &job, sizeof job},
        ARGS(arg_in(x->data), arg_out(y->data), arg_buffer(job.gate.flags, ACCESS_READ, 0)));
    operator_hold(base);
}

/* Nothing tells when the caller's data change, so every solve records the product anew. */
static void refresh(linop *base)
{
    base->version++;
}

static void destroy(linop *base)
{
    callback_operator *A = (callback_operator *)base;
    if (A->callbacks.release)
        A->callbacks.release(A->callbacks.user);
    free(A->x);
    free(A->y);
}

static const operator_class callback_class = {.kind = "callback",
                                              .size = sizeof(callback_operator),
                                              .apply = apply,
                                              .refresh = refresh,
                                              .destroy = destroy,
                                              .joins_teams = true};

kryla_status kryla_operator_from_callbacks(kryla_context *ctx, const kryla_callbacks *c,
                                           kryla_operator **out)
{
    if (!ctx || !c || !out)
        return REFUSE_NULL(ctx);
    if (!c->on_device == !c->on_host)
        fail(ctx, KRYLA_BAD_ARGUMENT, "set exactly one of on_device and on_host");
    if (MIN(c->rows, c->cols) < 0 || MAX(c->rows, c->cols) > INDEX_LIMIT)
        fail(ctx, KRYLA_BAD_SIZE, "an operator cannot be %lld x %lld", (long long)c->rows,
             (long long)c->cols);
    check_type(ctx, c->type);
    callback_operator *A =
        operator_create(ctx, &callback_class, c->type, (size_t)c->rows, (size_t)c->cols);
    if (A && c->on_host) {
        A->x = host_alloc(ctx, A->base.cols, type_size(c->type));
        A->y = host_alloc(ctx, A->base.rows, type_size(c->type));
    }
    if (A && !failed(ctx)) {
        A->callbacks = *c;
        operator_declare(&A->base, c->properties);
    }
    return operator_publish(ctx, (linop *)A, out);
}
