/* Every option. A context's options are the defaults of its matrices, and a matrix's of its
 * solvers. Each enum lists its values in the order of its row in options.c. */
#ifndef CORE_OPTIONS_H
#define CORE_OPTIONS_H

#include "core/settings.h"

enum { SOLVER_AUTO, SOLVER_CG, SOLVER_COCG, SOLVER_MINRES, SOLVER_BICGSTAB, SOLVER_GMRES };
enum {
    PRECOND_AUTO,
    PRECOND_NONE,
    PRECOND_JACOBI,
    PRECOND_IC0,
    PRECOND_ILU0,
    PRECOND_DILU,
    PRECOND_AMG,
    PRECOND_CPR,
    PRECOND_SCALE,
    PRECOND_LU
};
enum { FORMAT_AUTO, FORMAT_CSR, FORMAT_SELL, FORMAT_DIA, FORMAT_BSR };
enum { ORDERING_AUTO, ORDERING_NATURAL, ORDERING_COLOR };
enum { LEVELS_AUTO, LEVELS_ON, LEVELS_OFF };
enum { SOLVES_ONE, SOLVES_MANY };
enum { COARSENING_AUTO, COARSENING_PLAIN, COARSENING_SMOOTHED, COARSENING_CLASSICAL };
enum { SMOOTHER_AUTO, SMOOTHER_JACOBI, SMOOTHER_CHEBYSHEV, SMOOTHER_DILU };
enum { CYCLE_AUTO, CYCLE_V, CYCLE_W };
enum { AMG_PRECISION_AUTO, AMG_PRECISION_FULL, AMG_PRECISION_SINGLE };
enum { WEIGHTS_SUM, WEIGHTS_QUASI };
enum { STAGE_DILU, STAGE_ILU0 };
enum { PRECISION_DOUBLE, PRECISION_SINGLE };
enum { GUESS_ZERO, GUESS_X };

enum { MAX_BLOCK = 1024 };

typedef struct options {
    /* These change a solve but not its set-up. They come first: see options_share_setup(). */
    double tol, atol, interval;
    int maxit, guess, lookahead;

    int solver, precond, restart, solves;
    int ordering, levels;
    double strength;
    int coarsening, smoother, sweeps, cycle, amg_precision;
    int pressure, weights, second_stage;

    /* Those of a matrix start here, and those of a context at `device`. */
    int format, block, chunk, sigma, precision;
    char device[SETTING_TEXT_SIZE];
    int verbose, profile;
} options;

void options_preset(options *o);

/* Changes the options that `string` names; on failure none. */
kryla_status options_parse(const char *string, options *o, kryla_error *error);

/* The same for the call that makes a matrix or a solver, which cannot change what came before. */
kryla_status options_parse_for(kryla_option_scope scope, const char *string, options *o,
                               kryla_error *error);

bool options_share_setup(const options *a, const options *b);

/* The word for value `choice` of the option `name`. */
typedef struct option_word {
    char text[16];
} option_word;
option_word options_word(const char *name, int choice);

#endif
