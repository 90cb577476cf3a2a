/* Multigrid as an operator: choosing its recipe, and following new values of the matrix. */
#include "precond/amg/amg.h"
#include "kryla/multigrid.h"
#include "precond/amg/hierarchy.h"
#include <math.h>
#include <stdlib.h>

/* Single precision serves while the rows' sizes span no more than this many binary orders. */
enum { SINGLE_SPAN = 30 };

/* The coarsening is redone once more than one row in this many has changed its proportions. */
enum { DRIFT_ONE_IN = 8 };

typedef struct amg {
    linop base;
    matrix *A;
    hierarchy hierarchy;
    /* What the coarsening was made for; no shape if there is none. */
    buffer *shape;
    int properties;
    uint64_t near_null;
} amg;

typedef struct survey {
    int lowest, highest; /* exponents of the weights */
    size_t moved;        /* rows */
} survey;

static survey survey_rows(const amg *M, const linear_system *s, buffer *shape)
{
    enum { EXPONENT_BIAS = 4096 }; /* as in level.cl */
    context *ctx = M->base.ctx;
    uint32_t found[4];
    arena scratch = arena_on(ctx);
    buffer *facts = arena_zeros(&scratch, COUNT(found), sizeof *found);
    launch(level_program(ctx, s->A.type), "survey_rows", grid_reducing(ctx, s->A.rows),
           ARGS(arg_u32(s->A.rows), arg_in(s->weight), arg_in(shape), arg_in(M->shape),
                arg_inout(facts)));
    buffer_read(facts, 0, sizeof found, found);
    arena_release(&scratch);
    if (found[0])
        fail(ctx, KRYLA_ZERO_PIVOT,
             "the diagonal entry of row %zu (counted from %d) is zero or too small to invert, so "
             "multigrid cannot be used; try precond=auto",
             (size_t)~found[0] + (size_t)M->A->base_index, M->A->base_index);
    if (!found[1])
        return (survey){0};
    return (survey){EXPONENT_BIAS - (int)found[2], (int)found[1] - EXPONENT_BIAS, found[3]};
}

static amg_recipe choose_recipe(const matrix *A, const options *o)
{
    int properties = A->base.properties;
    bool is_system = A->block > 1 || A->near_null.data;
    bool is_symmetric = properties & (KRYLA_SYMMETRIC | KRYLA_HERMITIAN);
    amg_recipe r = {.coarsening = o->coarsening,
                    .smoother = o->smoother,
                    .sweeps = o->sweeps,
                    .cycle = o->cycle,
                    .strength = o->strength,
                    .is_symmetric = is_symmetric,
                    .conjugates = !(properties & KRYLA_SYMMETRIC) || properties & KRYLA_HERMITIAN};
    if (r.coarsening == COARSENING_AUTO)
        r.coarsening = !is_system && (o->solves == SOLVES_MANY || !is_symmetric)
                           ? COARSENING_CLASSICAL
                           : COARSENING_SMOOTHED;
    if (r.smoother == SMOOTHER_AUTO)
        r.smoother = is_symmetric && r.coarsening != COARSENING_CLASSICAL ? SMOOTHER_CHEBYSHEV
                                                                          : SMOOTHER_JACOBI;
    if (r.sweeps < 0)
        r.sweeps = r.smoother == SMOOTHER_CHEBYSHEV ? 2 : 1;
    r.may_double = is_symmetric && o->smoother == SMOOTHER_AUTO && o->sweeps < 0;
    if (r.strength < 0)
        r.strength = r.coarsening == COARSENING_CLASSICAL ? 0.33 : 0.25;
    /* Constant pieces have too much energy, so their correction comes out too small. */
    r.correction = r.coarsening == COARSENING_PLAIN ? 1.5 : 1;
    return r;
}

static kryla_type choose_type(const amg *M, const survey *found)
{
    int choice = M->base.options.amg_precision;
    bool rounds = choice == AMG_PRECISION_AUTO ? found->highest - found->lowest <= SINGLE_SPAN
                                               : choice == AMG_PRECISION_SINGLE;
    rounds &= M->base.rows > MOST_DENSE &&
              (choice != AMG_PRECISION_AUTO || is_large(M->base.ctx, M->A->pattern.nnz));
    return rounds ? type_single(M->base.type) : M->base.type;
}

static uint64_t near_null_id(const matrix *A)
{
    return A->near_null.data ? A->near_null.data->id : 0;
}

static bool coarsening_still_fits(const amg *M, const survey *found)
{
    const hierarchy *h = &M->hierarchy;
    if (!M->shape)
        return false;
    bool in_range = h->type == M->base.type ||
                    abs((found->lowest + found->highest) / 2 - ilogb(h->gain)) <= SINGLE_SPAN;
    return in_range && found->moved <= M->base.rows / DRIFT_ONE_IN &&
           h->type == choose_type(M, found) && M->properties == M->A->base.properties &&
           M->near_null == near_null_id(M->A);
}

