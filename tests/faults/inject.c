/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#include "inject.h"
#include <CL/cl.h>
#include <execinfo.h>
#include <pthread.h>

injector faults;

enum { MOST_ALIVE = 1 << 14 };
static void *alive[MOST_ALIVE];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t stack_digest(void)
{
    void *frames[32];
    uint64_t digest = 0;
    for (int k = backtrace(frames, 32); k > 0; k--)
        digest = digest * 0x9E3779B97F4A7C15U + (uintptr_t)frames[k - 1];
    return digest;
}

static bool fails_now(const char *name)
{
    pthread_mutex_lock(&lock);
    if (faults.armed && faults.stacks && faults.points < MOST_POINTS)
        faults.stacks[faults.points] = stack_digest();
    bool fails = faults.armed && faults.points++ == faults.target;
    if (fails)
        faults.fired = name;
    pthread_mutex_unlock(&lock);
    return fails;
}

/* Memory that other libraries allocated is freed through here too, so it takes a list. */
static void *replace(const void *old, void *memory)
{
    pthread_mutex_lock(&lock);
    for (size_t k = faults.allocations; old && k > 0; k--) {
        if (alive[k - 1] == old) {
            alive[k - 1] = alive[--faults.allocations];
            break;
        }
    }
    if (memory && faults.armed && faults.allocations < MOST_ALIVE)
        alive[faults.allocations++] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

static void *counted(void *object)
{
    faults.opencl_objects += object != NULL;
    return object;
}

static void *refused(cl_int *code)
{
    if (code)
        *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

/* Drivers report a lack of memory in both ways, and the library treats them differently. */
static cl_int some_error(void)
{
    return faults.target % 2 ? CL_OUT_OF_RESOURCES : CL_OUT_OF_HOST_MEMORY;
}

static cl_int with_event(cl_int code, const cl_event *event)
{
    faults.opencl_objects += event && code == CL_SUCCESS;
    return code;
}

/* CMakeLists.txt reads the names from the lines that start with these macros. */
// clang-format off
#define WRAP(name, type, parameters) \
    type __real_##name parameters; type __wrap_##name parameters; type __wrap_##name parameters
#define FAILS(name, parameters, arguments, event) WRAP(name, cl_int, parameters) \
    { return fails_now(#name) ? some_error() : with_event(__real_##name arguments, event); }
#define CREATES(name, type, parameters, arguments) WRAP(name, type, parameters) \
    { return fails_now(#name) ? refused(code) : counted(__real_##name arguments); }
#define RELEASES(name, type) WRAP(name, cl_int, (type object)) \
    { faults.opencl_objects--; return __real_##name(object); }

#define WAITS cl_uint waits, const cl_event *after, cl_event *event
#define WAITED waits, after, event
#define ANSWER cl_uint what, size_t size, void *value, size_t *needed
#define ANSWERED what, size, value, needed

WRAP(malloc, void *, (size_t size))
    { return fails_now("malloc") ? NULL : replace(NULL, __real_malloc(size)); }
WRAP(calloc, void *, (size_t count, size_t size))
    { return fails_now("calloc") ? NULL : replace(NULL, __real_calloc(count, size)); }
WRAP(aligned_alloc, void *, (size_t unit, size_t size))
    { return fails_now("aligned_alloc") ? NULL : replace(NULL, __real_aligned_alloc(unit, size)); }
WRAP(strdup, char *, (const char *text))
    { return fails_now("strdup") ? NULL : replace(NULL, __real_strdup(text)); }
WRAP(realloc, void *, (void *old, size_t size))
    { return fails_now("realloc") ? NULL : (replace(old, NULL), replace(NULL, __real_realloc(old, size))); }
WRAP(free, void, (void *memory))
    { replace(memory, NULL); __real_free(memory); }

CREATES(clCreateContext, cl_context,
        (const cl_context_properties *p, cl_uint n, const cl_device_id *d, void (*f)(void), void *user, cl_int *code),
        (p, n, d, f, user, code))
CREATES(clCreateCommandQueue, cl_command_queue,
        (cl_context c, cl_device_id d, cl_bitfield flags, cl_int *code), (c, d, flags, code))
CREATES(clCreateBuffer, cl_mem,
        (cl_context c, cl_bitfield flags, size_t size, void *host, cl_int *code), (c, flags, size, host, code))
CREATES(clCreateProgramWithSource, cl_program,
        (cl_context c, cl_uint n, const char **text, const size_t *sizes, cl_int *code), (c, n, text, sizes, code))
CREATES(clCreateProgramWithBinary, cl_program,
        (cl_context c, cl_uint n, const cl_device_id *d, const size_t *sizes, const unsigned char **bytes, cl_int *each, cl_int *code),
        (c, n, d, sizes, bytes, each, code))
CREATES(clCreateKernel, cl_kernel, (cl_program p, const char *name, cl_int *code), (p, name, code))

RELEASES(clReleaseContext, cl_context)
RELEASES(clReleaseCommandQueue, cl_command_queue)
RELEASES(clReleaseMemObject, cl_mem)
RELEASES(clReleaseProgram, cl_program)
RELEASES(clReleaseKernel, cl_kernel)
RELEASES(clReleaseEvent, cl_event)

FAILS(clGetPlatformIDs, (cl_uint n, cl_platform_id *ids, cl_uint *count), (n, ids, count), NULL)
FAILS(clGetDeviceIDs, (cl_platform_id p, cl_bitfield type, cl_uint n, cl_device_id *ids, cl_uint *count),
      (p, type, n, ids, count), NULL)
FAILS(clGetDeviceInfo, (cl_device_id d, ANSWER), (d, ANSWERED), NULL)
FAILS(clGetPlatformInfo, (cl_platform_id p, ANSWER), (p, ANSWERED), NULL)
FAILS(clGetProgramInfo, (cl_program p, ANSWER), (p, ANSWERED), NULL)
FAILS(clGetKernelInfo, (cl_kernel k, ANSWER), (k, ANSWERED), NULL)
FAILS(clBuildProgram,
      (cl_program p, cl_uint n, const cl_device_id *d, const char *flags, void (*f)(void), void *user),
      (p, n, d, flags, f, user), NULL)
FAILS(clSetKernelArg, (cl_kernel k, cl_uint at, size_t size, const void *value), (k, at, size, value), NULL)
FAILS(clFlush, (cl_command_queue q), (q), NULL)
FAILS(clFinish, (cl_command_queue q), (q), NULL)
FAILS(clWaitForEvents, (cl_uint n, const cl_event *events), (n, events), NULL)
FAILS(clEnqueueMarkerWithWaitList, (cl_command_queue q, WAITS), (q, WAITED), event)
FAILS(clEnqueueBarrierWithWaitList, (cl_command_queue q, WAITS), (q, WAITED), event)
FAILS(clEnqueueReadBuffer,
      (cl_command_queue q, cl_mem m, cl_bool blocks, size_t at, size_t size, void *host, WAITS),
      (q, m, blocks, at, size, host, WAITED), event)
FAILS(clEnqueueWriteBuffer,
      (cl_command_queue q, cl_mem m, cl_bool blocks, size_t at, size_t size, const void *host, WAITS),
      (q, m, blocks, at, size, host, WAITED), event)
FAILS(clEnqueueCopyBuffer,
      (cl_command_queue q, cl_mem from, cl_mem to, size_t from_at, size_t to_at, size_t size, WAITS),
      (q, from, to, from_at, to_at, size, WAITED), event)
FAILS(clEnqueueFillBuffer,
      (cl_command_queue q, cl_mem m, const void *word, size_t unit, size_t at, size_t size, WAITS),
      (q, m, word, unit, at, size, WAITED), event)
FAILS(clEnqueueUnmapMemObject, (cl_command_queue q, cl_mem m, void *host, WAITS), (q, m, host, WAITED), event)

WRAP(clEnqueueMapBuffer, void *,
     (cl_command_queue q, cl_mem m, cl_bool blocks, cl_bitfield flags, size_t at, size_t size, WAITS, cl_int *code))
// clang-format on
{
    return fails_now("clEnqueueMapBuffer")
               ? refused(code)
               : __real_clEnqueueMapBuffer(q, m, blocks, flags, at, size, WAITED, code);
}

WRAP(clEnqueueNDRangeKernel, cl_int,
     (cl_command_queue q, cl_kernel k, cl_uint axes, const size_t *first, const size_t *all,
      const size_t *group, WAITS))
{
    if (fails_now("clEnqueueNDRangeKernel"))
        return some_error();
    if (faults.kernel_limit && *group > faults.kernel_limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    return with_event(__real_clEnqueueNDRangeKernel(q, k, axes, first, all, group, WAITED), event);
}

WRAP(clRetainEvent, cl_int, (cl_event event))
{
    return __real_clRetainEvent(counted(event));
}

WRAP(clCreateKernelsInProgram, cl_int, (cl_program p, cl_uint n, cl_kernel *made, cl_uint *count))
{
    if (fails_now("clCreateKernelsInProgram"))
        return some_error();
    cl_int code = __real_clCreateKernelsInProgram(p, n, made, count);
    faults.opencl_objects += code == CL_SUCCESS && made ? *count : 0;
    return code;
}

WRAP(clGetKernelWorkGroupInfo, cl_int, (cl_kernel k, cl_device_id d, ANSWER))
{
    if (fails_now("clGetKernelWorkGroupInfo"))
        return some_error();
    if (!faults.kernel_limit || what != CL_KERNEL_WORK_GROUP_SIZE)
        return __real_clGetKernelWorkGroupInfo(k, d, ANSWERED);
    *(size_t *)value = faults.kernel_limit;
    return CL_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
