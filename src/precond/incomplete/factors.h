/* The factors A ~ L D U of every kind, where L and U have identities on the diagonal.
 *
 * Block rows are kept in their order of elimination, and columns count positions in that order.
 * Entries 0 .. rows - 1 are the diagonal blocks. Row p of L has the entries from start[1 + p], and
 * of U from start[1 + rows + p], by rising column. Nothing is padded, so the analysis needs no size
 * that only the device knows. */
#ifndef PRECOND_INCOMPLETE_FACTORS_H
#define PRECOND_INCOMPLETE_FACTORS_H

#include "precond/incomplete/incomplete.h"

#define NO_ROW UINT32_MAX

/* As in cl/precond/incomplete/pattern.cl and blocks.cl. */
enum { TAKE_LOWER = 1, TAKE_UPPER = 2, TAKE_MIRRORED = 4 };
enum { FORM_MIRRORED = 1, FORM_CONJUGATED = 2, FORM_LOWER = 4, FORM_UPPER = 8, FORM_UNIT = 16 };
enum { CONTROL_GAVE_UP = 2, CONTROL_WORDS = 4 };

typedef struct summary {
    uint32_t missing_diagonal, levels, entries, gave_up, no_fills, longest_inverted;
} summary;

typedef struct kryla_factors {
    linop base;
    matrix *A;
    kryla_factor_kind kind;
    unsigned take, form;
    size_t rows, block;
    bool colored;

    buffer *order;       /* the block row of A at each position; NULL if that is the same */
    buffer *level_start; /* NULL if every row is a level */
    buffer *start, *col; /* the pattern */
    buffer *source;      /* where in A's CSR values each block begins */
    buffer *stride;      /* and how far apart its rows are there; NULL for scalars */
    buffer *partner;     /* for entry (p, q) of L, the entry (q, p) of U; for one of U, its row */
    readback *pending;   /* of `found`, until factors_collect() */
    summary found;
    bool waits;           /* one launch does all levels */
    uint32_t *host_start; /* otherwise a copy of level_start, to plan the launches */

    buffer *values;  /* for IC0 the pivots are replaced by their Cholesky factors */
    buffer *inverse; /* of the pivots */
    bool usable;
    uint32_t zero_pivot;
    double shift;
    kryla_factor_part part; /* that `apply` solves with */
} factors;

/* Queues the analysis. An `ordering` of auto counts as natural. */
factors *factors_create(matrix *A, const operator_class *class, const incomplete_recipe *recipe);
void factors_destroy(linop *base);

/* Waits for the analysis and sets `found`. */
void factors_collect(factors *F);

/* The same, and makes room for the values. */
void factors_settle(factors *F);

/* Factors A's values, with the diagonal raised by `shift`; sets `usable` and `zero_pivot`. With
 * `either_sign`, IC0 also takes negative definite matrices. */
void factors_compute(factors *F, const csr *m, double shift, bool either_sign);

/* Fails with the cause of a breakdown and `advice`. */
void factors_report_breakdown(const factors *F, const char *advice);

void factors_export(const factors *F, kryla_value_order order, void *values);

void factors_apply(linop *base, const vector *b, const vector *x);

/* Whether work-groups may wait for one another. */
static inline bool device_can_wait(const context *ctx)
{
    return ctx->device.traits.coherent && !ctx->device.traits.cpu;
}

/* A job of cl/precond/incomplete/schedule.cl. */
typedef struct row_job {
    program *program;
    const char *label;
    size_t row_items;
    bool prepares_long; /* a row has much to do before it waits, so it starts more levels ahead */
    bool backward;
    buffer *control; /* zeroed; needed if the factors wait */
} row_job;

void schedule_choose(factors *F);
void schedule_run(const factors *F, const row_job *job, const argument *arguments, size_t count);

#endif
