/* The caller's own kernels. */
#include "support/blocks.h"

static const char source[] =
    "KERNEL void ramp(uint n, COEFFICIENT(a), INPUT(scalar, x), OUTPUT(scalar, y))\n"
    "{\n"
    "    FOR_EACH(i, n)\n"
    "        for (uint c = 0; c < COLUMNS; c++)\n"
    "            ENTRY(y, i, c) += mul(COEFFICIENT_OF(a, c), ENTRY(x, i, c)) * (real)i;\n"
    "}\n"
    "kernel void number_items(global const float *shift, global float *out)\n"
    "{\n"
    "    out[get_global_id(0)] = 10 * get_group_id(0) + (shift ? *shift : 0);\n"
    "}\n";

static kryla_kernel *make_kernel(const char *name)
{
    const kryla_macro columns = {"COLUMNS", "(1 + 1) // -cl-no-such-option \\"};
    kryla_kernel *kernel = NULL;
    assert_ok(kryla_kernel_create(
        ctx, &(kryla_kernel_source){source, name, KRYLA_C64, &columns, 1, NULL}, &kernel));
    return kernel;
}

static void runs_between_other_nodes_of_a_graph(void **state)
{
    (void)state;
    for (kryla_layout layout = KRYLA_COLUMN_MAJOR; layout <= KRYLA_ROW_MAJOR; layout++) {
        const block_case c = {KRYLA_C64, layout, 5003, 2};
        mirrored x = make_mirrored(&c, c.rows), y = make_mirrored(&c, c.rows);
        mirrored a = make_mirrored(&c, 1);
        kryla_kernel *kernel = make_kernel("ramp");
        uint32_t n = (uint32_t)c.rows;
        const kryla_argument arguments[] = {{.value = &n, .size = sizeof n},
                                            {KRYLA_COEFFICIENT, .scalar = {0, 1, a.device}},
                                            {KRYLA_READ, .vector = x.device},
                                            {KRYLA_UPDATE, .vector = y.device}};
        kryla_graph *graph = NULL;
        assert_ok(kryla_graph_begin(ctx));
        assert_ok(kryla_kernel_run(kernel, &(kryla_launch){.items = n}, arguments, 4));
        assert_ok(kryla_vector_copy(y.device, x.device));
        assert_ok(kryla_graph_end(ctx, &graph));
        kryla_kernel_destroy(kernel);
        n = 0;
        assert_ok(kryla_graph_run(graph, 2));
        for (size_t i = 0; i < c.rows * c.columns; i++) {
            number factor = I * a.host[i / c.rows] * (double)(i % c.rows);
            y.host[i] = (y.host[i] + factor * x.host[i]) * (1 + factor);
        }
        assert_mirrored(y);
        kryla_graph_destroy(graph);
    }
    release_mirrored();
}

static void takes_arrays_and_an_exact_shape(void **state)
{
    (void)state;
    kryla_kernel *kernel = make_kernel("number_items");
    kryla_kernel_info info;
    assert_ok(kryla_kernel_describe(kernel, &info));
    int size = info.largest_group > 1 ? 2 : 1;
    kryla_array *shift = NULL, *out = NULL;
    kryla_vector *as_vector = NULL;
    assert_ok(kryla_array_create(ctx, sizeof(float), NULL, &shift));
    assert_ok(kryla_array_create(ctx, 6 * sizeof(float), NULL, &out));
    assert_ok(kryla_array_write(shift, 0, sizeof(float), &(float){7}));
    const kryla_launch launch = {.groups = 6 / size, .group_size = size, .label = "\"a\" <b>"};
    kryla_argument arguments[] = {{.kind = KRYLA_READ}, {KRYLA_WRITE, .array = out}};
    float last = 0;
    assert_ok(kryla_kernel_run(kernel, &launch, arguments, 2));
    assert_ok(kryla_array_read(out, 5 * sizeof last, sizeof last, &last));
    assert_int_equal((int)last, 10 * (5 / size));
    arguments[0].array = shift;
    assert_ok(kryla_kernel_run(kernel, &launch, arguments, 2));
    kryla_shape shape = {.rows = 7, .cols = 1, .type = KRYLA_F32};
    assert_fails(kryla_vector_on_array(out, &shape, &as_vector), KRYLA_BAD_SIZE, "7 entries");
    assert_fails(kryla_array_read(out, 21, 4, &last), KRYLA_BAD_SIZE, "do not fit");
    shape.rows = 6;
    assert_ok(kryla_vector_on_array(out, &shape, &as_vector));
    kryla_array_destroy(out);
    const number *got = read_values(as_vector);
    for (int i = 0; i < 6; i++)
        assert_int_equal((int)creal(got[i]), 10 * (i / size) + 7);
    kryla_vector_destroy(as_vector);
    kryla_array_destroy(shift);
    kryla_kernel_destroy(kernel);
}

typedef struct counting_operator {
    kryla_kernel *kernel;
    kryla_array *count;
} counting_operator;

static int apply_counting(void *user, const kryla_vector *x, kryla_vector *y)
{
    const counting_operator *A = user;
    const kryla_argument arguments[] = {{.kind = KRYLA_GATE},
                                        {KRYLA_UPDATE, .array = A->count},
                                        {KRYLA_READ, .vector = x},
                                        {KRYLA_WRITE, .vector = y}};
    return kryla_kernel_run(A->kernel, &(kryla_launch){.items = 3}, arguments, COUNT(arguments));
}

