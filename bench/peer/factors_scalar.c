/* csric02, csrilu02 and SpSV, which copies the values and so must hear of new ones. */
#include "factors.h"

#define MATRIX(f) (f)->rows, (f)->A.entries, (f)->general, (f)->values, (f)->A.start, (f)->A.col
#define SYSTEM(f, t)                                                                   \
    (f)->p->sparse, (t)->operation, &one, (t)->matrix, (t)->from, (t)->to, CUDA_R_64F, \
        CUSPARSE_SPSV_ALG_DEFAULT, (t)->info

static const double one = 1;

typedef struct triangle {
    cusparseSpMatDescr_t matrix;
    cusparseOperation_t operation;
    cusparseDnVecDescr_t from, to;
    cusparseSpSVDescr_t info;
    void *workspace;
} triangle;

typedef struct analysis {
    void *workspace;
    csric02Info_t ic;
    csrilu02Info_t ilu;
    triangle halves[2];
} analysis;

static void create_half(const factor_job *f, int half, triangle *t)
{
    cusparseFillMode_t fill =
        half && !f->is_cholesky ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
    cusparseDiagType_t diagonal =
        half || f->is_cholesky ? CUSPARSE_DIAG_TYPE_NON_UNIT : CUSPARSE_DIAG_TYPE_UNIT;
    if (half && f->is_cholesky)
        t->operation = CUSPARSE_OPERATION_TRANSPOSE;
    MUST(cusparseCreateCsr(&t->matrix, f->rows, f->rows, f->A.entries, f->A.start, f->A.col,
                           f->values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    MUST(cusparseSpMatSetAttribute(t->matrix, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    MUST(
        cusparseSpMatSetAttribute(t->matrix, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
    MUST(cusparseCreateDnVec(&t->from, f->rows, f->vectors[half], CUDA_R_64F));
    MUST(cusparseCreateDnVec(&t->to, f->rows, f->vectors[half + 1], CUDA_R_64F));
    MUST(cusparseSpSV_createDescr(&t->info));
    size_t bytes = 0;
    MUST(cusparseSpSV_bufferSize(SYSTEM(f, t), &bytes));
    t->workspace = peer_array(f->p, NULL, bytes, 1);
}

static void create(factor_job *f)
{
    analysis *a = f->state = allocate(1, sizeof *a);
    MUST(cusparseCreateCsric02Info(&a->ic));
    MUST(cusparseCreateCsrilu02Info(&a->ilu));
    int bytes = 0;
    MUST(f->is_cholesky ? cusparseDcsric02_bufferSize(f->p->sparse, MATRIX(f), a->ic, &bytes)
                        : cusparseDcsrilu02_bufferSize(f->p->sparse, MATRIX(f), a->ilu, &bytes));
    a->workspace = peer_array(f->p, NULL, (size_t)bytes, 1);
    for (int half = 0; half < 2; half++)
        create_half(f, half, &a->halves[half]);
}

static void destroy(factor_job *f)
{
    analysis *a = f->state;
    MUST(cusparseDestroyCsric02Info(a->ic));
    MUST(cusparseDestroyCsrilu02Info(a->ilu));
    for (triangle *t = a->halves; t < a->halves + 2; t++) {
        MUST(cusparseSpSV_destroyDescr(t->info));
        MUST(cusparseDestroyDnVec(t->from));
        MUST(cusparseDestroyDnVec(t->to));
        MUST(cusparseDestroySpMat(t->matrix));
    }
    free(a);
}

static void analyse(void *job)
{
    const factor_job *f = job;
    const analysis *a = f->state;
    cusparseHandle_t h = f->p->sparse;
    MUST(f->is_cholesky
             ? cusparseDcsric02_analysis(h, MATRIX(f), a->ic, f->policy, a->workspace)
             : cusparseDcsrilu02_analysis(h, MATRIX(f), a->ilu, f->policy, a->workspace));
    for (const triangle *t = a->halves; t < a->halves + 2; t++)
        MUST(cusparseSpSV_analysis(SYSTEM(f, t), t->workspace));
}

static void compute(void *job)
{
    const factor_job *f = job;
    const analysis *a = f->state;
    cusparseHandle_t h = f->p->sparse;
    MUST(f->is_cholesky ? cusparseDcsric02(h, MATRIX(f), a->ic, f->policy, a->workspace)
                        : cusparseDcsrilu02(h, MATRIX(f), a->ilu, f->policy, a->workspace));
    for (const triangle *t = a->halves; t < a->halves + 2; t++)
        MUST(cusparseSpSV_updateMatrix(h, t->info, f->values, CUSPARSE_SPSV_UPDATE_GENERAL));
}

static void apply(void *job)
{
    const factor_job *f = job;
    const analysis *a = f->state;
    for (const triangle *t = a->halves; t < a->halves + 2; t++)
        MUST(cusparseSpSV_solve(SYSTEM(f, t)));
}

const factor_calls scalar_factor_calls = {create, destroy, {analyse, compute, apply}};
