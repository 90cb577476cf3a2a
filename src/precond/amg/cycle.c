/* The cycle. With one Jacobi sweep a level takes four kernels: the residual, the restriction, which
 * also makes the next level's first sweep, the prolongation and the last sweep. */
#include "precond/amg/hierarchy.h"
#include "vector/algebra.h"

/* One level's vectors. A sweep goes from x to `spare`, and they change places. */
typedef struct visit {
    const hierarchy *h;
    const level *level;
    vector b, x, spare;
    vector scale; /* of enter.cl, on the finest level of a rounded hierarchy */
} visit;

static visit begin_visit(const hierarchy *h, const level *l, arena *a, const vector *model)
{
    vector typed = *model;
    typed.type = h->type;
    size_t rows = l->A->base.rows;
    return (visit){h, l, .b = vector_like(a, &typed, rows), .x = vector_like(a, &typed, rows),
                   .spare = vector_like(a, &typed, rows)};
}

/* The weights, if the kernel that makes a level's b also makes its first sweep. */
static buffer *starting_weight(const level *l)
{
    return l->dilu ? NULL : l->weight;
}

/* y = x + factor W (b - A x), or the residual for a factor of 0. */
static void relax(const visit *v, double factor, const vector *y)
{
    step s = step_over(&v->x, factor != 0 ? "amg smooth" : "amg residual", "precond/amg/relax.cl");
    bool widens = y->type != s.type;
    if (widens)
        step_define_word(&s, "WIDE", type_name(y->type));
    s.backward = true;
    vector scale = vector_window(&v->scale, 0, 1, 0, y->columns);
    /* A residual reads no weights, but a CPU's masked loads are slow if they point nowhere. */
    argument weight = arg_in(v->level->weight);
    weight.bytes = factor != 0 ? weight.bytes : 0;
    const field fields[] = {
        field_in(&v->b),  field_out(y),
        field_of(weight), field_of(arg_real(s.type, factor)),
        field_in(&scale), field_of(arg_scalar(y->type, (kryla_complex){v->h->gain, 0}))};
    operator_step(&v->level->A->base, &v->x, &s, fields, COUNT(fields) - (widens ? 0 : 2));
}

/* y = x + change, in the type and scale of the caller. */
static void leave_with(const visit *v, const vector *change, const vector *y)
{
    step s = step_over(y, "amg leave", "precond/amg/leave.cl");
    bool widens = y->type != v->x.type;
    step_define_word(&s, "SOURCE", type_name(v->x.type));
    step_define(&s, "WIDENS", widens);
    vector scale = vector_window(&v->scale, 0, 1, 0, y->columns);
    step_run(&s, FIELDS(field_in(&v->x), field_in(change), field_out(y), field_in(&scale),
                        field_of(arg_real(y->type, v->h->gain))));
}

/* Sweep `number`; the new x is `result` unless that is NULL. */
static void sweep(visit *v, int number, const vector *result)
{
    if (v->level->dilu) {
        arena scratch = arena_on(v->h->ctx);
        vector change = vector_like(&scratch, &v->x, v->x.rows);
        relax(v, 0, &v->spare);
        operator_apply(v->level->dilu, &v->spare, &change);
        if (result)
            leave_with(v, &change, result);
        else
            vector_axpby(scalar_of(1), &change, scalar_of(1), &v->x);
        arena_release(&scratch);
        return;
    }
    vector next = result ? *result : v->spare;
    relax(v, v->level->factors[number], &next);
    v->spare = v->x;
    v->x = next;
}

static void transfer(matrix *T, const vector *from, const visit *to, bool prolongs)
{
    step s =
        step_over(&to->x, prolongs ? "amg prolong" : "amg restrict", "precond/amg/transfer.cl");
    buffer *weight = prolongs ? NULL : starting_weight(to->level);
    double factor = prolongs ? to->h->recipe.correction : to->level->factors[0];
    operator_step(&T->base, from, &s,
                  FIELDS(field_out(prolongs ? NULL : &to->b),
                         prolongs ? field_inout(&to->x) : field_out(weight ? &to->x : NULL),
                         field_of(arg_in(weight)), field_of(arg_real(s.type, factor)),
                         field_of(arg_u32(prolongs))));
}

static void solve_dense(const visit *v, const vector *x)
{
    step s = step_over(x, "amg coarsest", "precond/amg/coarsest.cl");
    s.type = v->h->finest_type;
    step_define_word(&s, "TARGET", type_name(x->type));
    const step_product dense = {.input = &(vector){0},
                                .files = "precond/amg/dense.cl",
                                .arguments = {arg_in(v->level->inverse), arg_u32(x->rows)},
                                .argument_count = 2,
                                .lanes = (size_t)s.ctx->device.traits.simd_width,
                                .effort = x->rows};
    step_run_product(&s, &dense, FIELDS(field_in(&v->b), field_out(x)));
}

static void run_cycle(visit *v, bool has_guess, const vector *result);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are levels */
static void correct_from_below(const visit *fine)
{
    const hierarchy *h = fine->h;
    arena scratch = arena_on(h->ctx);
    visit coarse = begin_visit(h, fine->level + 1, &scratch, &fine->b);
    relax(fine, 0, &fine->spare);
    transfer(fine->level->R, &fine->spare, &coarse, false);
    run_cycle(&coarse, false, NULL);
    /* A second visit must stay cheaper than this level, or the cost would grow with the depth. */
    if (h->recipe.cycle == CYCLE_W && coarse.level->P && 3 * coarse.b.rows <= fine->b.rows)
        run_cycle(&coarse, true, NULL);
    transfer(fine->level->P, &coarse.x, fine, true);
    arena_release(&scratch);
}

/* Leaves the answer in `result`, or without one in v->x. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void run_cycle(visit *v, bool has_guess, const vector *result)
{
    const level *l = v->level;
    if (l->inverse) {
        solve_dense(v, result ? result : &v->x);
        return;
    }
    if (l->dilu && !has_guess)
        operator_apply(l->dilu, &v->b, &v->x);
    for (int number = !has_guess; number < l->sweeps; number++)
        sweep(v, number, NULL);
    if (l->P)
        correct_from_below(v);
    for (int number = l->sweeps - 1; number >= 0; number--)
        sweep(v, number, number == 0 ? result : NULL);
}

/* One of the two steps of enter.cl. */
static void enter(const visit *v, const vector *r, bool measures)
{
    step s = step_over(r, measures ? "amg measure" : "amg enter", "precond/amg/enter.cl");
    bool rounds = v->x.type != r->type;
    s.sums = measures;
    s.backward = measures;
    step_define_word(&s, "TARGET", type_name(v->x.type));
    step_define(&s, "ROUNDS", rounds);
    buffer *weight = measures ? NULL : starting_weight(v->level);
    step_run(&s,
             FIELDS(field_in(r), field_inout(&v->scale),
                    field_out(rounds && !measures ? &v->b : NULL), field_out(weight ? &v->x : NULL),
                    field_of(arg_in(weight)), field_of(arg_real(r->type, v->level->factors[0]))));
}

void hierarchy_cycle(const hierarchy *h, const vector *b, const vector *x)
{
    arena scratch = arena_on(h->ctx);
    visit finest = begin_visit(h, h->levels, &scratch, b);
    if (h->type == b->type) {
        arena_drop(&scratch, finest.b.data);
        finest.b = *b;
    } else {
        finest.scale = vector_like(&scratch, b, 2);
        enter(&finest, b, true);
    }
    if (!h->levels->inverse)
        enter(&finest, b, false);
    run_cycle(&finest, false, x);
    arena_release(&scratch);
}
