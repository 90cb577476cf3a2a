/* What `auto` tries, and the preconditioners that it falls back on. */
#include "support/support.h"

static const number kershaw[] = {3, -2, 0, 2, -2, 3, -2, 0, 0, -2, 3, -2, 2, 0, -2, 3};

/* Solves, and holds the report to the residual that the host finds. */
static kryla_report solve_with(kryla_solver *solver, const host_matrix *m, const number *b,
                               kryla_type type)
{
    kryla_vector *rhs = make_vector(type, m->rows, b), *x = make_vector(type, m->rows, b);
    kryla_report report;
    kryla_status status = kryla_solve(solver, rhs, x, &report);
    assert_int_equal(status, report.converged ? KRYLA_OK : KRYLA_NOT_CONVERGED);
    double residual = host_residual(m, read_values(x), b);
    assert_true(report.converged ? residual < 1.1e-8 : residual > 1e-8);
    kryla_vector_destroy(rhs);
    kryla_vector_destroy(x);
    return report;
}

/* A NULL b stands for A times random values. */
static kryla_report solve(const host_matrix *m, const number *b, kryla_type type,
                          const char *options)
{
    skip_unless_supported(type);
    kryla_matrix *A = make_matrix(m, type, "format=csr");
    kryla_solver *solver;
    assert_ok(kryla_solver_create(A, options, &solver));
    kryla_report report =
        solve_with(solver, m, b ? b : host_product(m, random_values(type, m->rows), 1), type);
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
    return report;
}

static void skip_without_lu(void)
{
#ifndef KRYLA_HAS_KLU
    skip();
#endif
}

/* Five points on a square; `wind` spoils the symmetry. Without `grounding` rows sum to zero. */
static host_matrix mesh(size_t side, double wind, double grounding)
{
    host_matrix m = {.rows = side * side, .cols = side * side};
    for (size_t i = 0; i < m.rows; i++) {
        host_add(&m, i, i, grounding);
        for (size_t step = 1; step <= side; step += side - 1) {
            if (i / step % side == 0)
                continue;
            host_add(&m, i, i - step, -1 - wind);
            host_add(&m, i, i, 1 + wind);
            host_add(&m, i - step, i, -1);
            host_add(&m, i - step, i - step, 1);
        }
    }
    return m;
}

/* Every Krylov method without pivoting needs all n steps for this. */
static host_matrix cycle(size_t n, kryla_type type)
{
    host_matrix m = {.rows = n, .cols = n};
    for (size_t i = 0; i < n; i++)
        host_add(&m, i, (i + 1) % n, 2 + random_value(type));
    return m;
}

static void ic0_shifts_and_says_so(void **state)
{
    (void)state;
    host_matrix m = host_from_dense(4, 4, kershaw);
    for (int sign = 0; sign < 2; sign++) {
        kryla_report report = solve(&m, NULL, KRYLA_F64, "solver=cg precond=ic0");
        assert_true(report.converged);
        assert_non_null(strstr(report.attempts, "shifted"));
        for (size_t k = 0; k < m.count; k++)
            m.values[k] *= -1;
    }
}

static void ilu0_shifts_a_missing_diagonal(void **state)
{
    (void)state;
    host_matrix m = host_from_dense(2, 2, (number[]){0, 1, 1, 0});
    kryla_report report = solve(&m, (number[]){1, 2}, KRYLA_F64, "solver=gmres precond=ilu0");
    assert_true(report.converged);
    assert_non_null(strstr(report.attempts, "shifted"));
}

static void ic0_refuses_what_no_shift_mends(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    host_matrix indefinite = host_from_dense(2, 2, (number[]){1, 1, 1, -1}), windy = mesh(3, 1, 1);
    kryla_matrix *A = make_matrix(&indefinite, KRYLA_F64, "");
    kryla_matrix *B = make_matrix(&windy, KRYLA_F64, "");
    kryla_solver *solver;
    assert_fails(kryla_solver_create(A, "precond=ic0", &solver), KRYLA_ZERO_PIVOT, "row 1");
    assert_fails(kryla_solver_create(B, "precond=ic0", &solver), KRYLA_UNSUPPORTED, "symmetric");
    kryla_matrix_destroy(A);
    kryla_matrix_destroy(B);
}

