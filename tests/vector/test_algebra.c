/* Combinations, entrywise functions and reductions against plain loops. */
#include "support/blocks.h"

/* u = s u + a v + b w + c, where v may be multiplied by w or by u. */
typedef struct routine {
    const char *name;
    bool s, a, b, c;
    char times; /* 0, 'u' or 'w' */
} routine;

static routine routines[] = {
    {"set", .c = true},
    {"vec_scale", .s = true},
    {"vec_add", .s = true, .c = true},
    {"scale", .a = true, .times = 'u'},
    {"equ with one vector", .a = true},
    {"equ with two vectors", .a = true, .b = true},
    {"add_aV, sadd and a_vec_b_vec", .s = true, .a = true},
    {"add_aVbW and sadd with two vectors", .s = true, .a = true, .b = true},
    {"vec_mul_vec", .a = true, .times = 'w'},
    {"vmul", .s = true, .a = true, .times = 'w'},
};

static void combines(void **state)
{
    const routine *r = *state;
    block_case c;
    FOR_BLOCK_CASES(c, (size_t)(r - routines)) {
        mirrored u = make_mirrored(&c, c.rows), v = make_mirrored(&c, c.rows);
        mirrored w = make_mirrored(&c, c.rows);
        mirrored times = r->times == 'u' ? u : w;
        number s = r->s * random_value(c.type), a = r->a * random_value(c.type);
        number b = r->b * random_value(c.type), shift = r->c * random_value(c.type);
        const kryla_term terms[] = {{scalar_from(s), u.device, NULL},
                                    {scalar_from(a), v.device, r->times ? times.device : NULL},
                                    {scalar_from(b), w.device, NULL},
                                    {scalar_from(shift), NULL, NULL}};
        assert_ok(kryla_vector_combine(terms, COUNT(terms), u.device));
        for (size_t i = 0; i < c.rows * c.columns; i++)
            u.host[i] = s * u.host[i] + a * v.host[i] * (r->times ? times.host[i] : 1) +
                        b * w.host[i] + shift;
        assert_mirrored(u);
    }
}

static number host_reduce(kryla_reduction kind, const number *x, const number *y, size_t rows)
{
    long double complex sum = 0;
    double largest = 0;
    for (size_t i = 0; i < rows; i++) {
        const number terms[] = {conj(x[i]) * y[i], x[i] * y[i],       x[i],
                                cabs(x[i]),        conj(x[i]) * x[i], 0};
        sum += terms[kind];
        largest = fmax(largest, cabs(x[i]));
    }
    number total = (number)sum;
    return kind == KRYLA_NORM_MAX ? largest : kind == KRYLA_NORM_2 ? sqrt(creal(total)) : total;
}

/* Sums of random terms cancel, so their error is measured against the square root of the count. */
static void assert_reduced(const block_case *c, kryla_reduction kind, mirrored x, mirrored y,
                           const kryla_complex *got)
{
    for (size_t k = 0; k < c->columns; k++) {
        number want = host_reduce(kind, x.host + k * c->rows, y.host + k * c->rows, c->rows);
        double size = kind == KRYLA_NORM_MAX ? cabs(want) : cabs(want) + sqrt((double)c->rows);
        double error = cabs(got[k].re + I * got[k].im - want);
        if (!(error <= tolerance_of(c->type) * size))
            fail_msg("reduction %d of %zu rows of type %d is off by %g", kind, c->rows, c->type,
                     error / size);
    }
}

static void reduces(void **state)
{
    (void)state;
    block_case c;
    for (kryla_reduction kind = KRYLA_DOT; kind <= KRYLA_NORM_MAX; kind++) {
        FOR_BLOCK_CASES(c, kind) {
            mirrored x = make_mirrored(&c, c.rows), y = make_mirrored(&c, c.rows);
            mirrored kept = make_mirrored(&c, 1);
            const kryla_vector *second = kind <= KRYLA_DOT_UNCONJUGATED ? y.device : NULL;
            kryla_complex got[2];
            assert_ok(kryla_vector_reduce(kind, x.device, second, got, NULL));
            assert_reduced(&c, kind, x, y, got);
            assert_ok(kryla_vector_reduce(kind, x.device, second, NULL, kept.device));
            assert_memory_equal(read_values(kept.device), got, sizeof got);
        }
    }
}

