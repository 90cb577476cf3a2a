/* Bound levels and resonances, by Davidson's method from products of one-electron states. */
#include "blocks.h"

enum { SPARE_GUESSES = 2, MAX_SHELL = KRYLA_MAX_LEVELS + 8 };
enum { BOUND_NL = 12, RESONANCE_NL = 5, DAVIDSON_VECTORS = 120 };

/* The product of one-electron states number `first` and `second` of a block. */
typedef struct guess {
    int block, first, second;
    double distance; /* the lower, the better */
} guess;

typedef struct search {
    kryla_context *ctx;
    const kryla_levels_options *o;
    kryla_symmetry symmetry;
    kryla_grid grid;
    guess guesses[KRYLA_MAX_LEVELS + SPARE_GUESSES];
    int guess_count;
    kryla_pair *pair;
    kryla_levels_report report;
} search;

void kryla_levels_defaults(kryla_levels_options *o)
{
    if (o)
        *o =
            (kryla_levels_options){.Z = 1, .nL = KRYLA_AUTO, .count = 1, .tol = 1e-7, .maxit = 500};
}

static kryla_status check_options(kryla_context *ctx, const kryla_levels_options *o)
{
    if (!(o->Z > 0 && o->Z <= 200))
        return REJECT_IN(ctx, KRYLA_BAD_OPTION, "Z must be above 0 and at most 200, not %g", o->Z);
    if (o->root < 0 || o->count < 1 || o->root > KRYLA_MAX_LEVELS - o->count)
        return REJECT_IN(ctx, KRYLA_BAD_OPTION,
                         "levels are numbered 0 to %d, so %d of them from root %d do not exist",
                         KRYLA_MAX_LEVELS - 1, o->count, o->root);
    if (o->is_resonance &&
        (o->root || !(o->target.re < 0) || !isfinite(o->target.im + o->target.re)))
        return REJECT_IN(ctx, KRYLA_BAD_OPTION,
                         "a resonance is chosen by a target alone, a negative energy in hartrees");
    if (!(o->tol > 0 && o->tol < 1) || o->maxit < 1)
        return REJECT_IN(ctx, KRYLA_BAD_OPTION, "tol must lie between 0 and 1, and maxit above 0");
    return check_spin(ctx, o->spin);
}

/* The inner electron sees the nucleus, and screens it partly from the outer one. */
static double estimate_energy(double Z, int inner, int outer)
{
    double screened = fmax(Z - (inner == outer ? 0.55 : 0.85), 0.1 * Z);
    return -0.5 * (Z * Z / (inner * inner) + screened * screened / (outer * outer));
}

static int shell_of(const search *s, const guess *g, bool is_outer)
{
    kryla_angular_block b = block_of(&s->symmetry, g->block);
    int first = b.l1 + 1 + g->first, second = b.l2 + 1 + g->second;
    return is_outer ? MAX(first, second) : MIN(first, second);
}

/* Keeps the best guesses, in order. */
static void offer_guess(search *s, guess g)
{
    const kryla_levels_options *o = s->o;
    int inner = shell_of(s, &g, false), wanted = o->root + o->count + SPARE_GUESSES;
    if (o->is_resonance && inner < 2 + o->Pi)
        return;
    double energy = estimate_energy(o->Z, inner, shell_of(s, &g, true));
    g.distance = o->is_resonance ? fabs(energy - o->target.re) : energy;
    int place = s->guess_count;
    s->guess_count = MIN(s->guess_count + 1, wanted);
    for (; place > 0 && s->guesses[place - 1].distance > g.distance; place--)
        if (place < wanted)
            s->guesses[place] = s->guesses[place - 1];
    if (place < wanted)
        s->guesses[place] = g;
}

static void choose_guesses(search *s, int states)
{
    bool may_repeat = exchange_sign(&s->symmetry, s->o->spin) > 0;
    s->guess_count = 0;
    for (int a = 0; a < block_count_of(&s->symmetry); a++) {
        int mirror = mirror_of(&s->symmetry, a);
        for (int first = 0; a <= mirror && first < states; first++)
            for (int second = a < mirror ? 0 : first + !may_repeat; second < states; second++)
                offer_guess(s, (guess){.block = a, .first = first, .second = second});
    }
}

