#include "solver/refine.h"
#include "vector/algebra.h"
#include <math.h>

static const char files[] = "solver/state.cl vector/safe_norm.cl solver/refine.cl";

static void add_residual(const refinement *f, const vector *x, const vector *r, const vector *norms)
{
    step s = step_over(r, "true residual", files);
    step_define(&s, "MEASURE", 1);
    s.sums = 3;
    s.team = f->A->team;
    operator_step(f->A, x, &s, FIELDS(field_in(&f->b), field_out(r), field_out(norms)));
}

/* r = b - A x, and its norm in each column. Without r, the norms of x itself. */
static void measure(const refinement *f, const vector *x, const vector *r, double *norms)
{
    arena scratch = arena_on(x->ctx);
    vector on_device = vector_make(&scratch, x->type, 1, x->columns);
    team_begin(x->ctx, f->A->team);
    if (r)
        add_residual(f, x, r, &on_device);
    else
        vector_norm(f->A->team, x, &on_device);
    team_end(x->ctx, f->A->team);
    kryla_complex values[MAX_RIGHT_SIDES] = {0};
    vector_read(&on_device, KRYLA_C128, values);
    for (size_t c = 0; c < x->columns; c++)
        norms[c] = values[c].re;
    arena_release(&scratch);
}

void refinement_measure(refinement *f)
{
    context *ctx = f->A->ctx;
    const options *o = f->options;
    double tol = o->tol >= 0 ? o->tol : type_is_double(f->b.type) ? 1e-8 : 1e-5;
    double b_norms[MAX_RIGHT_SIDES] = {0}, residuals[MAX_RIGHT_SIDES] = {0};
    measure(f, &f->b, NULL, b_norms);
    f->x_is_zero = o->guess == GUESS_ZERO;
    if (!f->x_is_zero) {
        arena scratch = arena_on(ctx);
        vector r = vector_make(&scratch, f->b.type, f->b.rows, f->b.columns);
        double x_norms[MAX_RIGHT_SIDES] = {0};
        measure(f, &f->x, NULL, x_norms);
        measure(f, &f->x, &r, residuals);
        for (size_t c = 0; c < f->b.columns; c++)
            residuals[c] += 0 * x_norms[c]; /* a NaN that meets no entry of A shows too */
        arena_release(&scratch);
    }
    for (size_t c = 0; c < f->b.columns; c++) {
        double b_norm = b_norms[c], residual = f->x_is_zero ? b_norm : residuals[c];
        if (!isfinite(b_norm) || !isfinite(residual))
            fail(ctx, KRYLA_NOT_FINITE, "%s holds NaN or infinity, or values whose norm overflows",
                 isfinite(b_norm) ? "the initial guess" : "the right-hand side");
        column_state *column = &f->columns[c];
        *column = (column_state){.b_norm = b_norm,
                                 .residual = b_norm > 0 ? residual : 0,
                                 .target = fmax(tol * b_norm, o->atol)};
        if (column->residual <= column->target)
            column->reason = KRYLA_REASON_CONVERGED;
    }
}

void refinement_begin(refinement *f)
{
    if (f->x_is_zero)
        vector_zero(&f->x);
    for (size_t c = 0; c < f->x.columns && !f->x_is_zero; c++) {
        vector column = vector_window(&f->x, 0, f->x.rows, c, 1);
        if (f->columns[c].b_norm == 0)
            vector_zero(&column);
    }
}

/* If it `normalises`, target = source / 2^exponent and d = 0; else target = source + 2^exponent d.
 */
static void shift(const krylov *k, bool normalises, const vector *source, const vector *target)
{
    step s = step_over(&k->r, normalises ? "scale residual" : "add correction", files);
    step_run(&s,
             FIELDS(field_of(arg_in(k->states)), field_of(arg_u32(k->state_size / sizeof(int32_t))),
                    field_of(arg_u32(normalises)), field_in(source),
                    normalises ? field_out(&k->d) : field_in(&k->d),
                    source ? field_out(target) : field_inout(target)));
}