static void adds_and_dots(void **state)
{
    (void)state;
    block_case c;
    for (size_t with_itself = 0; with_itself < 2; with_itself++) {
        FOR_BLOCK_CASES(c, with_itself) {
            mirrored u = make_mirrored(&c, c.rows), v = make_mirrored(&c, c.rows);
            mirrored w = with_itself ? u : make_mirrored(&c, c.rows);
            number a = random_value(c.type);
            const kryla_term terms[] = {{.a.re = 1, .x = u.device},
                                        {scalar_from(a), v.device, NULL}};
            kryla_complex got[2];
            assert_ok(
                kryla_vector_combine_reduce(terms, 2, u.device, KRYLA_DOT, w.device, got, NULL));
            for (size_t i = 0; i < c.rows * c.columns; i++)
                u.host[i] += a * v.host[i];
            assert_mirrored(u);
            assert_reduced(&c, KRYLA_DOT, w, u, got);
        }
    }
}

static void squares_moduli_into_a_real_vector(void **state)
{
    (void)state;
    block_case c;
    FOR_BLOCK_CASES(c, 0) {
        block_case real = c;
        real.type = c.type == KRYLA_C128 || c.type == KRYLA_F64 ? KRYLA_F64 : KRYLA_F32;
        mirrored x = make_mirrored(&c, c.rows), y = make_mirrored(&real, c.rows);
        assert_ok(kryla_vector_map(KRYLA_SQUARED_MODULUS, x.device, y.device));
        for (size_t i = 0; i < c.rows * c.columns; i++)
            y.host[i] = creal(conj(x.host[i]) * x.host[i]);
        assert_mirrored(y);
    }
}

static void maps_in_place(void **state)
{
    (void)state;
    const number x = 3 - 4 * I, want[] = {3 + 4 * I, 3, -4, 5, 25, 0.12 + 0.16 * I};
    for (kryla_function f = KRYLA_CONJUGATE; f <= KRYLA_RECIPROCAL; f++) {
        kryla_vector *v = make_vector(KRYLA_C64, 1, &x);
        assert_ok(kryla_vector_map(f, v, v));
        assert_close(read_values(v), &want[f], 1, 1e-6);
        kryla_vector_destroy(v);
    }
}

static double norm_of(kryla_type type, kryla_reduction kind, const number *values, size_t count)
{
    kryla_vector *v = make_vector(type, count, values);
    kryla_complex norm;
    assert_ok(kryla_vector_reduce(kind, v, NULL, &norm, NULL));
    kryla_vector_destroy(v);
    return norm.re;
}

static void norms_keep_their_range_and_show_nan(void **state)
{
    (void)state;
    enum { LENGTH = 9001 };
    const struct {
        kryla_type type;
        double large;
        number unit;
    } rows[] = {{KRYLA_F32, 1e36, -1}, {KRYLA_C128, 1e305, 0.6 + 0.8 * I}};
    const double want[] = {7, 5, 4};
    number *values = scratch(LENGTH, sizeof *values);
    for (size_t r = 0; r < COUNT(rows) && is_supported(rows[r].type); r++) {
        for (kryla_reduction kind = KRYLA_NORM_1; kind <= KRYLA_NORM_MAX; kind++) {
            for (int tiny = 0; tiny < 2; tiny++) {
                double scale = tiny ? 1 / rows[r].large : rows[r].large;
                values[0] = 3 * scale * rows[r].unit;
                values[LENGTH - 1] = 4 * scale * rows[r].unit;
                double got = norm_of(rows[r].type, kind, values, LENGTH) / scale;
                assert_true(fabs(got - want[kind - KRYLA_NORM_1]) < tolerance_of(rows[r].type));
            }
            values[LENGTH - 1] = INFINITY;
            assert_true(isinf(norm_of(rows[r].type, kind, values, LENGTH)));
            for (size_t place = 0; place < LENGTH - 1; place += 2999) {
                values[place] = NAN;
                assert_true(isnan(norm_of(rows[r].type, kind, values, LENGTH)));
                values[place] = 0;
            }
        }
    }
}

