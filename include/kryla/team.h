/* Solving one system with several processes, each of which holds some of its rows.
 *
 * Kryla does not communicate. One function of the caller's exchanges what a product needs, and
 * another adds up partial sums. The PETSc plug-in is built on these two. */
#ifndef KRYLA_TEAM_H
#define KRYLA_TEAM_H

#include "kryla/matrix.h"

/** A host function that turns the values of `in` into those of `out`, and returns 0 on success. */
typedef struct kryla_host_call {
    int (*function)(void *user, const void *in, void *out);
    void *user; /**< must outlive every recording of the call */
    const kryla_vector *in;
    kryla_vector *out;
    kryla_type type;   /**< of the function's arrays, which are packed */
    const char *label; /**< in traces and drawings; may be NULL */
} kryla_host_call;

/** Runs or records a host call.
 *
 * In a recording, the function starts once `in` is written, while the device goes on with what was
 * recorded in between. Other processes may be waiting for it, so a run that has begun still calls
 * it after a failure, with zeros.
 */
KRYLA_API kryla_status kryla_host_run(kryla_context *ctx, const kryla_host_call *call);

/** How one process's rows reach into those of the others. Rows count from 0 on each process. */
typedef struct kryla_halo {
    int64_t sent_count;
    const int32_t *sent_rows;     /**< the entries of x that other processes need */
    kryla_matrix *boundary;       /**< multiplies the ghosts; NULL if there are none */
    const int32_t *boundary_rows; /**< the row of y for each of its rows, in ascending order */
    /** Sends those entries, and fills in the ghosts: one entry for each column of `boundary`. It
     * runs as a host call, once for each column of a product, on every process. */
    int (*exchange)(void *user, const void *sent, void *ghosts);
    void *user;      /**< must outlive the operator */
    kryla_type type; /**< of both arrays; complex exactly if the vectors are */
    int properties;  /**< of the matrix of all processes, as in kryla_callbacks */
} kryla_halo;

/** The operator y = `interior` x, with `boundary` times the ghosts added to the boundary rows.
 *
 * It copies the two lists of rows, and follows new values of the two matrices. On a GPU a solver
 * fuses its steps with the product, and works on the other rows during the exchange.
 */
KRYLA_API kryla_status kryla_operator_from_halo(kryla_matrix *interior, const kryla_halo *halo,
                                                kryla_operator **out);

typedef struct kryla_team {
    /** Replaces each value by its sum over all processes, which must get the same bits. Returns 0
     * on success. */
    int (*sum)(void *user, double *values, int count);
    void *user;
    int64_t rows; /**< of the whole system */
} kryla_team;

/** Makes A, from a halo or from callbacks, one process's rows of a larger one. It may have none.
 *
 * Every process then calls kryla_solve() together, for one right-hand side, and gets the same
 * report. If one fails, so do the others, with KRYLA_TEAM_FAILED.
 *
 * These must be the same on every process: the options, the maker of the device, the properties of
 * A, which stand for the preconditioner's too, the kind of preconditioner, and what the monitor
 * returns. A monitor may communicate only with the option `lookahead=0`.
 */
KRYLA_API kryla_status kryla_operator_set_team(kryla_operator *A, const kryla_team *team);

#endif
