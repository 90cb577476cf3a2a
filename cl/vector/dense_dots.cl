/* A small op(A) op(B) with long sums. A group adds one piece of the terms for one tile, and leaves
 * it in `parts` for add_pieces(). Each work-item sums the whole tile, TURNS terms at a time. */

#define TILE (TILE_M * TILE_N)
#define SPAN (TURNS * GROUP_SIZE)
#if GROUP_SIZE < TILE
#error "a group needs a work-item for each entry of its tile"
#endif

/* The group's sum of entry ITEM % TILE. Pairs of work-items split their entries between them, so
 * that each exchange halves the work. */
INLINE scalar sum_tile(scalar *sum, local scalar *scratch)
{
#pragma unroll
    for (uint left = TILE / 2; left; left /= 2) {
        bool is_upper = ITEM & left;
        FOR_UNROLLED(e, TILE / 2) {
            if (e >= left)
                continue;
            scalar low = sum[e], high = sum[e + left];
            sum[e] = (is_upper ? high : low) + exchange(is_upper ? low : high, left, scratch);
        }
    }
    return lanes_sum(sum[0], GROUP_SIZE / TILE, TILE, scratch);
}

KERNEL void dense_dots(uint m, uint n, uint k, uint pieces, global const scalar *restrict A,
                       uint4 a_view, global const scalar *restrict B, uint4 b_view,
                       global scalar *restrict parts, global const int *stopped, uint gate)
{
    local scalar scratch[GROUP_SIZE];
    if (stopped && stopped[gate])
        return;
    uint tiles_m = (m + TILE_M - 1) / TILE_M, tiles = GROUPS / pieces, piece = GROUP / tiles;
    uint top = GROUP % tiles_m * TILE_M, left = GROUP % tiles / tiles_m * TILE_N;
    A += a_view.x + (size_t)top * a_view.y;
    B += b_view.x + (size_t)left * b_view.z;
    scalar sum[TILE] = {0};
#pragma nounroll
    for (uint first = piece * SPAN + ITEM; first < k; first += pieces * SPAN) {
        scalar a[TURNS][TILE_M], b[TURNS][TILE_N];
        FOR_UNROLLED(t, TURNS) {
            uint l = first + t * GROUP_SIZE;
            FOR_UNROLLED(i, TILE_M)
                a[t][i] = l < k && top + i < m ? entry_of(A, a_view, A_CONJUGATED, i, l) : ZERO;
            FOR_UNROLLED(j, TILE_N)
                b[t][j] = l < k && left + j < n ? entry_of(B, b_view, B_CONJUGATED, l, j) : ZERO;
        }
        FOR_UNROLLED(t, TURNS)
            FOR_UNROLLED(e, TILE)
                sum[e] = mul_add(a[t][e % TILE_M], b[t][e / TILE_M], sum[e]);
    }
    scalar total = sum_tile(sum, scratch);
    uint i = top + ITEM % TILE_M, j = left + ITEM / TILE_M;
    if (ITEM < TILE && i < m && j < n)
        parts[((size_t)piece * n + j) * m + i] = total;
}
