/* Working inside a host program's own OpenCL context.
 *
 * This is the one header that needs OpenCL's, so kryla/kryla.h leaves it out. */
#ifndef KRYLA_OPENCL_H
#define KRYLA_OPENCL_H

#include "kryla/array.h"
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

/** As kryla_context_create(), on the OpenCL context and device of `queue`, which is retained.
 *
 * Work on wrapped memory follows all that `queue` holds at the time of the call, and precedes all
 * that is put there later, even if the queue is out of order. The option `device` has no effect.
 */
KRYLA_API kryla_status kryla_context_adopt(cl_command_queue queue, const char *options,
                                           kryla_context **ctx);

/** An array on the buffer `memory`, without a copy; kryla_vector_on_array() makes it a vector.
 *
 * The buffer is retained while anything uses it, and never reused for other data. Kryla cannot see
 * that two different sub-buffers overlap.
 *
 * @retval KRYLA_BAD_ARGUMENT it belongs to another OpenCL context, or kernels may not read it.
 */
KRYLA_API kryla_status kryla_array_wrap(kryla_context *ctx, cl_mem memory, kryla_array **array);

/** Makes all later work wait for `count` events, whose queues the caller must flush. */
KRYLA_API kryla_status kryla_context_wait_for(kryla_context *ctx, const cl_event *events,
                                              int count);

/** An event that completes with all work queued so far. The caller releases it. */
KRYLA_API kryla_status kryla_context_event(kryla_context *ctx, cl_event *event);

#endif
