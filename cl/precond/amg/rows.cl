/* What the set-up kernels share: a team of `lanes` work-items takes each row of a matrix. */

#define PATTERN uint n, uint lanes, global const uint *restrict row_start
#define ROWS PATTERN, global const uint *restrict col, global const scalar *restrict values
#define NONE UINT_MAX

/* On a GPU every work-item runs the body once, even with i >= n, so that teams can exchange. */
#if IS_CPU
#define FOR_EACH_TEAM(i) FOR_EACH(i, n)
#define LEADS(i) true
#define TEAM_SIZE 1
#else
#define FOR_EACH_TEAM(i) \
    for (uint i = GROUP * (GROUP_SIZE / lanes) + ITEM / lanes, once = 1; once; once = 0)
#define LEADS(i) ((i) < n && (ITEM & (lanes - 1)) == 0)
#define TEAM_SIZE lanes
#endif

/* The entries of row i, or none unless `wanted`, which implies i < n. */
#define FOR_EACH_IN_ROW(k, i, wanted) \
    FOR_EACH_ENTRY(k, (wanted) ? row_start[i] : 0, (wanted) ? row_start[(i) + 1] : 0, lanes)

#define TEAM_SUM(value) lanes_sum(value, TEAM_SIZE, 1, scratch)
#define TEAM_SUM_REAL(value) real_part(TEAM_SUM(from_real(value)))
#define TEAM_MAX(word) lanes_max(word, TEAM_SIZE, scratch)
#define TEAM_MAX_REAL(value) lanes_max_real(value, TEAM_SIZE, scratch)

INLINE real lanes_max_real(real value, uint lanes, local scalar *scratch)
{
    for (uint distance = 1; distance < lanes; distance *= 2)
        value = fmax(value, real_part(exchange(from_real(value), distance, scratch)));
    return value;
}

INLINE uint lanes_max(uint word, uint lanes, local scalar *scratch)
{
    for (uint distance = 1; distance < lanes; distance *= 2) {
#if PTX
        if (distance < 32) {
            word = max(word, shuffle_word(word, distance));
            continue;
        }
#endif
        local uint *words = (local uint *)scratch;
        /* A team's leader may overwrite what the others have read. */
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        words[ITEM] = word;
        barrier(CLK_LOCAL_MEM_FENCE);
        word = max(word, words[ITEM ^ distance]);
    }
    return word;
}

#define ENTRY_AT(i, j) entry_at(i, j, row_start, col, values)
INLINE scalar entry_at(uint i, uint j, global const uint *row_start, global const uint *col,
                       global const scalar *values)
{
    uint end = row_start[i + 1], k = lower_bound(col, row_start[i], end, j);
    return k < end && col[k] == j ? values[k] : ZERO;
}

/* The factor of size 1 that turns a diagonal entry into a positive number; 0 for 0. */
INLINE scalar turn_of(scalar diagonal)
{
#if COMPLEX
    return is_zero(diagonal) ? ZERO : conjugate(diagonal) / magnitude(diagonal);
#else
    return sign(diagonal);
#endif
}

/* How hard an entry pulls its row towards its column: positive if it opposes the diagonal. */
INLINE real pull_of(scalar value, scalar turn)
{
    return -real_part(mul(turn, value));
}

/* Two values that stand in for a row's strongest pull. A lone row is left to the smoother. A hub
 * is so long that it would fill the coarse matrix, and becomes a coarse unknown of its own. */
#define LONE 0
#define HUB (-1)
