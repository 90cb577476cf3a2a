/* kryla multiply */
#include "problem.h"
#include <inttypes.h>
#include <math.h>

static kryla_dense multiply(const problem *p)
{
    kryla_dense ones = p->vectors.path ? (kryla_dense){0} : host_ones(p->info.cols), product;
    const kryla_dense *given = p->vectors.path ? &p->vectors.array : &ones;
    kryla_shape shape = {.rows = p->info.rows, .cols = given->cols, .type = problem_vector_type(p)};
    kryla_vector *x = NULL, *y = NULL;
    check(p->ctx, host_to_device(p->ctx, given, shape.type, &x));
    check(p->ctx, kryla_vector_create_block(p->ctx, &shape, NULL, &y));
    check(p->ctx, kryla_apply(p->A, x, y));
    check(p->ctx, host_from_device(y, &product));
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    free(ones.values);
    return product;
}

static void require_finite(const problem *p, const kryla_dense *y)
{
    int64_t parts = is_complex(y->type) ? 2 : 1;
    for (int64_t i = 0; i < y->rows * y->cols * parts; i++)
        if (!isfinite(((const double *)y->values)[i]))
            fail(EXIT_USAGE, "the product overflows %s precision in row %" PRId64,
                 is_single(p->info.type) ? "single" : "double", i / parts % y->rows + 1);
}

static void report(const problem *p, const invocation *call, const kryla_dense *y)
{
    double norm = 0;
    for (int64_t c = 0; c < y->cols; c++)
        norm = hypot(norm, host_norm(y, c));
    if (call->json) {
        json_t *object = problem_json(p);
        json_object_set_new(object, "columns", json_integer(y->cols));
        json_object_set_new(object, "norm", json_figure(norm));
        print_json(object);
        return;
    }
    print_matrix_line(p);
    printf("device     %s, format %s\n", p->device.name, p->info.format);
    printf("product    %" PRId64 " x %" PRId64 ", norm %.12e\n", y->rows, y->cols, norm);
    if (flag_value(call, "output"))
        printf("written    %s\n", flag_value(call, "output"));
}

static int run_multiply(const invocation *call)
{
    check_outputs(call, (const char *[]){"output", NULL});
    problem p;
    problem_read(&p, call, "");
    problem_require_rows(&p, &p.vectors, p.host.csr.cols, "columns");
    problem_upload(&p, call);
    kryla_dense y = multiply(&p);
    require_finite(&p, &y);
    if (flag_value(call, "output"))
        write_vectors(flag_value(call, "output"), &y);
    report(&p, call, &y);
    free(y.values);
    problem_close(&p);
    return EXIT_SUCCESS;
}

static const flag flags[] = {
    {"output", "Y", "write the product as a Matrix Market array", 'o'},
    {0},
};

const command multiply_command = {
    .name = "multiply",
    .operands = "A [X]",
    .summary = "Computes Y = A X",
    .details =
        "X may have many columns, and be complex when A is real. Without it, X is all ones.\n",
    .least_operands = 1,
    .most_operands = 2,
    .flags = flags,
    .least_scope = KRYLA_OF_MATRIX,
    .run = run_multiply,
};
