/* What one device is and how kernels are shaped for it. */
#include "runtime/device.h"
#include "runtime/tuning.h"
#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10de, VENDOR_INTEL = 0x8086 };

/* What the usual kernels need; the few that need more get smaller groups when they are built. */
enum { LOCAL_BYTES_PER_ITEM = 32 };

#define TRAIT(name, values, least, most)                                                      \
    {                                                                                         \
        {#name, values, "", "", KRYLA_OF_CONTEXT}, offsetof(device_traits, name), least, most \
    }

static const setting trait_rows[] = {
    TRAIT(cpu, "no|yes", 0, 0),
    TRAIT(group_size, "COUNT", 1, 1024),
    TRAIT(gather_group_size, "COUNT", 1, 1024),
    TRAIT(groups_per_unit, "COUNT", 1, 1024),
    TRAIT(simd_width, "COUNT", 1, 64),
    TRAIT(unroll, "COUNT", 1, 16),
    TRAIT(column_spread, "COUNT", 1, 32),
    TRAIT(formed_diagonals, "COUNT", 0, 1024),
    TRAIT(value_tables, "no|yes", 0, 0),
    TRAIT(fp64, "no|yes", 0, 0),
    TRAIT(ptx, "COUNT", 0, 1000),
    TRAIT(coherent, "no|yes", 0, 0),
    TRAIT(local_memory, "COUNT", 1024, 1 << 30),
    TRAIT(memory, "NUMBER", 1, 1e18),
    TRAIT(largest_buffer, "NUMBER", 1, 1e18),
};

static const setting_table trait_table = {"trait", trait_rows, COUNT(trait_rows)};

kryla_status traits_parse(const char *string, device_traits *t, kryla_error *error)
{
    return settings_parse(&trait_table, string, t, error);
}

/* A failed query leaves zero, which every caller reads as "no" or "unknown". */
#define QUERY(id, what, target) clGetDeviceInfo(id, what, sizeof(target), &(target), NULL)

static void describe_identity(device *d)
{
    kryla_device_info *info = &d->info;
    cl_device_type type = 0;
    cl_device_fp_config fp64 = 0;
    cl_uint units = 0;
    cl_ulong memory = 0, largest = 0;
    clGetDeviceInfo(d->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &d->platform, NULL);
    clGetPlatformInfo(d->platform, CL_PLATFORM_NAME, sizeof info->platform, info->platform, NULL);
    QUERY(d->id, CL_DEVICE_NAME, info->name);
    QUERY(d->id, CL_DEVICE_VENDOR, info->vendor);
    QUERY(d->id, CL_DRIVER_VERSION, info->driver);
    QUERY(d->id, CL_DEVICE_TYPE, type);
    QUERY(d->id, CL_DEVICE_DOUBLE_FP_CONFIG, fp64);
    QUERY(d->id, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    QUERY(d->id, CL_DEVICE_GLOBAL_MEM_SIZE, memory);
    QUERY(d->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest);
    info->is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0; /* accelerators are mostly emulated on CPUs */
    info->has_fp64 = fp64 != 0;
    info->compute_units = (int)MAX(units, 1);
    info->memory = (int64_t)memory;
    info->largest_buffer = (int64_t)largest;
}

static const char *find_lack(cl_device_id id)
{
    cl_bool is_available = CL_TRUE, has_compiler = CL_TRUE;
    char version[256] = "";
    QUERY(id, CL_DEVICE_AVAILABLE, is_available);
    QUERY(id, CL_DEVICE_COMPILER_AVAILABLE, has_compiler);
    QUERY(id, CL_DEVICE_OPENCL_C_VERSION, version);
    if (!is_available || !has_compiler)
        return is_available ? "has no compiler" : "is not available";
    return *version && strcmp(version, "OpenCL C 1.2") < 0 ? "is older than OpenCL 1.2" : NULL;
}

static size_t largest_group(cl_device_id id)
{
    size_t total = 1, along[8] = {1};
    QUERY(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, total);
    QUERY(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, along);
    return MIN(total, along[0]);
}

static bool is_on_pocl(const device *d)
{
    return strstr(d->info.platform, "Portable Computing Language") != NULL;
}

static device_traits queried_traits(const device *d)
{
    cl_uint major = 0, minor = 0;
    cl_ulong local = 0;
    QUERY(d->id, CL_DEVICE_LOCAL_MEM_SIZE, local);
    if (strstr(d->info.platform, "NVIDIA")) {
        QUERY(d->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major);
        QUERY(d->id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor);
    }
    bool cpu = !d->info.is_gpu, ptx = major >= 5;
    return (device_traits){
        .cpu = cpu,
        .fp64 = d->info.has_fp64,
        .ptx = ptx ? (int)(10 * major + minor) : 0,
        /* PoCL's atomics on a CPU are full barriers. */
        .coherent = ptx || (cpu && is_on_pocl(d)),
        .local_memory = (int)MIN(MAX(local, 1024), 1 << 30),
        .memory = (double)d->info.memory,
        .largest_buffer = (double)d->info.largest_buffer,
    };
}

/* Peak arithmetic stands in for bandwidth, which OpenCL does not report. */
static double estimate_strength(const device *d, cl_uint vendor)
{
    cl_uint megahertz = 0;
    cl_bool shares_host_memory = CL_FALSE;
    QUERY(d->id, CL_DEVICE_MAX_CLOCK_FREQUENCY, megahertz);
    QUERY(d->id, CL_DEVICE_HOST_UNIFIED_MEMORY, shares_host_memory);
    double lanes = 8;
    if (d->info.is_gpu && (vendor == VENDOR_NVIDIA || vendor == VENDOR_AMD))
        lanes = vendor == VENDOR_NVIDIA ? 128 : 64;
    double rate = lanes * d->info.compute_units * (d->info.is_gpu ? MAX(megahertz, 500) : 1);
    /* Mesa and PoCL list a GPU once more beside its vendor's driver, with up to twice the units. */
    if (d->info.is_gpu && (is_on_pocl(d) || strstr(d->info.platform, "rusticl")))
        rate /= 3;
    return d->info.is_gpu && !shares_host_memory ? 10 * rate : rate;
}

static const char *kind_of(const device *d, cl_uint vendor)
{
    if (!d->info.is_gpu)
        return "cpu";
    if (vendor == VENDOR_AMD || vendor == VENDOR_INTEL)
        return vendor == VENDOR_AMD ? "amd" : "intel";
    return vendor == VENDOR_NVIDIA ? "nvidia" : "gpu";
}

kryla_status device_describe(cl_device_id id, device *d, kryla_error *error)
{
    *d = (device){.id = id};
    cl_uint vendor = 0;
    QUERY(id, CL_DEVICE_VENDOR_ID, vendor);
    describe_identity(d);
    d->lack = find_lack(id);
    d->strength = estimate_strength(d, vendor);

    device_traits *t = &d->traits;
    *t = queried_traits(d);
    tuning_apply(d, kind_of(d, vendor), error);
    const setting_table table = {"trait in KRYLA_TRAITS", trait_rows, COUNT(trait_rows)};
    kryla_status status = settings_parse(&table, getenv("KRYLA_TRAITS"), t, error);
    size_t limit = MIN(largest_group(id), (size_t)t->local_memory / LOCAL_BYTES_PER_ITEM);
    t->group_size = t->cpu ? 1 : (int)floor_power_of_two(MIN((size_t)t->group_size, limit));
    t->gather_group_size =
        t->group_size < 256
            ? t->group_size
            : (int)floor_power_of_two(MIN((size_t)MAX(t->gather_group_size, t->group_size), limit));
    t->simd_width = (int)floor_power_of_two((size_t)MIN(t->simd_width, t->group_size));
    t->ptx = t->group_size < 32 ? 0 : t->ptx; /* shuffles need whole warps */
    d->info.has_fp64 = t->fp64 = t->fp64 && d->info.has_fp64;
    settings_print(&table, t, d->traits_text, sizeof d->traits_text);
    return status;
}
