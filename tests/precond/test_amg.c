/* Multigrid: solutions against host residuals, and iteration counts that Jacobi is far from. */
#include "support/support.h"

/* A 5-point grid with random conductances, and the ways in which it is varied. */
typedef struct grid {
    size_t width;
    double scale;      /* of all entries; 0 for 1 */
    double contrast;   /* decades that the conductances span */
    double wind;       /* upwinded convection along x */
    double crosswind;  /* and along y */
    number shift;      /* on the diagonal */
    double twist;      /* the phase of each link, which keeps the matrix Hermitian */
    double sideways;   /* weakens the links along y by this share */
    bool floats;       /* no walls, so that it is semidefinite */
    bool in_two_parts; /* no links across the middle */
    bool fixed_rows;   /* every 17th row is one of the identity, but its column stays */
    bool hub;          /* one more unknown is linked to all */
} grid;

static void add_entry(host_matrix *m, const grid *g, size_t i, size_t j, number value)
{
    if (!g->fixed_rows || i % 17)
        host_add(m, i, j, value * (g->scale != 0 ? g->scale : 1));
}

static void add_link(host_matrix *m, const grid *g, size_t i, size_t j, double k, double wind)
{
    k *= pow(10, g->contrast * creal(random_value(KRYLA_F64)) / 2);
    add_entry(m, g, i, i, k);
    add_entry(m, g, j, j, k + wind);
    add_entry(m, g, i, j, -k * cexp(I * g->twist));
    add_entry(m, g, j, i, -k * cexp(-I * g->twist) - wind);
}

static host_matrix make_grid(const grid *g)
{
    size_t w = g->width, n = w * w;
    host_matrix m = {.rows = n + g->hub, .cols = n + g->hub};
    random_seed(3);
    for (size_t i = 0; i < n; i++) {
        bool at_wall = i % w == 0 || i % w == w - 1;
        add_entry(&m, g, i, i, g->shift + (at_wall && !g->floats));
        if (g->fixed_rows && i % 17 == 0)
            host_add(&m, i, i, 1);
        if (i % w + 1 < w)
            add_link(&m, g, i, i + 1, 1, g->wind);
        if (i + w < n && !(g->in_two_parts && i / w == w / 2))
            add_link(&m, g, i, i + w, 1 - g->sideways, g->crosswind);
        if (g->hub)
            add_link(&m, g, i, n, 0.5, 0);
    }
    return m;
}

/* Solves for a load in the range of m, checks the residual on the host, and gives the count. */
static int64_t solve_and_check(kryla_solver *solver, const host_matrix *m, kryla_type type,
                               number **solution)
{
    random_seed(5);
    number *load = host_product(m, random_values(type, m->rows), 1);
    kryla_vector *b = make_vector(type, m->rows, load), *x = make_vector(type, m->rows, load);
    kryla_report report;
    assert_ok(kryla_solve(solver, b, x, &report));
    assert_string_equal(report.precond, "amg");
    number *values = read_values(x);
    assert_true(host_residual(m, values, load) < (tolerance_of(type) > 1e-9 ? 2e-5 : 2e-8));
    if (solution)
        *solution = values;
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
    return report.iterations;
}

static kryla_solver *make_solver(kryla_matrix *A, const char *options)
{
    char all[256];
    /* These systems are too small for `auto` to round them. */
    snprintf(all, sizeof all, "precond=amg maxit=200 amg_precision=single %s", options);
    kryla_solver *solver;
    assert_ok(kryla_solver_create(A, all, &solver));
    return solver;
}

static int64_t count_iterations(const host_matrix *m, kryla_type type, const char *options,
                                number **solution)
{
    kryla_matrix *A = make_matrix(m, type, "format=csr");
    kryla_solver *solver = make_solver(A, options);
    int64_t iterations = solve_and_check(solver, m, type, solution);
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
    return iterations;
}

