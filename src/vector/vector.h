/* Vectors inside the library. */
#ifndef VECTOR_VECTOR_H
#define VECTOR_VECTOR_H

#include "kryla/vector.h"
#include "runtime/runtime.h"

/* A description of device memory, passed by value. Only a public handle owns its buffer.
 * Entry (i, c) is at offset + i * row_step + c * column_step. */
typedef struct kryla_vector {
    context *ctx;
    buffer *data;
    kryla_type type;
    kryla_layout layout;
    size_t rows, columns, offset, row_step, column_step;
} vector;

/* Packed, in a buffer that exists. */
vector vector_in(context *ctx, buffer *data, kryla_type type, size_t rows, size_t columns,
                 kryla_layout layout);

/* Packed and row-major, with undefined values. */
vector vector_make(arena *a, kryla_type type, size_t rows, size_t columns);

/* Packed, with the type, columns and layout of `model`. */
vector vector_like(arena *a, const vector *model, size_t rows);

vector vector_window(const vector *v, size_t first_row, size_t rows, size_t first_column,
                     size_t columns);

/* Entries [first, first + count) of a single row or column, as one row: a value for each column. */
vector vector_as_row(const vector *v, size_t first, size_t count);

/* Entries from the first to the last, gaps included. */
size_t vector_extent(const vector *v);

bool vector_is_packed(const vector *v);
bool vectors_overlap(const vector *a, const vector *b);
bool vectors_coincide(const vector *a, const vector *b);

/* Fails, naming `name`, unless v is there and has this context, type and size. */
bool check_vector(context *ctx, const vector *v, const char *name, kryla_type type, size_t rows,
                  size_t columns);

/* The same for the device part of a coefficient of vectors like `model`. */
bool check_scalar(const kryla_scalar *a, const char *name, const vector *model);

/* Fails unless the device can have vectors of this shape. */
bool check_shape(context *ctx, const kryla_shape *shape);

bool check_apart(const vector *a, const char *a_name, const vector *b, const char *b_name);

/* Fails unless v has `rows` rows and the context, type, columns and layout of `model`. */
bool check_like(const vector *v, const char *name, const vector *model, size_t rows);

/* The same, but v may also have a single column. */
bool check_like_or_column(const vector *v, const char *name, const vector *model, size_t rows);

/* Fails if x overlaps the output y without being y. */
bool check_same_or_apart(const vector *x, const char *name, const vector *y);

/* Packed host values of any type, in the vector's layout. */
void vector_write(const vector *v, kryla_type type, const void *values);
void vector_read(const vector *v, kryla_type type, void *values);

/* Converts between types; a real y takes the real part. */
void vector_copy(const vector *x, const vector *y);
void vector_zero(const vector *y);

#endif
