/* Binding a matrix's storage to the kernel of a step. */
#include "matrix/matrix.h"
#include <string.h>

static void add_arguments(step_product *product, const argument *arguments, size_t count)
{
    memcpy(product->arguments + product->argument_count, arguments, count * sizeof *arguments);
    product->argument_count += count;
}

/* Whether the matrix would only push the vectors out of a GPU's cache. */
static bool outgrows_cache(const matrix *A)
{
    size_t bytes = buffer_size(A->slots) + buffer_size(A->layout.columns);
    return bytes > ((size_t)A->base.ctx->device.info.compute_units << 17);
}

static void bind_values(const matrix *A, step_product *product, size_t slots, bool long_rows)
{
    macro_word(&product->macros, "ENTRY", type_name(A->base.type));
    macro_number(&product->macros, "CODED", A->table != NULL);
    macro_number(&product->macros, "LONG_ROWS", long_rows);
    /* Diagonals gain nothing by it, and the few work-items of a short CSR row reuse cache lines. */
    bool is_read_once = A->layout.chunk_start || product->lanes >= 16;
    macro_number(&product->macros, "STREAMS", is_read_once && outgrows_cache(A));
    macro_number(&product->macros, "BATCH", A->base.ctx->device.traits.cpu ? 1 : A->layout.batch);
    size_t bytes = slots * (A->table ? 1 : type_size(A->base.type));
    add_arguments(product, ARGS(arg_buffer(A->slots, ACCESS_READ, bytes), arg_in(A->table),
                                arg_in(long_rows ? A->layout.segment_start : NULL)));
}

static void bind_rows(const matrix *A, step_product *product, buffer *rows, size_t entries)
{
    product->files = "matrix/entries.cl matrix/cells.cl matrix/csr.cl matrix/runs.cl";
    add_arguments(product, ARGS(arg_in(rows),
                                arg_buffer(A->pattern.col, ACCESS_READ, entries * sizeof(uint32_t)),
                                arg_u32(A->layout.longest_short)));
}

static void bind_sell(const layout *l, step_product *product)
{
    product->files = "matrix/entries.cl matrix/cells.cl matrix/sell.cl matrix/runs.cl";
    macro_number(&product->macros, "BLOCK", l->block);
    macro_number(&product->macros, "CHUNK", l->chunk);
    macro_number(&product->macros, "PLANES", l->planes);
    macro_number(&product->macros, "SORTED", l->row_at != NULL);
    macro_number(&product->macros, "SHORT_COLUMNS", l->chunk_base != NULL);
    macro_number(&product->macros, "FIXED_LENGTH", l->fixed_length);
    add_arguments(product, ARGS(arg_in(l->chunk_start), arg_in(l->chunk_base), arg_in(l->columns),
                                arg_in(l->row_at), arg_u32(l->first_long_slot / l->planes)));
}

static void bind_dia(const matrix *A, step_product *product)
{
    const layout *l = &A->layout;
    const offset_list *d = &l->diagonals;
    size_t stored = layout_stored_diagonals(l), width = 2 * (size_t)A->order + 1;
    product->files = "matrix/entries.cl matrix/cells.cl matrix/dia.cl";
    product->is_light = l->stencil_width && stored <= 16;
    macro_number(&product->macros, "DIAGONALS", stored);
    macro_number(&product->macros, "MIRROR", layout_mirror(l));
    macro_number(&product->macros, "STENCIL_WIDTH", l->stencil_width);
    macro_number(&product->macros, "HAS_MAIN", d->has_main);
    if (A->nspline && d->count == width * width) {
        macro_number(&product->macros, "NSPLINE", A->nspline);
        macro_number(&product->macros, "ORDER", A->order);
    }
    int64_t first = layout_mirror(l) ? d->highest : -d->lowest,
            end = (int64_t)A->base.cols - d->highest;
    argument by_value[LAST_OFFSETS / 4] = {0};
    for (size_t k = 0; k < LAST_OFFSETS; k++) {
        by_value[k / 4].bytes = sizeof by_value->value;
        if (k < stored && stored <= LAST_OFFSETS)
            by_value[k / 4].value.u32[k % 4] = (uint32_t)d->last[LAST_OFFSETS - stored + k];
    }
    add_arguments(product, ARGS(arg_in(d->offsets)));
    add_arguments(product, by_value, COUNT(by_value));
    add_arguments(product,
                  ARGS(arg_u32(d->count - stored), arg_u32(l->stride), arg_u32(A->base.cols),
                       arg_u32((size_t)first), arg_u32(MIN((size_t)MAX(end, 0), A->base.rows))));
}

static vector multiply_segments(const matrix *A, const vector *x, arena *scratch)
{
    const layout *l = &A->layout;
    vector sums = vector_like(scratch, x, l->segment_count);
    step_product product = {.input = x, .lanes = 32};
    product.effort = l->long_entries / l->segment_count;
    bind_values(A, &product, l->long_entries, false);
    bind_rows(A, &product, l->segments, l->long_entries);
    step s = step_over(&sums, "long rows", "matrix/fused.cl");
    step_define(&s, "SEGMENTS", 1);
    step_run_product(&s, &product, FIELDS(field_out(&sums)));
    return sums;
}

void matrix_fuse(linop *base, step_product *product, arena *scratch)
{
    const matrix *A = (const matrix *)base;
    const layout *l = &A->layout;
    if (l->long_rows)
        product->ready = multiply_segments(A, product->input, scratch);
    product->lanes = MAX(l->lanes, 1);
    product->gathers = l->chunk_start && !l->row_at && !l->long_rows && l->lanes == 1;
    product->effort = A->pattern.nnz / MAX(base->rows, 1);
    bind_values(A, product, layout_slots(l) - l->long_entries, l->long_rows > 0);
    if (l->format == FORMAT_DIA)
        bind_dia(A, product);
    else if (l->format == FORMAT_CSR)
        bind_rows(A, product, A->pattern.row_start, A->pattern.nnz - l->long_entries);
    else
        bind_sell(l, product);
}

/* Forming the input at every entry saves a launch and a pass over the vectors, but multiplies the
 * gathers. That pays on small systems, and on a few diagonals, whose gathers stream. */
bool matrix_forms_cheaply(const linop *base, size_t columns)
{
    const matrix *A = (const matrix *)base;
    const device_traits *t = &base->ctx->device.traits;
    if (A->layout.long_rows || base->rows != base->cols)
        return false;
    size_t entries = A->pattern.nnz * columns;
    if (entries <= (size_t)(t->cpu ? 8192 : 8192 * base->ctx->device.info.compute_units))
        return true;
    return A->layout.format == FORMAT_DIA &&
           A->layout.diagonals.count <= (size_t)t->formed_diagonals;
}