void refinement_iterate(const refinement *f, krylov *k, const vector *x)
{
    graph_run(k->end);
    shift(k, false, &f->x, x);
}

/* One attempt in progress. */
typedef struct rounds {
    refinement *f;
    krylov *k;
    bool is_last;
    progress columns[MAX_RIGHT_SIDES];
    size_t spent[MAX_RIGHT_SIDES];
    size_t iterations_before; /* this round, for the monitor */
} rounds;

static bool tell_monitor(void *user, size_t steps, const double *residuals)
{
    const rounds *r = user;
    const refinement *f = r->f;
    double worst = 0;
    for (size_t c = 0; c < f->b.columns; c++) {
        double relative = ldexp(residuals[c], r->columns[c].exponent) / f->columns[c].b_norm;
        if (f->columns[c].b_norm > 0 && !(relative <= worst))
            worst = relative;
    }
    return f->monitor(f->monitor_user, (int64_t)(r->iterations_before + steps), worst) != 0;
}

static bool prepare_round(rounds *r)
{
    bool any = false;
    for (size_t c = 0; c < r->f->b.columns; c++) {
        column_state *column = &r->f->columns[c];
        progress *p = &r->columns[c];
        size_t left = (size_t)r->f->options->maxit - r->spent[c];
        if (!column->reason && !left)
            column->reason = KRYLA_REASON_MAXIT;
        int exponent = 0;
        double residual = frexp(column->residual, &exponent),
               target = ldexp(column->target, -exponent);
        /* If the recurrence promised too much last time, ask it for a margin. */
        p->target = (float)(p->outcome == REACHED ? fmin(target, residual / 4) : target);
        p->best = r->spent[c] ? ldexpf(p->best, p->exponent - exponent) : (float)residual;
        p->residual = (float)residual;
        p->exponent = exponent;
        p->steps = 0;
        p->limit = (uint32_t)left;
        p->outcome = column->reason ? LIMITED : RUNNING;
        any |= !column->reason;
    }
    return any && !failed(r->k->ctx);
}

/* Why a column ends, given the residual after its round; NONE if it goes on. */
static kryla_reason judge(const column_state *column, const progress *p, double residual)
{
    if (residual <= column->target)
        return KRYLA_REASON_CONVERGED;
    if (!isfinite(residual))
        return KRYLA_REASON_BREAKDOWN;
    switch (p->outcome) {
    case RUNNING:
        return KRYLA_REASON_STOPPED;
    case LIMITED:
        return KRYLA_REASON_MAXIT;
    case BROKE_DOWN: /* a restart often cures it, but no restart makes a system definite */
        return residual < column->residual / 2 && !p->must_be_definite ? KRYLA_REASON_NONE
                                                                       : KRYLA_REASON_BREAKDOWN;
    case REACHED:
        return residual < 0.7 * column->residual ? KRYLA_REASON_NONE : KRYLA_REASON_STAGNATED;
    case CYCLE_ENDED:
        return residual < (1 - 1e-6) * column->residual ? KRYLA_REASON_NONE
                                                        : KRYLA_REASON_STAGNATED;
    default:
        return KRYLA_REASON_STAGNATED;
    }
}

