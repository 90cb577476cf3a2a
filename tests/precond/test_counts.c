/* BiCGStab's counts with incomplete factors, beside those of the SciPy model in bench/rounding.py.
 * The last bit of b can move one count by half, so these are medians over such changes. */
#include "support/support.h"

enum { MOST_SAMPLES = 21 };

static struct row {
    const char *name, *options;
    int samples;
    double tolerances[2], medians[2];
} rows[] = {
#define COLORED(system, precond, samples, loose, tight)                                \
    {                                                                                  \
        "reservoir/" system, "ordering=color precond=" precond, samples, {1e-2, 1e-6}, \
        {                                                                              \
            loose, tight                                                               \
        }                                                                              \
    }
    COLORED("spe1_n0", "ilu0", 21, 44, 82),
    COLORED("spe1_n0", "dilu", 21, 44, 82),
    COLORED("spe1_n1", "ilu0", 21, 22, 79),
    COLORED("spe1_n1", "dilu", 21, 22, 79),
    COLORED("spe1_n2", "ilu0", 21, 19, 92),
    COLORED("spe1_n2", "dilu", 21, 19, 92),
    COLORED("spe1twophase", "ilu0", 21, 21, 45),
    COLORED("spe1twophase", "dilu", 21, 21, 45),
    COLORED("spe9_n0", "ilu0", 3, 15, 42),
    COLORED("spe9_n0", "dilu", 3, 15, 40),
    COLORED("spe9_n1", "ilu0", 3, 9, 39),
    COLORED("spe9_n1", "dilu", 3, 9, 39),
    COLORED("nornesector", "ilu0", 5, 50, 163),
    COLORED("nornesector", "dilu", 5, 53, 165),
    {"matrices/memplus", "ordering=natural precond=ilu0", 7, {1e-8}, {192}},
};

static const char *path_of(const struct row *r, const char *ending)
{
    char name[128];
    snprintf(name, sizeof name, "data/%s%s.gz", r->name, ending);
    return shared_path(name);
}

static int compare_counts(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static int median_count(kryla_solver *solver, const double *given, size_t n, int samples)
{
    double *b = scratch(n, sizeof *b), *x = scratch(n, sizeof *x);
    int counts[MOST_SAMPLES];
    random_seed(1);
    for (int k = 0; k < samples; k++) {
        for (size_t i = 0; i < n; i++)
            b[i] = given[i] * (1 + 1e-15 * creal(random_value(KRYLA_F64)));
        kryla_report report;
        assert_ok(kryla_solve_host(solver, b, x, &report));
        counts[k] = (int)report.iterations;
    }
    qsort(counts, (size_t)samples, sizeof *counts, compare_counts);
    return counts[samples / 2];
}

/* A reservoir's own, or the sums of the rows. */
static double *right_side(const struct row *r, const kryla_csr *m, bool is_reservoir)
{
    double *b = scratch((size_t)m->rows, sizeof *b);
    if (is_reservoir) {
        kryla_dense given;
        assert_ok(kryla_dense_read(path_of(r, "_rhs.mm"), &given, NULL));
        memcpy(b, given.values, (size_t)m->rows * sizeof *b);
        kryla_dense_free(&given);
        return b;
    }
    const int32_t *start = m->row_start;
    for (int64_t i = 0; i < m->rows; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            b[i] += ((const double *)m->values)[k];
    return b;
}

static void check_row(void **state)
{
    const struct row *r = *state;
    skip_unless_supported(KRYLA_F64);
    if (getenv("KRYLA_TEST_SMALL"))
        skip();
    bool is_reservoir = strstr(r->name, "reservoir");
    kryla_sparse m;
    kryla_matrix *A;
    kryla_solver *solver;
    assert_ok(kryla_sparse_read(path_of(r, is_reservoir ? "_matrix.mm" : ".mtx"), &m, NULL));
    const double *b = right_side(r, &m.csr, is_reservoir);
    assert_ok(kryla_matrix_from_sparse(ctx, &m, "solver=bicgstab", &A));
    assert_ok(kryla_solver_create(A, r->options, &solver));
    for (size_t k = 0; k < COUNT(r->medians) && r->medians[k] > 0; k++) {
        char tolerance[32];
        snprintf(tolerance, sizeof tolerance, "tol=%g", r->tolerances[k]);
        assert_ok(kryla_solver_set_options(solver, tolerance));
        int median = median_count(solver, b, (size_t)m.csr.rows, r->samples);
        assert_in_range(median, (int)ceil(0.85 * r->medians[k]), (int)(1.15 * r->medians[k]));
    }
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
    kryla_sparse_free(&m);
}

int main(void)
{
    struct CMUnitTest tests[COUNT(rows)] = {0};
    ADD_ROWS(tests, rows, check_row);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
