/* C = alpha op(A) op(B) + beta C in double precision, on the matrix units of NVIDIA's GPUs from
 * compute capability 8.0. All matrices are column-major.
 *
 * A group has one tile of C, and each of its warps FRAGMENTS_M x FRAGMENTS_N fragments of 16 x 8.
 * Slices of DEPTH terms pass through STAGES buffers in local memory, filled by asynchronous copies.
 * A "line" is a row of op(A) or a column of op(B); X_ALONG_K tells that it is contiguous. */

#define ITEMS (32 * WARPS_M * WARPS_N)
#define TILE_M (16 * FRAGMENTS_M * WARPS_M)
#define TILE_N (8 * FRAGMENTS_N * WARPS_N)
#define STAGE_SIZE ((TILE_M + TILE_N) * DEPTH)

/* A complex product takes three real ones: of the real parts, the imaginary parts and their sums.
 */
#define PARTS (COMPLEX ? 3 : 1)

#if PTX
/* d += a b, for a of 16 x 4 and b of 4 x 8. Lane 4 g + t has a[g][t], a[g + 8][t], b[t][g], and
 * columns 2 t and 2 t + 1 of rows g and g + 8 of d. */
INLINE void multiply_fragments(real *d, real upper, real lower, real b)
{
#if PTX >= 90
    __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                     "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
                     : "d"(upper), "d"(lower), "d"(b));
#else
    FOR_UNROLLED(h, 2)
        __asm__ volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 "
                         "{%0, %1}, {%2}, {%3}, {%0, %1};"
                         : "+d"(d[2 * h]), "+d"(d[2 * h + 1])
                         : "d"(h ? lower : upper), "d"(b));
#endif
}

/* Stores zero, and reads nothing, unless `inside`. */
INLINE void start_copy(local scalar *to, global const scalar *from, bool inside)
{
    uint address = (uint)(size_t)to, bytes = inside ? sizeof(scalar) : 0;
#if COMPLEX
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from),
                     "r"(bytes)
                     : "memory");
#else
    __asm__ volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(address), "l"(from),
                     "r"(bytes)
                     : "memory");
#endif
}

#define END_STAGE() __asm__ volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_STAGES_BUT(count) __asm__ volatile("cp.async.wait_group %0;" ::"n"(count) : "memory")
#endif

/* A work-item copies the same term of lines that lie LINES_AT_ONCE apart. That must be a multiple
 * of 8, or of PERIOD where lines are contiguous. */
#define LINES_AT_ONCE (ITEMS / DEPTH)
#define PERIOD (COMPLEX || LINES_AT_ONCE < 4 ? 2 : 4)

/* The place of a term in a slice. Lanes that read together have four terms of each of a few lines,
 * which the exclusive or spreads over all banks. It repeats every 8 lines. */
INLINE uint place(bool along_k, uint lines, uint line, uint k)
{
    return along_k ? line * DEPTH + (k ^ (line % PERIOD * 4 % DEPTH))
                   : k * lines + (line ^ (k % 4 * 2));
}

typedef struct source {
    global const scalar *next;
    uint leading, place;
    int k, lines_left;
} source;

INLINE source source_of(bool along_k, uint lines, global const scalar *matrix, uint leading,
                        uint first, uint end)
{
    uint line = along_k ? ITEM / DEPTH : ITEM % LINES_AT_ONCE;
    uint k = along_k ? ITEM % DEPTH : ITEM / LINES_AT_ONCE;
    matrix += along_k ? (size_t)(first + line) * leading + k : (size_t)k * leading + first + line;
    return (source){matrix, leading, place(along_k, lines, line, k), k, end - first - line};
}

INLINE void fetch_slice(bool along_k, uint lines, source *s, local scalar *to, int terms_left)
{
    FOR_UNROLLED(turn, lines / LINES_AT_ONCE) {
        int further = turn * LINES_AT_ONCE;
        start_copy(to + s->place + further * (along_k ? DEPTH : 1),
                   s->next + (size_t)further * (along_k ? s->leading : 1),
                   further < s->lines_left && s->k < terms_left);
    }
    s->next += (size_t)DEPTH * (along_k ? 1 : s->leading);
}

INLINE void fetch_stage(source *a, source *b, local scalar *stage, int terms_left)
{
    fetch_slice(A_ALONG_K, TILE_M, a, stage, terms_left);
    fetch_slice(B_ALONG_K, TILE_N, b, stage + TILE_M * DEPTH, terms_left);
    END_STAGE();
}

