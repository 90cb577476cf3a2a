#include "precond/amg/hierarchy.h"
#include "matrix/gustavson.h"
#include "precond/incomplete/incomplete.h"
#include <math.h>

/* A level that keeps more of its unknowns than this is not worth having. */
static const double most_kept = 0.8;

/* Patterns that speed up updates are kept up to this multiple of the matrix as CSR. */
static const double most_memory = 3.7;

/* Thinning drops the entries that are less than this share of their rows. It is no round number,
 * so that the entries of a regular stencil do not sit on it. */
static const double least_share = 0.0037;

/* The entries that a product gets through in the time of a launch. */
static size_t launch_entries(const context *ctx)
{
    return ctx->device.traits.cpu ? 1 << 15 : (size_t)ctx->device.info.compute_units << 14;
}

bool is_large(const context *ctx, size_t entries)
{
    return entries >= launch_entries(ctx);
}

static bool is_rounded(const hierarchy *h, kryla_type type)
{
    return h->type != type;
}

/* `gain` times the values in the coarse type, or the values themselves. */
static buffer *narrow(const hierarchy *h, arena *a, kryla_type type, buffer *values, double gain)
{
    if (!is_rounded(h, type))
        return values;
    size_t count = buffer_size(values) / type_size(type);
    buffer *rounded = arena_buffer(a, count, type_size(h->type));
    launch(level_program(h->ctx, type), "narrow_values", grid_over(h->ctx, count),
           ARGS(arg_u32(count), arg_real(type, gain), arg_in(values), arg_out(rounded)));
    return rounded;
}

static csr widen(const hierarchy *h, arena *a, const matrix *stored, kryla_type type)
{
    csr m = matrix_csr(stored, a);
    if (!is_rounded(h, type))
        return m;
    buffer *rounded = m.values;
    m.type = type;
    m.values = arena_buffer(a, m.nnz, type_size(type));
    launch(level_program(h->ctx, type), "widen_values", grid_over(h->ctx, m.nnz),
           ARGS(arg_u32(m.nnz), arg_in(rounded), arg_out(m.values)));
    arena_drop(a, rounded);
    return m;
}

static matrix *store(const hierarchy *h, const csr *m, size_t block, double gain)
{
    arena scratch = arena_on(h->ctx);
    csr rounded = *m;
    rounded.type = h->type;
    rounded.values = narrow(h, &scratch, m->type, m->values, gain);
    /* Another format wins back its conversion only on a large level that is used often, and never
     * for R, whose gathers take the time. */
    bool converts =
        h->options->solves == SOLVES_MANY && is_large(h->ctx, m->nnz) && m->rows >= m->cols;
    options o = *h->options;
    o.format = converts ? FORMAT_AUTO : FORMAT_CSR;
    o.chunk = o.sigma = -1;
    matrix *stored = matrix_create(
        h->ctx, &rounded, &(matrix_recipe){.options = &o, .block = block, .is_derived = true});
    arena_release(&scratch);
    return stored;
}

static buffer *narrow_finest(const hierarchy *h, arena *a, const matrix *A)
{
    return narrow(h, a, A->base.type, matrix_numbers(A), h->gain);
}

static matrix *store_finest(const hierarchy *h, matrix *A)
{
    if (!is_rounded(h, A->base.type))
        return (matrix *)operator_retain(&A->base);
    arena scratch = arena_on(h->ctx);
    matrix *stored = matrix_twin(A, h->type, narrow_finest(h, &scratch, A));
    arena_release(&scratch);
    return stored;
}

static void renew_finest(hierarchy *h)
{
    level *l = h->levels;
    matrix *twin = l->A;
    buffer *numbers = matrix_numbers(twin);
    if (!matrix_is_twin(twin)) {
        numbers->retired = true;
        l->A = store_finest(h, twin->original);
        operator_release(&twin->base);
        operator_release(l->dilu);
        l->dilu = NULL;
        return;
    }
    arena scratch = arena_on(h->ctx);
    buffer_copy(narrow_finest(h, &scratch, twin->original), 0, numbers, 0, buffer_size(numbers));
    twin->base.version++;
    arena_release(&scratch);
}

