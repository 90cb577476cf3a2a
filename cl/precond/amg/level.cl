/* Set-up that every kind of coarsening needs. */

#if COMPLEX
#define SINGLE c64
#else
#define SINGLE f32
#endif

KERNEL void narrow_values(uint count, real gain, global const scalar *restrict values,
                          global SINGLE *restrict narrow)
{
    FOR_EACH(k, count)
        narrow[k] = CAST(SINGLE, SCALAR, (gain * values[k]));
}

KERNEL void widen_values(uint count, global const SINGLE *restrict narrow,
                         global scalar *restrict values)
{
    FOR_EACH(k, count)
        values[k] = CAST(SCALAR, SINGLE, narrow[k]);
}

/* unit[i] = |a_ii|^-1/2, which takes the physical units out of a system of equations. */
KERNEL void find_units(ROWS, global real *restrict unit)
{
    FOR_EACH(i, n) {
        real size = magnitude(ENTRY_AT(i, i));
        unit[i] = size > 0 ? rsqrt(size) : 0;
    }
}

/* The weights W of l1-Jacobi, for which the spectral radius of W A is at most 1. `shape` gets a
 * fingerprint of each row's proportions. */
KERNEL void weigh_rows(ROWS, global const real *restrict unit, global scalar *restrict weight,
                       global float *restrict shape)
{
    local scalar scratch[GROUP_SIZE];
    FOR_EACH_TEAM(i)
    {
        real norm = 0, mixed = 0;
        FOR_EACH_IN_ROW(k, i, i < n)
        {
            uint j = col[k];
            real size = magnitude(values[k]) * (unit ? unit[j] : 1);
            norm += size;
            /* A product, since a CPU would branch on the sign. */
            int sign = (int)(j * 0x9E3779B1u >> 30 & 2) - 1;
            mixed += j == i ? 0 : sign * size;
        }
        norm = TEAM_SUM_REAL(norm);
        mixed = TEAM_SUM_REAL(mixed);
        if (!LEADS(i))
            continue;
        weight[i] = norm > 0 ? turn_of(ENTRY_AT(i, i)) * ((unit ? unit[i] : 1) / norm) : ZERO;
        if (shape)
            shape[i] = norm > 0 ? (float)(mixed / norm) : 0;
    }
}

#define EXPONENT_BIAS 4096

/* facts = (~first row without a weight, bias + the weights' largest exponent, bias - their
 * smallest, rows whose shape has moved). */
KERNEL void survey_rows(uint n, global const scalar *restrict weight,
                        global const float *restrict shape, global const float *restrict old_shape,
                        global uint *facts)
{
    local scalar scratch[GROUP_SIZE];
    uint found[3] = {0, 0, 0}, moved = 0;
    real largest = 0, smallest = INFINITY;
    FOR_EACH(i, n) {
        real size = magnitude(weight[i]);
        bool usable = size > 0 && size < INFINITY;
        found[0] = max(found[0], usable ? 0 : ~i);
        largest = usable && size > largest ? size : largest;
        smallest = usable && size < smallest ? size : smallest;
        moved += old_shape && fabs(shape[i] - old_shape[i]) > 0.125f;
    }
    if (largest > 0) {
        found[1] = EXPONENT_BIAS + ilogb(largest);
        found[2] = EXPONENT_BIAS - ilogb(smallest);
    }
    FOR_UNROLLED(k, 3) {
        uint most = lanes_max(found[k], GROUP_SIZE, scratch);
        if (ITEM == 0)
            raise_to(&facts[k], most);
    }
    if (moved)
        atomic_add(&facts[3], moved);
}

/* A row whose other entries sum to less than `lone_share` of its diagonal is lone. */
KERNEL void find_strongest(ROWS, uint longest_usual, real lone_share,
                           global real *restrict strongest)
{
    local scalar scratch[GROUP_SIZE];
    FOR_EACH_TEAM(i)
    {
        scalar diagonal = i < n ? ENTRY_AT(i, i) : ZERO, turn = turn_of(diagonal);
        real most = 0, others = 0;
        FOR_EACH_IN_ROW(k, i, i < n)
        {
            most = fmax(most, pull_of(values[k], turn));
            others += col[k] == i ? 0 : magnitude(values[k]);
        }
        most = TEAM_MAX_REAL(most);
        others = TEAM_SUM_REAL(others);
        if (!LEADS(i))
            continue;
        bool is_hub = row_start[i + 1] - row_start[i] > longest_usual;
        strongest[i] = others < lone_share * magnitude(diagonal) ? LONE : is_hub ? HUB : most;
    }
}

