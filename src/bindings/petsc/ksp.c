/* -ksp_type kryla: Kryla's solvers, with PETSc's tolerances, monitors and reasons. */
#include "system.h"
#include "zeroing.h"
#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

/* PETSc's default for -ksp_divtol. */
static const PetscReal usual_divtol = 1e4;

typedef struct ksp_data {
    linear_system system;
    zeroing zeroing;
    char graph_path[PETSC_MAX_PATH_LEN];
    PetscReal b_norm;
    bool is_iterating, has_set_x;
    PetscErrorCode monitor_error;
    KSPConvergedReason verdict; /* of the test that stopped the solve */
    kryla_report report;
} ksp_data;

static bool has_own_test(KSP ksp)
{
    return ksp->converged != KSPConvergedDefault;
}

/* The caller's functions may ask for the iterate, and may communicate. */
static bool is_watched(KSP ksp)
{
    return ksp->numbermonitors || has_own_test(ksp);
}

static PetscErrorCode observe(KSP ksp, PetscInt iteration, PetscReal norm)
{
    PetscFunctionBegin;
    ksp->its = iteration;
    ksp->rnorm = norm;
    PetscCall(KSPLogResidualHistory(ksp, norm));
    PetscCall(KSPMonitor(ksp, iteration, norm));
    PetscFunctionReturn(0);
}

/* Under the default test Kryla decides on convergence, from the recomputed residual. A rising
 * residual does not end solver=auto, which has other methods to try, unless -ksp_divtol was set. */
static PetscErrorCode judge(KSP ksp, PetscInt iteration, PetscReal norm)
{
    ksp_data *d = ksp->data;
    PetscFunctionBegin;
    PetscCall(observe(ksp, iteration, norm));
    bool may_rise =
        ksp->divtol == usual_divtol && strcmp(site_option(&d->system.site, "solver"), "auto") == 0;
    if (has_own_test(ksp))
        PetscCall(ksp->converged(ksp, iteration, norm, &d->verdict, ksp->cnvP));
    else if (!may_rise && norm >= ksp->divtol * ksp->rnorm0)
        d->verdict = KSP_DIVERGED_DTOL;
    if (!d->verdict && iteration >= ksp->max_it)
        d->verdict = KSP_DIVERGED_ITS;
    PetscFunctionReturn(0);
}

static int monitor(void *user, int64_t iteration, double relative)
{
    KSP ksp = user;
    ksp_data *d = ksp->data;
    d->monitor_error = judge(ksp, (PetscInt)iteration, (PetscReal)(relative * d->b_norm));
    return d->monitor_error || d->verdict;
}

static PetscErrorCode download(site *at, const kryla_vector *from, Vec to)
{
    PetscScalar *values;
    PetscFunctionBegin;
    PetscCall(VecGetArrayWrite(to, &values));
    keep(at, kryla_vector_read(from, HOST_TYPE, values));
    PetscCall(VecRestoreArrayWrite(to, &values));
    PetscFunctionReturn(0);
}

static PetscErrorCode upload(site *at, Vec from, kryla_vector *to)
{
    const PetscScalar *values;
    PetscFunctionBegin;
    PetscCall(VecGetArrayRead(from, &values));
    keep(at, kryla_vector_write(to, HOST_TYPE, values));
    PetscCall(VecRestoreArrayRead(from, &values));
    PetscFunctionReturn(0);
}

