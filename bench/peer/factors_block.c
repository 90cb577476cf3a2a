/* bsric02, bsrilu02 and bsrsv2. */
#include "factors.h"

#define ROW_MAJOR CUSPARSE_DIRECTION_ROW
#define PATTERN(f, descr) (f)->rows, (f)->A.entries, descr, ARRAYS(f)
#define ARRAYS(f) (f)->values, (f)->A.start, (f)->A.col, (f)->block

typedef struct triangle {
    cusparseMatDescr_t descr;
    cusparseOperation_t operation;
    bsrsv2Info_t info;
} triangle;

typedef struct analysis {
    void *workspace;
    bsric02Info_t ic;
    bsrilu02Info_t ilu;
    triangle halves[2];
} analysis;

static void create(factor_job *f)
{
    analysis *a = f->state = allocate(1, sizeof *a);
    cusparseHandle_t h = f->p->sparse;
    triangle *lower = &a->halves[0], *upper = &a->halves[1];
    MUST(cusparseCreateMatDescr(&lower->descr));
    MUST(cusparseCreateMatDescr(&upper->descr));
    if (f->is_cholesky) {
        upper->operation = CUSPARSE_OPERATION_TRANSPOSE;
    } else {
        MUST(cusparseSetMatDiagType(lower->descr, CUSPARSE_DIAG_TYPE_UNIT));
        MUST(cusparseSetMatFillMode(upper->descr, CUSPARSE_FILL_MODE_UPPER));
    }
    MUST(cusparseCreateBsric02Info(&a->ic));
    MUST(cusparseCreateBsrilu02Info(&a->ilu));
    int most = 0, bytes = 0;
    MUST(f->is_cholesky
             ? cusparseDbsric02_bufferSize(h, ROW_MAJOR, PATTERN(f, f->general), a->ic, &most)
             : cusparseDbsrilu02_bufferSize(h, ROW_MAJOR, PATTERN(f, f->general), a->ilu, &most));
    for (triangle *t = lower; t <= upper; t++) {
        MUST(cusparseCreateBsrsv2Info(&t->info));
        MUST(cusparseDbsrsv2_bufferSize(h, ROW_MAJOR, t->operation, PATTERN(f, t->descr), t->info,
                                        &bytes));
        most = MAX(most, bytes);
    }
    a->workspace = peer_array(f->p, NULL, (size_t)most, 1);
}

static void destroy(factor_job *f)
{
    analysis *a = f->state;
    MUST(cusparseDestroyBsric02Info(a->ic));
    MUST(cusparseDestroyBsrilu02Info(a->ilu));
    for (triangle *t = a->halves; t < a->halves + 2; t++) {
        MUST(cusparseDestroyBsrsv2Info(t->info));
        MUST(cusparseDestroyMatDescr(t->descr));
    }
    free(a);
}

static void analyse(void *job)
{
    const factor_job *f = job;
    const analysis *a = f->state;
    cusparseHandle_t h = f->p->sparse;
    MUST(f->is_cholesky ? cusparseDbsric02_analysis(h, ROW_MAJOR, PATTERN(f, f->general), a->ic,
                                                    f->policy, a->workspace)
                        : cusparseDbsrilu02_analysis(h, ROW_MAJOR, PATTERN(f, f->general), a->ilu,
                                                     f->policy, a->workspace));
    for (const triangle *t = a->halves; t < a->halves + 2; t++)
        MUST(cusparseDbsrsv2_analysis(h, ROW_MAJOR, t->operation, PATTERN(f, t->descr), t->info,
                                      f->policy, a->workspace));
}

static void compute(void *job)
{
    const factor_job *f = job;
    const analysis *a = f->state;
    cusparseHandle_t h = f->p->sparse;
    MUST(f->is_cholesky ? cusparseDbsric02(h, ROW_MAJOR, PATTERN(f, f->general), a->ic, f->policy,
                                           a->workspace)
                        : cusparseDbsrilu02(h, ROW_MAJOR, PATTERN(f, f->general), a->ilu, f->policy,
                                            a->workspace));
}

static void apply(void *job)
{
    const factor_job *f = job;
    const analysis *a = f->state;
    const double one = 1;
    for (int k = 0; k < 2; k++) {
        const triangle *t = &a->halves[k];
        MUST(cusparseDbsrsv2_solve(f->p->sparse, ROW_MAJOR, t->operation, f->rows, f->A.entries,
                                   &one, t->descr, ARRAYS(f), t->info, f->vectors[k],
                                   f->vectors[k + 1], f->policy, a->workspace));
    }
}

const factor_calls block_factor_calls = {create, destroy, {analyse, compute, apply}};