static void choose_grid(search *s)
{
    const kryla_levels_options *o = s->o;
    choose_guesses(s, MAX_SHELL);
    int outer = 1;
    for (int i = 0; i < o->root + o->count; i++)
        outer = MAX(outer, shell_of(s, &s->guesses[i], true));
    if (o->is_resonance) {
        int inner = shell_of(s, &s->guesses[0], false);
        double above = 2 * o->target.re / (o->Z * o->Z) + 1.0 / ((inner - 1) * (inner - 1));
        wave_scales scales = {.fastest = 1,
                              .slowest = sqrt(fmax(above, 1e-3)),
                              .slowest_incident = 1,
                              .highest_n = MIN(outer + 1, 12)};
        choose_rotated_grid(&scales, o->Z, o->grid.order, 1, s->report.grid);
    } else {
        choose_real_grid(o->Z, outer, o->Z < 1.5 && (o->Pi || o->Z != 1), s->report.grid);
    }
    s->grid.text = s->report.grid;
}

static kryla_status check_grid(search *s)
{
    contour c;
    kryla_error error;
    kryla_status status = failure_to_context(s->ctx, contour_parse(&s->grid, &c, &error), &error);
    int wanted = s->o->root + s->o->count;
    if (!status && contour_is_real(&c) == !!s->o->is_resonance)
        status = REJECT_IN(s->ctx, KRYLA_BAD_OPTION, "%s",
                           s->o->is_resonance
                               ? "a resonance needs a grid with a rotated piece, such as medium"
                               : "bound levels need a real grid, such as atom; for a resonance on "
                                 "this rotated one give a target energy");
    if (!status)
        choose_guesses(s, MIN(contour_splines(&c), MAX_SHELL));
    if (!status && s->guess_count < wanted)
        status = REJECT_IN(s->ctx, KRYLA_BAD_OPTION, "the grid is too small for %d levels", wanted);
    TRY(check_pair_fits(s->ctx, &c, &s->symmetry, DAVIDSON_VECTORS));
    free(c.z);
    return status;
}

static kryla_eigenbasis eigenbasis_of(const search *s, int l)
{
    kryla_eigenbasis basis = {0};
    kryla_eigenbases_get(s->pair->atom->eigenbases, l, &basis);
    return basis;
}

static const number *state_of(const search *s, int l, int index)
{
    return (const number *)&eigenbasis_of(s, l).vectors[(size_t)index * s->pair->n];
}

static kryla_status pack_guesses(const search *s, kryla_vector **start)
{
    kryla_shape shape = {
        .rows = s->pair->packed[s->o->spin], .cols = s->guess_count, .type = s->pair->type};
    wave_function f;
    kryla_status status = wave_function_create(s->pair, &f);
    TRY(kryla_vector_create_block(s->ctx, &shape, NULL, start));
    for (int i = 0; !status && i < s->guess_count; i++) {
        const guess *g = &s->guesses[i];
        kryla_angular_block b = s->pair->blocks[g->block];
        kryla_vector *column = NULL;
        TRY(kryla_vector_view(*start, 0, shape.rows, i, 1, &column));
        TRY(pack_product(&f, s->o->spin, g->block, state_of(s, b.l1, g->first),
                         state_of(s, b.l2, g->second), column));
        kryla_vector_destroy(column);
    }
    wave_function_destroy(&f);
    return status;
}

/* Somewhat below the lowest level without repulsion, where the preconditioner is definite. */
static kryla_complex shift_below_spectrum(const search *s)
{
    double lowest = INFINITY;
    for (uint32_t a = 0; a < s->pair->block_count; a++)
        lowest = fmin(lowest, eigenbasis_of(s, s->pair->blocks[a].l1).values[0].re +
                                  eigenbasis_of(s, s->pair->blocks[a].l2).values[0].re);
    return (kryla_complex){lowest - 0.1 * s->o->Z * s->o->Z, 0};
}

static kryla_status iterate(search *s, kryla_complex *values)
{
    const kryla_levels_options *o = s->o;
    kryla_eigenproblem problem = {.count = o->root + o->count,
                                  .which = o->is_resonance ? KRYLA_NEAREST : KRYLA_LOWEST,
                                  .target = o->target,
                                  .atol = o->tol,
                                  .maxit = o->maxit,
                                  .monitor = o->monitor,
                                  .user = o->user};
    kryla_vector *start = NULL;
    kryla_eigen_report report = {0};
    kryla_status status = pack_guesses(s, &start);
    problem.start = start;
    TRY(kryla_pair_operator(s->pair, o->spin, &(kryla_pair_weights){0, 1, 1}, &problem.A));
    TRY(kryla_pair_operator(s->pair, o->spin, &(kryla_pair_weights){1, 0, 0}, &problem.B));
    TRY(kryla_pair_preconditioner(s->pair, o->spin,
                                  o->is_resonance ? shift_off_poles(to_number(o->target), o->Z)
                                                  : shift_below_spectrum(s),
                                  &problem.preconditioner));
    TRY(kryla_eigen_solve(&problem, values, NULL, &report));
    s->report.iterations = report.iterations;
    s->report.residual = report.residual;
    kryla_operator_destroy(problem.A);
    kryla_operator_destroy(problem.B);
    kryla_operator_destroy(problem.preconditioner);
    kryla_vector_destroy(start);
    if (status == KRYLA_NOT_CONVERGED && report.iterations == o->maxit)
        return REJECT_IN(s->ctx, status,
                         "the residual is still %.1e after %d iterations; raise maxit or tol%s",
                         report.residual, report.iterations,
                         o->is_resonance ? ", or move the target closer" : "");
    return status;
}

