/* Temporary files and checks that the tests of the readers share. */
#ifndef TESTS_IO_FILES_H
#define TESTS_IO_FILES_H

#include "support/support.h"
#include <unistd.h>

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"
#define ARRAY BANNER "array real general\n"

static char folder[] = "/tmp/kryla-io-XXXXXX", plain_path[64], gzip_path[64];

static inline int make_folder(void **state)
{
    (void)state;
    if (!mkdtemp(folder))
        return -1;
    snprintf(plain_path, sizeof plain_path, "%s/sample.mtx", folder);
    snprintf(gzip_path, sizeof gzip_path, "%s/sample.mtx.gz", folder);
    return 0;
}

/* Fails if anything else was left in the folder. */
static inline int remove_folder(void **state)
{
    (void)state;
    remove(plain_path);
    remove(gzip_path);
    return rmdir(folder);
}

static inline const char *file_of_bytes(const void *bytes, size_t count)
{
    FILE *file = fopen(plain_path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
    return plain_path;
}

static inline const char *file_of(const char *text)
{
    return file_of_bytes(text, strlen(text));
}

/* Also checks what kryla_sparse promises of its arrays. */
static inline kryla_sparse read_sparse(const char *name)
{
    kryla_sparse m;
    kryla_error error;
    if (kryla_sparse_read(name, &m, &error))
        fail_msg("%s", error.message);
    const int32_t *start = m.csr.row_start, *col = m.csr.col;
    bool sorted = start[0] == 0 && start[m.csr.rows] == m.nnz;
    for (int64_t i = 0; i < m.csr.rows; i++)
        for (int32_t k = start[i]; k < start[i + 1]; k++)
            sorted &= col[k] > (k > start[i] ? col[k - 1] : -1) && col[k] < m.csr.cols;
    assert_true(sorted);
    return m;
}

static inline kryla_dense read_dense(const char *path)
{
    kryla_dense array;
    kryla_error error;
    if (kryla_dense_read(path, &array, &error))
        fail_msg("%s", error.message);
    return array;
}

static inline number value_at(kryla_type type, const void *values, int64_t k)
{
    return type == KRYLA_C128 ? ((const number *)values)[k] : ((const double *)values)[k];
}

/* Entry i of A x, where x is all ones, or else the ramp x[j] = (j + 1) / cols. */
static inline number row_product(const kryla_csr *csr, int64_t i, bool ramp)
{
    const int32_t *start = csr->row_start, *col = csr->col;
    number sum = 0;
    for (int32_t k = start[i]; k < start[i + 1]; k++)
        sum +=
            value_at(csr->type, csr->values, k) * (ramp ? (col[k] + 1.0) / (double)csr->cols : 1);
    return sum;
}

static inline number product_norm(const kryla_csr *csr, bool ramp)
{
    double norm = 0;
    for (int64_t i = 0; i < csr->rows; i++)
        norm = hypot(norm, cabs(row_product(csr, i, ramp)));
    return norm;
}

static inline void assert_near(number got, number want, double tolerance)
{
    assert_close(&got, &want, 1, tolerance);
}

static inline void assert_error(const kryla_error *error, kryla_status status, const char *words)
{
    if (error->status != status || !strstr(error->message, words))
        fail_msg("expected %s '%s', got %s: %s", kryla_status_name(status), words,
                 kryla_status_name(error->status), error->message);
}

static inline void assert_refused(const char *name, kryla_status status, const char *words)
{
    kryla_sparse m;
    kryla_error error;
    kryla_status got = kryla_sparse_read(name, &m, &error);
    assert_error(&error, status, words);
    assert_int_equal(got, status);
    assert_non_null(strstr(error.message, name));
    assert_null(m.csr.row_start);
}

#endif
