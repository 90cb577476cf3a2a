/* The three public steps, against a dense factorisation on the host. */
#include "support/support.h"

typedef struct problem {
    kryla_factor_kind kind;
    kryla_type type;
    size_t block, rows, n; /* block rows, and scalar ones */
    bool *stored;          /* rows x rows */
    number *dense;         /* n x n, row-major */
    int32_t *row_start, *col;
} problem;

static bool is_cholesky(kryla_factor_kind kind)
{
    return kind == KRYLA_IC0 || kind == KRYLA_IC0_SYMMETRIC;
}

static number mirrored(const problem *p, number a)
{
    return p->kind == KRYLA_IC0 ? conj(a) : a;
}

static bool is_stored(const problem *p, size_t i, size_t j)
{
    return p->stored[i / p->block * p->rows + j / p->block];
}

static void fill_values(problem *p)
{
    size_t n = p->n;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            p->dense[i * n + j] = is_stored(p, i, j) ? random_value(p->type) : 0;
    for (size_t i = 0; is_cholesky(p->kind) && i < n; i++)
        for (size_t j = 0; j < i; j++)
            p->dense[j * n + i] = mirrored(p, p->dense[i * n + j]);
    for (size_t i = 0; i < n; i++) {
        double sum = 1;
        for (size_t j = 0; j < n; j++)
            sum += cabs(p->dense[i * n + j]);
        p->dense[i * n + i] = ceil(sum) * (p->kind == KRYLA_IC0_SYMMETRIC ? 1 - I : 1);
    }
}

/* Each block beside the diagonal is there with a chance of one in `sparsity`. NO_TRIANGLES also
 * joins only odd rows to even ones, which leaves elimination nothing to change but the diagonal. */
enum { NO_TRIANGLES = 5 };
static problem random_problem(kryla_factor_kind kind, kryla_type type, size_t block, size_t rows,
                              size_t sparsity)
{
    problem p = {.kind = kind, .type = type, .block = block, .rows = rows, .n = rows * block};
    p.stored = scratch(rows * rows, sizeof(bool));
    p.dense = scratch(p.n * p.n, sizeof(number));
    p.row_start = scratch(rows + 1, sizeof(int32_t));
    p.col = scratch(rows * rows, sizeof(int32_t));
    int32_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < rows; j++) {
            bool *own = &p.stored[i * rows + j];
            *own = j < i && is_cholesky(kind)
                       ? p.stored[j * rows + i]
                       : i == j ||
                             (!random_below(sparsity) && (sparsity != NO_TRIANGLES || (i + j) % 2));
            if (*own)
                p.col[count++] = (int32_t)j;
        }
        p.row_start[i + 1] = count;
    }
    fill_values(&p);
    return p;
}

static size_t value_count(const problem *p)
{
    return (size_t)p->row_start[p->rows] * p->block * p->block;
}

static number *as_bsr(const problem *p, const number *dense, bool column_major)
{
    size_t b = p->block;
    number *values = scratch(value_count(p), sizeof(number));
    for (size_t i = 0; i < p->rows; i++)
        for (size_t k = (size_t)p->row_start[i]; k < (size_t)p->row_start[i + 1]; k++)
            for (size_t r = 0; r < b; r++)
                for (size_t c = 0; c < b; c++)
                    values[k * b * b + (column_major ? c * b + r : r * b + c)] =
                        dense[(i * b + r) * p->n + (size_t)p->col[k] * b + c];
    return values;
}

static void *given_values(const problem *p, bool column_major)
{
    return as_type(p->type, as_bsr(p, p->dense, column_major), value_count(p));
}

static kryla_matrix *upload(const problem *p, bool column_major)
{
    kryla_matrix *A;
    assert_ok(kryla_matrix_from_csr(ctx,
                                    &(kryla_csr){.rows = (int64_t)p->rows,
                                                 .cols = (int64_t)p->rows,
                                                 .row_start = p->row_start,
                                                 .col = p->col,
                                                 .values = given_values(p, column_major),
                                                 .type = p->type,
                                                 .block = (int)p->block,
                                                 .column_major_blocks = column_major},
                                    "format=csr", &A));
    return A;
}

/* Dense, and indexed like A. */
typedef struct triangles {
    number *L, *U;
} triangles;