INLINE real part_of(scalar value, bool conjugated, uint part)
{
    real re = real_part(value), im = conjugated ? -imag_part(value) : imag_part(value);
    return part == 0 ? re : part == 1 ? im : re + im;
}

typedef real sums[FRAGMENTS_M][FRAGMENTS_N][PARTS][4];

/* Adds four terms, from `first` on. */
INLINE void multiply_terms(sums sum, local const scalar *stage, uint row, uint column, uint first)
{
    local const scalar *from_a = stage + place(A_ALONG_K, TILE_M, row, first + ITEM % 4);
    local const scalar *from_b =
        stage + TILE_M * DEPTH + place(B_ALONG_K, TILE_N, column, first + ITEM % 4);
    scalar a[2 * FRAGMENTS_M], b[FRAGMENTS_N];
    FOR_UNROLLED(i, 2 * FRAGMENTS_M)
        a[i] = from_a[8 * i * (A_ALONG_K ? DEPTH : 1)];
    FOR_UNROLLED(j, FRAGMENTS_N)
        b[j] = from_b[8 * j * (B_ALONG_K ? DEPTH : 1)];
    FOR_UNROLLED(part, PARTS)
        FOR_UNROLLED(i, FRAGMENTS_M)
            FOR_UNROLLED(j, FRAGMENTS_N)
                multiply_fragments(sum[i][j][part], part_of(a[2 * i], A_CONJUGATED, part),
                                   part_of(a[2 * i + 1], A_CONJUGATED, part),
                                   part_of(b[j], B_CONJUGATED, part));
}

INLINE scalar entry_of(real parts[PARTS][4], uint e)
{
#if COMPLEX
    return (scalar)(parts[0][e] - parts[1][e], parts[2][e] - parts[0][e] - parts[1][e]);
#else
    return parts[0][e];
#endif
}

/* A view is (offset, leading dimension, distance between the members of the batch, unused). */
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
dense_mma(uint m, uint n, uint k, uint last_lacks, scalar alpha, scalar beta,
          global const scalar *A, uint4 a_view, global const scalar *B, uint4 b_view,
          global scalar *C, uint4 c_view, global const int *stopped, uint gate)
{
    local scalar stages[STAGES * STAGE_SIZE] __attribute__((aligned(128)));
    if (stopped && stopped[gate])
        return;
    uint tiles_m = (m + TILE_M - 1) / TILE_M, tiles_n = (n + TILE_N - 1) / TILE_N;
    uint top = GROUP % tiles_m * TILE_M, left = GROUP / tiles_m % tiles_n * TILE_N;
    size_t member = GROUP / tiles_m / tiles_n;
    k -= GROUP + tiles_m * tiles_n >= GROUPS ? last_lacks : 0;
    source a = source_of(A_ALONG_K, TILE_M, A + a_view.x + member * a_view.z, a_view.y, top, m);
    source b = source_of(B_ALONG_K, TILE_N, B + b_view.x + member * b_view.z, b_view.y, left, n);
    uint warp = ITEM / 32, g = ITEM % 32 / 4;
    uint row = warp % WARPS_M * (16 * FRAGMENTS_M) + g, column = warp / WARPS_M * (8 * FRAGMENTS_N);

    FOR_UNROLLED(ahead, STAGES - 1)
        fetch_stage(&a, &b, stages + ahead * STAGE_SIZE, k - ahead * DEPTH);
    sums sum = {0};
    uint current = 0, vacant = (STAGES - 1) * STAGE_SIZE;
    for (int terms_left = k; terms_left > 0; terms_left -= DEPTH) {
        AWAIT_STAGES_BUT(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_stage(&a, &b, stages + vacant, terms_left - (STAGES - 1) * DEPTH);
        FOR_UNROLLED(step, DEPTH / 4)
            multiply_terms(sum, stages + current, row, column + g, 4 * step);
        vacant = current;
        current = current == (STAGES - 1) * STAGE_SIZE ? 0 : current + STAGE_SIZE;
    }
    AWAIT_STAGES_BUT(0);

    C += c_view.x + member * c_view.z;
    FOR_UNROLLED(i, FRAGMENTS_M)
        FOR_UNROLLED(j, FRAGMENTS_N)
            FOR_UNROLLED(e, 4) {
                uint r = top + row + 16 * i + e / 2 * 8;
                uint c = left + column + 8 * j + ITEM % 4 * 2 + e % 2;
                global scalar *to = C + r + (size_t)c * c_view.y;
                scalar value = mul(alpha, entry_of(sum[i][j], e));
                if (r < m && c < n)
                    *to = is_zero(beta) ? value : mul_add(beta, *to, value);
            }
}
