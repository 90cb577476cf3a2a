/* A preconditioner in the caller's graph follows new values of its matrix. */
#include "support/support.h"

/* Two levels of AMG, with a dense inverse that stays within llvmpipe's limit on loops. */
enum { SIDE = 20, ROWS = SIDE * SIDE };

static const char *kinds[] = {"precond=jacobi", "precond=ilu0", "precond=lu", "precond=amg"};

static host_matrix laplacian(void)
{
    host_matrix m = {.rows = ROWS, .cols = ROWS};
    for (size_t i = 0; i < ROWS; i++) {
        host_add(&m, i, i, 4);
        for (size_t distance = 1; distance <= SIDE && i + distance < ROWS; distance *= SIDE) {
            host_add(&m, i, i + distance, -1);
            host_add(&m, i + distance, i, -1);
        }
    }
    return m;
}

static void check_kind(void **state)
{
    host_matrix m = laplacian();
    kryla_matrix *A = make_matrix(&m, KRYLA_F32, "");
    kryla_operator *M = NULL;
    assert_ok(kryla_precond_create(A, *(const char **)*state, &M));
    kryla_vector *x = make_vector(KRYLA_F32, ROWS, random_values(KRYLA_F32, ROWS));
    kryla_vector *y = make_vector(KRYLA_F32, ROWS, NULL);
    kryla_graph *graph = NULL;
    assert_ok(kryla_graph_begin(ctx));
    assert_ok(kryla_apply(M, x, y));
    assert_ok(kryla_graph_end(ctx, &graph));
    kryla_operator_destroy(M);
    assert_ok(kryla_graph_run(graph, 1));

    number *halved = read_values(y);
    for (size_t i = 0; i < ROWS; i++)
        halved[i] /= 2;
    for (size_t k = 0; k < m.count; k++)
        m.values[k] *= 2;
    assert_ok(kryla_matrix_update(A, as_type(KRYLA_F32, m.values, m.count)));
    assert_ok(kryla_graph_run(graph, 1));
    assert_close(read_values(y), halved, ROWS, tolerance_of(KRYLA_F32));

    kryla_graph_destroy(graph);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    kryla_matrix_destroy(A);
}

int main(void)
{
    struct CMUnitTest tests[COUNT(kinds)] = {0};
    ADD_WORDS(tests, kinds, check_kind);
    return cmocka_run_group_tests(tests, open_device, close_device);
}
