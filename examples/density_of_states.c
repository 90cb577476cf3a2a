/* The density of states of a particle on a square lattice, by the kernel polynomial method
 * (Weisse, Wellein, Alvermann and Fehske, Rev. Mod. Phys. 78, 275), beside the exact spectrum.
 *
 * The moments are mu_n = trace T_n(H') / N, where H' is H scaled into (-1, 1). Each step is one
 * fused product: it advances the Chebyshev recurrence and gives the dots for two moments. */
#include <kryla/kryla.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 128, SITES = SIDE * SIDE, PROBES = 8, STEPS = 32, MOMENTS = 2 * STEPS, POINTS = 17 };

/* The spectrum lies in CENTRE +- HALF_WIDTH. */
static const double CENTRE = 4, HALF_WIDTH = 4.05, PI = 3.14159265358979323846;

static kryla_context *ctx;

static void check(kryla_status status)
{
    if (status) {
        fprintf(stderr, "%s\n", kryla_last_error(ctx));
        exit(EXIT_FAILURE);
    }
}

/* 4 on the diagonal and -1 between neighbours, in a box with hard walls. */
static kryla_matrix *make_hamiltonian(void)
{
    static const int64_t offsets[] = {-SIDE, -1, 0, 1, SIDE};
    static float values[5][SITES];
    for (int i = 0; i < SITES; i++) {
        values[0][i] = values[4][i] = -1;
        values[1][i] = i % SIDE > 0 ? -1 : 0;
        values[2][i] = 4;
        values[3][i] = i % SIDE < SIDE - 1 ? -1 : 0;
    }
    const kryla_diagonals diagonals = {SITES, SITES, 5, offsets, values, .type = KRYLA_F32};
    kryla_matrix *H = NULL;
    check(kryla_matrix_from_diagonals(ctx, &diagonals, "", &H));
    return H;
}

static kryla_vector *make_probes(const kryla_shape *shape)
{
    static float signs[SITES][PROBES];
    uint64_t state = 1;
    for (int i = 0; i < SITES; i++) {
        for (int c = 0; c < PROBES; c++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            signs[i][c] = state >> 63 ? 1 : -1;
        }
    }
    kryla_vector *probes = NULL;
    check(kryla_vector_create_block(ctx, shape, signs, &probes));
    return probes;
}

/* With v_n = T_n(H') r: mu_2n = 2 <v_n, v_n> - mu_0 and mu_2n+1 = 2 <v_n, v_n+1> - mu_1. */
static void estimate_moments(kryla_matrix *H, double moments[MOMENTS])
{
    const kryla_shape shape = {SITES, PROBES, .layout = KRYLA_ROW_MAJOR, .type = KRYLA_F32};
    kryla_vector *v[2] = {make_probes(&shape), NULL}, *all_dots = NULL;
    check(kryla_vector_create_block(ctx, &shape, NULL, &v[1]));
    static double dots[STEPS][3][PROBES];
    check(kryla_vector_create(ctx, shape.type, sizeof dots / sizeof(double), NULL, &all_dots));
    for (int64_t n = 0; n < STEPS; n++) {
        kryla_fused step = {.steps = KRYLA_FUSED_SHIFT | KRYLA_FUSED_SCALE | KRYLA_FUSED_ADD |
                                     KRYLA_FUSED_DOT_XY | KRYLA_FUSED_DOT_XX,
                            .gamma.re = CENTRE,
                            .alpha.re = (n ? 2 : 1) / HALF_WIDTH,
                            .beta.re = -1};
        check(kryla_vector_view(all_dots, n * 3 * PROBES, (int64_t)3 * PROBES, 0, 1, &step.dots));
        check(kryla_apply_fused(H, v[n % 2], v[1 - n % 2], &step));
        kryla_vector_destroy(step.dots);
    }
    check(kryla_vector_read(all_dots, KRYLA_F64, dots)); /* the only wait for the device */
    for (int m = 0; m < MOMENTS; m++) {
        double mean = 0;
        for (int c = 0; c < PROBES; c++)
            mean += dots[m / 2][m % 2 ? 1 : 2][c] / PROBES / SITES;
        moments[m] = m < 2 ? mean : 2 * mean - moments[m % 2];
    }
    kryla_vector_destroy(v[0]);
    kryla_vector_destroy(v[1]);
    kryla_vector_destroy(all_dots);
}

static void exact_moments(double moments[MOMENTS])
{
    for (int i = 1; i <= SIDE; i++) {
        for (int j = 1; j <= SIDE; j++) {
            double energy = 4 - 2 * cos(PI * i / (SIDE + 1)) - 2 * cos(PI * j / (SIDE + 1));
            for (int m = 0; m < MOMENTS; m++)
                moments[m] += cos(m * acos((energy - CENTRE) / HALF_WIDTH)) / SITES;
        }
    }
}

/* Jackson's damping removes the ripples of a series that is cut short. */
static double density(const double moments[MOMENTS], double energy)
{
    double x = (energy - CENTRE) / HALF_WIDTH, q = PI / (MOMENTS + 1), sum = moments[0];
    for (int m = 1; m < MOMENTS; m++) {
        double damping = ((MOMENTS + 1 - m) * cos(m * q) + sin(m * q) / tan(q)) / (MOMENTS + 1);
        sum += 2 * damping * moments[m] * cos(m * acos(x));
    }
    return sum / (PI * HALF_WIDTH * sqrt(1 - x * x));
}

int main(void)
{
    check(kryla_context_create("", &ctx));
    kryla_matrix *H = make_hamiltonian();
    double estimated[MOMENTS], exact[MOMENTS] = {0};
    estimate_moments(H, estimated);
    exact_moments(exact);
    kryla_matrix_destroy(H);
    kryla_context_destroy(ctx);

    int matches = 0;
    printf("energy  density    exact\n");
    for (int k = 0; k < POINTS; k++) {
        double energy = 8 * (k + 0.5) / POINTS;
        double got = density(estimated, energy), want = density(exact, energy);
        printf("%6.2f %8.4f %8.4f\n", energy, got, want);
        matches += fabs(got - want) < 0.05 * want; /* the noise of the probes is 1 to 2% */
    }
    printf("%d of %d points are within 5%% of the exact spectrum\n", matches, POINTS);
    return matches == POINTS ? EXIT_SUCCESS : EXIT_FAILURE;
}
