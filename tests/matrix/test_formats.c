/* Seeded properties: every format gives the product of a plain loop, and gives its entries back. */
#include "support/support.h"

typedef enum shape {
    SCATTERED,
    BANDED,
    SYMMETRIC_BAND,
    HERMITIAN_BAND,
    TILED,
    ARROW,
    STENCIL
} shape;

enum { STENCIL_POINTS = 6 };

static struct row {
    const char *name, *options, *format;
    shape shape;
    kryla_type type;
    size_t rows, cols;
    bool few_values, half_stored;
} rows[] = {
    {"csr", "format=csr", "csr", SCATTERED, KRYLA_F64, 301, 517, false, false},
    {"csr with a table", "format=csr", "csr", SCATTERED, KRYLA_C64, 701, 701, true, false},
    {"sell", "format=sell", "sell", SCATTERED, KRYLA_F32, 517, 301, false, false},
    {"sell, odd chunks, sorted", "chunk=5 sigma=20", "sell", SCATTERED, KRYLA_C128, 333, 333, false,
     false},
    {"sell past 16 bits", "format=sell", "sell", SCATTERED, KRYLA_F32, 97, 200003, false, false},
    {"ellpack with a table", "chunk=1000 sigma=1", "sell", SCATTERED, KRYLA_F64, 701, 701, true,
     false},
    {"wide dia", "format=dia", "dia", BANDED, KRYLA_C64, 211, 260, false, false},
    {"tall dia", "format=dia", "dia", BANDED, KRYLA_F32, 260, 211, false, false},
    {"symmetric band", "", "dia", SYMMETRIC_BAND, KRYLA_F64, 1501, 1501, false, true},
    {"symmetric band with a table", "", "dia", SYMMETRIC_BAND, KRYLA_C128, 1501, 1501, true, true},
    {"hermitian band", "", "dia", HERMITIAN_BAND, KRYLA_C64, 400, 400, false, true},
    {"detected blocks", "format=bsr", "bsr", TILED, KRYLA_F64, 300, 330, false, false},
    {"sorted blocks", "format=bsr chunk=4 sigma=32", "bsr", TILED, KRYLA_C64, 300, 300, false,
     false},
    {"completed blocks", "format=bsr block=10", "bsr", SCATTERED, KRYLA_F32, 120, 130, false,
     false},
    {"long rows in sell", "chunk=32", "sell", ARROW, KRYLA_F32, 5003, 5003, false, false},
    {"long rows in csr", "format=csr", "csr", ARROW, KRYLA_F64, 70001, 70001, false, false},
    {"blocks of 2", "format=bsr block=2", "bsr", SCATTERED, KRYLA_C128, 202, 206, false, false},
    {"blocks of 5", "format=bsr block=5", "bsr", SCATTERED, KRYLA_F64, 215, 205, false, false},
    {"blocks of 8", "format=bsr block=8", "bsr", SCATTERED, KRYLA_F32, 168, 168, false, false},
    {"complex sell", "format=sell", "sell", SCATTERED, KRYLA_C128, 517, 517, false, false},
    {"stencils", "", "dia", STENCIL, KRYLA_F64, 300007, 300007, false, false},
    {"wide stencils", "", "dia", STENCIL, KRYLA_C64, 40009, 45000, false, false},
    {"tall stencils", "", "dia", STENCIL, KRYLA_F32, 1230, 1203, false, false},
    {"one entry", "format=sell", "sell", SCATTERED, KRYLA_F32, 1, 1, false, false},
};

static number draw(const struct row *r)
{
    number value = random_value(r->type);
    return r->few_values ? ceil(3 * creal(value)) + I * ceil(3 * cimag(value)) : value;
}

static void add_band_row(host_matrix *m, const struct row *r, size_t i)
{
    static const size_t distances[] = {0, 1, 7, 38};
    for (size_t d = 0; d < COUNT(distances); d++) {
        size_t j = i + distances[d];
        number value = draw(r), mirrored = r->shape == BANDED ? draw(r) : value;
        if (r->shape == HERMITIAN_BAND)
            mirrored = conj(value = d ? value : creal(value));
        if (i < m->rows && j < m->cols)
            host_add(m, i, j, value);
        if (d && j < m->rows && i < m->cols)
            host_add(m, j, i, mirrored);
    }
}