static void zero_coefficients_overwrite_nan(void **state)
{
    (void)state;
    const number values[] = {1, 2}, broken[] = {NAN, INFINITY}, want[] = {3, 6};
    kryla_vector *x = make_vector(KRYLA_F32, 2, values), *zero = make_vector(KRYLA_F32, 1, NULL);
    const kryla_scalar zeros[] = {{.re = 0}, {.device = zero}};
    for (size_t k = 0; k < COUNT(zeros); k++) {
        kryla_vector *y = make_vector(KRYLA_F32, 2, broken);
        assert_ok(kryla_vector_axpby(scalar_from(3), x, zeros[k], y));
        assert_close(read_values(y), want, 2, 0);
        kryla_vector_destroy(y);
    }
    kryla_vector_destroy(x);
    kryla_vector_destroy(zero);
}

/* y -= <x, y> x for unit columns x, replayed with no value passing through the host. */
static void scalars_stay_on_the_device(void **state)
{
    (void)state;
    const block_case c = {KRYLA_C64, KRYLA_ROW_MAJOR, 501, 2};
    mirrored x = make_mirrored(&c, c.rows), y = make_mirrored(&c, c.rows);
    kryla_vector *s = make_mirrored(&c, 1).device;
    kryla_graph *graph = NULL;
    kryla_complex unused[2];
    assert_ok(kryla_graph_begin(ctx));
    assert_ok(kryla_vector_reduce(KRYLA_NORM_2, x.device, NULL, NULL, s));
    assert_ok(kryla_vector_map(KRYLA_RECIPROCAL, s, s));
    assert_ok(kryla_vector_combine(&(kryla_term){.a.device = s, .x = x.device}, 1, x.device));
    assert_ok(kryla_vector_reduce(KRYLA_DOT, x.device, y.device, NULL, s));
    assert_fails(kryla_vector_reduce(KRYLA_SUM, x.device, NULL, unused, NULL), KRYLA_BAD_ARGUMENT,
                 "recorded");
    assert_ok(kryla_vector_axpby((kryla_scalar){-1, 0, s}, x.device, scalar_from(1), y.device));
    assert_ok(kryla_graph_end(ctx, &graph));
    assert_mirrored(y);
    assert_ok(kryla_graph_run(graph, 2));
    for (size_t k = 0; k < c.columns; k++) {
        number *u = x.host + k * c.rows, *v = y.host + k * c.rows;
        number share = host_reduce(KRYLA_DOT, u, v, c.rows) / host_reduce(KRYLA_DOT, u, u, c.rows);
        for (size_t i = 0; i < c.rows; i++)
            v[i] -= share * u[i];
    }
    assert_mirrored(y);
    kryla_graph_destroy(graph);
    release_mirrored();
}

static void scales_the_rows_of_a_view(void **state)
{
    (void)state;
    for (kryla_layout layout = KRYLA_COLUMN_MAJOR; layout <= KRYLA_ROW_MAJOR; layout++) {
        const block_case c = {KRYLA_F32, layout, 40, 14}, column = {KRYLA_F32, 0, 33, 1};
        mirrored parent = make_mirrored(&c, c.rows), d = make_mirrored(&column, column.rows);
        kryla_vector *view = NULL;
        assert_ok(kryla_vector_view(parent.device, 5, 33, 2, 11, &view));
        assert_ok(kryla_vector_combine(&(kryla_term){scalar_from(1), view, d.device}, 1, view));
        for (size_t k = 2; k < 13; k++)
            for (size_t i = 0; i < column.rows; i++)
                parent.host[k * c.rows + 5 + i] *= d.host[i];
        assert_mirrored(parent);
        kryla_vector_destroy(view);
    }
    release_mirrored();
}