/* Each row runs with smoothed aggregation and with classical coarsening, unless it names one. */
static struct row {
    const char *name;
    kryla_type type;
    grid grid;
    const char *options;
    int64_t most_iterations;
} rows[] = {
    {"Poisson", KRYLA_F64, {.width = 64}, "", 22},
    {"plain aggregation", KRYLA_F64, {.width = 64}, "coarsening=plain", 45},
    {"Chebyshev", KRYLA_F64, {.width = 64}, "smoother=chebyshev sweeps=3", 12},
    {"Jacobi", KRYLA_F64, {.width = 64}, "smoother=jacobi", 22},
    {"DILU", KRYLA_F64, {.width = 64}, "smoother=dilu", 16},
    {"W-cycle", KRYLA_F64, {.width = 64}, "cycle=w", 20},
    {"coarse levels in double", KRYLA_F64, {.width = 64}, "amg_precision=full", 22},
    {"single precision", KRYLA_F32, {.width = 64}, "", 14},
    {"rough", KRYLA_F64, {.width = 64, .contrast = 4}, "", 35},
    {"beyond single precision", KRYLA_F64, {.width = 96, .contrast = 14}, "amg_precision=auto", 35},
    {"thinned", KRYLA_F64, {.width = 96, .contrast = 4}, "solves=many", 25},
    {"anisotropic", KRYLA_F64, {.width = 64, .sideways = 0.999}, "", 22},
    {"convective", KRYLA_F64, {.width = 64, .wind = 20}, "", 32},
    {"oblique flow", KRYLA_F64, {.width = 120, .wind = 10, .crosswind = 3}, "", 50},
    {"negative definite", KRYLA_F64, {.width = 64, .scale = -1}, "", 22},
    {"tiny entries", KRYLA_F64, {.width = 64, .scale = 1e-60}, "", 22},
    {"huge entries", KRYLA_F64, {.width = 64, .scale = 1e60}, "", 22},
    {"complex symmetric", KRYLA_C128, {.width = 64, .shift = 0.01 * I}, "", 22},
    {"Hermitian", KRYLA_C128, {.width = 64, .twist = 0.02}, "", 25},
    {"semidefinite", KRYLA_F64, {.width = 64, .floats = true}, "", 22},
    {"two floating parts", KRYLA_F64, {.width = 64, .floats = true, .in_two_parts = true}, "", 22},
    {"identity rows", KRYLA_F64, {.width = 64, .fixed_rows = true}, "", 15},
    {"a dense row and column", KRYLA_F64, {.width = 64, .hub = true}, "", 22},
    {"nothing to coarsen", KRYLA_F64, {.width = 64, .shift = 100}, "", 12},
    {"smaller than the coarsest level", KRYLA_F64, {.width = 9}, "", 1},
    {"one unknown", KRYLA_F64, {.width = 1}, "", 1},
};

static void check_row(void **state)
{
    const struct row *r = *state;
    skip_unless_supported(r->type);
    host_matrix m = make_grid(&r->grid);
    for (int classical = 0; classical < 2; classical++) {
        char options[128];
        snprintf(options, sizeof options, "coarsening=%s %s", classical ? "classical" : "smoothed",
                 r->options);
        assert_in_range(count_iterations(&m, r->type, options, NULL), 1, r->most_iterations);
    }
}

static void repeats_bit_for_bit(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    host_matrix m = make_grid(&(grid){.width = 96, .contrast = 4});
    for (int many = 0; many < 2; many++) {
        number *first = NULL, *again = NULL;
        for (int run = 0; run < 10; run++) {
            count_iterations(&m, KRYLA_F64, many ? "solves=many" : "", run ? &again : &first);
            if (run)
                assert_memory_equal(first, again, m.rows * sizeof *first);
        }
    }
}

static void count_hierarchies(void *count, int level, const char *line)
{
    (void)level;
    *(int *)count += strstr(line, "operator complexity") != NULL;
}

