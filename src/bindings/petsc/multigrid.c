#include "multigrid.h"

/* Up to this size every rank factorises the last level; above it, PETSc's AMG goes on. */
enum { MOST_FACTORISED = 1000 };

/* Jacobi sweeps whose product is a Chebyshev polynomial; l1 weights bound the spectrum by 1. */
static void choose_sweeps(multigrid *g)
{
    long asked = strtol(site_option(g->site, "sweeps"), NULL, 10);
    g->sweeps = asked > 0 ? (int)PetscMin(asked, MAX_SWEEPS) : 2;
    double lowest = 0.2 / sqrt(g->sweeps);
    for (int k = 0; k < g->sweeps; k++)
        g->factors[k] = 2 / (1 + lowest + (1 - lowest) * cos(PETSC_PI * (k + 0.5) / g->sweeps));
}

/* The inverse of the sum of a row's magnitudes, with the phase of its diagonal. */
static PetscScalar weigh_row(const host_blocks *b, PetscInt i)
{
    PetscScalar diagonal = 0;
    PetscReal size = 0;
    for (entry e = row_begin(&b->interior, i); row_next(&b->interior, &e);) {
        size += PetscAbsScalar(b->interior.values[e.at]);
        diagonal = e.col == i ? b->interior.values[e.at] : diagonal;
    }
    for (entry e = row_begin(&b->boundary, i); row_next(&b->boundary, &e);)
        size += PetscAbsScalar(b->boundary.values[e.at]);
    return diagonal == 0 ? 0 : PetscAbsScalar(diagonal) / diagonal / size;
}

static void need_vector(multigrid *g, PetscInt rows, kryla_vector **v)
{
    if (!*v)
        keep(g->site, kryla_vector_create(g->site->ctx, g->levels[0].A->type, rows, NULL, v));
}

static PetscErrorCode set_up_smoother(multigrid *g, level *l)
{
    PetscFunctionBegin;
    PetscInt rows = l->A->rows;
    PetscScalar *weights;
    host_blocks b;
    PetscCall(PetscMalloc1(rows, &weights));
    PetscCall(blocks_open(l->mat, &b));
    for (PetscInt i = 0; i < rows; i++)
        if ((weights[i] = weigh_row(&b, i)) == 0 && l == g->levels)
            refuse(g->site, KRYLA_ZERO_PIVOT,
                   "the diagonal entry of row %" PetscInt_FMT " is zero, so AMG cannot be used",
                   b.first_row + i);
    PetscCall(blocks_close(&b));
    need_vector(g, rows, &l->weight);
    need_vector(g, rows, &l->work);
    keep(g->site, kryla_vector_write(l->weight, HOST_TYPE, weights));
    PetscCall(PetscFree(weights));
    PetscFunctionReturn(0);
}

/* A new reference to `mat` or a copy of it, for what PETSc cannot do with BAIJ. */
static PetscErrorCode without_blocks(Mat mat, Mat *scalar)
{
    PetscFunctionBegin;
    PetscBool is_blocked;
    PetscCall(PetscObjectBaseTypeCompare((PetscObject)mat, MATMPIBAIJ, &is_blocked));
    if (is_blocked)
        PetscCall(MatConvert(mat, MATMPIAIJ, MAT_INITIAL_MATRIX, scalar));
    else
        PetscCall(PetscObjectReference((PetscObject)(*scalar = mat)));
    PetscFunctionReturn(0);
}

/* R A P, as the matrix of the next level. */
static PetscErrorCode set_up_next(multigrid *g, level *l)
{
    PetscFunctionBegin;
    level *next = l + 1;
    Mat scalar;
    PetscCall(without_blocks(l->mat, &scalar));
    if (!l->host_R && g->restriction == KRYLA_ADJOINT)
        PetscCall(MatHermitianTranspose(l->host_P, MAT_INITIAL_MATRIX, &l->host_R));
    else if (!l->host_R)
        PetscCall(MatTranspose(l->host_P, MAT_INITIAL_MATRIX, &l->host_R));
    PetscCall(MatDestroy(&next->mat));
    PetscCall(
        MatMatMatMult(l->host_R, scalar, l->host_P, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &next->mat));
    PetscCall(MatDestroy(&scalar));
    PetscInt rows;
    PetscCall(MatGetLocalSize(next->mat, &rows, NULL));
    need_vector(g, rows, &next->b);
    need_vector(g, rows, &next->x);
    if (next < g->levels + g->last)
        PetscCall(split_follow(g->site, next->mat, next->A ? NEW_VALUES : NEW_PATTERN, &next->A));
    PetscFunctionReturn(0);
}

static PetscErrorCode create_coarse_solver(multigrid *g, Mat mat)
{
    PetscFunctionBegin;
    const char *prefix;
    PetscInt rows;
    KSP ksp;
    PC pc;
    PetscCall(hosted_init(&g->coarse, g->site, mat));
    PetscCall(KSPCreate(g->site->comm, &g->coarse.ksp));
    ksp = g->coarse.ksp;
    PetscCall(PetscObjectIncrementTabLevel((PetscObject)ksp, g->site->owner, 1));
    PetscCall(PetscObjectGetOptionsPrefix(g->site->owner, &prefix));
    PetscCall(KSPSetOptionsPrefix(ksp, prefix));
    PetscCall(KSPAppendOptionsPrefix(ksp, "kryla_coarse_"));
    PetscCall(KSPSetOperators(ksp, mat, mat));
    PetscCall(KSPSetType(ksp, KSPPREONLY));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(MatGetSize(mat, &rows, NULL));
    PetscCall(PCSetType(pc, rows <= MOST_FACTORISED ? PCREDUNDANT : PCGAMG));
    if (rows <= MOST_FACTORISED)
        PetscCall(PCFactorSetShiftType(pc, MAT_SHIFT_NONZERO)); /* for singular systems */
    PetscCall(KSPSetFromOptions(ksp));
    PetscFunctionReturn(0);
}