/* One group inverts `gain` times a small matrix by Gauss-Jordan elimination, and leaves it row
 * after row. A pivot that vanishes is replaced by its diagonal entry. That is a change of rank
 * one, which gives a semidefinite matrix a definite generalised inverse. */
KERNEL void invert_dense(ROWS, real gain, global scalar *inverse)
{
    local scalar pivot_column[MOST_DENSE], pivot_row[MOST_DENSE], diagonal[MOST_DENSE];
    const real vanishing = IS_DOUBLE(SCALAR) ? 1e-11f : 1e-5f;
    FOR_EACH(e, n * n)
        inverse[e] = gain * ENTRY_AT(e / n, e % n);
    FOR_EACH(i, n)
        diagonal[i] = gain * ENTRY_AT(i, i);
    const uint width = min(GROUP_SIZE, 32);
    for (uint k = 0; k < n; k++) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        scalar pivot = inverse[k * n + k];
        if (!(magnitude(pivot) > vanishing * magnitude(diagonal[k])))
            pivot = is_zero(diagonal[k]) ? ONE : diagonal[k];
        FOR_EACH(i, n) {
            pivot_column[i] = divide(i == k ? ONE : inverse[i * n + k], pivot);
            pivot_row[i] = i == k ? -ONE : inverse[k * n + i];
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        for (uint outer = ITEM % width; outer < n; outer += width)
#pragma unroll 4
            for (uint inner = ITEM / width; inner < n; inner += GROUP_SIZE / width) {
                uint i = IS_CPU ? inner : outer, j = IS_CPU ? outer : inner;
                scalar old = inverse[j * n + i];
                inverse[j * n + i] =
                    (i == k || j == k ? ZERO : old) - mul(pivot_row[i], pivot_column[j]);
            }
    }
}

/* Counts every `step`th row if its entries nearly cancel, as those of a diffusion do. A sum that
 * opposes the diagonal, as in a wave equation, does not count. */
KERNEL void count_balanced(ROWS, uint step, global uint *count)
{
    FOR_EACH(sample, n / step) {
        uint i = sampled_row(sample, step);
        scalar diagonal = ENTRY_AT(i, i), sum = ZERO;
        FOR_EACH_ENTRY(k, row_start[i], row_start[i + 1], 1)
            sum += values[k];
        real size = magnitude(diagonal);
        if (magnitude(sum) < 0.1f * size && pull_of(sum, turn_of(diagonal)) < 1e-4f * size)
            atomic_inc(count);
    }
}

/* Thinning keeps the entries that make up `share` of their row or of their column's row. */
KERNEL void flag_kept(ROWS, real share, global const scalar *restrict weight,
                      global uint *restrict kept)
{
    FOR_EACH_ROW(i, n, lanes)
        FOR_EACH_IN_ROW(k, i, true)
        {
            real larger = fmax(magnitude(weight[i]), magnitude(weight[col[k]]));
            kept[k] = col[k] == i || magnitude(values[k]) * larger >= share;
        }
}

KERNEL void list_kept(ROWS, global const uint *restrict kept_before,
                      global uint *restrict thin_start, global uint *restrict thin_col)
{
    FOR_EACH_ROW(i, n, lanes) {
#if IS_CPU /* A later entry overwrites a dropped one, which needs no branch. */
        for (size_t k = row_start[i], end = kept_before[row_start[i + 1]]; kept_before[k] < end;
             k++)
            thin_col[kept_before[k]] = col[k];
#else
        FOR_EACH_IN_ROW(k, i, true)
        if (kept_before[k + 1] != kept_before[k])
            thin_col[kept_before[k]] = col[k];
#endif
        if (LEADS(i))
            thin_start[i + 1] = kept_before[row_start[i + 1]];
        if (LEADS(i) && i == 0)
            thin_start[0] = 0;
    }
}

/* The other entries go to the diagonal, which keeps the row sums. */
KERNEL void thin_values(ROWS, global const uint *restrict thin_start,
                        global const uint *restrict thin_col, global scalar *restrict thin)
{
    local scalar scratch[GROUP_SIZE];
    FOR_EACH_TEAM(i)
    {
        uint end = i < n ? thin_start[i + 1] : 0, place = i < n ? thin_start[i] : 0, own = 0;
        scalar diagonal = ZERO;
        FOR_EACH_IN_ROW(k, i, i < n)
        {
            while (place < end && thin_col[place] < col[k])
                place++;
            if (col[k] != i && place < end && thin_col[place] == col[k])
                thin[place] = values[k];
            else
                diagonal += values[k];
            own = col[k] == i ? place + 1 : own;
        }
        diagonal = TEAM_SUM(diagonal);
        if (own)
            thin[own - 1] = diagonal;
    }
}
