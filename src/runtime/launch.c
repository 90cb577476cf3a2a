#include "runtime/graph.h"
#include "runtime/queue.h"
#include "runtime/trace.h"
#include <string.h>

/* A CPU thread gains nothing from a shorter run. */
enum { SHORTEST_RUN = 2048 };

/* PoCL gives a thread its share of the remaining groups, rounded down, plus one. The threads thus
 * end together if the groups are one short of a multiple of them. */
static size_t evenly_dealt(const context *ctx, size_t groups)
{
    size_t units = (size_t)ctx->device.info.compute_units;
    return groups < units ? groups : groups - (groups + 1) % units;
}

grid grid_reducing(const context *ctx, size_t items)
{
    const device_traits *t = &ctx->device.traits;
    size_t most = (size_t)t->groups_per_unit * (size_t)ctx->device.info.compute_units;
    size_t groups = divide_up(items, t->cpu ? SHORTEST_RUN : (size_t)t->group_size);
    groups = MIN(groups, most);
    return grid_of(t->cpu ? evenly_dealt(ctx, groups) : groups);
}

grid grid_over(const context *ctx, size_t items)
{
    const device_traits *t = &ctx->device.traits;
    return t->cpu ? grid_reducing(ctx, items) : grid_of(divide_up(items, (size_t)t->group_size));
}

grid grid_with_tables(const context *ctx, size_t items, size_t size)
{
    size_t most = MAX(2 * (size_t)ctx->device.info.compute_units, 16);
    size_t groups = MIN(MIN(grid_over(ctx, items).groups, 2 * items / MAX(3 * size, 1)), most);
    return grid_of(evenly_dealt(ctx, MAX(groups, 1)));
}

static cl_event mark_for_trace(context *ctx)
{
    cl_event marker = NULL;
    if (ctx->options.profile)
        clEnqueueMarkerWithWaitList(ctx->queues[QUEUE_COMPUTE].handle, 0, NULL, &marker);
    return event_made(ctx, marker);
}

static void run_call(context *ctx, const node *n)
{
    bool enqueues = n->call.kind == CALL_ENQUEUES;
    if (enqueues && !queue_prepare(ctx, QUEUE_COMPUTE, n->accesses, n->access_count))
        return;
    cl_event before = mark_for_trace(ctx);
    n->call.function(ctx, n->call.payload);
    if (enqueues)
        queue_issued(ctx, QUEUE_COMPUTE, n->accesses, n->access_count, NULL);
    cl_event after = mark_for_trace(ctx);
    trace_add(ctx, n->label, QUEUE_COMPUTE, n->bytes, before, after);
    event_release(ctx, &before);
    event_release(ctx, &after);
}

static void run_kernel(context *ctx, const node *n)
{
    if (!queue_prepare(ctx, QUEUE_COMPUTE, n->accesses, n->access_count))
        return;
    size_t items = n->groups * n->group_size;
    cl_event event = NULL;
    cl_int code = clEnqueueNDRangeKernel(ctx->queues[QUEUE_COMPUTE].handle, n->kernel, 1, NULL,
                                         &items, &n->group_size, 0, NULL,
                                         n->signals || ctx->options.profile ? &event : NULL);
    if (!check_opencl(ctx, code, n->label)) {
        pool_trim(ctx); /* some drivers allocate at first use */
        return;
    }
    event_made(ctx, event);
    trace_add(ctx, n->label, QUEUE_COMPUTE, n->bytes, event, event);
    if (!n->signals)
        event_release(ctx, &event);
    queue_issued(ctx, QUEUE_COMPUTE, n->accesses, n->access_count, event);
    ctx->statistics.launches++;
}

void node_run(context *ctx, const node *n)
{
    if (failed(ctx) && (n->call.kind != CALL_COLLECTIVE || ctx->team_has_failed))
        return;
    ctx->statistics.bytes_moved += (int64_t)n->bytes;
    if (n->kernel)
        run_kernel(ctx, n);
    else
        run_call(ctx, n);
}

