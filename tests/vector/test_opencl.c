/* Kryla inside a host program that has its own OpenCL context, queue, buffers and events. */
#include "support/support.h"
#include <kryla/opencl.h>
#include <time.h>

enum { ROWS = 40000 }; /* enough for transfers to take Kryla's second queue */

typedef struct setting {
    const char *name, *options;
    cl_command_queue_properties properties;
} setting;

static cl_device_id device;
static cl_context host_context;
static cl_command_queue host_queue;
static float ramp[ROWS], got[ROWS];

/* The device that the other tests use, so that KRYLA_DEVICE counts. */
static int open_host(void **state)
{
    kryla_device_info wanted;
    if (open_device(state) || kryla_context_device(ctx, &wanted) || close_device(state))
        return 1;
    cl_platform_id platforms[16];
    cl_device_id devices[64];
    cl_uint platform_count = 0, count = 0;
    clGetPlatformIDs(COUNT(platforms), platforms, &platform_count);
    for (cl_uint p = 0, found; p < platform_count; p++)
        if (!clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 4, devices + count, &found))
            count += found < 4 ? found : 4;
    if ((cl_uint)wanted.index >= count)
        return 1;
    device = devices[wanted.index];
    host_context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    for (int i = 0; i < ROWS; i++)
        ramp[i] = (float)i;
    return !host_context;
}

static int close_host(void **state)
{
    (void)state;
    return clReleaseContext(host_context);
}

static void adopt(const setting *s)
{
    host_queue = clCreateCommandQueue(host_context, device, s->properties, NULL);
    if (!host_queue)
        skip(); /* out-of-order queues are optional */
    assert_ok(kryla_context_adopt(host_queue, s->options, &ctx));
}

static void let_go(void)
{
    kryla_context_destroy(ctx);
    assert_int_equal(clFinish(host_queue), CL_SUCCESS);
    assert_int_equal(clReleaseCommandQueue(host_queue), CL_SUCCESS);
}

static cl_mem host_buffer(cl_mem_flags flags)
{
    static float zeros[ROWS];
    return clCreateBuffer(host_context, flags | CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
}

static kryla_vector *wrap(cl_mem memory)
{
    kryla_array *array;
    kryla_vector *v;
    assert_ok(kryla_array_wrap(ctx, memory, &array));
    assert_ok(kryla_vector_on_array(
        array, &(kryla_shape){.rows = ROWS, .cols = 1, .type = KRYLA_F32}, &v));
    kryla_array_destroy(array);
    return v;
}

static void read_as_host(cl_command_queue queue, cl_mem memory, const cl_event *after)
{
    assert_int_equal(
        clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof got, got, !!after, after, NULL), 0);
}

static void assert_ramp_times(float factor)
{
    for (int i = 0; i < ROWS; i++)
        assert_true(fabsf(got[i] - factor * ramp[i]) <= 1e-5F * factor * ramp[i]);
}

/* Work that did not wait for the gate has ample time to go wrong. */
static void open_late(cl_event gate)
{
    nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
}

static void triple(const kryla_vector *x, kryla_vector *y)
{
    assert_ok(kryla_vector_axpby((kryla_scalar){.re = 3}, x, (kryla_scalar){0}, y));
}

static void work_takes_its_place_in_the_queue(void **state)
{
    adopt(*state);
    cl_mem in = host_buffer(CL_MEM_READ_WRITE), out = host_buffer(CL_MEM_READ_WRITE);
    kryla_vector *x = wrap(in), *y = wrap(out);
    triple(x, y); /* builds the kernel */
    assert_ok(kryla_context_finish(ctx));

    cl_event gate = clCreateUserEvent(host_context, NULL);
    clEnqueueWriteBuffer(host_queue, in, CL_FALSE, 0, sizeof ramp, ramp, 1, &gate, NULL);
    triple(x, y);
    triple(y, x);
    clEnqueueReadBuffer(host_queue, in, CL_FALSE, 0, sizeof got, got, 0, NULL, NULL);
    open_late(gate);
    clFinish(host_queue);
    assert_ramp_times(9);

    clEnqueueCopyBuffer(host_queue, out, in, 0, 0, sizeof got, 0, NULL, NULL);
    assert_ok(kryla_vector_read(x, KRYLA_F32, got));
    assert_ramp_times(3);
    assert_ok(kryla_vector_write(y, KRYLA_F32, ramp));
    read_as_host(host_queue, out, NULL);
    assert_ramp_times(1);

    static int32_t count_up[ROWS + 1];
    for (int i = 0; i <= ROWS; i++)
        count_up[i] = i;
    for (int i = 0; i < ROWS; i++)
        got[i] = 0.5F;
    kryla_csr half = {ROWS, ROWS, count_up, count_up, got, .type = KRYLA_F32};
    kryla_matrix *A;
    kryla_solver *solver;
    assert_ok(kryla_matrix_from_csr(ctx, &half, "", &A));
    assert_ok(kryla_solver_create(A, "solver=cg precond=none", &solver));
    assert_ok(kryla_solve(solver, y, x, NULL));
    read_as_host(host_queue, in, NULL);
    assert_ramp_times(2);

    clReleaseMemObject(in);
    clReleaseMemObject(out);
    kryla_matrix_destroy(A);
    kryla_solver_destroy(solver);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    let_go();
}

