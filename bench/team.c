/* What one rank pays for CG in a team, without the network: a team of one that packs the six faces
 * of its cube, brings them to the host and back, and couples them to the rows of those faces.
 */
#include <kryla/kryla.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ITERATIONS = 100, REPEATS = 4 };

typedef struct rank {
    kryla_context *ctx;
    kryla_matrix *A;
    int32_t count, exchanges;
    double exchange_seconds;
} rank;

static void check(const rank *r, kryla_status status)
{
    if (status && status != KRYLA_NOT_CONVERGED) {
        fprintf(stderr, "%s\n", kryla_last_error(r->ctx));
        exit(1);
    }
}

static double seconds_now(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* This copy stands for the messages. */
static int exchange(void *user, const void *in, void *out)
{
    rank *r = user;
    double start = seconds_now();
    memcpy(out, in, (size_t)r->count * sizeof(double));
    r->exchange_seconds += seconds_now() - start;
    r->exchanges++;
    return 0;
}

static int sum_alone(void *user, double *values, int count)
{
    (void)user, (void)values, (void)count;
    return 0;
}

static kryla_operator *share(rank *r, int32_t n)
{
    int32_t rows = n * n * n, *faces = malloc((size_t)rows * sizeof *faces);
    for (int32_t i = 0; faces && i < rows; i++)
        if (i % n % (n - 1) == 0 || i / n % n % (n - 1) == 0 || i / n / n % (n - 1) == 0)
            faces[r->count++] = i;
    /* Entries this small change no result, but cost what any others would. */
    int32_t *places = malloc(((size_t)r->count + 1) * sizeof *places);
    double *values = malloc(((size_t)r->count + 1) * sizeof *values);
    for (int32_t k = 0; places && values && k <= r->count; k++) {
        places[k] = k;
        values[k] = 1e-30 * (k + 1);
    }
    kryla_csr coupling = {
        .rows = r->count, .cols = r->count, .row_start = places, .col = places, .values = values};
    kryla_halo halo = {.sent_count = r->count,
                       .sent_rows = faces,
                       .boundary_rows = faces,
                       .exchange = exchange,
                       .user = r};
    kryla_operator *shared = NULL;
    check(r, kryla_matrix_from_csr(r->ctx, &coupling, "format=csr", &halo.boundary));
    check(r, kryla_operator_from_halo(r->A, &halo, &shared));
    check(r, kryla_operator_set_team(shared, &(kryla_team){sum_alone, NULL, rows}));
    kryla_matrix_destroy(halo.boundary);
    free(values);
    free(places);
    free(faces);
    return shared;
}

static void time_cg(rank *r, const char *name, kryla_operator *A, int64_t rows)
{
    kryla_operator *M = NULL;
    kryla_solver *solver = NULL;
    kryla_vector *b = NULL, *x = NULL;
    kryla_report report = {0};
    char options[64];
    snprintf(options, sizeof options, "solver=cg tol=0 maxit=%d", ITERATIONS);
    check(r, kryla_precond_create(r->A, "precond=jacobi", &M));
    check(r, kryla_solver_create_with(A, M, options, &solver));
    check(r, kryla_vector_create(r->ctx, KRYLA_F64, rows, NULL, &b));
    check(r, kryla_vector_create(r->ctx, KRYLA_F64, rows, NULL, &x));
    check(r, kryla_vector_combine(&(kryla_term){.a.re = 1}, 1, b));
    double best = INFINITY;
    for (int k = 0; k < REPEATS; k++) {
        check(r, kryla_solve(solver, b, x, &report));
        best = fmin(best, report.solve_seconds);
    }
    printf("%s: %.1f us an iteration, residual %.6e\n", name, 1e6 * best / ITERATIONS,
           report.residual);
    kryla_solver_destroy(solver);
    kryla_operator_destroy(M);
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
}

int main(int argc, char **argv)
{
    long n = argc == 2 || argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (n < 2 || n > 600) {
        fprintf(stderr, "Usage: kryla_team_bench CELLS_ALONG_AN_EDGE (2 to 600) [TRACE.json]\n");
        return 2;
    }
    rank r = {0};
    char model[32];
    snprintf(model, sizeof model, "rough7:%ld", n);
    check(&r, kryla_context_create(argc == 3 ? "profile=on" : NULL, &r.ctx));
    check(&r, kryla_matrix_load(r.ctx, model, NULL, &r.A));
    int64_t rows = n * n * n;
    kryla_operator *shared = share(&r, (int32_t)n);
    printf("%s, a halo of %zu bytes\n", model, (size_t)r.count * sizeof(double));
    time_cg(&r, "alone", r.A, rows);
    time_cg(&r, "in a team", shared, rows);
    printf("the copy on the host: %.1f us\n", 1e6 * r.exchange_seconds / r.exchanges);
    if (argc == 3)
        check(&r, kryla_trace_write(r.ctx, argv[2]));
    kryla_operator_destroy(shared);
    kryla_matrix_destroy(r.A);
    kryla_context_destroy(r.ctx);
    return 0;
}