/* Right-looking scalar elimination, which equals the block one since blocks are full. */
static triangles eliminate(const problem *p, const int32_t *sequence)
{
    size_t n = p->n, b = p->block;
    triangles t = {scratch(n * n, sizeof(number)), scratch(n * n, sizeof(number))};
    number *a = scratch(n * n, sizeof(number));
    bool *done = scratch(n, sizeof(bool));
    memcpy(a, p->dense, n * n * sizeof(number));
    for (size_t turn = 0; turn < n; turn++) {
        size_t k = (size_t)sequence[turn / b] * b + turn % b;
        number pivot = a[k * n + k], root = is_cholesky(p->kind) ? csqrt(pivot) : pivot;
        for (size_t i = 0; i < n; i++) {
            t.L[i * n + k] = done[i] ? 0 : a[i * n + k] / root;
            t.U[k * n + i] = done[i] ? 0 : a[k * n + i] * root / pivot;
        }
        done[k] = true;
        for (size_t i = 0; i < n; i++)
            for (size_t j = 0; t.L[i * n + k] != 0 && j < n; j++)
                if (is_stored(p, i, j) &&
                    (p->kind != KRYLA_DILU || i / b == j / b || i / b == k / b || j / b == k / b))
                    a[i * n + j] -= t.L[i * n + k] * t.U[k * n + j];
    }
    return t;
}

static number *dense_product(size_t n, const number *a, const number *x, size_t columns)
{
    number *y = scratch(n * columns, sizeof(number));
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t c = 0; a[i * n + k] != 0 && c < columns; c++)
                y[i * columns + c] += a[i * n + k] * x[k * columns + c];
    return y;
}

static number *read_factors(const problem *p, kryla_factors *F, kryla_value_order order)
{
    void *raw = scratch(value_count(p), sizeof(number));
    assert_ok(kryla_factors_read(F, order, raw, NULL));
    kryla_vector *v;
    assert_ok(kryla_vector_create(ctx, p->type, (int64_t)value_count(p), raw, &v));
    number *values = read_values(v);
    kryla_vector_destroy(v);
    return values;
}

/* The triangles that the values from kryla_factors_read() stand for. */
static triangles unpack(const problem *p, const number *values, const int32_t *sequence)
{
    size_t n = p->n, b = p->block, *turn = scratch(p->rows, sizeof(size_t));
    triangles t = {scratch(n * n, sizeof(number)), scratch(n * n, sizeof(number))};
    for (size_t k = 0; k < p->rows; k++)
        turn[sequence[k]] = k;
    for (size_t row = 0, v = 0; row < p->rows; row++) {
        for (; v < (size_t)p->row_start[row + 1] * b * b; v++) {
            size_t i = row * b + v / b % b, j = (size_t)p->col[v / (b * b)] * b + v % b;
            bool below = turn[j / b] < turn[row];
            if (!is_cholesky(p->kind)) {
                (below ? t.L : t.U)[i * n + j] = values[v];
                t.L[i * n + i] = 1;
            } else if (j <= i) {
                below |= j / b == row;
                (below ? t.L : t.U)[i * n + j] = values[v];
                (below ? t.U : t.L)[j * n + i] = mirrored(p, values[v]);
            } else {
                assert_true(values[v] == 0);
            }
        }
    }
    return t;
}

static void check_solve(kryla_factors *F, kryla_factor_part part, kryla_type type, size_t n,
                        const number *dense)
{
    number *want = random_values(type, n);
    kryla_vector *b = make_vector(type, n, dense_product(n, dense, want, 1));
    kryla_vector *x = make_vector(type, n, random_values(type, n));
    assert_ok(kryla_factors_solve(F, part, b, x));
    assert_close(read_values(x), want, n, tolerance_of(type));
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
}

