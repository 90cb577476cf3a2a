/* Waiting for other work-groups, where WAITS is set.
 *
 * Groups draw tiles of work in rising order and wait only for earlier work, which a running group
 * already holds. So they finish even on a device that runs one group at a time. */

#define NONE UINT_MAX

/* A control buffer has a ticket counter for each direction, then this flag. */
#define GAVE_UP 2

/* About a minute: far beyond any real wait, yet a faulty device does not spin for ever. */
#define PATIENCE (1u << 26)

INLINE uint draw_ticket(global uint *counter, local uint *drawn)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ITEM == 0)
        *drawn = atomic_inc(counter);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *drawn;
}

/* Once one wait has run out, all others end soon. */
INLINE bool gives_up(uint round, volatile global uint *control)
{
    if (!WAITS || round % 1024 != 1023)
        return false;
    if (round > PATIENCE)
        control[GAVE_UP] = 1;
    return control[GAVE_UP];
}

#if PTX
/* A bit for each lane of the warp. */
INLINE uint lanes_with(bool own)
{
    uint bits;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                     : "=r"(bits)
                     : "r"((uint)own));
    return bits;
}
#endif

/* Keeps a warp in one loop, so that a lane that is done publishes before its neighbours spin. */
INLINE bool any_lane(bool own)
{
#if WAITS && PTX
    return lanes_with(own);
#else
    return own;
#endif
}

/* For jobs whose work-items act as a warp, which takes PTX. */
INLINE uint from_first_lane(uint word)
{
#if PTX
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(word));
#endif
    return word;
}

INLINE void sync_lanes(void)
{
#if PTX
    __asm__ volatile("bar.warp.sync -1;" ::: "memory");
#endif
}
