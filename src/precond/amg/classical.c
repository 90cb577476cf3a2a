/* Classical coarsening: a subset of the unknowns is kept, and the rest are interpolated. */
#include "precond/amg/coarsen.h"

/* Points that are still undecided after these rounds are few, and become coarse. A fixed count
 * needs no wait for the device. */
enum { ROUNDS = 6 };

/* In a row of P. */
enum { MOST_WEIGHTS = 4 };

typedef struct splitting {
    program *code;
    const csr *A;
    buffer *strongest, *link;
    buffer *number; /* the coarse points before each point */
} splitting;

static void choose_coarse_points(arena *a, splitting *s, double threshold)
{
    context *ctx = a->ctx;
    const csr *A = s->A;
    arena scratch = arena_on(ctx);
    buffer *key = arena_zeros(&scratch, A->rows, sizeof(uint32_t));
    buffer *lost = arena_buffer(&scratch, A->rows, sizeof(uint32_t));
    s->strongest = find_strongest(a, A);
    s->link = arena_buffer(a, A->nnz, sizeof(uint32_t));
    s->number = arena_buffer(a, A->rows + 1, sizeof(uint32_t));
    launch_rows(
        s->code, "link_points", A,
        ARGS(arg_real(A->type, threshold), arg_in(s->strongest), arg_out(s->link), arg_inout(key)));
    launch(s->code, "rank_points", grid_over(ctx, A->rows),
           ARGS(arg_u32(A->rows), arg_in(s->strongest), arg_inout(key), arg_out(lost)));
    for (size_t round = 1; round <= ROUNDS; round++) {
        launch_pattern(s->code, "compete", A,
                       ARGS(arg_u32(round), arg_in(s->link), arg_in(key), arg_inout(lost)));
        launch_pattern(s->code, "decide", A,
                       ARGS(arg_u32(round), arg_in(s->link), arg_in(lost), arg_in(s->strongest),
                            arg_inout(key), arg_out(round == ROUNDS ? s->number : NULL)));
    }
    scan(ctx, s->number, A->rows);
    arena_release(&scratch);
}

/* All the weights, as the product E D of classical.cl. It uses up the links. */
static csr interpolate(arena *a, const splitting *s)
{
    const csr *A = s->A;
    arena scratch = arena_on(a->ctx);
    buffer *direct = arena_buffer(&scratch, A->rows, type_size(A->type));
    csr D = {.rows = A->rows,
             .type = A->type,
             .row_start = arena_buffer(&scratch, A->rows + 2, sizeof(uint32_t))};
    launch_rows(s->code, "measure_direct", A,
                ARGS(arg_in(s->link), arg_in(s->number), arg_out(D.row_start), arg_out(direct)));
    csr_allocate(&scratch, &D, A->rows + 1);
    D.cols = buffer_read_u32(s->number, A->rows);
    launch_rows(s->code, "fill_direct", A,
                ARGS(arg_in(s->link), arg_in(s->number), arg_in(D.row_start), arg_out(D.col),
                     arg_out(D.values)));
    csr E = *A;
    E.col = s->link;
    E.values = arena_buffer(&scratch, A->nnz, type_size(A->type));
    launch_rows(s->code, "extend_rows", A,
                ARGS(arg_in(s->strongest), arg_in(s->number), arg_in(direct), arg_inout(E.col),
                     arg_inout(E.values)));
    csr W = multiply(a, &E, &D);
    arena_release(&scratch);
    return W;
}

static csr truncate_rows(program *p, arena *a, const csr *W)
{
    csr P = *W;
    P.row_start = arena_buffer(a, P.rows + 1, sizeof(uint32_t));
    launch(
        p, "measure_truncated", grid_over(a->ctx, P.rows),
        ARGS(arg_u32(P.rows), arg_u32(MOST_WEIGHTS), arg_in(W->row_start), arg_out(P.row_start)));
    csr_allocate(a, &P, P.rows);
    launch_rows(p, "truncate_rows", W,
                ARGS(arg_in(P.row_start), arg_out(P.col), arg_inout(P.values)));
    return P;
}

csr coarsen_classically(arena *a, const csr *A, double threshold)
{
    arena scratch = arena_on(a->ctx);
    splitting s = {.code = program_get(
                       a->ctx, "matrix/scramble.cl precond/amg/rows.cl precond/amg/classical.cl",
                       "-DSCALAR=%s", type_name(A->type)),
                   .A = A};
    choose_coarse_points(&scratch, &s, threshold);
    csr W = interpolate(&scratch, &s), P = truncate_rows(s.code, a, &W);
    arena_release(&scratch);
    return P;
}
