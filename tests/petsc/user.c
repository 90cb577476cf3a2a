/* An ordinary PETSc program, which knows nothing of Kryla. It solves diffusion on an n^3 grid once
 * for each options prefix in -cases, and compares with the solution of PETSc's own GMRES. */
#include <petsc/private/petscimpl.h>
#include <petscksp.h>
#include <stdbool.h>

typedef struct problem {
    const char *prefix;
    PetscInt n, block, empty_rank, zero_row, solves, stop_at;
    PetscInt tries;        /* with a new KSP each, until one reaches its limit of iterations */
    PetscReal wind;        /* makes it nonsymmetric */
    PetscScalar shift;     /* an imaginary one makes it complex symmetric */
    PetscScalar link;      /* a phase makes it Hermitian */
    PetscBool boxes;       /* eight ranks get cubes, not slabs */
    PetscBool neumann;     /* it is singular */
    PetscBool grows;       /* each solve has a new pattern */
    PetscBool other_pmat;  /* the preconditioner is made of another matrix */
    PetscBool skips_gmres; /* for large sizes */
    PetscBool in_place;    /* b and x are one vector */
    PetscBool early_hook, late_hook; /* a pre-solve hook, set before or after the type */
    PetscBool ends_with_cg;          /* the last solve is by PETSc's own */
} problem;

static PetscErrorCode read_problem(const char *prefix, problem *p)
{
    PetscFunctionBeginUser;
    *p = (problem){.prefix = prefix,
                   .n = 8,
                   .block = 1,
                   .empty_rank = -1,
                   .zero_row = -1,
                   .solves = 1,
                   .tries = 1,
                   .link = 1};
    PetscCall(PetscOptionsGetInt(NULL, prefix, "-n", &p->n, NULL));
    PetscCall(PetscOptionsGetInt(NULL, prefix, "-block", &p->block, NULL));
    PetscCall(PetscOptionsGetInt(NULL, prefix, "-empty_rank", &p->empty_rank, NULL));
    PetscCall(PetscOptionsGetInt(NULL, prefix, "-zero_row", &p->zero_row, NULL));
    PetscCall(PetscOptionsGetInt(NULL, prefix, "-solves", &p->solves, NULL));
    PetscCall(PetscOptionsGetInt(NULL, prefix, "-tries", &p->tries, NULL));
    PetscCall(PetscOptionsGetInt(NULL, prefix, "-stop_at", &p->stop_at, NULL));
    PetscCall(PetscOptionsGetReal(NULL, prefix, "-wind", &p->wind, NULL));
    PetscCall(PetscOptionsGetScalar(NULL, prefix, "-shift", &p->shift, NULL));
    PetscCall(PetscOptionsGetScalar(NULL, prefix, "-link", &p->link, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-boxes", &p->boxes, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-neumann", &p->neumann, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-grows", &p->grows, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-other_pmat", &p->other_pmat, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-skips_gmres", &p->skips_gmres, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-in_place", &p->in_place, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-early_hook", &p->early_hook, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-late_hook", &p->late_hook, NULL));
    PetscCall(PetscOptionsGetBool(NULL, prefix, "-ends_with_cg", &p->ends_with_cg, NULL));
    PetscFunctionReturn(0);
}

static PetscInt cell_at(const problem *p, const PetscInt at[3])
{
    PetscInt side = p->boxes ? p->n / 2 : p->n, box = 0, within = 0;
    for (int d = 2; d >= 0; d--) {
        box = 2 * box + at[d] / side;
        within = side * within + at[d] % side;
    }
    return box * side * side * side + within;
}

