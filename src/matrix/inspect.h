/* What the device can tell about a matrix. Each of these waits for it once. */
#ifndef MATRIX_INSPECT_H
#define MATRIX_INSPECT_H

#include "matrix/csr.h"

typedef struct pattern_facts {
    size_t longest_row, bandwidth;
    bool canonical;
} pattern_facts;

/* Many work-items that raise one word at once are slow, so a launch on every few rows goes first.
 * From a `step` of 0 this gives its distance between rows, then 1, then 0. */
size_t inspect_row_step(const context *ctx, const csr *m, size_t step);

/* The one call here that takes unsorted rows. */
pattern_facts inspect_pattern(context *ctx, const csr *m);

/* The largest size in [smallest, largest] whose full blocks tile the pattern, else 1.
 * The range has at most 32 sizes. */
size_t inspect_blocks(context *ctx, const csr *m, size_t smallest, size_t largest);

enum { LAST_OFFSETS = 32 };

/* The distinct offsets, rising, as ints. */
typedef struct offset_list {
    buffer *offsets;
    size_t count, negative; /* how many there are; how many are below zero */
    bool has_main;
    int64_t lowest, highest;
    int32_t last[LAST_OFFSETS]; /* the highest ones; the list ends where this array ends */
} offset_list;

/* Only counts them if there are more than `most`. */
offset_list inspect_offsets(arena *a, const csr *m, size_t bandwidth, size_t most);

typedef enum mirror { MIRROR_NONE, MIRROR_PLAIN, MIRROR_CONJUGATE } mirror;

enum { CODES = 256 };

typedef struct value_facts {
    int properties;
    mirror mirror;       /* how one triangle gives the other exactly */
    size_t distinct;     /* values, zero included, if they fit in one-byte codes; else 0 */
    buffer *set, *table; /* to find the code of a value, and the value of a code */
} value_facts;

/* Fails if a value is not finite; `base` is for that message. */
value_facts inspect_values(arena *a, const csr *m, bool wants_table, int base);

#endif
