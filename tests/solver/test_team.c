/* Threads with a context each stand for the processes of a team. They share the rows of a
 * tridiagonal system. */
#include "support/support.h"
#include <pthread.h>

enum { MEMBERS = 3, ROWS = 300, MOST_SUMS = 129 };

static const int first_rows[MEMBERS + 1] = {0, 100, 100, ROWS}; /* one has none */

typedef struct crew {
    const char *options;
    bool has_halos;
    int failing_exchange; /* the last member's, counted from 1 */
    pthread_barrier_t barrier;
    double parts[MEMBERS][MOST_SUMS];
    float posted[ROWS + 2], b[ROWS], x[ROWS];
} crew;

typedef struct member {
    crew *crew;
    int number, first, rows, exchanges;
    kryla_context *ctx;
    kryla_vector *neighbours;
    kryla_status status;
    kryla_report report;
} member;

static int add_up(void *user, double *values, int count)
{
    member *m = user;
    memcpy(m->crew->parts[m->number], values, (size_t)count * sizeof *values);
    pthread_barrier_wait(&m->crew->barrier);
    for (int k = 0; k < count; k++)
        values[k] = m->crew->parts[0][k] + m->crew->parts[1][k] + m->crew->parts[2][k];
    pthread_barrier_wait(&m->crew->barrier);
    return 0;
}

static int end_exchange(member *m)
{
    pthread_barrier_wait(&m->crew->barrier);
    return m->number == MEMBERS - 1 && ++m->exchanges == m->crew->failing_exchange ? -1 : 0;
}

static int sum_neighbours(void *user, const void *in, void *out)
{
    member *m = user;
    float *own = m->crew->posted + 1 + m->first;
    memcpy(own, in, (size_t)m->rows * sizeof *own);
    pthread_barrier_wait(&m->crew->barrier);
    for (int i = 0; i < m->rows; i++)
        ((float *)out)[i] = own[i - 1] + own[i + 1];
    return end_exchange(m);
}

/* y = 2.5 x - its two neighbours */
static int multiply(void *user, const kryla_vector *x, kryla_vector *y)
{
    member *m = user;
    const kryla_term terms[] = {{{.re = 2.5}, x, NULL}, {{.re = -1}, m->neighbours, NULL}};
    kryla_status status = kryla_host_run(
        m->ctx, &(kryla_host_call){sum_neighbours, m, x, m->neighbours, KRYLA_F32, "exchange"});
    return (int)(status ? status : kryla_vector_combine(terms, 2, y));
}

/* The first member's last row meets the last member's first. */
static int swap_ends(void *user, const void *sent, void *ghosts)
{
    member *m = user;
    if (m->rows)
        m->crew->posted[m->number] = *(const float *)sent;
    pthread_barrier_wait(&m->crew->barrier);
    if (m->rows)
        *(float *)ghosts = m->crew->posted[MEMBERS - 1 - m->number];
    return end_exchange(m);
}

static kryla_operator *from_halo(member *m)
{
    float values[3 * ROWS];
    for (int k = 0; k < 3 * m->rows; k++)
        values[k] = k / m->rows == 1 ? 2.5F : -1;
    kryla_diagonals band = {.rows = m->rows,
                            .cols = m->rows,
                            .count = 3,
                            .offsets = (int64_t[]){-1, 0, 1},
                            .values = values,
                            .type = KRYLA_F32};
    int32_t end = m->first ? 0 : m->rows - 1;
    kryla_halo halo = {.sent_count = m->rows > 0,
                       .sent_rows = &end,
                       .boundary_rows = &end,
                       .exchange = swap_ends,
                       .user = m,
                       .type = KRYLA_F32,
                       .properties = KRYLA_SYMMETRIC};
    kryla_matrix *interior = NULL;
    kryla_operator *A = NULL;
    kryla_matrix_from_diagonals(m->ctx, &band, NULL, &interior);
    band.rows = band.cols = band.count = 1;
    band.offsets++;
    if (m->rows)
        kryla_matrix_from_diagonals(m->ctx, &band, NULL, &halo.boundary);
    kryla_operator_from_halo(interior, &halo, &A);
    kryla_matrix_destroy(interior);
    kryla_matrix_destroy(halo.boundary);
    return A;
}

static void *solve_share(void *user)
{
    member *m = user;
    kryla_callbacks callbacks = {.rows = m->rows,
                                 .cols = m->rows,
                                 .type = KRYLA_F32,
                                 .properties = KRYLA_SYMMETRIC,
                                 .on_device = multiply,
                                 .user = m};
    kryla_operator *A = NULL;
    kryla_solver *solver = NULL;
    kryla_vector_create(m->ctx, KRYLA_F32, m->rows, NULL, &m->neighbours);
    if (m->crew->has_halos)
        A = from_halo(m);
    else
        kryla_operator_from_callbacks(m->ctx, &callbacks, &A);
    kryla_operator_set_team(A, &(kryla_team){add_up, m, ROWS});
    kryla_solver_create(A, m->crew->options, &solver);
    m->status = kryla_solve_host(solver, m->crew->b + m->first, m->crew->x + m->first, &m->report);
    kryla_solver_destroy(solver);
    kryla_operator_destroy(A);
    kryla_vector_destroy(m->neighbours);
    return NULL;
}