static void preconditioners_follow_new_values(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    static const char *const options[] = {
        "solver=gmres precond=ilu0",
        "solver=gmres precond=dilu ordering=color",
#ifdef KRYLA_HAS_KLU
        "precond=lu",
#endif
    };
    for (size_t k = 0; k < COUNT(options); k++) {
        host_matrix before = mesh(12, 0.5, 0.01), after = mesh(12, 40, 3);
        const number *b = random_values(KRYLA_F64, after.rows);
        kryla_matrix *A = make_matrix(&before, KRYLA_F64, "format=csr");
        kryla_solver *solver;
        assert_ok(kryla_solver_create(A, options[k], &solver));
        assert_true(solve_with(solver, &before, b, KRYLA_F64).converged);
        assert_ok(kryla_matrix_update(A, as_type(KRYLA_F64, after.values, after.count)));
        kryla_report renewed = solve_with(solver, &after, b, KRYLA_F64);
        assert_true(renewed.converged);
        assert_int_equal(renewed.iterations, solve(&after, b, KRYLA_F64, options[k]).iterations);
        kryla_solver_destroy(solver);
        kryla_matrix_destroy(A);
    }
}

/* Pairs of unknowns that swap places, in units that differ by up to 2^40. */
static void scaling_undoes_bad_units(void **state)
{
    (void)state;
    host_matrix m = {.rows = 400, .cols = 400};
    for (size_t i = 0; i < m.rows; i += 2) {
        double unit = ldexp(1, (int)random_below(40));
        host_add(&m, i, i + 1, unit);
        host_add(&m, i + 1, i, 2 * unit);
    }
    const number *b = random_values(KRYLA_F64, m.rows);
    assert_false(solve(&m, b, KRYLA_F64, "solver=gmres precond=none maxit=30").converged);
    assert_true(solve(&m, b, KRYLA_F64, "solver=gmres precond=scale maxit=30").converged);
}

static void lu_is_the_last_resort(void **state)
{
    (void)state;
    skip_without_lu();
    host_matrix m = cycle(3000, KRYLA_F64);
    kryla_report report = solve(&m, NULL, KRYLA_F64, "");
    assert_true(report.converged);
    assert_string_equal(report.precond, "lu");
    assert_non_null(strstr(report.attempts, "bicgstab + scale"));
    assert_in_range(report.iterations, 1, 3000);
    m = cycle(50, KRYLA_C128);
    assert_int_equal(solve(&m, NULL, KRYLA_C128, "precond=lu").iterations, 1);
}

/* The estimate takes the pattern for symmetric, and then the scattered zeros make the factors all
 * but dense. As they only lead from one half into the other, the true factors are sparse. */
static void lu_is_tried_whatever_its_estimate(void **state)
{
    (void)state;
    skip_without_lu();
    const size_t ring = 3000, half = 12000, hub = ring + 2 * half;
    host_matrix m = cycle(ring, KRYLA_F64);
    m.rows = m.cols = hub + 1;
    host_add(&m, hub, hub, 1);
    for (size_t i = ring; i < ring + half; i++) {
        host_add(&m, i, i, 1);
        host_add(&m, i + half, i + half, 1);
        host_add(&m, hub, i, 0);
        host_add(&m, i + half, hub, 0);
        for (int k = 0; k < 5; k++)
            host_add(&m, i, ring + half + random_below(half), 0);
    }
    kryla_report report = solve(&m, NULL, KRYLA_F64, "solver=gmres restart=2");
    assert_true(report.converged);
    assert_string_equal(report.precond, "lu");
}

static void one_hard_step_does_not_slow_the_next(void **state)
{
    (void)state;
    skip_without_lu();
    skip_unless_supported(KRYLA_F64);
    host_matrix m = cycle(1000, KRYLA_F64);
    for (size_t i = 0; i < m.rows; i++)
        host_add(&m, i, i, 1e-9);
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, "format=csr");
    kryla_solver *solver;
    assert_ok(kryla_solver_create(A, "", &solver));
    const number *x = random_values(KRYLA_F64, m.rows);
    /* Capitals mark the steps that should start the plan over. */
    for (const char *step = "HHhHeeeEEHEE"; *step; step++) {
        bool is_hard = *step == 'h' || *step == 'H';
        for (size_t k = m.rows; k < m.count; k++)
            m.values[k] = is_hard ? 1e-9 : 10;
        assert_ok(kryla_matrix_update(A, as_type(KRYLA_F64, m.values, m.count)));
        kryla_report report = solve_with(solver, &m, host_product(&m, x, 1), KRYLA_F64);
        assert_true(report.converged);
        assert_int_equal(strcmp(report.precond, "lu") != 0, *step == 'E');
        assert_int_equal(strstr(report.attempts, "bicgstab") != NULL, *step < 'a');
    }
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

