#include "matrix/inspect.h"
#include "kryla/operator.h"
#include <stdlib.h>

/* Findings of inspect_values in cl/matrix/values.cl. */
enum {
    NOT_SYMMETRIC = 1,
    NOT_HERMITIAN = 2,
    FAR_FROM_SYMMETRIC = 4,
    FAR_FROM_HERMITIAN = 8,
    ZERO_ON_DIAGONAL = 16,
    POSITIVE_ON_DIAGONAL = 32,
    NEGATIVE_ON_DIAGONAL = 64,
    COMPLEX_ON_DIAGONAL = 128
};
enum { SET_SIZE = 1024, SAMPLE_ROWS = 509 };

size_t inspect_row_step(const context *ctx, const csr *m, size_t step)
{
    if (step)
        return step > 1;
    return ctx->device.traits.cpu || m->rows < (size_t)16 * SAMPLE_ROWS ? 1
                                                                        : m->rows / SAMPLE_ROWS | 1;
}

static grid sample_grid(const context *ctx, const csr *m, size_t step)
{
    grid g = csr_grid(ctx, m);
    g.groups = divide_up(g.groups, step);
    return g;
}

pattern_facts inspect_pattern(context *ctx, const csr *m)
{
    arena scratch = arena_on(ctx);
    uint32_t found[3];
    buffer *facts = arena_zeros(&scratch, COUNT(found), sizeof *found);
    grid g = csr_grid(ctx, m);
    g.groups = MIN(g.groups, 2 * grid_reducing(ctx, m->rows + m->nnz).groups);
    launch(pattern_program(ctx), "inspect_rows", g,
           ARGS(arg_u32(m->rows), arg_u32(csr_lanes(ctx, m)), arg_in(m->row_start), arg_in(m->col),
                arg_inout(facts)));
    buffer_read(facts, 0, sizeof found, found);
    arena_release(&scratch);
    return (pattern_facts){.longest_row = found[0], .bandwidth = found[1], .canonical = !found[2]};
}

size_t inspect_blocks(context *ctx, const csr *m, size_t smallest, size_t largest)
{
    uint32_t candidates = 0;
    for (size_t block = smallest; block <= largest; block++)
        if (m->rows % block == 0 && m->cols % block == 0 && m->nnz % (block * block) == 0)
            candidates |= 1U << (block - smallest);
    if (!candidates)
        return 1;
    arena scratch = arena_on(ctx);
    buffer *rejected = arena_zeros(&scratch, 1, sizeof(uint32_t));
    for (size_t step = 0; (step = inspect_row_step(ctx, m, step));)
        launch(pattern_program(ctx), "reject_blocks", grid_reducing(ctx, divide_up(m->rows, step)),
               ARGS(arg_u32(m->rows), arg_u32(step), arg_u32(smallest), arg_u32(candidates),
                    arg_in(m->row_start), arg_in(m->col), arg_inout(rejected)));
    candidates &= ~buffer_read_u32(rejected, 0);
    arena_release(&scratch);
    for (size_t block = largest; block >= smallest; block--)
        if (candidates >> (block - smallest) & 1)
            return block;
    return 1;
}

static void read_offsets(context *ctx, offset_list *list)
{
    int32_t *offsets = host_alloc(ctx, list->count, sizeof *offsets);
    if (!offsets)
        return;
    buffer_read(list->offsets, 0, list->count * sizeof *offsets, offsets);
    for (size_t d = 0; d < list->count; d++) {
        if (d + LAST_OFFSETS >= list->count)
            list->last[d + LAST_OFFSETS - list->count] = offsets[d];
        list->negative += offsets[d] < 0;
        list->has_main |= offsets[d] == 0;
        list->lowest = MIN(list->lowest, offsets[d]);
        list->highest = MAX(list->highest, offsets[d]);
    }
    free(offsets);
}

