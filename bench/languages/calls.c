/* Times products and solves through C. Usage: kryla_calls_c PROBLEM REPEATS */
#include <kryla/kryla.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static kryla_context *ctx;
static kryla_matrix *A;
static kryla_vector *device_b, *device_x;
static kryla_solver *solver;
static double *b, *x;
static int64_t rows;

static void check(kryla_status status)
{
    if (status > KRYLA_NOT_CONVERGED) {
        fprintf(stderr, "%s\n", kryla_last_error(ctx));
        exit(1);
    }
}

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static void on_device(void)
{
    check(kryla_apply(A, device_b, device_x));
    check(kryla_context_finish(ctx));
}

static void on_arrays(void)
{
    check(kryla_vector_write(device_b, KRYLA_F64, b));
    check(kryla_apply(A, device_b, device_x));
    check(kryla_vector_read(device_x, KRYLA_F64, x));
}

static void solve(void)
{
    check(kryla_solve_host(solver, b, x, NULL));
}

static void time_row(const char *name, void (*call)(void), long repeats)
{
    double best = INFINITY, sum = 0;
    for (long k = 0; k <= repeats; k++) {
        double start = now();
        call();
        best = fmin(best, now() - start);
    }
    if (call == on_device)
        check(kryla_vector_read(device_x, KRYLA_F64, x));
    for (int64_t i = 0; i < rows; i++)
        sum += fabs(x[i]);
    printf("%s %g %.17g\n", name, best, sum);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long repeats = strtol(argv[2], NULL, 10);
    kryla_operator_info info;
    check(kryla_context_create("", &ctx));
    check(kryla_matrix_load(ctx, argv[1], "", &A));
    check(kryla_operator_describe(A, &info));
    rows = info.rows;
    b = malloc((size_t)rows * sizeof *b);
    x = malloc((size_t)rows * sizeof *x);
    if (!b || !x)
        return 1;
    for (int64_t i = 0; i < rows; i++)
        b[i] = (double)(i % 7);
    check(kryla_vector_create(ctx, KRYLA_F64, rows, b, &device_b));
    check(kryla_vector_create(ctx, KRYLA_F64, rows, NULL, &device_x));
    time_row("product-on-device", on_device, 5 * repeats);
    time_row("product-of-arrays", on_arrays, 5 * repeats);

    const char *methods[] = {"cg", "gmres"};
    for (size_t m = 0; m < sizeof methods / sizeof *methods; m++) {
        char options[128];
        snprintf(options, sizeof options, "solver=%s precond=jacobi tol=0 maxit=60", methods[m]);
        check(kryla_solver_create(A, options, &solver));
        time_row(methods[m], solve, repeats);
        kryla_solver_destroy(solver);
    }
    return 0;
}
