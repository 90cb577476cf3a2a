/* Each method on seeded systems of its kind, checked by a residual on the host. */
#include "support/support.h"

typedef enum kind { DEFINITE, INDEFINITE, COMPLEX_SYMMETRIC, GENERAL } kind;
typedef enum helper { BUILT_IN, DEVICE_CALLBACK, HOST_CALLBACK } helper;

static struct row {
    const char *name, *options, *solver;
    kind kind;
    kryla_type type;
    size_t n, columns;
    helper helper;
} rows[] = {
    {"cg", "solver=cg precond=none", "cg", DEFINITE, KRYLA_F64, 300, 1, BUILT_IN},
    {"cg in two kernels", "solver=cg precond=jacobi format=sell", "cg", DEFINITE, KRYLA_F64, 300001,
     1, BUILT_IN},
    {"cg in two stages", "solver=cg precond=jacobi", "cg", DEFINITE, KRYLA_F64, 3001, 1, BUILT_IN},
    {"hermitian cg, many sides", "precond=jacobi", "cg", DEFINITE, KRYLA_C128, 301, 6, BUILT_IN},
    {"cg in single precision", "precond=jacobi", "cg", DEFINITE, KRYLA_F32, 300, 1, BUILT_IN},
    {"cg, more sides than a pass", "precond=none", "cg", DEFINITE, KRYLA_F32, 60, 33, BUILT_IN},
    {"flexible cg", "", "cg", DEFINITE, KRYLA_C128, 300, 2, DEVICE_CALLBACK},
    {"cocg", "precond=jacobi", "cocg", COMPLEX_SYMMETRIC, KRYLA_C128, 300, 1, BUILT_IN},
    {"flexible cocg", "solver=cocg", "cocg", COMPLEX_SYMMETRIC, KRYLA_C64, 300, 1, HOST_CALLBACK},
    {"minres", "solver=minres precond=none", "minres", INDEFINITE, KRYLA_F64, 300, 1, BUILT_IN},
    {"minres, indefinite diagonal", "precond=jacobi", "minres", INDEFINITE, KRYLA_C128, 300, 2,
     BUILT_IN},
    {"minres with jacobi", "solver=minres precond=jacobi", "minres", INDEFINITE, KRYLA_F64, 300, 1,
     BUILT_IN},
    {"minres, any preconditioner", "solver=minres", "minres", INDEFINITE, KRYLA_F32, 300, 1,
     HOST_CALLBACK},
    {"bicgstab", "precond=none", "bicgstab", GENERAL, KRYLA_F32, 300, 1, BUILT_IN},
    {"bicgstab with jacobi", "precond=jacobi", "bicgstab", GENERAL, KRYLA_C128, 300, 3, BUILT_IN},
    {"bicgstab, any preconditioner", "", "bicgstab", GENERAL, KRYLA_F64, 300, 1, DEVICE_CALLBACK},
    {"gmres, short cycles", "solver=gmres precond=jacobi restart=4", "gmres", GENERAL, KRYLA_C128,
     300, 2, BUILT_IN},
    {"gmres, long cycles", "solver=gmres precond=none restart=70", "gmres", INDEFINITE, KRYLA_F64,
     300, 1, BUILT_IN},
    {"flexible gmres", "solver=gmres", "gmres", GENERAL, KRYLA_F32, 300, 1, HOST_CALLBACK},
    {"gmres with jacobi", "solver=gmres precond=jacobi restart=5", "gmres", GENERAL, KRYLA_F64, 300,
     1, BUILT_IN},
};

/* Diagonally dominant, with a diagonal that varies enough for Jacobi to matter. */
static host_matrix generate(const struct row *r)
{
    host_matrix m = {.rows = r->n, .cols = r->n};
    for (size_t i = 0; i < r->n; i++) {
        number diagonal = 6 + (double)random_below(60);
        if (r->kind == INDEFINITE && i % 3 == 0)
            diagonal = -diagonal;
        host_add(&m, i, i, r->kind == COMPLEX_SYMMETRIC ? diagonal + 3 * I : diagonal);
        for (size_t j = i + 1; j < r->n && j < i + 20; j += 16) {
            number value = random_value(r->type);
            host_add(&m, i, j, value);
            host_add(&m, j, i,
                     r->kind == GENERAL             ? random_value(r->type)
                     : r->kind == COMPLEX_SYMMETRIC ? value
                                                    : conj(value));
        }
    }
    return m;
}

