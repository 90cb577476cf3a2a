/* Several contexts at once, and OpenCL contexts that span several devices. */
#include "support/support.h"
#include <kryla/opencl.h>
#include <pthread.h>

enum { ROWS = 144 };

/* A context with a solver. Threads use it, so it asserts nothing. */
typedef struct job {
    kryla_context *own;
    kryla_solver *solver;
    kryla_status status;
    float x[ROWS];
} job;

static void start(job *j)
{
    kryla_matrix *A = NULL;
    *j = (job){0};
    j->status = kryla_context_create("precision=single", &j->own);
    j->status = j->status ? j->status : kryla_matrix_load(j->own, "poisson5:12", "", &A);
    j->status = j->status ? j->status : kryla_solver_create(A, "precond=jacobi", &j->solver);
    kryla_matrix_destroy(A);
}

static void solve(job *j)
{
    kryla_vector *b = NULL, *x = NULL;
    for (size_t i = 0; i < ROWS; i++)
        j->x[i] = (float)(i % 7);
    j->status = j->status ? j->status : kryla_vector_create(j->own, KRYLA_F32, ROWS, j->x, &b);
    j->status = j->status ? j->status : kryla_vector_create(j->own, KRYLA_F32, ROWS, NULL, &x);
    j->status = j->status ? j->status : kryla_solve(j->solver, b, x, NULL);
    j->status = j->status ? j->status : kryla_vector_read(x, KRYLA_F32, j->x);
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
}

static void stop(job *j)
{
    kryla_context_destroy(j->own);
    kryla_solver_destroy(j->solver);
}

static void *run_alone(void *j)
{
    start(j);
    for (int k = 0; k < 20; k++)
        solve(j);
    stop(j);
    return NULL;
}

static void assert_alike(const job *a, const job *b)
{
    assert_true(a->status == KRYLA_OK && b->status == KRYLA_OK);
    assert_memory_equal(a->x, b->x, sizeof a->x);
}

static void contexts_take_turns(void **state)
{
    (void)state;
    job alone, jobs[2];
    start(&alone);
    solve(&alone);
    stop(&alone);
    start(&jobs[0]);
    start(&jobs[1]);
    for (int turn = 0; turn < 4; turn++) {
        solve(&jobs[turn % 2]);
        assert_alike(&jobs[turn % 2], &alone);
        if (turn == 1) {
            stop(&jobs[1]);
            start(&jobs[1]);
        }
    }
    stop(&jobs[0]);
    stop(&jobs[1]);
}

static void threads_have_a_context_each(void **state)
{
    (void)state;
    if (getenv("KRYLA_TEST_SMALL"))
        skip();
    job alone, jobs[2];
    pthread_t threads[2];
    run_alone(&alone);
    for (size_t k = 0; k < 2; k++)
        assert_int_equal(pthread_create(&threads[k], NULL, run_alone, &jobs[k]), 0);
    for (size_t k = 0; k < 2; k++)
        pthread_join(threads[k], NULL);
    assert_alike(&jobs[0], &alone);
    assert_alike(&jobs[1], &alone);
}

static int copy_nothing(void *user, const void *x, void *y)
{
    return user || !x || !y;
}

static void a_recording_ends_with_its_context(void **state)
{
    open_device(state);
    kryla_statistics before, after;
    assert_ok(kryla_context_statistics(ctx, &before));
    kryla_vector *x = make_vector(KRYLA_F32, 2, NULL), *y = make_vector(KRYLA_F32, 2, NULL);
    const kryla_callbacks calls = {
        .rows = 2, .cols = 2, .type = KRYLA_F32, .on_host = copy_nothing};
    kryla_operator *A = NULL;
    assert_ok(kryla_operator_from_callbacks(ctx, &calls, &A));
    assert_ok(kryla_graph_begin(ctx));
    assert_ok(kryla_apply(A, x, y));
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    kryla_context_destroy(ctx); /* A keeps it for a last look */
    assert_ok(kryla_context_statistics(ctx, &after));
    kryla_operator_destroy(A);
    assert_int_equal(after.memory_in_use, before.memory_in_use);
}

static kryla_statistics sum_on(cl_context shared, cl_device_id device)
{
    cl_command_queue queue = clCreateCommandQueue(shared, device, 0, NULL);
    assert_ok(kryla_context_adopt(queue, "", &ctx));
    kryla_vector *x = make_vector(KRYLA_F32, 2, (number[]){3, 4});
    kryla_complex sum;
    kryla_statistics statistics;
    assert_ok(kryla_vector_reduce(KRYLA_SUM, x, NULL, &sum, NULL));
    assert_true(sum.re == 7);
    assert_ok(kryla_context_statistics(ctx, &statistics));
    kryla_vector_destroy(x);
    kryla_context_destroy(ctx);
    clReleaseCommandQueue(queue);
    return statistics;
}

static void each_device_of_an_adopted_context_has_the_cache(void **state)
{
    (void)state;
    cl_platform_id platforms[16];
    cl_device_id devices[2];
    cl_uint platform_count = 0, count = 0;
    clGetPlatformIDs(COUNT(platforms), platforms, &platform_count);
    for (cl_uint p = 0; p < platform_count && count < 2; p++)
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 2, devices, &count);
    if (count < 2)
        skip();
    cl_context shared = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    for (size_t k = 0; k < 2; k++) {
        char folder[] = "/tmp/kryla-cache-XXXXXX";
        setenv("KRYLA_CACHE_DIR", mkdtemp(folder), 1);
        kryla_statistics cold = sum_on(shared, devices[k]), warm = sum_on(shared, devices[k]);
        remove_flat_folder(folder);
        assert_true(cold.programs_built == 1 && warm.programs_built == 0);
    }
    clReleaseContext(shared);
}

int main(void)
{
    setenv("POCL_DEVICES", "pthread pthread", 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contexts_take_turns),
        cmocka_unit_test(threads_have_a_context_each),
        cmocka_unit_test(a_recording_ends_with_its_context),
        cmocka_unit_test(each_device_of_an_adopted_context_has_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
