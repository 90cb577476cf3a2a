/* Making a solver and keeping its set-up current. */
#include "solver/solver.h"
#include "core/text.h"
#include "precond/precond.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { AGE_OF_NEW_VALUES = 8, LONGEST_LIFETIME = 32 * AGE_OF_NEW_VALUES };

void attempts_append(char *lines, const char *format, ...)
{
    static const char mark[] = "(earlier attempts are left out; verbose=1 shows all)\n";
    enum { CAPACITY = sizeof(kryla_report){0}.attempts };
    char line[CAPACITY / 2];
    va_list values;
    va_start(values, format);
    if (vsnprintf(line, sizeof line, format, values) >= (int)sizeof line)
        memcpy(line + sizeof line - sizeof "...", "...", sizeof "...");
    va_end(values);
    size_t room = CAPACITY - strlen(line) - sizeof "\n";
    if (strlen(lines) > room) {
        const char *kept = strchr(lines + strlen(lines) - room + strlen(mark), '\n') + 1;
        memmove(lines + strlen(mark), kept, strlen(kept) + 1);
        memcpy(lines, mark, sizeof mark - 1);
    }
    string_append(lines, CAPACITY, "%s\n", line);
}

static void drop_setup(kryla_solver *s)
{
    krylov_destroy(&s->krylov);
    operator_release(s->M);
    s->M = NULL;
    s->precond = PRECOND_AUTO;
}

void solver_select(kryla_solver *s, size_t index)
{
    if (index != s->current)
        krylov_destroy(&s->krylov);
    s->current = index;
}

/* One hard time step must not slow all later ones, nor may many hard ones each pay for the same
 * failures. So the plan starts over now and then, and half as often each time that was in vain. */
void solver_begin(kryla_solver *s)
{
    bool has_new_values = s->fallback.version != s->A->version;
    s->fallback.version = s->A->version;
    if (s->current == 0) {
        s->fallback.age = 0;
        s->fallback.lifetime = AGE_OF_NEW_VALUES;
        return;
    }
    s->fallback.age += has_new_values ? AGE_OF_NEW_VALUES : s->precond != PRECOND_LU;
    if (s->fallback.age < s->fallback.lifetime)
        return;
    s->fallback.age = 0;
    s->fallback.lifetime = MIN(2 * s->fallback.lifetime, LONGEST_LIFETIME);
    solver_select(s, 0);
}

static void replan(kryla_solver *s)
{
    drop_setup(s);
    stopwatch watch = stopwatch_start(s->ctx);
    s->plan = plan_attempts(s->A, s->given, &s->options);
    stopwatch_stop(s->ctx, watch, &s->compile_seconds, &s->upload_seconds, &s->setup_seconds);
    s->planned_for = s->A->properties;
    s->current = s->fallback.age = 0;
    s->fallback.lifetime = AGE_OF_NEW_VALUES;
    s->fallback.version = s->A->version;
}

void solver_refresh(kryla_solver *s)
{
    operator_refresh(s->A);
    if (s->planned_for != s->A->properties)
        replan(s);
}

static void prepare_current(kryla_solver *s, const vector *model)
{
    const attempt *a = &s->plan.attempts[s->current];
    if (s->precond == a->precond) {
        operator_refresh(s->M);
    } else {
        drop_setup(s);
        operator_refresh(s->given);
        s->M = s->given ? operator_retain(s->given) : precond_create(s->A, a->precond, &s->options);
        s->precond = a->precond;
    }
    if (model && !failed(s->ctx) && !krylov_suits(&s->krylov, model)) {
        krylov_destroy(&s->krylov);
        krylov_create(&s->krylov, s->A, s->M, a->solver, a->restart, model);
    }
    if (failed(s->ctx))
        drop_setup(s);
}

/* A failure of this method on this matrix, which another need not share. */
static bool is_particular(kryla_status status)
{
    return status == KRYLA_ZERO_PIVOT || status == KRYLA_NO_MEMORY || status == KRYLA_TOO_LARGE ||
           status == KRYLA_UNSUPPORTED;
}