static void check_factors(const problem *p, kryla_factors *F, bool natural, bool halves)
{
    size_t n = p->n;
    double tolerance = tolerance_of(p->type);
    int32_t *sequence = scratch(p->rows, sizeof(int32_t));
    assert_ok(kryla_factors_compute(F));
    assert_ok(kryla_factors_read(F, KRYLA_BY_ROWS, NULL, sequence));
    for (size_t k = 0; natural && k < p->rows; k++)
        sequence[k] = (int32_t)k;
    triangles want = eliminate(p, sequence);
    triangles got = unpack(p, read_factors(p, F, KRYLA_BY_BLOCKS), sequence);
    number *product = dense_product(n, got.L, got.U, n);
    assert_close(product, dense_product(n, want.L, want.U, n), n * n, tolerance);
    if (is_cholesky(p->kind) || p->block == 1) {
        assert_close(got.L, want.L, n * n, tolerance);
        assert_close(got.U, want.U, n * n, tolerance);
    }
    if (p->kind != KRYLA_DILU)
        assert_close(as_bsr(p, product, false), as_bsr(p, p->dense, false), value_count(p),
                     tolerance);
    check_solve(F, KRYLA_BOTH, p->type, n, product);
    if (halves) {
        check_solve(F, KRYLA_ONLY_L, p->type, n, got.L);
        check_solve(F, KRYLA_ONLY_U, p->type, n, got.U);
    }
}

/* Every kind, order and policy, and new values on the same analysis. */
static void check_shape(kryla_type type, size_t block, size_t rows, size_t sparsity, bool halves)
{
    static const char *const options[] = {"levels=on", "levels=off", "ordering=color"};
    kryla_factor_kind last = is_complex(type) ? KRYLA_IC0_SYMMETRIC : KRYLA_IC0;
    for (kryla_factor_kind kind = KRYLA_ILU0; kind <= last; kind++) {
        problem p = random_problem(kind, type, block, rows, sparsity);
        kryla_matrix *A = upload(&p, kind % 2);
        for (size_t k = 0; k < COUNT(options); k++) {
            kryla_factors *F;
            assert_ok(kryla_factors_analyse(A, kind, options[k], &F));
            check_factors(&p, F, k < 2, halves);
            fill_values(&p);
            assert_ok(kryla_matrix_update(A, given_values(&p, kind % 2)));
            check_factors(&p, F, k < 2, false);
            kryla_factors_destroy(F);
        }
        kryla_matrix_destroy(A);
    }
}

static kryla_type widest_real(void)
{
    return is_supported(KRYLA_F64) ? KRYLA_F64 : KRYLA_F32;
}

static void every_block_size(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 2, 3, 4, 5, 6, 7, 8, 17};
    for (size_t k = 0; k < COUNT(sizes); k++)
        check_shape(widest_real(), sizes[k], 6 + 40 / sizes[k], 3, sizes[k] == 3);
}

static void every_type(void **state)
{
    (void)state;
    check_shape(KRYLA_F32, 1, 30, NO_TRIANGLES, false);
    check_shape(KRYLA_C64, 5, 8, 3, false);
    skip_unless_supported(KRYLA_C128);
    check_shape(KRYLA_C128, 2, 20, 4, true);
    check_shape(KRYLA_C128, 2, 20, NO_TRIANGLES, false);
}

/* Many tiles and wide levels; then more than 64 colours. */
static void large_patterns(void **state)
{
    (void)state;
    check_shape(widest_real(), 1, 400, 150, false);
    check_shape(widest_real(), 1, 70, 1, false);
}

/* Rows of U that take a team several slices, and rows shorter than the smallest team. */
static void scalar_rows_of_every_length(void **state)
{
    (void)state;
    check_shape(KRYLA_C64, 1, 60, 2, true);
    check_shape(KRYLA_F32, 1, 3, 1, false);
}

/* Levels so few that nothing waits, then so wide that teams shrink. The matrix is made of dense
 * blocks on the diagonal, which leave ILU0 nothing to drop. */
