/* Shapes, views and handles. */
#include "vector/vector.h"
#include "kryla/array.h"
#include <stdlib.h>

vector vector_in(context *ctx, buffer *data, kryla_type type, size_t rows, size_t columns,
                 kryla_layout layout)
{
    bool by_rows = layout == KRYLA_ROW_MAJOR;
    return (vector){.ctx = ctx,
                    .data = data,
                    .type = type,
                    .layout = layout,
                    .rows = rows,
                    .columns = columns,
                    .row_step = by_rows ? MAX(columns, 1) : 1,
                    .column_step = by_rows ? 1 : MAX(rows, 1)};
}

static buffer *storage(arena *a, kryla_type type, double entries)
{
    if (entries > UINT32_MAX)
        fail(a->ctx, KRYLA_TOO_LARGE, "a block of vectors has %.0f entries; the limit is %u",
             entries, UINT32_MAX);
    return failed(a->ctx) ? NULL : arena_buffer(a, (size_t)entries, type_size(type));
}

vector vector_make(arena *a, kryla_type type, size_t rows, size_t columns)
{
    buffer *data = storage(a, type, (double)rows * (double)columns);
    return vector_in(a->ctx, data, type, rows, columns, KRYLA_ROW_MAJOR);
}

vector vector_like(arena *a, const vector *model, size_t rows)
{
    buffer *data = storage(a, model->type, (double)rows * (double)model->columns);
    return vector_in(a->ctx, data, model->type, rows, model->columns, model->layout);
}

vector vector_window(const vector *v, size_t first_row, size_t rows, size_t first_column,
                     size_t columns)
{
    vector window = *v;
    window.offset += first_row * v->row_step + first_column * v->column_step;
    window.rows = rows;
    window.columns = columns;
    return window;
}

vector vector_as_row(const vector *v, size_t first, size_t count)
{
    vector row = vector_in(v->ctx, v->data, v->type, 1, count, KRYLA_COLUMN_MAJOR);
    row.column_step = v->columns == 1 ? v->row_step : v->column_step;
    row.offset = v->offset + first * row.column_step;
    return row;
}

/* Memory holds `lines` runs of `length` entries, `leading` apart. */
typedef struct footprint {
    size_t lines, length, leading;
} footprint;

static footprint footprint_of(const vector *v)
{
    return v->layout == KRYLA_ROW_MAJOR ? (footprint){v->rows, v->columns, v->row_step}
                                        : (footprint){v->columns, v->rows, v->column_step};
}

size_t vector_extent(const vector *v)
{
    footprint f = footprint_of(v);
    return f.lines && f.length ? (f.lines - 1) * f.leading + f.length : 0;
}

bool vector_is_packed(const vector *v)
{
    return vector_extent(v) == v->rows * v->columns;
}

static bool ranges_meet(size_t a, size_t a_length, size_t b, size_t b_length)
{
    return MAX(a, b) < MIN(a + a_length, b + b_length);
}

bool vectors_overlap(const vector *a, const vector *b)
{
    footprint f = footprint_of(a), g = footprint_of(b);
    size_t a_size = type_size(a->type), b_size = type_size(b->type);
    if (a->data != b->data || !ranges_meet(a->offset * a_size, vector_extent(a) * a_size,
                                           b->offset * b_size, vector_extent(b) * b_size))
        return false;
    size_t a_place = a->offset % f.leading, b_place = b->offset % f.leading;
    bool side_by_side = a_size == b_size && f.leading == g.leading &&
                        MAX(a_place + f.length, b_place + g.length) <= f.leading;
    return !side_by_side || ranges_meet(a_place, f.length, b_place, g.length);
}

bool vectors_coincide(const vector *a, const vector *b)
{
    return a->data == b->data && a->type == b->type && a->offset == b->offset &&
           a->rows == b->rows && a->columns == b->columns &&
           (a->rows <= 1 || a->row_step == b->row_step) &&
           (a->columns <= 1 || a->column_step == b->column_step);
}

