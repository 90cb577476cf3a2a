/* A 2-norm in one pass that neither overflows, underflows nor hides a NaN (Blue, 1978).
 * Small, middling and large values go to three sums, each with its own scale. */

INLINE void norm_add(scalar sums[3], scalar value)
{
    real size = fabs(real_part(value)) + fabs(imag_part(value));
    bool small = size<NORM_SMALL, large = size> NORM_LARGE;
    real square = abs_squared(value * (small ? NORM_SCALE : large ? 1 / NORM_SCALE : 1));
    sums[0] = accumulate(sums[0], from_real(small ? square : 0));
    sums[1] = accumulate(sums[1], from_real(small || large ? 0 : square));
    sums[2] = accumulate(sums[2], from_real(large ? square : 0));
}

/* The largest class that occurs takes in the next, which may vanish beside it. */
INLINE real norm_of(const scalar sums[3])
{
    real small = real_part(sums[0]), middling = real_part(sums[1]), large = real_part(sums[2]);
    real top = large != 0 ? large : middling != 0 ? middling : small;
    real next = large != 0 ? middling : middling != 0 ? small : 0;
    real scale = large != 0 ? NORM_SCALE : middling != 0 ? 1 : 1 / NORM_SCALE;
    return sqrt(top + next * (1 / NORM_SCALE) * (1 / NORM_SCALE)) * scale;
}
