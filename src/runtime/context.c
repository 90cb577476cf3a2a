#include "kryla/opencl.h"
#include "runtime/queue.h"
#include "runtime/runtime.h"
#include "runtime/trace.h"
#include <stdio.h>
#include <stdlib.h>

bool fail(context *ctx, kryla_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    error_set_list(&ctx->error, status, format, values);
    va_end(values);
    return false;
}

kryla_status leave(context *ctx)
{
    kryla_status status = ctx->error.status;
    ctx->error.status = ctx->unusable;
    ctx->team_has_failed = false;
    return status;
}

kryla_status refuse(context *ctx, kryla_status status, const char *format, ...)
{
    if (!ctx)
        return KRYLA_BAD_ARGUMENT;
    va_list values;
    va_start(values, format);
    error_set_list(&ctx->error, status, format, values);
    va_end(values);
    return leave(ctx);
}

bool check_callback(context *ctx, int result, const char *what)
{
    if (!result)
        return !failed(ctx);
    char inner[sizeof ctx->error.message];
    snprintf(inner, sizeof inner, "%s", ctx->error.message);
    /* A callback that hands on the status of a Kryla call keeps that status and its message. */
    if (*inner && result > KRYLA_NOT_CONVERGED && result <= KRYLA_CALLBACK_FAILED)
        return fail(ctx, (kryla_status)result, "in %s: %s", what, inner);
    return fail(ctx, KRYLA_CALLBACK_FAILED, "%s returned %d", what, result);
}

bool check_opencl(context *ctx, cl_int code, const char *what)
{
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
        return fail(ctx, KRYLA_NO_MEMORY, "%s ran out of memory on %s, with %.1f MB in use", what,
                    ctx->device.info.name, 1e-6 * (double)ctx->statistics.memory_in_use);
    return code == CL_SUCCESS || fail(ctx, KRYLA_DEVICE_FAILED, "%s gave OpenCL error %d on %s",
                                      what, code, ctx->device.info.name);
}

bool check_type(context *ctx, kryla_type type)
{
    if (!kryla_type_size(type))
        return fail(ctx, KRYLA_BAD_ARGUMENT, "%d is not a kryla_type", (int)type);
    if (type_is_double(type) && !ctx->device.traits.fp64)
        return fail(ctx, KRYLA_NO_FP64,
                    "%s has no double precision; try precision=single or another device",
                    ctx->device.info.name);
    return !failed(ctx);
}

void *host_alloc(context *ctx, size_t count, size_t size)
{
    void *memory = failed(ctx) ? NULL : calloc(MAX(count, 1), size);
    if (!memory)
        fail(ctx, KRYLA_NO_MEMORY, "no host memory for %.0f bytes", (double)count * (double)size);
    return memory;
}

void note(context *ctx, int level, const char *format, ...)
{
    if (level > ctx->log_level)
        return;
    char line[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    if (ctx->log)
        ctx->log(ctx->log_user, level, line);
    else
        fprintf(stderr, "kryla: %s\n", line);
}

void context_finish(context *ctx)
{
    for (queue_id q = 0; q < QUEUE_COUNT; q++)
        queue_finish(ctx, q);
}

static void open_device(context *ctx)
{
    if (device_choose(&ctx->options, &ctx->device, &ctx->error))
        return;
    cl_int code = CL_SUCCESS;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)ctx->device.platform, 0};
    ctx->handle = clCreateContext(properties, 1, &ctx->device.id, NULL, NULL, &code);
    check_opencl(ctx, code, "clCreateContext");
}

static void adopt_device(context *ctx, cl_command_queue host)
{
    cl_context handle = NULL;
    cl_device_id id = NULL;
    if (!host || clGetCommandQueueInfo(host, CL_QUEUE_CONTEXT, sizeof(cl_context), &handle, NULL) ||
        clGetCommandQueueInfo(host, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL)) {
        fail(ctx, KRYLA_BAD_ARGUMENT, "the queue to adopt is NULL or not valid");
        return;
    }
    clRetainContext(ctx->handle = handle);
    clRetainCommandQueue(ctx->host_queue = host);
    device_describe(id, &ctx->device, &ctx->error);
    ctx->device.info.index = -1;
}

