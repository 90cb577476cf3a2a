/* A matrix's life: storing its values, renewing them, and giving them back. */
#include "matrix/matrix.h"
#include "matrix/split.h"
#include "matrix/stencils.h"

/* A table costs a dependent load, which tiny matrices do not win back. */
enum { TABLE_FROM = 2048, LARGEST_DETECTED_BLOCK = 32 };

/* Makes the storage suit `wanted` and a table of `numbers` values, or leaves it after a failure. */
static void provide_storage(matrix *A, const layout *wanted, size_t numbers)
{
    arena *storage = &A->base.storage;
    size_t size = type_size(A->base.type);
    if (A->slots && numbers * size == buffer_size(A->table) && wanted->mirror == A->layout.mirror)
        return;
    bool is_padded = wanted->format != FORMAT_CSR;
    buffer *slots =
        (is_padded ? arena_zeros : arena_buffer)(storage, layout_slots(wanted), numbers ? 1 : size);
    buffer *table = numbers ? arena_buffer(storage, numbers, size) : NULL;
    if (failed(A->base.ctx)) {
        arena_drop(storage, slots);
        return;
    }
    if (A->slots)
        A->slots->retired = true;
    arena_drop(storage, A->slots);
    arena_drop(storage, A->table);
    A->layout = *wanted;
    A->slots = slots;
    A->table = table;
}

/* A matrix that has once needed more room does not go back to less. */
static void store_values(matrix *A, arena *scratch, buffer *values, const value_facts *v)
{
    context *ctx = A->base.ctx;
    csr m = A->pattern;
    m.values = values;
    bool coded = v->distinct && (!A->slots || A->table);
    stencil_set stencils = {0};
    if (coded && (!A->slots || A->layout.stencil_width))
        stencils = stencils_find(scratch, &A->layout, &m);

    layout wanted = A->layout;
    wanted.mirror = wanted.mirror ? v->mirror : MIRROR_NONE;
    wanted.stencil_width = stencils.width;
    provide_storage(A, &wanted, coded ? CODES * MAX(stencils.width, 1) : 0);
    if (failed(ctx))
        return;
    A->distinct = stencils.count ? stencils.count : coded ? v->distinct : 0;
    if (!A->is_derived)
        A->base.properties = v->properties;
    A->base.version++;

    buffer_copy(stencils.count ? stencils.table : v->table, 0, A->table, 0, buffer_size(A->table));
    if (stencils.count)
        buffer_copy(stencils.of_row, 0, A->slots, 0, m.rows);
    else
        layout_launch(&A->layout, values_program(ctx, m.type), "store_values", csr_grid(ctx, &m),
                      ARGS(arg_u32(m.rows), arg_u32(csr_lanes(ctx, &m)), arg_in(m.row_start),
                           arg_in(m.col), arg_in(values), arg_in(coded ? v->set : NULL),
                           arg_out(A->slots)));
}

static value_facts examine(const matrix *A, arena *scratch, buffer *values)
{
    if (A->is_derived)
        return (value_facts){0};
    csr m = A->pattern;
    m.values = values;
    bool wants_table = A->slots ? A->table != NULL
                                : m.nnz >= TABLE_FROM && A->base.ctx->device.traits.value_tables;
    return inspect_values(scratch, &m, wants_table, A->base_index);
}

void matrix_set_values(matrix *A, buffer *values)
{
    if (!A)
        return;
    arena scratch = arena_on(A->base.ctx);
    value_facts v = examine(A, &scratch, values);
    bool touches_values = !failed(A->base.ctx) && !A->is_derived;
    store_values(A, &scratch, values, &v);
    for (size_t k = 0; k < COUNT(A->transposes); k++) {
        matrix *T = A->transposes[k];
        if (T)
            matrix_set_values(T, csr_map_values(&scratch, &T->pattern, &T->map, values));
    }
    if (touches_values) /* graphs must not run on a mixture of old and new values either */
        A->slots->retired = A->is_spoiled = failed(A->base.ctx);
    arena_release(&scratch);
}

void check_unspoiled(context *ctx, bool is_spoiled)
{
    if (is_spoiled)
        fail(ctx, KRYLA_BAD_ARGUMENT,
             "the last update of this matrix failed half-way; update it again before using it");
}

static void refresh(linop *base)
{
    check_unspoiled(base->ctx, ((matrix *)base)->is_spoiled);
}

csr matrix_sample(const matrix *A, arena *a, size_t row_step)
{
    context *ctx = a->ctx;
    csr m = A->pattern;
    check_unspoiled(ctx, A->is_spoiled);
    if (A->layout.format == FORMAT_CSR && !A->table) {
        m.values = arena_keep(a, A->slots);
        return m;
    }
    m.values = arena_buffer(a, m.nnz, type_size(m.type));
    layout_launch(&A->layout, values_program(ctx, m.type), "load_values",
                  grid_of(divide_up(csr_grid(ctx, &m).groups, row_step)),
                  ARGS(arg_u32(m.rows), arg_u32(csr_lanes(ctx, &m)), arg_u32(row_step),
                       arg_in(m.row_start), arg_in(m.col), arg_in(A->slots), arg_in(A->table),
                       arg_out(m.values)));
    return m;
}

