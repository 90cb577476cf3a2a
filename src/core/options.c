#include "core/options.h"
#include <string.h>

/* The order of the fields in `options` tells their scope. */
#define SCOPE_OF(name)                                                         \
    (offsetof(options, name) >= offsetof(options, device)   ? KRYLA_OF_CONTEXT \
     : offsetof(options, name) >= offsetof(options, format) ? KRYLA_OF_MATRIX  \
                                                            : KRYLA_OF_SOLVER)

#define CHOICE(name, values, preset, help)                                           \
    {                                                                                \
        {#name, values, preset, help, SCOPE_OF(name)}, offsetof(options, name), 0, 0 \
    }
#define RANGE(name, kind, least, most, preset, help)                                      \
    {                                                                                     \
        {#name, kind, preset, help, SCOPE_OF(name)}, offsetof(options, name), least, most \
    }

static const setting rows[] = {
    CHOICE(solver, "auto|cg|cocg|minres|bicgstab|gmres", "auto", "Krylov method"),
    CHOICE(precond, "auto|none|jacobi|ic0|ilu0|dilu|amg|cpr|scale|lu", "auto", "preconditioner"),
    RANGE(tol, "NUMBER", 0, 1e300, "auto",
          "bound on |b - Ax| / |b|; auto is 1e-8, or 1e-5 in single precision"),
    RANGE(atol, "NUMBER", 0, 1e300, "0", "bound on |b - Ax| that also counts as converged"),
    RANGE(maxit, "COUNT", 0, INDEX_LIMIT, "10000", "most iterations of one method"),
    RANGE(restart, "COUNT", 1, 1000, "30", "steps in a GMRES cycle"),
    CHOICE(guess, "zero|x", "zero", "start from zero, or from the values in x"),
    RANGE(lookahead, "COUNT", 0, 128, "auto",
          "most iterations queued beyond the last one that the host has seen"),
    RANGE(interval, "NUMBER", 0, 1e9, "0", "least seconds before each call of a monitor"),
    CHOICE(solves, "one|many", "one", "whether to spend more on set-up for a faster solve"),
    CHOICE(ordering, "auto|natural|color", "auto", "row order of incomplete factorisations"),
    CHOICE(levels, "auto|on|off", "auto",
           "whether triangular solves sort rows by dependency level"),

    CHOICE(coarsening, "auto|plain|smoothed|classical", "auto",
           "of AMG: plain or smoothed aggregation, or classical"),
    RANGE(strength, "NUMBER", 0, 1, "auto",
          "of AMG: the share of a row's strongest entry that still counts as strong"),
    CHOICE(smoother, "auto|jacobi|chebyshev|dilu", "auto", "of AMG"),
    RANGE(sweeps, "COUNT", 1, 8, "auto", "of AMG's smoother, before and after each correction"),
    CHOICE(cycle, "auto|v|w", "auto", "of AMG"),
    CHOICE(amg_precision, "auto|full|single", "auto", "of AMG's cycle"),
    RANGE(pressure, "COUNT", 0, MAX_BLOCK - 1, "auto",
          "of CPR: the place of the pressure in a block, from 0"),
    CHOICE(weights, "sum|quasi", "sum", "of CPR: from sums of block columns, or quasi-IMPES"),
    CHOICE(second_stage, "dilu|ilu0", "dilu", "of CPR"),

    CHOICE(format, "auto|csr|sell|dia|bsr", "auto", "storage of the matrix"),
    RANGE(block, "COUNT", 1, MAX_BLOCK, "auto",
          "block size; auto is the input's own, else detected"),
    RANGE(chunk, "COUNT", 1, 65536, "auto", "rows in a SELL chunk (C)"),
    RANGE(sigma, "COUNT", 1, INDEX_LIMIT, "auto", "rows in a SELL sorting window"),
    CHOICE(precision, "double|single", "double", "single rounds the matrix and solves in float"),

    CHOICE(device, "TEXT", "auto",
           "an index, gpu, cpu, or part of a name; auto is KRYLA_DEVICE, else the strongest"),
    RANGE(verbose, "COUNT", 0, 2, "0", "1 tells what was chosen and why; 2 adds details"),
    CHOICE(profile, "off|on", "off", "time every node, for a trace"),
};

static const setting_table table = {"option", rows, COUNT(rows)};

void options_preset(options *o)
{
    memset(o, 0, sizeof *o);
    settings_preset(&table, o);
}

kryla_status options_parse(const char *string, options *o, kryla_error *error)
{
    options changed = *o;
    kryla_status status = settings_parse(&table, string, &changed, error);
    if (!status)
        *o = changed;
    return status;
}

static bool same_value(const setting *row, const options *a, const options *b)
{
    const char *x = (const char *)a + row->offset, *y = (const char *)b + row->offset;
    if (strcmp(row->info.values, "TEXT") == 0)
        return strcmp(x, y) == 0;
    return memcmp(x, y, strcmp(row->info.values, "NUMBER") ? sizeof(int) : sizeof(double)) == 0;
}

kryla_status options_parse_for(kryla_option_scope scope, const char *string, options *o,
                               kryla_error *error)
{
    options changed = *o, usual;
    options_preset(&usual);
    if (options_parse(string, &changed, error))
        return error->status;
    for (const setting *row = rows; row < rows + COUNT(rows); row++) {
        bool is_auto = strcmp(row->info.preset, "auto") == 0 && same_value(row, &changed, &usual);
        /* Block Jacobi and the factorisations take a block size of their own. */
        if (row->info.scope <= scope || is_auto || row->offset == offsetof(options, block) ||
            same_value(row, &changed, o))
            continue;
        return error_set(error, KRYLA_BAD_OPTION,
                         "%s has no effect here: give it when the %s is made", row->info.name,
                         row->info.scope == KRYLA_OF_MATRIX ? "matrix" : "context");
    }
    *o = changed;
    return KRYLA_OK;
}

bool options_share_setup(const options *a, const options *b)
{
    size_t first = offsetof(options, solver);
    return memcmp((const char *)a + first, (const char *)b + first, sizeof *a - first) == 0;
}

option_word options_word(const char *name, int choice)
{
    option_word word = {""};
    for (size_t i = 0; i < COUNT(rows); i++) {
        if (strcmp(rows[i].info.name, name) != 0)
            continue;
        const char *at = rows[i].info.values;
        for (; choice > 0 && strchr(at, '|'); choice--)
            at = strchr(at, '|') + 1;
        memcpy(word.text, at, MIN(strcspn(at, "|"), sizeof word.text - 1));
    }
    return word;
}

const kryla_option_info *kryla_option(int index)
{
    return index >= 0 && (size_t)index < COUNT(rows) ? &rows[index].info : NULL;
}

kryla_status kryla_options_check(const char *string, kryla_error *error)
{
    kryla_error spare;
    error = error_start(error, &spare);
    options o;
    options_preset(&o);
    return options_parse(string, &o, error);
}
