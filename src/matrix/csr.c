#include "matrix/csr.h"

program *pattern_program(context *ctx)
{
    return program_get(ctx, "matrix/pattern.cl", "%s", "");
}

program *values_program(context *ctx, kryla_type type)
{
    return program_get(ctx,
                       "matrix/scramble.cl matrix/slots.cl matrix/values.cl matrix/stencils.cl",
                       "-DSCALAR=%s", type_name(type));
}

program *assembly_program(context *ctx)
{
    return program_get(ctx, "matrix/assemble.cl", "%s", "");
}

size_t csr_lanes(const context *ctx, const csr *m)
{
    return floor_power_of_two(
        MIN(m->nnz / MAX(2 * m->rows, 1), (size_t)ctx->device.traits.simd_width));
}

grid csr_grid(const context *ctx, const csr *m)
{
    return grid_over(ctx, ctx->device.traits.cpu ? m->rows + m->nnz : m->rows * csr_lanes(ctx, m));
}

void csr_allocate(arena *a, csr *m, size_t lengths)
{
    scan(a->ctx, m->row_start, lengths);
    m->nnz = buffer_read_u32(m->row_start, lengths);
    if (m->nnz > INDEX_LIMIT)
        fail(a->ctx, KRYLA_TOO_LARGE, "a product of matrices has more than %d entries",
             INDEX_LIMIT);
    m->col = arena_buffer(a, m->nnz, sizeof(uint32_t));
    m->values = arena_buffer(a, m->nnz, type_size(m->type));
}

buffer *csr_entry_rows(arena *a, const csr *m)
{
    context *ctx = a->ctx;
    buffer *row = arena_buffer(a, m->nnz, sizeof(uint32_t));
    launch(pattern_program(ctx), "entry_rows", csr_grid(ctx, m),
           ARGS(arg_u32(m->rows), arg_u32(csr_lanes(ctx, m)), arg_in(m->row_start), arg_out(row)));
    return row;
}

static value_map assemble_entries(arena *a, csr *m, buffer *row, buffer *col, size_t count)
{
    context *ctx = a->ctx;
    program *p = assembly_program(ctx);
    arena scratch = arena_on(ctx);
    grouping sorted = group_by(&scratch, row, col, count, m->rows);
    count = buffer_size(sorted.member) / sizeof(uint32_t);
    buffer *entry = arena_buffer(&scratch, count + 1, sizeof(uint32_t));
    launch(p, "mark_new_entries", grid_over(ctx, count),
           ARGS(arg_u32(count), arg_in(sorted.member), arg_in(row), arg_in(col), arg_out(entry)));
    scan(ctx, entry, count);
    m->nnz = buffer_read_u32(entry, count);
    m->row_start = arena_buffer(a, m->rows + 1, sizeof(uint32_t));
    m->col = arena_buffer(a, m->nnz, sizeof(uint32_t));
    value_map map = {.source = arena_keep(a, sorted.member)};
    if (m->nnz < count)
        map.start = arena_buffer(a, m->nnz + 1, sizeof(uint32_t));
    launch(p, "merge_repeats", grid_over(ctx, MAX(count, m->rows) + 1),
           ARGS(arg_u32(m->rows), arg_u32(count), arg_in(sorted.start), arg_in(sorted.member),
                arg_in(col), arg_in(entry), arg_out(m->row_start), arg_out(m->col),
                arg_out(map.start)));
    arena_release(&scratch);
    return map;
}

csr csr_expand(arena *a, const csr *blocks, size_t block, bool column_major, value_map *map)
{
    context *ctx = a->ctx;
    double entries = (double)blocks->nnz * (double)(block * block);
    if (entries > INDEX_LIMIT)
        fail(ctx, KRYLA_TOO_LARGE, "in blocks of %zu the matrix has %.0f entries; the limit is %d",
             block, entries, INDEX_LIMIT);
    csr m = {.rows = blocks->rows * block,
             .cols = blocks->cols * block,
             .nnz = blocks->nnz * block * block,
             .type = blocks->type};
    m.row_start = arena_buffer(a, m.rows + 1, sizeof(uint32_t));
    m.col = arena_buffer(a, m.nnz, sizeof(uint32_t));
    if (map)
        *map = (value_map){.source = arena_buffer(a, m.nnz, sizeof(uint32_t))};
    grid g = csr_grid(ctx, &m);
    g.groups = MAX(g.groups, 1);
    launch(assembly_program(ctx), "expand_blocks", g,
           ARGS(arg_u32(m.rows), arg_u32(csr_lanes(ctx, &m)), arg_u32(block), arg_u32(column_major),
                arg_in(blocks->row_start), arg_in(blocks->col), arg_out(m.row_start),
                arg_out(m.col), arg_out(map ? map->source : NULL)));
    return m;
}