static int apply_on_device(void *inner, const kryla_vector *x, kryla_vector *y)
{
    return (int)kryla_apply(inner, x, y);
}

static int copy_on_host(void *user, const void *x, void *y)
{
    const struct row *r = user;
    memcpy(y, x, r->n * (size_t)kryla_type_size(r->type));
    return 0;
}

static void release_operator(void *inner)
{
    kryla_operator_destroy(inner);
}

static kryla_operator *make_helper(struct row *r, kryla_matrix *A)
{
    kryla_operator *M = NULL, *jacobi = NULL;
    kryla_callbacks callbacks = {.rows = (int64_t)r->n,
                                 .cols = (int64_t)r->n,
                                 .type = r->type,
                                 .properties = KRYLA_HERMITIAN | KRYLA_SYMMETRIC};
    if (r->helper == BUILT_IN)
        return NULL;
    if (r->helper == DEVICE_CALLBACK)
        assert_ok(kryla_precond_create(A, "precond=jacobi", &jacobi));
    callbacks.on_device = jacobi ? apply_on_device : NULL;
    callbacks.on_host = jacobi ? NULL : copy_on_host;
    callbacks.release = jacobi ? release_operator : NULL;
    callbacks.user = jacobi ? (void *)jacobi : r;
    assert_ok(kryla_operator_from_callbacks(ctx, &callbacks, &M));
    return M;
}

static void check_row(void **state)
{
    struct row *r = *state;
    skip_unless_supported(r->type);
    if (r->n > 1000 && getenv("KRYLA_TEST_SMALL"))
        skip();
    random_seed((uint64_t)(r - rows));
    host_matrix m = generate(r);
    kryla_matrix *A = make_matrix(&m, r->type, r->options);
    kryla_operator *M = make_helper(r, A);
    kryla_solver *solver = NULL;
    assert_ok(kryla_solver_create_with(A, M, "", &solver));
    kryla_operator_destroy(M);
    kryla_matrix_destroy(A);

    number *b = random_values(r->type, r->n * r->columns);
    for (size_t i = 0; i < r->n * (r->columns - 1); i++) /* columns differ in scale */
        b[i] *= 0x1p-20;
    kryla_vector *rhs = make_block(r->type, r->n, r->columns, KRYLA_COLUMN_MAJOR, b);
    kryla_vector *x = make_block(r->type, r->n, r->columns, KRYLA_COLUMN_MAJOR, NULL);
    kryla_report report, again;
    assert_ok(kryla_solve(solver, rhs, x, &report));
    assert_true(report.converged);
    assert_string_equal(report.solver, r->solver);
    assert_in_range(report.iterations, 4, strstr(r->options, "jacobi") ? 30 : 250);
    const number *found = read_values(x);
    double worst = 0, rounding = tolerance_of(r->type) / 30;
    for (size_t c = 0; c < r->columns; c++)
        worst = fmax(worst, host_residual(&m, found + c * r->n, b + c * r->n));
    assert_true(worst <= (rounding < 1e-10 ? 1e-8 : 1e-5) + rounding);
    assert_true(fabs(worst - report.residual) <= rounding);

    assert_ok(kryla_solve(solver, rhs, x, &again));
    assert_int_equal(again.iterations, report.iterations);
    assert_memory_equal(read_values(x), found, r->n * r->columns * sizeof *found);
    kryla_vector_destroy(rhs);
    kryla_vector_destroy(x);
    kryla_solver_destroy(solver);
}

/* No buffer holds more than a sixth of the basis and its preconditioned vectors. */
static int open_small_device(void **state)
{
    const char *given = getenv("KRYLA_TRAITS");
    char traits[512];
    snprintf(traits, sizeof traits, "%s largest_buffer=15000", given ? given : "");
    setenv("KRYLA_TRAITS", traits, 1);
    return open_device(state);
}

int main(void)
{
    struct CMUnitTest tests[COUNT(rows)] = {0};
    ADD_ROWS(tests, rows, check_row);
    struct row *flexible = rows;
    while (strcmp(flexible->name, "flexible gmres") != 0)
        flexible++;
    const struct CMUnitTest in_pieces[] = {
        {.name = "gmres, basis in pieces", .test_func = check_row, .initial_state = flexible}};
    int failures = cmocka_run_group_tests(tests, open_device, close_device);
    return failures + cmocka_run_group_tests(in_pieces, open_small_device, close_device);
}
