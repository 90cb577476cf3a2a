/* The passes before and after elimination, and reading the factors back. `given` has A's
 * values. */

#define GIVEN_PARAMETERS                                                                          \
    uint rows, uint form, global const uint *restrict source, global const uint *restrict stride, \
        global const scalar *restrict given
#define GIVEN_VALUE(e, r, c) given_value(rows, form, source, stride, given, e, r, c)

/* `rows` may be 0 if e is known to lie beside the diagonal. */
INLINE scalar given_value(uint rows, uint form, global const uint *source,
                          global const uint *stride, global const scalar *given, uint e, uint r,
                          uint c)
{
    uint from = source[e];
    bool turned = from & FLAG;
    if (e < rows) {
        if (r == c && form & FORM_UNIT)
            return ONE;
        if (from == NONE || (r != c && form & (r < c ? FORM_LOWER : FORM_UPPER)))
            return ZERO;
        turned = r < c && form & FORM_MIRRORED;
    }
    uint step = BLOCK_SIZE > 1 ? stride[e] : 0;
    scalar a = given[(from & ~FLAG) + (turned ? c * step + r : r * step + c)];
    return turned ? mirror_of(a, form) : a;
}

KERNEL void load_values(GIVEN_PARAMETERS, uint entries, global scalar *restrict values)
{
    FOR_EACH(v, entries * AREA)
        values[v] = GIVEN_VALUE(v / AREA, v % AREA / BLOCK_SIZE, v % BLOCK_SIZE);
}

/* Moves the diagonal away from zero by `shift` times its own size, which is all that a definite
 * matrix needs, or else the size of the row's largest entry. */
KERNEL void shift_diagonal(GIVEN_PARAMETERS, real shift, global const uint *restrict start,
                           global scalar *values)
{
    FOR_EACH(t, rows * BLOCK_SIZE) {
        uint p = t / BLOCK_SIZE, r = t % BLOCK_SIZE;
        global scalar *diagonal = values + p * AREA + r * BLOCK_SIZE + r;
        real own = magnitude(*diagonal), size = own;
        for (uint part = 0; part < 3 && !(form & FORM_MIRRORED); part++) {
            uint run = 1 + part * rows + p;
            uint begin = part < 2 ? start[run] : p, end = part < 2 ? start[run + 1] : p + 1;
            for (uint e = begin; e < end; e++)
                for (uint c = 0; c < BLOCK_SIZE; c++)
                    size = fmax(size, magnitude(GIVEN_VALUE(e, r, c)));
        }
        *diagonal += (own > 0 ? *diagonal / own : ONE) * (shift * size);
    }
}

INLINE scalar square_root(scalar a)
{
#if COMPLEX
    real large = sqrt((magnitude(a) + fabs(a.x)) / 2), small = fabs(a.y) / (2 * large);
    return a.x >= 0 ? (scalar)(large, copysign(small, a.y)) : (scalar)(small, copysign(large, a.y));
#else
    return sqrt(a);
#endif
}

/* Replaces the pivot by the Cholesky factor of `sign` times it. False if there is none. */
INLINE bool take_root(OPERAND_SPACE scalar *a, uint form, real sign)
{
    bool exists = true, must_be_positive = !COMPLEX || form & FORM_CONJUGATED;
    EACH_IN_BLOCK(c) {
        scalar scale = ONE;
        EACH_IN_BLOCK(r) {
            scalar sum = r < c ? ZERO : sign * a[r * BLOCK_SIZE + c];
            EACH_IN_BLOCK(k)
                if (k < c && r >= c)
                    sum -= mul(a[r * BLOCK_SIZE + k], mirror_of(a[c * BLOCK_SIZE + k], form));
            if (r == c) {
                exists &= must_be_positive ? real_part(sum) > 0 : !is_zero(sum);
                sum = square_root(must_be_positive ? from_real(real_part(sum)) : sum);
                scale = divide(ONE, sum);
            }
            a[r * BLOCK_SIZE + c] = r > c ? mul(sum, scale) : sum;
        }
    }
    return exists;
}

/* `first_bad` gets the first row that broke down, by its index in A if `order` is given. A pivot
 * counts as zero if rounding A's own diagonal block could have made it so, a test that no scaling
 * of rows or columns changes. */
