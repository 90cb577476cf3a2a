/* What goes wrong around a solve: nothing to do, bad numbers, breakdown, limits and monitors. */
#include "support/support.h"

static const char *const methods[] = {"solver=cg", "solver=cocg", "solver=minres",
                                      "solver=bicgstab", "solver=gmres"};

typedef struct outcome {
    kryla_status status;
    kryla_report report;
    number *x;
} outcome;

static outcome solve_with(kryla_solver *solver, kryla_type type, size_t n, const number *b,
                          const number *guess)
{
    kryla_vector *rhs = make_vector(type, n, b), *x = make_vector(type, n, guess);
    outcome o;
    assert_ok(kryla_solver_set_options(solver, guess ? "guess=x" : "guess=zero"));
    o.status = kryla_solve(solver, rhs, x, &o.report);
    o.x = read_values(x);
    kryla_vector_destroy(rhs);
    kryla_vector_destroy(x);
    return o;
}

static kryla_solver *make_solver(const host_matrix *m, kryla_type type, const char *first,
                                 const char *second)
{
    skip_unless_supported(type);
    kryla_matrix *A = make_matrix(m, type, first);
    kryla_solver *solver = NULL;
    assert_ok(kryla_solver_create(A, second, &solver));
    kryla_matrix_destroy(A);
    return solver;
}

static outcome solve(const host_matrix *m, kryla_type type, const char *first, const char *second,
                     const number *b, const number *guess)
{
    kryla_solver *solver = make_solver(m, type, first, second);
    outcome o = solve_with(solver, type, m->rows, b, guess);
    kryla_solver_destroy(solver);
    return o;
}

static host_matrix tridiagonal(size_t n, double diagonal)
{
    host_matrix m = {.rows = n, .cols = n};
    for (size_t i = 0; i < n; i++) {
        host_add(&m, i, i, diagonal);
        if (i) {
            host_add(&m, i, i - 1, -1);
            host_add(&m, i - 1, i, -1);
        }
    }
    return m;
}

static void nothing_to_solve(void **state)
{
    (void)state;
    host_matrix m = host_from_dense(2, 2, (number[]){2, 0, 0, 2});
    const number zeros[] = {0, 0}, ones[] = {1, 1}, twos[] = {2, 2};
    for (size_t k = 0; k < COUNT(methods); k++) {
        outcome o = solve(&m, KRYLA_F32, methods[k], "precond=none", zeros, ones);
        assert_true(o.report.converged && o.report.iterations == 0 && o.report.residual == 0);
        assert_close(o.x, zeros, 2, 0);
        o = solve(&m, KRYLA_F32, methods[k], "precond=none", twos, ones);
        assert_true(o.report.converged && o.report.iterations == 0);
        assert_close(o.x, ones, 2, 0);
    }
    assert_true(solve(&(host_matrix){0}, KRYLA_F32, "", "", NULL, NULL).report.converged);
}

static void one_step_solves_a_multiple_of_the_identity(void **state)
{
    (void)state;
    host_matrix m = host_from_dense(2, 2, (number[]){2, 0, 0, 2});
    for (size_t k = 0; k < COUNT(methods); k++) {
        outcome o = solve(&m, KRYLA_F64, methods[k], "precond=none", (number[]){2, 0}, NULL);
        assert_true(o.report.converged && o.report.iterations == 1);
        assert_close(o.x, ((number[]){1, 0}), 2, 1e-15);
    }
}

static void zero_diagonal(void **state)
{
    (void)state;
    for (int stored = 0; stored < 2; stored++) {
        host_matrix m = host_from_dense(2, 2, (number[]){0, 1, 1, 0});
        for (size_t i = 0; stored && i < 2; i++)
            host_add(&m, i, i, 0);
        outcome o = solve(&m, KRYLA_F64, "solver=gmres", "precond=none", (number[]){1, 2}, NULL);
        assert_close(o.x, ((number[]){2, 1}), 2, 1e-14);
        kryla_matrix *A = make_matrix(&m, KRYLA_F64, "");
        kryla_solver *solver = NULL;
        assert_fails(kryla_solver_create(A, "precond=jacobi", &solver), KRYLA_ZERO_PIVOT, "row 0");
        assert_null(solver);
        kryla_matrix_destroy(A);
    }
}

static void false_convergence(void **state)
{
    (void)state;
    enum { N = 1000 };
    if (getenv("KRYLA_TEST_SMALL"))
        skip();
    host_matrix m = tridiagonal(N, 2);
    number *b = scratch(N, sizeof *b);
    for (size_t i = 0; i < N; i++)
        b[i] = (float)(sin(M_PI * (double)(i + 1) / (N + 1)) + 0.1);
    outcome o = solve(&m, KRYLA_F32, "solver=cg", "precond=jacobi tol=1e-6", b, NULL);
    assert_fails(o.status, KRYLA_NOT_CONVERGED, "did not converge");
    assert_false(o.report.converged);
    double residual = host_residual(&m, o.x, b);
    assert_true(residual > 1e-3 && fabs(log(o.report.residual / residual)) < 0.7);
}

