/* Where each entry of a pattern is stored. Conversions take the layout as arguments, so that one
 * build serves every format. */

#define LAYOUT_PARAMETERS                                                                \
    uint block, uint chunk, uint planes, uint stride, uint diagonals, uint first_stored, \
        uint mirror, uint stencil_width, uint longest_short, uint first_long_slot,       \
        global const int *restrict offsets, global const uint *restrict chunk_start,     \
        global const uint *restrict position, global const uint *restrict long_start

#define LAYOUT                                                                         \
    {                                                                                  \
        block, chunk, planes, stride, diagonals, first_stored, mirror, stencil_width,  \
            longest_short, first_long_slot, offsets, chunk_start, position, long_start \
    }

typedef struct {
    uint block, chunk, planes, stride, diagonals, first_stored, mirror, stencil_width,
        longest_short, first_long_slot;
    global const int *offsets;      /* DIA only */
    global const uint *chunk_start; /* SELL and BSR only */
    global const uint *position, *long_start;
} layout;

#define NO_SLOT UINT_MAX
#define MIRROR_CONJUGATE 2

/* Outside DIA, entry k of a row is at slot first + k * step. */
typedef struct {
    uint first, step;
} row_slots;

INLINE row_slots slots_of_row(const layout *l, uint i, uint start, uint length)
{
    row_slots slots = {start, 1};
    if (l->chunk_start && length > l->longest_short) {
        slots.first = l->first_long_slot + l->long_start[i];
    } else if (l->chunk_start) {
        uint place = l->position ? l->position[i / l->block] : i / l->block;
        uint in_chunk = place % l->chunk * l->block + i % l->block;
        slots.step = l->chunk * l->block / l->planes;
        slots.first = in_chunk % l->planes * (l->first_long_slot / l->planes) +
                      l->chunk_start[place / l->chunk] * slots.step * l->block +
                      in_chunk / l->planes;
    }
    return slots;
}

/* Of a mirrored matrix this gives the slot of the upper entry, or NO_SLOT if that is zero. */
INLINE uint slot_of(const layout *l, row_slots slots, uint k, uint i, uint j)
{
    if (!l->offsets)
        return slots.first + k * slots.step;
    bool mirrored = l->mirror && j < i;
    int offset = mirrored ? (int)(i - j) : (int)(j - i);
    uint low = l->first_stored, high = l->diagonals;
#if IS_CPU /* most rows have an entry on every diagonal */
    uint guess = mirrored ? high - 1 - k : k;
    if (guess < high && l->offsets[guess] == offset)
        return (guess - low) * l->stride + (mirrored ? j : i);
#endif
    while (low < high) {
        uint middle = (low + high) / 2;
        if (l->offsets[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == l->diagonals || l->offsets[low] != offset)
        return NO_SLOT;
    return (low - l->first_stored) * l->stride + (mirrored ? j : i);
}

/* Where the table of a matrix of stencils has entry k of row i. */
INLINE uint slot_in_table(const layout *l, uint stencil, uint k, uint i, uint j)
{
    layout of_one_row = *l;
    of_one_row.stride = 1;
    return stencil * l->stencil_width + slot_of(&of_one_row, (row_slots){0}, k, i, j) - i;
}