/* A public handle that keeps the buffer and the context alive; NULL after a failure. */
static kryla_vector *vector_publish(const vector *v)
{
    kryla_vector *handle = host_alloc(v->ctx, 1, sizeof *handle);
    if (handle) {
        *handle = *v;
        buffer_retain(v->data);
        context_retain(v->ctx);
    }
    return handle;
}

static vector vector_of_shape(context *ctx, buffer *data, const kryla_shape *shape)
{
    vector v =
        vector_in(ctx, data, shape->type, (size_t)shape->rows, (size_t)shape->cols, shape->layout);
    if (shape->leading)
        *(v.layout == KRYLA_ROW_MAJOR ? &v.row_step : &v.column_step) = (size_t)shape->leading;
    return v;
}

kryla_status kryla_vector_on_array(kryla_array *array, const kryla_shape *shape, kryla_vector **out)
{
    if (!array || !shape || !out)
        return REFUSE_NULL(array ? array->ctx : NULL);
    *out = NULL;
    if (!check_shape(array->ctx, shape))
        return leave(array->ctx);
    vector v = vector_of_shape(array->ctx, array, shape);
    size_t needed = vector_extent(&v), room = array->size / type_size(v.type);
    if (needed > MIN(room, UINT32_MAX))
        return refuse(array->ctx, KRYLA_BAD_SIZE, "the vector spans %zu entries; the limit is %zu",
                      needed, MIN(room, UINT32_MAX));
    *out = vector_publish(&v);
    return leave(array->ctx);
}

kryla_status kryla_vector_create_block(kryla_context *ctx, const kryla_shape *shape,
                                       const void *values, kryla_vector **out)
{
    if (!ctx || !shape || !out)
        return REFUSE_NULL(ctx);
    *out = NULL;
    if (!check_shape(ctx, shape))
        return leave(ctx);
    vector v = vector_of_shape(ctx, NULL, shape);
    arena scratch = arena_on(ctx);
    paused_graph paused = graph_pause(ctx); /* a replay must not make the vector anew */
    v.data = storage(&scratch, v.type, (double)vector_extent(&v));
    if (values)
        buffer_write(v.data, 0, buffer_size(v.data), values);
    else
        buffer_fill(v.data, 0);
    graph_resume(ctx, paused);
    *out = vector_publish(&v);
    arena_release(&scratch);
    return leave(ctx);
}

kryla_status kryla_vector_create(kryla_context *ctx, kryla_type type, int64_t rows,
                                 const void *values, kryla_vector **out)
{
    return kryla_vector_create_block(ctx, &(kryla_shape){.rows = rows, .cols = 1, .type = type},
                                     values, out);
}

kryla_status kryla_vector_view(const kryla_vector *parent, int64_t first_row, int64_t rows,
                               int64_t first_column, int64_t columns, kryla_vector **out)
{
    if (!parent || !out)
        return REFUSE_NULL(parent ? parent->ctx : NULL);
    *out = NULL;
    if (first_row < 0 || rows < 0 || rows > (int64_t)parent->rows - first_row || first_column < 0 ||
        columns < 0 || columns > (int64_t)parent->columns - first_column)
        return refuse(parent->ctx, KRYLA_BAD_SIZE,
                      "a %lld x %lld view at (%lld, %lld) does not fit in %zu x %zu",
                      (long long)rows, (long long)columns, (long long)first_row,
                      (long long)first_column, parent->rows, parent->columns);
    vector view = vector_window(parent, (size_t)first_row, (size_t)rows, (size_t)first_column,
                                (size_t)columns);
    *out = vector_publish(&view);
    return leave(parent->ctx);
}

void kryla_vector_destroy(kryla_vector *v)
{
    if (!v)
        return;
    buffer_release(v->data);
    context_release(v->ctx);
    free(v);
}

kryla_status kryla_vector_shape(const kryla_vector *v, kryla_shape *shape)
{
    if (!v || !shape)
        return REFUSE_NULL(v ? v->ctx : NULL);
    *shape = (kryla_shape){.rows = (int64_t)v->rows,
                           .cols = (int64_t)v->columns,
                           .leading = (int64_t)footprint_of(v).leading,
                           .layout = v->layout,
                           .type = v->type};
    return KRYLA_OK;
}