static void nan_in_the_input(void **state)
{
    (void)state;
    host_matrix m = tridiagonal(3, 2);
    const number good[] = {1, 2, 3}, bad[] = {1, NAN, 3};
    outcome o = solve(&m, KRYLA_F32, "", "", bad, good);
    assert_fails(o.status, KRYLA_NOT_FINITE, "right-hand side");
    assert_false(o.report.converged);
    assert_close(o.x, good, 3, 0);
    assert_fails(solve(&m, KRYLA_F32, "", "", good, bad).status, KRYLA_NOT_FINITE, "guess");
}

static void gmres_conjugates(void **state)
{
    (void)state;
    host_matrix m = host_from_dense(3, 3, (number[]){2 + I, 1, 0, I, 3, 1 - I, 0, 2, 1 + 2 * I});
    outcome o = solve(&m, KRYLA_C128, "solver=gmres", "precond=none",
                      (number[]){2 + 2 * I, 2 * I, 3 + 3 * I}, NULL);
    assert_in_range(o.report.iterations, 1, 3);
    assert_close(o.x, ((number[]){1, I, 1 - I}), 3, 1e-13);
}

static void right_sides_of_any_scale(void **state)
{
    (void)state;
    host_matrix m = tridiagonal(50, 3);
    const double scales[] = {1e-300, 1e300};
    for (size_t k = 0; k < COUNT(scales); k++) {
        number *b = random_values(KRYLA_F64, 50);
        for (size_t i = 0; i < 50; i++)
            b[i] *= scales[k];
        outcome o = solve(&m, KRYLA_F64, "solver=cg", "precond=none", b, NULL);
        assert_ok(o.status);
        assert_true(host_residual(&m, o.x, b) <= 1.001e-8);
    }
}

static void auto_leaves_cg_on_an_indefinite_system(void **state)
{
    (void)state;
    host_matrix m = tridiagonal(60, 1.1);
    const number *b = random_values(KRYLA_F64, 60);
    outcome o = solve(&m, KRYLA_F64, "", "precond=none", b, NULL);
    assert_ok(o.status);
    assert_string_equal(o.report.solver, "minres");
    assert_non_null(strstr(o.report.attempts, "cg + none"));
    assert_true(host_residual(&m, o.x, b) <= 1.001e-8);
}

static void an_inconsistent_system_fails(void **state)
{
    (void)state;
    host_matrix m = host_from_dense(2, 2, (number[]){1, 1, 1, 1});
    const number b[] = {1, 2};
    for (size_t k = 0; k < COUNT(methods); k++) {
        outcome o = solve(&m, KRYLA_F64, methods[k], "precond=none maxit=50", b, NULL);
        assert_int_equal(o.status, KRYLA_NOT_CONVERGED);
        assert_true(!o.report.converged && o.report.residual > 0.3 && isfinite(o.report.residual));
    }
}

typedef struct watch {
    kryla_solver *solver;
    const host_matrix *m;
    const number *b;
    int64_t calls, stop_at;
    double worst_gap;
} watch;

static int compare_with_iterate(void *user, int64_t iteration, double residual)
{
    watch *w = user;
    w->calls += iteration == w->calls + 1;
    if (w->m) {
        kryla_vector *x = make_vector(KRYLA_F64, w->m->rows, NULL);
        assert_ok(kryla_solver_get_iterate(w->solver, x));
        w->worst_gap =
            fmax(w->worst_gap, fabs(host_residual(w->m, read_values(x), w->b) / residual - 1));
        kryla_vector_destroy(x);
    }
    return iteration == w->stop_at;
}

static void monitors_and_limits_are_exact(void **state)
{
    (void)state;
    host_matrix m = tridiagonal(80, 2.1);
    const number *b = random_values(KRYLA_F64, 80);
    for (size_t k = 0; k < COUNT(methods); k++) {
        watch w = {.m = &m, .b = b, .stop_at = 7};
        w.solver = make_solver(&m, KRYLA_F64, methods[k], "precond=none lookahead=0");
        assert_ok(kryla_solver_set_monitor(w.solver, compare_with_iterate, &w));
        outcome stopped = solve_with(w.solver, KRYLA_F64, 80, b, NULL);
        assert_int_equal(stopped.report.reason, KRYLA_REASON_STOPPED);
        assert_true(w.calls == 7 && stopped.report.iterations == 7 && w.worst_gap < 1e-6);

        w = (watch){.solver = w.solver};
        assert_ok(kryla_solver_set_options(w.solver, "lookahead=auto maxit=7"));
        outcome limited = solve_with(w.solver, KRYLA_F64, 80, b, NULL);
        assert_int_equal(limited.report.reason, KRYLA_REASON_MAXIT);
        assert_close(limited.x, stopped.x, 80, 1e-14);

        w.calls = 0;
        assert_ok(kryla_solver_set_options(w.solver, "maxit=1000"));
        outcome whole = solve_with(w.solver, KRYLA_F64, 80, b, NULL);
        assert_int_equal(whole.report.iterations, w.calls);

        w.calls = 0;
        assert_ok(kryla_solver_set_options(w.solver, "interval=3600"));
        assert_true(solve_with(w.solver, KRYLA_F64, 80, b, NULL).report.converged && !w.calls);
        kryla_solver_destroy(w.solver);
    }
}

