/* A solve: the attempts in turn, and the report. */
#include "core/text.h"
#include "matrix/matrix.h"
#include "precond/incomplete/incomplete.h"
#include "solver/solver.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Up to this size all attempts are quick, and worth trying for the last digit. */
enum { CHEAP_ROWS = 5000 };

const char *kryla_reason_name(kryla_reason reason)
{
    static const char *const names[] = {"none",      "converged", "maxit",
                                        "breakdown", "stagnated", "stopped"};
    return (size_t)reason < COUNT(names) ? names[reason] : "unknown";
}

static void name_attempt(kryla_solver *s, kryla_report *report)
{
    const attempt *a = &s->plan.attempts[s->current];
    snprintf(report->solver, sizeof report->solver, "%s", options_word("solver", a->solver).text);
    option_word precond = options_word("precond", a->precond);
    snprintf(report->precond, sizeof report->precond, "%s",
             s->given ? s->given->class->kind : precond.text);
    for (const char *line = s->skipped, *end; (end = strchr(line, '\n')); line = end + 1)
        attempts_append(report->attempts, "%.*s", (int)(end - line), line);
    s->skipped[0] = '\0';
}

static void log_attempt(kryla_solver *s, column_state result, size_t iterations,
                        kryla_report *report)
{
    char line[256];
    snprintf(line, sizeof line, "%s + %s (%s): %s after %zu iterations, residual %.2e",
             report->solver, report->precond, s->plan.attempts[s->current].why,
             kryla_reason_name(result.reason), iterations, result.residual);
    if (incomplete_shift(s->M) > 0)
        string_append(line, sizeof line, "; the diagonal was shifted by %.2g",
                      incomplete_shift(s->M));
    attempts_append(report->attempts, "%s", line);
    note(s->ctx, 1, "%s", line);
}

static column_state run_attempts(kryla_solver *s, refinement *f, kryla_report *report)
{
    context *ctx = s->ctx;
    size_t first = s->current, tried = first ? first : SIZE_MAX;
    bool on_budget = (size_t)s->options.maxit <= s->plan.patience;
    column_state result = refinement_summary(f);
    while (result.reason != KRYLA_REASON_CONVERGED && !failed(ctx)) {
        solver_prepare(s, &f->b);
        if (failed(ctx) && (result.reason || first) && !s->A->team) {
            attempts_append(report->attempts, "not set up: %s", ctx->error.message);
            if (!first)
                snprintf(s->refusal, sizeof s->refusal, "; %.250s", ctx->error.message);
            if (ctx->error.status != KRYLA_DEVICE_FAILED)
                leave(ctx);
            if (!first || failed(ctx)) /* what was found so far still stands */
                break;
            solver_select(s, first = 0);
            continue;
        }
        name_attempt(s, report);
        bool is_last = s->current + 1 == s->plan.count && !first;
        size_t before = result.iterations;
        s->running = f;
        refinement_attempt(f, &s->krylov, &s->plan.attempts[s->current], is_last || on_budget);
        s->running = NULL;
        result = refinement_summary(f);
        if (!failed(ctx))
            log_attempt(s, result, result.iterations - before, report);
        if (result.reason == KRYLA_REASON_CONVERGED || result.reason == KRYLA_REASON_STOPPED)
            return result;
        if (is_last || (on_budget && result.reason == KRYLA_REASON_MAXIT))
            break;
        if (!s->A->team && s->A->rows > CHEAP_ROWS && refinement_is_at_floor(f))
            break;
        /* After a fallback that once worked, the cheaper attempts come before the dearer ones. */
        size_t next = first ? 0 : s->current + 1;
        next += next == tried && next + 1 < s->plan.count;
        first = 0;
        solver_select(s, next);
    }
    s->restarts_plan = result.reason != KRYLA_REASON_CONVERGED;
    return result;
}

typedef struct paced_monitor {
    kryla_monitor monitor;
    void *user;
    double interval, latest;
} paced_monitor;

static int call_if_due(void *user, int64_t iteration, double residual)
{
    paced_monitor *m = user;
    double now = seconds_now();
    if (m->interval > 0 && now < m->latest + m->interval)
        return 0;
    m->latest = now;
    return m->monitor(m->user, iteration, residual);
}

