/* The device and traits that made-up machines get. The four queries here replace the driver's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/device.h"
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each has a platform of its own, and its address is the handle of both. */
typedef struct card {
    const char *name, *platform;
    cl_device_type type;
    cl_uint vendor, units, megahertz;
    bool no_fp64, integrated, is_old, no_compiler;
} card;

enum { GPU = CL_DEVICE_TYPE_GPU, AMD = 0x1002, NVIDIA = 0x10de, INTEL = 0x8086 };

#define POCL "Portable Computing Language"
#define ROCM "AMD Accelerated Parallel Processing"
#define NEO "Intel(R) OpenCL Graphics"
static card processor = {"processor", POCL, CL_DEVICE_TYPE_CPU, INTEL, 64, .megahertz = 3000},
            emulator = {"FPGA",
                        "Intel(R) FPGA Emulation Platform",
                        CL_DEVICE_TYPE_ACCELERATOR,
                        INTEL,
                        64,
                        .megahertz = 3000},
            radeon = {"gfx1030", ROCM, GPU, AMD, 40, .megahertz = 2200},
            rusticl = {"Radeon on rusticl", "rusticl", GPU, AMD, 80, .megahertz = 2200},
            clover = {"Radeon on Clover", "Clover", GPU, AMD, 80, 2200, .is_old = true},
            geforce = {"GeForce", "NVIDIA CUDA", GPU, NVIDIA, 20, .megahertz = 1500},
            pocl_cuda = {"GeForce on PoCL", POCL, GPU, NVIDIA, 20, .megahertz = 1500},
            arc = {"Arc A770", NEO, GPU, INTEL, 512, 2400, .no_fp64 = true},
            built_in = {"UHD Graphics", NEO, GPU, INTEL, 96, 1400, .integrated = true},
            bare = {"bare", "embedded", GPU, 0, 999, 999, .no_compiler = true};

static card *const *machine;

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    for (*num_platforms = 0; *num_platforms < num_entries && machine[*num_platforms];
         ++*num_platforms)
        platforms[*num_platforms] = (cl_platform_id)machine[*num_platforms];
    return *num_platforms ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    assert_true(device_type == CL_DEVICE_TYPE_ALL && num_entries);
    *devices = (cl_device_id)platform;
    *num_devices = 1;
    return CL_SUCCESS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
 */
cl_int clGetPlatformInfo(cl_platform_id id, cl_uint what, size_t size, void *value, size_t *needed)
{
    assert_true(what == CL_PLATFORM_NAME && !needed);
    snprintf(value, size, "%s", ((const card *)id)->platform);
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id id, cl_uint what, size_t size, void *value, size_t *needed)
{
    const card *c = (const card *)id;
    assert_null(needed);
    if (what == CL_DEVICE_NAME || what == CL_DEVICE_OPENCL_C_VERSION) {
        const char *version = c->is_old ? "OpenCL C 1.1 " : "OpenCL C 1.2 ";
        snprintf(value, size, "%s", what == CL_DEVICE_NAME ? c->name : version);
        return CL_SUCCESS;
    }
    const cl_ulong answers[][2] = {{CL_DEVICE_PLATFORM, (uintptr_t)c},
                                   {CL_DEVICE_TYPE, c->type},
                                   {CL_DEVICE_VENDOR_ID, c->vendor},
                                   {CL_DEVICE_MAX_COMPUTE_UNITS, c->units},
                                   {CL_DEVICE_MAX_CLOCK_FREQUENCY, c->megahertz},
                                   {CL_DEVICE_DOUBLE_FP_CONFIG, !c->no_fp64},
                                   {CL_DEVICE_HOST_UNIFIED_MEMORY, c->integrated},
                                   {CL_DEVICE_COMPILER_AVAILABLE, !c->no_compiler},
                                   {CL_DEVICE_MAX_WORK_GROUP_SIZE, c->vendor == AMD ? 256 : 1024},
                                   {CL_DEVICE_MAX_WORK_ITEM_SIZES, 1024},
                                   {CL_DEVICE_LOCAL_MEM_SIZE, 49152},
                                   {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 8}};
    for (size_t k = 0; k < COUNT(answers); k++) {
        if (answers[k][0] != what)
            continue;
        if (size == sizeof(cl_uint))
            *(cl_uint *)value = (cl_uint)answers[k][1];
        else
            memcpy(value, &answers[k][1], sizeof(cl_ulong));
        return CL_SUCCESS;
    }
    return CL_INVALID_VALUE;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter) */

static struct choice {
    const char *name;
    card *cards[4];
    const char *options;
    const card *chosen; /* or NULL for a refusal */
    const char *words;  /* in the refusal, the notice if there is one, or else the traits */
} choices[] = {
    {"no driver", {NULL}, "", NULL, "pocl-opencl-icd"},
    {"NVIDIA", {&processor, &built_in, &geforce}, "", &geforce, "ptx=80 coherent=yes"},
    {"NVIDIA twice", {&pocl_cuda, &geforce}, "", &geforce, "gather_group_size=1024"},
    {"AMD thrice", {&clover, &radeon, &rusticl}, "", &radeon, "simd_width=64"},
    {"AMD with Mesa", {&clover, &built_in, &rusticl}, "", &rusticl, "ptx=0 coherent=no"},
    {"Intel", {&processor, &built_in}, "", &built_in, "simd_width=16"},
    {"doubles leave", {&arc, &processor}, "", &processor, "Arc A770 has no double precision, so"},
    {"singles stay", {&processor, &arc}, "precision=single", &arc, "fp64=no"},
    {"named outright", {&processor, &arc}, "device=gpu", &arc, "fp64=no"},
    {"emulated", {&emulator, &processor}, "", &processor, "cpu=yes group_size=1 "},
    {"unfit", {&clover, &bare, &processor}, "", &processor, "cpu=yes"},
    {"too old", {&clover, &processor}, "device=clover", NULL, "older than OpenCL 1.2"},
    {"no compiler", {&bare}, "", NULL, "bare on embedded has no compiler"},
};

static void check_in_two_orders(void **state)
{
    struct choice *c = *state;
    for (int order = 0; order < 2; order++) {
        options o;
        device d = {0};
        kryla_error error = {0};
        machine = c->cards;
        options_preset(&o);
        assert_int_equal(options_parse(c->options, &o, &error), KRYLA_OK);
        assert_int_equal(device_choose(&o, &d, &error), c->chosen ? KRYLA_OK : KRYLA_NO_DEVICE);
        if (c->chosen)
            assert_string_equal(d.info.name, c->chosen->name);
        const char *said = !c->chosen ? error.message : *d.notice ? d.notice : d.traits_text;
        if (!strstr(said, c->words))
            assert_string_equal(said, c->words);
        for (card **next = c->cards + 1, *first = c->cards[0]; *next; next++) {
            next[-1] = *next;
            *next = first;
        }
    }
}

int main(void)
{
    unsetenv("KRYLA_DEVICE");
    unsetenv("KRYLA_TRAITS");
    setenv("KRYLA_CONFIG_DIR", "", 1);
    struct CMUnitTest tests[COUNT(choices)];
    for (size_t k = 0; k < COUNT(choices); k++)
        tests[k] =
            (struct CMUnitTest){choices[k].name, check_in_two_orders, .initial_state = &choices[k]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