/* Each group of 32 columns goes through the whole plan. */
static void a_long_list_of_attempts_keeps_its_end(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    enum { COLUMNS = 4 * 32 };
    host_matrix m = host_from_dense(2, 2, (number[]){1, 1, 1, 1});
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, "format=csr");
    kryla_solver *solver;
    kryla_report report;
    assert_ok(kryla_solver_create(A, "precond=none", &solver));
    const kryla_shape shape = {.rows = 2, .cols = COLUMNS, .type = KRYLA_F64};
    double x[2 * COLUMNS];
    void *b = as_type(KRYLA_F64, random_values(KRYLA_F64, COUNT(x)), COUNT(x));
    assert_int_equal(kryla_solve_host_block(solver, &shape, b, x, &report), KRYLA_NOT_CONVERGED);
    assert_ptr_equal(strstr(report.attempts, "(earlier attempts are left out"), report.attempts);
    char *end = report.attempts + strlen(report.attempts) - 1;
    assert_int_equal(*end, '\n');
    *end = '\0';
    assert_non_null(strstr(strrchr(report.attempts, '\n'), "\ngmres + none"));
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

static void a_method_that_once_worked_may_fail_to_set_up(void **state)
{
    (void)state;
    skip_without_lu();
    skip_unless_supported(KRYLA_F64);
    host_matrix m = cycle(3000, KRYLA_F64);
    for (size_t i = 1; i < m.rows; i++)
        host_add(&m, i, i, 0);
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, "format=csr");
    kryla_solver *solver;
    assert_ok(kryla_solver_create(A, "", &solver));
    const number *x = random_values(KRYLA_F64, m.rows);
    kryla_report report = solve_with(solver, &m, host_product(&m, x, 1), KRYLA_F64);
    assert_string_equal(report.precond, "lu");

    for (size_t k = 0; k < m.count; k++) /* singular, and still not symmetric */
        m.values[k] = m.row[k] == m.col[k] || m.row[k] == 5;
    assert_ok(kryla_matrix_update(A, as_type(KRYLA_F64, m.values, m.count)));
    assert_true(solve_with(solver, &m, host_product(&m, x, 1), KRYLA_F64).converged);
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

static void a_small_maxit_ends_the_plan(void **state)
{
    (void)state;
    host_matrix m = mesh(30, 0.1, 0.001);
    kryla_report report = solve(&m, NULL, KRYLA_F64, "maxit=2");
    assert_int_equal(report.reason, KRYLA_REASON_MAXIT);
    assert_int_equal(report.iterations, 2);
}

static void a_tolerance_below_rounding_ends_the_plan(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    host_matrix m = mesh(80, 0.1, 0.1);
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, "format=csr");
    kryla_solver *solver;
    kryla_report report;
    assert_ok(kryla_solver_create(A, "tol=1e-19", &solver));
    void *b = as_type(KRYLA_F64, random_values(KRYLA_F64, m.rows), m.rows);
    assert_fails(kryla_solve_host(solver, b, scratch(m.rows, sizeof(double)), &report),
                 KRYLA_NOT_CONVERGED, "out of reach");
    assert_true(report.residual < 1e-14);
    assert_null(strstr(report.attempts, "gmres"));
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

static void singular_systems_succeed_only_if_consistent(void **state)
{
    (void)state;
    for (int windy = 0; windy < 2; windy++) {
        host_matrix m = mesh(10, windy * 0.25, 0);
        number *ones = scratch(m.rows, sizeof(number));
        for (size_t i = 0; i < m.rows; i++)
            ones[i] = 1;
        assert_true(solve(&m, NULL, KRYLA_F64, "").converged);
        kryla_report report = solve(&m, ones, KRYLA_F64, "");
        assert_false(report.converged);
        assert_non_null(strstr(kryla_last_error(ctx), "singular"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ic0_shifts_and_says_so),
        cmocka_unit_test(ilu0_shifts_a_missing_diagonal),
        cmocka_unit_test(ic0_refuses_what_no_shift_mends),
        cmocka_unit_test(preconditioners_follow_new_values),
        cmocka_unit_test(scaling_undoes_bad_units),
        cmocka_unit_test(lu_is_the_last_resort),
        cmocka_unit_test(lu_is_tried_whatever_its_estimate),
        cmocka_unit_test(one_hard_step_does_not_slow_the_next),
        cmocka_unit_test(a_long_list_of_attempts_keeps_its_end),
        cmocka_unit_test(a_method_that_once_worked_may_fail_to_set_up),
        cmocka_unit_test(a_small_maxit_ends_the_plan),
        cmocka_unit_test(a_tolerance_below_rounding_ends_the_plan),
        cmocka_unit_test(singular_systems_succeed_only_if_consistent),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
