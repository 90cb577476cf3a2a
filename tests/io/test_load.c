/* Files and model problems on the device. */
#include "io/known.h"

static kryla_matrix *load(const char *name, const char *options, kryla_matrix_info *info)
{
    skip_unless_supported(KRYLA_F64);
    kryla_matrix *A;
    assert_ok(kryla_matrix_load(ctx, name, options, &A));
    assert_ok(kryla_matrix_describe(A, info));
    return A;
}

static number device_product_norm(kryla_matrix *A, const kryla_matrix_info *info, bool ramp)
{
    number *values = scratch((size_t)info->cols, sizeof *values);
    for (int64_t j = 0; j < info->cols; j++)
        values[j] = ramp ? (double)(j + 1) / (double)info->cols : 1;
    kryla_vector *x = make_vector(info->type, (size_t)info->cols, values), *y;
    assert_ok(kryla_vector_create(ctx, info->type, info->rows, NULL, &y));
    assert_ok(kryla_apply(A, x, y));
    values = read_values(y);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    double norm = 0;
    for (int64_t i = 0; i < info->rows; i++)
        norm = hypot(norm, cabs(values[i]));
    return norm;
}

static void check_known(void **state)
{
    const known *k = *state;
    kryla_matrix_info info;
    kryla_matrix *A = load(name_to_read(k), "", &info);
    number ones = device_product_norm(A, &info, false), ramp = device_product_norm(A, &info, true);
    kryla_matrix_destroy(A);
    assert_int_equal(info.nnz, k->nnz);
    assert_near(ones, k->ones, 1e-11);
    assert_near(ramp, k->ramp, 1e-11);
}

static void the_stated_block_size_yields_to_the_option(void **state)
{
    (void)state;
    kryla_matrix_info info;
    kryla_matrix_destroy(load("block7:2", NULL, &info));
    assert_int_equal(info.block, 3);
    kryla_matrix_destroy(load("block7:2", "block=1", &info));
    assert_int_equal(info.block, 1);
}

static void failures_reach_the_context(void **state)
{
    (void)state;
    kryla_matrix *A;
    assert_fails(kryla_matrix_load(ctx, "no/such.mtx", "", &A), KRYLA_BAD_FILE, "no/such.mtx");
    assert_null(A);
    assert_fails(kryla_matrix_load(ctx, "rough7:2", "formt=csr", &A), KRYLA_BAD_OPTION, "formt");
    assert_int_equal(kryla_matrix_load(NULL, "rough7:2", "", &A), KRYLA_BAD_ARGUMENT);
}

int main(void)
{
    struct CMUnitTest tests[2 + COUNT(public_files) + COUNT(models)] = {
        cmocka_unit_test(the_stated_block_size_yields_to_the_option),
        cmocka_unit_test(failures_reach_the_context)};
    ADD_ROWS(tests, public_files, check_known);
    ADD_ROWS(tests, models, check_known);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
