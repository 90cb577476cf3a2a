/* C = alpha op(A) op(B) + beta C for a tall C of up to TILE_N columns, with sums of up to
 * MOST_TERMS terms. A work-item has DEPTH terms of TURNS rows in flight. SPREAD work-items share a
 * row, so that they store neighbours if C is row-major. */

#define ROWS_AT_ONCE (GROUP_SIZE / SPREAD)
#define SPAN (TURNS * ROWS_AT_ONCE)
#define WIDTH (TILE_N / SPREAD)

INLINE void load_terms(scalar a[TURNS][DEPTH], global const scalar *A, uint4 view, uint top, uint m,
                       uint first, uint k)
{
    FOR_UNROLLED(l, DEPTH)
        FOR_UNROLLED(t, TURNS) {
            uint i = top + t * ROWS_AT_ONCE;
            a[t][l] = i < m && first + l < k ? entry_of(A, view, A_CONJUGATED, i, first + l) : ZERO;
        }
}

KERNEL void dense_rows(uint m, uint n, uint k, scalar alpha, scalar beta,
                       global const scalar *restrict A, uint4 a_view,
                       global const scalar *restrict B, uint4 b_view, global scalar *restrict C,
                       uint4 c_view, global const int *stopped, uint gate)
{
    local scalar small[MOST_TERMS * TILE_N] __attribute__((aligned(16)));
    if (stopped && stopped[gate])
        return;
    uint spans = (m + SPAN - 1) / SPAN, top = GROUP % spans * SPAN + ITEM / SPREAD;
    size_t member = GROUP / spans;
    A += a_view.x + member * a_view.w;
    B += b_view.x + member * b_view.w;
    C += c_view.x + member * c_view.w;
    scalar a[TURNS][DEPTH], sum[TURNS][WIDTH] = {0};
    load_terms(a, A, a_view, top, m, 0, k);
#pragma nounroll
    for (uint e = ITEM; e < (k + DEPTH - 1) / DEPTH * DEPTH * TILE_N; e += GROUP_SIZE) {
        uint l = e / TILE_N, j = e % TILE_N;
        small[e] = l < k && j < n ? entry_of(B, b_view, B_CONJUGATED, l, j) : ZERO;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
    for (uint first = 0; first < k; first += DEPTH) {
        if (first)
            load_terms(a, A, a_view, top, m, first, k);
        FOR_UNROLLED(l, DEPTH)
            FOR_UNROLLED(w, WIDTH) {
                scalar b = small[(first + l) * TILE_N + w * SPREAD + ITEM % SPREAD];
                FOR_UNROLLED(t, TURNS)
                    sum[t][w] = mul_add(a[t][l], b, sum[t][w]);
            }
    }
    FOR_UNROLLED(w, WIDTH)
        FOR_UNROLLED(t, TURNS) {
            uint i = top + t * ROWS_AT_ONCE, j = w * SPREAD + ITEM % SPREAD;
            global scalar *to = C + (size_t)i * c_view.y + (size_t)j * c_view.z;
            scalar value = mul(alpha, sum[t][w]);
            if (i < m && j < n)
                *to = is_zero(beta) ? value : mul_add(beta, *to, value);
        }
}
