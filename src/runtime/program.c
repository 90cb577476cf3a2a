#include "runtime/program.h"
#include "runtime/sources.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 3 };

static digest digest_string(digest earlier, const char *string)
{
    return digest_add(earlier, string, strlen(string) + 1);
}

static cl_program load_binary(context *ctx, digest key, const char *flags)
{
    text binary = {0};
    cl_program handle = NULL;
    if (cache_load(key, &binary)) {
        const unsigned char *bytes = (const unsigned char *)binary.data;
        handle = clCreateProgramWithBinary(ctx->handle, 1, &ctx->device.id, &binary.length, &bytes,
                                           NULL, NULL);
    }
    if (handle && clBuildProgram(handle, 1, &ctx->device.id, flags, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(handle);
        handle = NULL;
    }
    text_free(&binary);
    ctx->statistics.programs_loaded += handle != NULL;
    return handle;
}

/* An adopted context may have several devices; only ours has a binary. */
static void store_binary(cl_program handle, digest key)
{
    enum { MOST_DEVICES = 64 };
    size_t sizes[MOST_DEVICES] = {0}, own = 0, bytes = 0;
    if (!cache_is_writable() ||
        clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &bytes))
        return;
    while (own < MOST_DEVICES - 1 && !sizes[own])
        own++;
    unsigned char *binaries[MOST_DEVICES] = {0};
    binaries[own] = sizes[own] ? malloc(sizes[own]) : NULL;
    /* rusticl aborts unless the list has its exact length. */
    if (binaries[own] && !clGetProgramInfo(handle, CL_PROGRAM_BINARIES, bytes, binaries, NULL))
        cache_store(key, binaries[own], sizes[own]);
    free(binaries[own]);
}