PetscErrorCode multigrid_set_up(Mat mat, split *A, multigrid **handle)
{
    PetscFunctionBegin;
    bool is_new = !*handle;
    if (is_new)
        PetscCall(PetscNew(handle));
    multigrid *g = *handle;
    g->site = A->site;
    g->levels[0].mat = mat;
    g->levels[0].A = A;
    if (is_new) {
        bool only_symmetric = A->properties & KRYLA_SYMMETRIC && !(A->properties & KRYLA_HERMITIAN);
        g->restriction = only_symmetric ? KRYLA_TRANSPOSE : KRYLA_ADJOINT;
        choose_sweeps(g);
        PetscCall(multigrid_coarsen(g));
    }
    for (level *l = g->levels; l < g->levels + g->last; l++) {
        PetscCall(set_up_smoother(g, l));
        PetscCall(set_up_next(g, l));
    }
    PetscCall(agree(g->site));
    Mat last;
    PetscCall(without_blocks(g->levels[g->last].mat, &last));
    PetscCall(hosted_release(&g->coarse));
    PetscCall(create_coarse_solver(g, last));
    PetscCall(MatDestroy(&last));
    PetscCall(KSPSetUp(g->coarse.ksp));
    PetscFunctionReturn(0);
}

PetscErrorCode multigrid_destroy(multigrid **handle)
{
    PetscFunctionBegin;
    multigrid *g = *handle;
    if (!g)
        PetscFunctionReturn(0);
    PetscCall(hosted_release(&g->coarse));
    for (level *l = g->levels; l <= g->levels + g->last; l++) {
        if (l != g->levels) {
            PetscCall(MatDestroy(&l->mat));
            PetscCall(split_destroy(&l->A));
        }
        PetscCall(MatDestroy(&l->host_P));
        PetscCall(MatDestroy(&l->host_R));
        kryla_matrix_destroy(l->P);
        kryla_vector_destroy(l->weight);
        kryla_vector_destroy(l->work);
        kryla_vector_destroy(l->b);
        kryla_vector_destroy(l->x);
    }
    PetscCall(PetscFree(*handle));
    PetscFunctionReturn(0);
}

PetscErrorCode multigrid_view(multigrid *g, PetscViewer viewer)
{
    PetscFunctionBegin;
    for (int k = 0; k < g->last; k++)
        PetscCall(PetscViewerASCIIPrintf(viewer,
                                         "  level %d, on the devices: %" PetscInt_FMT " rows\n", k,
                                         g->levels[k].A->all_rows));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  level %d, solved by PETSc:\n", g->last));
    PetscCall(PetscViewerASCIIPushTab(viewer));
    if (g->coarse.ksp)
        PetscCall(KSPView(g->coarse.ksp, viewer));
    PetscCall(PetscViewerASCIIPopTab(viewer));
    PetscFunctionReturn(0);
}

/* x += factor W (b - A x) */
static kryla_status sweep(const level *l, double factor, const kryla_vector *b, kryla_vector *x)
{
    const kryla_term terms[] = {{{.re = 1}, x, NULL},
                                {{.re = factor}, b, l->weight},
                                {{.re = -factor}, l->work, l->weight}};
    TRY(kryla_apply(l->A->whole, x, l->work));
    return kryla_vector_combine(terms, 3, x);
}

static kryla_status cycle(multigrid *g, const level *l, const kryla_vector *b, kryla_vector *x)
{
    if (l == g->levels + g->last)
        return hosted_apply(&g->coarse, b, x);
    const level *next = l + 1;
    const kryla_scalar one = {.re = 1}, minus_one = {.re = -1};
    TRY(kryla_vector_combine(&(kryla_term){{.re = g->factors[0]}, b, l->weight}, 1, x));
    for (int k = 1; k < g->sweeps; k++)
        TRY(sweep(l, g->factors[k], b, x));
    TRY(kryla_apply(l->A->whole, x, l->work));
    TRY(kryla_vector_axpby(one, b, minus_one, l->work));
    TRY(kryla_apply_fused(l->P, l->work, next->b, &(kryla_fused){.transpose = g->restriction}));
    TRY(cycle(g, next, next->b, next->x));
    TRY(kryla_apply_fused(l->P, next->x, x, &(kryla_fused){.steps = KRYLA_FUSED_ADD, .beta = one}));
    for (int k = g->sweeps - 1; k >= 0; k--)
        TRY(sweep(l, g->factors[k], b, x));
    return KRYLA_OK;
}

int multigrid_apply(void *user, const kryla_vector *b, kryla_vector *x)
{
    multigrid *g = user;
    return cycle(g, g->levels, b, x);
}
