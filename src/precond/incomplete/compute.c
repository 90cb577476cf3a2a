/* The numerical factorisation. */
#include "precond/incomplete/factors.h"

enum { LARGEST_SMALL_BLOCK = 4, WARP = 32, LONG_ROW = 8, MOST_ENTRYWISE = 128 };

static bool changes_only_pivots(const factors *F)
{
    return F->found.no_fills && F->block <= LARGEST_SMALL_BLOCK;
}

/* The longest row, rounded up to a power of two. */
static size_t items_of_row(const factors *F)
{
    return floor_power_of_two(2 * (size_t)(uint32_t)~F->found.longest_inverted - 1);
}

/* A work-item for each entry, if rows are short and about alike. It shortens the wait between
 * levels, but keeps fewer rows in flight, so it is for levels that do not fill the device. */
static bool goes_entrywise(const factors *F)
{
    const device_traits *t = &F->base.ctx->device.traits;
    size_t items = items_of_row(F), group = (size_t)t->group_size;
    bool is_narrow =
        F->rows / MAX(F->found.levels, 1) <= (size_t)32 * F->base.ctx->device.info.compute_units;
    return F->waits && F->block == 1 && is_narrow && !changes_only_pivots(F) &&
           items <= MIN(MOST_ENTRYWISE, group) &&
           (double)(group * (items + 16)) <= t->local_memory &&
           F->rows * items <= MIN((size_t)8 * F->found.entries, INDEX_LIMIT);
}

/* The work-items that share the elimination of a row. */
static size_t lanes_of(const factors *F)
{
    if (goes_entrywise(F))
        return items_of_row(F);
    bool is_heavy = F->block > LARGEST_SMALL_BLOCK || F->found.entries >= LONG_ROW * F->rows ||
                    F->A->facts.longest_row >= F->block * WARP;
    bool has_warps = F->base.ctx->device.traits.ptx && F->rows <= INDEX_LIMIT / WARP;
    return has_warps && is_heavy && !changes_only_pivots(F) ? WARP : 1;
}

static program *factor_program(const factors *F)
{
#define FILES(job)                                                                              \
    "precond/incomplete/waiting.cl precond/incomplete/pattern.cl precond/incomplete/blocks.cl " \
    "precond/block_inverse.cl precond/incomplete/strips.cl precond/incomplete/values.cl "       \
    "precond/incomplete/" job " precond/incomplete/schedule.cl"
    bool only_pivots = changes_only_pivots(F);
    return program_get(
        F->base.ctx,
        only_pivots         ? FILES("pivots.cl")
        : goes_entrywise(F) ? FILES("entrywise.cl")
                            : FILES("eliminate.cl"),
        "-DSCALAR=%s -DBLOCK_SIZE=%zu -DWAITS=%d -DONLY_PIVOTS=%d -DENTRYWISE=%d -DLANES=%zu",
        type_name(F->base.type), F->block, F->waits, only_pivots, goes_entrywise(F), lanes_of(F));
}

#define SOURCE_ARGUMENTS(F, m) \
    arg_u32((F)->form), arg_in((F)->source), arg_in((F)->stride), arg_in((m)->values)
#define GIVEN_ARGUMENTS(F, m) arg_u32((F)->rows), SOURCE_ARGUMENTS(F, m)
#define PATTERN_ARGUMENTS(F) arg_in((F)->start), arg_in((F)->col), arg_in((F)->partner)

static void load_values(const factors *F, program *p, const csr *m, double shift)
{
    context *ctx = F->base.ctx;
    size_t entries = changes_only_pivots(F) || goes_entrywise(F) ? F->rows : F->found.entries;
    if (goes_entrywise(F)) {
        buffer_fill(F->values, UINT32_MAX);
        buffer_fill(F->inverse, UINT32_MAX);
    }
    launch(p, "load_values", grid_over(ctx, entries * F->block * F->block),
           ARGS(GIVEN_ARGUMENTS(F, m), arg_u32(entries), arg_out(F->values)));
    if (shift > 0)
        launch(p, "shift_diagonal", grid_over(ctx, F->base.rows),
               ARGS(GIVEN_ARGUMENTS(F, m), arg_real(F->base.type, shift), arg_in(F->start),
                    arg_inout(F->values)));
}

static void eliminate(const factors *F, const row_job *job, const csr *m, arena *scratch)
{
    if (changes_only_pivots(F)) {
        buffer *posted = F->waits ? arena_buffer(scratch, buffer_size(F->inverse), 1) : NULL;
        buffer_fill(posted, UINT32_MAX);
        schedule_run(F, job,
                     ARGS(SOURCE_ARGUMENTS(F, m), PATTERN_ARGUMENTS(F), arg_inout(F->values),
                          arg_inout(F->inverse), arg_inout(posted)));
    } else if (goes_entrywise(F)) {
        schedule_run(F, job,
                     ARGS(SOURCE_ARGUMENTS(F, m), PATTERN_ARGUMENTS(F), arg_inout(F->values),
                          arg_inout(F->inverse)));
    } else {
        buffer *finished = F->waits ? arena_zeros(scratch, F->rows, sizeof(uint32_t)) : NULL;
        schedule_run(F, job,
                     ARGS(PATTERN_ARGUMENTS(F), arg_inout(F->values), arg_inout(F->inverse),
                          arg_inout(finished)));
    }
    launch(job->program, "divide_entries", grid_over(scratch->ctx, F->found.entries * F->block),
           ARGS(GIVEN_ARGUMENTS(F, m), arg_u32(F->found.entries), PATTERN_ARGUMENTS(F),
                arg_in(F->inverse), arg_inout(F->values)));
}

void factors_compute(factors *F, const csr *m, double shift, bool either_sign)
{
    context *ctx = F->base.ctx;
    F->usable = false;
    factors_settle(F);
    arena scratch = arena_on(ctx);
    row_job job = {.program = factor_program(F),
                   .label = "eliminate",
                   .row_items = lanes_of(F),
                   .prepares_long = goes_entrywise(F)};
    job.control = F->waits ? arena_zeros(&scratch, CONTROL_WORDS, sizeof(uint32_t)) : NULL;
    load_values(F, job.program, m, shift);
    eliminate(F, &job, m, &scratch);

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
    F->shift = shift;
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
    launch(factor_program(F), "export_values", grid_over(ctx, F->rows),
           ARGS(arg_u32(F->rows), arg_u32(F->form), arg_u32(order), arg_in(m->row_start),
                arg_in(F->order), arg_in(F->start), arg_in(F->col), arg_in(F->source),
                arg_in(F->values), arg_inout(out)));
    buffer_read(out, 0, m->nnz * type_size(m->type), values);
    arena_release(&scratch);
}
