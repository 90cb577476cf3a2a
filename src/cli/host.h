/* Arrays on the host: moving them to and from the device, and plain loops that check results.
 * All of them hold KRYLA_F64 or KRYLA_C128 values, and are released with free(array.values). */
#ifndef CLI_HOST_H
#define CLI_HOST_H

#include "report.h"
#include <complex.h>

bool is_complex(kryla_type type);
bool is_single(kryla_type type);

/* The complex type of the same precision. */
kryla_type as_complex(kryla_type type);

kryla_dense host_zeros(kryla_type type, int64_t rows, int64_t columns);
kryla_dense host_ones(int64_t rows);

/* Seeded values with parts in (-1, 1), exact in single precision. */
kryla_dense host_random(kryla_type type, int64_t rows, int64_t columns);

/* A new column-major device vector of `type` with the values of `array`. */
kryla_status host_to_device(kryla_context *ctx, const kryla_dense *array, kryla_type type,
                            kryla_vector **vector);

/* The values of a device vector, in its layout. */
kryla_status host_from_device(const kryla_vector *vector, kryla_dense *array);

/* Value `index`, in the order of memory. */
static inline double complex host_entry(const kryla_dense *array, int64_t index)
{
    return array->type == KRYLA_C128 ? ((const double complex *)array->values)[index]
                                     : ((const double *)array->values)[index];
}

/* The 2-norm of one column, without overflow or underflow on the way. */
double host_norm(const kryla_dense *array, int64_t column);

/* Sorts the values. */
double host_median(double *values, int count);

/* |y - A x| / |y| over all columns. x and y have one layout, and are complex if A is. */
double host_mismatch(const kryla_sparse *A, const kryla_dense *x, const kryla_dense *y,
                     kryla_layout layout);

/* |(C - A B) v| / |C v| for a random v, over square matrices that stand side by side. */
double host_batch_mismatch(const kryla_dense *A, const kryla_dense *B, const kryla_dense *C);

/* |x - want| / |want|. */
double host_distance(const kryla_dense *x, const kryla_dense *want);

/* L U x for the ILU0 factors of A, which are also those of IC0 and of any blocks that tile A. */
kryla_dense host_ilu0_product(const kryla_sparse *A, const kryla_dense *x);

#endif
