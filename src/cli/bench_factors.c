/* ic0-* and ilu0-*: the three steps of an incomplete factorisation in natural order. Every row
 * ends with a solve, checked against a factorisation on the host. */
#include "bench.h"

typedef struct factored {
    bench *bench;
    kryla_factor_kind kind;
    kryla_factors *F;
    kryla_factors_info info;
    kryla_vector *b, *x;
} factored;

static kryla_status analyse(void *state)
{
    factored *f = state;
    kryla_factors_destroy(f->F);
    kryla_status status =
        kryla_factors_analyse(f->bench->matrix, f->kind, "ordering=natural", &f->F);
    return TRY(kryla_factors_describe(f->F, &f->info));
}

static kryla_status compute(void *state)
{
    return kryla_factors_compute(((factored *)state)->F);
}

static kryla_status apply(void *state)
{
    const factored *f = state;
    return kryla_factors_solve(f->F, KRYLA_BOTH, f->b, f->x);
}

static kryla_status run_step(bench *b, kryla_factor_kind kind, kryla_status (*timed)(void *),
                             bench_result *result)
{
    kryla_status status = bench_load_matrix(b, result);
    if (status)
        return status;
    if (b->info.nnz != b->host.nnz)
        return kryla_set_error(b->ctx, KRYLA_UNSUPPORTED, "this row needs full blocks");
    bool is_symmetric = kind == KRYLA_IC0 && !(b->info.properties & KRYLA_HERMITIAN);
    if (is_symmetric && !(b->info.properties & KRYLA_SYMMETRIC))
        return kryla_set_error(b->ctx, KRYLA_UNSUPPORTED, "IC0 needs a symmetric matrix");
    factored f = {.bench = b, .kind = is_symmetric ? KRYLA_IC0_SYMMETRIC : kind};
    kryla_dense want = host_random(b->info.type, b->info.rows, 1), x = {0};
    if (!b->ilu0_load.values)
        b->ilu0_load = host_ilu0_product(&b->host, &want);
    TRY(host_to_device(b->ctx, &b->ilu0_load, b->info.type, &f.b));
    TRY(kryla_vector_create(b->ctx, b->info.type, b->info.rows, NULL, &f.x));
    kryla_status (*const steps[])(void *) = {analyse, compute, apply};
    for (size_t k = 0; k < COUNT(steps); k++)
        TRY(steps[k] == timed ? bench_time(b, timed, &f, result) : steps[k](&f));
    if (!TRY(host_from_device(f.x, &x)))
        result->error = host_distance(&x, &want);
    result->tolerance = 100 * bench_tolerance(b->info.type);
    append(result->note, sizeof result->note, ", %lld levels", (long long)f.info.levels);
    json_object_set_new(result->details, "levels", json_integer(f.info.levels));
    kryla_factors_destroy(f.F);
    kryla_vector_destroy(f.b);
    kryla_vector_destroy(f.x);
    free(want.values);
    free(x.values);
    return status;
}

static kryla_status run_ic0_analyse(bench *b, bench_result *result)
{
    return run_step(b, KRYLA_IC0, analyse, result);
}

static kryla_status run_ic0_factor(bench *b, bench_result *result)
{
    return run_step(b, KRYLA_IC0, compute, result);
}

static kryla_status run_ic0_apply(bench *b, bench_result *result)
{
    return run_step(b, KRYLA_IC0, apply, result);
}

static kryla_status run_ilu0_analyse(bench *b, bench_result *result)
{
    return run_step(b, KRYLA_ILU0, analyse, result);
}

static kryla_status run_ilu0_factor(bench *b, bench_result *result)
{
    return run_step(b, KRYLA_ILU0, compute, result);
}

static kryla_status run_ilu0_apply(bench *b, bench_result *result)
{
    return run_step(b, KRYLA_ILU0, apply, result);
}

static const char *const subjects[] = {"block7:100", NULL};

const bench_family ic0_analyse_family = {"ic0-analyse", subjects, run_ic0_analyse};
const bench_family ic0_factor_family = {"ic0-factor", subjects, run_ic0_factor};
const bench_family ic0_apply_family = {"ic0-apply", subjects, run_ic0_apply};
const bench_family ilu0_analyse_family = {"ilu0-analyse", subjects, run_ilu0_analyse};
const bench_family ilu0_factor_family = {"ilu0-factor", subjects, run_ilu0_factor};
const bench_family ilu0_apply_family = {"ilu0-apply", subjects, run_ilu0_apply};
