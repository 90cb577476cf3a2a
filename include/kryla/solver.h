/* Solving A x = b. */
#ifndef KRYLA_SOLVER_H
#define KRYLA_SOLVER_H

#include "kryla/matrix.h"

typedef struct kryla_solver kryla_solver;

/** Why a solve ended. */
typedef enum kryla_reason {
    KRYLA_REASON_NONE = 0, /**< it did not run to an end; see the status */
    KRYLA_REASON_CONVERGED,
    KRYLA_REASON_MAXIT,
    KRYLA_REASON_BREAKDOWN, /**< the method divided by zero or met NaN */
    KRYLA_REASON_STAGNATED, /**< the residual stopped falling */
    KRYLA_REASON_STOPPED    /**< by the monitor */
} kryla_reason;

/** With many right-hand sides, `iterations` and `residual` are the largest over the columns. */
typedef struct kryla_report {
    int converged; /**< the recomputed residual meets the tolerance */
    kryla_reason reason;
    int64_t iterations; /**< of all attempts */
    double residual;    /**< |b - A x| / |b| in the 2-norm, recomputed from the x returned */
    char solver[16], precond[16], format[16]; /**< of the last attempt */
    char attempts[1024]; /**< a line for each method tried: what, why, and how it ended */
    /** Seconds. The first solve also counts those of making the matrix and the solver. */
    double compile_seconds, upload_seconds, setup_seconds, solve_seconds;
} kryla_report;

/** Called for every iteration with the method's own estimate of |b - A x| / |b|.
 *
 * A result other than 0 stops the solve. The device runs ahead of the calls, so a few more
 * iterations may be done, unless the option `lookahead` is 0. The option `interval` makes the
 * calls rarer.
 */
typedef int (*kryla_monitor)(void *user, int64_t iteration, double residual);

/** Chooses a method for the square operator A and sets up its preconditioner.
 *
 * The solver keeps A alive and follows its updates.
 *
 * @retval KRYLA_ZERO_PIVOT the preconditioner that was asked for does not exist for A.
 */
KRYLA_API kryla_status kryla_solver_create(kryla_operator *A, const char *options,
                                           kryla_solver **solver);

/** The same with the caller's preconditioner M, an operator that approximates the inverse of A. */
KRYLA_API kryla_status kryla_solver_create_with(kryla_operator *A, kryla_operator *M,
                                                const char *options, kryla_solver **solver);

/** The preconditioner that the option `precond` names, as an operator. It follows A's updates. */
KRYLA_API kryla_status kryla_precond_create(kryla_matrix *A, const char *options,
                                            kryla_operator **M);

/** Changes options for later solves. The set-up is kept if only tol, atol, maxit, guess,
 * lookahead or interval change. */
KRYLA_API kryla_status kryla_solver_set_options(kryla_solver *solver, const char *options);

KRYLA_API kryla_status kryla_solver_set_monitor(kryla_solver *solver, kryla_monitor monitor,
                                                void *user);

/** Solves for every column of b, and waits. x is read only with the option `guess=x`.
 *
 * b and x have one type, which may be complex when A is real. `report` may be NULL.
 *
 * @retval KRYLA_NOT_CONVERGED the report gives the reason and the residual of x. That is the
 *         last iterate if maxit or the monitor ended the solve, and else the best one checked.
 * @retval KRYLA_NOT_FINITE b or the guess holds NaN or infinity; x is unchanged.
 */
KRYLA_API kryla_status kryla_solve(kryla_solver *solver, const kryla_vector *b, kryla_vector *x,
                                   kryla_report *report);

/** kryla_solve() for one host vector, of the type that A was given in. */
KRYLA_API kryla_status kryla_solve_host(kryla_solver *solver, const void *b, void *x,
                                        kryla_report *report);

/** kryla_solve() for packed host blocks of any type, whose shape it checks. */
KRYLA_API kryla_status kryla_solve_host_block(kryla_solver *solver, const kryla_shape *shape,
                                              const void *b, void *x, kryla_report *report);

/** Inside a monitor with `lookahead=0`, for one right-hand side: the iterate so far. */
KRYLA_API kryla_status kryla_solver_get_iterate(kryla_solver *solver, kryla_vector *x);

/** Draws the iteration of the latest solve as a Graphviz DOT file. */
KRYLA_API kryla_status kryla_solver_write_graph(kryla_solver *solver, const char *path);

/** A short fixed name, such as "converged" or "maxit". */
KRYLA_API const char *kryla_reason_name(kryla_reason reason);

KRYLA_API void kryla_solver_destroy(kryla_solver *solver);

#endif
