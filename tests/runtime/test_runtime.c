/* Devices and their limits, the kernel cache, edges between queues, and leaks. */
#include "support/support.h"
#include <glob.h>
#include <unistd.h>

enum { N = 3001 };

typedef struct trial {
    kryla_status status;
    kryla_statistics statistics;
    double norm;
    char message[256];
} trial;

/* The norm of 1 .. n in a context of its own. */
static trial norm_in_new_context(const char *options, kryla_type type, int64_t n)
{
    kryla_context *own = NULL;
    kryla_vector *x = NULL;
    kryla_complex norm = {0};
    float *values = calloc((size_t)n, sizeof *values);
    for (int64_t i = 0; values && i < n; i++)
        values[i] = (float)(i + 1);
    trial t = {.status = kryla_context_create(options, &own)};
    if (!t.status)
        t.status = kryla_vector_create(own, type, n, NULL, &x);
    if (!t.status)
        t.status = kryla_vector_write(x, KRYLA_F32, values);
    if (!t.status)
        t.status = kryla_vector_reduce(KRYLA_NORM_2, x, NULL, &norm, NULL);
    t.norm = norm.re;
    snprintf(t.message, sizeof t.message, "%.255s", kryla_last_error(own));
    kryla_context_statistics(own, &t.statistics);
    kryla_context_destroy(own); /* before its vector */
    kryla_vector_destroy(x);
    free(values);
    return t;
}

static void assert_right(trial t)
{
    if (t.status)
        fail_msg("%s", t.message);
    assert_true(fabs(t.norm / sqrt(N * (N + 1.0) * (2.0 * N + 1) / 6) - 1) < 1e-5);
}

static trial with_variable(const char *name, const char *value, kryla_type type, int64_t n)
{
    char *before = scratch(4096, 1);
    bool was_set = getenv(name) != NULL;
    snprintf(before, 4096, "%s", was_set ? getenv(name) : "");
    setenv(name, value, 1);
    trial t = norm_in_new_context("", type, n);
    if (was_set)
        setenv(name, before, 1);
    else
        unsetenv(name);
    return t;
}

static void assert_refused(trial t, kryla_status status, const char *words)
{
    assert_int_equal(t.status, status);
    assert_non_null(strstr(t.message, words));
}

static void limits_of_the_device_are_named(void **state)
{
    (void)state;
    assert_refused(norm_in_new_context("device='no such card'", KRYLA_F32, N), KRYLA_NO_DEVICE,
                   "no such card");
    assert_refused(with_variable("KRYLA_TRAITS", "fp64=no", KRYLA_F64, N), KRYLA_NO_FP64,
                   "precision=single");
    assert_right(with_variable("KRYLA_TRAITS", "fp64=no", KRYLA_F32, N));
    assert_refused(with_variable("KRYLA_TRAITS", "largest_buffer=1e6", KRYLA_F32, 500000),
                   KRYLA_NO_MEMORY, "2.0 MB exceeds the largest buffer");
    assert_refused(with_variable("KRYLA_TRAITS", "memory=1e6", KRYLA_F32, 500000), KRYLA_NO_MEMORY,
                   "has 1.0 MB of memory");
}

static void reductions_suit_any_group_size(void **state)
{
    (void)state;
    const char *const traits[] = {"cpu=no group_size=1", "cpu=no group_size=100 ptx=0",
                                  "cpu=no group_size=256 coherent=no", "cpu=yes coherent=no"};
    for (size_t k = 0; k < COUNT(traits); k++)
        assert_right(with_variable("KRYLA_TRAITS", traits[k], KRYLA_F32, N));
}

static void sources_can_come_from_a_folder(void **state)
{
    (void)state;
    char folder[4096];
    const char *root = getenv("KRYLA_SOURCE_DIR");
    snprintf(folder, sizeof folder, "%s/cl", root ? root : ".");
    assert_right(with_variable("KRYLA_KERNEL_DIR", folder, KRYLA_F32, N));
    assert_refused(with_variable("KRYLA_KERNEL_DIR", "/no/such/folder", KRYLA_F32, N),
                   KRYLA_BAD_FILE, "/no/such/folder/prelude");
}

