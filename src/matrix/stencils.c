#include "matrix/stencils.h"

/* Searches in a fuller hash table take long. With few rows the table would outweigh the matrix. */
enum { MOST_STENCILS = 200, FEWEST_ROWS = 512 };

/* On more diagonals, a GPU reads the codes of single values faster. */
enum { MOST_DIAGONALS = 32 };

/* So that a product can load several values at once. */
enum { WIDTH_STEP = 4 };

stencil_set stencils_find(arena *a, const layout *l, const csr *m)
{
    context *ctx = a->ctx;
    if (l->format != FORMAT_DIA || m->rows < FEWEST_ROWS || l->diagonals.count > MOST_DIAGONALS)
        return (stencil_set){0};
    layout trial = *l;
    trial.stencil_width = round_up(l->diagonals.count, WIDTH_STEP);
    stencil_set set = {.width = trial.stencil_width,
                       .of_row = arena_buffer(a, m->rows, 1),
                       .table = arena_zeros(a, CODES * trial.stencil_width, type_size(m->type))};
    buffer *holders = arena_zeros(a, CODES + 1, sizeof(uint32_t));
    for (size_t step = 0; (step = inspect_row_step(ctx, m, step));)
        layout_launch(&trial, values_program(ctx, m->type), "find_stencils",
                      grid_reducing(ctx, divide_up(m->rows, step)),
                      ARGS(arg_u32(m->rows), arg_u32(step), arg_u32(MOST_STENCILS),
                           arg_in(m->row_start), arg_in(m->col), arg_in(m->values),
                           arg_inout(holders), arg_out(set.of_row), arg_inout(set.table)));
    set.count = buffer_read_u32(holders, CODES);
    return set.count && set.count <= MOST_STENCILS ? set : (stencil_set){0};
}