/* Opens a device of Kryla's choice unless there is a queue to adopt. */
static kryla_status make_context(const cl_command_queue *adopted, const char *string, context **out)
{
    if (!out)
        return KRYLA_BAD_ARGUMENT;
    context *ctx = *out = calloc(1, sizeof *ctx);
    if (!ctx)
        return KRYLA_NO_MEMORY;
    ctx->references = 1;
    options_preset(&ctx->options);
    options_parse(string, &ctx->options, &ctx->error);
    ctx->log_level = ctx->options.verbose;
    if (!failed(ctx) && adopted)
        adopt_device(ctx, *adopted);
    else if (!failed(ctx))
        open_device(ctx);
    if (!failed(ctx)) {
        queues_open(ctx);
        ctx->ticket = buffer_create(ctx, 2, sizeof(uint32_t));
        buffer_fill(ctx->ticket, 0);
        note(ctx, 1, "device: %s (%s)", ctx->device.info.name, ctx->device.info.platform);
        if (*ctx->device.notice)
            note(ctx, 1, "%s", ctx->device.notice);
    }
    ctx->unusable = ctx->error.status;
    return leave(ctx);
}

kryla_status kryla_context_create(const char *string, kryla_context **out)
{
    return make_context(NULL, string, out);
}

kryla_status kryla_context_adopt(cl_command_queue host, const char *string, kryla_context **out)
{
    return make_context(&host, string, out);
}

context *context_retain(context *ctx)
{
    ctx->references++;
    return ctx;
}

void context_release(context *ctx)
{
    if (!ctx || --ctx->references)
        return;
    buffer_release(ctx->ticket);
    queues_drain(ctx);
    trace_destroy(ctx);
    pinned_destroy_all(ctx);
    pool_trim(ctx);
    programs_destroy(ctx);
    if (ctx->on_close)
        ctx->on_close();
    queues_close(ctx);
    if (ctx->handle)
        clReleaseContext(ctx->handle);
    free(ctx);
}

void kryla_context_destroy(kryla_context *ctx)
{
    if (ctx) /* an open recording may hold operators, which hold the context */
        graph_destroy(graph_pause(ctx).recording);
    context_release(ctx);
}

const char *kryla_last_error(const kryla_context *ctx)
{
    return ctx ? ctx->error.message : "there is no context: it is NULL, or the host had no memory";
}

kryla_status kryla_set_error(kryla_context *ctx, kryla_status status, const char *message)
{
    char copy[sizeof ctx->error.message]; /* `message` may be the current one */
    snprintf(copy, sizeof copy, "%s", message ? message : kryla_status_name(status));
    return refuse(ctx, status, "%s", copy);
}

kryla_status kryla_context_device(kryla_context *ctx, kryla_device_info *info)
{
    if (!ctx || !info)
        return REFUSE_NULL(ctx);
    *info = ctx->device.info;
    return leave(ctx);
}

const char *kryla_context_traits(const kryla_context *ctx)
{
    return ctx ? ctx->device.traits_text : "";
}

const char *kryla_context_notice(const kryla_context *ctx)
{
    return ctx ? ctx->device.notice : "";
}

kryla_status kryla_context_statistics(kryla_context *ctx, kryla_statistics *statistics)
{
    if (!ctx || !statistics)
        return REFUSE_NULL(ctx);
    *statistics = ctx->statistics;
    return leave(ctx);
}

kryla_status kryla_context_finish(kryla_context *ctx)
{
    if (!ctx)
        return KRYLA_BAD_ARGUMENT;
    context_finish(ctx);
    return leave(ctx);
}

kryla_status kryla_context_trim(kryla_context *ctx)
{
    if (!ctx)
        return KRYLA_BAD_ARGUMENT;
    pool_trim(ctx);
    return leave(ctx);
}

kryla_status kryla_context_set_log(kryla_context *ctx, int level, kryla_log_function log,
                                   void *user)
{
    if (!ctx)
        return KRYLA_BAD_ARGUMENT;
    ctx->log = log;
    ctx->log_user = user;
    ctx->log_level = level;
    return leave(ctx);
}
