/* Makes one chosen allocation or OpenCL call fail, and counts what is alive. */
#ifndef TESTS_INJECT_H
#define TESTS_INJECT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_POINTS = 1 << 17 };

/* Every call that could fail is a point; they are numbered from 0. */
typedef struct injector {
    bool armed;
    size_t points, target;
    const char *fired; /* the call that was made to fail */
    uint64_t *stacks;  /* if set, gets a digest of each point's call stack */
    size_t allocations, opencl_objects;
    size_t kernel_limit; /* if set, the largest group that any kernel allows */
} injector;

extern injector faults;

#endif
