/* kryla check: the table of cases, and the report. */
#include "check.h"
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>

typedef struct check_case {
    const char *name;
    check_function *run;
    const char *model, *options;
} check_case;

/* Every format, solver and preconditioner of the option table has a case; a test sees to that. */
static const check_case cases[] = {
    {"vector/real", check_real_vectors, NULL, ""},
    {"vector/complex", check_complex_vectors, NULL, ""},
    {"format/csr", check_product, "shuffled7:6", "format=csr"},
    {"format/sell", check_product, "shuffled7:6", "format=sell"},
    {"format/dia", check_product, "poisson7:8", "format=dia"},
    {"format/bsr", check_product, "block7:4", "format=bsr"},
    {"product/complex", check_product, "spline5:11", ""},
    {"product/columns", check_block_product, "shuffled7:6", "format=sell"},
    {"product/sparse", check_sparse_product, "shuffled7:4", "format=csr"},
    {"solver/cg", check_solve, "rough7:4", "solver=cg precond=jacobi maxit=24"},
    {"solver/cocg", check_solve, "spline5:11", "solver=cocg precond=jacobi maxit=10"},
    {"solver/minres", check_solve, "rough7:4", "solver=minres precond=jacobi maxit=24"},
    {"solver/bicgstab", check_solve, "rough7:4", "solver=bicgstab precond=jacobi maxit=14"},
    {"solver/gmres", check_solve, "rough7:4", "solver=gmres precond=jacobi maxit=24"},
    {"precond/none", check_solve, "poisson7:4", "solver=cg precond=none maxit=20"},
    {"precond/jacobi", check_solve, "block7:3", "solver=cg precond=jacobi maxit=16"},
    {"precond/scale", check_solve, "rough7:4", "solver=cg precond=scale maxit=32"},
    {"precond/ic0", check_solve, "rough7:4", "solver=cg precond=ic0 ordering=natural maxit=9"},
    {"precond/ilu0", check_solve, "block7:3", "solver=cg precond=ilu0 maxit=10"},
    {"precond/dilu", check_solve, "rough7:4", "solver=cg precond=dilu ordering=color maxit=11"},
    {"precond/amg", check_solve, "poisson5:13", "solver=cg precond=amg maxit=14"},
    {"precond/amg-classical", check_solve, "poisson5:13",
     "solver=cg precond=amg coarsening=classical maxit=14"},
    {"precond/cpr", check_solve, "block7:3", "solver=bicgstab precond=cpr pressure=0 maxit=8"},
    {"precond/lu", check_solve, "rough7:4", "solver=gmres precond=lu maxit=4"},
    /* These fill a GPU, where races show, and reach the kernels and transfers of long vectors. */
    {"large/stencil", check_solve, "poisson7:66", "solver=cg precond=jacobi maxit=300"},
    {"large/factors", check_solve, "poisson7:66",
     "solver=cg precond=ic0 ordering=natural maxit=90"},
    {"large/multigrid", check_solve, "shuffled7:66", "solver=cg precond=amg maxit=25"},
    {"dense/real", check_real_dense, NULL, ""},
    {"dense/complex", check_complex_dense, NULL, ""},
    {"dense/kronecker", check_kronecker, "poisson5:9", "solver=gmres maxit=3"},
    {"dense/eigenvalue", check_eigenvalue, "poisson5:6", ""},
    {"atomic/scattering", check_scattering, NULL, ""},
};

static bool is_chosen(const check_case *c, const invocation *call)
{
    bool chosen = !call->operand_count;
    for (char **filter = call->operands; *filter; filter++)
        chosen |= strstr(c->name, *filter) != NULL;
    return chosen;
}

static kryla_status run_trial(const check_case *c, trial *t)
{
    kryla_status status = KRYLA_OK;
    if (c->model) {
        char options[OPTIONS_SIZE] = "";
        append(options, sizeof options, "%s %s", c->options, t->single ? "precision=single" : "");
        kryla_error error;
        kryla_sparse_read(c->model, &t->host, &error);
        check_error(&error);
        status = kryla_matrix_from_sparse(t->ctx, &t->host, options, &t->A);
    }
    TRY(c->run(t));
    kryla_matrix_destroy(t->A);
    kryla_sparse_free(&t->host);
    return status;
}