static csr thin_pattern(arena *a, const linear_system *s)
{
    const csr *A = &s->A;
    program *p = level_program(a->ctx, A->type);
    buffer *kept = arena_buffer(a, A->nnz + 1, sizeof(uint32_t));
    launch_rows(p, "flag_kept", A,
                ARGS(arg_real(A->type, least_share), arg_in(s->weight), arg_out(kept)));
    scan(a->ctx, kept, A->nnz);
    csr thin = *A;
    thin.nnz = buffer_read_u32(kept, A->nnz);
    thin.row_start = arena_buffer(a, thin.rows + 1, sizeof(uint32_t));
    thin.col = arena_buffer(a, thin.nnz, sizeof(uint32_t));
    launch_rows(p, "list_kept", A, ARGS(arg_in(kept), arg_out(thin.row_start), arg_out(thin.col)));
    arena_drop(a, kept);
    return thin;
}

/* Makes the matrix of a level below the finest, or renews its values. */
static void store_coarse(const hierarchy *h, level *l, const linear_system *s)
{
    arena scratch = arena_on(h->ctx);
    csr m = s->A;
    if (!l->A)
        l->is_thinned = s->width == 1 && !s->basis && s->weight &&
                        is_large(h->ctx, (h->options->solves == SOLVES_MANY ? 16 : 1) * m.nnz);
    if (l->is_thinned) {
        m = l->A ? l->A->pattern : thin_pattern(&scratch, s);
        m.type = s->A.type;
        m.values = arena_buffer(&scratch, m.nnz, type_size(m.type));
        launch_rows(level_program(h->ctx, m.type), "thin_values", &s->A,
                    ARGS(arg_in(m.row_start), arg_in(m.col), arg_out(m.values)));
    }
    if (l->A)
        matrix_set_values(l->A, narrow(h, &scratch, m.type, m.values, h->gain));
    else
        l->A = store(h, &m, s->block, h->gain);
    arena_release(&scratch);
}

/* Chebyshev's polynomial is a product of Jacobi sweeps, whose factors are its inverse roots. The
 * l1 weights bound the spectrum by 1, so no eigenvalue needs to be estimated. */
static void choose_sweeps(const hierarchy *h, level *l)
{
    const amg_recipe *r = &h->recipe;
    /* Each level adds to the error, so those that cost next to nothing get a second sweep. */
    size_t cost = l->A->pattern.nnz + launch_entries(h->ctx);
    bool doubles = r->may_double && 16 * cost <= h->levels->A->pattern.nnz;
    bool chebyshev = doubles || r->smoother == SMOOTHER_CHEBYSHEV;
    l->sweeps = doubles ? 2 : r->sweeps;
    /* The bound is tight on the finest level, but a Galerkin product stays well below it. */
    bool is_slack = l != h->levels && l->sweeps == 1 && r->coarsening == COARSENING_CLASSICAL;
    double lowest = is_slack ? 0.07 : 0.3 / (chebyshev ? sqrt(l->sweeps) : 1);
    for (int k = 0; k < l->sweeps; k++) {
        double place = chebyshev ? cos(M_PI * (k + 0.5) / l->sweeps) : 0;
        l->factors[k] = 2 / (1 + lowest + (1 - lowest) * place);
    }
}

