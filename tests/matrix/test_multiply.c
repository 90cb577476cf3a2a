/* Sparse matrix products against dense loops on the host. */
#include "support/support.h"
#include <stdlib.h>

static struct row {
    const char *name;
    kryla_type type;
    kryla_transpose op;
    size_t rows, inner, cols, per_row; /* of op(A) and B */
    bool full_row;                     /* the first row of each factor is full */
    size_t long_rows;                  /* of A, with 40 more entries */
} rows[] = {
    {"many long rows", KRYLA_F32, KRYLA_PLAIN, 12000, 100, 100, 2, false, 1500},
    {"short rows", KRYLA_F32, KRYLA_PLAIN, 301, 170, 211, 3, false, 0},
    {"rows of many terms", KRYLA_F64, KRYLA_PLAIN, 70, 150, 90, 40, false, 0},
    {"no entries", KRYLA_F32, KRYLA_PLAIN, 5, 4, 3, 0, false, 0},
    {"one full row", KRYLA_F32, KRYLA_PLAIN, 40, 30, 5000, 2, true, 0},
    {"columns far apart", KRYLA_F32, KRYLA_PLAIN, 2, 300, 300000, 2, true, 0},
    {"transposed", KRYLA_C64, KRYLA_TRANSPOSE, 50, 120, 60, 5, false, 0},
    {"adjoint", KRYLA_C64, KRYLA_ADJOINT, 50, 120, 60, 5, false, 0},
};

static host_matrix random_matrix(const struct row *r, size_t height, size_t width)
{
    host_matrix m = {.rows = height, .cols = width};
    for (size_t j = 0; r->full_row && width <= 5000 && j < width; j++)
        host_add(&m, 0, j, random_value(r->type));
    for (size_t k = 0; k < height * r->per_row; k++)
        host_add(&m, random_below(height), random_below(width), random_value(r->type));
    return m;
}

static void check_product(const struct row *r, const host_matrix *a, const host_matrix *b,
                          kryla_matrix *C)
{
    number *want = scratch(r->rows * r->cols, sizeof *want);
    bool *stored = scratch(r->rows * r->cols, sizeof *stored);
    size_t nnz = 0;
    for (size_t k = 0; k < a->count; k++) {
        size_t i = (size_t)(r->op ? a->col : a->row)[k];
        number value = r->op == KRYLA_ADJOINT ? conj(a->values[k]) : a->values[k];
        for (size_t e = 0; e < b->count; e++) {
            if (b->row[e] != (r->op ? a->row : a->col)[k])
                continue;
            size_t at = i * r->cols + (size_t)b->col[e];
            want[at] += value * b->values[e];
            nnz += !stored[at];
            stored[at] = true;
        }
    }
    kryla_matrix_info info;
    assert_ok(kryla_matrix_describe(C, &info));
    assert_int_equal(info.nnz, nnz);
    int32_t *col = scratch(nnz + 1, sizeof *col);
    assert_ok(kryla_matrix_read(C, NULL, col, NULL));
    for (size_t at = 0, k = 0; at < r->rows * r->cols; at++)
        if (stored[at])
            assert_int_equal(col[k++], at % r->cols);

    number *x = random_values(r->type, r->cols), *y = scratch(r->rows, sizeof *y);
    for (size_t at = 0; at < r->rows * r->cols; at++)
        y[at / r->cols] += want[at] * x[at % r->cols];
    kryla_vector *in = make_vector(r->type, r->cols, x), *out = make_vector(r->type, r->rows, y);
    assert_ok(kryla_apply(C, in, out));
    assert_close(read_values(out), y, r->rows, tolerance_of(r->type));
    kryla_vector_destroy(in);
    kryla_vector_destroy(out);
}

static void check_row(void **state)
{
    const struct row *r = *state;
    skip_unless_supported(r->type);
    random_seed(7);
    host_matrix a = random_matrix(r, r->op ? r->inner : r->rows, r->op ? r->rows : r->inner);
    for (size_t k = 0; k < 40 * r->long_rows; k++)
        host_add(&a, k / 40, random_below(a.cols), random_value(r->type));
    host_matrix b = random_matrix(r, r->inner, r->cols);
    kryla_matrix *A = make_matrix(&a, r->type, ""), *B = make_matrix(&b, r->type, ""), *C;
    assert_ok(kryla_matrix_multiply(A, r->op, B, "format=csr", &C));
    check_product(r, &a, &b, C);

    a.values = random_values(r->type, a.count);
    b.values = random_values(r->type, b.count);
    assert_ok(kryla_matrix_update(A, as_type(r->type, a.values, a.count)));
    assert_ok(kryla_matrix_update(B, as_type(r->type, b.values, b.count)));
    assert_ok(kryla_matrix_multiply_update(A, B, C));
    check_product(r, &a, &b, C);
    kryla_matrix_destroy(A);
    kryla_matrix_destroy(B);
    kryla_matrix_destroy(C);
}

static void refuses_factors_that_do_not_fit(void **state)
{
    (void)state;
    host_matrix wide = host_from_dense(1, 2, (number[]){1, 2});
    kryla_matrix *A = make_matrix(&wide, KRYLA_F32, ""), *Z = make_matrix(&wide, KRYLA_C64, ""), *C;
    assert_fails(kryla_matrix_multiply(A, KRYLA_PLAIN, A, "", &C), KRYLA_BAD_SIZE,
                 "2 columns but B has 1 rows");
    assert_null(C);
    assert_fails(kryla_matrix_multiply(A, KRYLA_ADJOINT, Z, "", &C), KRYLA_BAD_ARGUMENT,
                 "one type");
    assert_ok(kryla_matrix_multiply(A, KRYLA_TRANSPOSE, A, "", &C));
    assert_fails(kryla_matrix_multiply_update(A, Z, C), KRYLA_BAD_ARGUMENT, "not made from");
    kryla_matrix_destroy(A);
    kryla_matrix_destroy(Z);
    kryla_matrix_destroy(C);
}

int main(void)
{
    struct CMUnitTest tests[COUNT(rows) + 1] = {cmocka_unit_test(refuses_factors_that_do_not_fit)};
    ADD_ROWS(tests, rows, check_row);
    int failures = cmocka_run_group_tests(tests, open_device, close_device);
    const struct CMUnitTest outgrows_tables[] = {tests[1]};
    setenv("KRYLA_TRAITS", "cpu=no group_size=32", 1);
    return failures + cmocka_run_group_tests(outgrows_tables, open_device, close_device);
}
