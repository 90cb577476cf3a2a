#include "core/parallel.h"
#include "kryla/array.h"
#include "runtime/queue.h"
#include "runtime/runtime.h"
#include "runtime/trace.h"
#include <stdlib.h>
#include <string.h>

/* Below the first size a second queue costs more than it overlaps; below the second, pinned
 * staging costs more than it gains. */
enum { OVERLAP_FROM = 1 << 16, STAGE_FROM = 1 << 21, STAGE_SIZE = 1 << 24 };

enum { FILL_KERNEL_FROM = 1 << 20 };

/* Host memory that the device reaches at full speed. */
typedef struct pinned {
    cl_mem handle;
    char *host;
    size_t used, capacity;
    cl_event busy;
    struct pinned *next;
} pinned;

static void pinned_destroy(context *ctx, pinned *p)
{
    event_await(ctx, &p->busy);
    if (p->host)
        clEnqueueUnmapMemObject(ctx->queues[QUEUE_TRANSFER].handle, p->handle, p->host, 0, NULL,
                                NULL);
    if (p->handle) {
        clFinish(ctx->queues[QUEUE_TRANSFER].handle);
        clReleaseMemObject(p->handle);
        ctx->statistics.opencl_objects--;
    }
    free(p);
}

/* Takes the first of a list of idle blocks, or makes one. */
static pinned *pinned_take(context *ctx, pinned **idle, size_t size)
{
    pinned *p = *idle;
    if (p) {
        *idle = p->next;
        return p;
    }
    if (!(p = host_alloc(ctx, 1, sizeof *p)))
        return NULL;
    cl_int code = CL_SUCCESS;
    p->capacity = size;
    p->handle = clCreateBuffer(ctx->handle, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (check_opencl(ctx, code, "clCreateBuffer")) {
        ctx->statistics.opencl_objects++;
        p->host = clEnqueueMapBuffer(ctx->queues[QUEUE_TRANSFER].handle, p->handle, CL_TRUE,
                                     CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    }
    if (check_opencl(ctx, code, "clEnqueueMapBuffer"))
        return p;
    pinned_destroy(ctx, p);
    return NULL;
}

static void pinned_return(pinned **idle, pinned *p)
{
    if (p) {
        p->next = *idle;
        *idle = p;
    }
}

void pinned_destroy_all(context *ctx)
{
    while (ctx->staging)
        pinned_destroy(ctx, pinned_take(ctx, &ctx->staging, 0));
    while (ctx->mailboxes)
        pinned_destroy(ctx, pinned_take(ctx, &ctx->mailboxes, 0));
    while (ctx->parcels)
        pinned_destroy(ctx, pinned_take(ctx, &ctx->parcels, 0));
}

/* One read or write command. It blocks unless there is a `done` event to receive. */
static void move(queue_id q, buffer_access target, size_t offset, size_t size, void *host,
                 cl_event *done)
{
    context *ctx = target.buffer->ctx;
    if (!queue_prepare(ctx, q, &target, 1))
        return;
    cl_command_queue handle = ctx->queues[q].handle;
    cl_mem memory = target.buffer->handle;
    bool writes = target.mode == ACCESS_WRITE;
    cl_event event = NULL, *wanted = done || ctx->options.profile ? &event : NULL;
    cl_int code =
        writes ? clEnqueueWriteBuffer(handle, memory, !done, offset, size, host, 0, NULL, wanted)
               : clEnqueueReadBuffer(handle, memory, !done, offset, size, host, 0, NULL, wanted);
    if (!check_opencl(ctx, code, writes ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer"))
        return;
    event_made(ctx, event);
    queue_issued(ctx, q, &target, 1, NULL);
    trace_add(ctx, writes ? "upload" : "read back", q, size, event, event);
    if (done) {
        *done = event;
        queue_flush(ctx, q);
    } else {
        event_release(ctx, &event);
        if (!writes) /* a blocking write may return before it has run */
            queue_completed(ctx, q);
    }
}

typedef struct copy_job {
    char *to;
    const char *from;
} copy_job;

static void copy_range(void *shared, size_t begin, size_t end)
{
    const copy_job *job = shared;
    memcpy(job->to + begin, job->from + begin, end - begin);
}

static void copy_on_host(void *to, const void *from, size_t size)
{
    parallel_for(size, 1 << 21, copy_range, &(copy_job){to, from});
}

/* The host fills or empties one staging block while the other is on its way. */
static void move_staged(buffer_access target, size_t offset, size_t size, char *host)
{
    context *ctx = target.buffer->ctx;
    pinned *stages[2] = {pinned_take(ctx, &ctx->staging, STAGE_SIZE), NULL};
    stages[1] = pinned_take(ctx, &ctx->staging, STAGE_SIZE);
    bool writes = target.mode == ACCESS_WRITE;
    size_t piece = MIN(STAGE_SIZE, divide_up(size, 2)), pieces = divide_up(size, piece);
    for (size_t k = 0; k < pieces + (writes ? 0 : 2) && stages[0] && stages[1]; k++) {
        pinned *stage = stages[k % 2];
        event_await(ctx, &stage->busy);
        if (failed(ctx))
            break;
        if (!writes && k >= 2)
            copy_on_host(host + (k - 2) * piece, stage->host, stage->used);
        if (k >= pieces)
            continue;
        stage->used = MIN(piece, size - k * piece);
        if (writes)
            copy_on_host(stage->host, host + k * piece, stage->used);
        move(QUEUE_TRANSFER, target, offset + k * piece, stage->used, stage->host, &stage->busy);
    }
    pinned_return(&ctx->staging, stages[1]);
    pinned_return(&ctx->staging, stages[0]);
}

static queue_id queue_for(buffer_access target, size_t size)
{
    /* A read of what the queue's signal covers need not wait for later kernels. */
    const queue *compute = &target.buffer->ctx->queues[QUEUE_COMPUTE];
    bool overtakes = target.mode == ACCESS_READ && compute->signal_position < compute->issued &&
                     compute->signal_position >= target.buffer->written[QUEUE_COMPUTE];
    return size >= OVERLAP_FROM || overtakes ? QUEUE_TRANSFER : QUEUE_COMPUTE;
}

static void transfer(buffer_access target, size_t offset, size_t size, void *host)
{
    context *ctx = target.buffer->ctx;
    if (ctx->recording)
        fail(ctx, KRYLA_BAD_ARGUMENT, "a transfer between host and device cannot be recorded");
    if (failed(ctx) || !size)
        return;
    if (size >= STAGE_FROM && !ctx->device.traits.cpu) {
        move_staged(target, offset, size, host);
        return;
    }
    move(queue_for(target, size), target, offset, size, host, NULL);
}

void buffer_write(buffer *b, size_t offset, size_t size, const void *values)
{
    if (!b)
        return;
    double start = seconds_now();
    transfer((buffer_access){b, ACCESS_WRITE}, offset, size, (void *)values);
    b->ctx->statistics.upload_seconds += seconds_now() - start;
}

void buffer_read(buffer *b, size_t offset, size_t size, void *values)
{
    if (b)
        transfer((buffer_access){b, ACCESS_READ}, offset, size, values);
    if (values && (!b || failed(b->ctx))) /* NULL follows a failed allocation */
        memset(values, 0, size);
}

uint32_t buffer_read_u32(buffer *b, size_t index)
{
    uint32_t word = 0;
    buffer_read(b, index * sizeof word, sizeof word, &word);
    return word;
}

void *buffer_map(buffer *b, bool writes)
{
    buffer_access target = {b, writes ? ACCESS_UPDATE : ACCESS_READ};
    if (!b || !queue_prepare(b->ctx, QUEUE_COMPUTE, &target, 1))
        return NULL;
    cl_int code = CL_SUCCESS;
    void *memory = clEnqueueMapBuffer(b->ctx->queues[QUEUE_COMPUTE].handle, b->handle, CL_TRUE,
                                      CL_MAP_READ | (writes ? CL_MAP_WRITE : 0), 0, b->capacity, 0,
                                      NULL, NULL, &code);
    return check_opencl(b->ctx, code, "clEnqueueMapBuffer") ? memory : NULL;
}

void buffer_unmap(buffer *b, void *memory, bool writes)
{
    if (!memory)
        return;
    check_opencl(b->ctx,
                 clEnqueueUnmapMemObject(b->ctx->queues[QUEUE_COMPUTE].handle, b->handle, memory, 0,
                                         NULL, NULL),
                 "clEnqueueUnmapMemObject");
    queue_issued(b->ctx, QUEUE_COMPUTE, &(buffer_access){b, writes ? ACCESS_UPDATE : ACCESS_READ},
                 1, NULL);
}

static bool check_piece(const buffer *b, int64_t offset, int64_t bytes)
{
    return (offset >= 0 && bytes >= 0 && bytes <= (int64_t)b->size - offset) ||
           fail(b->ctx, KRYLA_BAD_SIZE, "%lld bytes at %lld do not fit in an array of %zu",
                (long long)bytes, (long long)offset, b->size);
}

kryla_status kryla_array_write(kryla_array *b, int64_t offset, int64_t bytes, const void *values)
{
    if (!b || (bytes && !values))
        return REFUSE_NULL(b ? b->ctx : NULL);
    if (check_piece(b, offset, bytes))
        buffer_write(b, (size_t)offset, (size_t)bytes, values);
    return leave(b->ctx);
}

kryla_status kryla_array_read(const kryla_array *b, int64_t offset, int64_t bytes, void *values)
{
    if (!b || (bytes && !values))
        return REFUSE_NULL(b ? b->ctx : NULL);
    if (check_piece(b, offset, bytes))
        transfer((buffer_access){(buffer *)b, ACCESS_READ}, (size_t)offset, (size_t)bytes, values);
    return leave(b->ctx);
}

readback *readback_start(buffer *b, size_t size)
{
    if (!b || failed(b->ctx))
        return NULL;
    pinned *box = pinned_take(b->ctx, &b->ctx->mailboxes, READBACK_LIMIT);
    if (box) {
        box->used = size;
        move(QUEUE_COMPUTE, (buffer_access){b, ACCESS_READ}, 0, size, box->host, &box->busy);
    }
    return box;
}

void readback_collect(context *ctx, readback *r, void *values)
{
    if (!r)
        return;
    event_await(ctx, &r->busy);
    if (values && !failed(ctx))
        memcpy(values, r->host, r->used);
    pinned_return(&ctx->mailboxes, r);
}

parcel *parcel_take(context *ctx, size_t size)
{
    if (failed(ctx))
        return NULL;
    size_t capacity = 2 * floor_power_of_two(MAX(size, 2048));
    pinned **idle = &ctx->parcels;
    while (*idle && (*idle)->capacity != capacity)
        idle = &(*idle)->next;
    parcel *p = pinned_take(ctx, idle, capacity);
    if (p) {
        event_await(ctx, &p->busy);
        p->used = size;
    }
    return p;
}

void *parcel_bytes(const parcel *p)
{
    return p ? p->host : NULL;
}

void parcel_receive(parcel *p, buffer *b, size_t offset)
{
    buffer_access source = {b, ACCESS_READ};
    if (p && p->used)
        move(queue_for(source, p->used), source, offset, p->used, p->host, NULL);
}

void parcel_send(parcel *p, buffer *b, size_t offset)
{
    buffer_access target = {b, ACCESS_WRITE};
    if (p && p->used)
        move(queue_for(target, p->used), target, offset, p->used, p->host, &p->busy);
}

void parcel_return(context *ctx, parcel *p)
{
    pinned_return(&ctx->parcels, p);
}

typedef struct device_job {
    cl_mem from, to;
    size_t from_offset, to_offset, size;
    uint32_t word;
} device_job;

static void enqueue_device_job(context *ctx, const void *payload)
{
    const device_job *job = payload;
    cl_command_queue handle = ctx->queues[QUEUE_COMPUTE].handle;
    if (job->from)
        check_opencl(ctx,
                     clEnqueueCopyBuffer(handle, job->from, job->to, job->from_offset,
                                         job->to_offset, job->size, 0, NULL, NULL),
                     "clEnqueueCopyBuffer");
    else
        check_opencl(ctx,
                     clEnqueueFillBuffer(handle, job->to, &job->word, sizeof job->word, 0,
                                         job->size, 0, NULL, NULL),
                     "clEnqueueFillBuffer");
}

void buffer_fill(buffer *b, uint32_t word)
{
    if (!b || !b->size)
        return;
    size_t count = divide_up(b->size, sizeof word);
    /* PoCL fills with one thread, which then also takes all the page faults. */
    if (b->ctx->device.traits.cpu && b->size >= FILL_KERNEL_FROM) {
        launch(program_get(b->ctx, "runtime/fill.cl", "%s", ""), "fill_words",
               grid_over(b->ctx, count), ARGS(arg_u64(count), arg_u32(word), arg_out(b)));
        return;
    }
    device_job job = {.to = b->handle, .size = count * sizeof word, .word = word};
    launch_call(b->ctx, &(call){"fill", CALL_ENQUEUES, enqueue_device_job, &job, sizeof job},
                ARGS(arg_out(b)));
}

void buffer_copy(buffer *from, size_t from_offset, buffer *to, size_t to_offset, size_t size)
{
    if (!from || !to || !size)
        return;
    device_job job = {from->handle, to->handle, from_offset, to_offset, size, 0};
    launch_call(to->ctx, &(call){"copy", CALL_ENQUEUES, enqueue_device_job, &job, sizeof job},
                ARGS(arg_buffer(from, ACCESS_READ, size), arg_buffer(to, ACCESS_WRITE, size)));
}