/* Sets what smooths or solves on a level, in its old buffers if it has any. */
static void prepare_level(hierarchy *h, level *l, const linear_system *s)
{
    context *ctx = h->ctx;
    const csr *A = &s->A;
    if (A->rows <= MOST_DENSE) {
        if (!l->inverse)
            l->inverse = arena_buffer(&h->storage, A->rows * A->rows, type_size(A->type));
        launch(level_program(ctx, A->type), "invert_dense", grid_of(1),
               ARGS(arg_u32(A->rows), arg_u32(1), arg_in(A->row_start), arg_in(A->col),
                    arg_in(A->values), arg_real(A->type, h->gain), arg_inout(l->inverse)));
        return;
    }
    arena scratch = arena_on(ctx);
    buffer *weight = narrow(h, &scratch, A->type, s->weight, 1 / h->gain);
    if (l->weight)
        buffer_copy(weight, 0, l->weight, 0, buffer_size(weight));
    else
        l->weight = arena_keep(&h->storage, weight);
    arena_release(&scratch);

    if (l->dilu)
        operator_refresh(l->dilu);
    else if (h->recipe.smoother == SMOOTHER_DILU && !failed(ctx))
        l->dilu = incomplete_create(
            l->A, &(incomplete_recipe){.kind = KRYLA_DILU, .ordering = ORDERING_COLOR});
}

static csr find_prolongator(const hierarchy *h, arena *a, const linear_system *fine,
                            linear_system *coarse)
{
    const amg_recipe *r = &h->recipe;
    if (r->coarsening == COARSENING_CLASSICAL)
        return coarsen_classically(a, &fine->A, r->strength);
    return coarsen_by_aggregates(a, fine, r->strength, r->coarsening == COARSENING_SMOOTHED,
                                 r->is_symmetric, coarse);
}

/* R A P, into `a`. On the way `l` gets its P, whose values in `held` are dropped. */
static csr form_coarse(const hierarchy *h, level *l, arena *a, arena *held, const csr *R,
                       const csr *A, const csr *P)
{
    arena scratch = arena_on(h->ctx);
    bool at_once = h->ctx->device.traits.cpu;
    csr product = at_once ? gustavson_multiply_three(a, R, A, P) : multiply(&scratch, A, P);
    l->P = store(h, P, 1, 1);
    arena_drop(held, P->values);
    if (!at_once)
        product = multiply(a, R, &product);
    arena_release(&scratch);
    return product;
}

/* Gives level `l` its P and R, and `a` the system below it. False if there is to be none. */
static bool coarsen(hierarchy *h, level *l, arena *a, const linear_system *fine,
                    linear_system *coarse)
{
    arena scratch = arena_on(h->ctx);
    *coarse = (linear_system){.block = 1, .width = 1};
    csr P = find_prolongator(h, &scratch, fine, coarse);
    bool gains = P.cols && (double)P.cols <= most_kept * (double)P.rows;
    if (gains) {
        arena_keep(a, coarse->basis);
        csr R = csr_transpose(&scratch, &P, h->recipe.conjugates);
        coarse->A = form_coarse(h, l, a, &scratch, &R, &fine->A, &P);
        l->R = store(h, &R, 1, 1);
    }
    arena_release(&scratch);
    return gains && !failed(h->ctx);
}

void hierarchy_build(hierarchy *h, matrix *A, arena *held, const linear_system *finest)
{
    linear_system s = *finest, coarse;
    h->levels[0].A = store_finest(h, A);
    for (h->count = 1; !failed(h->ctx); h->count++) {
        level *l = &h->levels[h->count - 1];
        l->block = s.block;
        choose_sweeps(h, l);
        prepare_level(h, l, &s);
        arena next = arena_on(h->ctx);
        bool goes_on = !l->inverse && h->count < MOST_LEVELS && coarsen(h, l, &next, &s, &coarse);
        arena_release(held);
        *held = next;
        if (!goes_on)
            break;
        s = coarse;
        if (s.A.rows > MOST_DENSE)
            weigh_rows(held, &s, NULL);
        store_coarse(h, l + 1, &s);
    }
}

static size_t bytes_of(const void *operator_or_none)
{
    return operator_or_none ? arena_bytes(&((const linop *)operator_or_none)->storage) : 0;
}

static size_t hierarchy_bytes(const hierarchy *h)
{
    size_t bytes = arena_bytes(&h->storage);
    for (const level *l = h->levels; l < h->levels + h->count; l++) {
        bool is_own = l != h->levels || is_rounded(h, h->finest_type);
        bytes +=
            bytes_of(is_own ? l->A : NULL) + bytes_of(l->P) + bytes_of(l->R) + bytes_of(l->dilu);
    }
    return bytes;
}

