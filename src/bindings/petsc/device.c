/* The one context of a process. The ranks on a node take its devices in turn. */
#include "plugin.h"

enum { MAX_DEVICES = 64 };

static kryla_context *process_context;
static PetscMPIInt rank_on_node;

PetscErrorCode devices_share_out(void)
{
    PetscFunctionBegin;
    MPI_Comm node;
    PetscCallMPI(
        MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    PetscCallMPI(MPI_Comm_rank(node, &rank_on_node));
    PetscCallMPI(MPI_Comm_free(&node));
    PetscFunctionReturn(0);
}

static PetscErrorCode close_context(void)
{
    kryla_context_destroy(process_context);
    process_context = NULL;
    return 0;
}

static bool is_index(const char *wanted)
{
    const char *from_environment = getenv("KRYLA_DEVICE");
    if (strcmp(wanted, "auto") == 0 && from_environment)
        wanted = from_environment;
    return *wanted && strlen(wanted) <= 2 && strspn(wanted, "0123456789") == strlen(wanted);
}

/* This rank's turn among the devices like the one that `options` select; -1 if it is no other. */
static int take_turn(const char *options)
{
    kryla_device_info devices[MAX_DEVICES];
    const kryla_device_info *model = NULL;
    int count = 0, alike[MAX_DEVICES], found = 0;
    kryla_devices(options, devices, MAX_DEVICES, &count, NULL);
    count = PetscMin(count, MAX_DEVICES);
    for (int i = 0; i < count; i++)
        model = devices[i].is_default ? &devices[i] : model;
    for (int i = 0; model && i < count; i++)
        if (strcmp(devices[i].name, model->name) == 0 &&
            strcmp(devices[i].platform, model->platform) == 0)
            alike[found++] = devices[i].index;
    return found && alike[rank_on_node % found] != model->index ? alike[rank_on_node % found] : -1;
}

static PetscErrorCode open_context(site *s)
{
    PetscFunctionBegin;
    char wanted[VALUE_SIZE] = "auto", options[4 * VALUE_SIZE];
    PetscInt verbose = 0;
    PetscCall(PetscOptionsGetString(NULL, NULL, "-kryla_device", wanted, sizeof wanted, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-kryla_verbose", &verbose, NULL));
    snprintf(options, sizeof options, "verbose=%d device=\"%s\"", (int)verbose, wanted);
    int turn = is_index(wanted) ? -1 : take_turn(options);
    if (turn >= 0)
        snprintf(options, sizeof options, "verbose=%d device=%d", (int)verbose, turn);
    kryla_status status = kryla_context_create(options, &s->ctx);
    if (status) {
        keep(s, status);
        kryla_context_destroy(s->ctx);
    } else {
        process_context = s->ctx;
        PetscCall(PetscRegisterFinalize(close_context));
        if (*kryla_context_notice(s->ctx) && rank_on_node == 0)
            PetscCall(PetscFPrintf(PETSC_COMM_SELF, PETSC_STDERR, "kryla: %s\n",
                                   kryla_context_notice(s->ctx)));
    }
    PetscFunctionReturn(0);
}

PetscErrorCode site_open(site *s)
{
    PetscFunctionBegin;
    if (!process_context)
        PetscCall(open_context(s));
    s->ctx = process_context;
    PetscFunctionReturn(0);
}

PetscErrorCode site_view(site *s, PetscViewer viewer)
{
    PetscFunctionBegin;
    option_string given = site_options_up_to(s, KRYLA_OF_CONTEXT, "");
    PetscCall(PetscViewerASCIIPrintf(viewer, "  Kryla %s, options: %s\n", kryla_version(),
                                     *given.text ? given.text : "the defaults"));
    PetscMPIInt rank;
    PetscCallMPI(MPI_Comm_rank(s->comm, &rank));
    kryla_device_info device;
    kryla_statistics counts;
    PetscCall(PetscViewerASCIIPushSynchronized(viewer));
    if (!kryla_context_device(s->ctx, &device) && !kryla_context_statistics(s->ctx, &counts))
        PetscCall(PetscViewerASCIISynchronizedPrintf(
            viewer, "  [%d] device %d (%s), peak memory %" PetscInt64_FMT " bytes\n", rank,
            device.index, device.name, (PetscInt64)counts.memory_peak));
    PetscCall(PetscViewerFlush(viewer));
    PetscCall(PetscViewerASCIIPopSynchronized(viewer));
    PetscFunctionReturn(0);
}
