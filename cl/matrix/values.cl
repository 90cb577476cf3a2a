/* Inspecting a matrix's values, storing them in its format, and reading them back. */

KERNEL void map_values(uint count, uint conjugated, global const uint *restrict start,
                       global const uint *restrict source, global const scalar *restrict input,
                       global scalar *restrict values)
{
    FOR_EACH(k, count) {
        scalar sum = ZERO;
        if (!start)
            sum = input[source[k]];
        else
            for (uint s = start[k]; s < start[k + 1]; s++)
                sum += input[source[s]];
        values[k] = conjugated ? conjugate(sum) : sum;
    }
}

/* The set of distinct values is a hash table of entry numbers plus 1, followed by their codes.
 * Code 0 is the value zero, which also pads. */
#define SET_SIZE 1024
#define CODES 256

INLINE bool is_same(scalar a, scalar b)
{
    return real_part(a) == real_part(b) && imag_part(a) == imag_part(b);
}

INLINE uint hash_of(scalar value)
{
    real mixed = real_part(value) + 0.375f * imag_part(value) + 0;
#if IS_DOUBLE(SCALAR)
    uint bits = as_uint2(mixed).x * 31 + as_uint2(mixed).y;
#else
    uint bits = as_uint(mixed);
#endif
    return (bits ^ bits >> 15) * 0x9E3779B1u >> 22;
}

/* False once there are too many values. */
INLINE bool add_to_set(uint k, global const scalar *values, global uint *set, global uint *distinct,
                       global scalar *table)
{
    scalar value = values[k];
    uint place = hash_of(value);
    for (uint tries = 0; tries < CODES; tries++, place = (place + 1) % SET_SIZE) {
        uint holder = peek(&set[place]);
        if (!holder && !(holder = atomic_cmpxchg(&set[place], 0, k + 1))) {
            uint code = atomic_inc(distinct) + 1;
            set[SET_SIZE + place] = code;
            if (code < CODES)
                table[code] = value;
            return code < CODES;
        }
        if (is_same(values[holder - 1], value))
            return true;
        if (tries % 8 == 7 && atomic_or(distinct, 0) >= CODES)
            break;
    }
    raise_to(distinct, CODES);
    return false;
}

INLINE uchar code_of(scalar value, global const scalar *values, global const uint *set)
{
    if (is_zero(value))
        return 0;
    uint place = hash_of(value);
    for (uint tries = 0; tries < CODES && !is_same(values[set[place] - 1], value); tries++)
        place = (place + 1) % SET_SIZE;
    return (uchar)set[SET_SIZE + place];
}

/* Findings, as in src/matrix/inspect.c. */
#define NOT_SYMMETRIC 1
#define NOT_HERMITIAN 2
#define FAR_FROM_SYMMETRIC 4
#define FAR_FROM_HERMITIAN 8
#define ANY_SYMMETRY 15
#define ZERO_ON_DIAGONAL 16
#define POSITIVE_ON_DIAGONAL 32
#define NEGATIVE_ON_DIAGONAL 64
#define COMPLEX_ON_DIAGONAL 128

INLINE real size_of(scalar value)
{
    return fabs(real_part(value)) + fabs(imag_part(value));
}

INLINE scalar entry_at(uint i, uint j, global const uint *row_start, global const uint *col,
                       global const scalar *values)
{
    uint end = row_start[i + 1], k = lower_bound(col, row_start[i], end, j);
    return k < end && col[k] == j ? values[k] : ZERO;
}

/* Entry (j, i), for entry k in row i. In a stencil the one is as far from the end of its row as the
 * other is from the start, which spares a CPU the search. */
INLINE scalar mirror_of(uint k, uint i, uint j, global const uint *row_start,
                        global const uint *col, global const scalar *values)
{
#if IS_CPU
    uint before = k - row_start[i], guess = row_start[j + 1] - 1 - before;
    if (before < row_start[j + 1] - row_start[j] && col[guess] == i)
        return values[guess];
#endif
    return entry_at(j, i, row_start, col, values);
}

/* Assembly leaves differences of a few roundings between the triangles. */
INLINE uint compare_mirror(scalar value, scalar mirror, uint i, uint j,
                           global const uint *row_start, global const uint *col,
                           global const scalar *values, uint known)
{
    uint found = (is_same(value, mirror) ? 0 : NOT_SYMMETRIC) |
                 (is_same(value, conjugate(mirror)) ? 0 : NOT_HERMITIAN);
    uint in_doubt = (found & NOT_SYMMETRIC ? FAR_FROM_SYMMETRIC : 0) |
                    (found & NOT_HERMITIAN ? FAR_FROM_HERMITIAN : 0);
    if (!(in_doubt & ~known))
        return found;
    real scale = sqrt(size_of(entry_at(i, i, row_start, col, values))) *
                 sqrt(size_of(entry_at(j, j, row_start, col, values)));
    real slack = 32 * EPSILON * (scale + size_of(value));
    return found | (size_of(value - mirror) <= slack ? 0 : FAR_FROM_SYMMETRIC) |
           (size_of(value - conjugate(mirror)) <= slack ? 0 : FAR_FROM_HERMITIAN);
}