static kryla_context *contexts[MEMBERS];

static void solve_together(crew *c, member *members)
{
    pthread_t threads[MEMBERS];
    for (int i = 0; i < ROWS; i++)
        c->b[i] = (float)creal(random_value(KRYLA_F32));
    pthread_barrier_init(&c->barrier, NULL, MEMBERS);
    for (int k = 0; k < MEMBERS; k++) {
        members[k] = (member){.crew = c,
                              .number = k,
                              .first = first_rows[k],
                              .rows = first_rows[k + 1] - first_rows[k],
                              .ctx = contexts[k]};
        assert_int_equal(pthread_create(&threads[k], NULL, solve_share, &members[k]), 0);
    }
    for (int k = 0; k < MEMBERS; k++)
        pthread_join(threads[k], NULL);
    pthread_barrier_destroy(&c->barrier);
}

static void all_get_one_solution(void **state)
{
    (void)state;
    const char *options[] = {"solver=cg", "solver=gmres restart=8"};
    for (size_t k = 0; k < 2 * COUNT(options); k++) {
        crew c = {.options = options[k / 2], .has_halos = k % 2};
        member members[MEMBERS];
        solve_together(&c, members);
        for (int m = 0; m < MEMBERS; m++) {
            assert_int_equal(members[m].status, KRYLA_OK);
            assert_int_equal(members[m].report.iterations, members->report.iterations);
            assert_true(members[m].report.residual == members->report.residual);
        }
        number product[ROWS], b[ROWS];
        for (int i = 0; i < ROWS; i++) {
            product[i] = 2.5 * c.x[i] - (i ? c.x[i - 1] : 0) - (i + 1 < ROWS ? c.x[i + 1] : 0);
            b[i] = c.b[i];
        }
        assert_close(product, b, ROWS, 1.1e-5);
    }
}

static void one_failure_ends_all(void **state)
{
    (void)state;
    for (int k = 0; k < 8; k++) {
        crew c = {
            .options = "solver=cg maxit=1", .has_halos = k % 2, .failing_exchange = 1 + k / 2};
        member members[MEMBERS];
        solve_together(&c, members);
        assert_int_equal(members[0].status, KRYLA_TEAM_FAILED);
        assert_int_equal(members[1].status, KRYLA_TEAM_FAILED);
        assert_int_equal(members[2].status, KRYLA_CALLBACK_FAILED);
    }
}

static void a_matrix_has_no_team(void **state)
{
    (void)state;
    host_matrix one = host_from_dense(1, 1, &(number){1});
    kryla_matrix *A = make_matrix(&one, KRYLA_F32, NULL);
    assert_fails(kryla_operator_set_team(A, &(kryla_team){add_up, NULL, 1}), KRYLA_UNSUPPORTED,
                 "callbacks");
    kryla_matrix_destroy(A);
}

static void the_eigensolver_refuses_a_team(void **state)
{
    (void)state;
    kryla_callbacks callbacks = {.rows = 2,
                                 .cols = 2,
                                 .type = KRYLA_F32,
                                 .properties = KRYLA_SYMMETRIC,
                                 .on_device = multiply};
    kryla_eigenproblem problem = {0};
    kryla_complex value;
    assert_ok(kryla_operator_from_callbacks(ctx, &callbacks, &problem.A));
    assert_ok(kryla_operator_set_team(problem.A, &(kryla_team){add_up, NULL, ROWS}));
    assert_fails(kryla_eigen_solve(&problem, &value, NULL, NULL), KRYLA_UNSUPPORTED, "team");
    kryla_operator_destroy(problem.A);
}

static int open_all(void **state)
{
    for (int k = 0; k < MEMBERS; k++) {
        if (k == MEMBERS - 1) /* with a halo, this one runs its steps in parts */
            setenv("KRYLA_TRAITS", "cpu=no group_size=4", 0);
        if (kryla_context_create(NULL, &contexts[k]))
            return -1;
    }
    return open_device(state);
}

static int close_all(void **state)
{
    for (int k = 0; k < MEMBERS; k++)
        kryla_context_destroy(contexts[k]);
    return close_device(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_get_one_solution), cmocka_unit_test(one_failure_ends_all),
        cmocka_unit_test(a_matrix_has_no_team), cmocka_unit_test(the_eigensolver_refuses_a_team)};
    return cmocka_run_group_tests(tests, open_all, close_all);
}