static PetscErrorCode build_solution(KSP ksp, Vec given, Vec *result)
{
    ksp_data *d = ksp->data;
    linear_system *s = &d->system;
    PetscFunctionBegin;
    if (!given && d->is_iterating && !ksp->nwork)
        PetscCall(KSPSetWorkVecs(ksp, 1));
    Vec x = given ? given : d->is_iterating ? ksp->work[0] : ksp->vec_sol;
    if (result)
        *result = x;
    if (!d->is_iterating) {
        PetscCall(VecCopy(ksp->vec_sol, x));
        PetscFunctionReturn(0);
    }
    kryla_vector *iterate = NULL;
    if (keep(&s->site, kryla_vector_create(s->site.ctx, s->A->type, s->A->rows, NULL, &iterate)) &&
        keep(&s->site, kryla_solver_get_iterate(s->solver, iterate)))
        PetscCall(download(&s->site, iterate, x));
    kryla_vector_destroy(iterate);
    PetscCall(agree(&s->site));
    PetscFunctionReturn(0);
}

static PetscErrorCode measure(site *at, const kryla_vector *v, PetscReal *norm)
{
    kryla_complex own = {0};
    PetscFunctionBegin;
    keep(at, kryla_vector_reduce(KRYLA_NORM_2, v, NULL, &own, NULL));
    double squared = own.re * own.re;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &squared, 1, MPI_DOUBLE, MPI_SUM, at->comm));
    *norm = (PetscReal)sqrt(squared);
    PetscFunctionReturn(0);
}

/* Outside a solve, only PETSc's own product can reach the other ranks safely. */
static PetscErrorCode measure_guess(KSP ksp, Mat mat, PetscReal *norm)
{
    linear_system *s = &((ksp_data *)ksp->data)->system;
    site *at = &s->site;
    PetscFunctionBegin;
    if (at->ranks > 1) {
        Vec r;
        PetscCall(VecDuplicate(ksp->vec_rhs, &r));
        PetscCall(MatResidual(mat, ksp->vec_rhs, ksp->vec_sol, r));
        PetscCall(VecNorm(r, NORM_2, norm));
        PetscCall(VecDestroy(&r));
        PetscFunctionReturn(0);
    }
    kryla_vector *r = NULL;
    if (keep(at, kryla_vector_create(at->ctx, s->A->type, s->A->rows, NULL, &r)))
        keep(at, kryla_residual(s->A->interior, s->x, s->b, r));
    PetscCall(measure(at, r, norm));
    kryla_vector_destroy(r);
    PetscFunctionReturn(0);
}

/* Iteration 0, in which PETSc's test also works out the bound on the residual. */
static PetscErrorCode begin(KSP ksp, Mat mat)
{
    ksp_data *d = ksp->data;
    site *at = &d->system.site;
    PetscFunctionBegin;
    PetscCall(upload(at, ksp->vec_rhs, d->system.b));
    PetscCall(measure(at, d->system.b, &d->b_norm));
    PetscReal norm = d->b_norm;
    if (!ksp->guess_zero) {
        PetscCall(upload(at, ksp->vec_sol, d->system.x));
        PetscCall(measure_guess(ksp, mat, &norm));
    }
    PetscCall(agree(at));
    PetscCall(observe(ksp, 0, norm));
    PetscCall(ksp->converged(ksp, 0, norm, &ksp->reason, ksp->cnvP));
    if (!ksp->reason && PetscIsInfOrNanReal(norm))
        ksp->reason = KSP_DIVERGED_NANORINF;
    PetscFunctionReturn(0);
}

static KSPConvergedReason reason_of(KSP ksp)
{
    const ksp_data *d = ksp->data;
    if (has_own_test(ksp) && d->verdict)
        return d->verdict;
    switch (d->report.reason) {
    case KRYLA_REASON_CONVERGED:
        return ksp->rnorm < ksp->abstol ? KSP_CONVERGED_ATOL : KSP_CONVERGED_RTOL;
    case KRYLA_REASON_MAXIT:
        return KSP_DIVERGED_ITS;
    case KRYLA_REASON_STOPPED:
        return d->verdict;
    default:
        return KSP_DIVERGED_BREAKDOWN;
    }
}

