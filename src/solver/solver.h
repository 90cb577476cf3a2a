/* A solver: a plan of attempts, and the set-up of the one in use. */
#ifndef SOLVER_SOLVER_H
#define SOLVER_SOLVER_H

#include "solver/refine.h"

struct kryla_solver {
    context *ctx;
    linop *A, *given; /* `given` is the caller's preconditioner, if any */
    options options;
    kryla_monitor monitor;
    void *monitor_user;

    plan plan;
    int planned_for;    /* A's properties */
    size_t current;     /* later solves start with the attempt that worked, for a while */
    bool restarts_plan; /* none did */
    struct {
        size_t age, lifetime; /* of a fallback, in solves; new values count as several */
        uint64_t version;     /* of A at the latest solve */
    } fallback;
    linop *M;
    int precond; /* the kind of M; auto while there is none */
    krylov krylov;

    const refinement *running;
    char skipped[sizeof(kryla_report){0}.attempts]; /* lines for the next report on attempts that
                                                       could not be set up */
    char refusal[256]; /* why the last attempt of this solve could not be set up, if so */
    double compile_seconds, upload_seconds, setup_seconds; /* not yet in any report */
};

/* Sets up the current attempt, or else the first after it that can be. With `model`, for vectors
 * like it; else only its preconditioner. */
void solver_prepare(kryla_solver *s, const vector *model);

/* Follows new values of the operators. */
void solver_refresh(kryla_solver *s);

/* Chooses the attempt that a solve starts with. */
void solver_begin(kryla_solver *s);

/* Appends a line to a report's `attempts` or to `skipped`. The oldest lines give way to a mark. */
void attempts_append(char *lines, const char *format, ...) PRINTF_LIKE(2, 3);

void solver_select(kryla_solver *s, size_t attempt);

#endif
