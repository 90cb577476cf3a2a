/* Dense products against plain loops. */
#include "support/blocks.h"

typedef struct operand {
    mirrored all;
    kryla_vector *first;
    size_t rows, columns, height; /* of one matrix; the rows of `all` */
    int64_t stride;
    kryla_transpose transpose;
} operand;

static const kryla_gemm inner = {.transpose_a = KRYLA_ADJOINT, .alpha.re = 1};

/* Matrices side by side in a block that has a margin above and to the left of them. */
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

/* Ragged tiles, several of them, and the limits of the kernels for one long side. */
static const size_t tall_shapes[][4] = {{1, 1, 2048, 1},  {30, 1, 5003, 1}, {7, 6, 4099, 1},
                                        {2, 64, 2049, 1}, {2048, 1, 30, 1}, {2, 4099, 1, 3},
                                        {2309, 7, 5, 2},  {8, 2051, 64, 1}};

/* The shapes take the types in turn, from type `first` on. */
static void check_tall_shapes(size_t first)
{
    random_seed(first);
    for (size_t i = 0; i < COUNT(tall_shapes); i++) {
        const size_t *s = tall_shapes[i];
        kryla_type type = (kryla_type)((first + i) % (KRYLA_C64 + 1));
        if (is_supported(type))
            check_product(type, s[0], s[1], s[2], s[3]);
    }
}

static void agrees_for_tall_blocks(void **state)
{
    (void)state;
    for (size_t first = 0; first < 12; first++)
        check_tall_shapes(first);
}

static void agrees_for_each_tall_shape_once(void **state)
{
    (void)state;
    check_tall_shapes(0);
}

/* The matrix units span these with one tile. */
static void agrees_for_a_few_dozen_columns(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    random_seed(5);
    for (size_t i = 0; i < 16; i++)
        check_product(KRYLA_F64, 131, i % 2 ? 47 : 19, 21, 1);
}

typedef struct counting_operator {
    kryla_kernel *diagonal;
    kryla_array *counts; /* of its runs with the gate open, and closed */
    kryla_vector *A, *B, *C;
} counting_operator;

/* Each run also adds A B to C. */
static int apply_counting(void *user, const kryla_vector *x, kryla_vector *y)
{
    const counting_operator *o = user;
    const kryla_argument arguments[] = {{.kind = KRYLA_GATE},
                                        {KRYLA_UPDATE, .array = o->counts},
                                        {KRYLA_READ, .vector = x},
                                        {KRYLA_WRITE, .vector = y}};
    assert_ok(kryla_vector_gemm(&(kryla_gemm){.alpha.re = 1, .beta.re = 1}, o->A, o->B, o->C));
    return kryla_kernel_run(o->diagonal, &(kryla_launch){.items = 3}, arguments, COUNT(arguments));
}

/* The second column converges at once, and its gate stays closed while the first goes on. */
static void solve_counting(counting_operator *o, uint32_t counts[2])
{
    static const char text[] =
        "KERNEL void diagonal(GATE, global uint *counts, INPUT(scalar, x), OUTPUT(scalar, y))\n"
        "{\n"
        "    FOR_EACH(i, ROWS_OF(x)) {\n"
        "        if (!IS_STOPPED(0))\n"
        "            ENTRY(y, i, 0) = (i + 1) * ENTRY(x, i, 0);\n"
        "        if (i == 0)\n"
        "            counts[IS_STOPPED(0) ? 1 : 0]++;\n"
        "    }\n"
        "}\n";
    const kryla_kernel_source source = {text, "diagonal", .type = KRYLA_F32};
    const kryla_callbacks callbacks = {3, 3, KRYLA_F32, KRYLA_SYMMETRIC, apply_counting, .user = o};
    kryla_operator *A = NULL;
    kryla_solver *solver = NULL;
    kryla_vector *b =
        make_block(KRYLA_F32, 3, 2, KRYLA_COLUMN_MAJOR, (const number[]){1, 4, 9, 1, 0, 0});
    kryla_vector *x = make_block(KRYLA_F32, 3, 2, KRYLA_COLUMN_MAJOR, NULL);
    assert_ok(kryla_kernel_create(ctx, &source, &o->diagonal));
    assert_ok(kryla_array_create(ctx, 2 * sizeof *counts, counts, &o->counts));
    assert_ok(kryla_operator_from_callbacks(ctx, &callbacks, &A));
    assert_ok(kryla_solver_create(A, "solver=cg precond=none", &solver));
    assert_ok(kryla_solve(solver, b, x, NULL));
    assert_ok(kryla_array_read(o->counts, 0, 2 * sizeof *counts, counts));
    kryla_solver_destroy(solver);
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
    kryla_operator_destroy(A);
    kryla_array_destroy(o->counts);
    kryla_kernel_destroy(o->diagonal);
}

static kryla_vector *filled(kryla_type type, size_t rows, size_t columns, number value)
{
    number *values = scratch(rows * columns, sizeof *values);
    for (size_t i = 0; i < rows * columns; i++)
        values[i] = value;
    return make_block(type, rows, columns, KRYLA_COLUMN_MAJOR, values);
}

static void check_gate(kryla_type type, size_t m, size_t n, size_t k)
{
    counting_operator o = {
        .A = filled(type, m, k, 1), .B = filled(type, k, n, 1), .C = filled(type, m, n, 0)};
    uint32_t counts[2] = {0};
    solve_counting(&o, counts);
    assert_true(counts[0] > 0 && counts[1] > 0);
    const number *got = read_values(o.C);
    for (size_t i = 0; i < m * n; i++)
        assert_true(got[i] == (double)(counts[0] * k));
    kryla_vector_destroy(o.A);
    kryla_vector_destroy(o.B);
    kryla_vector_destroy(o.C);
}

static void tall_products_do_nothing_behind_a_closed_gate(void **state)
{
    (void)state;
    check_gate(KRYLA_F32, 3, 2, 5003);
    check_gate(KRYLA_F32, 2051, 3, 3);
}

static void other_products_do_nothing_behind_a_closed_gate(void **state)
{
    (void)state;
    skip_unless_supported(KRYLA_F64);
    check_gate(KRYLA_F64, 20, 20, 4099);
    kryla_device_info device;
    assert_ok(kryla_context_device(ctx, &device));
    /* CLBlast knows no gate, so a product in one piece is for devices known to do without it. */
    if (!getenv("KRYLA_TRAITS") &&
        (strstr(device.platform, "Portable") || strstr(device.name, "H100")))
        check_gate(KRYLA_F64, 20, 20, 20);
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
        cmocka_unit_test(agrees_for_tall_blocks),
        cmocka_unit_test(agrees_for_a_few_dozen_columns),
        cmocka_unit_test(tall_products_do_nothing_behind_a_closed_gate),
        cmocka_unit_test(other_products_do_nothing_behind_a_closed_gate),
        cmocka_unit_test(replays_products_within_one_block),
        cmocka_unit_test(refuses_bad_input_and_changes_nothing),
    };
    const struct CMUnitTest in_gpu_shape[] = {
        cmocka_unit_test(agrees_for_each_tall_shape_once),
        cmocka_unit_test(tall_products_do_nothing_behind_a_closed_gate),
    };
    int failures = cmocka_run_group_tests(tests, open_device, close_device);
    setenv("KRYLA_TRAITS", "cpu=no group_size=32", 1);
    return failures + cmocka_run_group_tests(in_gpu_shape, open_device, close_device);
}
