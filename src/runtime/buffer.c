#include "kryla/array.h"
#include "runtime/runtime.h"
#include <stdlib.h>
#include <string.h>

/* Eight sizes for each doubling, so that buffers are reused and at most an eighth is waste. */
static size_t size_class(size_t size)
{
    return round_up(MAX(size, 1), MAX(floor_power_of_two(size) / 8, 256));
}

static void destroy_pooled(context *ctx, buffer **link)
{
    buffer *b = *link;
    *link = b->next_in_pool;
    clReleaseMemObject(b->handle);
    ctx->statistics.memory_pooled -= (int64_t)b->capacity;
    ctx->statistics.opencl_objects--;
    free(b);
}

/* Keeps the most recently released buffers that fit in `bytes`. */
static void pool_shrink(context *ctx, double bytes)
{
    if ((double)ctx->statistics.memory_pooled <= bytes)
        return;
    for (buffer **link = &ctx->pool; *link;) {
        if ((double)(*link)->capacity <= bytes) {
            bytes -= (double)(*link)->capacity;
            link = &(*link)->next_in_pool;
        } else {
            destroy_pooled(ctx, link);
        }
    }
}

void pool_trim(context *ctx)
{
    pool_shrink(ctx, 0);
}

static buffer *take_from_pool(context *ctx, size_t capacity)
{
    for (buffer **link = &ctx->pool; *link; link = &(*link)->next_in_pool) {
        buffer *b = *link;
        if (b->capacity == capacity) {
            *link = b->next_in_pool;
            ctx->statistics.memory_pooled -= (int64_t)capacity;
            return b;
        }
    }
    return NULL;
}

static buffer *allocate(context *ctx, size_t capacity)
{
    kryla_statistics *s = &ctx->statistics;
    double spare = ctx->device.traits.memory - (double)s->memory_in_use - (double)capacity;
    if (spare < 0) {
        fail(ctx, KRYLA_NO_MEMORY,
             "%s has %.1f MB of memory; %.1f MB are in use and %.1f MB more are needed",
             ctx->device.info.name, 1e-6 * ctx->device.traits.memory,
             1e-6 * (double)s->memory_in_use, 1e-6 * (double)capacity);
        return NULL;
    }
    pool_shrink(ctx, MIN(spare / 2, 2 * (double)s->memory_peak + 64e6));
    buffer *b = host_alloc(ctx, 1, sizeof *b);
    if (!b)
        return NULL;
    cl_int code = CL_SUCCESS;
    cl_mem handle = clCreateBuffer(ctx->handle, CL_MEM_READ_WRITE, capacity, NULL, &code);
    if (!check_opencl(ctx, code, "clCreateBuffer")) {
        pool_trim(ctx);
        free(b);
        return NULL;
    }
    *b = (buffer){.ctx = ctx, .handle = handle, .capacity = capacity};
    s->opencl_objects++;
    return b;
}

buffer *buffer_create(context *ctx, size_t count, size_t size)
{
    double wanted = (double)count * (double)size, largest = ctx->device.traits.largest_buffer;
    if (wanted > largest)
        fail(ctx, KRYLA_NO_MEMORY, "an array of %.1f MB exceeds the largest buffer of %s, %.1f MB",
             1e-6 * wanted, ctx->device.info.name, 1e-6 * largest);
    if (failed(ctx))
        return NULL;
    size_t capacity = MIN(size_class(count * size), (size_t)largest);
    buffer *b = take_from_pool(ctx, capacity);
    if (!b && !(b = allocate(ctx, capacity)))
        return NULL;
    b->size = count * size;
    b->references = 1;
    b->retired = false;
    b->id = ++ctx->buffers_made;
    kryla_statistics *s = &ctx->statistics;
    s->memory_in_use += (int64_t)capacity;
    s->memory_peak = MAX(s->memory_peak, s->memory_in_use);
    return b;
}

buffer *buffer_retain(buffer *b)
{
    if (b)
        b->references++;
    return b;
}

static void give_back(buffer *b)
{
    buffer **link = &b->ctx->borrowed;
    while (*link != b)
        link = &(*link)->next_in_pool;
    *link = b->next_in_pool;
    clReleaseMemObject(b->handle);
    b->ctx->statistics.opencl_objects--;
    free(b);
}

void buffer_release(buffer *b)
{
    if (!b || --b->references)
        return;
    if (b->is_borrowed) {
        give_back(b);
        return;
    }
    context *ctx = b->ctx;
    ctx->statistics.memory_in_use -= (int64_t)b->capacity;
    ctx->statistics.memory_pooled += (int64_t)b->capacity;
    b->next_in_pool = ctx->pool;
    ctx->pool = b;
}

buffer *arena_keep(arena *a, buffer *b)
{
    if (b && a->count == a->capacity) {
        size_t capacity = 2 * a->capacity + 16;
        buffer **grown = realloc(a->buffers, capacity * sizeof(buffer *));
        if (!grown) {
            fail(a->ctx, KRYLA_NO_MEMORY, "no host memory for a list of buffers");
            return NULL;
        }
        a->buffers = grown;
        a->capacity = capacity;
    }
    if (b)
        a->buffers[a->count++] = buffer_retain(b);
    return b;
}

buffer *arena_buffer(arena *a, size_t count, size_t size)
{
    buffer *made = buffer_create(a->ctx, count, size), *kept = arena_keep(a, made);
    buffer_release(made);
    return kept;
}

buffer *arena_zeros(arena *a, size_t count, size_t size)
{
    buffer *b = arena_buffer(a, round_up(count * size, 4), 1);
    buffer_fill(b, 0);
    return b;
}

buffer *arena_upload(arena *a, size_t count, size_t size, const void *values)
{
    buffer *b = arena_buffer(a, count, size);
    buffer_write(b, 0, count * size, values);
    return b;
}

void arena_drop(arena *a, buffer *b)
{
    for (size_t i = 0; i < a->count; i++) {
        if (a->buffers[i] == b) {
            a->buffers[i] = a->buffers[--a->count];
            buffer_release(b);
            return;
        }
    }
}

size_t arena_bytes(const arena *a)
{
    size_t bytes = 0;
    for (size_t i = 0; i < a->count; i++)
        bytes += a->buffers[i]->size;
    return bytes;
}

void arena_release(arena *a)
{
    while (a->count)
        buffer_release(a->buffers[--a->count]);
    free(a->buffers);
    *a = arena_on(a->ctx);
}

void arena_retire(arena *a)
{
    for (size_t i = 0; i < a->count; i++)
        a->buffers[i]->retired = true;
    arena_release(a);
}

kryla_status kryla_array_create(kryla_context *ctx, int64_t bytes, const void *values,
                                kryla_array **out)
{
    if (!ctx || !out)
        return REFUSE_NULL(ctx);
    *out = NULL;
    if (bytes < 0)
        return refuse(ctx, KRYLA_BAD_SIZE, "an array cannot have %lld bytes", (long long)bytes);
    buffer *b = buffer_create(ctx, (size_t)bytes, 1);
    if (values)
        buffer_write(b, 0, (size_t)bytes, values);
    if (failed(ctx)) {
        buffer_release(b);
    } else {
        *out = b;
        context_retain(ctx);
    }
    return leave(ctx);
}

void kryla_array_destroy(kryla_array *array)
{
    if (!array)
        return;
    context *ctx = array->ctx;
    buffer_release(array);
    context_release(ctx);
}