static void new_values_keep_the_coarsening_while_it_fits(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    const struct {
        grid grid;
        int hierarchies;
    } steps[] = {{{.width = 64}, 1},
                 {{.width = 64, .scale = 1000, .contrast = 0.1}, 1},
                 {{.width = 64, .shift = 0.1}, 1},
                 {{.width = 64, .sideways = 0.999}, 2},
                 {{.width = 64, .sideways = 0.999, .scale = 1e-50}, 3}};
    int hierarchies = 0;
    assert_ok(kryla_context_set_log(ctx, 1, count_hierarchies, &hierarchies));
    host_matrix m = make_grid(&steps[0].grid);
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, "format=csr");
    kryla_solver *solver = make_solver(A, "solves=many");
    for (size_t k = 0; k < COUNT(steps); k++) {
        m = make_grid(&steps[k].grid);
        assert_ok(kryla_matrix_update(A, as_type(KRYLA_F64, m.values, m.count)));
        assert_in_range(solve_and_check(solver, &m, KRYLA_F64, NULL), 1, 22);
        assert_int_equal(hierarchies, steps[k].hierarchies);
    }
    assert_ok(kryla_context_set_log(ctx, 0, NULL, NULL));
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

/* A plane truss of triangles, held at one end. */
static host_matrix make_truss(size_t length, size_t height, number *motions)
{
    size_t n = 2 * length * height;
    host_matrix m = {.rows = n, .cols = n};
    for (size_t i = 0; i < length * height; i++) {
        size_t x = i / height, y = i % height;
        motions[2 * i] = motions[n + 2 * i + 1] = 1;
        motions[2 * n + 2 * i] = -(double)y;
        motions[2 * n + 2 * i + 1] = (double)x;
        for (size_t c = 0; c < 2 && x == 0; c++)
            host_add(&m, 2 * i + c, 2 * i + c, 1);
        for (size_t bar = 1; bar < 4; bar++) {
            const size_t along[2] = {bar / 2, bar % 2}, j = i + along[0] * height + along[1];
            for (size_t e = 0; e < 16 && x + along[0] < length && y + along[1] < height; e++) {
                double k = (double)(along[e % 2] * along[e / 2 % 2]);
                size_t from = e / 4 % 2 ? j : i, to = e / 8 ? j : i;
                host_add(&m, 2 * from + e % 2, 2 * to + e / 2 % 2, from == to ? k : -k);
            }
        }
    }
    return m;
}

static void rigid_motions_help_elasticity(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    enum { LENGTH = 240, HEIGHT = 12, ROWS = 2 * LENGTH * HEIGHT };
    number *motions = scratch((size_t)3 * ROWS, sizeof *motions);
    host_matrix m = make_truss(LENGTH, HEIGHT, motions);
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, "format=csr block=2");
    kryla_solver *solver = make_solver(A, "");
    int64_t without = solve_and_check(solver, &m, KRYLA_F64, NULL);
    kryla_vector *V = make_block(KRYLA_F64, ROWS, 3, KRYLA_COLUMN_MAJOR, motions);
    assert_ok(kryla_matrix_set_near_null(A, V));
    kryla_vector_destroy(V);
    assert_in_range(solve_and_check(solver, &m, KRYLA_F64, NULL), 1, 2 * without / 3);

    V = make_vector(KRYLA_F64, ROWS - 1, motions);
    assert_fails(kryla_matrix_set_near_null(A, V), KRYLA_BAD_SIZE, "near-null");
    kryla_vector_destroy(V);
    motions[7] = NAN;
    V = make_vector(KRYLA_F64, ROWS, motions);
    assert_fails(kryla_matrix_set_near_null(A, V), KRYLA_NOT_FINITE, "near-null");
    kryla_vector_destroy(V);
    assert_ok(kryla_matrix_set_near_null(A, NULL));
    assert_int_equal(solve_and_check(solver, &m, KRYLA_F64, NULL), without);
    kryla_solver_destroy(solver);
    kryla_matrix_destroy(A);
}