static void solve_columns(kryla_solver *s, const vector *b, const vector *x, kryla_report *report)
{
    context *ctx = s->ctx;
    size_t count = divide_up(b->columns, MAX_RIGHT_SIDES);
    /* The clocks of a team differ, and its monitors must not. */
    paced_monitor paced = {s->monitor, s->monitor_user, s->A->team ? 0 : s->options.interval,
                           seconds_now()};
    refinement *parts = host_alloc(ctx, count, sizeof *parts);
    for (size_t k = 0; k < count && !failed(ctx); k++) {
        size_t first = k * MAX_RIGHT_SIDES, columns = MIN(b->columns - first, MAX_RIGHT_SIDES);
        parts[k] = (refinement){.A = s->A,
                                .options = &s->options,
                                .b = vector_window(b, 0, b->rows, first, columns),
                                .x = vector_window(x, 0, x->rows, first, columns),
                                .monitor = s->monitor ? call_if_due : NULL,
                                .monitor_user = &paced};
        refinement_measure(&parts[k]);
    }
    report->reason = KRYLA_REASON_CONVERGED;
    for (size_t k = 0; k < count && !failed(ctx); k++) {
        if (s->restarts_plan)
            solver_select(s, 0);
        s->restarts_plan = false;
        refinement_begin(&parts[k]);
        column_state result = report->reason == KRYLA_REASON_STOPPED
                                  ? refinement_summary(&parts[k])
                                  : run_attempts(s, &parts[k], report);
        report->reason = MAX(report->reason, result.reason);
        report->iterations = MAX(report->iterations, (int64_t)result.iterations);
        report->residual = fmax(report->residual, result.residual);
    }
    free(parts);
}

static void take_seconds(double *from, double *to)
{
    *to += *from;
    *from = 0;
}

static void explain_failure(const kryla_solver *s, const kryla_report *report)
{
    int solver = s->plan.attempts[s->current].solver;
    int needed = solver == SOLVER_COCG ? KRYLA_SYMMETRIC : KRYLA_HERMITIAN;
    const char *hint = "";
    if (needs_symmetry(solver) && as_matrix(s->A) && !(s->A->properties & needed))
        hint = "; the matrix lacks the symmetry that this method needs, so try solver=auto";
    else if (report->reason == KRYLA_REASON_STAGNATED)
        hint = "; the system may be singular, or the tolerance out of reach in this precision";
    fail(s->ctx, KRYLA_NOT_CONVERGED,
         "the solve did not converge (%s): the residual is %.3g after %lld iterations%s%s",
         kryla_reason_name(report->reason), report->residual, (long long)report->iterations, hint,
         s->refusal);
}

/* Everything since `watch` started counts, including transfers of host vectors. */
static kryla_status conclude(kryla_solver *s, stopwatch watch, double set_up_before,
                             kryla_report *report, kryla_report *out)
{
    context *ctx = s->ctx;
    linop *A = s->A;
    context_finish(ctx);
    team_agree(ctx, A->team);
    stopwatch_stop(ctx, watch, &report->compile_seconds, &report->upload_seconds,
                   &report->solve_seconds);
    report->solve_seconds -= s->setup_seconds - set_up_before;
    take_seconds(&s->setup_seconds, &report->setup_seconds);
    take_seconds(&A->setup_seconds, &report->setup_seconds);
    s->compile_seconds = s->upload_seconds = 0; /* those of this solve are in the watch */
    take_seconds(&A->compile_seconds, &report->compile_seconds);
    take_seconds(&A->upload_seconds, &report->upload_seconds);
    snprintf(report->format, sizeof report->format, "%s",
             as_matrix(A) ? matrix_format_name(as_matrix(A)) : A->class->kind);
    if (failed(ctx)) {
        report->reason = KRYLA_REASON_NONE;
        report->residual = NAN;
    }
    report->converged = report->reason == KRYLA_REASON_CONVERGED;
    if (!failed(ctx) && !report->converged)
        explain_failure(s, report);
    if (out)
        *out = *report;
    return leave(ctx);
}

