/* Vector algebra: combinations, entrywise functions, reductions and indexed operations.
 *
 * The vectors of one call have the same size, type and layout, and blocks are treated column by
 * column. An input may be the very same vector as the output, but may not overlap it in part.
 * Calls return once the work is queued, and can be recorded, unless a result goes to the host.
 * On a refusal no output is changed. */
#ifndef KRYLA_ALGEBRA_H
#define KRYLA_ALGEBRA_H

#include "kryla/vector.h"

/** a x[i] times[i]. A vector that is NULL stands for ones; `times` may have a single column.
 *
 * A term whose `a` is zero counts as zero, even if its vectors hold NaN.
 */
typedef struct kryla_term {
    kryla_scalar a;
    const kryla_vector *x, *times;
} kryla_term;

enum { KRYLA_MAX_TERMS = 4 };

/** y = the sum of up to KRYLA_MAX_TERMS terms, in one pass. */
KRYLA_API kryla_status kryla_vector_combine(const kryla_term *terms, int count, kryla_vector *y);

/** y = a x + b y. With b = 0 the old y may hold NaN. */
KRYLA_API kryla_status kryla_vector_axpby(kryla_scalar a, const kryla_vector *x, kryla_scalar b,
                                          kryla_vector *y);

typedef enum kryla_function {
    KRYLA_CONJUGATE = 0,
    KRYLA_REAL_PART,
    KRYLA_IMAGINARY_PART,
    KRYLA_MODULUS,
    KRYLA_SQUARED_MODULUS,
    KRYLA_RECIPROCAL
} kryla_function;

/** y[i] = f(x[i]). If f has real values, y may be real, in the precision of x. */
KRYLA_API kryla_status kryla_vector_map(kryla_function f, const kryla_vector *x, kryla_vector *y);

/** Sums run in a fixed order. Norms are NaN if an entry is, and overflow only if their value does.
 */
typedef enum kryla_reduction {
    KRYLA_DOT = 0,          /**< sum conj(x) y */
    KRYLA_DOT_UNCONJUGATED, /**< sum x y */
    KRYLA_SUM,              /**< sum x */
    KRYLA_NORM_1,           /**< sum |x| */
    KRYLA_NORM_2,           /**< sqrt(sum |x|^2) */
    KRYLA_NORM_MAX          /**< max |x| */
} kryla_reduction;

/** One result for each column; y is NULL except in a dot.
 *
 * Results go to `on_host`, which waits for them, to `on_device`, or to both. `on_device` is a row
 * or a column of the type of x, and so can serve as a kryla_scalar.
 */
KRYLA_API kryla_status kryla_vector_reduce(kryla_reduction kind, const kryla_vector *x,
                                           const kryla_vector *y, kryla_complex *on_host,
                                           kryla_vector *on_device);

/** kryla_vector_combine() and a reduction of the new y, in one pass.
 *
 * The dots are sum conj(w) y and sum w y, where w may be y. For the other kinds w is NULL.
 */
KRYLA_API kryla_status kryla_vector_combine_reduce(const kryla_term *terms, int count,
                                                   kryla_vector *y, kryla_reduction kind,
                                                   const kryla_vector *w, kryla_complex *on_host,
                                                   kryla_vector *on_device);

/** How a value x joins an entry y. Max and min pass a NaN on, and refuse complex vectors. */
typedef enum kryla_merge {
    KRYLA_MERGE_SET = 0,  /**< x; the old y is not read */
    KRYLA_MERGE_ADD,      /**< y + x */
    KRYLA_MERGE_SUBTRACT, /**< y - x */
    KRYLA_MERGE_MULTIPLY, /**< y x */
    KRYLA_MERGE_DIVIDE,   /**< y / x */
    KRYLA_MERGE_MAX,
    KRYLA_MERGE_MIN
} kryla_merge;

/** y[i] = op(y[i], x[i]) */
KRYLA_API kryla_status kryla_vector_merge(kryla_merge op, const kryla_vector *x, kryla_vector *y);

/** A list of rows on the device. It may have repeats. */
typedef struct kryla_indices kryla_indices;

/** Checks and copies `count` indices into vectors of `range` rows; `base` is 0 or 1.
 *
 * @retval KRYLA_BAD_ARGUMENT an index is out of range; the message names it.
 */
KRYLA_API kryla_status kryla_indices_create(kryla_context *ctx, kryla_index_type type,
                                            int64_t count, const void *indices, int base,
                                            int64_t range, kryla_indices **p);

KRYLA_API void kryla_indices_destroy(kryla_indices *p);

/** y[i] = op(y[i], x[p[i]]). x and y must not overlap. */
KRYLA_API kryla_status kryla_vector_gather(kryla_merge op, kryla_indices *p, const kryla_vector *x,
                                           kryla_vector *y);

/** y[p[i]] = op(y[p[i]], x[i]), as a loop over rising i would do it, repeats included.
 *
 * x and y must not overlap. The first scatter through `p` sorts it, and waits for that.
 */
KRYLA_API kryla_status kryla_vector_scatter(kryla_merge op, kryla_indices *p, const kryla_vector *x,
                                            kryla_vector *y);

/** pressure[b] = sum over k < block of weights[b block + k] fine[b block + k].
 *
 * `weights` may have a single column.
 */
KRYLA_API kryla_status kryla_vector_restrict_pressure(int block, const kryla_vector *weights,
                                                      const kryla_vector *fine,
                                                      kryla_vector *pressure);

/** fine[b block + position] += pressure[b], where 0 <= position < block. */
KRYLA_API kryla_status kryla_vector_correct_pressure(int block, int position,
                                                     const kryla_vector *pressure,
                                                     kryla_vector *fine);

/** fine[i block + k] += coarse[aggregates[i] block + k] for k < block. */
KRYLA_API kryla_status kryla_vector_prolong(int block, kryla_indices *aggregates,
                                            const kryla_vector *coarse, kryla_vector *fine);

#endif
