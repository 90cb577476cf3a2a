/* What the parts of the plug-in share: the device, options, and failing on all ranks at once.
 *
 * Calls to Kryla are local to a rank and pass over NULL handles, so they run straight through with
 * keep(). agree() then turns the first failure of any rank into a PETSc error on all. */
#ifndef PETSC_PLUGIN_H
#define PETSC_PLUGIN_H

#include <kryla/kryla.h>
#include <petscksp.h>
#include <stdbool.h>

#define TYPE_NAME "kryla"

#if defined(PETSC_USE_REAL_DOUBLE)
#define HOST_TYPE (PetscDefined(USE_COMPLEX) ? KRYLA_C128 : KRYLA_F64)
#elif defined(PETSC_USE_REAL_SINGLE)
#define HOST_TYPE (PetscDefined(USE_COMPLEX) ? KRYLA_C64 : KRYLA_F32)
#else
#error "Kryla needs a PETSc in single or double precision"
#endif
#define INDEX_TYPE (sizeof(PetscInt) == 8 ? KRYLA_INT64 : KRYLA_INT32)

#if PETSC_VERSION_GE(3, 23, 0)
typedef PetscOptionItems option_items;
#else
typedef PetscOptionItems *option_items;
#endif

enum { MAX_OPTIONS = 64, VALUE_SIZE = 64, OPTIONS_SIZE = 4096 };

/* The -kryla_ options of one KSP or PC. */
typedef struct settings {
    char values[MAX_OPTIONS][VALUE_SIZE]; /* by row of Kryla's table; empty if not given */
    PetscInt coarse_rows;
} settings;

/* What this rank has sent. */
typedef struct traffic {
    PetscInt64 sums, sum_bytes, halos, halo_bytes, coarse_solves;
} traffic;

/* Where a KSP or PC does its work. */
typedef struct site {
    PetscObject owner;
    MPI_Comm comm;
    PetscMPIInt ranks;
    kryla_context *ctx; /* the process's */
    settings settings;
    kryla_error failure;
    traffic traffic;
} site;

typedef struct option_string {
    char text[OPTIONS_SIZE];
} option_string;

PetscErrorCode site_init(site *s, PetscObject owner);
PetscErrorCode site_read_options(site *s, option_items PetscOptionsObject, bool *changed);

/* Opens the device at first need; a failure waits for agree(). */
PetscErrorCode site_open(site *s);

/* Collective. */
PetscErrorCode site_view(site *s, PetscViewer viewer);

/* The value that was given, or else the default. */
const char *site_option(const site *s, const char *name);

/* The options that were given, then `more`, which overrides them. */
option_string site_options_up_to(const site *s, kryla_option_scope scope, const char *more);

/* Those of a matrix and its solvers. */
option_string site_options(const site *s, const char *more);

/* Remembers the first failure. True if there has been none. */
bool keep(site *s, kryla_status status);

void refuse(site *s, kryla_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Collective. Clears the failure that it reports. */
PetscErrorCode agree(site *s);

/* Collective on PETSC_COMM_WORLD. */
PetscErrorCode devices_share_out(void);

PetscErrorCode ksp_create(KSP ksp);
PetscErrorCode pc_create(PC pc);

/* A KSP of ours sets up the preconditioner itself, so the PC waits until it is applied. */
void pc_defer(PC pc);

#endif
