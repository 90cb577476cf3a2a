/* Choosing coarse unknowns and the prolongator P. All of it works in the precision of A. */
#ifndef PRECOND_AMG_COARSEN_H
#define PRECOND_AMG_COARSEN_H

#include "matrix/multiply.h"

/* A level as the set-up sees it. */
typedef struct linear_system {
    csr A;
    size_t block;  /* unknowns that are coarsened together */
    size_t width;  /* near-null vectors */
    buffer *basis; /* those, row by row; NULL for the constants of each unknown of a block */
    buffer *unit;  /* of find_units in level.cl, for blocks */
    buffer *weight;
} linear_system;

/* These return P, with no columns if nothing is worth coarsening. */
csr coarsen_classically(arena *a, const csr *A, double threshold);

/* Also sets the block, width and basis of `coarse`. */
csr coarsen_by_aggregates(arena *a, const linear_system *fine, double threshold, bool smoothed,
                          bool is_symmetric, linear_system *coarse);

/* The largest dense coarsest matrix. */
enum { MOST_DENSE = 128 };

/* The kernels of level.cl. */
program *level_program(context *ctx, kryla_type type);

/* Launches a kernel whose parameters start with the ROWS of rows.cl, or with its PATTERN. */
void launch_rows(program *p, const char *kernel, const csr *A, const argument *rest, size_t count);
void launch_pattern(program *p, const char *kernel, const csr *A, const argument *rest,
                    size_t count);

/* For each row the strongest pull, LONE or HUB: see rows.cl. */
buffer *find_strongest(arena *a, const csr *A);

/* Sets the unit and weight of `s`. `shape` may be NULL. */
void weigh_rows(arena *a, linear_system *s, buffer *shape);

#endif