/* A B on a known pattern. An unknown one is found, and kept for next time if there is room. */
static csr multiply_again(hierarchy *h, arena *a, const csr *A, const csr *B, known_pattern *known)
{
    known_pattern found = *known;
    if (!found.C.row_start) {
        found.C = multiply_pattern(a, A, B, &found.longest);
        size_t finest = h->levels->A->pattern.nnz * (type_size(A->type) + sizeof(uint32_t));
        if ((double)(hierarchy_bytes(h) + buffer_size(found.C.col)) <
                most_memory * (double)finest &&
            arena_keep(&h->storage, found.C.row_start) && arena_keep(&h->storage, found.C.col))
            *known = found;
    }
    found.C.type = A->type;
    found.C.values = multiply_values(a, A, B, &found.C, found.longest);
    return found.C;
}

static csr renew_product(hierarchy *h, level *l, arena *a, const csr *A)
{
    arena scratch = arena_on(h->ctx);
    csr P = widen(h, &scratch, l->P, A->type);
    csr AP = multiply_again(h, &scratch, A, &P, &l->AP);
    arena_drop(&scratch, P.values);
    csr R = widen(h, &scratch, l->R, A->type);
    if (!l[1].is_thinned)
        l->RAP = (known_pattern){l[1].A->pattern, l[1].A->facts.longest_row};
    csr coarse = multiply_again(h, a, &R, &AP, &l->RAP);
    arena_release(&scratch);
    return coarse;
}

void hierarchy_update(hierarchy *h, arena *held, const linear_system *finest)
{
    linear_system s = *finest;
    if (is_rounded(h, s.A.type))
        renew_finest(h);
    for (level *l = h->levels; !failed(h->ctx); l++) {
        prepare_level(h, l, &s);
        if (!l->P)
            break;
        arena next = arena_on(h->ctx);
        s = (linear_system){.A = renew_product(h, l, &next, &s.A), .block = l[1].block};
        arena_release(held);
        *held = next;
        if (l[1].inverse)
            continue;
        weigh_rows(held, &s, NULL);
        store_coarse(h, l + 1, &s);
    }
}

void hierarchy_release(hierarchy *h)
{
    for (level *l = h->levels; l < h->levels + MOST_LEVELS; l++) {
        operator_release((linop *)l->A);
        operator_release((linop *)l->P);
        operator_release((linop *)l->R);
        operator_release(l->dilu);
        *l = (level){0};
    }
    h->count = 0;
    arena_retire(&h->storage);
}

void hierarchy_describe(const hierarchy *h)
{
    context *ctx = h->ctx;
    const amg_recipe *r = &h->recipe;
    if (failed(ctx))
        return;
    note(ctx, 1, "amg: %s coarsening, strength %g, %s-cycle, %s smoother",
         options_word("coarsening", r->coarsening).text, r->strength,
         r->cycle == CYCLE_W ? "W" : "V", options_word("smoother", r->smoother).text);
    note(ctx, 1, "amg: level       rows     entries  per row  in P  sweeps  stored as");
    size_t entries = 0;
    for (size_t k = 0; k < h->count; k++) {
        const level *l = &h->levels[k];
        const csr *A = &l->A->pattern;
        double rows = (double)MAX(A->rows, 1);
        note(ctx, 1, "amg: %5zu %10zu %11zu %8.1f %5.1f %7d  %s %s", k, A->rows, A->nnz,
             (double)A->nnz / rows, l->P ? (double)l->P->pattern.nnz / rows : 0,
             l->inverse ? 0 : l->sweeps, l->inverse ? "dense inverse" : matrix_format_name(l->A),
             type_name(l->inverse ? h->finest_type : A->type));
        entries += A->nnz;
    }
    note(ctx, 1, "amg: operator complexity %.2f, %.1f MB",
         (double)entries / (double)MAX(h->levels[0].A->pattern.nnz, 1),
         1e-6 * (double)hierarchy_bytes(h));
}