static PetscErrorCode iterate(KSP ksp)
{
    ksp_data *d = ksp->data;
    linear_system *s = &d->system;
    site *at = &s->site;
    PetscFunctionBegin;
    char limits[4 * VALUE_SIZE];
    PetscCall(PetscSNPrintf(limits, sizeof limits,
                            "tol=0 atol=%.17e maxit=%d guess=%s lookahead=%s",
                            has_own_test(ksp) ? 0 : PetscMin((double)ksp->ttol, 1e300),
                            (int)PetscMin(ksp->max_it, 1000000000), ksp->guess_zero ? "zero" : "x",
                            is_watched(ksp) ? "0" : site_option(at, "lookahead")));
    keep(at, kryla_solver_set_options(s->solver, limits));
    keep(at, kryla_solver_set_monitor(s->solver, monitor, ksp));
    PetscCall(agree(at));

    d->verdict = KSP_CONVERGED_ITERATING;
    d->monitor_error = 0;
    at->traffic = (traffic){0};
    d->is_iterating = true;
    kryla_status status = kryla_solve(s->solver, s->b, s->x, &d->report);
    d->is_iterating = false;
    PetscCall(d->monitor_error);
    if (keep(at, status == KRYLA_NOT_CONVERGED ? KRYLA_OK : status))
        PetscCall(download(at, s->x, ksp->vec_sol));
    PetscMPIInt rank;
    PetscCallMPI(MPI_Comm_rank(at->comm, &rank));
    if (*d->graph_path && rank == 0 && d->report.iterations)
        keep(at, kryla_solver_write_graph(s->solver, d->graph_path));
    PetscCall(agree(at));
    d->has_set_x = true;
    ksp->its = (PetscInt)d->report.iterations;
    ksp->rnorm = (PetscReal)(d->report.residual * d->b_norm);
    ksp->reason = reason_of(ksp);
    PetscFunctionReturn(0);
}

static PetscErrorCode set_up(KSP ksp)
{
    return system_set_up(&((ksp_data *)ksp->data)->system, ksp->pc);
}

static PetscErrorCode solve_on_device(KSP ksp)
{
    Mat mat;
    MatNullSpace null_space;
    PetscFunctionBegin;
    PetscCheck(!ksp->transpose_solve, PetscObjectComm((PetscObject)ksp), PETSC_ERR_SUP,
               "Kryla solves with the transpose only after KSPSetUseExplicitTranspose()");
    PetscCall(set_up(ksp));
    PetscCall(KSPGetOperators(ksp, &mat, NULL));
    ((ksp_data *)ksp->data)->report = (kryla_report){0};
    PetscCall(begin(ksp, mat));
    if (ksp->reason)
        PetscFunctionReturn(0);
    PetscCall(iterate(ksp));
    PetscCall(MatGetNullSpace(mat, &null_space));
    if (null_space)
        PetscCall(MatNullSpaceRemove(null_space, ksp->vec_sol));
    PetscFunctionReturn(0);
}

/* Without a guess, x may hold anything so far. It is zeroed only if someone will see that. */
static PetscErrorCode solve(KSP ksp)
{
    ksp_data *d = ksp->data;
    PetscFunctionBegin;
    PetscCall(zeroing_restore_x(ksp, &d->zeroing));
    if (ksp->guess_zero && is_watched(ksp))
        PetscCall(VecZeroEntries(ksp->vec_sol));
    d->has_set_x = false;
    PetscErrorCode code = solve_on_device(ksp);
    if (ksp->guess_zero && !d->has_set_x)
        PetscCall(VecZeroEntries(ksp->vec_sol));
    PetscFunctionReturn(code);
}

static PetscErrorCode reset(KSP ksp)
{
    return system_release(&((ksp_data *)ksp->data)->system);
}