static void a_solver_follows_new_values(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    host_matrix m = tridiagonal(80, 3);
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, "");
    kryla_solver *solver = NULL;
    assert_ok(kryla_solver_create(A, "precond=jacobi", &solver));
    const number *b = random_values(KRYLA_F64, 80);
    for (int round = 0; round < 3; round++) { /* symmetric, symmetric again, then not */
        for (size_t k = 0; k < m.count; k++)
            m.values[k] *= m.row[k] == m.col[k] ? 2 + (double)(k % 5) : round == 2 && k % 2 ? 3 : 1;
        assert_ok(kryla_matrix_update(A, as_type(KRYLA_F64, m.values, m.count)));
        outcome o = solve_with(solver, KRYLA_F64, 80, b, NULL);
        assert_string_equal(o.report.solver, round < 2 ? "cg" : "bicgstab");
        assert_true(host_residual(&m, o.x, b) <= 1.001e-8 && o.report.iterations < 15);
    }
    kryla_matrix_destroy(A);
    kryla_solver_destroy(solver);
}

static int count_and_copy(void *calls, const void *x, void *y)
{
    ++*(int64_t *)calls;
    memcpy(y, x, 80 * sizeof(float));
    return 0;
}

static void host_operators_skip_finished_columns(void **state)
{
    (void)state;
    host_matrix m = tridiagonal(80, 3);
    kryla_matrix *A = make_matrix(&m, KRYLA_F32, "");
    int64_t calls = 0;
    const kryla_callbacks identity = {
        .rows = 80, .cols = 80, .type = KRYLA_F32, .on_host = count_and_copy, .user = &calls};
    kryla_operator *M = NULL;
    kryla_solver *solver = NULL;
    assert_ok(kryla_operator_from_callbacks(ctx, &identity, &M));
    assert_ok(kryla_solver_create_with(A, M, "solver=cg", &solver));
    number values[2 * 80] = {1}; /* the second column is zero */
    kryla_vector *b = make_block(KRYLA_F32, 80, 2, KRYLA_COLUMN_MAJOR, values);
    kryla_vector *x = make_block(KRYLA_F32, 80, 2, KRYLA_COLUMN_MAJOR, NULL);
    kryla_report report;
    assert_ok(kryla_solve(solver, b, x, &report));
    assert_int_equal(calls, report.iterations);
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
    kryla_solver_destroy(solver);
    kryla_operator_destroy(M);
    kryla_matrix_destroy(A);
}

static void sizes_and_options_are_checked(void **state)
{
    (void)state;
    host_matrix wide = host_from_dense(1, 2, (number[]){1, 2}), m = tridiagonal(3, 2);
    kryla_matrix *A = make_matrix(&wide, KRYLA_F32, "");
    kryla_solver *solver = NULL;
    assert_fails(kryla_solver_create(A, "", &solver), KRYLA_BAD_SIZE, "square");
    kryla_matrix_destroy(A);
    solver = make_solver(&m, KRYLA_F32, "", "");
    assert_fails(kryla_solver_set_options(solver, "solver=qmr"), KRYLA_BAD_OPTION,
                 "cg|cocg|minres");
    assert_fails(kryla_solver_set_options(solver, "tolerance=1"), KRYLA_BAD_OPTION, "tol, ");
    assert_fails(kryla_solver_set_options(solver, "sigma=7"), KRYLA_BAD_OPTION, "matrix is made");
    assert_fails(kryla_solver_set_options(solver, "profile=on"), KRYLA_BAD_OPTION, "context is");
    assert_ok(kryla_solver_set_options(solver, "format=auto profile=off"));
    assert_fails(solve_with(solver, KRYLA_F32, 2, NULL, NULL).status, KRYLA_BAD_SIZE, "b is 2 x 1");
    kryla_solver_destroy(solver);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_to_solve),
        cmocka_unit_test(one_step_solves_a_multiple_of_the_identity),
        cmocka_unit_test(zero_diagonal),
        cmocka_unit_test(false_convergence),
        cmocka_unit_test(nan_in_the_input),
        cmocka_unit_test(gmres_conjugates),
        cmocka_unit_test(right_sides_of_any_scale),
        cmocka_unit_test(auto_leaves_cg_on_an_indefinite_system),
        cmocka_unit_test(an_inconsistent_system_fails),
        cmocka_unit_test(monitors_and_limits_are_exact),
        cmocka_unit_test(a_solver_follows_new_values),
        cmocka_unit_test(host_operators_skip_finished_columns),
        cmocka_unit_test(sizes_and_options_are_checked),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
