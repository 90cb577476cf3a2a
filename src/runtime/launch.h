/* Adding nodes. Each declares what it reads and writes, and runs at once unless the context is
 * recording a graph. */
#ifndef RUNTIME_LAUNCH_H
#define RUNTIME_LAUNCH_H

#include "runtime/buffer.h"
#include "runtime/program.h"

typedef enum access_mode { ACCESS_READ = 1, ACCESS_WRITE, ACCESS_UPDATE } access_mode;

typedef struct buffer_access {
    buffer *buffer;
    access_mode mode;
} buffer_access;

/* A kernel argument: a buffer, which may be NULL, or a value of up to 16 bytes. */
typedef struct argument {
    buffer *buffer;
    access_mode mode; /* 0 for a value */
    size_t bytes;     /* of the value, or those of the buffer that are touched */
    union {
        uint32_t u32[4];
        uint64_t u64;
        double f64[2];
        float f32[2];
    } value;
} argument;

/* The last two parameters of the launch functions. */
#define ARGS(...) (const argument[]){__VA_ARGS__}, COUNT(((const argument[]){__VA_ARGS__}))

static inline argument arg_buffer(buffer *b, access_mode mode, size_t bytes)
{
    return (argument){.buffer = b, .mode = mode, .bytes = bytes};
}

static inline argument arg_in(buffer *b)
{
    return arg_buffer(b, ACCESS_READ, buffer_size(b));
}

static inline argument arg_out(buffer *b)
{
    return arg_buffer(b, ACCESS_WRITE, buffer_size(b));
}

static inline argument arg_inout(buffer *b)
{
    return arg_buffer(b, ACCESS_UPDATE, buffer_size(b));
}

/* For a `uint` or an `int`. */
static inline argument arg_u32(size_t value)
{
    return (argument){.bytes = 4, .value.u32 = {(uint32_t)value}};
}

static inline argument arg_u64(uint64_t value)
{
    return (argument){.bytes = 8, .value.u64 = value};
}

static inline argument arg_scalar(kryla_type type, kryla_complex value)
{
    argument a = {.bytes = type_size(type)};
    value_store(type, &a.value, 0, value);
    return a;
}

/* For a `real` of the precision of `type`. */
static inline argument arg_real(kryla_type type, double value)
{
    return arg_scalar(type_real(type), (kryla_complex){value, 0});
}

/* For a `uint2`: where a gate's first flag is, and the distance between columns. */
static inline argument arg_gate_view(gate g)
{
    return (argument){.bytes = 8, .value.u32 = {g.first, g.columns > 1 ? g.stride : 0}};
}

/* For a kernel that is no step: the flags of the gate, and an index. The columns of a gate are
 * those of a solve, so only a single one speaks for such a kernel. */
#define GATE_ARGUMENTS(ctx)                                                          \
    arg_buffer((ctx)->gate.columns == 1 ? (ctx)->gate.flags : NULL, ACCESS_READ, 0), \
        arg_u32((ctx)->gate.first)

/* The work-groups of a launch. No groups means no launch. */
typedef struct grid {
    size_t groups;
    size_t group_size; /* 0 for the program's GROUP_SIZE */
    const char *label; /* in traces; NULL for the kernel's name */
} grid;

/* For a kernel that loops over `items` with FOR_EACH. */
grid grid_over(const context *ctx, size_t items);

/* The same with few enough groups that each can leave a partial result. */
grid grid_reducing(const context *ctx, size_t items);

/* For a CPU whose groups each need a table of `size` entries: so few groups that the tables have
 * at most two entries for three items, but at least one group. */
grid grid_with_tables(const context *ctx, size_t items, size_t size);

static inline grid grid_of(size_t groups)
{
    return (grid){.groups = groups};
}

void launch(program *p, const char *kernel, grid g, const argument *arguments, size_t count);

/* The same, for a kernel whose arguments come from two places. */
void launch_joined(program *p, const char *kernel, grid g, const argument *first,
                   size_t first_count, const argument *rest, size_t rest_count);

typedef enum call_kind {
    CALL_ENQUEUES,  /* puts commands of its own on the compute queue */
    CALL_ON_HOST,   /* makes runtime calls, and may wait for the device */
    CALL_COLLECTIVE /* the same; other processes wait for it, so it runs after a failure too */
} call_kind;

/* A node that is a host function. A graph keeps a copy of the payload. */
typedef struct call {
    const char *label;
    call_kind kind;
    void (*function)(context *ctx, const void *payload);
    const void *payload;
    size_t payload_size;
} call;

/* `arguments` are the buffers that the function touches. */
void launch_call(context *ctx, const call *c, const argument *arguments, size_t count);

#endif
