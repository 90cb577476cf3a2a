/* The levels of multigrid.
 *
 * Every Galerkin product is formed from whole matrices in the caller's precision. Only the copies
 * that the cycle multiplies by are thinned and rounded: a cycle then errs by the root of the
 * condition number times the rounding, not by the condition number. */
#ifndef PRECOND_AMG_HIERARCHY_H
#define PRECOND_AMG_HIERARCHY_H

#include "matrix/matrix.h"
#include "precond/amg/coarsen.h"

enum { MOST_LEVELS = 24, MOST_SWEEPS = 8 };

/* The options, with every `auto` decided. */
typedef struct amg_recipe {
    int coarsening, smoother, sweeps, cycle;
    double strength;
    double correction; /* the factor of a coarse correction */
    bool is_symmetric; /* or Hermitian */
    bool may_double;   /* cheap levels may take two sweeps */
    bool conjugates;   /* R is P^H, not P^T */
} amg_recipe;

/* Of a product. */
typedef struct known_pattern {
    csr C;
    size_t longest;
} known_pattern;

typedef struct level {
    matrix *A, *P, *R; /* the last level has no P and R */
    size_t block;
    bool is_thinned;
    int sweeps;
    double factors[MOST_SWEEPS]; /* of the Jacobi sweeps */
    buffer *weight;              /* of l1-Jacobi, in the type of A */
    linop *dilu;                 /* if that is the smoother */
    buffer *inverse;             /* dense, on a last level that is small enough */
    known_pattern AP, RAP;       /* for updates */
} level;

typedef struct hierarchy {
    context *ctx;
    const options *options;
    amg_recipe recipe;
    level levels[MOST_LEVELS];
    size_t count;
    kryla_type finest_type, type; /* of the caller's matrix, and of the levels */
    double gain;                  /* a power of two by which rounded matrices are multiplied */
    arena storage;
} hierarchy;

/* Whether a product with so many entries takes its time from their bytes, not from its launch. */
bool is_large(const context *ctx, size_t entries);

/* Both take the finest system with its weights, whose buffers are in `held`; each level then
 * replaces them with its own. `h` starts with all but its levels. */
void hierarchy_build(hierarchy *h, matrix *A, arena *held, const linear_system *finest);

/* New values in the same buffers, with the same prolongators. */
void hierarchy_update(hierarchy *h, arena *held, const linear_system *finest);

/* Graphs that use it become stale. */
void hierarchy_release(hierarchy *h);

void hierarchy_describe(const hierarchy *h);

/* Adds the nodes of x = one cycle on b. */
void hierarchy_cycle(const hierarchy *h, const vector *b, const vector *x);

#endif
