/* kryla scatter: from flags to a sweep, and running it. */
#include "scatter.h"
#include "values.h"
#include <math.h>
#include <string.h>
#include <unistd.h>

static const char *const problem_flags[] = {
    "k", "eV", "energy", "L", "spin", "Pi", "Z", "initial", "nmax", "grid", "order", "theta", "nL"};

static void refuse_flags(const invocation *call, const char *const *names, size_t count,
                         const char *reason)
{
    for (size_t i = 0; i < count; i++)
        if (flag_value(call, names[i]))
            fail(EXIT_USAGE, "--%s does not go with %s", names[i], reason);
}

/* Returns how many states a list such as "2s,2p" has. */
static int read_states(const char *name, const char *text, int states[KRYLA_STATES])
{
    bool is_listed[KRYLA_STATES] = {0};
    const char *at = text;
    do {
        char word[8];
        at += strspn(at, " ");
        size_t length = strcspn(at, ", ");
        snprintf(word, sizeof word, "%.*s", (int)MIN(length, 4), at);
        at += length + strspn(at + length, " ");
        if (kryla_state_index(word) < 0 || (*at && *at != ','))
            fail(EXIT_USAGE, "--%s takes states from 1s to 8k between commas, not '%s'", name,
                 text);
        is_listed[kryla_state_index(word)] = true;
    } while (*at++);
    int count = 0;
    for (int state = 0; state < KRYLA_STATES; state++)
        if (is_listed[state])
            states[count++] = state;
    return count;
}

static void read_bits(const invocation *call, const char *name, int *bits)
{
    int count = 0, *values = flag_integers(call, name, &count);
    for (int i = 0; i < count; i++) {
        if (values[i] != 0 && values[i] != 1)
            fail(EXIT_USAGE, "--%s is 0, 1 or 0,1, not %d", name, values[i]);
        *bits = (i ? *bits : 0) | 1 << values[i];
    }
    free(values);
}

static double *read_energies(const invocation *call, kryla_scatter_options *o)
{
    static const char *const names[] = {
        [KRYLA_MOMENTUM] = "k", [KRYLA_ELECTRONVOLTS] = "eV", [KRYLA_TOTAL_ENERGY] = "energy"};
    for (size_t unit = 0; unit < COUNT(names); unit++) {
        if (flag_value(call, names[unit])) {
            refuse_flags(call, names + unit + 1, COUNT(names) - unit - 1,
                         "another list of energies");
            o->unit = (kryla_energy_unit)unit;
            double *energies = flag_numbers(call, names[unit], &o->energy_count);
            o->energies = energies;
            return energies;
        }
    }
    return NULL;
}

static void read_shard(const invocation *call, kryla_scatter_options *o)
{
    const char *text = flag_value(call, "shard");
    if (!text)
        return;
    char *end;
    long index = strtol(text, &end, 10), count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || index < 1 || index > count || count > KRYLA_MAX_WAVES)
        fail(EXIT_USAGE, "--shard takes I/N with I from 1 to N, such as 3/8, not '%s'", text);
    if (!o->save)
        fail(EXIT_USAGE, "--shard needs --save FILE, a file of its own for each shard");
    o->shard = (int)index - 1;
    o->shard_count = (int)count;
}

static kryla_sweep *plan_sweep(const invocation *call, const sweep_view *v)
{
    kryla_scatter_options o;
    kryla_scatter_defaults(&o);
    if (call->operand_count > 1)
        fail(EXIT_USAGE, "a run takes one input file; result files need --merge");
    o.hex_file = call->operands[0];
    if (o.hex_file)
        refuse_flags(call, problem_flags, COUNT(problem_flags), "an input file, which sets that");
    check_outputs(call, (const char *[]){"save", "plot", "trace", NULL});
    double Z = 1, *energies = read_energies(call, &o);
    flag_number(call, "Z", &Z);
    if (Z != 1)
        fail(EXIT_USAGE, "the target is hydrogen, so Z must be 1; ions would need Coulomb waves");
    int targets[KRYLA_STATES], *L = flag_integers(call, "L", &o.L_count);
    o.L = L ? L : o.L;
    if (flag_value(call, "initial")) {
        o.target_count = read_states("initial", flag_value(call, "initial"), targets);
        o.targets = targets;
        if (v->angles && targets[o.target_count - 1] > 0)
            fail(EXIT_USAGE, "differential cross sections are offered from 1s only");
    }
    if (v->state_count) /* the name of a state starts with its n */
        o.nmax = kryla_state_name(v->states[v->state_count - 1])[0] - '0';
    flag_basis(call, &o.grid, &o.nL);
    read_bits(call, "spin", &o.spins);
    read_bits(call, "Pi", &o.parities);
    flag_integer(call, "nmax", &o.nmax);
    flag_number(call, "tol", &o.tol);
    flag_integer(call, "maxit", &o.maxit);
    o.save = flag_value(call, "save");
    read_shard(call, &o);
    kryla_sweep *sweep = NULL;
    kryla_error error = {0};
    kryla_sweep_create(&o, &sweep, &error);
    free(energies);
    free(L);
    check_error(&error);
    return sweep;
}

