/* From the caller's arrays to a matrix, and new values for it. */
#include "matrix/split.h"
#include <stdlib.h>

/* One call's arrays on their way in. */
typedef struct intake {
    context *ctx;
    arena scratch;
    options options;
    const char *string; /* of options */
    stopwatch watch;
    bool on_device; /* the arrays are kryla_arrays */
    kryla_type given_type;
    kryla_index_type index_type;
    int base;
    size_t block; /* asked for; 0 to detect one */
    csr m;
    pattern_facts facts;
    bool has_facts;
    value_map map;
} intake;

static bool check_size(context *ctx, double size, const char *what)
{
    if (size < 0)
        return fail(ctx, KRYLA_BAD_SIZE, "the matrix has %.0f %s", size, what);
    return size <= INDEX_LIMIT ||
           fail(ctx, KRYLA_TOO_LARGE, "the matrix has %.0f %s; the limit is %d", size, what,
                INDEX_LIMIT);
}

/* `own_block` is the size of the blocks that the values come in, and sizes count those. */
static bool begin(intake *in, const char *string, int64_t rows, int64_t cols, int own_block)
{
    context *ctx = in->ctx;
    in->scratch = arena_on(ctx);
    in->watch = stopwatch_start(ctx);
    in->options = ctx->options;
    in->string = string;
    options_parse_for(KRYLA_OF_MATRIX, string, &in->options, &ctx->error);
    if ((unsigned)in->index_type > KRYLA_INT64 || (unsigned)in->base > 1)
        return fail(ctx, KRYLA_BAD_ARGUMENT,
                    "base must be 0 or 1, and index_type a kryla_index_type");
    if (own_block < 0 || own_block > MAX_BLOCK)
        return fail(ctx, KRYLA_BAD_SIZE, "the block size is %d; the limit is %d", own_block,
                    MAX_BLOCK);
    int64_t unit = MAX(own_block, 1);
    bool single = in->options.precision == PRECISION_SINGLE && kryla_type_size(in->given_type);
    in->m.type = single ? type_single(in->given_type) : in->given_type;
    if (!check_size(ctx, (double)rows * (double)unit, "rows") ||
        !check_size(ctx, (double)cols * (double)unit, "columns") || !check_type(ctx, in->m.type))
        return false;
    in->m.rows = (size_t)(rows * unit);
    in->m.cols = (size_t)(cols * unit);
    in->block = (size_t)(in->options.block > 0 ? in->options.block : own_block > 1 ? own_block : 0);
    if (in->block && (in->m.rows % in->block || in->m.cols % in->block))
        return fail(ctx, KRYLA_BAD_SIZE, "blocks of size %zu do not tile a %zu x %zu matrix",
                    in->block, in->m.rows, in->m.cols);
    return true;
}

static buffer *fetch(intake *in, const void *array, size_t count, size_t size, const char *name)
{
    if (!array && count)
        fail(in->ctx, KRYLA_BAD_ARGUMENT, "the array %s is NULL", name);
    if (!in->on_device || !array)
        return arena_upload(&in->scratch, count, size, array);
    buffer *b = (buffer *)array;
    if (b->size < count * size)
        fail(in->ctx, KRYLA_BAD_SIZE, "the array %s has %zu bytes but needs %zu", name, b->size,
             count * size);
    return arena_keep(&in->scratch, b);
}

static void fail_at_index(intake *in, buffer *given, size_t position, const char *name,
                          size_t limit, bool must_rise)
{
    int64_t value = 0;
    if (in->index_type == KRYLA_INT64)
        buffer_read(given, position * sizeof value, sizeof value, &value);
    else
        value = (int32_t)buffer_read_u32(given, position);
    if (must_rise && value - in->base > INDEX_LIMIT)
        check_size(in->ctx, (double)value - in->base, "entries or more");
    else if (must_rise)
        fail(in->ctx, KRYLA_BAD_ARGUMENT,
             "%s[%zu] is %lld, but the array must start at base = %d and never fall", name,
             position, (long long)value, in->base);
    else
        fail(in->ctx, KRYLA_BAD_ARGUMENT, "%s[%zu] is %lld, outside %d .. %lld", name, position,
             (long long)value, in->base, (long long)limit - 1 + in->base);
}