static void start_over(amg *M, arena *held, const linear_system *s, const survey *found,
                       buffer *shape)
{
    hierarchy *h = &M->hierarchy;
    hierarchy_release(h);
    h->type = choose_type(M, found);
    h->gain = h->type == M->base.type ? 1 : ldexp(1, (found->lowest + found->highest) / 2);
    M->shape = arena_keep(&h->storage, shape);
    M->properties = M->A->base.properties;
    M->near_null = near_null_id(M->A);
    hierarchy_build(h, M->A, held, s);
    hierarchy_describe(h);
}

static void set_up(amg *M)
{
    context *ctx = M->base.ctx;
    const matrix *A = M->A;
    hierarchy *h = &M->hierarchy;
    h->recipe = choose_recipe(A, &M->base.options);
    arena scratch = arena_on(ctx);
    linear_system s = {.A = matrix_csr(A, &scratch), .block = 1, .width = 1};
    if (h->recipe.coarsening != COARSENING_CLASSICAL) {
        s.block = A->block;
        s.basis = A->near_null.data;
        s.width = s.basis ? A->near_null.columns : s.block;
    }
    buffer *shape = arena_buffer(&scratch, s.A.rows, sizeof(float));
    weigh_rows(&scratch, &s, shape);
    survey found = survey_rows(M, &s, shape);
    if (coarsening_still_fits(M, &found))
        hierarchy_update(h, &scratch, &s);
    else
        start_over(M, &scratch, &s, &found, shape);
    arena_release(&scratch);
    if (failed(ctx)) {
        hierarchy_release(h);
        M->shape = NULL;
        return;
    }
    M->base.properties = A->base.properties & (KRYLA_SYMMETRIC | KRYLA_HERMITIAN);
    M->base.version = A->base.version;
}

static void refresh(linop *base)
{
    amg *M = (amg *)base;
    if (base->version != M->A->base.version)
        set_up(M);
}

static void apply(linop *base, const vector *x, const vector *y)
{
    const hierarchy *h = &((amg *)base)->hierarchy;
    if (h->count)
        hierarchy_cycle(h, x, y);
    else
        fail(base->ctx, KRYLA_BAD_ARGUMENT, "multigrid has no levels, as its last set-up failed");
}

static void destroy(linop *base)
{
    amg *M = (amg *)base;
    hierarchy_release(&M->hierarchy);
    operator_release((linop *)M->A);
}

static const operator_class amg_class = {.kind = "amg",
                                         .size = sizeof(amg),
                                         .apply = apply,
                                         .refresh = refresh,
                                         .destroy = destroy,
                                         .takes_blocks = true};

linop *amg_create(matrix *A, const options *o)
{
    context *ctx = A->base.ctx;
    amg *M = operator_create(ctx, &amg_class, A->base.type, A->base.rows, A->base.rows);
    if (!M)
        return NULL;
    M->A = (matrix *)operator_retain(&A->base);
    M->base.options = *o;
    M->hierarchy = (hierarchy){.ctx = ctx,
                               .finest_type = A->base.type,
                               .options = &M->base.options,
                               .storage = arena_on(ctx)};
    set_up(M);
    return operator_or_null(&M->base);
}

kryla_status kryla_amg_prolongator(kryla_operator *M, int number, kryla_matrix **P)
{
    if (!M || !P)
        return REFUSE_NULL(M ? M->ctx : NULL);
    *P = NULL;
    if (M->class != &amg_class)
        return refuse(M->ctx, KRYLA_UNSUPPORTED, "a %s operator has no levels", M->class->kind);
    operator_refresh(M);
    const hierarchy *h = &((amg *)M)->hierarchy;
    if (number < 0 || (size_t)number >= h->count)
        return refuse(M->ctx, KRYLA_BAD_ARGUMENT, "there is no level %d among these %zu", number,
                      h->count);
    return operator_publish(M->ctx, operator_retain((linop *)h->levels[number].P), P);
}

bool is_elliptic(const matrix *A)
{
    enum { SAMPLES = 1024 };
    context *ctx = A->base.ctx;
    arena scratch = arena_on(ctx);
    size_t distance = MAX(A->base.rows / SAMPLES, 1), samples = A->base.rows / distance;
    csr m = matrix_sample(A, &scratch, distance);
    buffer *count = arena_zeros(&scratch, 1, sizeof(uint32_t));
    launch(level_program(ctx, m.type), "count_balanced", grid_over(ctx, samples),
           ARGS(arg_u32(m.rows), arg_u32(1), arg_in(m.row_start), arg_in(m.col), arg_in(m.values),
                arg_u32(distance), arg_inout(count)));
    size_t balanced = buffer_read_u32(count, 0);
    arena_release(&scratch);
    return 3 * balanced > samples;
}