bool node_depends(const node *later, const node *earlier)
{
    for (size_t i = 0; i < later->access_count; i++)
        for (size_t j = 0; j < earlier->access_count; j++)
            if (later->accesses[i].buffer == earlier->accesses[j].buffer &&
                ((later->accesses[i].mode | earlier->accesses[j].mode) & ACCESS_WRITE))
                return true;
    return false;
}

/* Runs or records `n`, whose kernel object a graph takes over. */
static void submit(context *ctx, node n, const char *label, const argument *arguments, size_t count)
{
    buffer_access accesses[MAX_ARGUMENTS];
    n.accesses = accesses;
    strncpy(n.label, label, sizeof n.label - 1);
    if (count > MAX_ARGUMENTS)
        fail(ctx, KRYLA_TOO_LARGE, "%s has more than %d arguments", label, MAX_ARGUMENTS);
    for (size_t i = 0; i < count && !failed(ctx); i++) {
        const argument *a = &arguments[i];
        if (!a->buffer)
            continue;
        if (a->buffer->ctx != ctx)
            fail(ctx, KRYLA_BAD_ARGUMENT, "%s got objects of different contexts", label);
        accesses[n.access_count++] = (buffer_access){a->buffer, a->mode};
        n.bytes += a->mode == ACCESS_UPDATE ? 2 * a->bytes : a->bytes;
    }
    if (ctx->recording)
        graph_add(ctx->recording, &n);
    else if (!failed(ctx))
        node_run(ctx, &n);
}

static void bind(context *ctx, cl_kernel kernel, const char *label, cl_uint index,
                 const argument *a)
{
    cl_mem memory = a->buffer ? a->buffer->handle : NULL;
    cl_int code = a->mode ? clSetKernelArg(kernel, index, sizeof(cl_mem), &memory)
                          : clSetKernelArg(kernel, index, a->bytes, &a->value);
    if (code == CL_INVALID_ARG_INDEX || code == CL_INVALID_ARG_SIZE ||
        code == CL_INVALID_ARG_VALUE || code == CL_INVALID_MEM_OBJECT)
        fail(ctx, KRYLA_BAD_ARGUMENT, "argument %u of %s does not fit the kernel", index, label);
    check_opencl(ctx, code, "clSetKernelArg");
}

/* Setting every argument would cost half as much again as the launch. */
static void bind_if_changed(context *ctx, shared_kernel *k, const char *label, cl_uint index,
                            const argument *a)
{
    binding wanted = {.words = {a->buffer ? a->buffer->id : 0}, .bytes = SIZE_MAX};
    if (!a->mode) {
        memcpy(wanted.words, &a->value, sizeof wanted.words);
        wanted.bytes = a->bytes;
    }
    if (!wanted.bytes || memcmp(&wanted, &k->bound[index], sizeof wanted) != 0) {
        bind(ctx, k->handle, label, index, a);
        k->bound[index] = failed(ctx) ? (binding){0} : wanted;
    }
}

void launch(program *p, const char *name, grid g, const argument *arguments, size_t count)
{
    if (!p || failed(p->ctx) || !g.groups)
        return;
    context *ctx = p->ctx;
    const char *label = g.label ? g.label : name;
    node n = {.groups = g.groups, .group_size = g.group_size ? g.group_size : p->group_size};
    shared_kernel *shared = ctx->recording ? NULL : program_kernel(p, name);
    if (!failed(ctx))
        n.kernel = shared ? shared->handle : kernel_create(p, name);
    for (cl_uint i = 0; i < MIN(count, MAX_ARGUMENTS) && !failed(ctx); i++) {
        if (shared)
            bind_if_changed(ctx, shared, label, i, &arguments[i]);
        else
            bind(ctx, n.kernel, label, i, &arguments[i]);
    }
    submit(ctx, n, label, arguments, count);
}

void launch_joined(program *p, const char *kernel, grid g, const argument *first,
                   size_t first_count, const argument *rest, size_t rest_count)
{
    argument all[MAX_ARGUMENTS];
    memcpy(all, first, first_count * sizeof *all);
    memcpy(all + first_count, rest, rest_count * sizeof *all);
    launch(p, kernel, g, all, first_count + rest_count);
}

void launch_call(context *ctx, const call *c, const argument *arguments, size_t count)
{
    submit(ctx, (node){.call = *c}, c->label, arguments, count);
}
