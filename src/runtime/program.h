/* Programs: sources from cl/, specialised by macros, built when first needed and then kept. */
#ifndef RUNTIME_PROGRAM_H
#define RUNTIME_PROGRAM_H

#include "runtime/cache.h"
#include "runtime/context.h"
#include "runtime/macros.h"

enum { MACROS_SIZE = 1536, LABEL_SIZE = 48, MAX_ARGUMENTS = 80 };

typedef struct program {
    context *ctx;
    cl_program handle;
    digest key;
    size_t group_size; /* GROUP_SIZE of this build */
    struct shared_kernel *kernels;
    struct program *next;
} program;

/* The prelude, then `files`, built with the device's traits and macros such as "-DSCALAR=f64". */
program *program_get(context *ctx, const char *files, const char *macro_format, ...)
    PRINTF_LIKE(3, 4);

/* The same with `extra` source text after the files. */
program *program_with_text(context *ctx, const char *files, const char *extra, const char *macros);

/* A build that is looked up at every launch. */
typedef struct variant {
    const char *files[4]; /* lists of names, or NULL */
    macro_list macros;
    size_t group_size;
    size_t registers; /* the most for a work-item on NVIDIA GPUs; 0 leaves it to the compiler */
} variant;

program *program_of(context *ctx, const variant *v);

/* What an argument was last set to: a value, or a buffer's id. */
typedef struct binding {
    uint64_t words[2];
    size_t bytes; /* 0 if unknown */
} binding;

/* The kernel object that launches share. */
typedef struct shared_kernel {
    cl_kernel handle;
    binding bound[MAX_ARGUMENTS];
    struct shared_kernel *next;
    char name[];
} shared_kernel;

/* NULL after a failure. */
shared_kernel *program_kernel(program *p, const char *name);

/* A kernel object of one's own, to bind arguments to for good. */
cl_kernel kernel_create(program *p, const char *name);
void kernel_release(context *ctx, cl_kernel kernel);

typedef struct kernel_limits {
    size_t parameters, largest_group;
    size_t required_group; /* 0 if the kernel takes any */
} kernel_limits;

kernel_limits kernel_limits_of(program *p, const char *name);

void programs_destroy(context *ctx);

#endif