/* CG needs a symmetric cycle; and columns of any size must not disturb each other. */
static void the_cycle_is_symmetric_on_columns_of_any_size(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    host_matrix m = make_grid(&(grid){.width = 48, .contrast = 2});
    size_t n = m.rows;
    number *given = random_values(KRYLA_F64, 2 * n);
    for (size_t i = 0; i < n; i++)
        given[n + i] = given[i] * 1e-70 + given[n + i] * 1e-71;
    kryla_matrix *A = make_matrix(&m, KRYLA_F64, "format=csr");
    kryla_operator *M;
    assert_ok(kryla_precond_create(A, "precond=amg amg_precision=single", &M));
    kryla_vector *x = make_block(KRYLA_F64, n, 2, KRYLA_ROW_MAJOR, given);
    kryla_vector *y = make_block(KRYLA_F64, n, 2, KRYLA_ROW_MAJOR, given);
    assert_ok(kryla_apply(M, x, y));
    number *result = read_values(y), forth = 0, back = 0;
    for (size_t i = 0; i < n; i++) {
        forth += given[i] * result[n + i] * 1e70;
        back += given[n + i] * result[i] * 1e70;
    }
    assert_true(creal(forth) > 0);
    assert_close(&forth, &back, 1, 1e-5);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    kryla_operator_destroy(M);
    kryla_matrix_destroy(A);
}

/* A chain whose links reach far, and a last unknown that is held and linked to all. */
static host_matrix make_chain(size_t n, size_t reach, double twist)
{
    const grid g = {.contrast = 0.3, .twist = twist};
    host_matrix m = {.rows = n, .cols = n};
    random_seed(11);
    host_add(&m, n - 1, n - 1, 100);
    for (size_t i = 0; i < n - 1; i++) {
        add_link(&m, &g, i, n - 1, 0.01, 0);
        for (size_t j = i + 1; j <= i + reach && j < n - 1; j++)
            add_link(&m, &g, i, j, 1, 0);
    }
    return m;
}

/* Column after column. */
static number *dense_prolongator(kryla_operator *M, size_t *columns)
{
    kryla_matrix *P, *next;
    kryla_matrix_info info;
    assert_ok(kryla_amg_prolongator(M, 0, &P));
    assert_ok(kryla_amg_prolongator(M, 1, &next));
    assert_null(next);
    assert_ok(kryla_matrix_describe(P, &info));
    size_t n = (size_t)info.rows, nnz = (size_t)info.nnz;
    int32_t *start = scratch(n + 1, sizeof *start), *col = scratch(nnz, sizeof *col);
    *columns = (size_t)info.cols;
    number *values = scratch(nnz, sizeof *values), *dense = scratch(n * *columns, sizeof *dense);
    assert_ok(kryla_matrix_read(P, start, col, values));
    for (size_t i = 0; i < n; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++) {
            assert_true(k == start[i] || col[k - 1] < col[k]);
            dense[(size_t)col[k] * n + i] = values[k];
        }
    kryla_matrix_destroy(P);
    return dense;
}

/* x += P (P^H A P)^-1 P^H (b - A x), by making the columns of P conjugate. Spoils P. */
static void correct_on_host(const host_matrix *m, number *P, size_t columns, const number *b,
                            number *x)
{
    size_t n = m->rows;
    for (number *p = P; p < P + columns * n; p += n) {
        number *product = host_product(m, p, 1), energy = 0, step = 0;
        for (size_t i = 0; i < n; i++) {
            energy += conj(product[i]) * p[i];
            step += conj(p[i]) * b[i] - conj(product[i]) * x[i];
        }
        for (size_t i = 0; i < n; i++)
            x[i] += step / energy * p[i];
        for (number *q = p + n; q < P + columns * n; q += n) {
            number share = 0;
            for (size_t i = 0; i < n; i++)
                share += conj(product[i]) * q[i] / energy;
            for (size_t i = 0; i < n; i++)
                q[i] -= share * p[i];
        }
    }
}

/* The entries off the diagonal have no repeats, and those on it are positive. */
static void sweep_on_host(const host_matrix *m, const number *b, number *x)
{
    double *norm = scratch(m->rows, sizeof *norm);
    for (size_t k = 0; k < m->count; k++)
        norm[m->row[k]] += cabs(m->values[k]);
    number *product = host_product(m, x, 1);
    for (size_t i = 0; i < m->rows; i++)
        x[i] += 2 / 1.3 * (b[i] - product[i]) / norm[i];
}

