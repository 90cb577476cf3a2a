/* An operator from a halo, whose ghosts are entries of its own x, against the whole matrix. */
#include "support/support.h"

enum { ROWS = 301, GHOSTS = 70 };

static struct row {
    const char *name, *options, *solver;
    kryla_type type;
} rows[] = {
    {"cg on diagonals", "format=dia", "solver=cg", KRYLA_F32},
    {"minres on chunks", "format=sell", "solver=minres", KRYLA_F32},
    {"complex bicgstab", "format=csr", "solver=bicgstab", KRYLA_C64},
    {"gmres", "format=csr", "solver=gmres restart=7", KRYLA_F64},
};

typedef struct shared {
    host_matrix interior, boundary, whole;
    int32_t sent_rows[GHOSTS], boundary_rows[GHOSTS];
    kryla_halo halo;
    kryla_matrix *square;
    kryla_operator *A;
} shared;

static int reverse(void *user, const void *sent, void *ghosts)
{
    size_t size = kryla_type_size(((shared *)user)->halo.type);
    for (size_t k = 0; k < GHOSTS; k++)
        memcpy((char *)ghosts + k * size, (const char *)sent + (GHOSTS - 1 - k) * size, size);
    return 0;
}

/* A definite band, and a link from each boundary row to its mirror image among them. */
static void make_parts(shared *s, const struct row *row)
{
    *s = (shared){.interior = {.rows = ROWS, .cols = ROWS},
                  .boundary = {.rows = GHOSTS, .cols = GHOSTS},
                  .whole = {.rows = ROWS, .cols = ROWS}};
    for (size_t i = 0, k = 0; i < ROWS; i++) {
        for (size_t j = i ? i - 1 : 0; j <= i + 1 && j < ROWS; j++) {
            number value = i == j ? 3 + (double)(i % 5) : -1;
            host_add(&s->interior, i, j, value);
            host_add(&s->whole, i, j, value);
        }
        if (k < GHOSTS && (i < 33 || random_below(ROWS - i) < GHOSTS - k)) {
            s->sent_rows[k] = s->boundary_rows[k] = (int32_t)i;
            k++;
        }
    }
    for (size_t k = 0; k < GHOSTS; k++) {
        number link = is_complex(row->type) ? random_value(row->type) / 2 : -0.75;
        host_add(&s->boundary, k, k, link);
        host_add(&s->whole, s->boundary_rows[k], s->sent_rows[GHOSTS - 1 - k], link);
    }
    s->square = make_matrix(&s->interior, row->type, row->options);
    s->halo = (kryla_halo){.sent_count = GHOSTS,
                           .sent_rows = s->sent_rows,
                           .boundary = make_matrix(&s->boundary, row->type, "format=csr"),
                           .boundary_rows = s->boundary_rows,
                           .exchange = reverse,
                           .user = s,
                           .type = is_complex(row->type) ? KRYLA_C128 : row->type};
}

static void release(shared *s)
{
    kryla_operator_destroy(s->A);
    kryla_matrix_destroy(s->square);
    kryla_matrix_destroy(s->halo.boundary);
}

static void check_products(const shared *s, kryla_type type, size_t columns)
{
    number *in = random_values(type, ROWS * columns), *want = host_product(&s->whole, in, columns);
    kryla_vector *x = make_block(type, ROWS, columns, KRYLA_ROW_MAJOR, in);
    kryla_vector *y = make_block(type, ROWS, columns, KRYLA_ROW_MAJOR, in);
    kryla_vector *dots = make_vector(type, 3 * columns, in);
    assert_ok(kryla_apply(s->A, x, y));
    assert_close(read_values(y), want, ROWS * columns, tolerance_of(type));
    kryla_fused twice = {.steps = KRYLA_FUSED_ADD | KRYLA_FUSED_DOT_XY, .beta.re = 1, .dots = dots};
    assert_ok(kryla_apply_fused(s->A, x, y, &twice));
    number dot = 0;
    for (size_t i = 0; i < ROWS * columns; i++) {
        want[i] *= 2;
        dot += i < ROWS ? conj(in[i]) * want[i] : 0;
    }
    assert_close(read_values(y), want, ROWS * columns, tolerance_of(type));
    assert_close(read_values(dots) + columns, &dot, 1, tolerance_of(type));
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    kryla_vector_destroy(dots);
}

