/* The interface that solvers see: anything that adds the nodes of y = A x. */
#ifndef MATRIX_OPERATOR_H
#define MATRIX_OPERATOR_H

#include "kryla/operator.h"
#include "vector/step.h"

typedef kryla_operator linop;

/* Only `kind` and one of `apply` and `fuse` are required. */
typedef struct operator_class {
    const char *kind;
    size_t size; /* of the struct, which starts with its linop */

    /* Adds the nodes of y = A x. Temporaries may be released at once: a graph keeps them. */
    void (*apply)(linop *A, const vector *x, const vector *y);

    /* Makes a step's kernel compute the product itself; may add nodes that prepare for that. */
    void (*fuse)(linop *A, step_product *product, arena *scratch);

    /* Runs all of a step on its product, in passes of its own; false if it leaves this one. */
    bool (*run_step)(linop *A, const step *s, const step_product *product, const field *fields,
                     size_t count);

    /* Whether to form the input of this product in its kernel, once for every entry read. */
    bool (*forms_cheaply)(const linop *A, size_t columns);

    /* Follows new values of what A is built on, and raises its `version` if there were any.
     * Buffers that it replaces must be retired. */
    void (*refresh)(linop *A);

    /* A^T or A^H, which A keeps. NULL and a failure if there is none. */
    linop *(*transposed)(linop *A, bool conjugated);

    /* Frees what `storage` does not hold. Gets half-built operators too. */
    void (*destroy)(linop *A);

    bool takes_blocks;   /* any columns, layout and view; else packed single columns */
    bool takes_any_type; /* vectors of any precision, and complex ones if A is real */
    bool joins_teams;
} operator_class;

struct kryla_operator {
    const operator_class *class;
    context *ctx;
    int references;
    size_t rows, cols;
    kryla_type type;
    kryla_type host_type; /* of the caller's arrays; differs with precision=single */
    int properties;
    uint64_t version; /* rises with every change of values */
    options options;  /* the defaults of its solvers */
    arena storage;
    const vector *diagonal; /* set if A is that diagonal matrix, which solvers then fuse */
    const kryla_team *team; /* set if other processes hold the rest of the rows */
    kryla_team own_team;    /* what that points to */
    double compile_seconds, upload_seconds, setup_seconds; /* not yet in any report */
};

/* Zeroed beyond the linop, with one reference. NULL after a failure. */
void *operator_create(context *ctx, const operator_class *class, kryla_type type, size_t rows,
                      size_t cols);

/* Takes the caller's word for its properties. */
void operator_declare(linop *A, int properties);

/* Both accept NULL. */
linop *operator_retain(linop *A);
void operator_release(linop *A);

/* Ends a constructor: A, or after a failure NULL with A released. */
linop *operator_or_null(linop *A);

/* Ends a public constructor. */
kryla_status operator_publish(context *ctx, linop *A, kryla_operator **out);

/* Accepts NULL. It runs at once, even while a graph is being recorded. */
void operator_refresh(linop *A);

/* The graph being recorded keeps A alive, and refreshes it before each of the caller's runs. */
void operator_hold(linop *A);

/* y = A x for any vectors of one type, converting and looping over columns if A needs that. */
void operator_apply(linop *A, const vector *x, const vector *y);

/* Runs a step that reads s->product = A x, in one kernel where A allows it. */
void operator_step(linop *A, const vector *x, const step *s, const field *fields, size_t count);

/* Whether such a step, if it forms x, does so in the kernel of the product. */
bool operator_forms_cheaply(const linop *A, size_t columns);

/* kryla_apply_fused() and kryla_residual() without their checks. */
void operator_fused(linop *A, const vector *x, const vector *y, const kryla_fused *fused);
void operator_residual(linop *A, const vector *x, const vector *b, const vector *r);

/* Fails unless x and y suit y = A x. */
bool check_product(const linop *A, const vector *x, const char *x_name, const vector *y,
                   const char *y_name);

/* Divides the time of a piece of set-up among an operator's counters. */
typedef struct stopwatch {
    double start, compile, upload;
} stopwatch;

stopwatch stopwatch_start(const context *ctx);

/* Adds the time since the start to the three, which together get all of it. */
void stopwatch_stop(const context *ctx, stopwatch w, double *compile, double *upload, double *rest);

#endif
