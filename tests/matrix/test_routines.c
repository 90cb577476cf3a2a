/* The matrix routines of GHOST, Hex and OPM against plain loops. */
#include "support/blocks.h"

enum { ALL_STEPS = 2 * KRYLA_FUSED_DOT_XX - 1 };

static void fused_product_worked_by_hand(void **state)
{
    (void)state;
    const number dense[] = {2, I, 3, 4}, x0[] = {1, I}, y0[] = {1, 2}, z0[] = {1, 0};
    const number y1[] = {-1, 4 + 6 * I}, z1[] = {3 - I, -6 + 4 * I}, dots[] = {53, 5 - 4 * I, 2};
    const char *const formats[] = {"format=csr", "format=sell", "format=dia", "format=bsr block=2"};
    host_matrix m = host_from_dense(2, 2, dense);
    for (size_t k = 0; k < COUNT(formats); k++) {
        kryla_matrix *A = make_matrix(&m, KRYLA_C64, formats[k]);
        kryla_vector *x = make_vector(KRYLA_C64, 2, x0), *y = make_vector(KRYLA_C64, 2, y0);
        const kryla_fused f = {ALL_STEPS,
                               .alpha.re = 2,
                               .beta.re = -1,
                               .gamma.re = 1,
                               .delta.re = 3,
                               .eta.im = 1,
                               .z = make_vector(KRYLA_C64, 2, z0),
                               .dots = make_vector(KRYLA_C64, 3, NULL)};
        assert_ok(kryla_apply_fused(A, x, y, &f));
        assert_close(read_values(y), y1, 2, 0);
        assert_close(read_values(f.z), z1, 2, 0);
        assert_close(read_values(f.dots), dots, 3, 0);
        kryla_vector *vectors[] = {x, y, f.z, f.dots};
        for (size_t v = 0; v < COUNT(vectors); v++)
            kryla_vector_destroy(vectors[v]);
        kryla_matrix_destroy(A);
    }
}

static void add_dots(long double complex *dots, size_t columns, number x, number y)
{
    dots[0] += conj(y) * y;
    dots[columns] += conj(x) * y;
    dots[2 * columns] += conj(x) * x;
}

static void fused_product_with_a_shift_for_each_column(void **state)
{
    (void)state;
    block_case c;
    FOR_BLOCK_CASES(c, 0) {
        host_matrix m = {.rows = c.rows, .cols = c.rows};
        for (size_t k = 0; k < 2 * c.rows; k++)
            host_add(&m, random_below(c.rows), random_below(c.rows), random_value(c.type));
        kryla_matrix *A = make_matrix(&m, c.type, "format=csr");
        mirrored x = make_mirrored(&c, c.rows), y = make_mirrored(&c, c.rows);
        mirrored z = make_mirrored(&c, c.rows), gamma = make_mirrored(&c, 1);
        kryla_vector *dots = make_vector(c.type, 3 * c.columns, NULL);
        const number *a = random_values(c.type, 4), *t = host_product(&m, x.host, c.columns);
        assert_ok(kryla_apply_fused(A, x.device, y.device,
                                    &(kryla_fused){ALL_STEPS,
                                                   KRYLA_PLAIN,
                                                   scalar_from(a[0]),
                                                   scalar_from(a[1]),
                                                   {.device = gamma.device},
                                                   scalar_from(a[2]),
                                                   scalar_from(a[3]),
                                                   z.device,
                                                   dots}));
        long double complex sums[6] = {0};
        for (size_t i = 0; i < c.rows * c.columns; i++) {
            y.host[i] = a[0] * (t[i] - gamma.host[i / c.rows] * x.host[i]) + a[1] * y.host[i];
            z.host[i] = a[2] * z.host[i] + a[3] * y.host[i];
            add_dots(&sums[i / c.rows], c.columns, x.host[i], y.host[i]);
        }
        assert_mirrored(y);
        assert_mirrored(z);
        number want[COUNT(sums)];
        for (size_t k = 0; k < COUNT(sums); k++)
            want[k] = (number)sums[k];
        assert_close(read_values(dots), want, COUNT(want), 10 * tolerance_of(c.type));
        kryla_vector_destroy(dots);
        kryla_matrix_destroy(A);
    }
}