/* Adds the outcome to `results` and returns whether the device is at fault. */
static bool run_case(const check_case *c, trial t, bool prints, json_t *results)
{
    progress("checking %s", c->name);
    t.options = c->options;
    t.error = NAN;
    t.tolerance = t.single ? 3e-5 : 1e-12;
    double start = now();
    kryla_status status = run_trial(c, &t);
    bool skipped = status == KRYLA_UNSUPPORTED || (status == KRYLA_NO_FP64 && t.single);
    bool passed = !status && t.error <= t.tolerance;
    const char *outcome = skipped ? "skipped" : passed ? "ok" : "FAILED";
    const char *message = status ? kryla_last_error(t.ctx) : passed ? "" : "the result is wrong";
    json_array_append_new(results,
                          json_pack("{ss ss so sI so}", "name", c->name, "outcome", outcome,
                                    "error", json_figure(t.error), "iterations",
                                    (json_int_t)t.iterations, "message", json_text(message)));
    progress_clear();
    if (prints) {
        printf("%-22s %-7s %8.1e %10lld %9s%s%s\n", c->name, outcome, t.error,
               (long long)t.iterations, seconds_phrase(now() - start).text, *message ? "  " : "",
               message);
        fflush(stdout); /* a driver may crash in the next case */
    }
    return !passed && !skipped;
}

static json_t *describe_setting(kryla_context *ctx, const kryla_device_info *d, bool single)
{
    struct utsname host = {0};
    uname(&host);
    char system[512] = "";
    append(system, sizeof system, "%s %s %s", host.sysname, host.release, host.machine);
    return json_pack("{ss so so so so so ss ss}", "kryla", kryla_version(), "system",
                     json_text(system), "device", json_text(d->name), "vendor",
                     json_text(d->vendor), "platform", json_text(d->platform), "driver",
                     json_text(d->driver), "traits", kryla_context_traits(ctx), "precision",
                     single ? "single" : "double");
}

static void print_heading(json_t *setting)
{
    for (void *at = json_object_iter(setting); at; at = json_object_iter_next(setting, at))
        printf("%-10s %s\n", json_object_iter_key(at),
               json_string_value(json_object_iter_value(at)));
    printf("\n%-22s %-7s %8s %10s %9s\n", "case", "outcome", "error", "iterations", "time");
}

static int run_check(const invocation *call)
{
    int chosen = 0, failures = 0;
    for (size_t i = 0; i < COUNT(cases); i++)
        chosen += is_chosen(&cases[i], call);
    if (!chosen)
        fail(EXIT_USAGE,
             "no case matches '%s'; try vector, format, solver, precond, large or dense",
             call->operands[0]);
    kryla_device_info device;
    trial t = {.ctx = open_context(call->options, &device)};
    const char *precision = flag_value(call, "precision");
    t.single = !device.has_fp64 || (precision && strcasecmp(precision, "single") == 0);
    json_t *report = describe_setting(t.ctx, &device, t.single), *results = json_array();
    if (!call->json)
        print_heading(report);
    for (size_t i = 0; i < COUNT(cases); i++)
        if (is_chosen(&cases[i], call))
            failures += run_case(&cases[i], t, !call->json, results);
    json_object_set_new(report, "results", results);
    json_object_set_new(report, "passed", json_boolean(!failures));
    if (call->json)
        print_json(json_incref(report));
    else if (failures)
        printf("\n%d of %d cases failed. Please report all of the above.\n", failures, chosen);
    else
        puts("\nNo case failed.");
    json_decref(report);
    kryla_context_destroy(t.ctx);
    return failures ? EXIT_RESOURCE : EXIT_SUCCESS;
}

const command check_command = {
    .name = "check",
    .operands = "[FILTER ...]",
    .summary = "Tests the device and prints a report for a bug tracker",
    .details = "Each case is a computation that the host verifies. A FILTER is a part of a\n"
               "case's name, such as precond or amg. Cases run in double precision unless the\n"
               "device has none or --precision is single.\n",
    .most_operands = INT_MAX,
    .run = run_check,
};
