#include "zeroing.h"
#include <petsc/private/kspimpl.h>
#include <petsc/private/pcimpl.h>

/* After an error between the hook and the solve, the KSP may have got another x. */
PetscErrorCode zeroing_restore_x(KSP ksp, zeroing *z)
{
    PetscFunctionBegin;
    if (z->x && ksp->vec_sol == z->stand_in) {
        ksp->vec_sol = z->x;
        z->x = z->stand_in;
    }
    PetscCall(VecDestroy(&z->x));
    PetscFunctionReturn(0);
}

#if PETSC_VERSION_GE(3, 22, 0)
void zeroing_take_over(KSP ksp, zeroing *z)
{
    (void)z;
    ksp->guess_not_read = PETSC_TRUE;
}

PetscErrorCode zeroing_hand_back(KSP ksp, zeroing *z)
{
    (void)z;
    ksp->guess_not_read = PETSC_FALSE;
    return 0;
}
#else
/* Whether zeroing is all that KSPSolve() does to x before the solve. */
static bool only_zeroes(KSP ksp)
{
    return ksp->vec_sol && ksp->guess_zero && !ksp->guess && !ksp->guess_knoll && !ksp->dmActive &&
           ksp->pc && !ksp->pc->presolve && !ksp->pc->ops->presolve;
}

static PetscErrorCode before_solve(KSP ksp, Vec b, Vec x, void *context)
{
    zeroing *z = context;
    (void)x; /* it may be the stand-in */
    PetscFunctionBegin;
    PetscCall(zeroing_restore_x(ksp, z));
    if (z->callers_hook)
        PetscCall(z->callers_hook(ksp, b, ksp->vec_sol, z->callers_context));
    if (ksp->presolve != before_solve || !only_zeroes(ksp))
        PetscFunctionReturn(0);
    PetscCall(KSPSetUp(ksp)); /* so that its errors find x in place */
    if (!z->stand_in)
        PetscCall(VecCreateSeq(PETSC_COMM_SELF, 0, &z->stand_in));
    PetscCall(PetscObjectReference((PetscObject)z->stand_in));
    z->x = ksp->vec_sol;
    ksp->vec_sol = z->stand_in;
    PetscFunctionReturn(0);
}

/* A hook that the caller sets later replaces this one, and PETSc then zeroes x as usual. */
void zeroing_take_over(KSP ksp, zeroing *z)
{
    *z = (zeroing){.callers_hook = ksp->presolve, .callers_context = ksp->prectx};
    ksp->presolve = before_solve;
    ksp->prectx = z;
}

PetscErrorCode zeroing_hand_back(KSP ksp, zeroing *z)
{
    PetscFunctionBegin;
    if (ksp->presolve == before_solve)
        PetscCall(KSPSetPreSolve(ksp, z->callers_hook, z->callers_context));
    PetscCall(zeroing_restore_x(ksp, z));
    PetscCall(VecDestroy(&z->stand_in));
    PetscFunctionReturn(0);
}
#endif