static buffer *take_indices(intake *in, const void *array, size_t count, const char *name,
                            size_t limit, bool must_rise)
{
    context *ctx = in->ctx;
    bool is_long = in->index_type == KRYLA_INT64;
    buffer *given = fetch(in, array, count, is_long ? sizeof(int64_t) : sizeof(int32_t), name);
    buffer *indices = arena_buffer(&in->scratch, count, sizeof(uint32_t));
    buffer *first_bad = arena_buffer(&in->scratch, 1, sizeof(uint32_t));
    buffer_fill(first_bad, UINT32_MAX);
    grid g = grid_over(ctx, count);
    g.groups = ctx->device.traits.cpu ? g.groups : divide_up(g.groups, 4);
    launch(pattern_program(ctx), "import_indices", g,
           ARGS(arg_u32(count), arg_u32(is_long), arg_u32((size_t)in->base), arg_u32(limit),
                arg_u32(must_rise), arg_in(given), arg_out(indices), arg_inout(first_bad)));
    size_t position = buffer_read_u32(first_bad, 0);
    if (position != UINT32_MAX && !failed(ctx))
        fail_at_index(in, given, position, name, limit, must_rise);
    arena_drop(&in->scratch, given);
    return indices;
}

static buffer *take_values(intake *in, const void *array, size_t count)
{
    kryla_type given = in->given_type;
    if (given == in->m.type || !array)
        return fetch(in, array, count, type_size(given), "values");
    vector values = vector_make(&in->scratch, in->m.type, count, 1);
    if (in->on_device && check_type(in->ctx, given)) {
        buffer *b = fetch(in, array, count, type_size(given), "values");
        vector unrounded = vector_in(in->ctx, b, given, count, 1, KRYLA_ROW_MAJOR);
        vector_copy(&unrounded, &values);
    } else {
        vector_write(&values, given, array);
    }
    return values.data;
}

static void assemble(intake *in, buffer *row, buffer *col, size_t count)
{
    in->map = csr_assemble(&in->scratch, &in->m, row, col, count, in->block);
    arena_drop(&in->scratch, row);
    arena_drop(&in->scratch, col);
}

static matrix *make_whole(intake *in, const void *values, size_t count)
{
    context *ctx = in->ctx;
    in->m.values = csr_map_values(&in->scratch, &in->m, &in->map, take_values(in, values, count));
    if (in->block)
        in->options.block = (int)in->block;
    matrix *A = matrix_create(ctx, &in->m,
                              &(matrix_recipe){.options = &in->options,
                                               .block = in->block,
                                               .facts = in->has_facts ? &in->facts : NULL,
                                               .base_index = in->base});
    if (A) {
        A->base.host_type = in->given_type;
        A->map = in->map;
        A->given_values = count;
        arena_keep(&A->base.storage, in->map.start);
        arena_keep(&A->base.storage, in->map.source);
        note(ctx, 1, "matrix: %zu x %zu, %zu entries of %s, stored as %s%s%s", in->m.rows,
             in->m.cols, in->m.nnz, type_name(in->m.type), matrix_format_name(A),
             layout_mirror(&A->layout) ? ", one triangle" : "",
             A->layout.stencil_width ? ", with a table of stencils"
             : A->table              ? ", with a table of values"
                                     : "");
        stopwatch_stop(ctx, in->watch, &A->base.compile_seconds, &A->base.upload_seconds,
                       &A->base.setup_seconds);
    }
    arena_release(&in->scratch);
    return A;
}

/* A matrix that finds no room in one piece may fit as panels. */
static linop *conclude(intake *in, host_entries given)
{
    context *ctx = in->ctx;
    linop *A = (linop *)make_whole(in, given.values, given.count);
    if (in->on_device || !split_may_help(ctx, given.count, in->m.type))
        return A;
    leave(ctx);
    given.type = in->given_type;
    given.rows = in->m.rows;
    given.cols = in->m.cols;
    given.block = in->block;
    if ((A = split_create(ctx, &given, in->m.type, in->string))) {
        A->options = in->options;
        stopwatch_stop(ctx, in->watch, &A->compile_seconds, &A->upload_seconds, &A->setup_seconds);
    }
    return A;
}