/* A file that is there already is one of the inputs, so that saving loses nothing. */
static kryla_sweep *merge_files(const invocation *call)
{
    refuse_flags(call, problem_flags, COUNT(problem_flags), "--merge");
    refuse_flags(call, (const char *[]){"shard", "tol", "maxit", "trace"}, 4, "--merge");
    if (!call->operand_count)
        fail(EXIT_USAGE, "--merge needs result files");
    const char *save = flag_value(call, "save");
    invocation all = *call;
    all.operands = allocate((size_t)call->operand_count + 2, sizeof(char *));
    memcpy(all.operands, call->operands, (size_t)call->operand_count * sizeof(char *));
    bool adds_to_file = save && access(save, F_OK) == 0;
    if (adds_to_file)
        all.operands[all.operand_count++] = (char *)save;
    check_outputs(&all, (const char *[]){"plot", adds_to_file ? NULL : "save", NULL});
    kryla_sweep *sweep = NULL;
    kryla_error error = {0};
    if (!kryla_sweep_read((const char *const *)all.operands, all.operand_count, &sweep, &error) &&
        save)
        kryla_sweep_write(sweep, save, &error);
    free(all.operands);
    check_error(&error);
    return sweep;
}

static int show_progress(void *user, const kryla_wave *w, int waves_left)
{
    (void)user;
    progress("k = %g, L = %d, spin %d is done; %d to go", w->collision.k, w->L, w->spin,
             waves_left);
    return 0;
}

static int count_pending(const kryla_sweep_info *info)
{
    int count = 0;
    for (int i = 0; i < info->wave_count; i++)
        count += info->waves[i].status == KRYLA_WAVE_PENDING;
    return count;
}

static void solve_sweep(const invocation *call, kryla_sweep *sweep, sweep_view *v,
                        kryla_device_info *device, kryla_error *outcome)
{
    char options[OPTIONS_SIZE] = "";
    append(options, sizeof options, "%s%s", call->options,
           flag_value(call, "trace") ? " profile=on" : "");
    progress("setting up %d splines", v->info.nspline);
    kryla_context *ctx = open_context(options, device);
    outcome->status = kryla_sweep_run(sweep, ctx, show_progress, NULL);
    if (outcome->status != KRYLA_NOT_CONVERGED)
        check(ctx, outcome->status);
    snprintf(outcome->message, sizeof outcome->message, "%s", kryla_last_error(ctx));
    if (flag_value(call, "trace"))
        check(ctx, kryla_trace_write(ctx, flag_value(call, "trace")));
    kryla_statistics statistics;
    check(ctx, kryla_context_statistics(ctx, &statistics));
    v->device = device->name;
    v->bytes_moved = statistics.bytes_moved;
    v->device_memory = statistics.memory_peak;
    kryla_context_destroy(ctx);
    progress_clear();
}

static void choose_columns(sweep_view *v)
{
    bool is_reached[KRYLA_STATES] = {0};
    for (const kryla_wave *w = v->info.waves; w < v->info.waves + v->info.wave_count; w++) {
        v->has_ionisation |= w->collision.total_energy > 0 && !v->state_count;
        for (int state = 0; state < KRYLA_STATES; state++)
            is_reached[state] |= !isnan(w->cross.sigma[state]);
    }
    for (int state = 0, given = v->state_count; !given && state < KRYLA_STATES; state++)
        if (is_reached[state])
            v->states[v->state_count++] = state;
}

