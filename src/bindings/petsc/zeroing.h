/* Without a guess, KSPSolve() first zeroes x on the host, which can add a quarter to a short solve
 * on a GPU. These calls spare that pass. In return, the KSP must set x on every path. */
#ifndef PETSC_ZEROING_H
#define PETSC_ZEROING_H

#include "plugin.h"

/* Before version 3.22, an empty vector stands in for x from the pre-solve hook to the solve. */
typedef struct zeroing {
    Vec stand_in, x;
    PetscErrorCode (*callers_hook)(KSP, Vec, Vec, void *);
    void *callers_context;
} zeroing;

/* When the KSP gets its type, and when it loses it. */
void zeroing_take_over(KSP ksp, zeroing *z);
PetscErrorCode zeroing_hand_back(KSP ksp, zeroing *z);

/* Call this before using `vec_sol`. */
PetscErrorCode zeroing_restore_x(KSP ksp, zeroing *z);

#endif
