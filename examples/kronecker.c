/* Brings its own one-dimensional matrices, and solves two-dimensional problems from them.
 *
 * Linear finite elements on (-8, 8) give the overlap S, the oscillator H = -1/2 d^2/dx^2 + x^2/2
 * and the position X. Two coupled oscillators are then H (x) S + S (x) H + g X (x) X, whose lowest
 * level is (sqrt(1 + g) + sqrt(1 - g)) / 2. The program finds it, and the response at some
 * energies.
 *
 *     cc kronecker.c -lkryla -lm
 */
#include <complex.h>
#include <kryla/kryla.h>
#include <math.h>
#include <stdio.h>

enum { N = 199, S = 0, H, X, FACTORS };

static const double g = 0.3, cell = 16.0 / (N + 1);

/* LAPACK's band storage of the upper triangle: [j][0] is above the diagonal and [j][1] on it. */
static double bands[FACTORS][N][2];
static double complex b[N * N], x[N * N];

static void assemble(void)
{
    for (int j = 0; j < N; j++) {
        double node = (j + 1) * cell - 8, middle = node - cell / 2;
        bands[S][j][0] = cell / 6;
        bands[S][j][1] = 4 * cell / 6;
        bands[X][j][0] = middle * cell / 6;
        bands[X][j][1] = node * 4 * cell / 6;
        bands[H][j][0] = -0.5 / cell + (middle * middle + cell * cell / 20) * cell / 12;
        bands[H][j][1] = 1 / cell + (node * node + cell * cell / 10) * cell / 3;
    }
    b[N / 2 * N + N / 2] = 1; /* a point source at the origin */
}

/* The first three terms of `sum` are the Hamiltonian. */
static int find_level(kryla_context *ctx, kryla_kronecker_sum sum, kryla_operator *M)
{
    kryla_eigenproblem problem = {.preconditioner = M};
    kryla_kronecker_sum overlap = sum;
    overlap.terms = &(kryla_kronecker_term){{1, 0}, S, S, 0, 0};
    overlap.term_count = 1;
    sum.term_count = 3;
    kryla_complex level;
    int failed = kryla_kronecker_create(ctx, &sum, &problem.A) ||
                 kryla_kronecker_create(ctx, &overlap, &problem.B) ||
                 kryla_eigen_solve(&problem, &level, NULL, NULL);
    double exact = (sqrt(1 + g) + sqrt(1 - g)) / 2;
    if (!failed)
        printf("lowest level %.5f; %.5f in the continuum limit\n", level.re, exact);
    kryla_operator_destroy(problem.A);
    kryla_operator_destroy(problem.B);
    return failed || fabs(level.re - exact) > 1e-3;
}

/* A new energy changes one coefficient of A and the shift of M; all set-up is kept. */
static int sweep(kryla_operator *A, kryla_operator *M)
{
    kryla_solver *solver = NULL;
    int failed = 0;
    for (int step = 1; step <= 3 && !failed; step++) {
        kryla_complex E = {0.5 * step, 0.05};
        kryla_complex coefficients[] = {{-1, 0}, {-1, 0}, {-g, 0}, E};
        kryla_report report;
        failed = kryla_operator_set_coefficients(A, coefficients, 4) ||
                 kryla_kronecker_inverse_set_shift(M, E, 0) ||
                 (!solver && kryla_solver_create_with(A, M, "solver=cocg", &solver)) ||
                 kryla_solve_host(solver, b, x, &report);
        double complex response = x[N / 2 * N + N / 2];
        if (!failed)
            printf("E = %.1f: response %8.4f %+8.4fi after %d iterations\n", E.re, creal(response),
                   cimag(response), (int)report.iterations);
    }
    kryla_solver_destroy(solver);
    return failed;
}

int main(void)
{
    assemble();
    kryla_band factors[FACTORS];
    for (int f = 0; f < FACTORS; f++)
        factors[f] =
            (kryla_band){.size = N, .upper = 1, .storage = KRYLA_BAND_UPPER, .values = bands[f]};
    const kryla_kronecker_term terms[] = {{{1, 0}, .left = H, .right = S},
                                          {{1, 0}, .left = S, .right = H},
                                          {{g, 0}, .left = X, .right = X},
                                          {{0, 0}, .left = S, .right = S}};
    kryla_kronecker_sum sum = {factors, FACTORS, terms, 4, .type = KRYLA_C128};

    kryla_eigenbases *bases = NULL;
    kryla_error error;
    if (kryla_eigenbases_create(&(kryla_pencil){factors[H], factors[S]}, 1, &bases, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    kryla_kronecker_inverse uncoupled = {bases, &(kryla_pencil_pair){0, 0}, 1, .shift.re = 0.8,
                                         .type = KRYLA_C128};
    kryla_context *ctx = NULL;
    kryla_operator *A = NULL, *M = NULL;
    int failed = kryla_context_create("", &ctx) || kryla_kronecker_create(ctx, &sum, &A) ||
                 kryla_kronecker_inverse_create(ctx, &uncoupled, &M) || find_level(ctx, sum, M) ||
                 sweep(A, M);
    if (failed)
        fprintf(stderr, "%s\n", kryla_last_error(ctx));
    kryla_operator_destroy(A);
    kryla_operator_destroy(M);
    kryla_eigenbases_destroy(bases);
    kryla_context_destroy(ctx);
    return failed;
}
