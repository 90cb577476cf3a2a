/* Choosing a format and laying a pattern out in it. Values are not stored here. */
#ifndef MATRIX_LAYOUT_H
#define MATRIX_LAYOUT_H

#include "matrix/inspect.h"

typedef struct layout {
    int format;   /* any FORMAT_ but auto */
    size_t slots; /* outside DIA, where the count depends on `mirror` */
    size_t lanes; /* work-items for a row */

    offset_list diagonals;
    size_t stride;
    mirror mirror;
    size_t stencil_width; /* if a slot is the code of a whole row: see stencils.h */

    size_t block, chunk, sigma, batch;
    size_t planes;                              /* arrays that share the rows of each chunk */
    size_t fixed_length;                        /* the width of every chunk, or 0 */
    buffer *chunk_start, *chunk_base, *columns; /* with a base, columns are 16-bit offsets */
    buffer *row_at, *position;                  /* the sorted order and its inverse */

    /* Rows longer than `longest_short` are cut into segments and multiplied apart. */
    size_t longest_short, long_rows, long_entries, segment_count, first_long_slot;
    buffer *segment_start, *segments, *long_start;
} layout;

/* Blocks of size `block` tile the pattern. The buffers go to `a`. */
layout layout_create(arena *a, const csr *m, const pattern_facts *facts, size_t block,
                     mirror symmetry, const options *o);

/* How the stored diagonals give the others. Stencils have them all. */
mirror layout_mirror(const layout *l);
size_t layout_stored_diagonals(const layout *l);
size_t layout_slots(const layout *l);

/* Launches a kernel whose last parameters are the LAYOUT_PARAMETERS of cl/matrix/slots.cl. */
void layout_launch(const layout *l, program *p, const char *kernel, grid g,
                   const argument *arguments, size_t count);

#endif