/* `value` times a block that is definite, with ones on its diagonal. Wind skews it. */
static PetscErrorCode add_block(const problem *p, Mat A, PetscInt i, PetscInt j, PetscScalar value)
{
    PetscFunctionBeginUser;
    for (PetscInt r = 0; r < p->block; r++) {
        for (PetscInt c = 0; c < p->block; c++) {
            PetscInt row = i * p->block + r, col = j * p->block + c;
            PetscReal factor = r == c ? row != p->zero_row : r < c ? 0.2 : 0.2 - p->wind / 4;
            PetscCall(MatSetValue(A, row, col, factor * value, ADD_VALUES));
        }
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode assemble(const problem *p, PetscInt round, Mat A)
{
    PetscInt first, end, cells = p->n * p->n * p->n;
    PetscFunctionBeginUser;
    PetscCall(MatGetOwnershipRange(A, &first, &end));
    PetscCall(MatZeroEntries(A));
    for (PetscInt k = 0; k < cells; k++) {
        PetscInt at[3] = {k % p->n, k / p->n % p->n, k / p->n / p->n}, i = cell_at(p, at);
        if (i * p->block < first || i * p->block >= end)
            continue;
        PetscScalar diagonal = p->shift + round * (1 + i % 3);
        for (int side = 0; side < 6; side++) {
            PetscInt there[3] = {at[0], at[1], at[2]}, step = side % 2 ? 1 : -1;
            there[side / 2] += step;
            bool is_inside = there[side / 2] >= 0 && there[side / 2] < p->n;
            PetscScalar link = (step > 0 ? p->link : PetscConj(p->link)) - step * p->wind;
            diagonal += (is_inside || !p->neumann) * (round + 1);
            if (is_inside)
                PetscCall(add_block(p, A, i, cell_at(p, there), -link * (round + 1)));
        }
        PetscCall(add_block(p, A, i, i, diagonal));
        if (p->grows && round)
            PetscCall(add_block(p, A, i, cells - 1 - i, -0.5));
    }
    PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
    PetscFunctionReturn(0);
}

static PetscErrorCode create_matrix(const problem *p, Mat *A)
{
    PetscMPIInt rank, ranks;
    PetscFunctionBeginUser;
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
    bool has_empty = p->empty_rank >= 0 && p->empty_rank < ranks && ranks > 1;
    PetscInt cells = p->n * p->n * p->n, owners = ranks - has_empty;
    PetscInt place = rank - (has_empty && rank > p->empty_rank);
    PetscInt own = has_empty && rank == p->empty_rank ? 0 : (cells + place) / owners;
    PetscCall(MatCreate(PETSC_COMM_WORLD, A));
    PetscCall(MatSetOptionsPrefix(*A, p->prefix));
    PetscCall(MatSetSizes(*A, own * p->block, own * p->block, PETSC_DECIDE, PETSC_DECIDE));
    PetscCall(MatSetBlockSize(*A, p->block));
    PetscCall(MatSetFromOptions(*A));
    PetscInt *lengths;
    PetscCall(PetscMalloc1(own + 1, &lengths));
    for (PetscInt i = 0; i < own; i++)
        lengths[i] = 7;
    PetscCall(MatXAIJSetPreallocation(*A, p->block, lengths, lengths, lengths, lengths));
    PetscCall(PetscFree(lengths));
    PetscCall(MatSetUp(*A));
    PetscCall(MatSetOption(*A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscCall(assemble(p, 0, *A));
    if (p->neumann) {
        MatNullSpace constants;
        PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
        PetscCall(MatSetNullSpace(*A, constants));
        PetscCall(MatNullSpaceDestroy(&constants));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode fill_right_side(const problem *p, Vec b)
{
    PetscInt first, end;
    PetscScalar *values, sum;
    PetscFunctionBeginUser;
    PetscCall(VecGetOwnershipRange(b, &first, &end));
    PetscCall(VecGetArray(b, &values));
    for (PetscInt i = first; i < end; i++)
        values[i - first] = 1 + PetscSinReal((PetscReal)i * (PetscReal)i) * (p->link + p->shift);
    PetscCall(VecRestoreArray(b, &values));
    PetscCall(VecSum(b, &sum));
    if (p->neumann)
        PetscCall(VecShift(b, -sum / (PetscReal)(p->n * p->n * p->n)));
    PetscFunctionReturn(0);
}

static PetscErrorCode compare_with_gmres(Mat A, Vec b, Vec x, PetscReal *difference)
{
    KSP ksp;
    PC pc;
    Vec own;
    PetscReal size;
    PetscFunctionBeginUser;
    PetscCall(VecDuplicate(x, &own));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
    PetscCall(KSPSetTolerances(ksp, 1e-12, 0, PETSC_DEFAULT, 2000));
    PetscCall(KSPSolve(ksp, b, own));
    PetscCall(VecNorm(own, NORM_2, &size));
    PetscCall(VecAXPY(own, -1, x));
    PetscCall(VecNorm(own, NORM_2, difference));
    *difference /= size;
    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&own));
    PetscFunctionReturn(0);
}

static PetscErrorCode report(const problem *p, KSP ksp, Mat A, Vec b, Vec x)
{
    KSPConvergedReason reason;
    PetscInt iterations;
    PetscReal claimed, residual, size, difference = 0;
    Vec r;
    PetscFunctionBeginUser;
    PetscCall(KSPGetConvergedReason(ksp, &reason));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(KSPGetResidualNorm(ksp, &claimed));
    PetscCall(VecDuplicate(b, &r));
    PetscCall(MatResidual(A, b, x, r));
    PetscCall(VecNorm(r, NORM_2, &residual));
    PetscCall(VecNorm(b, NORM_2, &size));
    PetscCall(VecDestroy(&r));
    if (reason > 0 && !p->skips_gmres)
        PetscCall(compare_with_gmres(A, b, x, &difference));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "result %s %" PetscInt_FMT " %e %e %e\n",
                          KSPConvergedReasons[reason], iterations, (double)(residual / size),
                          (double)(claimed / size), (double)difference));
    PetscFunctionReturn(0);
}

static PetscErrorCode stop_early(KSP ksp, PetscInt iteration, PetscReal norm,
                                 KSPConvergedReason *reason, void *p)
{
    (void)ksp;
    (void)norm;
    *reason = iteration == ((problem *)p)->stop_at ? KSP_CONVERGED_ITS : KSP_CONVERGED_ITERATING;
    return 0;
}

static PetscErrorCode announce(KSP ksp, Vec b, Vec x, void *text)
{
    PetscInt rows;
    (void)ksp;
    (void)b;
    PetscFunctionBeginUser;
    PetscCall(VecGetSize(x, &rows));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s %" PetscInt_FMT "\n", (char *)text, rows));
    PetscFunctionReturn(0);
}

/* Without a guess, no result may depend on what x holds. */
static PetscErrorCode spoil(const problem *p, KSP ksp, Vec b, Vec x)
{
    PetscBool has_guess;
    PetscFunctionBeginUser;
    PetscCall(KSPGetInitialGuessNonzero(ksp, &has_guess));
    if (p->in_place)
        PetscCall(VecCopy(b, x));
    else if (!has_guess)
        PetscCall(VecSet(x, 1e30));
    PetscFunctionReturn(0);
}

static PetscErrorCode describe_solution(KSP ksp, PetscObjectState before)
{
    Vec x;
    PetscReal norm;
    PetscFunctionBeginUser;
    PetscCall(KSPGetSolution(ksp, &x));
    PetscCall(VecNorm(x, NORM_INFINITY, &norm));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "x is %s after %d writes\n", norm == 0 ? "zero" : "set",
                          (int)(((PetscObject)x)->state - before)));
    PetscFunctionReturn(0);
}