value_map csr_assemble(arena *a, csr *m, buffer *row, buffer *col, size_t count, size_t block)
{
    if (block <= 1)
        return assemble_entries(a, m, row, col, count);
    context *ctx = a->ctx;
    program *p = assembly_program(ctx);
    arena scratch = arena_on(ctx);
    buffer *block_row = arena_buffer(&scratch, count, sizeof(uint32_t));
    buffer *block_col = arena_buffer(&scratch, count, sizeof(uint32_t));
    launch(p, "find_blocks", grid_over(ctx, count),
           ARGS(arg_u32(count), arg_u32(block), arg_in(row), arg_in(col), arg_out(block_row),
                arg_out(block_col)));
    csr blocks = {.rows = m->rows / block, .cols = m->cols / block, .type = m->type};
    assemble_entries(&scratch, &blocks, block_row, block_col, count);
    *m = csr_expand(a, &blocks, block, false, NULL);
    arena_release(&scratch);

    buffer *target = arena_buffer(&scratch, count, sizeof(uint32_t));
    launch(p, "find_entries", grid_over(ctx, count),
           ARGS(arg_u32(count), arg_in(row), arg_in(col), arg_in(m->row_start), arg_in(m->col),
                arg_out(target)));
    grouping sources = group_by(a, target, NULL, count, m->nnz);
    arena_release(&scratch);
    if (sources.longest == 1 && buffer_size(sources.member) == m->nnz * sizeof(uint32_t)) {
        arena_drop(a, sources.start);
        sources.start = NULL;
    }
    return (value_map){.start = sources.start, .source = sources.member};
}

csr csr_transpose_pattern(arena *a, const csr *m, value_map *map)
{
    context *ctx = a->ctx;
    arena scratch = arena_on(ctx);
    grouping by_column = group_by(a, m->col, NULL, m->nnz, m->cols);
    buffer *row = csr_entry_rows(&scratch, m);
    csr t = {.rows = m->cols,
             .cols = m->rows,
             .nnz = m->nnz,
             .type = m->type,
             .row_start = by_column.start,
             .col = arena_buffer(a, m->nnz, sizeof(uint32_t))};
    launch(pattern_program(ctx), "gather_indices", grid_over(ctx, m->nnz),
           ARGS(arg_u32(m->nnz), arg_in(by_column.member), arg_in(row), arg_out(t.col)));
    arena_release(&scratch);
    *map = (value_map){.source = by_column.member};
    return t;
}

buffer *csr_map_values(arena *a, const csr *m, const value_map *map, buffer *input)
{
    if (!map->source)
        return input;
    buffer *values = arena_buffer(a, m->nnz, type_size(m->type));
    launch(values_program(a->ctx, m->type), "map_values", grid_over(a->ctx, m->nnz),
           ARGS(arg_u32(m->nnz), arg_u32(map->conjugated), arg_in(map->start), arg_in(map->source),
                arg_in(input), arg_out(values)));
    return values;
}

/* A counting sort, in which every group has its own count for each column. */
static csr transpose_on_cpu(arena *a, const csr *m, bool conjugated)
{
    context *ctx = a->ctx;
    program *p = program_get(ctx, "matrix/transpose.cl", "-DSCALAR=%s", type_name(m->type));
    grid g = grid_with_tables(ctx, m->nnz, m->cols / 2);
    csr t = {.rows = m->cols,
             .cols = m->rows,
             .nnz = m->nnz,
             .type = m->type,
             .row_start = arena_buffer(a, m->cols + 1, sizeof(uint32_t)),
             .col = arena_buffer(a, m->nnz, sizeof(uint32_t)),
             .values = arena_buffer(a, m->nnz, type_size(m->type))};
    buffer *counts = buffer_create(ctx, g.groups * m->cols, sizeof(uint32_t));
    launch(p, "count_columns", g,
           ARGS(arg_u32(m->rows), arg_u32(m->cols), arg_in(m->row_start), arg_in(m->col),
                arg_out(counts)));
    launch(p, "add_counts", grid_over(ctx, m->cols),
           ARGS(arg_u32(m->cols), arg_u32(g.groups), arg_inout(counts), arg_out(t.row_start)));
    scan(ctx, t.row_start, t.rows);
    launch(p, "place_transposed", g,
           ARGS(arg_u32(m->rows), arg_u32(m->cols), arg_u32(conjugated), arg_in(m->row_start),
                arg_in(m->col), arg_in(m->values), arg_inout(counts), arg_in(t.row_start),
                arg_out(t.col), arg_out(t.values)));
    buffer_release(counts);
    return t;
}

csr csr_transpose(arena *a, const csr *m, bool conjugated)
{
    if (a->ctx->device.traits.cpu)
        return transpose_on_cpu(a, m, conjugated);
    value_map map;
    csr t = csr_transpose_pattern(a, m, &map);
    map.conjugated = conjugated;
    t.values = csr_map_values(a, &t, &map, m->values);
    arena_drop(a, map.source);
    return t;
}