static int run_scatter(const invocation *call)
{
    double start = now();
    if (call->json && flag_value(call, "csv"))
        fail(EXIT_USAGE, "choose one of --json and --csv");
    sweep_view v = {0};
    v.angles = flag_numbers(call, "angles", &v.angle_count);
    for (int i = 0; i < v.angle_count; i++)
        if (v.angles[i] < 0 || v.angles[i] > 180)
            fail(EXIT_USAGE, "--angles are degrees from 0 to 180, not %g", v.angles[i]);
    if (flag_value(call, "final"))
        v.state_count = read_states("final", flag_value(call, "final"), v.states);
    series points = read_points(call);
    bool is_merge = flag_value(call, "merge") != NULL;
    kryla_sweep *sweep = is_merge ? merge_files(call) : plan_sweep(call, &v);
    kryla_error outcome = {0};
    for (int i = 0; i < v.state_count; i++) {
        kryla_sweep_check_final(sweep, v.states[i], &outcome);
        check_error(&outcome);
    }
    v.sweep = sweep;
    kryla_device_info device;
    kryla_sweep_describe(sweep, &v.info);
    int pending = count_pending(&v.info);
    if (pending && !is_merge)
        solve_sweep(call, sweep, &v, &device, &outcome);
    kryla_sweep_describe(sweep, &v.info);
    choose_columns(&v);
    v.seconds = now() - start;
    if (call->json)
        print_json(sweep_json(&v));
    else if (flag_value(call, "csv"))
        print_sweep_csv(&v);
    else
        print_sweep_table(&v);
    if (flag_value(call, "plot"))
        plot_sweep(flag_value(call, "plot"), &v, points);
    if (outcome.status)
        complain("%s", outcome.message);
    if (pending && is_merge)
        complain("%d of the %d partial waves are in none of the files, so their sums are left out; "
                 "run their shards again",
                 pending, v.info.wave_count);
    free(v.angles);
    kryla_sweep_destroy(sweep);
    return pending && is_merge ? EXIT_NOT_CONVERGED : exit_status_of(outcome.status);
}

static const flag flags[] = {
    {"k", "LIST", "momenta of the incident electron; k^2 is its energy in Ry (default 1)", 0},
    {"eV", "LIST", "its energies in eV instead", 0},
    {"energy", "LIST", "total energies in hartrees instead", 0},
    {"L", "LIST", "total angular momenta (default 0)", 0},
    {"spin", "LIST", "0 for singlet, 1 for triplet, or 0,1 (default 0)", 0},
    {"Pi", "LIST", "the parity is (-1)^(L + Pi): 0, 1 or 0,1 (default 0)", 0},
    {"initial", "STATES", "states of the target, such as 2s,2p (default 1s)", 0},
    {"final", "STATES", "show only these final states", 0},
    {"nmax", "N", "the highest final level (default 2)", 0},
    {"angles", "LIST", "give differential cross sections from 1s at these degrees", 0},
    BASIS_FLAGS,
    {"Z", "1", "the charge of the nucleus, which must be 1", 0},
    {"tol", "NUMBER", "bound on the relative residual (default 1e-8)", 0},
    {"maxit", "COUNT", "most iterations of one solve (default 2000)", 0},
    {"save", "FILE", "keep each result in this file as it finishes, and resume from it", 0},
    {"shard", "I/N", "solve only part I of N of the sweep, counted from 1", 0},
    {"merge", NULL, "solve nothing, and report what the result files FILE ... hold", 0},
    {"csv", NULL, "print comma-separated values", 0},
    {"plot", "F.svg", "draw the cross sections against energy, or with --angles against angle", 0},
    {"points", "X,Y,...", "add these points to the plot, such as measured ones", 0},
    {"trace", "F.json", "write the time and bytes of every kernel, for Perfetto or Chrome", 0},
    {0},
};

const command scatter_command = {
    .name = "scatter",
    .operands = "[FILE ...]",
    .summary = "Scatters electrons on hydrogen: phase shifts and cross sections",
    .details =
        "FILE is an input file of hex-ecs. A LIST has numbers and ranges FIRST:LAST:STEP\n"
        "between commas; whole numbers need no step. Cross sections are in pi a0^2 and\n"
        "include the spin's weight: their sum over L and spin is the observable. Examples:\n"
        "  kryla scatter --k 0.5\n"
        "  kryla scatter --eV 1:9:0.5 --L 0:4 --spin 0,1 --plot sigma.svg --save run.jsonl\n",
    .most_operands = 1 << 20,
    .flags = flags,
    .least_scope = KRYLA_OF_CONTEXT,
    .run = run_scatter,
};
