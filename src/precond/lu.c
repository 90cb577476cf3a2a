/* The last resort: a sparse LU with pivoting, on the host, by KLU (Davis and Palamadai Natarajan,
 * 2010). KLU takes columns, so it factors the transpose and solves with the transpose of that. */
#include "precond/precond.h"

#ifdef KRYLA_HAS_KLU
#include <klu.h>
#include <stdlib.h>
#include <unistd.h>

typedef SuiteSparse_long long_index;

typedef struct host_lu {
    linop base;
    matrix *A;
    long_index *row_start, *col;
    klu_l_common common;
    klu_l_symbolic *symbolic;
    klu_l_numeric *numeric;
} host_lu;

static kryla_type wide_type(const host_lu *M)
{
    return type_with(type_is_complex(M->base.type), true);
}

static long_index *read_indices(context *ctx, buffer *b, size_t count)
{
    uint32_t *narrow = host_alloc(ctx, count + 1, sizeof *narrow);
    long_index *wide = host_alloc(ctx, count + 1, sizeof *wide);
    buffer_read(b, 0, count * sizeof *narrow, narrow);
    for (size_t k = 0; narrow && wide && k < count; k++)
        wide[k] = narrow[k];
    free(narrow);
    return wide;
}

static void check_klu(host_lu *M)
{
    context *ctx = M->base.ctx;
    if (M->common.status == KLU_SINGULAR)
        fail(ctx, KRYLA_ZERO_PIVOT,
             "the matrix is singular: LU found no pivot for row %zu (counted from %d)",
             (size_t)M->common.singular_col + (size_t)M->A->base_index, M->A->base_index);
    else if (M->common.status != KLU_OK)
        fail(ctx, KRYLA_NO_MEMORY, "too little host memory for the LU factors (KLU status %d)",
             (int)M->common.status);
}

/* Pivoting adds to the estimate, and the caller's own data need room too. */
static void check_cost(const host_lu *M)
{
    double entries = M->symbolic->lnz + M->symbolic->unz + (double)M->symbolic->nzoff;
    double needed = 1.5 * entries * (double)(type_size(wide_type(M)) + sizeof(long_index));
    double allowed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2;
    double operations = M->symbolic->est_flops * (type_is_complex(M->base.type) ? 4 : 1);
    if (needed > allowed)
        fail(M->base.ctx, KRYLA_NO_MEMORY,
             "the LU factors would take about %.3g GB, and half of the host's memory is %.3g GB",
             needed / 1e9, allowed / 1e9);
    else
        note(M->base.ctx, 1, "LU on the host: about %.3g MB and %.2g operations", needed / 1e6,
             operations);
}

static void analyse(host_lu *M)
{
    context *ctx = M->base.ctx;
    const csr *m = &M->A->pattern;
    M->row_start = read_indices(ctx, m->row_start, m->rows + 1);
    M->col = read_indices(ctx, m->col, m->nnz);
    if (failed(ctx))
        return;
    M->symbolic = klu_l_analyze((long_index)m->rows, M->row_start, M->col, &M->common);
    check_klu(M);
    if (M->symbolic)
        check_cost(M);
}

static void factor(host_lu *M)
{
    context *ctx = M->base.ctx;
    arena scratch = arena_on(ctx);
    csr m = matrix_csr(M->A, &scratch);
    vector on_device = vector_in(ctx, m.values, m.type, m.nnz, 1, KRYLA_ROW_MAJOR);
    double *values = host_alloc(ctx, m.nnz + 1, type_size(wide_type(M)));
    vector_read(&on_device, wide_type(M), values);
    arena_release(&scratch);
    klu_l_free_numeric(&M->numeric, &M->common);
    if (!failed(ctx)) {
        M->numeric = (type_is_complex(m.type) ? klu_zl_factor : klu_l_factor)(
            M->row_start, M->col, values, M->symbolic, &M->common);
        check_klu(M);
    }
    free(values);
    if (!failed(ctx))
        M->base.version = M->A->base.version;
}

typedef struct host_solve {
    host_lu *M;
    vector b, x;
} host_solve;

static void solve_on_host(context *ctx, const void *payload)
{
    const host_solve *job = payload;
    host_lu *M = job->M;
    long_index n = (long_index)M->base.rows;
    if (!M->numeric)
        fail(ctx, KRYLA_ZERO_PIVOT, "there are no LU factors: the latest values were singular");
    double *values = host_alloc(ctx, M->base.rows, type_size(wide_type(M)));
    vector_read(&job->b, wide_type(M), values);
    if (!failed(ctx) && type_is_complex(M->base.type))
        klu_zl_tsolve(M->symbolic, M->numeric, n, 1, values, false, &M->common);
    else if (!failed(ctx))
        klu_l_tsolve(M->symbolic, M->numeric, n, 1, values, &M->common);
    vector_write(&job->x, wide_type(M), values);
    free(values);
}

static void apply(linop *base, const vector *b, const vector *x)
{
    if (!base->rows)
        return;
    host_solve job = {(host_lu *)base, *b, *x};
    launch_call(base->ctx, &(call){"LU on the host", CALL_ON_HOST, solve_on_host, &job, sizeof job},
                ARGS(arg_in(b->data), arg_out(x->data)));
    operator_hold(base);
}

static void refresh(linop *base)
{
    host_lu *M = (host_lu *)base;
    if (base->rows && base->version != M->A->base.version)
        factor(M);
}

static void destroy(linop *base)
{
    host_lu *M = (host_lu *)base;
    klu_l_free_numeric(&M->numeric, &M->common);
    klu_l_free_symbolic(&M->symbolic, &M->common);
    free(M->row_start);
    free(M->col);
    operator_release((linop *)M->A);
}

static const operator_class lu_class = {
    .kind = "lu", .size = sizeof(host_lu), .apply = apply, .refresh = refresh, .destroy = destroy};

linop *lu_create(matrix *A, const options *o)
{
    (void)o;
    host_lu *M = operator_create(A->base.ctx, &lu_class, A->base.type, A->base.rows, A->base.rows);
    if (!M)
        return NULL;
    M->A = (matrix *)operator_retain(&A->base);
    klu_l_defaults(&M->common);
    if (M->base.rows) {
        analyse(M);
        factor(M);
    }
    return operator_or_null(&M->base);
}

#else

linop *lu_create(matrix *A, const options *o)
{
    (void)o;
    fail(A->base.ctx, KRYLA_UNSUPPORTED,
         "this build has no LU; install KLU (libsuitesparse-dev on Debian) and build again");
    return NULL;
}

#endif