static void fail_with_log(context *ctx, cl_program handle, const char *files, const char *flags)
{
    size_t size = 0;
    clGetProgramBuildInfo(handle, ctx->device.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = host_alloc(ctx, size + 1, 1);
    if (!log)
        return;
    clGetProgramBuildInfo(handle, ctx->device.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fail(ctx, KRYLA_BUILD_FAILED, "%s did not build for %s:\n%.1200s\nwith %s", files,
         ctx->device.info.name, log, flags);
    free(log);
}

static cl_program compile(context *ctx, const char *source, const char *files, const char *flags)
{
    cl_int code = CL_SUCCESS;
    cl_program handle = clCreateProgramWithSource(ctx->handle, 1, &source, NULL, &code);
    if (!check_opencl(ctx, code, "clCreateProgramWithSource"))
        return NULL;
    /* PoCL 5 fails now and then when several processes build one program at once. */
    code = CL_BUILD_PROGRAM_FAILURE;
    for (int tries = 0; tries < MOST_TRIES && code == CL_BUILD_PROGRAM_FAILURE; tries++)
        code = clBuildProgram(handle, 1, &ctx->device.id, flags, NULL, NULL);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        fail_with_log(ctx, handle, files, flags);
    if (!check_opencl(ctx, code, "clBuildProgram")) {
        clReleaseProgram(handle);
        return NULL;
    }
    ctx->statistics.programs_built++;
    return handle;
}

/* A kernel that needs many registers or much local memory allows smaller groups than the device. */
static bool allows_group_size(context *ctx, cl_program handle, size_t group_size)
{
    cl_kernel kernels[64];
    cl_uint count = 0;
    if (group_size == 1 || clCreateKernelsInProgram(handle, COUNT(kernels), kernels, &count))
        return true;
    bool allowed = true;
    for (cl_uint i = 0; i < count; i++) {
        size_t limit = group_size;
        clGetKernelWorkGroupInfo(kernels[i], ctx->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof limit, &limit, NULL);
        cl_ulong local = 0;
        clGetKernelWorkGroupInfo(kernels[i], ctx->device.id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local,
                                 &local, NULL);
        allowed &= limit >= group_size && local <= (cl_ulong)ctx->device.traits.local_memory;
        clReleaseKernel(kernels[i]);
    }
    return allowed;
}

static cl_program build_for_group(context *ctx, const char *source, const char *files,
                                  const char *macros, size_t group_size)
{
    const device_traits *t = &ctx->device.traits;
    char flags[MACROS_SIZE + 256];
    snprintf(
        flags, sizeof flags,
        "-cl-std=CL1.2 -w -DIS_CPU=%d -DGROUP_SIZE=%zu -DHAS_FP64=%d -DPTX=%d -DCOHERENT=%d %s",
        t->cpu, group_size, t->fp64, group_size < 32 ? 0 : t->ptx, t->coherent, macros);
    const kryla_device_info *info = &ctx->device.info;
    const char *parts[] = {source, flags, info->name, info->platform, info->driver};
    digest key = {0, 0};
    for (size_t i = 0; i < COUNT(parts); i++)
        key = digest_string(key, parts[i]);

    sources_dump(source, flags, key.low);
    double start = seconds_now();
    cl_program handle = load_binary(ctx, key, flags);
    bool cached = handle != NULL;
    if (!cached && (handle = compile(ctx, source, files, flags)))
        store_binary(handle, key);
    note(ctx, 2, "%s in %.0f ms: %s %s", cached ? "loaded" : "built", 1e3 * (seconds_now() - start),
         files, flags);
    return handle;
}

static void build(program *p, const char *files, const char *extra, const char *macros)
{
    context *ctx = p->ctx;
    text source = {0};
    sources_append(&source, "prelude/scalar.cl prelude/parallel.cl", &ctx->error);
    sources_append(&source, files, &ctx->error);
    text_printf(&source, "\n#line 1 \"source\"\n%s\n", extra);
    if (source.failed)
        fail(ctx, KRYLA_NO_MEMORY, "no host memory for a kernel's source");
    for (; !failed(ctx); p->group_size /= 2) {
        p->handle = build_for_group(ctx, source.data, files, macros, p->group_size);
        /* NVIDIA's compiler always fits the required size, yet reports 256. */
        if (!p->handle || ctx->device.traits.ptx ||
            allows_group_size(ctx, p->handle, p->group_size))
            break;
        clReleaseProgram(p->handle);
        p->handle = NULL;
    }
    text_free(&source);
}

static program *find_program(const context *ctx, digest key)
{
    program *p = ctx->programs[key.low % PROGRAM_BUCKETS];
    while (p && (p->key.low != key.low || p->key.high != key.high))
        p = p->next;
    return p;
}

static program *add_program(context *ctx, digest key, const char *files, const char *extra,
                            const char *macros, size_t group_size)
{
    program **bucket = &ctx->programs[key.low % PROGRAM_BUCKETS];
    program *p = host_alloc(ctx, 1, sizeof *p);
    if (!p)
        return NULL;
    *p = (program){.ctx = ctx, .key = key, .group_size = group_size, .next = *bucket};
    double start = seconds_now();
    build(p, files, extra, macros);
    ctx->statistics.compile_seconds += seconds_now() - start;
    if (!p->handle) {
        free(p);
        return NULL;
    }
    ctx->statistics.opencl_objects++;
    return *bucket = p;
}

program *program_with_text(context *ctx, const char *files, const char *extra, const char *macros)
{
    if (failed(ctx))
        return NULL;
    digest key = digest_string(digest_string(digest_string((digest){0}, files), extra), macros);
    program *p = find_program(ctx, key);
    return p ? p
             : add_program(ctx, key, files, extra, macros, (size_t)ctx->device.traits.group_size);
}

static program *add_variant(context *ctx, digest key, const variant *v)
{
    text files = {0}, flags = {0};
    for (size_t i = 0; i < COUNT(v->files); i++)
        if (v->files[i])
            text_printf(&files, "%s%s", files.length ? " " : "", v->files[i]);
    macros_print(&v->macros, &flags);
    if (v->registers)
        text_printf(&flags, " -DREGISTERS_CAPPED -cl-nv-maxrregcount=%zu", v->registers);
    if (files.failed || flags.failed)
        fail(ctx, KRYLA_NO_MEMORY, "no host memory for a kernel's source");
    program *p = add_program(ctx, key, files.data, "", flags.data, v->group_size);
    text_free(&files);
    text_free(&flags);
    return p;
}

program *program_of(context *ctx, const variant *v)
{
    if (v->macros.count > MOST_MACROS)
        fail(ctx, KRYLA_TOO_LARGE, "a kernel has more than %d macros", MOST_MACROS);
    if (failed(ctx))
        return NULL;
    digest key = digest_add((digest){v->registers, v->group_size}, v->macros.macros,
                            v->macros.count * sizeof(macro));
    for (size_t i = 0; i < COUNT(v->files); i++)
        key = v->files[i] ? digest_string(key, v->files[i]) : key;
    program *p = find_program(ctx, key);
    return p ? p : add_variant(ctx, key, v);
}

program *program_get(context *ctx, const char *files, const char *macro_format, ...)
{
    char macros[MACROS_SIZE];
    va_list values;
    va_start(values, macro_format);
    int length = vsnprintf(macros, sizeof macros, macro_format, values);
    va_end(values);
    if (length >= MACROS_SIZE - 1)
        fail(ctx, KRYLA_TOO_LARGE, "the macros for %s exceed %d characters", files, MACROS_SIZE);
    return program_with_text(ctx, files, "", macros);
}

cl_kernel kernel_create(program *p, const char *name)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(p->handle, name, &code);
    if (code == CL_INVALID_KERNEL_NAME)
        fail(p->ctx, KRYLA_BAD_ARGUMENT, "the source has no kernel named '%s'", name);
    if (!check_opencl(p->ctx, code, "clCreateKernel"))
        return NULL;
    p->ctx->statistics.opencl_objects++;
    return kernel;
}

void kernel_release(context *ctx, cl_kernel kernel)
{
    if (kernel) {
        clReleaseKernel(kernel);
        ctx->statistics.opencl_objects--;
    }
}

shared_kernel *program_kernel(program *p, const char *name)
{
    for (shared_kernel *k = p->kernels; k; k = k->next)
        if (strcmp(k->name, name) == 0)
            return k;
    size_t size = strlen(name) + 1;
    shared_kernel *k = host_alloc(p->ctx, 1, sizeof *k + size);
    if (!k || !(k->handle = kernel_create(p, name))) {
        free(k);
        return NULL;
    }
    memcpy(k->name, name, size);
    k->next = p->kernels;
    p->kernels = k;
    return k;
}

kernel_limits kernel_limits_of(program *p, const char *name)
{
    const shared_kernel *shared = program_kernel(p, name);
    cl_kernel kernel = shared ? shared->handle : NULL;
    cl_device_id id = p->ctx->device.id;
    cl_uint parameters = 0;
    size_t largest = 0, required[3] = {0};
    cl_int code = CL_SUCCESS;
    if (kernel &&
        !(code =
              clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL)) &&
        !(code = clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest,
                                          &largest, NULL)))
        code = clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                        sizeof required, required, NULL);
    check_opencl(p->ctx, code, "a query of a kernel");
    return (kernel_limits){parameters, largest, required[0]};
}

static void program_destroy(program *p)
{
    while (p->kernels) {
        shared_kernel *k = p->kernels;
        p->kernels = k->next;
        kernel_release(p->ctx, k->handle);
        free(k);
    }
    clReleaseProgram(p->handle);
    p->ctx->statistics.opencl_objects--;
    free(p);
}

void programs_destroy(context *ctx)
{
    for (size_t bucket = 0; bucket < PROGRAM_BUCKETS; bucket++) {
        while (ctx->programs[bucket]) {
            program *p = ctx->programs[bucket];
            ctx->programs[bucket] = p->next;
            program_destroy(p);
        }
    }
}