static void check_spline_diagonals(const block_case *c, int nspline, int order)
{
    const int64_t rows = (int64_t)nspline * nspline, side = 2 * order + 1;
    const number *values = random_values(c->type, (size_t)(side * side * rows));
    const kryla_diagonals d = {.values = as_type(c->type, values, (size_t)(side * side * rows)),
                               .type = c->type,
                               .nspline = nspline,
                               .order = order};
    kryla_matrix *A = NULL;
    assert_ok(kryla_matrix_from_diagonals(ctx, &d, "", &A));
    mirrored x = make_mirrored(c, (size_t)rows), y = make_mirrored(c, (size_t)rows);
    assert_ok(kryla_apply(A, x.device, y.device));
    for (int64_t e = 0; e < rows * (int64_t)c->columns; e++) {
        y.host[e] = 0;
        for (int64_t k = 0, r = e % rows; k < side * side; k++) {
            int64_t offset = (k / side - order) * nspline + k % side - order;
            if (r + offset >= 0 && r + offset < rows)
                y.host[e] += values[k * rows + r] * x.host[e + offset];
        }
    }
    assert_mirrored(y);
    kryla_matrix_destroy(A);
    release_mirrored();
}

/* With nspline <= 2 order, some diagonals share an offset. */
static void diagonals_in_the_layout_of_hex(void **state)
{
    (void)state;
    const struct {
        block_case vectors;
        int nspline, order;
    } rows[] = {{{KRYLA_C64, KRYLA_COLUMN_MAJOR, 0, 1}, 1, 1},
                {{KRYLA_C64, KRYLA_ROW_MAJOR, 0, 2}, 3, 2},
                {{KRYLA_F32, KRYLA_COLUMN_MAJOR, 0, 2}, 7, 1},
                {{KRYLA_F64, KRYLA_ROW_MAJOR, 0, 2}, 9, 0},
                {{KRYLA_C128, KRYLA_COLUMN_MAJOR, 0, 1}, 101, 2}};
    for (size_t i = 0; i < COUNT(rows) && is_supported(rows[i].vectors.type); i++)
        check_spline_diagonals(&rows[i].vectors, rows[i].nspline, rows[i].order);
}

/* Each block row has up to three blocks. `m` gets the same entries. */
static kryla_matrix *make_bsr(kryla_type type, size_t rows, size_t s, bool by_columns,
                              host_matrix *m)
{
    int32_t *start = scratch(rows + 1, sizeof *start), *col = scratch(3 * rows, sizeof *col);
    const number *values = random_values(type, 3 * rows * s * s);
    *m = (host_matrix){.rows = rows * s, .cols = rows * s};
    for (size_t b = 0, k = 0; b < rows; b++) {
        for (size_t left = b ? random_below(4) : 1; left; left--, k++) {
            size_t j = random_below(rows);
            col[k] = (int32_t)j;
            for (size_t e = 0; e < s * s; e++)
                host_add(m, b * s + (by_columns ? e % s : e / s),
                         j * s + (by_columns ? e / s : e % s), values[k * s * s + e]);
        }
        start[b + 1] = (int32_t)k;
    }
    const kryla_csr csr = {(int64_t)rows,
                           (int64_t)rows,
                           start,
                           col,
                           as_type(type, values, 3 * rows * s * s),
                           type,
                           .block = (int)s,
                           .column_major_blocks = by_columns};
    kryla_matrix *A = NULL;
    assert_ok(kryla_matrix_from_csr(ctx, &csr, "format=bsr", &A));
    return A;
}