KERNEL void check_pivots(GIVEN_PARAMETERS, uint either_sign, global const uint *restrict order,
                         global const scalar *restrict inverse, global scalar *restrict values,
                         global uint *first_bad)
{
    FOR_EACH(p, rows) {
        bool good = true;
        EACH_IN_BLOCK(c) {
            real growth = 0;
            EACH_IN_BLOCK(k)
                growth += magnitude(inverse[p * AREA + c * BLOCK_SIZE + k]) *
                          magnitude(GIVEN_VALUE(p, k, c));
            good &= growth < 1 / (4 * EPSILON);
        }
        if (form & FORM_MIRRORED) {
            real sign = either_sign && real_part(GIVEN_VALUE(0, 0, 0)) < 0 ? -1 : 1;
#if SMALL_BLOCK
            scalar pivot[AREA];
            load_strip(pivot, values + p * AREA);
            good &= take_root(pivot, form, sign);
            store_strip(values + p * AREA, pivot);
#else
            good &= take_root(values + p * AREA, form, sign);
#endif
        }
        if (!good)
            lower_to(first_bad, order ? order[p] : p);
    }
}

/* Divides by the pivots: U in place, or with ONLY_PIVOTS both L and U as they come from A. A
 * work-item has one row of a block of L, or one column of a block of U. */
KERNEL void divide_entries(GIVEN_PARAMETERS, uint entries, global const uint *restrict start,
                           global const uint *restrict col, global const uint *restrict partner,
                           global const scalar *restrict inverse, global scalar *restrict values)
{
    uint first_upper = start[1 + rows], first = ONLY_PIVOTS ? rows : first_upper;
    FOR_EACH(t, (entries - first) * BLOCK_SIZE) {
        uint e = first + t / BLOCK_SIZE, line = t % BLOCK_SIZE;
        bool is_upper = e >= first_upper;
        uint along = is_upper ? BLOCK_SIZE : 1, across = is_upper ? 1 : BLOCK_SIZE;
        global const scalar *divisor = inverse + (is_upper ? partner : col)[e] * AREA;
        global scalar *target = values + e * AREA + line * across;
        scalar old[BLOCK_SIZE];
        EACH_IN_BLOCK(k)
            old[k] = ONLY_PIVOTS ? given_value(0, form, source, stride, given, e,
                                               is_upper ? k : line, is_upper ? line : k)
                                 : target[k * along];
        EACH_IN_BLOCK(m) {
            scalar sum = ZERO;
            EACH_IN_BLOCK(k)
                sum = mul_add(old[k], divisor[k * across + m * along], sum);
            target[m * along] = sum;
        }
    }
}

/* Entry (r, c) of block e, in row p, as the public factors have it. */
INLINE scalar public_value(global const scalar *values, uint form, uint part, uint p, uint q,
                           uint e, uint r, uint c)
{
    global const scalar *block = values + e * AREA;
    bool has_roots = form & FORM_MIRRORED;
    if (part == 2 || (part == 0 && !has_roots))
        return block[r * BLOCK_SIZE + c];
    scalar sum = ZERO;
    for (uint k = 0; k < BLOCK_SIZE; k++) {
        scalar left = part == 0   ? block[r * BLOCK_SIZE + k]
                      : has_roots ? mirror_of(values[p * AREA + k * BLOCK_SIZE + r], form)
                                  : values[p * AREA + r * BLOCK_SIZE + k];
        sum = mul_add(left, values[(part == 0 ? q : e) * AREA + k * BLOCK_SIZE + c], sum);
    }
    return sum;
}

/* Parts 0, 1 and 2 of a row are L, U and the pivot. `value_order` is a kryla_value_order. */
KERNEL void export_values(uint rows, uint form, uint value_order,
                          global const uint *restrict row_start, global const uint *restrict order,
                          global const uint *restrict start, global const uint *restrict col,
                          global const uint *restrict source, global const scalar *restrict values,
                          global scalar *restrict out)
{
    FOR_EACH(p, rows) {
        uint top = (order ? order[p] : p) * BLOCK_SIZE, base = row_start[top];
        uint down = value_order == 0   ? row_start[top + 1] - base
                    : value_order == 1 ? BLOCK_SIZE
                                       : 1;
        uint across = value_order == 2 ? BLOCK_SIZE : 1;
        for (uint part = 0; part < 3; part++) {
            uint run = 1 + part * rows + p;
            uint begin = part < 2 ? start[run] : p, end = part < 2 ? start[run + 1] : p + 1;
            for (uint e = begin; e < end; e++) {
                if (source[e] & FLAG)
                    continue;
                uint first = value_order ? base + (source[e] - base) * BLOCK_SIZE : source[e];
                for (uint r = 0; r < BLOCK_SIZE; r++)
                    for (uint c = 0; c < BLOCK_SIZE; c++)
                        out[first + r * down + c * across] =
                            public_value(values, form, part, p, part == 0 ? col[e] : p, e, r, c);
            }
        }
    }
}