static kryla_status create_pair(search *s)
{
    kryla_atom_options options = {
        .grid = s->grid, .Z = s->o->Z, .max_l = s->symmetry.L + s->symmetry.nL};
    kryla_atom *atom = NULL;
    kryla_error error;
    kryla_status status =
        failure_to_context(s->ctx, kryla_atom_create(&options, &atom, &error), &error);
    TRY(kryla_pair_create(s->ctx, atom, &s->symmetry, &s->pair));
    kryla_atom_destroy(atom);
    return status;
}

/* A resonance stays where it is when the angle changes. A state of the rotated continuum swings
 * about its threshold, by at least a third of its imaginary part. */
static kryla_status check_resonances(const search *first, const kryla_complex *values)
{
    search s = {.ctx = first->ctx, .o = first->o, .symmetry = first->symmetry, .grid = first->grid};
    s.grid.theta = 0.75 * (s.grid.theta != 0 ? s.grid.theta : DEFAULT_THETA);
    kryla_complex others[KRYLA_MAX_LEVELS];
    kryla_status status = create_pair(&s);
    if (!s.pair)
        return status;
    TRY(iterate(&s, others));
    kryla_pair_destroy(s.pair);
    for (int i = s.o->root; !status && i < s.o->root + s.o->count; i++) {
        double moved = INFINITY;
        for (int k = 0; k < s.o->root + s.o->count; k++)
            moved = fmin(moved, hypot(values[i].re - others[k].re, values[i].im - others[k].im));
        if (moved > 0.1 * fabs(values[i].im) + 1e-5)
            status = REJECT_IN(s.ctx, KRYLA_NOT_CONVERGED,
                               "eigenvalue %d from the target, %.5f%+.5fi, moves with theta, so it "
                               "is no resonance; move the target, or change root or count",
                               i, values[i].re, values[i].im);
    }
    return status;
}

kryla_status kryla_levels(kryla_context *ctx, const kryla_levels_options *o, kryla_level *levels,
                          kryla_levels_report *report)
{
    if (!ctx || !o || !levels)
        return REJECT_NULL_IN(ctx);
    double start = clock_seconds();
    search s = {.ctx = ctx, .o = o, .symmetry = {o->L, o->Pi, o->nL}, .grid = o->grid};
    if (o->nL == KRYLA_AUTO)
        s.symmetry.nL = o->is_resonance ? RESONANCE_NL : o->L || o->spin ? BOUND_NL / 2 : BOUND_NL;
    kryla_error error;
    kryla_status status = check_options(ctx, o);
    TRY(failure_to_context(ctx, check_symmetry(&s.symmetry, &error), &error));
    if (status)
        return status;
    if (!s.grid.text)
        choose_grid(&s);
    kryla_complex values[KRYLA_MAX_LEVELS];
    TRY(check_grid(&s));
    TRY(create_pair(&s));
    if (!status) {
        s.report.nspline = (int)s.pair->n;
        s.report.block_count = (int)s.pair->block_count;
        s.report.unknowns = (int64_t)s.pair->block_count * s.pair->n * s.pair->n;
    }
    TRY(iterate(&s, values));
    kryla_pair_destroy(s.pair);
    if (o->is_resonance)
        TRY(check_resonances(&s, values));
    for (int i = 0; i < o->count; i++)
        levels[i] = status ? (kryla_level){NAN, NAN}
                           : (kryla_level){values[o->root + i].re, 0 - 2 * values[o->root + i].im};
    s.report.nL = s.symmetry.nL;
    s.report.threshold = -o->Z * o->Z / (o->Pi ? 8 : 2);
    s.report.seconds = clock_seconds() - start;
    if (report)
        *report = s.report;
    return status;
}