static void block_product_and_residual(void **state)
{
    (void)state;
    static const size_t sizes[] = {
        [KRYLA_F64] = 3, [KRYLA_F32] = 7, [KRYLA_C128] = 2, [KRYLA_C64] = 4};
    block_case c;
    FOR_BLOCK_CASES(c, 1) {
        for (int by_columns = 0; by_columns < 2; by_columns++) {
            host_matrix m;
            kryla_matrix *A =
                make_bsr(c.type, c.rows > 100 ? 2001 : c.rows, sizes[c.type], by_columns, &m);
            mirrored x = make_mirrored(&c, m.rows), y = make_mirrored(&c, m.rows);
            mirrored b = make_mirrored(&c, m.rows), r = make_mirrored(&c, m.rows);
            assert_ok(kryla_apply(A, x.device, y.device));
            assert_ok(kryla_residual(A, x.device, b.device, r.device));
            const number *product = host_product(&m, x.host, c.columns);
            for (size_t i = 0; i < m.rows * c.columns; i++) {
                y.host[i] = product[i];
                r.host[i] = b.host[i] - product[i];
            }
            assert_mirrored(y);
            assert_mirrored(r);
            kryla_matrix_destroy(A);
        }
    }
}

static void fused_product_refuses_bad_input_and_changes_nothing(void **state)
{
    (void)state;
    const block_case c = {KRYLA_C64, KRYLA_ROW_MAJOR, 2, 2};
    host_matrix m = host_from_dense(2, 2, (const number[]){2, I, 3, 4});
    kryla_matrix *A = make_matrix(&m, c.type, "format=csr");
    mirrored y = make_mirrored(&c, 2), z = make_mirrored(&c, 2);
    kryla_vector *x = make_mirrored(&c, 2).device, *longer = make_mirrored(&c, 3).device;
    kryla_vector *by_columns = make_mirrored(&(block_case){c.type, 0, 2, 2}, 2).device;
    kryla_vector *real = make_mirrored(&(block_case){KRYLA_F32, c.layout, 2, 2}, 2).device;
    const kryla_status bad = KRYLA_BAD_ARGUMENT;
    assert_fails(kryla_apply(A, longer, y.device), KRYLA_BAD_SIZE, "x is 3 x 2");
    assert_fails(kryla_apply(A, real, y.device), bad, "complex");
    assert_fails(kryla_apply(A, by_columns, y.device), bad, "row-major");
    assert_fails(kryla_apply(A, y.device, y.device), bad, "overlap");
    assert_fails(kryla_residual(A, x, longer, y.device), KRYLA_BAD_SIZE, "b is");
    assert_fails(kryla_apply_fused(A, x, y.device, &(kryla_fused){.beta.re = 1}), bad,
                 "KRYLA_FUSED_ADD");
    assert_fails(
        kryla_apply_fused(A, x, y.device, &(kryla_fused){KRYLA_FUSED_CHAIN, .z = y.device}), bad,
        "overlap");
    assert_fails(kryla_apply_fused(A, x, y.device, &(kryla_fused){ALL_STEPS, .z = z.device}), bad,
                 "dots");
    kryla_fused looped = {.steps = KRYLA_FUSED_SCALE | KRYLA_FUSED_DOT_YY};
    looped.dots = make_mirrored(&(block_case){c.type, 0, 6, 1}, 6).device;
    kryla_vector *first_dot = NULL;
    assert_ok(kryla_vector_view(looped.dots, 0, 1, 0, 1, &first_dot));
    looped.alpha.device = first_dot;
    assert_fails(kryla_apply_fused(A, x, y.device, &looped), bad, "alpha and dots overlap");
    kryla_vector_destroy(first_dot);
    assert_mirrored(y);
    assert_mirrored(z);
    kryla_matrix_destroy(A);
    release_mirrored();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fused_product_worked_by_hand),
        cmocka_unit_test(fused_product_with_a_shift_for_each_column),
        cmocka_unit_test(diagonals_in_the_layout_of_hex),
        cmocka_unit_test(block_product_and_residual),
        cmocka_unit_test(fused_product_refuses_bad_input_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
