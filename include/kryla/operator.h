/* Linear operators: matrices, preconditioners and the caller's own. */
#ifndef KRYLA_OPERATOR_H
#define KRYLA_OPERATOR_H

#include "kryla/vector.h"

/** Anything that computes y = A x. Every solver takes every operator. */
typedef struct kryla_operator kryla_operator;

/** What is known of an operator, as bits. A real symmetric one has both of the first two. */
enum kryla_property {
    KRYLA_SYMMETRIC = 1,        /**< A = A^T, to rounding */
    KRYLA_HERMITIAN = 2,        /**< A = A^H, to rounding */
    KRYLA_FULL_DIAGONAL = 4,    /**< no diagonal entry is zero */
    KRYLA_DEFINITE_DIAGONAL = 8 /**< the diagonal is real and has one sign */
};

typedef struct kryla_operator_info {
    int64_t rows, cols;
    kryla_type type;
    int properties;
    const char *kind; /**< such as "matrix" or "jacobi" */
} kryla_operator_info;

/** The steps of a fused product, as bits. Only those asked for are compiled. */
enum kryla_fused_step {
    KRYLA_FUSED_SHIFT = 1,   /**< subtract gamma x */
    KRYLA_FUSED_SCALE = 2,   /**< multiply by alpha */
    KRYLA_FUSED_ADD = 4,     /**< add beta y */
    KRYLA_FUSED_CHAIN = 8,   /**< z = delta z + eta y */
    KRYLA_FUSED_DOT_YY = 16, /**< sum |y|^2 */
    KRYLA_FUSED_DOT_XY = 32, /**< sum conj(x) y */
    KRYLA_FUSED_DOT_XX = 64  /**< sum |x|^2 */
};

/** y = alpha (op(A) - gamma I) x + beta y, then z = delta z + eta y, then dots of the new y.
 *
 * A shift for each column is a `gamma` on the device. A `beta` or `delta` that is zero overwrites,
 * so the old values may be NaN. With k columns, `dots` is a vector of 3 k entries: yy at c, xy at
 * k + c and xx at 2 k + c; entries that are not asked for stay as they are.
 */
typedef struct kryla_fused {
    int steps;
    kryla_transpose transpose;
    kryla_scalar alpha, beta, gamma, delta, eta;
    kryla_vector *z, *dots;
} kryla_fused;

/** Queues y = A x, for any number of columns. x and y have one type and must not overlap.
 *
 * A real matrix takes complex vectors, and the precisions of matrix and vectors may differ.
 */
KRYLA_API kryla_status kryla_apply(kryla_operator *A, const kryla_vector *x, kryla_vector *y);

/** The fused product, in one pass for a matrix. On a refusal no output is changed. */
KRYLA_API kryla_status kryla_apply_fused(kryla_operator *A, const kryla_vector *x, kryla_vector *y,
                                         const kryla_fused *fused);

/** r = b - A x, in one pass for a matrix. */
KRYLA_API kryla_status kryla_residual(kryla_operator *A, const kryla_vector *x,
                                      const kryla_vector *b, kryla_vector *r);

/** An operator of the caller's. Set one of the two functions; each returns 0 on success.
 *
 * `on_device` makes Kryla calls that compute y from the one-column x. A solver calls it while it
 * records an iteration and replays those calls, so it must not wait for the device.
 * `on_host` gets host arrays and is called for every product.
 */
typedef struct kryla_callbacks {
    int64_t rows, cols;
    kryla_type type;
    int properties;
    int (*on_device)(void *user, const kryla_vector *x, kryla_vector *y);
    int (*on_host)(void *user, const void *x, void *y);
    void (*release)(void *user); /**< optional; called when the operator is no longer used */
    void *user;
} kryla_callbacks;

KRYLA_API kryla_status kryla_operator_from_callbacks(kryla_context *ctx,
                                                     const kryla_callbacks *callbacks,
                                                     kryla_operator **A);

KRYLA_API kryla_status kryla_operator_describe(const kryla_operator *A, kryla_operator_info *info);

KRYLA_API void kryla_operator_destroy(kryla_operator *A);

#endif