csr matrix_csr(const matrix *A, arena *a)
{
    return matrix_sample(A, a, 1);
}

void matrix_diagonal(const matrix *A, const vector *diagonal)
{
    context *ctx = A->base.ctx;
    const csr *m = &A->pattern;
    layout_launch(&A->layout, values_program(ctx, m->type), "load_diagonal",
                  grid_over(ctx, m->rows),
                  ARGS(arg_u32(m->rows), arg_in(m->row_start), arg_in(m->col), arg_in(A->slots),
                       arg_in(A->table), arg_out(diagonal->data)));
}

static matrix *make_transpose(const matrix *A, bool conjugated)
{
    context *ctx = A->base.ctx;
    arena scratch = arena_on(ctx);
    csr m = matrix_csr(A, &scratch);
    value_map map;
    csr t = csr_transpose_pattern(&scratch, &m, &map);
    map.conjugated = conjugated;
    t.values = csr_map_values(&scratch, &t, &map, m.values);
    options o = A->base.options;
    o.format = o.format == FORMAT_DIA ? FORMAT_AUTO : o.format;
    matrix *T = matrix_create(
        ctx, &t, &(matrix_recipe){.options = &o, .block = A->block, .is_derived = A->is_derived});
    if (T) {
        T->map = map;
        arena_keep(&T->base.storage, map.source);
    }
    arena_release(&scratch);
    return (matrix *)operator_or_null((linop *)T);
}

/* Scattering a product's terms would need floating-point atomics, so the transpose is stored. */
static linop *transposed(linop *base, bool conjugated)
{
    matrix *A = (matrix *)base;
    conjugated &= type_is_complex(base->type);
    /* A recording may outlive the symmetry, unless losing that also replaces the storage. */
    if (A->layout.mirror == (conjugated ? MIRROR_CONJUGATE : MIRROR_PLAIN))
        return base;
    if (!A->transposes[conjugated]) {
        paused_graph paused = graph_pause(base->ctx);
        A->transposes[conjugated] = make_transpose(A, conjugated);
        graph_resume(base->ctx, paused);
    }
    return (linop *)A->transposes[conjugated];
}

static void destroy(linop *base)
{
    matrix *A = (matrix *)base;
    for (size_t k = 0; k < COUNT(A->transposes); k++)
        operator_release((linop *)A->transposes[k]);
    operator_release((linop *)A->original);
}

static const operator_class matrix_class = {.kind = "matrix",
                                            .size = sizeof(matrix),
                                            .fuse = matrix_fuse,
                                            .forms_cheaply = matrix_forms_cheaply,
                                            .refresh = refresh,
                                            .transposed = transposed,
                                            .destroy = destroy,
                                            .takes_blocks = true,
                                            .takes_any_type = true};

matrix *as_matrix(const linop *A)
{
    return A && A->class == &matrix_class ? (matrix *)A : NULL;
}

matrix *matrix_create(context *ctx, const csr *m, const matrix_recipe *recipe)
{
    matrix *A = operator_create(ctx, &matrix_class, m->type, m->rows, m->cols);
    if (!A)
        return NULL;
    arena scratch = arena_on(ctx), *storage = &A->base.storage;
    A->base.options = *recipe->options;
    A->is_derived = recipe->is_derived;
    A->base_index = recipe->base_index;
    A->pattern = *m;
    A->pattern.values = NULL;
    arena_keep(storage, m->row_start);
    arena_keep(storage, m->col);
    A->facts = recipe->facts ? *recipe->facts : inspect_pattern(ctx, m);
    size_t largest = m->nnz ? MIN(MIN(m->rows, m->cols) / 2, LARGEST_DETECTED_BLOCK) : 1;
    A->block = recipe->block ? recipe->block : inspect_blocks(ctx, m, 2, largest);

    value_facts v = examine(A, &scratch, m->values);
    A->layout = layout_create(storage, m, &A->facts, A->block, v.mirror, recipe->options);
    if (A->is_derived && A->layout.format == FORMAT_CSR)
        A->slots = arena_keep(storage, m->values);
    else
        store_values(A, &scratch, m->values, &v);
    arena_release(&scratch);
    return (matrix *)operator_or_null(&A->base);
}

