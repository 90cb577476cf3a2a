/* kryla levels */
#include "values.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Such as -0.1488, -0.1488-0.0009i or -0.1488-0.0009j. */
static kryla_complex read_target(const char *text)
{
    char *end;
    kryla_complex z = {strtod(text, &end), 0};
    if (end != text && (*end == '+' || *end == '-')) {
        char *unit;
        z.im = strtod(end, &unit);
        end = unit != end && (*unit == 'i' || *unit == 'j') ? unit + 1 : end;
    }
    if (end == text || *end)
        fail(EXIT_USAGE, "--target takes an energy such as -0.1488 or -0.1488-0.001i, not '%s'",
             text);
    return z;
}

static kryla_levels_options read_options(const invocation *call)
{
    kryla_levels_options o;
    kryla_levels_defaults(&o);
    flag_basis(call, &o.grid, &o.nL);
    flag_number(call, "Z", &o.Z);
    flag_integer(call, "L", &o.L);
    flag_integer(call, "Pi", &o.Pi);
    flag_integer(call, "spin", &o.spin);
    flag_integer(call, "root", &o.root);
    flag_integer(call, "count", &o.count);
    flag_number(call, "tol", &o.tol);
    flag_integer(call, "maxit", &o.maxit);
    o.is_resonance = flag_value(call, "target") != NULL;
    if (o.is_resonance)
        o.target = read_target(flag_value(call, "target"));
    return o;
}

typedef struct spectrum {
    kryla_levels_options options;
    kryla_level *levels;
    kryla_levels_report report;
    kryla_device_info device;
    const char *grid;
    bool converged;
    double seconds;
} spectrum;

static json_t *spectrum_json(const spectrum *s)
{
    const kryla_levels_options *o = &s->options;
    const kryla_levels_report *r = &s->report;
    json_t *energies = json_array(), *widths = o->is_resonance ? json_array() : NULL;
    for (int i = 0; i < o->count; i++) {
        json_array_append_new(energies, json_figure(s->levels[i].energy));
        json_array_append_new(widths, json_figure(s->levels[i].width));
    }
    return json_pack(
        "{so so* sb sf sf si si si si so si si sI si so so sf}", "energies", energies, "widths",
        widths, "converged", s->converged, "threshold", r->threshold, "Z", o->Z, "L", o->L, "Pi",
        o->Pi, "spin", o->spin, "root", o->root, "grid", json_text(s->grid), "nL", r->nL, "nspline",
        r->nspline, "unknowns", (json_int_t)r->unknowns, "iterations", r->iterations, "residual",
        json_figure(r->residual), "device", json_text(s->device.name), "seconds", s->seconds);
}

static void print_spectrum(const spectrum *s)
{
    const kryla_levels_options *o = &s->options;
    const kryla_levels_report *r = &s->report;
    printf("symmetry   Z = %g, %s, L = %d, %s parity\n", o->Z, o->spin ? "triplet" : "singlet",
           o->L, (o->L + o->Pi) % 2 ? "odd" : "even");
    printf("basis      grid %s, nL %d: %d splines, %" PRId64 " unknowns\n", s->grid, r->nL,
           r->nspline, r->unknowns);
    printf("device     %s, %d iterations, %s\n\n", s->device.name, r->iterations,
           seconds_phrase(s->seconds).text);
    printf("level  energy (hartree)%s\n", o->is_resonance ? "         width" : "");
    for (int i = 0; i < o->count; i++) {
        const kryla_level *level = &s->levels[i];
        printf("%5d  ", o->root + i);
        if (!s->converged)
            printf("%16s\n", "not converged");
        else if (o->is_resonance)
            printf("%16.10f  %12.6e\n", level->energy, level->width);
        else if (level->energy >= r->threshold)
            printf("%16.10f  not bound: above the threshold at %g\n", level->energy, r->threshold);
        else
            printf("%16.10f\n", level->energy);
    }
}

static int show_progress(void *user, int64_t iteration, double residual)
{
    (void)user;
    progress("iteration %" PRId64 ", residual %.2e", iteration, residual);
    return 0;
}

static int run_levels(const invocation *call)
{
    double start = now();
    spectrum s = {.options = read_options(call)};
    s.levels = allocate((size_t)MIN(MAX(s.options.count, 1), KRYLA_MAX_LEVELS), sizeof *s.levels);
    kryla_context *ctx = open_context(call->options, &s.device);
    progress("setting up");
    s.options.monitor = show_progress;
    kryla_status status = kryla_levels(ctx, &s.options, s.levels, &s.report);
    if (status != KRYLA_NOT_CONVERGED)
        check(ctx, status);
    progress_clear();
    s.converged = !status;
    s.grid = s.options.grid.text ? s.options.grid.text : s.report.grid;
    s.seconds = now() - start;
    if (call->json)
        print_json(spectrum_json(&s));
    else
        print_spectrum(&s);
    if (status)
        complain("%s", kryla_last_error(ctx));
    free(s.levels);
    kryla_context_destroy(ctx);
    return exit_status_of(status);
}

static const flag flags[] = {
    {"Z", "CHARGE", "of the nucleus: 1 for H-, 2 for helium (default 1)", 0},
    {"L", "L", "the total angular momentum (default 0)", 0},
    {"spin", "0|1", "singlet or triplet (default 0)", 0},
    {"Pi", "0|1", "the parity is (-1)^(L + Pi) (default 0)", 0},
    {"root", "N", "the number of the level within its symmetry, from 0 (default 0)", 0},
    {"count", "N", "how many levels, from that one on or around the target (default 1)", 0},
    {"target", "ENERGY", "find the resonance nearest to this energy, on a rotated grid", 0},
    BASIS_FLAGS,
    {"tol", "NUMBER", "bound on the residual of a normalised state (default 1e-7)", 0},
    {"maxit", "COUNT", "most iterations (default 500)", 0},
    {0},
};

const command levels_command = {
    .name = "levels",
    .operands = "",
    .summary = "Finds bound levels and resonances of H-, helium and helium-like ions",
    .details = "Energies are in hartrees. Examples:\n"
               "  kryla levels --Z 2                       helium's ground state\n"
               "  kryla levels --Z 2 --L 1 --count 3       its 2, 3 and 4 singlet P levels\n"
               "  kryla levels --target -0.1488            the lowest resonance of H-\n",
    .flags = flags,
    .least_scope = KRYLA_OF_CONTEXT,
    .run = run_levels,
};
