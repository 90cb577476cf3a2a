/* Plain and smoothed aggregation (Vanek, Mandel and Brezina, Computing 56, 1996). */
#include "matrix/gustavson.h"
#include "precond/amg/coarsen.h"

/* Nodes that are still undecided after these rounds are few, and join or found an aggregate. A
 * fixed count needs no wait for the device. */
enum { ROOT_ROUNDS = 6 };

/* Over the l1 norm of a row. The usual 4/3 is for the spectral radius, which is often smaller. */
static const double damping = 1.65;

typedef struct aggregates {
    size_t nodes, count, members;
    buffer *root;           /* of each node, or UINT32_MAX */
    buffer *number;         /* of a root's aggregate */
    buffer *members_before; /* each node */
} aggregates;

static buffer *words(arena *a, size_t count)
{
    return arena_buffer(a, count, sizeof(uint32_t));
}

static csr condense_blocks(program *p, arena *a, const linear_system *s)
{
    const csr *A = &s->A;
    size_t nodes = A->rows / s->block, nnz = A->nnz / (s->block * s->block);
    csr N = {.rows = nodes,
             .cols = nodes,
             .nnz = nnz,
             .type = A->type,
             .row_start = words(a, nodes + 1),
             .col = words(a, nnz),
             .values = arena_buffer(a, nnz, type_size(A->type))};
    launch_rows(p, "condense_blocks", A,
                ARGS(arg_u32(s->block), arg_in(s->unit), arg_out(N.row_start), arg_out(N.col),
                     arg_out(N.values)));
    return N;
}

/* The choice of roots in row order, which also gives their neighbours to them. */
static void sweep_roots(program *p, arena *a, const csr *N, buffer *strongest, double threshold,
                        buffer *root)
{
    context *ctx = a->ctx;
    size_t groups = csr_grid(ctx, N).groups;
    buffer *lists = words(a, N->nnz + 2 * N->rows), *lengths = words(a, groups);
    launch_rows(p, "list_links", N,
                ARGS(arg_real(N->type, threshold), arg_in(strongest), arg_out(lists),
                     arg_out(lengths), arg_out(root)));
    launch(p, "sweep_roots", grid_of(1),
           ARGS(arg_u32(N->rows), arg_u32(groups), arg_in(N->row_start), arg_in(lists),
                arg_in(lengths), arg_inout(root)));
}

/* The choice at random, in rounds. Returns the links. */
static buffer *choose_roots(program *p, arena *a, const csr *N, buffer *strongest, double threshold,
                            buffer *nearby, buffer *root)
{
    buffer *link = words(a, N->nnz), *key = words(a, N->rows);
    launch_rows(p, "link_nodes", N,
                ARGS(arg_real(N->type, threshold), arg_in(strongest), arg_out(link), arg_out(key),
                     arg_out(nearby), arg_out(root)));
    for (int round = 0; round < ROOT_ROUNDS; round++) {
        launch_pattern(p, "spread_keys", N, ARGS(arg_in(link), arg_in(key), arg_inout(nearby)));
        launch_pattern(p, "choose_roots", N,
                       ARGS(arg_in(link), arg_in(nearby), arg_inout(key), arg_inout(root)));
    }
    return link;
}

static aggregates find_aggregates(program *p, arena *a, const csr *N, buffer *strongest,
                                  double threshold, bool sweeps, bool counts_members)
{
    size_t n = N->rows;
    arena scratch = arena_on(a->ctx);
    buffer *link = NULL, *other = words(&scratch, n);
    aggregates g = {n, .root = words(a, n), words(a, n + 1), words(a, n + 1)};
    if (sweeps)
        sweep_roots(p, &scratch, N, strongest, threshold, g.root);
    else
        link = choose_roots(p, &scratch, N, strongest, threshold, other, g.root);
    /* Two passes along links reach every linked node; the others follow in two more. After the
     * sweep those two suffice. */
    for (int pass = sweeps ? 2 : 0; pass < 4; pass++)
        launch_rows(p, "join_aggregates", N,
                    ARGS(arg_real(N->type, threshold), arg_in(strongest),
                         arg_in(pass < 2 ? link : NULL), arg_in(pass % 2 ? other : g.root),
                         arg_out(pass % 2 ? g.root : other), arg_out(pass == 3 ? g.number : NULL),
                         arg_out(pass == 3 ? g.members_before : NULL)));
    arena_release(&scratch);
    scan(a->ctx, g.number, n);
    if (counts_members)
        scan(a->ctx, g.members_before, n);
    g.count = buffer_read_u32(g.number, n);
    g.members = counts_members ? buffer_read_u32(g.members_before, n) : 0;
    return g;
}

