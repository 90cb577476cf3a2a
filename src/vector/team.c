#include "vector/team.h"
#include <stdlib.h>
#include <string.h>

/* `values` has room for one more. */
static void sum_with_failures(context *ctx, const kryla_team *team, double *values, size_t count)
{
    values[count] = failed(ctx);
    int result = team->sum(team->user, values, (int)count + 1);
    if (result)
        fail(ctx, KRYLA_CALLBACK_FAILED, "the sum across processes returned %d", result);
    else if (values[count] > 0)
        fail(ctx, KRYLA_TEAM_FAILED, "another process has failed");
    ctx->team_has_failed = failed(ctx);
}

typedef struct sum_job {
    kryla_team team;
    vector totals;
} sum_job;

static void run_sum(context *ctx, const void *payload)
{
    const sum_job *job = payload;
    const vector *totals = &job->totals;
    kryla_type part = type_real(totals->type);
    size_t count = totals->rows * (type_is_complex(totals->type) ? 2 : 1);
    double values[2 * MAX_TEAM_SUMS + 1] = {0};
    parcel *p = parcel_take(ctx, count * type_size(part));
    parcel_receive(p, totals->data, 0);
    if (!failed(ctx))
        values_convert(count, part, parcel_bytes(p), KRYLA_F64, values);
    sum_with_failures(ctx, &job->team, values, count);
    if (!failed(ctx))
        values_convert(count, KRYLA_F64, values, part, parcel_bytes(p));
    parcel_send(p, totals->data, 0);
    parcel_return(ctx, p);
}

void team_sum(const kryla_team *team, const vector *totals)
{
    if (totals->rows > MAX_TEAM_SUMS)
        fail(totals->ctx, KRYLA_TOO_LARGE, "a team adds at most %d values at once", MAX_TEAM_SUMS);
    sum_job job = {*team, *totals};
    launch_call(totals->ctx, &(call){"team sum", CALL_COLLECTIVE, run_sum, &job, sizeof job},
                ARGS(arg_buffer(totals->data, ACCESS_UPDATE, 0)));
}

bool team_agree(context *ctx, const kryla_team *team)
{
    double failures;
    if (team && !ctx->team_has_failed)
        sum_with_failures(ctx, team, &failures, 0);
    return !failed(ctx);
}

void team_begin(context *ctx, const kryla_team *team)
{
    if (team)
        graph_begin(ctx, (gate){0});
}

void team_end(context *ctx, const kryla_team *team)
{
    if (!team)
        return;
    graph *g = graph_end(ctx);
    if (team_agree(ctx, team))
        graph_run(g);
    graph_destroy(g);
}

typedef struct host_job {
    kryla_host_call call;
    vector in, out;
    void *from, *to;
} host_job;

static size_t host_bytes(const kryla_host_call *c, const vector *v)
{
    return v->rows * v->columns * type_size(c->type);
}

/* Pinned memory is scarce, and the device can reach it only for values that need no conversion. */
static parcel *parcel_for(const kryla_host_call *c, const vector *v)
{
    enum { LARGEST_PARCEL = 1 << 26 };
    bool suits = v->type == c->type && vector_is_packed(v) && host_bytes(c, v) < LARGEST_PARCEL;
    return suits ? parcel_take(v->ctx, host_bytes(c, v)) : NULL;
}

static void call_with_zeros(context *ctx, const host_job *job)
{
    kryla_error first = ctx->error; /* public calls in the function would clear it */
    memset(job->from, 0, host_bytes(&job->call, &job->in));
    leave(ctx);
    job->call.function(job->call.user, job->from, job->to);
    ctx->error = first;
}

static void run_host_job(context *ctx, const void *payload)
{
    const host_job *job = payload;
    const kryla_host_call *c = &job->call;
    parcel *in = parcel_for(c, &job->in), *out = parcel_for(c, &job->out);
    void *from = in ? parcel_bytes(in) : job->from, *to = out ? parcel_bytes(out) : job->to;
    if (in)
        parcel_receive(in, job->in.data, job->in.offset * type_size(c->type));
    else
        vector_read(&job->in, c->type, from);
    if (failed(ctx)) {
        call_with_zeros(ctx, job);
    } else {
        ctx->error.message[0] = '\0';
        check_callback(ctx, c->function(c->user, from, to), "the caller's host call");
    }
    if (out)
        parcel_send(out, job->out.data, job->out.offset * type_size(c->type));
    else if (!failed(ctx))
        vector_write(&job->out, c->type, to);
    parcel_return(ctx, out);
    parcel_return(ctx, in);
}

static bool check_host_vector(context *ctx, const kryla_host_call *c, const vector *v,
                              const char *name)
{
    if ((unsigned)c->type > KRYLA_C64 || type_is_complex(c->type) != type_is_complex(v->type))
        return fail(ctx, KRYLA_BAD_ARGUMENT, "%s and the host call must both be real or complex",
                    name);
    return check_vector(ctx, v, name, v->type, v->rows, v->columns);
}

void team_call_host(context *ctx, const kryla_host_call *c)
{
    if (failed(ctx) || !check_host_vector(ctx, c, c->in, "in") ||
        !check_host_vector(ctx, c, c->out, "out"))
        return;
    size_t in_bytes = host_bytes(c, c->in);
    char *arrays = host_alloc(ctx, in_bytes + host_bytes(c, c->out), 1);
    if (!arrays)
        return;
    host_job job = {*c, *c->in, *c->out, arrays, arrays + in_bytes};
    const char *label = c->label ? c->label : "host call";
    launch_call(ctx, &(call){label, CALL_COLLECTIVE, run_host_job, &job, sizeof job},
                ARGS(arg_in(c->in->data), arg_out(c->out->data)));
    graph_hold(ctx, arrays, NULL, free);
}

kryla_status kryla_host_run(kryla_context *ctx, const kryla_host_call *c)
{
    if (!ctx || !c || !c->function || !c->in || !c->out)
        return REFUSE_NULL(ctx);
    team_call_host(ctx, c);
    return leave(ctx);
}
