/* The steps of an incomplete factorisation, for which cuSPARSE has one set of calls for blocks and
 * another for scalars. */
#ifndef PEER_FACTORS_H
#define PEER_FACTORS_H

#include "peer.h"

typedef enum factor_step { ANALYSE, COMPUTE, APPLY, FACTOR_STEPS } factor_step;

typedef struct factor_job {
    peer *p;
    bool is_cholesky;
    cusparseSolvePolicy_t policy;
    peer_matrix A;
    int rows, block; /* `rows` counts blocks */
    cusparseMatDescr_t general;
    double *values;     /* those of A, which the factors overwrite */
    double *vectors[3]; /* the load, the vector between the two solves, and the result */
    void *state;        /* of the calls */
} factor_job;

typedef struct factor_calls {
    void (*create)(factor_job *f); /* makes `state` and its workspaces */
    void (*destroy)(factor_job *f);
    void (*steps[FACTOR_STEPS])(void *job);
} factor_calls;

extern const factor_calls block_factor_calls, scalar_factor_calls;

#endif