static void conclude_round(rounds *r, bool stopped)
{
    refinement *f = r->f;
    size_t columns = f->x.columns, kept = 0;
    arena scratch = arena_on(f->A->ctx);
    vector trial = vector_make(&scratch, f->x.type, f->x.rows, columns);
    double residuals[MAX_RIGHT_SIDES];
    bool keeps[MAX_RIGHT_SIDES] = {false};
    shift(r->k, false, &f->x, &trial);
    measure(f, &trial, &r->k->r, residuals);
    for (size_t c = 0; c < columns && !failed(f->A->ctx); c++) {
        column_state *column = &f->columns[c];
        if (column->reason)
            continue;
        r->spent[c] += r->columns[c].steps;
        column->iterations += r->columns[c].steps;
        column->reason = judge(column, &r->columns[c], residuals[c]);
        if (stopped && column->reason != KRYLA_REASON_CONVERGED)
            column->reason = KRYLA_REASON_STOPPED;
        /* CG's error falls even while its residual rises, so an interrupted run is worth keeping.
         */
        bool was_cut_short = stopped || (r->is_last && column->reason == KRYLA_REASON_MAXIT);
        keeps[c] = residuals[c] < column->residual || (was_cut_short && isfinite(residuals[c]));
        column->residual = keeps[c] ? residuals[c] : column->residual;
        kept += keeps[c];
    }
    if (kept == columns)
        vector_copy(&trial, &f->x);
    for (size_t c = 0; c < columns && kept < columns; c++) {
        vector from = vector_window(&trial, 0, trial.rows, c, 1);
        vector to = vector_window(&f->x, 0, trial.rows, c, 1);
        if (keeps[c])
            vector_copy(&from, &to);
    }
    f->x_is_zero &= !kept;
    arena_release(&scratch);
}

void refinement_attempt(refinement *f, krylov *k, const attempt *a, bool is_last)
{
    if (failed(f->A->ctx))
        return;
    rounds r = {.f = f, .k = k, .is_last = is_last};
    for (size_t c = 0; c < f->b.columns; c++) {
        if (f->columns[c].reason != KRYLA_REASON_CONVERGED)
            f->columns[c].reason = KRYLA_REASON_NONE;
        r.columns[c].patience = (uint32_t)a->patience;
        r.columns[c].must_be_definite = a->solver == SOLVER_CG && f->options->solver == SOLVER_AUTO;
    }
    double unused[MAX_RIGHT_SIDES];
    if (!f->x_is_zero)
        measure(f, &f->x, &k->r, unused);
    while (prepare_round(&r)) {
        r.iterations_before = refinement_summary(f).iterations;
        krylov_reset(k, r.columns, f->options->lookahead);
        shift(k, true, f->x_is_zero ? &f->b : NULL, &k->r);
        bool finished = krylov_run(k, r.columns, f->options->lookahead,
                                   (watcher){f->monitor ? tell_monitor : NULL, &r});
        conclude_round(&r, !finished);
    }
}

bool refinement_is_at_floor(const refinement *f)
{
    arena scratch = arena_on(f->A->ctx);
    vector errors = vector_like(&scratch, &f->x, f->x.rows);
    vector product = vector_like(&scratch, &f->x, f->x.rows);
    step s = step_over(&errors, "scramble", files);
    step_define(&s, "SCRAMBLE", 1);
    step_run(&s, FIELDS(field_in(&f->x), field_out(&errors)));
    operator_apply(f->A, &errors, &product);
    kryla_complex norms[MAX_RIGHT_SIDES] = {0};
    vector_reduce_to_host(KRYLA_NORM_2, &product, NULL, norms);
    arena_release(&scratch);
    for (size_t c = 0; c < f->x.columns; c++)
        if (f->columns[c].residual >
            fmax(f->columns[c].target, type_epsilon(f->x.type) * norms[c].re))
            return false;
    return true;
}

column_state refinement_summary(const refinement *f)
{
    column_state all = {.reason = KRYLA_REASON_CONVERGED};
    for (size_t c = 0; c < f->b.columns; c++) {
        const column_state *column = &f->columns[c];
        all.reason =
            column->reason && all.reason ? MAX(all.reason, column->reason) : KRYLA_REASON_NONE;
        all.iterations = MAX(all.iterations, column->iterations);
        if (column->b_norm > 0) {
            all.residual = fmax(all.residual, column->residual / column->b_norm);
            all.target = fmax(all.target, column->target / column->b_norm);
        }
    }
    return all;
}
