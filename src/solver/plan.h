/* Which methods a solver tries, in order. The plan follows from the operators and the options. */
#ifndef SOLVER_PLAN_H
#define SOLVER_PLAN_H

#include "matrix/operator.h"

typedef struct attempt {
    int solver, precond; /* neither is auto */
    size_t restart;
    size_t patience; /* iterations allowed without progress before moving on; 0 for any number */
    const char *why;
} attempt;

enum { MAX_ATTEMPTS = 16 };

typedef struct plan {
    attempt attempts[MAX_ATTEMPTS];
    size_t count;
    size_t patience; /* the usual one; a `maxit` below it is a budget, and ends the plan */
} plan;

/* `given` is the caller's preconditioner, or NULL. With one, `precond` is not used. */
plan plan_attempts(const linop *A, const linop *given, const options *o);

/* Whether the method works only on a Hermitian or a symmetric matrix. */
bool needs_symmetry(int solver);

#endif
