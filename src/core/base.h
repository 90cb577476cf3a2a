/* Small helpers that every folder uses. */
#ifndef CORE_BASE_H
#define CORE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Older versions of glibc keep CMPLX from Clang. */
#if defined(__clang__) && !defined(CMPLX)
#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
#endif

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Rows, columns and stored entries are indexed with 32 bits on the device. The margin lets a loop
 * step past the end without wrapping. */
#define INDEX_LIMIT 2000000000

static inline size_t divide_up(size_t n, size_t divisor)
{
    return (n + divisor - 1) / divisor;
}

static inline size_t round_up(size_t n, size_t multiple)
{
    return divide_up(n, multiple) * multiple;
}

/* The largest power of two that is at most n; 1 for n = 0. */
static inline size_t floor_power_of_two(size_t n)
{
    size_t power = 1;
    while (power <= n / 2)
        power *= 2;
    return power;
}

/* For n >= 1. */
static inline size_t ceil_power_of_two(size_t n)
{
    return floor_power_of_two(2 * n - 1);
}

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