INLINE uint judge_diagonal(scalar value)
{
    if (is_zero(value))
        return ZERO_ON_DIAGONAL;
    return (real_part(value) > 0 ? POSITIVE_ON_DIAGONAL : NEGATIVE_ON_DIAGONAL) |
           (fabs(imag_part(value)) > 32 * EPSILON * size_of(value) ? COMPLEX_ON_DIAGONAL : 0);
}

/* facts = (findings, distinct values, ~first entry that is not finite). A launch on a sample of
 * the rows goes first, so that the full one finds most words set and needs few atomics. */
KERNEL void inspect_values(uint rows, uint lanes, uint row_step, uint is_square,
                           global const uint *restrict row_start, global const uint *restrict col,
                           global const scalar *restrict values, global uint *facts,
                           global uint *set, global scalar *table)
{
    uint found = peek(&facts[0]) | (is_square ? 0 : ANY_SYMMETRY);
    bool few = set && peek(&facts[1]) < CODES;
    scalar latest = ZERO;
    FOR_EACH_ROW(sample, (rows + row_step - 1) / row_step, lanes) {
        uint i = sample * row_step;
        if (is_square && ITEM % lanes == 0)
            found |= judge_diagonal(entry_at(i, i, row_start, col, values));
        FOR_EACH_ENTRY(k, row_start[i], row_start[i + 1], lanes) {
            scalar value = values[k];
            if (!is_finite(value))
                raise_to(&facts[2], ~k);
            if (is_zero(value) || !is_finite(value))
                continue;
            if (few && !(IS_CPU && is_same(value, latest)))
                few = add_to_set(k, values, set, &facts[1], table);
            latest = value;
            if ((found & ANY_SYMMETRY) == ANY_SYMMETRY)
                continue;
            uint j = col[k];
            scalar mirror = i == j ? value : mirror_of(k, i, j, row_start, col, values);
            found |= compare_mirror(value, mirror, i, j, row_start, col, values, found);
        }
    }
    raise_bits(&facts[0], found);
}

/* With `set`, slots are one-byte codes. */
KERNEL void store_values(uint rows, uint lanes, global const uint *restrict row_start,
                         global const uint *restrict col, global const scalar *restrict values,
                         global const uint *restrict set, global scalar *restrict slots,
                         LAYOUT_PARAMETERS)
{
    layout l = LAYOUT;
    FOR_EACH_ROW(i, rows, lanes) {
        uint start = row_start[i], length = row_start[i + 1] - start;
        row_slots places = slots_of_row(&l, i, start, length);
        FOR_EACH_ENTRY(k, 0, length, lanes) {
            uint j = offsets ? col[start + k] : i;
            if (mirror && j < i)
                continue;
            uint slot = slot_of(&l, places, k, i, j);
            if (set)
                ((global uchar *)slots)[slot] = code_of(values[start + k], values, set);
            else
                slots[slot] = values[start + k];
        }
    }
}

INLINE scalar load_entry(const layout *l, row_slots places, uint k, uint i, uint j,
                         global const scalar *slots, global const scalar *table)
{
    uint slot = slot_of(l, places, k, i, j);
    if (slot == NO_SLOT)
        return ZERO;
    if (l->stencil_width)
        return table[slot_in_table(l, ((global const uchar *)slots)[i], k, i, j)];
    scalar value = table ? table[((global const uchar *)slots)[slot]] : slots[slot];
    return l->mirror == MIRROR_CONJUGATE && j < i ? conjugate(value) : value;
}

KERNEL void load_values(uint rows, uint lanes, uint row_step, global const uint *restrict row_start,
                        global const uint *restrict col, global const scalar *restrict slots,
                        global const scalar *restrict table, global scalar *restrict values,
                        LAYOUT_PARAMETERS)
{
    layout l = LAYOUT;
    FOR_EACH_ROW(sample, rows / row_step, lanes) {
        uint i = sampled_row(sample, row_step), start = row_start[i],
             length = row_start[i + 1] - start;
        row_slots places = slots_of_row(&l, i, start, length);
        FOR_EACH_ENTRY(k, 0, length, lanes)
            values[start + k] =
                load_entry(&l, places, k, i, offsets ? col[start + k] : i, slots, table);
    }
}

KERNEL void load_diagonal(uint rows, global const uint *restrict row_start,
                          global const uint *restrict col, global const scalar *restrict slots,
                          global const scalar *restrict table, global scalar *restrict diagonal,
                          LAYOUT_PARAMETERS)
{
    layout l = LAYOUT;
    FOR_EACH(i, rows) {
        uint start = row_start[i], end = row_start[i + 1];
        uint k = offsets ? start : lower_bound(col, start, end, i);
        bool stored = offsets || (k < end && col[k] == i);
        diagonal[i] = stored ? load_entry(&l, slots_of_row(&l, i, start, end - start), k - start, i,
                                          i, slots, table)
                             : ZERO;
    }
}

KERNEL void invert_entries(uint count, global scalar *restrict values, global uint *first_bad)
{
    FOR_EACH(i, count) {
        scalar inverse = divide(ONE, values[i]);
        values[i] = inverse;
        if (!is_finite(inverse))
            lower_to(first_bad, i);
    }
}
