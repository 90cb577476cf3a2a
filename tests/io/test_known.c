/* Public matrices and model problems, multiplied by a host loop. */
#include "io/known.h"

static void check_known(void **state)
{
    const known *k = *state;
    kryla_sparse m = read_sparse(name_to_read(k));
    assert_int_equal(m.csr.rows, k->rows);
    assert_int_equal(m.csr.cols, k->cols);
    assert_int_equal(m.nnz, k->nnz);
    assert_int_equal(m.block, strstr(k->name, "block7") ? 3 : 0);
    assert_near(product_norm(&m.csr, false), k->ones, 1e-11);
    assert_near(product_norm(&m.csr, true), k->ramp, 1e-11);
    kryla_sparse_free(&m);
}

static void reservoir_dump(void **state)
{
    (void)state;
    kryla_sparse m = read_sparse(shared_path("data/reservoir/spe9_n0_matrix.mm.gz"));
    kryla_dense b = read_dense(shared_path("data/reservoir/spe9_n0_rhs.mm.gz"));
    assert_true(m.block == 3 && m.nnz == 9 * 60392L && b.rows == 27000 && b.cols == 1);
    assert_near(product_norm(&m.csr, false), 300.5198, 1e-6);
    double norm = 0;
    for (int64_t i = 0; i < b.rows; i++)
        norm = hypot(norm, ((double *)b.values)[i]);
    assert_near(norm, 0.3934352, 1e-6);
    kryla_sparse_free(&m);
    kryla_dense_free(&b);
}

static void model_names(void **state)
{
    (void)state;
    kryla_sparse m = read_sparse("Poisson7:1");
    assert_near(row_product(&m.csr, 0, false), 6, 0);
    kryla_sparse_free(&m);
    for (int i = 0; kryla_model(i); i++)
        assert_refused("rough8:10", KRYLA_BAD_FILE, kryla_model(i)->name);
    assert_null(kryla_model(-1));
    assert_refused("rough7", KRYLA_BAD_ARGUMENT, "write rough7:M");
    assert_refused("rough7:0", KRYLA_BAD_ARGUMENT, "at least 1");
    assert_refused("rough7:1e3", KRYLA_BAD_ARGUMENT, "write rough7:M");
    assert_refused("spline5:10", KRYLA_BAD_ARGUMENT, "at least 11");
    assert_refused("rough7:659", KRYLA_TOO_LARGE, "limit");
    assert_refused("poisson5:18446744073709551617", KRYLA_TOO_LARGE, "limit");
}

int main(void)
{
    struct CMUnitTest tests[2 + COUNT(public_files) + COUNT(models)] = {
        cmocka_unit_test(reservoir_dump), cmocka_unit_test(model_names)};
    ADD_ROWS(tests, public_files, check_known);
    ADD_ROWS(tests, models, check_known);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
