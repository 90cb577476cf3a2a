/* Loading the plug-in, its options, and its failures. */
#include "plugin.h"

/* PETSc derives this name from that of the file. */
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_kryla_petsc(void);

PetscErrorCode PetscDLLibraryRegister_kryla_petsc(void)
{
    PetscFunctionBegin;
    PetscCall(devices_share_out());
    PetscCall(KSPRegister(TYPE_NAME, ksp_create));
    PetscCall(PCRegister(TYPE_NAME, pc_create));
    PetscFunctionReturn(0);
}

PetscErrorCode site_init(site *s, PetscObject owner)
{
    PetscFunctionBegin;
    *s = (site){.owner = owner, .comm = PetscObjectComm(owner), .settings.coarse_rows = 500};
    PetscCallMPI(MPI_Comm_size(s->comm, &s->ranks));
    PetscFunctionReturn(0);
}

/* The others are PETSc's to set, or belong to the process. */
static bool is_per_object(const char *name)
{
    static const char *const others[] = {"tol",    "atol",    "maxit",   "guess",
                                         "device", "verbose", "profile", "interval"};
    for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH(others); i++)
        if (strcmp(name, others[i]) == 0)
            return false;
    return true;
}

PetscErrorCode site_read_options(site *s, option_items PetscOptionsObject, bool *changed)
{
    PetscFunctionBegin;
    settings before = s->settings;
    PetscOptionsHeadBegin(PetscOptionsObject, "Kryla options");
    for (int i = 0; i < MAX_OPTIONS && kryla_option(i); i++) {
        const kryla_option_info *row = kryla_option(i);
        if (!is_per_object(row->name))
            continue;
        char name[VALUE_SIZE], value[VALUE_SIZE];
        PetscBool given = PETSC_FALSE;
        PetscCall(PetscSNPrintf(name, sizeof name, "-kryla_%s", row->name));
        PetscCall(PetscOptionsString(name, row->help, row->values, site_option(s, row->name), value,
                                     sizeof value, &given));
        PetscCheck(!given || *value, s->comm, PETSC_ERR_ARG_WRONG, "%s needs a value: %s", name,
                   row->values);
        if (given)
            PetscCall(PetscStrncpy(s->settings.values[i], value, VALUE_SIZE));
    }
    PetscCall(PetscOptionsBoundedInt(
        "-kryla_coarse_rows", "most rows of a rank on the level that AMG hands to PETSc", NULL,
        s->settings.coarse_rows, &s->settings.coarse_rows, NULL, 0));
    PetscOptionsHeadEnd();
    *changed = memcmp(&before, &s->settings, sizeof before) != 0;
    kryla_error error;
    PetscCheck(!kryla_options_check(site_options_up_to(s, KRYLA_OF_CONTEXT, "").text, &error),
               s->comm, PETSC_ERR_ARG_WRONG, "Kryla: %s", error.message);
    PetscFunctionReturn(0);
}

const char *site_option(const site *s, const char *name)
{
    for (int i = 0; i < MAX_OPTIONS && kryla_option(i); i++)
        if (strcmp(kryla_option(i)->name, name) == 0)
            return *s->settings.values[i] ? s->settings.values[i] : kryla_option(i)->preset;
    return "";
}

option_string site_options_up_to(const site *s, kryla_option_scope scope, const char *more)
{
    option_string o = {""};
    for (int i = 0; i < MAX_OPTIONS && kryla_option(i); i++) {
        size_t used = strlen(o.text);
        if (*s->settings.values[i] && kryla_option(i)->scope <= scope)
            snprintf(o.text + used, sizeof o.text - used, "%s=%s ", kryla_option(i)->name,
                     s->settings.values[i]);
    }
    PetscStrlcat(o.text, more, sizeof o.text);
    return o;
}

option_string site_options(const site *s, const char *more)
{
    return site_options_up_to(s, KRYLA_OF_MATRIX, more);
}

void refuse(site *s, kryla_status status, const char *format, ...)
{
    if (s->failure.status)
        return;
    s->failure.status = status;
    va_list values;
    va_start(values, format);
    vsnprintf(s->failure.message, sizeof s->failure.message, format, values);
    va_end(values);
}

bool keep(site *s, kryla_status status)
{
    if (status)
        refuse(s, status, "%s", kryla_last_error(s->ctx));
    return !s->failure.status;
}

static PetscErrorCode code_of(kryla_status status)
{
    switch (status) {
    case KRYLA_ZERO_PIVOT:
        return PETSC_ERR_MAT_LU_ZRPVT;
    case KRYLA_NO_MEMORY:
        return PETSC_ERR_MEM;
    case KRYLA_NOT_FINITE:
        return PETSC_ERR_FP;
    case KRYLA_UNSUPPORTED:
        return PETSC_ERR_SUP;
    default:
        return PETSC_ERR_LIB;
    }
}

PetscErrorCode agree(site *s)
{
    PetscFunctionBegin;
    kryla_error failure = s->failure;
    s->failure.status = KRYLA_OK;
    PetscMPIInt rank, first;
    PetscCallMPI(MPI_Comm_rank(s->comm, &rank));
    /* The lowest rank that knows a cause speaks for all. */
    PetscMPIInt claim = !failure.status                       ? 2 * s->ranks
                        : failure.status == KRYLA_TEAM_FAILED ? s->ranks + rank
                                                              : rank;
    PetscCallMPI(MPI_Allreduce(&claim, &first, 1, MPI_INT, MPI_MIN, s->comm));
    if (first == 2 * s->ranks)
        PetscFunctionReturn(0);
    PetscCallMPI(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first % s->ranks, s->comm));
    SETERRQ(s->comm, code_of(failure.status), "Kryla on rank %d: %s", first % s->ranks,
            failure.message);
}
