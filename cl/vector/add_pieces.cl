/* C = alpha S + beta C, where each of the `count` entries of S is the sum of `pieces` values that
 * lie `count` apart. A group takes neighbouring entries, and LANES work-items share each. */

#define LANES (GROUP_SIZE < 64 ? GROUP_SIZE : 64)
#define ENTRIES (GROUP_SIZE / LANES)

KERNEL void add_pieces(uint count, uint pieces, global const scalar *restrict parts, scalar alpha,
                       scalar beta, uint rows, uint offset, uint leading, global scalar *restrict C,
                       global const int *gate, uint gate_index)
{
    local scalar scratch[GROUP_SIZE];
    if (gate && gate[gate_index]) /* the parts may not have been computed */
        return;
    for (uint first = GROUP * ENTRIES; first < count; first += GROUPS * ENTRIES) {
        uint i = first + ITEM % ENTRIES;
        scalar sum = ZERO;
#pragma unroll 8
        for (uint piece = ITEM / ENTRIES; piece < (i < count ? pieces : 0); piece += LANES)
            sum += parts[(size_t)piece * count + i];
        sum = mul(alpha, lanes_sum(sum, LANES, ENTRIES, scratch));
        global scalar *to = C + offset + i % rows + (size_t)(i / rows) * leading;
        if (i < count && ITEM < ENTRIES)
            *to = is_zero(beta) ? sum : mul_add(beta, *to, sum);
    }
}
