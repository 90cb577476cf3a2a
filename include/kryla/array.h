/* Untyped device memory. */
#ifndef KRYLA_ARRAY_H
#define KRYLA_ARRAY_H

#include "kryla/vector.h"

/** For CSR arrays that are already on the device, and for the arguments of kernels. */
typedef struct kryla_array kryla_array;

/** `bytes` bytes of device memory, copied from `values` unless that is NULL. */
KRYLA_API kryla_status kryla_array_create(kryla_context *ctx, int64_t bytes, const void *values,
                                          kryla_array **array);

KRYLA_API void kryla_array_destroy(kryla_array *array);

/** Copy `bytes` bytes at `offset` to or from the host. Neither can be recorded. */
KRYLA_API kryla_status kryla_array_write(kryla_array *array, int64_t offset, int64_t bytes,
                                         const void *values);
KRYLA_API kryla_status kryla_array_read(const kryla_array *array, int64_t offset, int64_t bytes,
                                        void *values);

/** A vector on the memory of `array`, from its start. It keeps that memory alive. */
KRYLA_API kryla_status kryla_vector_on_array(kryla_array *array, const kryla_shape *shape,
                                             kryla_vector **vector);

#endif
