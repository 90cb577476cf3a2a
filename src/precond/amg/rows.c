/* Passes over the rows of a level, which every kind of coarsening needs. */
#include "precond/amg/coarsen.h"

/* The smoother alone takes care of a row that its diagonal dominates this much. */
static const double lone_share = 0.2;

/* A hub has this many times the mean number of entries, plus a margin. */
enum { HUB_FACTOR = 16, HUB_MARGIN = 128 };

program *level_program(context *ctx, kryla_type type)
{
    return program_get(ctx, "matrix/scramble.cl precond/amg/rows.cl precond/amg/level.cl",
                       "-DSCALAR=%s -DMOST_DENSE=%d", type_name(type), MOST_DENSE);
}

static void launch_teams(program *p, const char *kernel, const csr *A, size_t own,
                         const argument *rest, size_t count)
{
    if (!p)
        return;
    const context *ctx = p->ctx;
    /* Few rows cannot occupy the device, so each gets more work-items. */
    size_t each = A->rows < (size_t)512 * ctx->device.info.compute_units ? 1 : 2;
    size_t most = MIN((size_t)ctx->device.traits.simd_width, p->group_size);
    size_t lanes = floor_power_of_two(MIN(A->nnz / MAX(each * A->rows, 1), most));
    grid g = ctx->device.traits.cpu ? csr_grid(ctx, A)
                                    : grid_of(divide_up(A->rows * lanes, p->group_size));
    const argument of_matrix[] = {arg_u32(A->rows), arg_u32(lanes), arg_in(A->row_start),
                                  arg_in(A->col), arg_in(A->values)};
    launch_joined(p, kernel, g, of_matrix, own, rest, count);
}

void launch_rows(program *p, const char *kernel, const csr *A, const argument *rest, size_t count)
{
    launch_teams(p, kernel, A, 5, rest, count);
}

void launch_pattern(program *p, const char *kernel, const csr *A, const argument *rest,
                    size_t count)
{
    launch_teams(p, kernel, A, 3, rest, count);
}

buffer *find_strongest(arena *a, const csr *A)
{
    buffer *strongest = arena_buffer(a, A->rows, type_size(type_real(A->type)));
    size_t longest_usual = HUB_FACTOR * (A->nnz / MAX(A->rows, 1)) + HUB_MARGIN;
    launch_rows(level_program(a->ctx, A->type), "find_strongest", A,
                ARGS(arg_u32(MIN(longest_usual, INDEX_LIMIT)), arg_real(A->type, lone_share),
                     arg_out(strongest)));
    return strongest;
}

void weigh_rows(arena *a, linear_system *s, buffer *shape)
{
    const csr *A = &s->A;
    program *p = level_program(a->ctx, A->type);
    if (s->block > 1) {
        s->unit = arena_buffer(a, A->rows, type_size(type_real(A->type)));
        launch_rows(p, "find_units", A, ARGS(arg_out(s->unit)));
    }
    s->weight = arena_buffer(a, A->rows, type_size(A->type));
    launch_rows(p, "weigh_rows", A, ARGS(arg_in(s->unit), arg_out(s->weight), arg_out(shape)));
}