static int64_t check_solve(const shared *s, kryla_solver *solver, kryla_type type, const number *in)
{
    kryla_vector *b = make_vector(type, ROWS, in), *x = make_vector(type, ROWS, in);
    kryla_report report;
    assert_ok(kryla_solve(solver, b, x, &report));
    assert_true(host_residual(&s->whole, read_values(x), in) < 1.1e-5);
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
    return report.iterations;
}

static void check_row(void **state)
{
    const struct row *row = *state;
    skip_unless_supported(row->type);
    shared s;
    make_parts(&s, row);
    assert_ok(kryla_operator_from_halo(s.square, &s.halo, &s.A));
    check_products(&s, row->type, 1);
    if (row == rows)
        check_products(&s, row->type, 2);

    kryla_matrix *whole = make_matrix(&s.whole, row->type, row->options);
    kryla_operator *M = NULL;
    kryla_solver *in_parts = NULL, *at_once = NULL;
    assert_ok(kryla_precond_create(s.square, "precond=jacobi", &M));
    assert_ok(kryla_solver_create_with(s.A, M, row->solver, &in_parts));
    assert_ok(kryla_solver_create_with(whole, M, row->solver, &at_once));
    number *b = random_values(row->type, ROWS);
    int64_t usual = check_solve(&s, at_once, row->type, b);
    assert_in_range(check_solve(&s, in_parts, row->type, b), usual - 1, usual + 1);

    for (size_t k = 0; k < GHOSTS; k++)
        s.whole.values[s.interior.count + k] = s.boundary.values[k] = 0.5;
    assert_ok(kryla_matrix_update(s.halo.boundary, as_type(row->type, s.boundary.values, GHOSTS)));
    check_solve(&s, in_parts, row->type, b);
    kryla_solver_destroy(in_parts);
    kryla_solver_destroy(at_once);
    kryla_operator_destroy(M);
    kryla_matrix_destroy(whole);
    release(&s);
}

static void bad_halos_are_named(void **state)
{
    (void)state;
    shared s;
    make_parts(&s, rows);
    kryla_halo h = s.halo;
    h.sent_count = -1;
    assert_fails(kryla_operator_from_halo(s.square, &h, &s.A), KRYLA_BAD_SIZE, "sent_rows");
    h = s.halo;
    h.boundary_rows = NULL;
    assert_fails(kryla_operator_from_halo(s.square, &h, &s.A), KRYLA_BAD_ARGUMENT, "is NULL");
    h = s.halo;
    h.boundary = make_matrix(&s.boundary, KRYLA_C64, "format=csr");
    assert_fails(kryla_operator_from_halo(s.square, &h, &s.A), KRYLA_BAD_ARGUMENT, "the type");
    kryla_matrix_destroy(h.boundary);
    s.boundary_rows[5] = s.boundary_rows[4];
    assert_fails(kryla_operator_from_halo(s.square, &s.halo, &s.A), KRYLA_BAD_ARGUMENT, "ascend");
    s.sent_rows[2] = ROWS;
    assert_fails(kryla_operator_from_halo(s.square, &s.halo, &s.A), KRYLA_BAD_ARGUMENT,
                 "sent_rows[2] is 301");
    assert_null(s.A);
    release(&s);
}

int main(void)
{
    struct CMUnitTest tests[1 + COUNT(rows)] = {cmocka_unit_test(bad_halos_are_named)};
    ADD_ROWS(tests, rows, check_row);
    setenv("KRYLA_TRAITS", "cpu=no group_size=1 coherent=no", 0); /* a CPU runs no step in parts */
    return cmocka_run_group_tests(tests, open_device, close_device);
}