static void check_two_levels(size_t reach)
{
    enum { ROWS = 1500 };
    host_matrix m = make_chain(ROWS, reach, 0.01);
    kryla_matrix *A = make_matrix(&m, KRYLA_C128, "format=csr");
    kryla_operator *M;
    assert_ok(kryla_precond_create(A, "precond=amg amg_precision=full smoother=jacobi", &M));
    size_t columns;
    number *P = dense_prolongator(M, &columns), *load = random_values(KRYLA_C128, ROWS);
    number *want = scratch(ROWS, sizeof *want);
    sweep_on_host(&m, load, want);
    correct_on_host(&m, P, columns, load, want);
    sweep_on_host(&m, load, want);
    kryla_vector *b = make_vector(KRYLA_C128, ROWS, load), *x = make_vector(KRYLA_C128, ROWS, load);
    assert_ok(kryla_apply(M, b, x));
    assert_close(read_values(x), want, ROWS, 1e-10);
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
    kryla_operator_destroy(M);
    kryla_matrix_destroy(A);
}

/* A CPU forms the coarse matrix in one way for short rows, and in another for long ones. */
static void two_levels_match_a_cycle_on_the_host(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_C128);
    check_two_levels(8);
    check_two_levels(24);
}

static void a_zero_diagonal_is_named(void **state)
{
    (void)state;
    host_matrix m = host_from_dense(2, 2, (number[]){1, 1, 1, 0});
    kryla_matrix *A = make_matrix(&m, KRYLA_F32, "");
    kryla_solver *solver;
    assert_fails(kryla_solver_create(A, "precond=amg", &solver), KRYLA_ZERO_PIVOT, "row 1");
    kryla_matrix_destroy(A);
}

/* A ballast leaves ever more room, so the set-up fails at one place after another. */
static void running_out_of_memory_leaks_nothing(void **state)
{
    (void)state;
    enum { MEMORY = 8000000, STEP = 1 << 14 };
    char traits[256];
    const char *given = getenv("KRYLA_TRAITS");
    snprintf(traits, sizeof traits, "%s memory=%d", given ? given : "", MEMORY);
    kryla_context *shared = ctx;
    setenv("KRYLA_TRAITS", traits, 1);
    assert_ok(kryla_context_create("", &ctx));
    *strrchr(traits, ' ') = '\0';
    setenv("KRYLA_TRAITS", traits, 1);

    host_matrix m = make_grid(&(grid){.width = 48});
    kryla_matrix *A = make_matrix(&m, KRYLA_F32, "format=csr");
    kryla_array *ballast[MEMORY / STEP + 1];
    for (int many = 0; many < 2; many++) {
        size_t count = 0, failures = 0;
        while (!kryla_array_create(ctx, STEP, NULL, &ballast[count]))
            count++;
        for (kryla_status status = KRYLA_NO_MEMORY; status; failures += status != KRYLA_OK) {
            kryla_statistics before, after;
            kryla_operator *M;
            kryla_array_destroy(ballast[--count]);
            assert_ok(kryla_context_statistics(ctx, &before));
            status = kryla_precond_create(A, many ? "precond=amg solves=many" : "precond=amg", &M);
            assert_true(status == KRYLA_OK || status == KRYLA_NO_MEMORY);
            kryla_operator_destroy(M);
            assert_ok(kryla_context_statistics(ctx, &after));
            assert_int_equal(after.memory_in_use, before.memory_in_use);
        }
        assert_true(failures > 10);
        while (count)
            kryla_array_destroy(ballast[--count]);
    }
    kryla_matrix_destroy(A);
    kryla_context_destroy(ctx);
    ctx = shared;
}

int main(void)
{
    enum { OTHERS = 7 };
    struct CMUnitTest tests[OTHERS + COUNT(rows)] = {
        cmocka_unit_test(repeats_bit_for_bit),
        cmocka_unit_test(new_values_keep_the_coarsening_while_it_fits),
        cmocka_unit_test(rigid_motions_help_elasticity),
        cmocka_unit_test(the_cycle_is_symmetric_on_columns_of_any_size),
        cmocka_unit_test(two_levels_match_a_cycle_on_the_host),
        cmocka_unit_test(a_zero_diagonal_is_named),
        cmocka_unit_test(running_out_of_memory_leaks_nothing)};
    ADD_ROWS(tests, rows, check_row);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