static PetscErrorCode set_from_options(KSP ksp, option_items PetscOptionsObject)
{
    ksp_data *d = ksp->data;
    bool changed;
    PetscFunctionBegin;
    PetscCall(site_read_options(&d->system.site, PetscOptionsObject, &changed));
    PetscCall(PetscOptionsString("-kryla_graph", "draw rank 0's iteration as a DOT file", NULL,
                                 d->graph_path, d->graph_path, sizeof d->graph_path, NULL));
    if (changed)
        PetscCall(reset(ksp));
    PetscFunctionReturn(0);
}

static PetscErrorCode view_traffic(site *at, PetscViewer viewer)
{
    PetscFunctionBegin;
    traffic t;
    PetscCallMPI(
        MPI_Allreduce(&at->traffic, &t, sizeof t / sizeof t.sums, MPIU_INT64, MPI_MAX, at->comm));
    PetscCall(PetscViewerASCIIPrintf(viewer,
                                     "  most sent by a rank: %" PetscInt64_FMT
                                     " sums of %" PetscInt64_FMT " bytes, %" PetscInt64_FMT
                                     " halos of %" PetscInt64_FMT " bytes, %" PetscInt64_FMT
                                     " coarse solves\n",
                                     t.sums, t.sum_bytes, t.halos, t.halo_bytes, t.coarse_solves));
    PetscFunctionReturn(0);
}

static PetscErrorCode view(KSP ksp, PetscViewer viewer)
{
    ksp_data *d = ksp->data;
    const kryla_report *r = &d->report;
    PetscBool is_text;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
    if (!is_text)
        PetscFunctionReturn(0);
    PetscCall(site_view(&d->system.site, viewer));
    for (const char *line = r->attempts, *end; (end = strchr(line, '\n')); line = end + 1)
        PetscCall(PetscViewerASCIIPrintf(viewer, "  %.*s\n", (int)(end - line), line));
    if (d->system.site.ranks > 1)
        PetscCall(view_traffic(&d->system.site, viewer));
    PetscCall(precond_view(&d->system.M, viewer));
    PetscFunctionReturn(0);
}

static PetscErrorCode destroy(KSP ksp)
{
    PetscFunctionBegin;
    PetscCall(reset(ksp));
    PetscCall(zeroing_hand_back(ksp, &((ksp_data *)ksp->data)->zeroing));
    PetscCall(KSPDestroyDefault(ksp));
    PetscFunctionReturn(0);
}

/* KSPSetFromOptions() gives the PC its default type before it sets that of the KSP. */
static PetscErrorCode replace_default(PC pc)
{
    PetscObject object = (PetscObject)pc;
    PetscBool is_usual, was_asked;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompareAny(object, &is_usual, PCILU, PCICC, PCBJACOBI, ""));
    PetscCall(PetscOptionsHasName(object->options, object->prefix, "-pc_type", &was_asked));
    if (!object->type_name || (is_usual && !was_asked && pc->setfromoptionscalled))
        PetscCall(PCSetType(pc, TYPE_NAME));
    PetscFunctionReturn(0);
}

PetscErrorCode ksp_create(KSP ksp)
{
    ksp_data *d;
    PC pc;
    PetscFunctionBegin;
    PetscCall(PetscNew(&d));
    PetscCall(site_init(&d->system.site, (PetscObject)ksp));
    ksp->data = d;
    zeroing_take_over(ksp, &d->zeroing);
    ksp->setupnewmatrix = PETSC_TRUE;
    ksp->ops->setup = set_up;
    ksp->ops->solve = solve;
    ksp->ops->buildsolution = build_solution;
    ksp->ops->buildresidual = KSPBuildResidualDefault;
    ksp->ops->setfromoptions = set_from_options;
    ksp->ops->view = view;
    ksp->ops->reset = reset;
    ksp->ops->destroy = destroy;
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_RIGHT, 3));
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_UNPRECONDITIONED, PC_LEFT, 2));
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_RIGHT, 1));
    PetscCall(KSPSetSupportedNorm(ksp, KSP_NORM_NONE, PC_LEFT, 1));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(replace_default(pc));
    PetscFunctionReturn(0);
}
