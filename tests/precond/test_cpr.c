/* CPR on made-up reservoirs of any block size, and on the systems that OPM Flow wrote. */
#include "support/support.h"

static int64_t iterations_to(kryla_solver *solver, const char *tolerance, const void *b, size_t n)
{
    kryla_report report;
    assert_ok(kryla_solver_set_options(solver, tolerance));
    assert_ok(kryla_solve_host(solver, b, scratch(n, sizeof(double)), &report));
    assert_string_equal(report.precond, "cpr");
    return report.iterations;
}

static struct model {
    const char *name;
    size_t block, pressure;
    const char *options;
} models[] = {
    {"two phases, pressure first", 2, 0, ""},
    {"three phases, pressure last", 3, 2, ""},
    {"ten components", 10, 4, ""},
    {"the pressure is given", 3, 1, "pressure=1"},
    {"quasi-IMPES", 3, 1, "weights=quasi"},
    {"ILU0 in natural order", 3, 1, "second_stage=ilu0 ordering=natural"},
};

/* Component c flows from cell i to cell j. Pressures are in pascals, so their entries are tiny. */
static void add_flow(host_matrix *m, const struct model *r, size_t i, size_t j, size_t c)
{
    double k = 1e-5 * (1.5 + creal(random_value(KRYLA_F64)));
    for (size_t side = 0; side < 2; side++) {
        size_t row = (side ? j : i) * r->block + c;
        double sign = side ? -1 : 1;
        host_add(m, row, i * r->block + r->pressure, sign * k);
        host_add(m, row, j * r->block + r->pressure, -sign * k);
        if (c != r->pressure)
            host_add(m, row, i * r->block + c, sign * 0.2);
    }
}

static void check_model(void **state)
{
    const struct model *r = *state;
    skip_unless_supported(KRYLA_F64);
    const size_t width = 40, cells = width * width, n = cells * r->block;
    host_matrix m = {.rows = n, .cols = n};
    random_seed(2);
    for (size_t row = 0; row < n; row++) {
        size_t i = row / r->block, c = row % r->block, pressure = i * r->block + r->pressure;
        host_add(&m, row, pressure, 1e-9);
        if (row != pressure) { /* the last component fills what the others leave */
            host_add(&m, row, row, 1);
            host_add(&m, pressure, row, -1);
        }
        if ((i + 1) % width)
            add_flow(&m, r, i, i + 1, c);
        if (i + width < cells)
            add_flow(&m, r, i, i + width, c);
    }
    char options[128];
    snprintf(options, sizeof options, "block=%zu precond=cpr tol=1e-6 %s", r->block, r->options);
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, options);
    kryla_solver *solver;
    kryla_report report;
    number *load = random_values(KRYLA_F64, n);
    kryla_vector *b = make_vector(KRYLA_F64, n, load), *x = make_vector(KRYLA_F64, n, load);
    assert_ok(kryla_solver_create(A, "", &solver));
    assert_ok(kryla_solve(solver, b, x, &report));
    assert_in_range(report.iterations, 1, 12);
    assert_true(host_residual(&m, read_values(x), load) < 1.1e-6);
    assert_ok(kryla_solver_set_options(solver, "pressure=10"));
    assert_fails(kryla_solve(solver, b, x, &report), KRYLA_BAD_ARGUMENT, "counts from 0");
    kryla_solver_destroy(solver);
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
    kryla_matrix_destroy(A);
}

/* The limits are two more than a host CPR on PyAMG's smoothed aggregation needs for 1e-2 and 1e-6.
 * The Newton steps of a run share one matrix and one solver. */
static struct run {
    const char *name;
    struct {
        const char *system;
        int64_t loose, tight;
    } steps[4];
} runs[] = {
    {"SPE1", {{"spe1_n0", 5, 8}, {"spe1_n1", 4, 8}, {"spe1_n2", 4, 7}}},
    {"SPE1 with two phases", {{"spe1twophase", 3, 4}}},
    {"SPE9", {{"spe9_n0", 5, 8}, {"spe9_n1", 4, 8}}},
    {"a sector of Norne", {{"nornesector", 5, 10}}},
};

static const char *file_of(const char *system, const char *part)
{
    char name[128];
    snprintf(name, sizeof name, "data/reservoir/%s_%s.mm.gz", system, part);
    return shared_path(name);
}

static void check_run(void **state)
{
    const struct run *r = *state;
    skip_unless_supported(KRYLA_F64);
    kryla_matrix *A;
    kryla_solver *solver;
    assert_ok(kryla_matrix_load(ctx, file_of(r->steps[0].system, "matrix"), "", &A));
    assert_ok(kryla_solver_create(A, "", &solver));
    for (size_t k = 0; r->steps[k].system; k++) {
        kryla_sparse values;
        kryla_dense b, weights;
        kryla_vector *given;
        assert_ok(kryla_sparse_read(file_of(r->steps[k].system, "matrix"), &values, NULL));
        assert_ok(kryla_dense_read(file_of(r->steps[k].system, "rhs"), &b, NULL));
        assert_ok(kryla_dense_read(file_of(r->steps[k].system, "weights"), &weights, NULL));
        assert_ok(kryla_vector_create(ctx, KRYLA_F64, b.rows, weights.values, &given));
        assert_ok(kryla_matrix_update(A, values.csr.values));
        for (int own = 0; own < 2; own++) {
            size_t n = (size_t)b.rows;
            assert_ok(kryla_matrix_set_pressure_weights(A, own ? given : NULL));
            assert_in_range(iterations_to(solver, "tol=1e-2", b.values, n), 1, r->steps[k].loose);
            assert_in_range(iterations_to(solver, "tol=1e-6", b.values, n), 1, r->steps[k].tight);
        }
        kryla_vector_destroy(given);
        kryla_sparse_free(&values);
        kryla_dense_free(&b);
        kryla_dense_free(&weights);
    }
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

int main(void)
{
    struct CMUnitTest tests[COUNT(models) + COUNT(runs)] = {0};
    ADD_ROWS(tests, models, check_model);
    ADD_ROWS(tests, runs, check_run);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