/* The prolongator that spans the near-null vectors on each aggregate. */
static csr make_tentative(program *p, arena *a, const linear_system *s, const aggregates *g,
                          buffer *coarse_basis)
{
    context *ctx = a->ctx;
    csr T = {.rows = s->A.rows,
             .cols = g->count * s->width,
             .nnz = g->members * s->block * s->width,
             .type = s->A.type};
    if (T.nnz > INDEX_LIMIT)
        fail(ctx, KRYLA_TOO_LARGE, "%zu near-null vectors need more than %d entries", s->width,
             INDEX_LIMIT);
    T.row_start = words(a, T.rows + 2);
    T.col = words(a, T.nnz);
    T.values = arena_buffer(a, T.nnz, type_size(T.type));
    arena scratch = arena_on(ctx);
    buffer *aggregate = s->basis ? words(&scratch, g->nodes) : NULL;
    launch(p, "fill_tentative", grid_over(ctx, T.rows),
           ARGS(arg_u32(g->nodes), arg_u32(s->block), arg_u32(s->width), arg_in(g->root),
                arg_in(g->number), arg_in(g->members_before), arg_in(s->basis), arg_out(aggregate),
                arg_out(T.row_start), arg_out(T.col), arg_out(T.values)));
    if (s->basis) {
        grouping lists = group_by(&scratch, aggregate, NULL, g->nodes, g->count);
        launch(p, "orthonormalise", grid_over(ctx, ctx->device.traits.cpu ? T.nnz : g->count),
               ARGS(arg_u32(g->count), arg_u32(s->block), arg_u32(s->width), arg_in(lists.start),
                    arg_in(lists.member), arg_in(T.row_start), arg_inout(T.values),
                    arg_out(coarse_basis)));
    }
    arena_release(&scratch);
    return T;
}

static csr make_smoother(program *p, arena *a, const linear_system *s, buffer *strongest,
                         double threshold)
{
    const csr *A = &s->A;
    csr S = *A;
    S.col = words(a, A->nnz);
    S.values = arena_buffer(a, A->nnz, type_size(A->type));
    if (s->block == 1 && !s->basis)
        launch_rows(p, "filter_rows", A,
                    ARGS(arg_real(A->type, threshold), arg_real(A->type, damping),
                         arg_in(strongest), arg_out(S.col), arg_out(S.values)));
    else
        launch_rows(p, "damp_rows", A,
                    ARGS(arg_u32(s->block), arg_real(A->type, damping), arg_in(strongest),
                         arg_in(s->weight), arg_out(S.col), arg_out(S.values)));
    return S;
}

/* On a CPU one pass makes the smoothed prolongator of a scalar problem. Spoils the roots. */
static csr smooth_at_once(arena *a, const csr *A, const aggregates *g, buffer *strongest,
                          double threshold)
{
    program *p = program_get(a->ctx, "matrix/row_sums.cl precond/amg/rows.cl precond/amg/smooth.cl",
                             "-DSCALAR=%s", type_name(A->type));
    launch(p, "number_aggregates", grid_over(a->ctx, A->rows),
           ARGS(arg_u32(A->rows), arg_in(g->number), arg_inout(g->root)));
    return sum_rows(a, p, "smooth_aggregates",
                    (csr){.rows = A->rows, .cols = g->count, .nnz = A->nnz, .type = A->type},
                    ARGS(arg_in(A->row_start), arg_in(A->col), arg_in(A->values),
                         arg_real(A->type, threshold), arg_real(A->type, damping),
                         arg_in(strongest), arg_in(g->root)));
}

csr coarsen_by_aggregates(arena *a, const linear_system *fine, double threshold, bool smoothed,
                          bool is_symmetric, linear_system *coarse)
{
    kryla_type type = fine->A.type;
    bool is_system = fine->block > 1 || fine->basis;
    /* Aggregates in row order line up along a flow, and then take many times the iterations. */
    bool sweeps = a->ctx->device.traits.cpu && is_symmetric;
    bool at_once = a->ctx->device.traits.cpu && smoothed && !is_system;
    program *p =
        program_get(a->ctx, "matrix/scramble.cl precond/amg/rows.cl precond/amg/aggregation.cl",
                    "-DSCALAR=%s -DSYSTEM=%d -DSWEEPS=%d", type_name(type), is_system, sweeps);
    arena scratch = arena_on(a->ctx);
    csr nodes = fine->block > 1 ? condense_blocks(p, &scratch, fine) : fine->A, P = {0};
    buffer *strongest = find_strongest(&scratch, &nodes);
    aggregates g = find_aggregates(p, &scratch, &nodes, strongest, threshold, sweeps, !at_once);
    coarse->block = coarse->width = fine->width;
    if (fine->basis)
        coarse->basis = arena_buffer(a, g.count * fine->width * fine->width, type_size(type));
    if (g.count && at_once) {
        P = smooth_at_once(a, &fine->A, &g, strongest, threshold);
    } else if (g.count && smoothed) {
        csr T = make_tentative(p, &scratch, fine, &g, coarse->basis);
        csr S = make_smoother(p, &scratch, fine, strongest, threshold);
        P = multiply(a, &S, &T);
    } else if (g.count) {
        P = make_tentative(p, a, fine, &g, coarse->basis);
    }
    arena_release(&scratch);
    return P;
}
