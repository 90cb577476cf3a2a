/* The operations of kryla/algebra.h without their checks. Layouts may differ here, and all of them
 * obey the gate. */
#ifndef VECTOR_ALGEBRA_H
#define VECTOR_ALGEBRA_H

#include "kryla/algebra.h"
#include "vector/step.h"

/* As in vector_combine(TERMS(term_of(a, &x), term_of(scalar_of(1), &y)), &y). */
#define TERMS(...) (const kryla_term[]){__VA_ARGS__}, COUNT(((const kryla_term[]){__VA_ARGS__}))

static inline kryla_scalar scalar_of(double a)
{
    return (kryla_scalar){.re = a};
}

static inline bool scalar_is_zero(kryla_scalar a)
{
    return !a.device && a.re == 0 && a.im == 0;
}

static inline kryla_term term_of(kryla_scalar a, const vector *x)
{
    return (kryla_term){.a = a, .x = x};
}

void vector_combine(const kryla_term *terms, size_t count, const vector *y);
void vector_axpby(kryla_scalar a, const vector *x, kryla_scalar b, const vector *y);

/* `result` is a row or a column of the vectors' type, with an entry for each of their columns. */
void vector_combine_reduce(const kryla_term *terms, size_t count, const vector *y,
                           kryla_reduction kind, const vector *w, const vector *result);

/* The 2-norms of columns whose rows a team shares. */
void vector_norm(const kryla_team *team, const vector *x, const vector *result);

/* Waits for the results. */
void vector_reduce_to_host(kryla_reduction kind, const vector *x, const vector *y,
                           kryla_complex *results);

void vector_merge(kryla_merge op, const vector *x, const vector *y);

/* y[i block + k] = op(y[i block + k], x[index[i] block + k]), for uint indices. */
void vector_gather(kryla_merge op, buffer *index, size_t block, const vector *x, const vector *y);

/* y[index[i]] = op(y[index[i]], x[i]). `repeats` is group_by() of the indices, or NULL if they are
 * distinct. */
void vector_scatter(kryla_merge op, buffer *index, const grouping *repeats, const vector *x,
                    const vector *y);

void restrict_pressure(size_t block, const vector *weights, const vector *fine,
                       const vector *pressure);
void correct_pressure(size_t block, size_t position, const vector *pressure, const vector *fine);

/* A single column, repeated. */
static inline vector vector_repeated(const vector *v, size_t columns)
{
    vector wide = *v;
    wide.column_step = v->columns == 1 ? 0 : v->column_step;
    wide.columns = columns;
    return wide;
}

#endif
