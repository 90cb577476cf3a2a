/* The numerical factorisation. */
#include "precond/incomplete/factors.h"

enum { LARGEST_SMALL_BLOCK = 4, WARP = 32, LONG_ROW = 8, SMALLEST_TEAM = 4, BUSY_UNIT = 512 };

/* How rows are eliminated. The job's file tells more. */
typedef enum method { ONLY_PIVOTS, IN_TEAMS, IN_PLACE } method;

#define FILES(job)                                                                              \
    "precond/incomplete/waiting.cl precond/incomplete/pattern.cl precond/incomplete/blocks.cl " \
    "precond/block_inverse.cl precond/incomplete/strips.cl precond/incomplete/values.cl "       \
    "precond/incomplete/" job " precond/incomplete/schedule.cl"
static const char *const files_of[] = {[ONLY_PIVOTS] = FILES("pivots.cl"),
                                       [IN_TEAMS] = FILES("teams.cl"),
                                       [IN_PLACE] = FILES("eliminate.cl")};

typedef struct plan {
    method method;
    size_t lanes;    /* the work-items that share a row */
    size_t capacity; /* the entries that a team has room for */
} plan;

static bool teams_fit(const factors *F, size_t lanes, size_t capacity)
{
    const device_traits *t = &F->base.ctx->device.traits;
    size_t teams = (size_t)t->group_size / lanes;
    /* No less than a row_copy. */
    size_t bytes = (capacity + 2) * (type_size(F->base.type) + 3 * sizeof(uint32_t));
    return teams && teams * bytes < (size_t)t->local_memory && F->rows <= INDEX_LIMIT / lanes;
}

/* A work-item for each entry gives the shortest wait between levels. Where a level fills the device
 * anyway, smaller teams leave fewer of them idle. */
static plan plan_teams(const factors *F)
{
    size_t capacity = ceil_power_of_two((uint32_t)~F->found.longest_inverted);
    size_t usual = ceil_power_of_two(divide_up(F->found.entries, F->rows));
    size_t lanes = MIN(MAX(MAX(usual, capacity / 4), SMALLEST_TEAM), WARP);
    size_t least = MAX(lanes / 4, SMALLEST_TEAM), width = F->rows / F->found.levels;
    size_t busy = BUSY_UNIT * (size_t)F->base.ctx->device.info.compute_units;
    while (lanes > least && width * lanes > busy && teams_fit(F, lanes / 2, capacity))
        lanes /= 2;
    return (plan){IN_TEAMS, lanes, capacity};
}

static plan choose_plan(const factors *F)
{
    const device_traits *t = &F->base.ctx->device.traits;
    bool has_warps = t->ptx && t->group_size >= WARP;
    if (F->found.no_fills && F->block <= LARGEST_SMALL_BLOCK)
        return (plan){ONLY_PIVOTS, 1, 0};
    if (F->block == 1 && F->found.levels && (has_warps || F->waits)) {
        plan teams = plan_teams(F);
        if (teams_fit(F, teams.lanes, teams.capacity))
            return teams;
    }
    bool is_heavy = F->block > LARGEST_SMALL_BLOCK || F->found.entries >= LONG_ROW * F->rows ||
                    F->A->facts.longest_row >= F->block * WARP;
    return (plan){IN_PLACE, has_warps && is_heavy && F->rows <= INDEX_LIMIT / WARP ? WARP : 1, 0};
}

static program *program_for(const factors *F, plan p)
{
    return program_get(
        F->base.ctx, files_of[p.method],
        "-DSCALAR=%s -DBLOCK_SIZE=%zu -DWAITS=%d -DONLY_PIVOTS=%d -DLANES=%zu -DCAPACITY=%zu",
        type_name(F->base.type), F->block, F->waits, p.method == ONLY_PIVOTS, p.lanes, p.capacity);
}

#define SOURCE_ARGUMENTS(F, m) \
    arg_u32((F)->form), arg_in((F)->source), arg_in((F)->stride), arg_in((m)->values)
#define GIVEN_ARGUMENTS(F, m) arg_u32((F)->rows), SOURCE_ARGUMENTS(F, m)
#define PATTERN_ARGUMENTS(F) arg_in((F)->start), arg_in((F)->col), arg_in((F)->partner)

/* The first `entries` blocks, with the diagonal shifted. */
static void load_values(const factors *F, program *p, const csr *m, size_t entries)
{
    context *ctx = F->base.ctx;
    launch(p, "load_values", grid_over(ctx, entries * F->block * F->block),
           ARGS(GIVEN_ARGUMENTS(F, m), arg_u32(entries), arg_out(F->values)));
    if (F->shift > 0)
        launch(p, "shift_diagonal", grid_over(ctx, F->base.rows),
               ARGS(GIVEN_ARGUMENTS(F, m), arg_real(F->base.type, F->shift), arg_in(F->start),
                    arg_inout(F->values)));
}

static void divide_entries(const factors *F, program *p, const csr *m)
{
    launch(p, "divide_entries", grid_over(F->base.ctx, F->found.entries * F->block),
           ARGS(GIVEN_ARGUMENTS(F, m), arg_u32(F->found.entries), PATTERN_ARGUMENTS(F),
                arg_in(F->inverse), arg_inout(F->values)));
}