/* Two materials and some odd rows, on a grid with lines of 38 points. */
static void add_stencil_row(host_matrix *m, const number *weights, size_t i)
{
    static const long offsets[STENCIL_POINTS] = {-38, -1, 0, 1, 5, 38};
    size_t material = i % 97 == 16 ? 2 : 2 * i / m->rows;
    for (size_t d = 0; d < STENCIL_POINTS; d++) {
        size_t j = i + (size_t)offsets[d];
        if (j < m->cols && (labs(offsets[d]) != 1 || i / 38 == j / 38))
            host_add(m, i, j, weights[material * STENCIL_POINTS + d]);
    }
}

static host_matrix generate(const struct row *r)
{
    host_matrix m = {.rows = r->rows, .cols = r->cols};
    const number *weights = random_values(r->type, (size_t)3 * STENCIL_POINTS);
    for (size_t i = 0; i < r->rows; i++) {
        if (r->shape == SCATTERED) {
            for (size_t k = random_below(12) + (r->rows == 1); k > 0; k--)
                host_add(&m, i, random_below(r->cols), draw(r));
        } else if (r->shape == TILED) {
            for (size_t k = i % 3 ? 0 : random_below(6); k > 0; k--)
                for (size_t e = 0, j = 3 * random_below(r->cols / 3); e < 9; e++)
                    host_add(&m, i + e / 3, j + e % 3, draw(r));
        } else if (r->shape == STENCIL) {
            add_stencil_row(&m, weights, i);
        } else if (r->shape == ARROW) {
            host_add(&m, i, i, draw(r));
            host_add(&m, 2, i, draw(r));
            host_add(&m, i % 9 ? i : 77, random_below(r->cols), draw(r));
        } else {
            add_band_row(&m, r, i);
        }
    }
    return m;
}

static void check_product(kryla_matrix *A, const host_matrix *m, kryla_type type, size_t columns,
                          kryla_layout layout)
{
    const number *x = random_values(type, m->cols * columns);
    number *poison = scratch(m->rows * columns, sizeof *poison);
    for (size_t i = 0; i < m->rows * columns; i++)
        poison[i] = NAN;
    kryla_vector *in = make_block(type, m->cols, columns, layout, x);
    kryla_vector *out = make_block(type, m->rows, columns, layout, poison);
    assert_ok(kryla_apply(A, in, out));
    assert_close(read_values(out), host_product(m, x, columns), m->rows * columns,
                 tolerance_of(type));
    kryla_vector_destroy(in);
    kryla_vector_destroy(out);
}

/* Padding does not carry an infinite x[j] into rows without an entry in that column. */
static void check_infinity(kryla_matrix *A, const host_matrix *m, kryla_type type)
{
    number *x = random_values(type, m->cols);
    x[0] = x[m->cols / 76 * 38] = x[m->cols - 1] = INFINITY;
    kryla_vector *in = make_vector(type, m->cols, x), *out = make_vector(type, m->rows, NULL);
    assert_ok(kryla_apply(A, in, out));
    number *got = read_values(out), *want = host_product(m, x, 1);
    for (size_t i = 0; i < m->rows; i++)
        if (!isfinite(creal(want[i]) + cimag(want[i])))
            got[i] = want[i] = 1;
    assert_close(got, want, m->rows, tolerance_of(type));
    kryla_vector_destroy(in);
    kryla_vector_destroy(out);
}

static void check_rows_beyond(kryla_matrix *A, const host_matrix *m, kryla_type type)
{
    enum { BEYOND = 1000 };
    const number *before = random_values(type, m->rows + BEYOND);
    kryla_vector *x = make_vector(type, m->cols, random_values(type, m->cols));
    kryla_vector *longer = make_vector(type, m->rows + BEYOND, before), *y = NULL;
    assert_ok(kryla_vector_view(longer, 0, (int64_t)m->rows, 0, 1, &y));
    assert_ok(kryla_apply(A, x, y));
    assert_close(read_values(longer) + m->rows, before + m->rows, BEYOND, 0);
    kryla_vector_destroy(y);
    kryla_vector_destroy(longer);
    kryla_vector_destroy(x);
}