static void take_blocks(intake *in, const csr *blocks, bool canonical, const kryla_csr *given)
{
    size_t unit = (size_t)given->block, count = blocks->nnz * unit * unit;
    if (canonical && in->block == unit) {
        in->m = csr_expand(&in->scratch, blocks, unit, given->column_major_blocks, &in->map);
        return;
    }
    buffer *row = arena_buffer(&in->scratch, count, sizeof(uint32_t));
    buffer *col = arena_buffer(&in->scratch, count, sizeof(uint32_t));
    launch(assembly_program(in->ctx), "block_triplets", grid_over(in->ctx, count),
           ARGS(arg_u32(count), arg_u32(unit), arg_u32(given->column_major_blocks != 0),
                arg_in(csr_entry_rows(&in->scratch, blocks)), arg_in(blocks->col), arg_out(row),
                arg_out(col)));
    assemble(in, row, col, count);
}

static kryla_status from_csr(context *ctx, const kryla_csr *given, const char *string,
                             bool on_device, kryla_matrix **out)
{
    if (!ctx || !given || !out)
        return refuse(ctx, KRYLA_BAD_ARGUMENT, "the CSR description or the result is NULL");
    intake in = {.ctx = ctx,
                 .on_device = on_device,
                 .given_type = given->type,
                 .index_type = given->index_type,
                 .base = given->base};
    if (!begin(&in, string, given->rows, given->cols, given->block))
        return operator_publish(ctx, NULL, out);
    size_t unit = (size_t)MAX(given->block, 1);
    csr m = {.rows = (size_t)given->rows, .cols = (size_t)given->cols, .type = in.m.type};
    m.row_start =
        take_indices(&in, given->row_start, m.rows + 1, "row_start", INDEX_LIMIT + 1, true);
    m.nnz = buffer_read_u32(m.row_start, m.rows);
    check_size(ctx, (double)m.nnz * (double)(unit * unit), "entries");
    m.col = take_indices(&in, given->col, m.nnz, "col", m.cols, false);
    in.facts = inspect_pattern(ctx, &m);
    if (unit > 1) {
        take_blocks(&in, &m, in.facts.canonical, given);
    } else if (in.facts.canonical &&
               (in.block <= 1 || inspect_blocks(ctx, &m, in.block, in.block) == in.block)) {
        in.m = m;
        in.has_facts = true;
    } else {
        assemble(&in, csr_entry_rows(&in.scratch, &m), m.col, m.nnz);
    }
    host_entries entries = {.csr = given, .values = given->values, .count = m.nnz * unit * unit};
    return operator_publish(ctx, conclude(&in, entries), out);
}

kryla_status kryla_matrix_from_csr(kryla_context *ctx, const kryla_csr *given, const char *string,
                                   kryla_matrix **out)
{
    return from_csr(ctx, given, string, false, out);
}

kryla_status kryla_matrix_from_device_csr(kryla_context *ctx, const kryla_csr *given,
                                          const char *string, kryla_matrix **out)
{
    return from_csr(ctx, given, string, true, out);
}

kryla_status kryla_matrix_from_triplets(kryla_context *ctx, const kryla_triplets *given,
                                        const char *string, kryla_matrix **out)
{
    if (!ctx || !given || !out)
        return REFUSE_NULL(ctx);
    intake in = {.ctx = ctx,
                 .given_type = given->type,
                 .index_type = given->index_type,
                 .base = given->base};
    if (!begin(&in, string, given->rows, given->cols, 1) ||
        !check_size(ctx, (double)given->count, "entries"))
        return operator_publish(ctx, NULL, out);
    size_t count = (size_t)given->count;
    buffer *row = take_indices(&in, given->row, count, "row", in.m.rows, false);
    assemble(&in, row, take_indices(&in, given->col, count, "col", in.m.cols, false), count);
    host_entries entries = {.triplets = given, .values = given->values, .count = count};
    return operator_publish(ctx, conclude(&in, entries), out);
}

static int64_t *spline_offsets(context *ctx, int nspline, int order)
{
    size_t width = 2 * (size_t)order + 1;
    int64_t *offsets = host_alloc(ctx, width * width, sizeof *offsets);
    for (size_t d = 0; offsets && d < width * width; d++)
        offsets[d] = ((int64_t)(d / width) - order) * nspline + (int64_t)(d % width) - order;
    return offsets;
}