/* The products that ran, in a solve that queues `lookahead` iterations too many. */
static uint32_t count_products(const char *lookahead)
{
    static const char text[] =
        "KERNEL void diagonal(GATE, global uint *count, INPUT(scalar, x), OUTPUT(scalar, y))\n"
        "{\n"
        "    if (IS_STOPPED(0))\n"
        "        return;\n"
        "    FOR_EACH(i, ROWS_OF(x)) {\n"
        "        ENTRY(y, i, 0) = (i + 1) * ENTRY(x, i, 0);\n"
        "        if (i == 0)\n"
        "            ++*count;\n"
        "    }\n"
        "}\n";
    counting_operator counting = {0};
    uint32_t count = 0;
    const kryla_kernel_source s = {text, "diagonal", .type = KRYLA_F32};
    assert_ok(kryla_kernel_create(ctx, &s, &counting.kernel));
    assert_ok(kryla_array_create(ctx, sizeof count, &count, &counting.count));
    const kryla_callbacks callbacks = {
        3, 3, KRYLA_F32, KRYLA_SYMMETRIC, apply_counting, .user = &counting};
    kryla_operator *A = NULL;
    kryla_solver *solver = NULL;
    float x[3] = {0};
    assert_ok(kryla_operator_from_callbacks(ctx, &callbacks, &A));
    assert_ok(kryla_solver_create(A, "solver=cg precond=none", &solver));
    assert_ok(kryla_solver_set_options(solver, lookahead));
    assert_ok(kryla_solve_host(solver, (const float[]){1, 4, 9}, x, NULL));
    assert_close(((const number[]){x[0], x[1], x[2]}), ((const number[]){1, 2, 3}), 3, 1e-4);
    assert_ok(kryla_array_read(counting.count, 0, sizeof count, &count));
    kryla_solver_destroy(solver);
    kryla_operator_destroy(A);
    kryla_array_destroy(counting.count);
    kryla_kernel_destroy(counting.kernel);
    return count;
}

static void stops_with_the_solver(void **state)
{
    (void)state;
    assert_int_equal(count_products("lookahead=8"), count_products("lookahead=0"));
}

static void refuses_bad_sources(void **state)
{
    (void)state;
    kryla_kernel *kernel = NULL;
    kryla_macro macro = {"COLUMNS", "2"};
    kryla_kernel_source s = {
        "kernel void f(void)\n{ misspelt = 1; }", "f", KRYLA_F32, &macro, 1, NULL};
    assert_fails(kryla_kernel_create(ctx, &s, &kernel), KRYLA_BUILD_FAILED, "misspelt");
    s.text = source;
    assert_fails(kryla_kernel_create(ctx, &s, &kernel), KRYLA_BAD_ARGUMENT, "no kernel named 'f'");
    macro.value = "2\n#error more";
    assert_fails(kryla_kernel_create(ctx, &s, &kernel), KRYLA_BAD_ARGUMENT, "line break");
    macro = (kryla_macro){"A -w", "1"};
    assert_fails(kryla_kernel_create(ctx, &s, &kernel), KRYLA_BAD_ARGUMENT, "not a name");
    assert_null(kernel);
}

static void refuses_bad_launches(void **state)
{
    (void)state;
    const block_case c = {KRYLA_C64, KRYLA_ROW_MAJOR, 4, 2};
    mirrored y = make_mirrored(&c, 4);
    kryla_kernel *kernel = make_kernel("ramp");
    const uint64_t n = 4;
    kryla_argument a[] = {{.value = &n, .size = sizeof n},
                          {KRYLA_COEFFICIENT, .scalar.re = 1},
                          {KRYLA_READ, .vector = y.device},
                          {KRYLA_UPDATE, .vector = y.device}};
    const kryla_launch four = {.items = 4};
    assert_fails(kryla_kernel_run(kernel, &four, a, 4), KRYLA_BAD_ARGUMENT, "argument 0");
    a[0].size = 4;
    assert_fails(kryla_kernel_run(kernel, &four, a, 3), KRYLA_BAD_ARGUMENT, "8 parameters");
    assert_fails(kryla_kernel_run(kernel, &(kryla_launch){.items = 4, .groups = 1}, a, 4),
                 KRYLA_BAD_ARGUMENT, "either");
    assert_fails(kryla_kernel_run(kernel, &(kryla_launch){.groups = 1, .group_size = 3}, a, 4),
                 KRYLA_BAD_SIZE, "not 3");
    a[2].kind = KRYLA_VALUE;
    assert_fails(kryla_kernel_run(kernel, &four, a, 4), KRYLA_BAD_ARGUMENT, "KRYLA_READ");
    assert_mirrored(y);
    kryla_kernel_destroy(kernel);
    release_mirrored();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_between_other_nodes_of_a_graph),
        cmocka_unit_test(takes_arrays_and_an_exact_shape),
        cmocka_unit_test(stops_with_the_solver),
        cmocka_unit_test(refuses_bad_sources),
        cmocka_unit_test(refuses_bad_launches),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
