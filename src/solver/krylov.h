/* A Krylov method bound to its operators: work vectors, scalars on the device, recorded graphs.
 *
 * A run solves A d = r from d = 0 for each column, and may spoil r. */
#ifndef SOLVER_KRYLOV_H
#define SOLVER_KRYLOV_H

#include "matrix/operator.h"

enum { MAX_RIGHT_SIDES = 32, HISTORY = 256 };

/* These two are as in cl/solver/state.cl. */
typedef enum outcome { RUNNING, REACHED, LIMITED, BROKE_DOWN, STALLED, CYCLE_ENDED } outcome;

typedef struct progress {
    int32_t outcome;
    uint32_t steps, limit, patience, since_best, must_be_definite;
    float residual, target, best;
    int32_t exponent;
    uint32_t rounds, stage;
} progress;

typedef struct krylov {
    context *ctx;
    linop *A, *M;
    int method; /* a SOLVER_ */
    size_t restart;
    uint64_t A_version, M_version; /* when the graphs were recorded */
    arena storage;
    vector r, d;

    const char *files;
    size_t scalars, state_size;
    buffer *states, *history;
    bool backward;
    bool repeats;       /* a turn takes up to `rounds` iterations, and may take fewer */
    graph *start, *end; /* either may be NULL */
    graph *turns[2];    /* iterations alternate between these if there are two */
} krylov;

/* Borrows A and M. */
void krylov_create(krylov *k, linop *A, linop *M, int method, size_t restart, const vector *model);
void krylov_destroy(krylov *k);

/* It still fits these vectors and the present values of its operators. */
bool krylov_suits(const krylov *k, const vector *model);

/* Gets the residual of each column, in the run's own scale, after every step; true stops the run.
 */
typedef struct watcher {
    bool (*function)(void *user, size_t step, const double *residuals);
    void *user;
} watcher;

/* Hands one progress for each column to the device, with all scalars zero. */
void krylov_reset(krylov *k, progress *columns, int lookahead);

/* Iterates until every column has an outcome, and updates `columns`. False if the watcher stopped
 * it. `lookahead` is the option. */
bool krylov_run(krylov *k, progress *columns, int lookahead, watcher watch);

/* For the methods. */

void cg_record(krylov *k);
void minres_record(krylov *k);
void bicgstab_record(krylov *k);
void gmres_record(krylov *k);

/* Call first: the method's source, and how many SCALARS it names. */
void krylov_declare(krylov *k, const char *files, size_t scalars);

vector krylov_vector(krylov *k);

/* Starts recording behind the gate. */
void krylov_begin(krylov *k);

/* A step of the method's source with `name` defined. Its fields start with SOLVER_FIELDS(k). */
step krylov_step(const krylov *k, const char *label, const char *name, size_t sums);

/* The same for one stage of cl/solver/stages.cl. */
step krylov_stage(const krylov *k, const char *label, const char *name, size_t sums);

/* Whether the system is so small that a launch should hold many iterations, and can. */
bool krylov_may_repeat(const krylov *k);

/* Then this step, a product, is the whole turn. */
step krylov_all_stages(krylov *k, const char *label, size_t sums);

/* M is an operator that runs between steps, not a diagonal that they apply themselves. */
static inline bool krylov_is_general(const krylov *k)
{
    return k->M && !k->M->diagonal;
}

field krylov_inverse_field(const krylov *k, bool is_read);

#define SOLVER_FIELDS(k, reads_inverse)                      \
    field_of(arg_buffer((k)->states, ACCESS_UPDATE, 0)),     \
        field_of(arg_buffer((k)->history, ACCESS_WRITE, 0)), \
        krylov_inverse_field(k, reads_inverse)

/* Adds a step, which with an `input` is a product with A. Steps go forward and backward in turn,
 * so that each starts on the rows that the one before left in the cache. */
void krylov_add(krylov *k, step *s, const vector *input, const field *fields, size_t count);

#endif
