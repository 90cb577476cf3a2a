#include "solver/krylov.h"
#include "matrix/matrix.h"
#include <math.h>
#include <string.h>

enum { MAX_SCALARS = 12, MAX_STATE = sizeof(progress) + MAX_SCALARS * sizeof(kryla_complex) };
enum { LARGEST_BATCH = 64, BATCHES_IN_FLIGHT = 2, TEAM_AHEAD = 8 };

/* An iteration of this many launches hides a read of the states by itself. */
enum { LONG_TURN = 12 };

void krylov_create(krylov *k, linop *A, linop *M, int method, size_t restart, const vector *model)
{
    static void (*const recorders[])(krylov *) = {[SOLVER_CG] = cg_record,
                                                  [SOLVER_COCG] = cg_record,
                                                  [SOLVER_MINRES] = minres_record,
                                                  [SOLVER_BICGSTAB] = bicgstab_record,
                                                  [SOLVER_GMRES] = gmres_record};
    *k = (krylov){.ctx = A->ctx,
                  .A = A,
                  .M = M,
                  .method = method,
                  .restart = restart,
                  .A_version = A->version,
                  .M_version = M ? M->version : 0,
                  .storage = arena_on(A->ctx)};
    k->r = vector_make(&k->storage, model->type, model->rows, model->columns);
    k->d = krylov_vector(k);
    recorders[method](k);
    if (failed(k->ctx))
        krylov_destroy(k);
}

void krylov_destroy(krylov *k)
{
    graph_destroy(k->start);
    graph_destroy(k->end);
    graph_destroy(k->turns[0]);
    graph_destroy(k->turns[1]);
    arena_release(&k->storage);
    *k = (krylov){0};
}

bool krylov_suits(const krylov *k, const vector *model)
{
    return k->A && k->r.type == model->type && k->r.columns == model->columns &&
           (k->A_version == k->A->version || !k->A->class->refresh) &&
           (!k->M || k->M_version == k->M->version) && !graph_is_stale(k->turns[0]);
}

void krylov_declare(krylov *k, const char *files, size_t scalars)
{
    k->files = files;
    k->scalars = scalars;
    k->state_size = sizeof(progress) + scalars * type_size(k->r.type);
    k->states = arena_buffer(&k->storage, k->r.columns, k->state_size);
    k->history = arena_buffer(&k->storage, k->r.columns * HISTORY, sizeof(float));
}

vector krylov_vector(krylov *k)
{
    return vector_like(&k->storage, &k->r, k->r.rows);
}

void krylov_begin(krylov *k)
{
    graph_begin(k->ctx, (gate){.flags = k->states,
                               .columns = (uint32_t)k->r.columns,
                               .stride = (uint32_t)(k->state_size / sizeof(int32_t))});
}

step krylov_step(const krylov *k, const char *label, const char *name, size_t sums)
{
    step s = step_over(&k->r, label, k->files);
    s.sums = sums;
    s.team = k->A->team;
    step_define(&s, name, 1);
    step_define(&s, "SCALAR_COUNT", k->scalars);
    step_define(&s, "GENERAL", krylov_is_general(k));
    step_define(&s, "UNCONJUGATED", k->method == SOLVER_COCG && type_is_complex(s.type));
    if (k->M && k->M->diagonal)
        step_define_word(&s, "JACOBI", type_name(k->M->diagonal->type));
    return s;
}

step krylov_stage(const krylov *k, const char *label, const char *name, size_t sums)
{
    step s = krylov_step(k, label, "ONE_STAGE", sums);
    step_define_word(&s, "STAGE", name);
    return s;
}

bool krylov_may_repeat(const krylov *k)
{
    const matrix *A = as_matrix(k->A);
    return A && !A->layout.long_rows && !krylov_is_general(k) && k->r.columns == 1 &&
           step_repeats_well(k->ctx, A->pattern.nnz);
}

step krylov_all_stages(krylov *k, const char *label, size_t sums)
{
    step s = krylov_step(k, label, "ALL_STAGES", sums);
    s.repeats = k->repeats = true;
    return s;
}