offset_list inspect_offsets(arena *a, const csr *m, size_t bandwidth, size_t most)
{
    context *ctx = a->ctx;
    program *p = pattern_program(ctx);
    arena scratch = arena_on(ctx);
    size_t span = 2 * bandwidth + 1;
    buffer *seen = arena_zeros(&scratch, span + 1, sizeof(uint32_t));
    for (size_t step = 0; (step = inspect_row_step(ctx, m, step));)
        launch(p, "mark_offsets", sample_grid(ctx, m, step),
               ARGS(arg_u32(m->rows), arg_u32(csr_lanes(ctx, m)), arg_u32(step), arg_u32(bandwidth),
                    arg_in(m->row_start), arg_in(m->col), arg_inout(seen)));
    scan(ctx, seen, span);
    offset_list list = {.count = buffer_read_u32(seen, span)};
    if (list.count <= most) {
        list.offsets = arena_buffer(a, list.count, sizeof(int32_t));
        launch(p, "list_offsets", grid_over(ctx, span),
               ARGS(arg_u32(span), arg_u32(bandwidth), arg_in(seen), arg_out(list.offsets)));
        read_offsets(ctx, &list);
    }
    arena_release(&scratch);
    return list;
}

static void fail_not_finite(context *ctx, const csr *m, size_t entry, int base)
{
    size_t row = 0; /* the last that starts at or before the entry */
    for (size_t step = floor_power_of_two(m->rows); step; step /= 2)
        if (row + step < m->rows && buffer_read_u32(m->row_start, row + step) <= entry)
            row += step;
    fail(ctx, KRYLA_NOT_FINITE,
         "the matrix entry in row %zu, column %zu (counted from %d) is NaN or infinite as %s",
         row + (size_t)base, buffer_read_u32(m->col, entry) + (size_t)base, base,
         type_name(m->type));
}

static int properties_from(uint32_t found, bool is_square)
{
    const uint32_t both_signs = POSITIVE_ON_DIAGONAL | NEGATIVE_ON_DIAGONAL;
    if (!is_square)
        return 0;
    bool definite =
        !(found & (ZERO_ON_DIAGONAL | COMPLEX_ON_DIAGONAL)) && (found & both_signs) != both_signs;
    return (found & FAR_FROM_SYMMETRIC ? 0 : KRYLA_SYMMETRIC) |
           (found & FAR_FROM_HERMITIAN ? 0 : KRYLA_HERMITIAN) |
           (found & ZERO_ON_DIAGONAL ? 0 : KRYLA_FULL_DIAGONAL) |
           (definite ? KRYLA_DEFINITE_DIAGONAL : 0);
}

value_facts inspect_values(arena *a, const csr *m, bool wants_table, int base)
{
    context *ctx = a->ctx;
    value_facts v = {0};
    struct {
        uint32_t findings, distinct, first_bad_inverted;
    } found;
    buffer *facts = arena_zeros(a, 1, sizeof found);
    if (wants_table) {
        v.set = arena_zeros(a, (size_t)2 * SET_SIZE, sizeof(uint32_t));
        v.table = arena_zeros(a, CODES, type_size(m->type));
    }
    bool is_square = m->rows == m->cols;
    for (size_t step = 0; (step = inspect_row_step(ctx, m, step));)
        launch(values_program(ctx, m->type), "inspect_values", sample_grid(ctx, m, step),
               ARGS(arg_u32(m->rows), arg_u32(csr_lanes(ctx, m)), arg_u32(step), arg_u32(is_square),
                    arg_in(m->row_start), arg_in(m->col), arg_in(m->values), arg_inout(facts),
                    arg_inout(v.set), arg_inout(v.table)));
    buffer_read(facts, 0, sizeof found, &found);
    if (found.first_bad_inverted)
        fail_not_finite(ctx, m, ~found.first_bad_inverted, base);
    v.properties = properties_from(found.findings, is_square);
    if (is_square && !(found.findings & NOT_SYMMETRIC))
        v.mirror = MIRROR_PLAIN;
    else if (is_square && !(found.findings & NOT_HERMITIAN))
        v.mirror = MIRROR_CONJUGATE;
    v.distinct = wants_table && found.distinct < CODES ? found.distinct + 1 : 0;
    return v;
}
