/* A few eigenpairs of A x = lambda B x, by the block Davidson method. */
#ifndef KRYLA_EIGEN_H
#define KRYLA_EIGEN_H

#include "kryla/solver.h"

typedef enum kryla_spectrum { KRYLA_LOWEST = 0, KRYLA_HIGHEST, KRYLA_NEAREST } kryla_spectrum;

/** A and B are both Hermitian, with B positive definite, or both complex symmetric.
 *
 * Their properties tell which. Complex symmetric eigenvalues are ordered by their real parts.
 * Only A is required. The type of the vectors is that of A, or complex if any operator is.
 */
typedef struct kryla_eigenproblem {
    kryla_operator *A, *B;
    /** Approximates a multiple of the inverse of A - sigma B, for a sigma near the wanted values.
     * KRYLA_NEAREST needs a good one. */
    kryla_operator *preconditioner;
    /** A multiple of the projector on a subspace that A and B keep, such as that of a symmetry.
     * It is the last thing applied to each vector before A and B see it. */
    kryla_operator *projector;
    /** Any number of columns. Fixed pseudo-random ones make up for too few. */
    const kryla_vector *start;
    int count; /**< eigenpairs wanted; 0 for 1 */
    kryla_spectrum which;
    kryla_complex target; /**< of KRYLA_NEAREST */
    /** A pair has converged when |A x - lambda B x| <= max(tol |lambda| |B x|, atol), or is at the
     * level of rounding. If both are 0, tol is 1e-8, or 1e-4 in single precision. */
    double tol, atol;
    int maxit; /**< 0 for 1000 */
    int basis; /**< most vectors kept before a restart; 0 to have it chosen */
    /** Optional. It gets the largest residual before each iteration, and may stop the solve. */
    kryla_monitor monitor;
    void *user;
} kryla_eigenproblem;

typedef struct kryla_eigen_report {
    int converged_count;
    int iterations;
    int64_t products; /**< of A with one vector */
    double residual;  /**< the largest |A x - lambda B x| */
    double seconds;
} kryla_eigen_report;

/** Finds `count` eigenvalues, the most wanted first, and waits.
 *
 * `vectors` has `count` columns and gets x with x^H B x = 1, or x^T B x = 1 for a complex symmetric
 * pair. It and `report` may be NULL.
 *
 * @retval KRYLA_NOT_CONVERGED the results are the best ones found.
 */
KRYLA_API kryla_status kryla_eigen_solve(const kryla_eigenproblem *problem, kryla_complex *values,
                                         kryla_vector *vectors, kryla_eigen_report *report);

#endif