static void find_pivots(const factors *F, const row_job *job, const csr *m, arena *scratch)
{
    buffer *posted = F->waits ? arena_buffer(scratch, buffer_size(F->inverse), 1) : NULL;
    load_values(F, job->program, m, F->rows);
    buffer_fill(posted, UINT32_MAX);
    schedule_run(F, job,
                 ARGS(SOURCE_ARGUMENTS(F, m), PATTERN_ARGUMENTS(F), arg_inout(F->values),
                      arg_inout(F->inverse), arg_inout(posted)));
    divide_entries(F, job->program, m);
}

static void eliminate_in_teams(const factors *F, const row_job *job, const csr *m)
{
    if (F->waits) {
        buffer_fill(F->values, UINT32_MAX);
        buffer_fill(F->inverse, UINT32_MAX);
    }
    load_values(F, job->program, m, F->rows);
    schedule_run(F, job,
                 ARGS(arg_u32(F->form), arg_in(F->source), arg_in(m->values), arg_in(F->start),
                      arg_in(F->col), arg_inout(F->values), arg_inout(F->inverse)));
}

static void eliminate_in_place(const factors *F, const row_job *job, const csr *m, arena *scratch)
{
    buffer *finished = F->waits ? arena_zeros(scratch, F->rows, sizeof(uint32_t)) : NULL;
    load_values(F, job->program, m, F->found.entries);
    schedule_run(F, job,
                 ARGS(PATTERN_ARGUMENTS(F), arg_inout(F->values), arg_inout(F->inverse),
                      arg_inout(finished)));
    divide_entries(F, job->program, m);
}

void factors_compute(factors *F, const csr *m, double shift, bool either_sign)
{
    context *ctx = F->base.ctx;
    F->usable = false;
    factors_settle(F);
    arena scratch = arena_on(ctx);
    F->shift = shift;
    plan p = choose_plan(F);
    row_job job = {.program = program_for(F, p),
                   .label = "eliminate",
                   .row_items = p.lanes,
                   .prepares_long = p.method == IN_TEAMS};
    job.control = F->waits ? arena_zeros(&scratch, CONTROL_WORDS, sizeof(uint32_t)) : NULL;
    if (p.method == ONLY_PIVOTS)
        find_pivots(F, &job, m, &scratch);
    else if (p.method == IN_TEAMS)
        eliminate_in_teams(F, &job, m);
    else
        eliminate_in_place(F, &job, m, &scratch);

    /* In natural order no row depends on a later one, so the lowest index is the cause. */
    buffer *first_bad = arena_buffer(&scratch, 1, sizeof(uint32_t));
    buffer_fill(first_bad, NO_ROW);
    launch(job.program, "check_pivots", grid_over(ctx, F->rows),
           ARGS(GIVEN_ARGUMENTS(F, m), arg_u32(either_sign), arg_in(F->colored ? NULL : F->order),
                arg_in(F->inverse), arg_inout(F->values), arg_inout(first_bad)));
    readback *stalled = F->waits ? readback_start(job.control, buffer_size(job.control)) : NULL;
    uint32_t bad = buffer_read_u32(first_bad, 0), control[CONTROL_WORDS] = {0};
    if (stalled)
        readback_collect(ctx, stalled, control);
    if (control[CONTROL_GAVE_UP])
        fail(ctx, KRYLA_DEVICE_FAILED, "the device stalled in an incomplete factorisation");
    bad = bad != NO_ROW && F->colored ? buffer_read_u32(F->order, bad) : bad;
    F->zero_pivot = failed(ctx) ? NO_ROW : bad;
    F->usable = bad == NO_ROW && !failed(ctx);
    arena_release(&scratch);
}

void factors_report_breakdown(const factors *F, const char *advice)
{
    bool missing = F->found.missing_diagonal == F->zero_pivot;
    bool positive =
        F->form & FORM_MIRRORED && (F->form & FORM_CONJUGATED || !type_is_complex(F->base.type));
    fail(F->base.ctx, KRYLA_ZERO_PIVOT, "%srow %zu (counted from %d) has %s; %s",
         F->block > 1 ? "block " : "", F->zero_pivot + (size_t)F->A->base_index, F->A->base_index,
         missing    ? "no diagonal entry"
         : positive ? "a pivot that is not positive"
                    : "a zero pivot",
         advice);
}

void factors_export(const factors *F, kryla_value_order order, void *values)
{
    context *ctx = F->base.ctx;
    const csr *m = &F->A->pattern;
    arena scratch = arena_on(ctx);
    buffer *out = arena_zeros(&scratch, m->nnz, type_size(m->type));
    launch(program_for(F, choose_plan(F)), "export_values", grid_over(ctx, F->rows),
           ARGS(arg_u32(F->rows), arg_u32(F->form), arg_u32(order), arg_in(m->row_start),
                arg_in(F->order), arg_in(F->start), arg_in(F->col), arg_in(F->source),
                arg_in(F->values), arg_inout(out)));
    buffer_read(out, 0, m->nnz * type_size(m->type), values);
    arena_release(&scratch);
}