void krylov_add(krylov *k, step *s, const vector *input, const field *fields, size_t count)
{
    s->backward = k->backward = !k->backward;
    if (input)
        operator_step(k->A, input, s, fields, count);
    else
        step_run(s, fields, count);
}

field krylov_inverse_field(const krylov *k, bool is_read)
{
    return during(PHASE_ROW, field_of(arg_in(
                                 is_read && k->M && k->M->diagonal ? k->M->diagonal->data : NULL)));
}

void krylov_reset(krylov *k, progress *columns, int lookahead)
{
    char states[MAX_RIGHT_SIDES * MAX_STATE] = {0};
    for (size_t c = 0; c < k->r.columns; c++) {
        columns[c].stage = 0;
        columns[c].rounds = k->repeats && lookahead < 0 ? HISTORY / BATCHES_IN_FLIGHT : 1;
        memcpy(states + c * k->state_size, &columns[c], sizeof *columns);
    }
    buffer_write(k->states, 0, k->r.columns * k->state_size, states);
}

/* The host's view of a run. It queues iterations in batches, each followed by a read of the
 * states, and looks at one batch while the device works on the next. */
typedef struct run {
    krylov *k;
    progress *columns;
    watcher watch;
    size_t limit, launches, most_ahead, largest_batch;
    size_t queued, seen, watched;
    double first_residual[MAX_RIGHT_SIDES];
    struct batch {
        readback *states, *history;
        size_t queued;
    } batches[BATCHES_IN_FLIGHT];
    size_t in_flight;
    bool stopped;
    bool watcher_communicates;
} run;

static bool is_running(const run *r)
{
    for (size_t c = 0; c < r->k->r.columns; c++)
        if (r->columns[c].outcome == RUNNING)
            return !r->stopped && !failed(r->k->ctx);
    return false;
}

/* Steps that the slowest column needs in all, if it goes on at its mean rate. */
static double expected_steps(const run *r)
{
    double most = 0;
    for (size_t c = 0; c < r->k->r.columns; c++) {
        const progress *p = &r->columns[c];
        double gained = log(r->first_residual[c] / p->residual);
        double needed = log(r->first_residual[c] / p->target);
        if (p->outcome == RUNNING)
            most = fmax(most, gained > 0 ? p->steps * needed / gained : INFINITY);
    }
    return most;
}

/* Iterations queued past the end do nothing, but each of their launches still takes time. So
 * batches grow with the work done, and shrink as the end comes near. */
static size_t next_batch(const run *r)
{
    if (r->columns->rounds > 1)
        return r->queued < r->limit &&
               (!r->in_flight || (r->seen && expected_steps(r) > (double)r->queued));
    size_t cheap = MAX(8 / r->launches, 1);
    double left = expected_steps(r) - (double)r->queued;
    if (r->in_flight && left < 0.5)
        return 0;
    size_t batch = MAX((size_t)fmin(left / 2, 3.0 * (double)r->queued), cheap);
    batch = r->launches < LONG_TURN ? batch : 1;
    batch = MIN(MIN(batch, r->largest_batch), r->limit - r->queued);
    return MIN(batch, r->seen + r->most_ahead - r->queued);
}

static void queue_turn(run *r)
{
    graph_run(r->k->turns[r->k->turns[1] ? r->queued % 2 : 0]);
    r->queued += r->columns->rounds;
}

static void queue_batch(run *r, size_t count)
{
    krylov *k = r->k;
    for (; count; count--)
        queue_turn(r);
    r->batches[r->in_flight++] = (struct batch){
        .states = readback_start(k->states, buffer_size(k->states)),
        .history = r->watch.function ? readback_start(k->history, buffer_size(k->history)) : NULL,
        .queued = r->queued};
}

static void show_history(run *r, const float *history, size_t steps)
{
    size_t columns = r->k->r.columns;
    for (; r->watched < steps && !r->stopped; r->watched++) {
        double residuals[MAX_RIGHT_SIDES];
        for (size_t c = 0; c < columns; c++)
            residuals[c] = r->watched < r->columns[c].steps
                               ? history[c * HISTORY + r->watched % HISTORY]
                               : r->columns[c].residual;
        r->stopped = r->watch.function(r->watch.user, r->watched + 1, residuals);
    }
}

