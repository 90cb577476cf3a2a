/* Runs a job on rows in an order that respects their dependencies, forward or backward.
 *
 * The job's file comes first. It defines JOB_PARAMETERS, the initialiser JOB of its struct `job`,
 * ROW_ITEMS, and work(job, row, item of the row, active). With WAITS the job itself waits for the
 * rows it needs. Otherwise a launch has one level, or one group that takes levels in turn.
 * A job with long, uneven work sets WARP_TILES, so that no warp waits for the rest of its group. */

/* Without levels every row is one. */
#define LEVEL_START(level) (level_start ? level_start[level] : (level))

INLINE void work_in_range(const job *j, uint begin, uint end, bool backward, uint t)
{
    uint step = t / ROW_ITEMS;
    work(j, backward ? end - 1 - step : begin + step, t % ROW_ITEMS, step < end - begin);
}

KERNEL void run_rows(uint rows, uint first_level, uint end_level, uint backward,
                     global const uint *restrict level_start, global uint *control,
                     global const int *gate, uint gate_index, JOB_PARAMETERS)
{
    if (gate && gate[gate_index])
        return;
#ifdef JOB_LOCALS
    JOB_LOCALS
#endif
    const job j = JOB;
#if WAITS
    local uint drawn;
    for (;;) {
#if WARP_TILES && PTX
        uint lane = ITEM % 32;
        uint first = from_first_lane(lane ? 0 : atomic_inc(control + backward)) * 32;
#else
        uint lane = ITEM, first = draw_ticket(control + backward, &drawn) * GROUP_SIZE;
#endif
        if (first >= rows * ROW_ITEMS)
            break;
        work_in_range(&j, 0, rows, backward, first + lane);
    }
#elif IS_CPU
    uint begin = LEVEL_START(first_level), end = LEVEL_START(end_level);
    FOR_EACH(t, (end - begin) * ROW_ITEMS)
        work_in_range(&j, begin, end, backward, t);
#else
    for (uint turn = first_level; turn < end_level; turn++) {
        uint level = backward ? end_level - 1 - (turn - first_level) : turn;
        uint begin = LEVEL_START(level), end = LEVEL_START(level + 1);
        uint items = (end - begin) * ROW_ITEMS;
        /* Whole groups take each turn, since the work-items of a job may move in step. */
#pragma nounroll
        for (uint first = GROUP * GROUP_SIZE; first < items; first += GROUPS * GROUP_SIZE)
            work_in_range(&j, begin, end, backward, first + ITEM);
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
#endif
}
