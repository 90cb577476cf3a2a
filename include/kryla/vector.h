/* Vectors and blocks of vectors on the device. */
#ifndef KRYLA_VECTOR_H
#define KRYLA_VECTOR_H

#include "kryla/context.h"

/** `rows` values in each of `cols` columns; a plain vector has one column. */
typedef struct kryla_vector kryla_vector;

typedef enum kryla_layout { KRYLA_COLUMN_MAJOR = 0, KRYLA_ROW_MAJOR } kryla_layout;

typedef struct kryla_shape {
    int64_t rows, cols;
    int64_t leading; /**< distance between columns (rows, if row-major); 0 packs them */
    kryla_layout layout;
    kryla_type type;
} kryla_shape;

/** A coefficient: re + i im, or that times values which are on the device.
 *
 * `device` has one entry, or one for each column. With it, re = im = 0 stands for the factor 1.
 */
typedef struct kryla_scalar {
    double re, im;
    const kryla_vector *device;
} kryla_scalar;

/** A vector of `rows` values, copied from the host; zeros if `values` is NULL. */
KRYLA_API kryla_status kryla_vector_create(kryla_context *ctx, kryla_type type, int64_t rows,
                                           const void *values, kryla_vector **vector);

/** A block of vectors. `values` has the same shape, leading dimension included, or is NULL. */
KRYLA_API kryla_status kryla_vector_create_block(kryla_context *ctx, const kryla_shape *shape,
                                                 const void *values, kryla_vector **vector);

/** A window on `parent` that shares its memory and keeps that alive. */
KRYLA_API kryla_status kryla_vector_view(const kryla_vector *parent, int64_t first_row,
                                         int64_t rows, int64_t first_col, int64_t cols,
                                         kryla_vector **view);

KRYLA_API void kryla_vector_destroy(kryla_vector *vector);

KRYLA_API kryla_status kryla_vector_shape(const kryla_vector *vector, kryla_shape *shape);

/** Copies packed host values of `type`, in the vector's layout, to the device.
 *
 * They are converted to the vector's type; complex to real is refused.
 * The caller's array is free again on return.
 */
KRYLA_API kryla_status kryla_vector_write(kryla_vector *vector, kryla_type type,
                                          const void *values);

/** The reverse of kryla_vector_write(). Waits for the work that writes the vector. */
KRYLA_API kryla_status kryla_vector_read(const kryla_vector *vector, kryla_type type, void *values);

/** y = x, between any layouts and types but complex to real. */
KRYLA_API kryla_status kryla_vector_copy(const kryla_vector *x, kryla_vector *y);

#endif
