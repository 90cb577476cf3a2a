/* The caller's own OpenCL kernels, as nodes of Kryla's event graph. */
#ifndef KRYLA_KERNEL_H
#define KRYLA_KERNEL_H

#include "kryla/array.h"

typedef struct kryla_kernel kryla_kernel;

/** `#define name value`. The value is one line of OpenCL C and never reaches the build options. */
typedef struct kryla_macro {
    const char *name, *value;
} kryla_macro;

/** OpenCL C 1.2 that follows Kryla's prelude: `scalar`, `real`, mul(), KERNEL, FOR_EACH and more.
 *
 *     KERNEL void twice(uint n, INPUT(scalar, x), OUTPUT(scalar, y))
 *     {
 *         FOR_EACH(i, n)
 *             ENTRY(y, i, 0) = 2 * ENTRY(x, i, 0);
 *     }
 */
typedef struct kryla_kernel_source {
    const char *text;
    const char *name; /**< of the kernel function */
    kryla_type type;  /**< what `scalar` is */
    const kryla_macro *macros;
    int macro_count;
    const char *file; /**< optional: a file of Kryla's cl/ folder, which then precedes `text` */
} kryla_kernel_source;

/** Builds a kernel. Kernels with the same text, type and macros share one cached build.
 *
 * @retval KRYLA_BUILD_FAILED the message holds the compiler's log.
 */
KRYLA_API kryla_status kryla_kernel_create(kryla_context *ctx, const kryla_kernel_source *source,
                                           kryla_kernel **kernel);

KRYLA_API void kryla_kernel_destroy(kryla_kernel *kernel);

typedef struct kryla_kernel_info {
    int group_size;    /**< GROUP_SIZE of the build, which KERNEL requires; 1 on CPUs */
    int largest_group; /**< for a function declared with plain `kernel` */
    int busy_groups;   /**< enough groups to keep the device busy */
    int local_memory;  /**< bytes that a group may use */
} kryla_kernel_info;

KRYLA_API kryla_status kryla_kernel_describe(const kryla_kernel *kernel, kryla_kernel_info *info);

typedef enum kryla_argument_kind {
    /** `size` bytes at `value`, up to 16, for a parameter such as `uint` or `double`. */
    KRYLA_VALUE = 0,
    /** A `vector` for INPUT(type, name), or an `array` for a global pointer; NULL if neither. */
    KRYLA_READ,
    /** The same for OUTPUT(type, name): the kernel writes it, or reads and writes it. */
    KRYLA_WRITE,
    KRYLA_UPDATE,
    /** `scalar` for COEFFICIENT(name); COEFFICIENT_OF(name, column) is its value. */
    KRYLA_COEFFICIENT,
    /** For the parameter GATE. IS_STOPPED(column) is true once the solver that recorded this
     * kernel has finished with that column; outside a solver it is false. */
    KRYLA_GATE
} kryla_argument_kind;

typedef struct kryla_argument {
    kryla_argument_kind kind;
    const kryla_vector *vector;
    const kryla_array *array;
    const void *value;
    int64_t size;
    kryla_scalar scalar;
} kryla_argument;

/** A one-dimensional launch. Give `items` or `groups`; with neither, nothing runs. */
typedef struct kryla_launch {
    int64_t items;     /**< the n of a FOR_EACH; Kryla picks the groups */
    int64_t groups;    /**< an exact number of work-groups */
    int group_size;    /**< with `groups`; 0 for GROUP_SIZE */
    const char *label; /**< in traces and drawings; NULL for the kernel's name */
} kryla_launch;

/** Queues or records the kernel after the work that its arguments depend on.
 *
 * The arguments are copied. Kryla checks their number and sizes, but not what the kernel does.
 */
KRYLA_API kryla_status kryla_kernel_run(kryla_kernel *kernel, const kryla_launch *launch,
                                        const kryla_argument *arguments, int count);

#endif