/* After an error every rank says what it was told, which it can do only if all were told. */
static PetscErrorCode solve(const problem *p, KSP ksp, Mat A, Vec b, Vec x)
{
    char *message;
    PetscFunctionBeginUser;
    PetscCall(spoil(p, ksp, b, x));
    PetscObjectState before = ((PetscObject)x)->state;
    PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
    PetscErrorCode code = KSPSolve(ksp, p->in_place ? x : b, x);
    PetscCall(PetscPopErrorHandler());
    PetscCall(describe_solution(ksp, before));
    if (!code)
        PetscFunctionReturn(report(p, ksp, A, b, x));
    PetscCall(PetscErrorMessage(code, NULL, &message));
    PetscCall(PetscSynchronizedPrintf(PETSC_COMM_WORLD, "error %d %s\n", code, message));
    PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDOUT));
    PetscFunctionReturn(0);
}

static PetscErrorCode run_case(problem *p)
{
    Mat A, P = NULL;
    Vec b, x;
    PetscFunctionBeginUser;
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "case %s\n", p->prefix));
    PetscCall(create_matrix(p, &A));
    if (p->other_pmat) {
        PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &P));
        PetscCall(MatShift(P, 0.1));
    }
    PetscCall(MatCreateVecs(A, &x, &b));
    PetscCall(fill_right_side(p, b));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    for (PetscInt attempt = 0; attempt < p->tries && reason != KSP_DIVERGED_ITS; attempt++) {
        KSP ksp;
        PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
        PetscCall(KSPSetOptionsPrefix(ksp, p->prefix));
        PetscCall(KSPSetOperators(ksp, A, P ? P : A));
        PetscCall(KSPSetTolerances(ksp, 1e-8, PETSC_DEFAULT, PETSC_DEFAULT, 500));
        if (p->stop_at)
            PetscCall(KSPSetConvergenceTest(ksp, stop_early, p, NULL));
        if (p->early_hook)
            PetscCall(KSPSetPreSolve(ksp, announce, "early hook"));
        PetscCall(KSPSetFromOptions(ksp));
        if (p->late_hook)
            PetscCall(KSPSetPreSolve(ksp, announce, "late hook"));
        for (PetscInt round = 0; round < p->solves; round++) {
            if (round)
                PetscCall(assemble(p, round, A));
            if (p->ends_with_cg && round == p->solves - 1)
                PetscCall(KSPSetType(ksp, KSPCG));
            PetscCall(solve(p, ksp, A, b, x));
        }
        PetscCall(KSPGetConvergedReason(ksp, &reason));
        PetscCall(KSPDestroy(&ksp));
    }
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&x));
    PetscCall(MatDestroy(&A));
    PetscCall(MatDestroy(&P));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    char *cases[64];
    PetscInt count = PETSC_STATIC_ARRAY_LENGTH(cases);
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(
        PetscPrintf(PETSC_COMM_WORLD, "%s\n", PetscDefined(USE_COMPLEX) ? "complex" : "real"));
    PetscCall(PetscOptionsGetStringArray(NULL, NULL, "-cases", cases, &count, NULL));
    for (PetscInt k = 0; k < count; k++) {
        problem p;
        PetscCall(read_problem(cases[k], &p));
        PetscCall(run_case(&p));
        PetscCall(PetscFree(cases[k]));
    }
    PetscCall(PetscFinalize());
    return 0;
}