void solver_prepare(kryla_solver *s, const vector *model)
{
    context *ctx = s->ctx;
    while (!failed(ctx)) {
        stopwatch watch = stopwatch_start(ctx);
        int64_t launches = ctx->statistics.launches;
        prepare_current(s, model);
        if (ctx->statistics.launches != launches)
            context_finish(ctx);
        stopwatch_stop(ctx, watch, &s->compile_seconds, &s->upload_seconds, &s->setup_seconds);
        size_t next = s->current + 1;
        const attempt *a = &s->plan.attempts[s->current];
        while (next < s->plan.count && ctx->error.status == KRYLA_ZERO_PIVOT &&
               s->plan.attempts[next].precond == a->precond)
            next++;
        if (!is_particular(ctx->error.status) || s->A->team || next == s->plan.count)
            return;
        leave(ctx);
        option_word precond = options_word("precond", a->precond);
        attempts_append(s->skipped, "%s + %s: not set up: %s",
                        options_word("solver", a->solver).text, precond.text, ctx->error.message);
        note(ctx, 1, "%s could not be set up: %s", precond.text, ctx->error.message);
        solver_select(s, next);
    }
}

static bool check_operators(const linop *A, const linop *M)
{
    if (A->rows != A->cols)
        return fail(A->ctx, KRYLA_BAD_SIZE, "a solve needs a square matrix, not %zu x %zu", A->rows,
                    A->cols);
    if (M && M->ctx != A->ctx)
        return fail(A->ctx, KRYLA_BAD_ARGUMENT, "the preconditioner belongs to another context");
    if (M && (M->rows != A->rows || M->cols != A->cols))
        return fail(A->ctx, KRYLA_BAD_SIZE, "the preconditioner is %zu x %zu but must be %zu x %zu",
                    M->rows, M->cols, A->rows, A->cols);
    return true;
}

kryla_status kryla_solver_create_with(kryla_operator *A, kryla_operator *M, const char *string,
                                      kryla_solver **out)
{
    if (!A || !out)
        return REFUSE_NULL(A ? A->ctx : NULL);
    context *ctx = A->ctx;
    kryla_solver *s = *out = check_operators(A, M) ? host_alloc(ctx, 1, sizeof *s) : NULL;
    if (!s)
        return leave(ctx);
    *s = (kryla_solver){
        .ctx = ctx, .A = operator_retain(A), .given = operator_retain(M), .options = A->options};
    if (!options_parse_for(KRYLA_OF_SOLVER, string, &s->options, &ctx->error)) {
        replan(s);
        solver_prepare(s, NULL);
    }
    kryla_status status = leave(ctx);
    if (status) {
        kryla_solver_destroy(s);
        *out = NULL;
    }
    return status;
}

kryla_status kryla_solver_create(kryla_operator *A, const char *string, kryla_solver **out)
{
    return kryla_solver_create_with(A, NULL, string, out);
}

kryla_status kryla_precond_create(kryla_matrix *A, const char *string, kryla_operator **out)
{
    if (!A || !out)
        return REFUSE_NULL(A ? A->ctx : NULL);
    *out = NULL;
    kryla_solver *s = NULL;
    kryla_status status = kryla_solver_create(A, string, &s);
    if (!s)
        return status;
    *out = operator_retain(s->M);
    kryla_solver_destroy(s);
    if (!*out)
        fail(A->ctx, KRYLA_UNSUPPORTED, "these options give no preconditioner for this operator");
    return leave(A->ctx);
}

kryla_status kryla_solver_set_options(kryla_solver *s, const char *string)
{
    if (!s)
        return KRYLA_BAD_ARGUMENT;
    if (s->running)
        return refuse(s->ctx, KRYLA_BAD_ARGUMENT, "options cannot change during a solve");
    options before = s->options;
    if (!options_parse_for(KRYLA_OF_SOLVER, string, &s->options, &s->ctx->error) &&
        !options_share_setup(&before, &s->options))
        replan(s);
    return leave(s->ctx);
}

kryla_status kryla_solver_set_monitor(kryla_solver *s, kryla_monitor monitor, void *user)
{
    if (!s)
        return KRYLA_BAD_ARGUMENT;
    s->monitor = monitor;
    s->monitor_user = user;
    return KRYLA_OK;
}

kryla_status kryla_solver_write_graph(kryla_solver *s, const char *path)
{
    if (!s || !path)
        return REFUSE_NULL(s ? s->ctx : NULL);
    graph_write_dot(s->ctx, s->krylov.turns, COUNT(s->krylov.turns), path);
    return leave(s->ctx);
}

void kryla_solver_destroy(kryla_solver *s)
{
    if (!s)
        return;
    drop_setup(s);
    operator_release(s->given);
    operator_release(s->A);
    free(s);
}