static void collect_batch(run *r)
{
    krylov *k = r->k;
    char states[MAX_RIGHT_SIDES * MAX_STATE];
    float history[MAX_RIGHT_SIDES * HISTORY];
    struct batch oldest = r->batches[0];
    memmove(r->batches, r->batches + 1, --r->in_flight * sizeof oldest);
    readback_collect(k->ctx, oldest.states, states);
    readback_collect(k->ctx, oldest.history, history);
    if (!team_agree(k->ctx, r->watcher_communicates ? k->A->team : NULL))
        return;
    size_t steps = 0;
    for (size_t c = 0; c < k->r.columns; c++) {
        memcpy(&r->columns[c], states + c * k->state_size, sizeof(progress));
        steps = MAX(steps, r->columns[c].steps);
    }
    size_t shortfall = k->repeats ? oldest.queued - steps : 0;
    if (k->repeats && steps > r->seen) /* the launch counted one round */
        k->ctx->statistics.bytes_moved += (int64_t)((steps - r->seen - 1) * k->turns[0]->bytes);
    r->seen = oldest.queued - shortfall;
    r->queued -= shortfall;
    for (size_t i = 0; i < r->in_flight; i++)
        r->batches[i].queued -= shortfall;
    if (oldest.history)
        show_history(r, history, steps);
}

/* A process that fails cannot learn whether the others go on. So every process ends with one more
 * turn: an idle one if the run is over, and else the one whose sums spread the failure. */
static void leave_together(run *r)
{
    if (r->stopped)
        buffer_write(r->k->states, 0, sizeof(int32_t), &(int32_t){LIMITED});
    queue_turn(r);
}

static void choose_pace(run *r, int lookahead)
{
    const krylov *k = r->k;
    const graph *turn = k->turns[0];
    r->most_ahead = lookahead < 0 ? HISTORY / 2 : (size_t)lookahead + 1;
    /* Host nodes run even behind the gate. A team risks a few cheap turns to save the waits. All
     * its processes must queue the same turns, so their own graphs have no say. */
    if (k->A->team) {
        r->most_ahead = MIN(r->most_ahead, krylov_is_general(k) ? 1 : TEAM_AHEAD);
        r->launches = LONG_TURN - 1;
        r->largest_batch = TEAM_AHEAD / BATCHES_IN_FLIGHT;
        return;
    }
    r->most_ahead = turn->waits ? 1 : r->most_ahead;
    r->launches = MAX(turn->count, 1);
    /* A batch stays short enough for a monitor to stop the solve promptly. */
    double patience = k->ctx->device.traits.cpu ? 1e9 : 5e10;
    r->largest_batch = (size_t)fmax(fmin(patience / (double)(turn->bytes + 1), LARGEST_BATCH), 1);
}

bool krylov_run(krylov *k, progress *columns, int lookahead, watcher watch)
{
    if (failed(k->ctx) || !team_agree(k->ctx, k->A->team))
        return true;
    run r = {.k = k, .columns = columns, .watch = watch};
    r.watcher_communicates = watch.function && lookahead == 0;
    for (size_t c = 0; c < k->r.columns; c++) {
        r.first_residual[c] = columns[c].residual;
        r.limit = MAX(r.limit, columns[c].outcome == RUNNING ? columns[c].limit : 0);
    }
    if (k->method == SOLVER_GMRES)
        r.limit = MIN(r.limit, k->restart);
    choose_pace(&r, lookahead);

    graph_run(k->start);
    while (is_running(&r) && r.seen < r.limit) {
        for (size_t count; r.in_flight < BATCHES_IN_FLIGHT && (count = next_batch(&r)) > 0;)
            queue_batch(&r, count);
        collect_batch(&r);
    }
    if (k->A->team)
        leave_together(&r);
    graph_run(k->end);
    while (r.in_flight)
        collect_batch(&r);
    return !r.stopped;
}
