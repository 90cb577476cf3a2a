/* A PETSc matrix on the devices. Each rank has the square block of its own rows and columns, and a
 * short matrix for the rows that reach into other ranks. */
#ifndef PETSC_SPLIT_H
#define PETSC_SPLIT_H

#include "blocks.h"
#include <petscsf.h>

typedef enum change { UNCHANGED, NEW_VALUES, NEW_PATTERN } change;

typedef struct split {
    site *site;
    PetscObjectId id; /* these three tell what was copied */
    PetscObjectState values_state, pattern_state;
    PetscInt rows, all_rows;
    kryla_type type;
    int properties; /* of the whole matrix */
    kryla_matrix *interior;

    /* Only on several ranks. */
    PetscSF halo; /* from the entries that are sent to the ghosts */
    PetscInt sent_count;
    kryla_matrix *boundary;
    int32_t *sent_rows, *boundary_rows;
    kryla_operator *whole; /* for products outside a solver */
} split;

/* Collective. How `mat` differs from `s`, which may be NULL. */
PetscErrorCode split_compare(const split *s, Mat mat, change *found);

/* Collective. Follows that change; a new pattern replaces `*s`. */
PetscErrorCode split_follow(site *at, Mat mat, change found, split **s);

PetscErrorCode split_destroy(split **s);

/* A new operator for this rank's rows, which must not outlive `s`; NULL after a failure. */
kryla_operator *split_operator(split *s, int properties);

/* Hands the near-null space of `mat`, if it has one, to a matrix of this rank's rows. */
PetscErrorCode copy_near_null(site *at, Mat mat, kryla_matrix *to);

/* Passes on the status of a Kryla call, in a function that Kryla calls. */
#define TRY(call)                      \
    do {                               \
        kryla_status status_ = (call); \
        if (status_)                   \
            return status_;            \
    } while (0)

#endif