static void events_join_a_third_queue(void **state)
{
    adopt(*state);
    cl_command_queue third = clCreateCommandQueue(host_context, device, 0, NULL);
    cl_mem in = host_buffer(CL_MEM_READ_ONLY), out = host_buffer(CL_MEM_READ_WRITE);
    kryla_vector *x = wrap(in), *y = wrap(out);
    triple(x, y);
    assert_ok(kryla_context_finish(ctx));

    cl_event gate = clCreateUserEvent(host_context, NULL), written, done;
    clEnqueueWriteBuffer(third, in, CL_FALSE, 0, sizeof ramp, ramp, 1, &gate, &written);
    clFlush(third);
    assert_ok(kryla_context_wait_for(ctx, &written, 1));
    triple(x, y);
    assert_ok(kryla_context_event(ctx, &done));
    open_late(gate);
    read_as_host(third, out, &done);
    assert_ramp_times(3);

    assert_fails(kryla_vector_write(x, KRYLA_F32, ramp), KRYLA_BAD_ARGUMENT, "read-only");
    clReleaseEvent(written);
    clReleaseEvent(done);
    clReleaseMemObject(in);
    clReleaseMemObject(out);
    clReleaseCommandQueue(third);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
    let_go();
}

static void wrapped_memory_is_never_reused(void **state)
{
    adopt(*state);
    /* A size that the pool would serve as it is. */
    cl_mem memory = clCreateBuffer(host_context, CL_MEM_COPY_HOST_PTR, 4096, ramp, NULL);
    kryla_array *first, *second;
    kryla_statistics before, after;
    assert_ok(kryla_context_statistics(ctx, &before));
    assert_ok(kryla_array_wrap(ctx, memory, &first));
    assert_ok(kryla_array_wrap(ctx, memory, &second));
    assert_ptr_equal(first, second);
    kryla_array_destroy(first);
    kryla_array_destroy(second);
    assert_ok(kryla_context_statistics(ctx, &after));
    assert_memory_equal(&before, &after, sizeof after);

    kryla_vector *zeros;
    assert_ok(kryla_vector_create(ctx, KRYLA_F32, 1024, NULL, &zeros));
    kryla_vector_destroy(zeros);
    assert_ok(kryla_context_finish(ctx));
    clEnqueueReadBuffer(host_queue, memory, CL_TRUE, 0, 4096, got, 0, NULL, NULL);
    assert_memory_equal(got, ramp, 4096);
    assert_int_equal(clReleaseMemObject(memory), CL_SUCCESS);
    let_go();
}

static void foreign_objects_are_refused(void **state)
{
    (void)state;
    kryla_status status = kryla_context_adopt(NULL, "", &ctx);
    assert_fails(status, KRYLA_BAD_ARGUMENT, "queue");
    kryla_context_destroy(ctx);

    cl_mem memory = host_buffer(CL_MEM_READ_WRITE);
    kryla_array *array;
    assert_ok(kryla_context_create("", &ctx));
    assert_fails(kryla_array_wrap(ctx, memory, &array), KRYLA_BAD_ARGUMENT, "another OpenCL");
    kryla_context_destroy(ctx);
    clReleaseMemObject(memory);
}

int main(void)
{
    static setting in_order = {"in order", "", 0}, profiled = {"profiled", "profile=on", 0},
                   out_of_order = {"out of order", "", CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
    const struct CMUnitTest tests[] = {
        {in_order.name, work_takes_its_place_in_the_queue, .initial_state = &in_order},
        {out_of_order.name, work_takes_its_place_in_the_queue, .initial_state = &out_of_order},
        {profiled.name, work_takes_its_place_in_the_queue, .initial_state = &profiled},
        cmocka_unit_test_prestate(events_join_a_third_queue, &in_order),
        cmocka_unit_test_prestate(events_join_a_third_queue, &out_of_order),
        cmocka_unit_test_prestate(wrapped_memory_is_never_reused, &in_order),
        cmocka_unit_test(foreign_objects_are_refused),
    };
    return cmocka_run_group_tests(tests, open_host, close_host);
}
