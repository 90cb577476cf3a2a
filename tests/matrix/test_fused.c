/* Seeded properties: in every format, the fused product is that of a plain loop, whatever its
 * steps, orientation, types and layout. */
#include "support/blocks.h"

/* A trial is one kernel variant. */
enum { TRIALS = 10, TILE = 3, ALL_STEPS = 2 * KRYLA_FUSED_DOT_XX - 1 };
enum { SQUARE_ONLY = KRYLA_FUSED_SHIFT | KRYLA_FUSED_DOT_XY | KRYLA_FUSED_DOT_XX };

static const char *formats[] = {"format=csr", "format=sell", "format=dia", "format=bsr block=3"};

static const struct {
    kryla_type matrix, vectors;
} types[] = {{KRYLA_F64, KRYLA_C128},
             {KRYLA_C64, KRYLA_C128},
             {KRYLA_F32, KRYLA_F32},
             {KRYLA_C128, KRYLA_C64},
             {KRYLA_F32, KRYLA_F64}};

typedef struct trial {
    block_case shape;
    kryla_fused fused;
    number alpha, beta, gamma, delta, eta; /* as the loop uses them, with or without their step */
    mirrored x, y, z, dots;
} trial;

/* Ragged rows, some empty, near enough to the diagonal for DIA. Entries do not repeat, since their
 * sum would be rounded in the type of the matrix. */
static host_matrix generate(kryla_type type, bool is_square)
{
    host_matrix m = {.rows = TILE * (20 + random_below(40))};
    m.cols = is_square ? m.rows : TILE * (20 + random_below(40));
    for (size_t i = 0; i < m.rows; i++)
        for (size_t j = i < 9 ? 0 : i - 9, share = random_below(4); j < i + 7 && j < m.cols; j++)
            if (random_below(4) < share)
                host_add(&m, i, j, random_value(type));
    return m;
}

static host_matrix oriented(const host_matrix *m, kryla_transpose transpose)
{
    if (transpose == KRYLA_PLAIN)
        return *m;
    host_matrix t = {.rows = m->cols, .cols = m->rows};
    for (size_t k = 0; k < m->count; k++)
        host_add(&t, (size_t)m->col[k], (size_t)m->row[k],
                 transpose == KRYLA_ADJOINT ? conj(m->values[k]) : m->values[k]);
    return t;
}

static number draw_coefficient(trial *t, int step, kryla_scalar *field, number neutral)
{
    if (!(t->fused.steps & step))
        return neutral;
    number value = random_value(t->shape.type);
    *field = scalar_from(value);
    return value;
}

static void draw_operands(trial *t, size_t rows, size_t cols)
{
    kryla_fused *f = &t->fused;
    t->alpha = draw_coefficient(t, KRYLA_FUSED_SCALE, &f->alpha, 1);
    t->beta = draw_coefficient(t, KRYLA_FUSED_ADD, &f->beta, 0);
    t->gamma = draw_coefficient(t, KRYLA_FUSED_SHIFT, &f->gamma, 0);
    t->delta = draw_coefficient(t, KRYLA_FUSED_CHAIN, &f->delta, 1);
    t->eta = draw_coefficient(t, KRYLA_FUSED_CHAIN, &f->eta, 0);
    t->x = make_mirrored(&t->shape, cols);
    t->y = make_mirrored(&t->shape, rows);
    t->z = make_mirrored(&t->shape, rows);
    t->dots =
        make_mirrored(&(block_case){.type = t->shape.type, .columns = 1}, 3 * t->shape.columns);
    f->z = t->z.device;
    f->dots = t->dots.device;
}

static void run_on_host(const trial *t, const host_matrix *m)
{
    size_t columns = t->shape.columns;
    const number *product = host_product(m, t->x.host, columns);
    for (size_t c = 0; c < columns; c++) {
        number dots[3] = {0};
        for (size_t i = c * m->rows; i < (c + 1) * m->rows; i++) {
            number x = m->rows == m->cols ? t->x.host[i] : 0;
            number y = t->alpha * (product[i] - t->gamma * x) + t->beta * t->y.host[i];
            t->y.host[i] = y;
            t->z.host[i] = t->delta * t->z.host[i] + t->eta * y;
            dots[0] += conj(y) * y;
            dots[1] += conj(x) * y;
            dots[2] += conj(x) * x;
        }
        for (size_t k = 0; k < COUNT(dots); k++)
            if (t->fused.steps & KRYLA_FUSED_DOT_YY << k)
                t->dots.host[k * columns + c] = dots[k];
    }
}

static void check_product(kryla_matrix *A, const host_matrix *m, trial *t)
{
    host_matrix applied = oriented(m, t->fused.transpose);
    draw_operands(t, applied.rows, applied.cols);
    assert_ok(kryla_apply_fused(A, t->x.device, t->y.device, &t->fused));
    run_on_host(t, &applied);
    assert_mirrored(t->y);
    assert_mirrored(t->z);
    assert_mirrored(t->dots);
    release_mirrored();
}

static void check_format(void **state)
{
    const char **format = *state;
    for (size_t k = 0; k < TRIALS; k++) {
        size_t seed = (size_t)(format - formats) * TRIALS + k;
        kryla_type type = types[k % COUNT(types)].matrix;
        random_seed(seed);
        trial t = {.shape.type = types[k % COUNT(types)].vectors};
        if (!is_supported(type) || !is_supported(t.shape.type))
            continue;
        t.shape.layout = (kryla_layout)random_below(2);
        t.shape.columns = 1 + random_below(4);
        t.fused.transpose = (kryla_transpose)(seed % 3);
        bool is_square = k % 4 != 3;
        t.fused.steps = (int)random_below(ALL_STEPS + 1) & (is_square ? ALL_STEPS : ~SQUARE_ONLY);

        host_matrix m = generate(type, is_square);
        kryla_matrix *A = make_matrix(&m, type, *format);
        check_product(A, &m, &t);
        m.values = random_values(type, m.count); /* a stored transpose must follow */
        assert_ok(kryla_matrix_update(A, as_type(type, m.values, m.count)));
        check_product(A, &m, &t);
        kryla_matrix_destroy(A);
    }
}

/* On a GPU, more than a warp then shares each row, and a group that reduces takes several tiles. */
static void long_sorted_rows_take_many_columns(void **state)
{
    (void)state;
    kryla_device_info device;
    assert_ok(kryla_context_device(ctx, &device));
    random_seed(1);
    host_matrix m = {.rows = 48 * (size_t)device.compute_units, .cols = 400};
    for (size_t i = 0; i < m.rows; i++)
        for (size_t j = random_below(200); j < m.cols; j++)
            host_add(&m, i, j, random_value(KRYLA_F32));
    kryla_matrix *A = make_matrix(&m, KRYLA_F32, "format=sell sigma=64");
    trial t = {.shape = {KRYLA_F32, KRYLA_ROW_MAJOR, .columns = 4},
               .fused.steps = KRYLA_FUSED_DOT_YY};
    check_product(A, &m, &t);
    kryla_matrix_destroy(A);
}

int main(void)
{
    struct CMUnitTest tests[COUNT(formats) + 1] = {
        cmocka_unit_test(long_sorted_rows_take_many_columns)};
    ADD_WORDS(tests, formats, check_format);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