/* The entries that come back are sorted, and multiply as those that went in. */
static void check_entries(kryla_matrix *A, const host_matrix *m, kryla_type type, size_t nnz)
{
    int32_t *row_start = scratch(m->rows + 1, sizeof *row_start), *col = scratch(nnz, sizeof *col);
    void *stored = scratch(nnz, (size_t)kryla_type_size(type));
    assert_ok(kryla_matrix_read(A, row_start, col, stored));
    kryla_vector *widened = NULL;
    assert_ok(kryla_vector_create(ctx, type, (int64_t)nnz, stored, &widened));
    const number *values = read_values(widened), *x = random_values(type, m->cols);
    kryla_vector_destroy(widened);
    host_matrix back = {.rows = m->rows, .cols = m->cols};
    for (size_t i = 0; i < m->rows; i++) {
        for (int32_t k = row_start[i]; k < row_start[i + 1]; k++) {
            assert_true(k == row_start[i] || col[k - 1] < col[k]);
            host_add(&back, i, (size_t)col[k], values[k]);
        }
    }
    assert_close(host_product(&back, x, 1), host_product(m, x, 1), m->rows,
                 1e-2 * tolerance_of(type));
}

static kryla_matrix_info check_update(kryla_matrix *A, const host_matrix *m, kryla_type type)
{
    kryla_matrix_info info;
    assert_ok(kryla_matrix_update(A, as_type(type, m->values, m->count)));
    assert_ok(kryla_matrix_describe(A, &info));
    check_product(A, m, type, 1, KRYLA_COLUMN_MAJOR);
    check_entries(A, m, type, (size_t)info.nnz);
    return info;
}

/* Other stencils keep that storage, and the same few values in any order get a table. */
static void check_stencil_updates(kryla_matrix *A, host_matrix *m, kryla_type type)
{
    for (size_t k = 0; k < m->count; k++)
        m->values[k] *= m->row[k] % 2 ? 2 : -1;
    assert_true(check_update(A, m, type).stencils > 0);
    for (size_t k = 0; k < m->count; k++)
        m->values[k] = m->values[random_below(m->count)];
    assert_true(check_update(A, m, type).table_size > 0);
}

static void check_row(void **state)
{
    const struct row *r = *state;
    skip_unless_supported(r->type);
    random_seed((uint64_t)(r - rows));
    host_matrix m = generate(r);
    kryla_matrix *A = make_matrix(&m, r->type, r->options);
    kryla_matrix_info info;
    assert_ok(kryla_matrix_describe(A, &info));
    assert_string_equal(info.format, r->format);
    assert_int_equal(info.half_stored, r->half_stored);
    assert_int_equal(info.table_size > 0, r->few_values);
    assert_int_equal(info.stencils > 0, r->shape == STENCIL);
    assert_int_equal(info.long_rows > 0, r->shape == ARROW);
    assert_true(r->shape != TILED || info.block == 3);
    check_product(A, &m, r->type, 1, KRYLA_COLUMN_MAJOR);
    check_product(A, &m, r->type, (r - rows) % 2 ? 3 : 12, (kryla_layout)((r - rows) % 3 > 0));
    check_entries(A, &m, r->type, (size_t)info.nnz);
    check_infinity(A, &m, r->type);
    check_rows_beyond(A, &m, r->type);
    if (r->shape == STENCIL)
        check_stencil_updates(A, &m, r->type);

    /* Arbitrary values break the symmetry and overflow the table. */
    m.values = random_values(r->type, m.count);
    check_update(A, &m, r->type);
    kryla_matrix_destroy(A);
}

/* Only a GPU takes their rows in tiles. */
static void stencils_in_tiles(void **state)
{
    (void)state;
    for (struct row *r = rows; r < rows + COUNT(rows); r++)
        if (r->shape == STENCIL && r->cols > r->rows)
            check_row(&(void *){r});
}

int main(void)
{
    struct CMUnitTest tests[COUNT(rows)] = {0};
    ADD_ROWS(tests, rows, check_row);
    int failures = cmocka_run_group_tests(tests, open_device, close_device);
    const struct CMUnitTest as_on_a_gpu[] = {cmocka_unit_test(stencils_in_tiles)};
    setenv("KRYLA_TRAITS", "cpu=no group_size=16", 0);
    return failures + cmocka_run_group_tests(as_on_a_gpu, open_device, close_device);
}
