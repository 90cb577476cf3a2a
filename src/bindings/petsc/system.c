#include "system.h"

PetscErrorCode system_release(linear_system *s)
{
    PetscFunctionBegin;
    kryla_solver_destroy(s->solver);
    kryla_vector_destroy(s->b);
    kryla_vector_destroy(s->x);
    PetscCall(precond_release(&s->M));
    PetscCall(hosted_release(&s->on_host));
    PetscCall(split_destroy(&s->A));
    PetscCall(split_destroy(&s->B));
    s->solver = NULL;
    s->b = s->x = NULL;
    PetscFunctionReturn(0);
}

static int sum_across_ranks(void *user, double *values, int count)
{
    site *at = user;
    at->traffic.sums++;
    at->traffic.sum_bytes += count * (PetscInt64)sizeof *values;
    return MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, at->comm);
}

/* Each device decides from the same sums when to stop, so all must round alike. */
static PetscErrorCode check_devices_alike(site *at)
{
    PetscFunctionBegin;
    kryla_device_info own = {0}, first;
    keep(at, kryla_context_device(at->ctx, &own));
    first = own;
    PetscCallMPI(MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, at->comm));
    if (strcmp(own.platform, first.platform) != 0 || own.is_gpu != first.is_gpu)
        refuse(at, KRYLA_UNSUPPORTED,
               "it has %s, but rank 0 has %s; one solve needs one kind of device, so set "
               "-kryla_device, or use -pc_type kryla under a method of PETSc's",
               own.name, first.name);
    PetscFunctionReturn(0);
}

/* On one rank the solver gets the matrix itself, and so works as it does without PETSc. */
static void make_solver(linear_system *s)
{
    site *at = &s->site;
    char choice[2 * VALUE_SIZE];
    bool is_hosted = !*s->precond_name, solver_chooses = !is_hosted && !*s->M.kind;
    snprintf(choice, sizeof choice, "precond=%s", solver_chooses ? s->precond_name : "none");
    kryla_operator *shared = NULL, *on_host = NULL;
    if (is_hosted)
        on_host = operator_like(s->A, 0, hosted_apply, &s->on_host);
    if (at->ranks > 1) {
        int properties = is_hosted ? 0 : s->A->properties & s->M.properties;
        shared = split_operator(s->A, properties);
        keep(at,
             kryla_operator_set_team(shared, &(kryla_team){sum_across_ranks, at, s->A->all_rows}));
    }
    keep(at, kryla_solver_create_with(
                 at->ranks > 1 ? shared : s->A->interior, is_hosted ? on_host : s->M.op,
                 site_options_up_to(at, KRYLA_OF_SOLVER, choice).text, &s->solver));
    kryla_operator_destroy(shared);
    kryla_operator_destroy(on_host);
    kryla_vector_destroy(s->b);
    kryla_vector_destroy(s->x);
    s->b = s->x = NULL;
    keep(at, kryla_vector_create(at->ctx, s->A->type, s->A->rows, NULL, &s->b));
    keep(at, kryla_vector_create(at->ctx, s->A->type, s->A->rows, NULL, &s->x));
}

/* The value of `precond` that stands for `pc`, or "" if it must run on the host. */
static PetscErrorCode name_precond(linear_system *s, PC pc, const char **name)
{
    PetscFunctionBegin;
    PCType type;
    PCJacobiType variant = PC_JACOBI_DIAGONAL;
    PetscCall(PCGetType(pc, &type));
    *name = "";
    if (type && strcmp(type, PCJACOBI) == 0)
        PetscCall(PCJacobiGetType(pc, &variant));
    if (type && strcmp(type, TYPE_NAME) == 0) {
        pc_defer(pc);
        *name = site_option(&s->site, "precond");
    } else if (type && (strcmp(type, PCNONE) == 0 ||
                        (strcmp(type, PCJACOBI) == 0 && variant == PC_JACOBI_DIAGONAL))) {
        *name = type;
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode follow(linear_system *s, PC pc)
{
    PetscFunctionBegin;
    site *at = &s->site;
    Mat amat, pmat;
    PetscBool reuses;
    change of_A, of_M = UNCHANGED;
    PetscCall(PCGetOperators(pc, &amat, &pmat));
    PetscCall(PCGetReusePreconditioner(pc, &reuses));
    bool is_hosted = !*s->precond_name, keeps_M = reuses && s->A;
    PetscCall(split_compare(s->A, amat, &of_A));
    if (of_A && keeps_M && !s->B && !is_hosted) { /* the old values stay for the preconditioner */
        s->B = s->A;
        s->A = NULL;
        of_A = NEW_PATTERN;
    }
    bool has_B = !is_hosted && (s->B || pmat != amat);
    if (!keeps_M && has_B)
        PetscCall(split_compare(s->B, pmat, &of_M));
    else if (!keeps_M)
        of_M = of_A;
    if (!of_A && !of_M)
        PetscFunctionReturn(0);

    bool needs_M = !is_hosted && (at->ranks > 1 || has_B);
    if (needs_M || at->ranks > 1 || of_A == NEW_PATTERN) {
        kryla_solver_destroy(s->solver);
        s->solver = NULL;
    }
    if (of_M == NEW_PATTERN)
        PetscCall(precond_release(&s->M));
    PetscCall(split_follow(at, amat, of_A, &s->A));
    if (has_B)
        PetscCall(split_follow(at, pmat, of_M, &s->B));
    if (needs_M && (of_M || !*s->M.kind))
        PetscCall(precond_set_up(&s->M, s->precond_name, pmat, has_B ? s->B : s->A));
    if (is_hosted && of_A == NEW_PATTERN) {
        PetscCall(hosted_release(&s->on_host));
        PetscCall(hosted_init(&s->on_host, at, amat));
    }
    if (!s->solver)
        make_solver(s);
    PetscCall(agree(at));
    PetscFunctionReturn(0);
}

PetscErrorCode system_set_up(linear_system *s, PC pc)
{
    PetscFunctionBegin;
    const char *name;
    PetscCall(name_precond(s, pc, &name));
    if (strcmp(name, s->precond_name) != 0)
        PetscCall(system_release(s));
    PetscCall(PetscStrncpy(s->precond_name, name, sizeof s->precond_name));
    if (!s->A) {
        PetscCall(site_open(&s->site));
        PetscCall(agree(&s->site));
        PetscCall(check_devices_alike(&s->site));
        PetscCall(agree(&s->site));
    }
    PetscErrorCode code = follow(s, pc);
    s->on_host.pc = pc;
    if (code)
        PetscCall(system_release(s));
    PetscFunctionReturn(code);
}