static void wide_levels(void **state)
{
    (void)state;
    kryla_device_info device;
    assert_ok(kryla_context_device(ctx, &device));
    for (size_t size = 3; size <= 12; size += 9) {
        size_t n = size * (100 * (size_t)device.compute_units + 1);
        host_matrix m = {.rows = n, .cols = n};
        for (size_t i = 0; i < n; i++)
            for (size_t j = i - i % size; j < i - i % size + size; j++)
                host_add(&m, i, j, i == j ? 16 : random_value(KRYLA_F32));
        kryla_matrix *A = make_matrix(&m, KRYLA_F32, "format=csr block=1");
        number *want = random_values(KRYLA_F32, n);
        kryla_vector *b = make_vector(KRYLA_F32, n, host_product(&m, want, 1));
        kryla_vector *x = make_vector(KRYLA_F32, n, NULL);
        kryla_factors *F;
        assert_ok(kryla_factors_analyse(A, KRYLA_ILU0, "ordering=natural levels=on", &F));
        assert_ok(kryla_factors_compute(F));
        assert_ok(kryla_factors_solve(F, KRYLA_BOTH, b, x));
        assert_close(read_values(x), want, n, tolerance_of(KRYLA_F32));
        kryla_factors_destroy(F);
        kryla_vector_destroy(b);
        kryla_vector_destroy(x);
        kryla_matrix_destroy(A);
    }
}

static void complex_blocks(void **state)
{
    (void)state;
    check_shape(KRYLA_C64, 3, 50, NO_TRIANGLES, false);
}

static void values_come_in_every_order(void **state)
{
    (void)state;
    problem p = random_problem(KRYLA_ILU0, widest_real(), 3, 7, 3);
    kryla_matrix *A = upload(&p, false);
    kryla_factors *F;
    assert_ok(kryla_factors_analyse(A, KRYLA_ILU0, "", &F));
    assert_ok(kryla_factors_compute(F));
    number *by_rows = read_factors(&p, F, KRYLA_BY_ROWS);
    number *dense = scratch(p.n * p.n, sizeof(number));
    for (size_t at = 0, k = 0; at < p.n * p.n; at++)
        dense[at] = is_stored(&p, at / p.n, at % p.n) ? by_rows[k++] : 0;
    assert_close(read_factors(&p, F, KRYLA_BY_BLOCKS), as_bsr(&p, dense, false), value_count(&p),
                 0);
    assert_close(read_factors(&p, F, KRYLA_BY_COLUMN_BLOCKS), as_bsr(&p, dense, true),
                 value_count(&p), 0);
    kryla_factors_destroy(F);
    kryla_matrix_destroy(A);
}

static void triangles_of_a_matrix(void **state)
{
    (void)state;
    problem p = random_problem(KRYLA_ILU0, widest_real(), 3, 6, 3);
    kryla_matrix *A = upload(&p, false);
    for (kryla_factor_kind kind = KRYLA_TRIL; kind <= KRYLA_TRIU_UNIT; kind++) {
        bool lower = kind == KRYLA_TRIL || kind == KRYLA_TRIL_UNIT;
        number *triangle = scratch(p.n * p.n, sizeof(number));
        for (size_t i = 0; i < p.n; i++) {
            for (size_t j = lower ? 0 : i; j < (lower ? i + 1 : p.n); j++)
                triangle[i * p.n + j] = p.dense[i * p.n + j];
            triangle[i * p.n + i] = kind >= KRYLA_TRIL_UNIT ? 1 : triangle[i * p.n + i];
        }
        kryla_factors *F;
        assert_ok(kryla_factors_analyse(A, kind, "levels=on", &F));
        assert_ok(kryla_factors_compute(F));
        check_solve(F, KRYLA_BOTH, p.type, p.n, triangle);
        kryla_factors_destroy(F);
    }
    kryla_matrix_destroy(A);
}

static int run_with_traits(const char *traits)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_patterns),
                                       cmocka_unit_test(complex_blocks)};
    setenv("KRYLA_TRAITS", traits, 1);
    return cmocka_run_group_tests_name(traits, tests, open_device, close_device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_size), cmocka_unit_test(every_type),
        cmocka_unit_test(large_patterns),   cmocka_unit_test(values_come_in_every_order),
        cmocka_unit_test(wide_levels),      cmocka_unit_test(triangles_of_a_matrix)};
    const struct CMUnitTest of_teams[] = {cmocka_unit_test(scalar_rows_of_every_length),
                                          cmocka_unit_test(wide_levels)};
    int failures = cmocka_run_group_tests(tests, open_device, close_device);
    failures += run_with_traits("cpu=no group_size=32");
    failures += cmocka_run_group_tests(of_teams, open_device, close_device); /* with those traits */
    return failures + run_with_traits("cpu=no group_size=32 coherent=no");
}
