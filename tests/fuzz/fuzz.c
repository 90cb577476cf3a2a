#include "fuzz.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define require(condition) ((condition) ? (void)0 : abort())

/* In the working folder, which `run` makes. */
static const char input_path[] = "input.mtx", output_path[] = "output.mtx";

bool succeeded(kryla_status status, const kryla_error *error)
{
    require(status == error->status && (status == KRYLA_OK) == (error->message[0] == '\0'));
    return status == KRYLA_OK;
}

char *as_string(const uint8_t *data, size_t size)
{
    char *string = strndup(size ? (const char *)data : "", size);
    require(string);
    return string;
}

const char *as_file(const uint8_t *data, size_t size)
{
    unlink(input_path); /* truncation would wait for the disk */
    FILE *file = fopen(input_path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    return input_path;
}

static void require_same(const void *a, const void *b, int64_t count, int size)
{
    require(memcmp(a, b, (size_t)(count * size)) == 0);
}

void check_sparse_name(const char *name)
{
    kryla_error error;
    kryla_sparse m, back;
    if (!succeeded(kryla_sparse_read(name, &m, &error), &error))
        return;
    unlink(output_path);
    require(kryla_csr_write(&m.csr, output_path, NULL) == KRYLA_OK);
    kryla_status status = kryla_sparse_read(output_path, &back, NULL);
    if (status != KRYLA_TOO_LARGE) { /* with its repeats summed, it may have too many empty rows */
        require(status == KRYLA_OK && back.nnz == m.nnz && back.csr.type == m.csr.type);
        require(back.csr.rows == m.csr.rows && back.csr.cols == m.csr.cols);
        require_same(back.csr.row_start, m.csr.row_start, m.csr.rows + 1, sizeof(int32_t));
        require_same(back.csr.col, m.csr.col, m.nnz, sizeof(int32_t));
        require_same(back.csr.values, m.csr.values, m.nnz, kryla_type_size(m.csr.type));
    }
    kryla_sparse_free(&m);
    kryla_sparse_free(&back);
}

void check_sparse_bytes(const uint8_t *data, size_t size)
{
    check_sparse_name(as_file(data, size));
}

void check_dense_bytes(const uint8_t *data, size_t size)
{
    kryla_error error;
    kryla_dense x, back;
    if (!succeeded(kryla_dense_read(as_file(data, size), &x, &error), &error))
        return;
    unlink(output_path);
    require(kryla_dense_write(&x, output_path, NULL) == KRYLA_OK);
    kryla_status status = kryla_dense_read(output_path, &back, NULL);
    if (status != KRYLA_TOO_LARGE || x.rows * x.columns > 0) {
        require(status == KRYLA_OK && back.rows == x.rows && back.columns == x.columns);
        require_same(back.values, x.values, x.rows * x.columns, kryla_type_size(x.type));
    }
    kryla_dense_free(&x);
    kryla_dense_free(&back);
}