kryla_status kryla_matrix_from_diagonals(kryla_context *ctx, const kryla_diagonals *given,
                                         const char *string, kryla_matrix **out)
{
    if (!ctx || !given || !out)
        return REFUSE_NULL(ctx);
    kryla_diagonals d = *given;
    if (d.nspline < 0 || d.order < 0 || d.order > 100 || (d.nspline && d.offsets))
        fail(ctx, KRYLA_BAD_ARGUMENT,
             "give offsets, or else nspline above 0 and order in 0 .. 100");
    else if (d.nspline) {
        d.rows = d.cols = (int64_t)d.nspline * d.nspline;
        d.count = (int64_t)(2 * d.order + 1) * (2 * d.order + 1);
    }
    intake in = {.ctx = ctx, .given_type = d.type};
    if (!begin(&in, string, d.rows, d.cols, 1) || !check_size(ctx, (double)d.count, "diagonals") ||
        !check_size(ctx, (double)d.count * (double)d.rows, "slots"))
        return operator_publish(ctx, NULL, out);
    int64_t *computed = d.nspline ? spline_offsets(ctx, d.nspline, d.order) : NULL;
    d.offsets = computed ? computed : d.offsets;
    buffer *offsets = fetch(&in, d.offsets, (size_t)d.count, sizeof(int64_t), "offsets");
    size_t count = (size_t)(d.count * d.rows);
    buffer *row = arena_buffer(&in.scratch, count, sizeof(uint32_t));
    buffer *col = arena_buffer(&in.scratch, count, sizeof(uint32_t));
    launch(assembly_program(ctx), "diagonal_triplets", grid_over(ctx, count),
           ARGS(arg_u32(count), arg_u32(in.m.rows), arg_u32(in.m.cols), arg_in(offsets),
                arg_out(row), arg_out(col)));
    assemble(&in, row, col, count);
    if (d.nspline && in.options.format == FORMAT_AUTO)
        in.options.format = FORMAT_DIA;
    linop *A = conclude(&in, (host_entries){.diagonals = &d, .values = d.values, .count = count});
    free(computed);
    if (as_matrix(A) && d.nspline > 2 * d.order) {
        as_matrix(A)->nspline = d.nspline;
        as_matrix(A)->order = d.order;
    }
    return operator_publish(ctx, A, out);
}

static kryla_status update(kryla_matrix *handle, const kryla_type *type, const void *values,
                           bool on_device)
{
    if (as_split(handle) && !on_device) {
        split_update(as_split(handle), values);
        return leave(handle->ctx);
    }
    matrix *A = require_matrix(handle, "an update of values");
    if (!A)
        return handle ? leave(handle->ctx) : KRYLA_BAD_ARGUMENT;
    context *ctx = handle->ctx;
    stopwatch watch = stopwatch_start(ctx);
    intake in = {.ctx = ctx,
                 .scratch = arena_on(ctx),
                 .on_device = on_device,
                 .given_type = type ? *type : handle->host_type,
                 .m = A->pattern};
    if (ctx->recording)
        fail(ctx, KRYLA_BAD_ARGUMENT, "an update of values cannot be recorded");
    buffer *given = take_values(&in, values, A->given_values);
    matrix_set_values(A, csr_map_values(&in.scratch, &A->pattern, &A->map, given));
    arena_release(&in.scratch);
    stopwatch_stop(ctx, watch, &handle->compile_seconds, &handle->upload_seconds,
                   &handle->setup_seconds);
    return leave(ctx);
}

kryla_status kryla_matrix_update(kryla_matrix *A, const void *values)
{
    return update(A, NULL, values, false);
}

kryla_status kryla_matrix_update_typed(kryla_matrix *handle, kryla_type type, int64_t count,
                                       const void *values)
{
    const matrix *A = require_matrix(handle, "an update of values");
    if (!A)
        return handle ? leave(handle->ctx) : KRYLA_BAD_ARGUMENT;
    if (count != (int64_t)A->given_values)
        return refuse(handle->ctx, KRYLA_BAD_SIZE, "the matrix was made of %zu values, not %lld",
                      A->given_values, (long long)count);
    if (!kryla_type_size(type) || (type_is_complex(type) && !type_is_complex(handle->type)))
        return refuse(handle->ctx, KRYLA_BAD_ARGUMENT, "these values cannot be converted to %s",
                      type_name(handle->type));
    return update(handle, &type, values, false);
}

kryla_status kryla_matrix_update_from_device(kryla_matrix *A, const kryla_array *values)
{
    return update(A, NULL, values, true);
}
