/* -pc_type kryla: a preconditioner under PETSc's methods, whose vectors stay on the host. */
#include "precond.h"
#include <petsc/private/pcimpl.h>

#if PETSC_VERSION_GE(3, 22, 0)
#define VecSetInf(x) VecFlag(x, 1)
#endif

typedef struct pc_data {
    site site;
    split *A;
    precond M;
    kryla_vector *b, *x;
    kryla_graph *application;
    bool is_deferred, is_stale;
} pc_data;

static PetscErrorCode reset(PC pc)
{
    pc_data *d = pc->data;
    PetscFunctionBegin;
    kryla_graph_destroy(d->application);
    kryla_vector_destroy(d->b);
    kryla_vector_destroy(d->x);
    d->application = NULL;
    d->b = d->x = NULL;
    d->is_stale = true;
    PetscCall(precond_release(&d->M));
    PetscCall(split_destroy(&d->A));
    PetscFunctionReturn(0);
}

static void record(pc_data *d)
{
    site *at = &d->site;
    kryla_graph_destroy(d->application);
    d->application = NULL;
    if (!d->b) {
        keep(at, kryla_vector_create(at->ctx, d->A->type, d->A->rows, NULL, &d->b));
        keep(at, kryla_vector_create(at->ctx, d->A->type, d->A->rows, NULL, &d->x));
    }
    if (!keep(at, KRYLA_OK) || !keep(at, kryla_graph_begin(at->ctx)))
        return;
    keep(at, d->M.op ? kryla_apply(d->M.op, d->b, d->x) : kryla_vector_copy(d->b, d->x));
    keep(at, kryla_graph_end(at->ctx, &d->application));
}

static PetscErrorCode build(PC pc)
{
    pc_data *d = pc->data;
    change found;
    PetscFunctionBegin;
    PetscCall(split_compare(d->A, pc->pmat, &found));
    if (found == NEW_PATTERN) {
        PetscCall(reset(pc));
        PetscCall(site_open(&d->site));
        PetscCall(agree(&d->site));
    }
    PetscCall(split_follow(&d->site, pc->pmat, found, &d->A));
    PetscCall(precond_set_up(&d->M, site_option(&d->site, "precond"), pc->pmat, d->A));
    record(d);
    PetscCall(agree(&d->site));
    d->is_stale = false;
    PetscFunctionReturn(0);
}

static PCFailedReason reason_for(PetscErrorCode code)
{
    return code == PETSC_ERR_MAT_LU_ZRPVT ? PC_FACTOR_NUMERIC_ZEROPIVOT
           : code == PETSC_ERR_MEM        ? PC_FACTOR_OUTMEMORY
                                          : PC_FACTOR_OTHER;
}

/* The solver of a subdomain cannot reach the other ranks, which an error here would leave waiting.
 * Like PETSc's own, it then returns infinities, and the outer method ends on all ranks. */
static PetscErrorCode build_or_mark(PC pc)
{
    pc_data *d = pc->data;
    PetscMPIInt all_ranks;
    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &all_ranks));
    bool marks = d->site.ranks < all_ranks && !pc->erroriffailure;
    if (marks)
        PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    PetscErrorCode code = build(pc);
    if (marks)
        PetscCall(PetscPopErrorHandler());
    pc->failedreason = code ? reason_for(code) : PC_NOERROR;
    if (!code)
        PetscFunctionReturn(0);
    char *cause;
    PetscCall(PetscErrorMessage(code, NULL, &cause));
    if (marks)
        PetscCall(
            PetscFPrintf(d->site.comm, PETSC_STDERR, "The preconditioner failed. %s\n", cause));
    PetscCall(reset(pc));
    d->is_stale = !marks;
    PetscFunctionReturn(marks ? 0 : code);
}

static PetscErrorCode set_up(PC pc)
{
    pc_data *d = pc->data;
    PetscFunctionBegin;
    d->is_stale = true;
    if (!d->is_deferred)
        PetscCall(build_or_mark(pc));
    PetscFunctionReturn(0);
}

/* The graph runs even if the upload fails, since other ranks may wait for its messages. */
static PetscErrorCode run(pc_data *d, Vec b, Vec x)
{
    const PetscScalar *in;
    PetscScalar *out;
    PetscFunctionBegin;
    PetscCall(VecGetArrayRead(b, &in));
    keep(&d->site, kryla_vector_write(d->b, HOST_TYPE, in));
    PetscCall(VecRestoreArrayRead(b, &in));
    keep(&d->site, kryla_graph_run(d->application, 1));
    PetscCall(VecGetArrayWrite(x, &out));
    keep(&d->site, kryla_vector_read(d->x, HOST_TYPE, out));
    PetscCall(VecRestoreArrayWrite(x, &out));
    PetscFunctionReturn(0);
}

/* Agreeing on success would cost a reduction each time; infinities ride on the method's next one.
 */
static PetscErrorCode apply(PC pc, Vec b, Vec x)
{
    pc_data *d = pc->data;
    kryla_error *failure = &d->site.failure;
    PetscFunctionBegin;
    if (d->is_stale)
        PetscCall(build_or_mark(pc));
    if (d->application)
        PetscCall(run(d, b, x));
    if (!d->application || failure->status)
        PetscCall(VecSetInf(x));
    if (failure->status) {
        pc->failedreason = PC_FACTOR_OTHER;
        failure->status = KRYLA_OK;
        PetscCall(PetscFPrintf(PETSC_COMM_SELF, PETSC_STDERR,
                               "The preconditioner failed. Kryla: %s\n", failure->message));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode set_from_options(PC pc, option_items items)
{
    bool changed;
    PetscFunctionBegin;
    PetscCall(site_read_options(&((pc_data *)pc->data)->site, items, &changed));
    if (changed)
        PetscCall(reset(pc));
    PetscFunctionReturn(0);
}

static PetscErrorCode view(PC pc, PetscViewer viewer)
{
    pc_data *d = pc->data;
    PetscBool is_text;
    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
    if (is_text && d->is_deferred && d->is_stale) {
        PetscCall(PetscViewerASCIIPrintf(viewer, "  applied within the KSP\n"));
    } else if (is_text) {
        PetscCall(site_view(&d->site, viewer));
        PetscCall(precond_view(&d->M, viewer));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode destroy(PC pc)
{
    PetscFunctionBegin;
    PetscCall(reset(pc));
    PetscCall(PetscFree(pc->data));
    PetscFunctionReturn(0);
}

void pc_defer(PC pc)
{
    ((pc_data *)pc->data)->is_deferred = true;
}

PetscErrorCode pc_create(PC pc)
{
    pc_data *d;
    PetscFunctionBegin;
    PetscCall(PetscNew(&d));
    PetscCall(site_init(&d->site, (PetscObject)pc));
    pc->data = d;
    pc->ops->setup = set_up;
    pc->ops->apply = apply;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    PetscFunctionReturn(0);
}
