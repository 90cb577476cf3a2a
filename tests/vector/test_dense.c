/* Dense products against plain loops. */
#include "support/blocks.h"

typedef struct operand {
    mirrored all;
    kryla_vector *first;
    size_t rows, columns, height; /* of one matrix; the rows of `all` */
    int64_t stride;
    kryla_transpose transpose;
} operand;

/* Matrices side by side in a block that has a margin above and to the left of them. */
static const kryla_gemm inner = {.transpose_a = KRYLA_ADJOINT, .alpha.re = 1};

static operand make_operand(kryla_type type, size_t rows, size_t columns, size_t batches,
                            kryla_transpose transpose)
{
    operand o = {.rows = transpose ? columns : rows,
                 .columns = transpose ? rows : columns,
                 .transpose = transpose};
    o.height = o.rows + 1;
    block_case c = {type, (kryla_layout)random_below(2), o.height, batches * o.columns + 1};
    o.all = make_mirrored(&c, c.rows);
    o.stride = (int64_t)(o.columns * (c.layout == KRYLA_ROW_MAJOR ? 1 : o.height));
    assert_ok(kryla_vector_view(o.all.device, 1, (int64_t)o.rows, 1, (int64_t)o.columns, &o.first));
    return o;
}

static number *place(const operand *o, size_t batch, size_t i, size_t j)
{
    return &o->all.host[(1 + (o->stride ? batch * o->columns : 0) + j) * o->height + 1 + i];
}

static number entry(const operand *o, size_t batch, size_t i, size_t j)
{
    number value = o->transpose ? *place(o, batch, j, i) : *place(o, batch, i, j);
    return o->transpose == KRYLA_ADJOINT ? conj(value) : value;
}

static void check_product(kryla_type type, size_t m, size_t n, size_t k, size_t batches)
{
    operand a = make_operand(type, m, k, batches, (kryla_transpose)random_below(3));
    operand b = make_operand(type, k, n, batches, (kryla_transpose)random_below(3));
    operand c = make_operand(type, m, n, batches, KRYLA_PLAIN);
    a.stride *= (int64_t)random_below(2);
    mirrored factor = make_mirrored(&(block_case){type, KRYLA_COLUMN_MAJOR, 1, 1}, 1);
    number alpha = factor.host[0], beta = random_below(2) ? random_value(type) : 0;
    kryla_gemm p = {a.transpose,      b.transpose, scalar_from(alpha), scalar_from(beta),
                    (int64_t)batches, a.stride,    b.stride,           c.stride};
    if (!random_below(4))
        p.alpha = (kryla_scalar){.device = factor.device};
    if (beta == 0)
        assert_ok(kryla_vector_combine(&(kryla_term){.a.re = NAN}, 1, c.first));
    assert_ok(kryla_vector_gemm(&p, a.first, b.first, c.first));
    for (size_t e = 0; e < batches * m * n; e++) {
        size_t batch = e / (m * n), i = e % m, j = e / m % n;
        number sum = 0;
        for (size_t l = 0; l < k; l++)
            sum += entry(&a, batch, i, l) * entry(&b, batch, l, j);
        *place(&c, batch, i, j) = alpha * sum + beta * *place(&c, batch, i, j);
    }
    assert_mirrored(c.all);
    kryla_vector_destroy(a.first);
    kryla_vector_destroy(b.first);
    kryla_vector_destroy(c.first);
    release_mirrored();
}

static void agrees_for_any_transposition_layout_and_batch(void **state)
{
    (void)state;
    static const size_t shapes[][4] = {
        {0, 3, 3, 1}, {3, 0, 3, 2}, {5, 3, 0, 2},    {1, 1, 1, 1},    {5, 3, 7, 1},
        {5, 3, 3, 4}, {3, 1, 9, 2}, {3, 3, 9001, 1}, {2051, 3, 3, 1}, {70, 67, 43, 2}};
    random_seed(3);
    for (kryla_type type = KRYLA_F64; type <= KRYLA_C64; type++)
        for (size_t i = 0; i < 8 * COUNT(shapes) && is_supported(type); i++)
            check_product(type, shapes[i / 8][0], shapes[i / 8][1], shapes[i / 8][2],
                          shapes[i / 8][3]);
}

/* As in block Gram-Schmidt: all three are windows on one block. */
static void replays_products_within_one_block(void **state)
{
    (void)state;
    const number before[] = {1, I, 2, 3, 0, 0}, after[] = {1, I, 2, 3, 2 - 3 * I, 0};
    kryla_vector *all = make_block(KRYLA_C64, 2, 3, KRYLA_COLUMN_MAJOR, before), *views[3];
    for (int k = 0; k < 3; k++)
        assert_ok(kryla_vector_view(all, 0, k < 2 ? 2 : 1, k, 1, &views[k]));
    kryla_graph *graph = NULL;
    assert_ok(kryla_graph_begin(ctx));
    assert_ok(kryla_vector_gemm(&inner, views[0], views[1], views[2]));
    assert_ok(kryla_graph_end(ctx, &graph));
    assert_close(read_values(all), before, 6, 0);
    assert_ok(kryla_graph_run(graph, 2));
    assert_close(read_values(all), after, 6, 0);
    kryla_graph_destroy(graph);
    kryla_vector_destroy(all);
    for (int k = 0; k < 3; k++)
        kryla_vector_destroy(views[k]);
}

static void refuses_bad_input_and_changes_nothing(void **state)
{
    (void)state;
    operand a = make_operand(KRYLA_F32, 2, 2, 3, KRYLA_PLAIN);
    operand c = make_operand(KRYLA_F32, 2, 2, 3, KRYLA_PLAIN);
    kryla_vector *z = make_mirrored(&(block_case){KRYLA_C64, KRYLA_ROW_MAJOR, 2, 2}, 2).device;
    kryla_vector *last = NULL;
    assert_ok(kryla_vector_view(c.all.device, 1, 2, 5, 2, &last));
    kryla_gemm p = {.alpha.re = 1, .batches = 3};
    assert_fails(kryla_vector_gemm(&inner, a.first, a.all.device, c.first), KRYLA_BAD_SIZE,
                 "B is 3 x 7");
    assert_fails(kryla_vector_gemm(&inner, z, a.first, c.first), KRYLA_BAD_ARGUMENT, "c64");
    assert_fails(kryla_vector_gemm(&inner, a.first, c.first, c.first), KRYLA_BAD_ARGUMENT,
                 "overlap");
    assert_fails(kryla_vector_gemm(&p, a.first, a.first, c.first), KRYLA_BAD_ARGUMENT, "next C");
    p.stride_c = c.stride;
    assert_fails(kryla_vector_gemm(&p, last, a.first, c.first), KRYLA_BAD_ARGUMENT, "A and C");
    p.batches = 4;
    assert_fails(kryla_vector_gemm(&p, a.first, a.first, c.first), KRYLA_BAD_SIZE, "do not fit");
    assert_mirrored(c.all);
    kryla_vector_destroy(last);
    kryla_vector_destroy(a.first);
    kryla_vector_destroy(c.first);
    release_mirrored();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_for_any_transposition_layout_and_batch),
        cmocka_unit_test(replays_products_within_one_block),
        cmocka_unit_test(refuses_bad_input_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
