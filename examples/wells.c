/* A reservoir with wells. Eliminating the wells' unknowns gives (A - C^T D^-1 B) x = b. The Krylov
 * method multiplies by all of that, while CPR is built from A alone and follows its updates.
 *
 *     cc wells.c -lkryla -lm
 */
#include <kryla/kryla.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

enum { WIDTH = 20, LAYERS = 5, LAYER = WIDTH * WIDTH, CELLS = LAYER * LAYERS, WELLS = 2 };
enum { SATURATION, PRESSURE, UNKNOWNS }; /* of a cell */
enum { WATER, OIL };                     /* its equations */
enum { ROWS = UNKNOWNS * CELLS, MOST_ENTRIES = 40 * CELLS };

typedef struct entries {
    int count, row[MOST_ENTRIES], col[MOST_ENTRIES];
    double values[MOST_ENTRIES];
} entries;

static void add(entries *e, int row, int col, double value)
{
    e->row[e->count] = row;
    e->col[e->count] = col;
    e->values[e->count++] = value;
}

static const int well_cell[WELLS] = {0, LAYER - 1}; /* each runs down through all layers */
static const double well_index = 2;

/* Derivatives of the flow from cell i to cell j, which carries the saturation of i. */
static void add_face(entries *A, int i, int j, const double mobility[2])
{
    double transmissibility = exp(2 * sin(i * 0.37 + j));
    for (int phase = 0; phase < 2; phase++) {
        for (int side = 0; side < 2; side++) {
            int row = UNKNOWNS * (side ? j : i) + phase;
            double flow = side ? -transmissibility : transmissibility;
            add(A, row, UNKNOWNS * i + PRESSURE, flow * mobility[phase]);
            add(A, row, UNKNOWNS * j + PRESSURE, -flow * mobility[phase]);
            add(A, row, UNKNOWNS * i + SATURATION, flow * (phase ? -0.1 : 0.2));
        }
    }
}

static void assemble_reservoir(entries *A, double water)
{
    const double mobility[2] = {water, 1 - water};
    A->count = 0;
    for (int i = 0; i < CELLS; i++) {
        bool perforated = i % LAYER == well_cell[0] || i % LAYER == well_cell[1];
        for (int phase = 0; phase < 2; phase++) {
            int row = UNKNOWNS * i + phase;
            add(A, row, UNKNOWNS * i + SATURATION, phase ? -1 : 1);
            add(A, row, UNKNOWNS * i + PRESSURE, 1e-4 + (perforated ? well_index : 0));
        }
        if ((i + 1) % WIDTH)
            add_face(A, i, i + 1, mobility);
        if (i % LAYER + WIDTH < LAYER)
            add_face(A, i, i + WIDTH, mobility);
        if (i + LAYER < CELLS)
            add_face(A, i, i + LAYER, mobility);
    }
}

/* A well has one unknown here, its own pressure, so D is diagonal and goes into B. */
static void assemble_wells(entries *B, entries *C)
{
    const double D = 2 * LAYERS * well_index + 1;
    for (int well = 0; well < WELLS; well++) {
        for (int cell = well_cell[well]; cell < CELLS; cell += LAYER) {
            add(B, well, UNKNOWNS * cell + PRESSURE, -2 * well_index / D);
            for (int phase = 0; phase < 2; phase++)
                add(C, well, UNKNOWNS * cell + phase, -well_index);
        }
    }
}

static kryla_status upload(kryla_context *ctx, const entries *e, int rows, const char *options,
                           kryla_matrix **matrix)
{
    kryla_triplets triplets = {rows, ROWS, e->count, e->row, e->col, e->values, .type = KRYLA_F64};
    return kryla_matrix_from_triplets(ctx, &triplets, options, matrix);
}

typedef struct reservoir {
    kryla_matrix *A, *B, *C;
    kryla_vector *in_wells;
} reservoir;

static int multiply(void *user, const kryla_vector *x, kryla_vector *y)
{
    const reservoir *r = user;
    const kryla_fused subtract = {KRYLA_FUSED_SCALE | KRYLA_FUSED_ADD, KRYLA_TRANSPOSE,
                                  .alpha.re = -1, .beta.re = 1};
    return kryla_apply(r->A, x, y) || kryla_apply(r->B, x, r->in_wells) ||
           kryla_apply_fused(r->C, r->in_wells, y, &subtract);
}

int main(void)
{
    static entries A, B, C;
    static double b[ROWS], x[ROWS];
    assemble_reservoir(&A, 0.3);
    assemble_wells(&B, &C);
    b[UNKNOWNS * well_cell[0] + WATER] = 1;
    b[UNKNOWNS * well_cell[1] + OIL] = -1;

    kryla_context *ctx = NULL;
    kryla_operator *whole = NULL, *cpr = NULL;
    kryla_solver *solver = NULL;
    reservoir r = {0};
    kryla_callbacks callbacks = {ROWS, ROWS, KRYLA_F64, .on_device = multiply, .user = &r};
    int failed = kryla_context_create("", &ctx) || upload(ctx, &A, ROWS, "block=2", &r.A) ||
                 upload(ctx, &B, WELLS, "", &r.B) || upload(ctx, &C, WELLS, "", &r.C) ||
                 kryla_vector_create(ctx, KRYLA_F64, WELLS, NULL, &r.in_wells) ||
                 kryla_operator_from_callbacks(ctx, &callbacks, &whole) ||
                 kryla_precond_create(r.A, "precond=cpr", &cpr) ||
                 kryla_solver_create_with(whole, cpr, "tol=1e-6 maxit=50", &solver);
    for (int step = 0; step < 3 && !failed; step++) {
        kryla_report report;
        assemble_reservoir(&A, 0.3 + 0.1 * step);
        failed = kryla_matrix_update(r.A, A.values) || kryla_solve_host(solver, b, x, &report);
        if (!failed)
            printf("Newton step %d: %d iterations, residual %.1e\n", step, (int)report.iterations,
                   report.residual);
    }
    if (failed)
        fprintf(stderr, "%s\n", kryla_last_error(ctx));
    kryla_solver_destroy(solver);
    kryla_operator_destroy(cpr);
    kryla_operator_destroy(whole);
    kryla_vector_destroy(r.in_wells);
    kryla_matrix_destroy(r.A);
    kryla_matrix_destroy(r.B);
    kryla_matrix_destroy(r.C);
    kryla_context_destroy(ctx);
    return failed;
}
