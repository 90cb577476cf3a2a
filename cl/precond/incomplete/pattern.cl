/* The pattern of the factors, as src/precond/incomplete/factors.h describes it. */

typedef struct {
    uint missing_diagonal, levels, entries, gave_up;
    uint no_fills;         /* 0 if elimination changes more than the diagonal blocks */
    uint longest_inverted; /* ~(the most entries in a row) */
} summary;

/* Which blocks of A take part. */
#define TAKE_LOWER 1
#define TAKE_UPPER 2
#define TAKE_MIRRORED 4 /* the lower triangle also stands for the upper one */

/* In `source`: the block is read transposed. In `partner`: the entry changes more than the
 * diagonal. */
#define FLAG 0x80000000u
#define NO_PARTNER 0x7fffffffu

/* A search keeps one long list cheap, but a CPU walks a short one faster. */
INLINE uint step_toward(global const uint *list, uint at, uint end, uint value)
{
    return IS_CPU && end - at <= 64 ? at + 1 : lower_bound(list, at + 1, end, value);
}

/* Steps two rising lists to their next common value. */
INLINE bool next_common(global const uint *list, uint *a, uint a_end, uint *b, uint b_end)
{
    while (*a < a_end && *b < b_end) {
        uint at_a = list[*a], at_b = list[*b];
        if (at_a == at_b)
            return true;
        if (at_a < at_b)
            *a = step_toward(list, *a, a_end, at_b);
        else
            *b = step_toward(list, *b, b_end, at_a);
    }
    return false;
}
