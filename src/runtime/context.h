/* The context: one device, its failure state and its log. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "core/types.h"
#include "kryla/graph.h"
#include "runtime/device.h"

typedef kryla_context context;
typedef struct kryla_array buffer;

typedef enum queue_id { QUEUE_COMPUTE, QUEUE_TRANSFER, QUEUE_COUNT } queue_id;

/* An in-order queue. Its commands are numbered from 1: their positions. */
typedef struct queue {
    cl_command_queue handle;
    uint64_t issued;
    uint64_t other_done; /* the other queue is known to be past this position */
    cl_event signal;     /* completes with the command at signal_position */
    uint64_t signal_position;
} queue;

/* One int for each column; where it is not 0, steps skip that column. */
typedef struct gate {
    buffer *flags;
    uint32_t first, columns, stride; /* column c is at first + c * stride */
} gate;

enum { PROGRAM_BUCKETS = 256 };

struct kryla_context {
    int references;
    options options;
    device device;
    kryla_error error;
    kryla_status unusable; /* why it could not be opened */
    bool team_has_failed;  /* every process knows of the failure, so none communicates any more */
    kryla_statistics statistics;

    kryla_log_function log;
    void *log_user;
    int log_level;

    kryla_graph *recording; /* launches go here instead of to the device */
    gate gate;              /* of the iteration that is being recorded */
    buffer *ticket; /* the groups of a step that have finished, and the rounds that they have met */

    cl_context handle;
    queue queues[QUEUE_COUNT];
    cl_command_queue host_queue; /* the caller's, if the context was adopted */
    buffer *pool, *borrowed;
    uint64_t buffers_made;
    struct pinned *staging, *mailboxes, *parcels;
    struct program *programs[PROGRAM_BUCKETS];
    struct trace *trace;
    void (*on_close)(void); /* frees what another library keeps of the OpenCL context */
};

context *context_retain(context *ctx);
void context_release(context *ctx);

/* The first failure wins. Returns false, for `return fail(...)` in checks. */
bool fail(context *ctx, kryla_status status, const char *format, ...) PRINTF_LIKE(3, 4);

static inline bool failed(const context *ctx)
{
    return ctx->error.status != KRYLA_OK;
}

/* Returns the pending status and clears it; the message stays. */
kryla_status leave(context *ctx);

/* `return refuse(...)`: fail() and leave() in one. A NULL context gives KRYLA_BAD_ARGUMENT. */
kryla_status refuse(context *ctx, kryla_status status, const char *format, ...) PRINTF_LIKE(3, 4);
#define REFUSE_NULL(ctx) refuse(ctx, KRYLA_BAD_ARGUMENT, "%s: an argument is NULL", __func__)

/* Takes up the result of a function of the caller's, which may have made public calls. */
bool check_callback(context *ctx, int result, const char *what);

/* True for CL_SUCCESS; otherwise fails, naming `what`. */
bool check_opencl(context *ctx, cl_int code, const char *what);

/* Fails unless `type` is a type and the device has its precision. */
bool check_type(context *ctx, kryla_type type);

/* Zeroed host memory for free(), or NULL and a failure. */
void *host_alloc(context *ctx, size_t count, size_t size);

void note(context *ctx, int level, const char *format, ...) PRINTF_LIKE(3, 4);

/* Waits for all queued work. */
void context_finish(context *ctx);

#endif