static void the_cache_spares_builds_and_survives_damage(void **state)
{
    (void)state;
    char folder[] = "/tmp/kryla-cache-XXXXXX", pattern[64];
    assert_non_null(mkdtemp(folder));
    trial cold = with_variable("KRYLA_CACHE_DIR", folder, KRYLA_F32, N);
    trial warm = with_variable("KRYLA_CACHE_DIR", folder, KRYLA_F32, N);
    assert_right(warm);
    assert_true(cold.statistics.programs_built == 1 && cold.statistics.compile_seconds > 0);
    assert_true(warm.statistics.programs_built == 0 && warm.statistics.programs_loaded == 1);

    glob_t entries;
    snprintf(pattern, sizeof pattern, "%s/*.bin", folder);
    assert_int_equal(glob(pattern, 0, NULL, &entries), 0);
    for (off_t length = 0; length <= 200; length += 200) {
        assert_int_equal(truncate(entries.gl_pathv[0], length), 0);
        trial damaged = with_variable("KRYLA_CACHE_DIR", folder, KRYLA_F32, N);
        assert_true(damaged.statistics.programs_built == 1 && damaged.norm == cold.norm);
    }
    remove(entries.gl_pathv[0]);
    globfree(&entries);
    assert_int_equal(rmdir(folder), 0); /* no temporary file is left */
}

static kryla_statistics statistics(void)
{
    kryla_statistics s;
    assert_ok(kryla_context_statistics(ctx, &s));
    return s;
}

/* Large transfers use the second queue, so only derived edges keep these in order. */
static void writes_wait_for_earlier_readers(void **state)
{
    (void)state;
    size_t n = getenv("KRYLA_TEST_SMALL") ? 20000 : 3000000;
    float *first = scratch(n, sizeof *first), *second = scratch(n, sizeof *second),
          *got = scratch(n, sizeof *got);
    for (size_t i = 0; i < n; i++)
        first[i] = (float)(i % 1000);
    kryla_vector *x = make_vector(KRYLA_F32, n, NULL), *y = make_vector(KRYLA_F32, n, NULL);
    kryla_graph *graph = NULL;
    assert_ok(kryla_graph_begin(ctx));
    assert_ok(kryla_vector_axpby((kryla_scalar){.re = 1}, x, (kryla_scalar){.re = 1}, y));
    assert_fails(kryla_vector_read(y, KRYLA_F32, got), KRYLA_BAD_ARGUMENT, "recorded");
    assert_ok(kryla_graph_end(ctx, &graph));

    assert_ok(kryla_vector_write(x, KRYLA_F32, first));
    assert_ok(kryla_graph_run(graph, 1));
    int64_t events = statistics().events;
    assert_ok(kryla_graph_run(graph, 7));
    assert_int_equal(statistics().events, events); /* none inside one queue */
    assert_ok(kryla_vector_write(x, KRYLA_F32, second));
    assert_ok(kryla_vector_read(y, KRYLA_F32, got));
    for (size_t i = 0; i < n; i++)
        assert_true(got[i] == 8 * first[i]);
    kryla_graph_destroy(graph);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
}

static void one_round(const host_matrix *m, int dots)
{
    kryla_matrix *A = make_matrix(m, KRYLA_F32, "");
    kryla_vector *v = make_vector(KRYLA_F32, 2, (number[]){3, 4});
    kryla_solver *solver = NULL;
    float x[2];
    assert_ok(kryla_solver_create(A, "precond=jacobi", &solver));
    assert_ok(kryla_solve_host(solver, (float[]){5, 4}, x, NULL));
    assert_true(fabsf(x[0] - 1) < 1e-5F && fabsf(x[1] - 1) < 1e-5F);
    for (kryla_complex dot; dots > 0; dots--) {
        assert_ok(kryla_vector_reduce(KRYLA_DOT, v, v, &dot, NULL));
        assert_true(dot.re == 25);
    }
    kryla_vector_destroy(v);
    kryla_matrix_destroy(A);
    kryla_solver_destroy(solver);
}

static void objects_and_memory_stay_flat(void **state)
{
    (void)state;
    host_matrix m = host_from_dense(2, 2, (number[]){4, 1, 1, 3});
    one_round(&m, 1);
    one_round(&m, 1);
    kryla_statistics before = statistics();
    for (int round = getenv("KRYLA_TEST_SMALL") ? 2 : 1000; round > 0; round--)
        one_round(&m, 100);
    kryla_statistics after = statistics();
    assert_int_equal(after.opencl_objects, before.opencl_objects);
    assert_int_equal(after.memory_in_use + after.memory_pooled,
                     before.memory_in_use + before.memory_pooled);
    assert_int_equal(after.programs_built + after.programs_loaded,
                     before.programs_built + before.programs_loaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_of_the_device_are_named),
        cmocka_unit_test(reductions_suit_any_group_size),
        cmocka_unit_test(sources_can_come_from_a_folder),
        cmocka_unit_test(the_cache_spares_builds_and_survives_damage),
        cmocka_unit_test(writes_wait_for_earlier_readers),
        cmocka_unit_test(objects_and_memory_stay_flat),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