static void refuses_bad_input_and_changes_nothing(void **state)
{
    (void)state;
    const block_case c = {KRYLA_F32, KRYLA_ROW_MAJOR, 6, 2};
    mirrored y = make_mirrored(&c, 6), r = make_mirrored(&c, 1);
    kryla_vector *longer = make_mirrored(&c, 7).device, *top = NULL, *bottom = NULL, *row = NULL;
    kryla_vector *by_columns = make_mirrored(&(block_case){KRYLA_F32, 0, 6, 2}, 6).device;
    kryla_vector *z = make_mirrored(&(block_case){KRYLA_C64, c.layout, 6, 2}, 6).device;
    assert_ok(kryla_vector_view(y.device, 0, 4, 0, 2, &top));
    assert_ok(kryla_vector_view(y.device, 2, 4, 0, 2, &bottom));
    assert_ok(kryla_vector_view(y.device, 1, 1, 0, 2, &row));
    const kryla_scalar one = {.re = 1};
    const kryla_term terms[5] = {{.a.re = 2, .x = y.device}};
    const kryla_status bad = KRYLA_BAD_ARGUMENT;
    assert_fails(kryla_vector_axpby(one, longer, one, y.device), KRYLA_BAD_SIZE, "7 x 2");
    assert_fails(kryla_vector_axpby(one, z, one, y.device), bad, "c64");
    assert_fails(kryla_vector_axpby(one, by_columns, one, y.device), bad, "row-major");
    assert_fails(kryla_vector_axpby(one, top, one, bottom), bad, "overlap");
    assert_fails(kryla_vector_axpby(scalar_from(I), y.device, one, y.device), bad, "complex");
    assert_fails(kryla_vector_axpby((kryla_scalar){.device = row}, top, one, top), bad, "overlap");
    assert_fails(kryla_vector_axpby(one, NULL, one, y.device), bad, "NULL");
    assert_fails(kryla_vector_combine(terms, 5, y.device), bad, "not 5");
    assert_fails(kryla_vector_combine(terms, -1, y.device), bad, "not -1");
    assert_fails(kryla_vector_combine(&(kryla_term){one, top, bottom}, 1, top), bad, "times of");
    assert_fails(kryla_vector_reduce(KRYLA_DOT, y.device, NULL, NULL, r.device), bad, "two");
    assert_fails(kryla_vector_reduce(KRYLA_SUM, top, top, NULL, r.device), bad, "two");
    assert_fails(kryla_vector_reduce(KRYLA_SUM, top, NULL, NULL, NULL), bad, "NULL");
    assert_fails(kryla_vector_reduce(KRYLA_SUM, top, NULL, NULL, row), bad, "overlap");
    assert_fails(kryla_vector_reduce((kryla_reduction)9, top, NULL, NULL, r.device), bad, "9");
    assert_fails(kryla_vector_combine_reduce(terms, 1, y.device, KRYLA_DOT, longer, NULL, r.device),
                 KRYLA_BAD_SIZE, "w is");
    assert_fails(kryla_vector_map(KRYLA_CONJUGATE, z, y.device), bad, "c64");
    assert_fails(kryla_vector_map(KRYLA_MODULUS, top, bottom), bad, "overlap");
    assert_mirrored(y);
    assert_mirrored(r);
    kryla_vector_destroy(top);
    kryla_vector_destroy(bottom);
    kryla_vector_destroy(row);
    release_mirrored();
}

int main(void)
{
    enum { OTHERS = 9 };
    struct CMUnitTest tests[OTHERS + COUNT(routines)] = {
        cmocka_unit_test(reduces),
        cmocka_unit_test(adds_and_dots),
        cmocka_unit_test(squares_moduli_into_a_real_vector),
        cmocka_unit_test(maps_in_place),
        cmocka_unit_test(norms_keep_their_range_and_show_nan),
        cmocka_unit_test(zero_coefficients_overwrite_nan),
        cmocka_unit_test(scalars_stay_on_the_device),
        cmocka_unit_test(scales_the_rows_of_a_view),
        cmocka_unit_test(refuses_bad_input_and_changes_nothing),
    };
    ADD_ROWS(tests, routines, combines);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
