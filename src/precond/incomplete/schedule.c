/* The launches that take rows through their levels. */
#include "precond/incomplete/factors.h"
#include <stdlib.h>
#include <string.h>

enum {
    FEW_LEVELS = 3,      /* these take no more launches one by one than with waiting */
    WIDE_LEVEL = 200000, /* scalar rows whose work hides a launch */
    LEVELS_AHEAD = 6,    /* levels that waiting groups load ahead; more only crowd the cache */
    SMALL_ON_CPU = 4096,
    MOST_JOB_ARGUMENTS = 10
};

void schedule_choose(factors *F)
{
    context *ctx = F->base.ctx;
    size_t levels = F->found.levels;
    F->waits = device_can_wait(ctx) && levels > FEW_LEVELS && F->base.rows / levels < WIDE_LEVEL;
    if (F->waits || !F->level_start)
        return;
    free(F->host_start);
    F->host_start = host_alloc(ctx, levels + 1, sizeof(uint32_t));
    buffer_read(F->level_start, 0, (levels + 1) * sizeof(uint32_t), F->host_start);
}

/* Levels [first, end) in one launch. */
typedef struct stage {
    size_t first, end, groups;
} stage;

static size_t rows_of(const factors *F, size_t first, size_t end)
{
    return F->host_start ? F->host_start[end] - F->host_start[first] : F->rows;
}

/* A CPU's work-item takes a whole block row, which is as much work as many scalar ones. */
static size_t work_of(const factors *F, const row_job *job, size_t level)
{
    bool cpu = F->base.ctx->device.traits.cpu;
    return rows_of(F, level, level + 1) * (cpu ? F->block * F->block : job->row_items);
}

/* One group does such a level in less time than a launch takes. */
static bool is_small(const factors *F, const row_job *job, size_t level)
{
    const device_traits *t = &F->base.ctx->device.traits;
    return work_of(F, job, level) <= (t->cpu ? SMALL_ON_CPU : 2 * (size_t)t->group_size);
}

/* The stage that follows `done` levels. */
static stage next_stage(const factors *F, const row_job *job, size_t done)
{
    context *ctx = F->base.ctx;
    size_t levels = F->found.levels, items = F->rows * job->row_items;
    if (F->waits) {
        size_t reach = (size_t)LEVELS_AHEAD * (job->prepares_long ? 3 : 1);
        size_t ahead = F->level_start ? reach * divide_up(items, levels) : items;
        size_t groups = grid_over(ctx, MIN(ahead, items)).groups;
        return (stage){0, levels, groups + 4};
    }
    if (!F->host_start)
        return (stage){0, levels, 1};
    size_t count = 0;
    while (done + count < levels &&
           is_small(F, job, job->backward ? levels - 1 - done - count : done + count))
        count++;
    size_t first = job->backward ? levels - done - MAX(count, 1) : done;
    if (count)
        return (stage){first, first + count, 1};
    return (stage){first, first + 1, grid_over(ctx, work_of(F, job, first)).groups};
}

void schedule_run(const factors *F, const row_job *job, const argument *arguments, size_t count)
{
    context *ctx = F->base.ctx;
    enum { OWN = 8 };
    for (size_t done = 0; done < F->found.levels && !failed(ctx);) {
        stage s = next_stage(F, job, done);
        argument all[OWN + MOST_JOB_ARGUMENTS] = {arg_u32(F->rows),
                                                  arg_u32(s.first),
                                                  arg_u32(s.end),
                                                  arg_u32(job->backward),
                                                  arg_buffer(F->level_start, ACCESS_READ, 0),
                                                  arg_inout(job->control),
                                                  GATE_ARGUMENTS(ctx)};
        memcpy(all + OWN, arguments, count * sizeof *arguments);
        double share = (double)rows_of(F, s.first, s.end) / (double)F->rows;
        for (size_t k = OWN; k < OWN + count; k++)
            all[k].bytes = (size_t)((double)all[k].bytes * (all[k].mode ? share : 1));
        launch(job->program, "run_rows", (grid){.groups = s.groups, .label = job->label}, all,
               OWN + count);
        done += s.end - s.first;
    }
}
