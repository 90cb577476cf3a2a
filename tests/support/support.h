/* Fixtures and assertions that all tests share. Host references use double complex throughout. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <complex.h>
#include <kryla/kryla.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Older versions of glibc keep CMPLX from Clang. */
#if defined(__clang__) && !defined(CMPLX)
#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
#endif

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

typedef double complex number;

/* The context of the running group of tests. */
extern kryla_context *ctx;

/* Group set-up and tear-down. Closing fails if device memory is still in use. */
int open_device(void **state);
int close_device(void **state);

/* Fills the next free places of the array `tests` with one test for each row of a table, or for
 * each word of a list. The test's state points to its row or word. */
#define ADD_ROWS(tests, table, function) \
    add_tests(tests, COUNT(tests), function, table, &(table)->name, COUNT(table), sizeof *(table))
#define ADD_WORDS(tests, list, function) \
    add_tests(tests, COUNT(tests), function, list, list, COUNT(list), sizeof *(list))

void add_tests(struct CMUnitTest *tests, size_t room, CMUnitTestFunction function, const void *rows,
               const char *const *first_name, size_t count, size_t row_size);

#define assert_ok(call) check_status(call, KRYLA_OK, "", __FILE__, __LINE__)

/* The call gives `status`, with `words` in its message. */
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)

/* |got - want| <= tolerance * max(|want|, tiny) in the 2-norm; NaN never passes. */
#define assert_close(got, want, count, tolerance) \
    check_close(got, want, count, tolerance, __FILE__, __LINE__)

void check_status(kryla_status got, kryla_status want, const char *words, const char *file,
                  int line);
void check_close(const number *got, const number *want, size_t count, double tolerance,
                 const char *file, int line);

bool is_complex(kryla_type type);
bool is_supported(kryla_type type);
void skip_unless_supported(kryla_type type);

/* A few hundred roundings in the precision of `type`. */
double tolerance_of(kryla_type type);

/* Zeroed memory that lives until the group ends. */
void *scratch(size_t count, size_t size);

/* A path under ../shared; skips the test if it is absent, or fails with KRYLA_REQUIRE_SHARED. */
const char *shared_path(const char *name);

/* Removes a folder of plain files, if it is there. */
void remove_flat_folder(const char *path);

/* Seeded random numbers. Values are exact in single precision, with parts in (-1, 1). */
void random_seed(uint64_t seed);
size_t random_below(size_t limit);
number random_value(kryla_type type);
number *random_values(kryla_type type, size_t count);

/* The values as an array of `type`. */
void *as_type(kryla_type type, const number *values, size_t count);

/* Host values are always column-major here, whatever the layout on the device. */
kryla_vector *make_block(kryla_type type, size_t rows, size_t columns, kryla_layout layout,
                         const number *values);
kryla_vector *make_vector(kryla_type type, size_t rows, const number *values);
number *read_values(const kryla_vector *v);

/* Entries in any order, with repeats. */
typedef struct host_matrix {
    size_t rows, cols, count, capacity;
    int32_t *row, *col;
    number *values;
} host_matrix;

void host_add(host_matrix *m, size_t row, size_t col, number value);

/* From a row-major array; zeros are not stored. */
host_matrix host_from_dense(size_t rows, size_t cols, const number *dense);

/* A x for column-major x, by a plain loop. */
number *host_product(const host_matrix *m, const number *x, size_t columns);

/* |b - A x| / |b| for one column. */
double host_residual(const host_matrix *m, const number *x, const number *b);

kryla_matrix *make_matrix(const host_matrix *m, kryla_type type, const char *options);

#endif
