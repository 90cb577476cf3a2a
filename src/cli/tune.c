/* kryla tune: tries the values of one trait after another, each in a context of its own. */
#include "bench.h"
#include <math.h>
#include <string.h>

/* A smaller gain may be noise. */
static const double LEAST_GAIN = 1.03;

/* The time of an iteration is a difference, which a busy device can make negative. */
enum { MOST_TRIES = 12 };

static const struct knob {
    const char *name;
    bool on_cpu;
    const char *values[6];
} knobs[] = {
    {"group_size", false, {"64", "128", "256", "512"}},
    {"gather_group_size", false, {"256", "512", "1024"}},
    {"groups_per_unit", true, {"1", "2", "4", "8", "16"}},
    {"simd_width", false, {"16", "32", "64"}},
    {"unroll", false, {"1", "2", "4", "8"}},
    {"formed_diagonals", true, {"0", "9"}},
};

typedef struct tuner {
    const invocation *call;
    char fixed[OPTIONS_SIZE]; /* the user's own KRYLA_TRAITS */
    char subjects[2][64];     /* one matrix on diagonals and one with scattered columns */
    kryla_sparse matrices[2];
    char chosen[256];
} tuner;

static kryla_context *open_with(const tuner *t, const char *traits, kryla_device_info *device)
{
    char all[OPTIONS_SIZE] = "";
    append(all, sizeof all, "%s %s", traits, t->fixed);
    setenv("KRYLA_TRAITS", all, 1);
    return open_context(t->call->options, device);
}

/* The geometric mean of the seconds of a CG iteration; infinite if it fails or is wrong. */
static double measure(tuner *t, const char *traits)
{
    progress("timing %s", traits);
    bench b = {0};
    b.ctx = open_with(t, traits, &b.device);
    b.options = b.device.has_fp64 ? "" : "precision=single";
    double seconds = 1;
    for (size_t k = 0; k < COUNT(t->subjects); k++) {
        bench_result result = {.error = NAN, .details = json_object()};
        b.subject = t->subjects[k];
        b.host = t->matrices[k];
        kryla_status status = KRYLA_OK;
        for (int tries = 0; tries < MOST_TRIES && !status && result.seconds <= 0; tries++)
            status = cg_family.run(&b, &result);
        if (status || !(result.error <= result.tolerance))
            complain("%s with '%s': %s", b.subject, traits,
                     status ? kryla_last_error(b.ctx) : "the result is wrong");
        bool counts = !status && result.error <= result.tolerance && result.seconds > 0;
        seconds *= counts ? sqrt(result.seconds) : INFINITY;
        t->matrices[k] = b.host;
        kryla_matrix_destroy(b.matrix);
        b.matrix = NULL;
        json_decref(result.details);
    }
    kryla_context_destroy(b.ctx);
    return seconds;
}

/* What `traits` come to under the device's limits and the user's own traits. */
static void find_effect(const tuner *t, const char *traits, char effect[OPTIONS_SIZE])
{
    kryla_device_info device;
    kryla_context *ctx = open_with(t, traits, &device);
    snprintf(effect, OPTIONS_SIZE, "%s", kryla_context_traits(ctx));
    kryla_context_destroy(ctx);
}

/* A winner must win twice, the second time against a fresh timing of the holder. */
static void turn_knob(tuner *t, const struct knob *knob, double *best)
{
    size_t earlier = strlen(t->chosen);
    char before[OPTIONS_SIZE], after[OPTIONS_SIZE];
    find_effect(t, t->chosen, before);
    for (const char *const *value = knob->values; *value; value++) {
        char traits[sizeof t->chosen] = "";
        append(traits, sizeof traits, "%.*s%s%s=%s", (int)earlier, t->chosen, earlier ? " " : "",
               knob->name, *value);
        find_effect(t, traits, after);
        if (strcmp(before, after) == 0)
            continue;
        double seconds = measure(t, traits);
        if (seconds * LEAST_GAIN < *best) {
            *best = fmin(*best, measure(t, t->chosen));
            seconds = fmax(seconds, measure(t, traits));
        }
        progress_clear();
        if (!t->call->json)
            printf("%-18s %4s %9s\n", knob->name, *value, seconds_phrase(seconds).text);
        if (seconds * LEAST_GAIN < *best) {
            *best = seconds;
            memcpy(t->chosen, traits, sizeof traits);
        }
    }
}

/* Starts from the shipped traits, whatever was stored before. */
static void search(tuner *t, const kryla_device_info *device)
{
    const char *size = flag_value(t->call, "size");
    size = size ? size : device->is_gpu && device->memory > 2000000000 ? "128" : "64";
    append(t->subjects[0], sizeof t->subjects[0], "rough7:%s", size);
    append(t->subjects[1], sizeof t->subjects[1], "shuffled7:%s", size);
    for (size_t k = 0; k < COUNT(t->subjects); k++) {
        kryla_error error;
        kryla_sparse_read(t->subjects[k], &t->matrices[k], &error);
        check_error(&error);
    }
    char folder[PATH_MAX] = "";
    const char *own = getenv("KRYLA_CONFIG_DIR");
    append(folder, sizeof folder, "%s", own ? own : "");
    setenv("KRYLA_CONFIG_DIR", "", 1);
    double shipped = measure(t, ""), best = shipped;
    if (isinf(shipped))
        fail(EXIT_RESOURCE, "nothing was stored, since the shipped settings could not be timed");
    progress_clear();
    if (!t->call->json)
        printf("One CG iteration on %s:\n%-23s %9s\n", device->name, "shipped settings",
               seconds_phrase(shipped).text);
    for (size_t k = 0; k < COUNT(knobs); k++)
        if (device->is_gpu || knobs[k].on_cpu)
            turn_knob(t, &knobs[k], &best);
    if (own)
        setenv("KRYLA_CONFIG_DIR", folder, 1);
    else
        unsetenv("KRYLA_CONFIG_DIR");
    for (size_t k = 0; k < COUNT(t->subjects); k++)
        kryla_sparse_free(&t->matrices[k]);
}

static int run_tune(const invocation *call)
{
    tuner t = {.call = call};
    const char *own = getenv("KRYLA_TRAITS");
    append(t.fixed, sizeof t.fixed, "%s", own ? own : "");
    kryla_device_info device;
    kryla_context *ctx = open_context(call->options, &device);
    if (!flag_value(call, "reset"))
        search(&t, &device);
    check(ctx, kryla_context_store_traits(ctx, t.chosen));
    if (call->json)
        print_json(json_pack("{so ss}", "device", json_text(device.name), "traits", t.chosen));
    else if (*t.chosen)
        printf("Stored for %s: %s\n", device.name, t.chosen);
    else
        printf("%s uses the shipped settings.\n", device.name);
    kryla_context_destroy(ctx);
    return EXIT_SUCCESS;
}

static const flag flags[] = {
    {"size", "M", "time on M x M x M cells (default 128 on a GPU, else 64)", 0},
    {"reset", NULL, "forget the device's stored settings, and measure nothing", 0},
    {0},
};

const command tune_command = {
    .name = "tune",
    .operands = "",
    .summary = "Measures launch settings for the device and stores the best",
    .details =
        "Run it on an idle device. Every program that uses Kryla then finds the settings in\n"
        "~/.config/kryla/devices.json, or in the folder KRYLA_CONFIG_DIR.\n",
    .flags = flags,
    .run = run_tune,
};