static void solve(kryla_solver *s, const vector *b, const vector *x, kryla_report *report)
{
    if (s->running || s->ctx->recording)
        fail(s->ctx, KRYLA_BAD_ARGUMENT,
             "a solve cannot start inside a recording or inside a solve of the same solver");
    if (failed(s->ctx) || !check_product(s->A, b, "b", x, "x") ||
        (s->given && !check_product(s->given, b, "b", x, "x")))
        return;
    if (s->A->team && b->columns != 1)
        fail(s->ctx, KRYLA_UNSUPPORTED, "a team solves for one right-hand side at a time");
    s->refusal[0] = '\0';
    solver_refresh(s);
    solver_begin(s);
    name_attempt(s, report);
    solve_columns(s, b, x, report);
}

static kryla_report first_report(const kryla_solver *s)
{
    return (kryla_report){.compile_seconds = s->compile_seconds,
                          .upload_seconds = s->upload_seconds};
}

kryla_status kryla_solve(kryla_solver *s, const kryla_vector *b, kryla_vector *x, kryla_report *out)
{
    if (!s)
        return KRYLA_BAD_ARGUMENT;
    stopwatch watch = stopwatch_start(s->ctx);
    double set_up_before = s->setup_seconds;
    kryla_report report = first_report(s);
    solve(s, b, x, &report);
    return conclude(s, watch, set_up_before, &report, out);
}

kryla_status kryla_solve_host_block(kryla_solver *s, const kryla_shape *shape, const void *b,
                                    void *x, kryla_report *out)
{
    if (!s || !shape)
        return REFUSE_NULL(s ? s->ctx : NULL);
    stopwatch watch = stopwatch_start(s->ctx);
    double set_up_before = s->setup_seconds;
    kryla_report report = first_report(s);
    kryla_shape on_device = *shape;
    if (!type_is_double(s->A->type) && s->A->options.precision == PRECISION_SINGLE &&
        kryla_type_size(shape->type))
        on_device.type = type_single(shape->type);
    if (shape->rows && shape->cols && (!b || !x))
        fail(s->ctx, KRYLA_BAD_ARGUMENT, "b or x is NULL");
    if (shape->leading)
        fail(s->ctx, KRYLA_BAD_SIZE, "host arrays must be packed: leave `leading` at 0");
    if (!check_shape(s->ctx, &on_device))
        return conclude(s, watch, set_up_before, &report, out);

    arena scratch = arena_on(s->ctx);
    vector model = vector_in(s->ctx, NULL, on_device.type, (size_t)shape->rows, (size_t)shape->cols,
                             shape->layout);
    vector rhs = vector_like(&scratch, &model, model.rows);
    vector solution = vector_like(&scratch, &model, model.rows);
    vector_write(&rhs, shape->type, b);
    if (s->options.guess == GUESS_X)
        vector_write(&solution, shape->type, x);
    solve(s, &rhs, &solution, &report);
    if (!failed(s->ctx))
        vector_read(&solution, shape->type, x);
    arena_release(&scratch);
    return conclude(s, watch, set_up_before, &report, out);
}

kryla_status kryla_solve_host(kryla_solver *s, const void *b, void *x, kryla_report *out)
{
    if (!s)
        return KRYLA_BAD_ARGUMENT;
    kryla_shape shape = {(int64_t)s->A->rows, 1, 0, KRYLA_ROW_MAJOR, s->A->host_type};
    return kryla_solve_host_block(s, &shape, b, x, out);
}

kryla_status kryla_solver_get_iterate(kryla_solver *s, kryla_vector *x)
{
    if (!s)
        return KRYLA_BAD_ARGUMENT;
    const refinement *f = s->running;
    if (!f || s->options.lookahead != 0)
        return refuse(s->ctx, KRYLA_BAD_ARGUMENT,
                      "the iterate is known only inside a monitor, with the option lookahead=0");
    if (check_vector(s->ctx, x, "x", f->x.type, f->x.rows, f->x.columns) &&
        check_apart(x, "the iterate", &f->x, "the solve's x") &&
        check_apart(x, "the iterate", &f->b, "b"))
        refinement_iterate(f, &s->krylov, x);
    return leave(s->ctx);
}