matrix *matrix_twin(matrix *A, kryla_type type, buffer *numbers)
{
    matrix *twin = operator_create(A->base.ctx, &matrix_class, type, A->base.rows, A->base.cols);
    if (!twin)
        return NULL;
    twin->original = (matrix *)operator_retain(&A->base);
    twin->base.options = A->base.options;
    twin->base.properties = A->base.properties;
    twin->base.version = 1;
    twin->is_derived = true;
    twin->pattern = A->pattern;
    twin->pattern.type = type;
    twin->facts = A->facts;
    twin->block = A->block;
    twin->layout = A->layout;
    twin->slots = arena_keep(&twin->base.storage, A->table ? A->slots : numbers);
    twin->table = arena_keep(&twin->base.storage, A->table ? numbers : NULL);
    return (matrix *)operator_or_null(&twin->base);
}

bool matrix_is_twin(const matrix *twin)
{
    const matrix *A = twin->original;
    return A->layout.mirror == twin->layout.mirror &&
           (twin->table ? A->slots == twin->slots : !A->table);
}

const char *matrix_format_name(const matrix *A)
{
    static const char *const names[] = {
        [FORMAT_CSR] = "csr", [FORMAT_SELL] = "sell", [FORMAT_DIA] = "dia", [FORMAT_BSR] = "bsr"};
    return names[A->layout.format];
}

matrix *require_matrix(const linop *A, const char *purpose)
{
    if (as_split(A))
        fail(A->ctx, KRYLA_UNSUPPORTED, "%s needs a matrix that fits in the largest buffer of %s",
             purpose, A->ctx->device.info.name);
    if (A && !as_matrix(A))
        fail(A->ctx, KRYLA_UNSUPPORTED, "%s needs a matrix, not a %s operator", purpose,
             A->class->kind);
    return as_matrix(A);
}

static size_t product_bytes(const matrix *A)
{
    const layout *l = &A->layout;
    const buffer *read[] = {A->slots,       A->table,         l->diagonals.offsets,
                            l->chunk_start, l->chunk_base,    l->columns,
                            l->row_at,      l->segment_start, l->segments};
    size_t bytes = l->format == FORMAT_CSR
                       ? buffer_size(A->pattern.row_start) + buffer_size(A->pattern.col)
                       : l->long_entries * sizeof(uint32_t);
    for (size_t i = 0; i < COUNT(read); i++)
        bytes += buffer_size(read[i]);
    return bytes;
}

kryla_status kryla_matrix_describe(const kryla_matrix *handle, kryla_matrix_info *info)
{
    if (!handle || !info)
        return REFUSE_NULL(handle ? handle->ctx : NULL);
    if (as_split(handle))
        return split_describe(as_split(handle), info);
    const matrix *A = require_matrix(handle, __func__);
    if (!A)
        return leave(handle->ctx);
    const layout *l = &A->layout;
    arena scratch = arena_on(handle->ctx);
    size_t diagonals = l->format == FORMAT_DIA
                           ? l->diagonals.count
                           : inspect_offsets(&scratch, &A->pattern, A->facts.bandwidth, 0).count;
    arena_release(&scratch);
    *info = (kryla_matrix_info){.rows = (int64_t)handle->rows,
                                .cols = (int64_t)handle->cols,
                                .nnz = (int64_t)A->pattern.nnz,
                                .longest_row = (int64_t)A->facts.longest_row,
                                .bandwidth = (int64_t)A->facts.bandwidth,
                                .diagonals = (int64_t)diagonals,
                                .long_rows = (int64_t)l->long_rows,
                                .bytes = (int64_t)product_bytes(A),
                                .map_bytes =
                                    (int64_t)(arena_bytes(&handle->storage) - product_bytes(A)),
                                .type = handle->type,
                                .properties = handle->properties,
                                .block = (int)A->block,
                                .format = matrix_format_name(A),
                                .chunk = (int)l->chunk,
                                .sigma = (int)l->sigma,
                                .half_stored = layout_mirror(l) != MIRROR_NONE,
                                .short_columns = l->chunk_base != NULL,
                                .table_size = l->stencil_width ? 0 : (int)A->distinct,
                                .stencils = l->stencil_width ? (int)A->distinct : 0};
    return leave(handle->ctx);
}

kryla_status kryla_matrix_read(kryla_matrix *handle, int32_t *row_start, int32_t *col, void *values)
{
    const matrix *A = require_matrix(handle, __func__);
    if (!A)
        return handle ? leave(handle->ctx) : KRYLA_BAD_ARGUMENT;
    const csr *m = &A->pattern;
    arena scratch = arena_on(handle->ctx);
    if (row_start)
        buffer_read(m->row_start, 0, (m->rows + 1) * sizeof *row_start, row_start);
    if (col)
        buffer_read(m->col, 0, m->nnz * sizeof *col, col);
    if (values)
        buffer_read(matrix_csr(A, &scratch).values, 0, m->nnz * type_size(m->type), values);
    arena_release(&scratch);
    return leave(handle->ctx);
}

void kryla_matrix_destroy(kryla_matrix *A)
{
    operator_release(A);
}
