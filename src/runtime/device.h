/* Finding a device, and the traits that shape kernels for it. */
#ifndef RUNTIME_DEVICE_H
#define RUNTIME_DEVICE_H

#include "core/options.h"
#include "kryla/context.h"
#include <CL/cl.h>

/* Queried, or tuned in data/devices.json. KRYLA_TRAITS overrides any of these, as in "cpu=no
 * group_size=64". */
typedef struct device_traits {
    int cpu;               /* work-items take long runs and use no local memory */
    int group_size;        /* a power of two */
    int gather_group_size; /* the same for large products with scattered columns */
    int groups_per_unit;   /* work-groups for each compute unit in a launch that reduces */
    int simd_width;        /* neighbouring work-items that load together */
    int unroll;            /* entries that a work-item has in flight in a vector operation */
    int column_spread;     /* most work-items that share the columns of a row-major row */
    int formed_diagonals;  /* most diagonals for which a product forms its input as it reads */
    int value_tables;      /* matrices with few distinct values store one-byte codes */
    int fp64;
    int ptx;      /* NVIDIA's compute capability times ten if inline PTX works, else 0 */
    int coherent; /* a group can see the writes of groups that have finished */
    int local_memory;
    double memory, largest_buffer;
} device_traits;

typedef struct device {
    cl_platform_id platform;
    cl_device_id id;
    kryla_device_info info;
    device_traits traits;
    double strength;
    const char *lack; /* why it cannot run Kryla's kernels, or NULL */
    char traits_text[512], notice[768];
} device;

kryla_status traits_parse(const char *string, device_traits *t, kryla_error *error);

/* Fills in everything from `id`. A failure leaves the traits unusable. */
kryla_status device_describe(cl_device_id id, device *d, kryla_error *error);

kryla_status device_choose(const options *o, device *chosen, kryla_error *error);

#endif
