/* Matrix Market output. Pieces of the file are printed, and compressed, on all cores. */
#include "core/file.h"
#include "core/options.h"
#include "core/parallel.h"
#include "core/text.h"
#include "core/types.h"
#include "io/decimal.h"
#include "kryla/io.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    PIECE_LINES = 16384,
    MAX_PIECES = 32,
    HEADER_SIZE = 160,
    PIECE_SIZE = HEADER_SIZE + PIECE_LINES * (2 * 11 + 2 * (DECIMAL_SIZE + 1))
};

typedef struct listing {
    char header[HEADER_SIZE];
    size_t count; /* values */
    const void *values;
    kryla_type type;
    const kryla_csr *csr; /* NULL for an array */
    bool compress;
    powers_of_ten powers;
} listing;

/* Each piece has a buffer for its text, followed by one for its compressed form. */
typedef struct write_round {
    const listing *listing;
    size_t first_piece;
    char *buffers;
    size_t lengths[MAX_PIECES]; /* SIZE_MAX after a failure */
} write_round;

static int64_t index_at(const kryla_csr *csr, const void *array, int64_t k)
{
    int64_t index =
        csr->index_type == KRYLA_INT64 ? ((const int64_t *)array)[k] : ((const int32_t *)array)[k];
    return index < csr->base ? -1 : index - csr->base;
}

static int64_t row_holding(const kryla_csr *csr, int64_t entry)
{
    int64_t low = 0, high = csr->rows;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        if (index_at(csr, csr->row_start, middle) <= entry)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The indices of value k. `*row` is the row of blocks, which only moves forward. */
static char *print_indices(const kryla_csr *csr, size_t k, int64_t *row, char *out)
{
    uint32_t side = (uint32_t)MAX(csr->block, 1), within = (uint32_t)k % (side * side);
    uint32_t entry = (uint32_t)k / (side * side), place[2] = {within / side, within % side};
    while (index_at(csr, csr->row_start, *row + 1) <= entry)
        ++*row;
    bool by_column = csr->column_major_blocks;
    out = integer_print((uint64_t)(*row * side + place[by_column] + 1), out);
    *out++ = ' ';
    out = integer_print((uint64_t)(index_at(csr, csr->col, entry) * side + place[!by_column] + 1),
                        out);
    *out++ = ' ';
    return out;
}

static size_t print_piece(const listing *l, size_t piece, char *start)
{
    size_t first = piece * PIECE_LINES, end = MIN(first + PIECE_LINES, l->count);
    char *out = piece == 0 ? stpcpy(start, l->header) : start;
    int64_t side = l->csr ? MAX(l->csr->block, 1) : 1;
    int64_t row = l->csr ? row_holding(l->csr, (int64_t)first / (side * side)) : 0;
    for (size_t k = first; k < end; k++) {
        if (l->csr)
            out = print_indices(l->csr, k, &row, out);
        kryla_complex value = value_load(l->type, l->values, k);
        out = decimal_print(&l->powers, value.re, out);
        if (type_is_complex(l->type)) {
            *out++ = ' ';
            out = decimal_print(&l->powers, value.im, out);
        }
        *out++ = '\n';
    }
    return (size_t)(out - start);
}

/* A gzip file may be a series of such members. */
static size_t compress_piece(char *buffer, size_t length)
{
    z_stream z = {.next_in = (Bytef *)buffer,
                  .avail_in = (uInt)length,
                  .next_out = (Bytef *)buffer + PIECE_SIZE,
                  .avail_out = PIECE_SIZE};
    const int gzip_window = 16 + MAX_WBITS;
    bool done = deflateInit2(&z, Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8, 0) == Z_OK &&
                deflate(&z, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&z);
    return done ? z.total_out : SIZE_MAX;
}

static char *piece_buffer(const write_round *r, size_t i)
{
    return r->buffers + i * 2 * PIECE_SIZE;
}

static void make_pieces(void *shared, size_t begin, size_t end)
{
    write_round *r = shared;
    for (size_t i = begin; i < end; i++) {
        r->lengths[i] = print_piece(r->listing, r->first_piece + i, piece_buffer(r, i));
        if (r->listing->compress)
            r->lengths[i] = compress_piece(piece_buffer(r, i), r->lengths[i]);
    }
}

static bool write_listing(FILE *stream, const void *content)
{
    const listing *l = content;
    size_t pieces = MAX(divide_up(l->count, PIECE_LINES), 1), cores = host_cores();
    size_t at_once = MIN(MIN(2 * cores, MAX_PIECES), pieces);
    write_round r = {.listing = l, .buffers = malloc(MAX(at_once, 1) * 2 * PIECE_SIZE)};
    bool written = r.buffers;
    for (; written && r.first_piece < pieces; r.first_piece += at_once) {
        size_t count = MIN(at_once, pieces - r.first_piece);
        parallel_for(count, 1, make_pieces, &r);
        for (size_t i = 0; written && i < count; i++) {
            const char *bytes = piece_buffer(&r, i) + (l->compress ? PIECE_SIZE : 0);
            errno = ENOMEM;
            written = r.lengths[i] != SIZE_MAX && fwrite(bytes, r.lengths[i], 1, stream) == 1;
        }
    }
    free(r.buffers);
    return written;
}

static kryla_status write_file(const char *path, listing *l, kryla_error *error)
{
    if (!kryla_type_size(l->type) || (l->count && !l->values))
        return error_set(error, KRYLA_BAD_ARGUMENT, "the values are NULL or of no known type");
    for (size_t k = 0; k < l->count; k++) {
        kryla_complex value = value_load(l->type, l->values, k);
        if (!isfinite(value.re) || !isfinite(value.im))
            return error_set(error, KRYLA_NOT_FINITE,
                             "cannot write %s: value %zu, counted from 0, is not finite", path, k);
    }
    size_t length = strlen(path);
    l->compress = length > 3 && strcmp(path + length - 3, ".gz") == 0;
    powers_of_ten_fill(&l->powers);
    return file_replace(path, write_listing, l, error);
}

static listing start_listing(const char *format, kryla_type type, const void *values)
{
    listing l = {.type = type, .values = values};
    string_append(l.header, HEADER_SIZE, "%%%%MatrixMarket matrix %s %s general\n", format,
                  type_is_complex(type) ? "complex" : "real");
    return l;
}

static kryla_status check_sizes(double rows, double cols, double count, kryla_error *error)
{
    if (rows < 0 || cols < 0)
        return error_set(error, KRYLA_BAD_SIZE, "a size is negative");
    if (rows > INDEX_LIMIT || cols > INDEX_LIMIT || count > INDEX_LIMIT)
        return error_set(error, KRYLA_TOO_LARGE, "past the limit of %d rows, columns or entries",
                         INDEX_LIMIT);
    return KRYLA_OK;
}

static kryla_status check_csr(const kryla_csr *csr, kryla_error *error)
{
    if (csr->block < 0 || csr->block > MAX_BLOCK || csr->base < 0 || csr->base > 1 ||
        (unsigned)csr->index_type > KRYLA_INT64)
        return error_set(error, KRYLA_BAD_ARGUMENT, "block, base or index_type is out of range");
    double side = MAX(csr->block, 1);
    if (check_sizes((double)csr->rows * side, (double)csr->cols * side, 0, error))
        return error->status;
    int64_t count = 0;
    for (int64_t i = 0; i <= csr->rows; i++) {
        int64_t start = index_at(csr, csr->row_start, i);
        if (start < count || (i == 0 && start != 0))
            return error_set(error, KRYLA_BAD_ARGUMENT,
                             "row_start[%lld] is wrong: the starts must rise from the base",
                             (long long)i);
        count = start;
    }
    if (check_sizes(0, 0, (double)count * side * side, error))
        return error->status;
    for (int64_t k = 0; k < count; k++)
        if (!csr->col || (uint64_t)index_at(csr, csr->col, k) >= (uint64_t)csr->cols)
            return error_set(error, KRYLA_BAD_ARGUMENT, "col[%lld] is out of range", (long long)k);
    return KRYLA_OK;
}

kryla_status kryla_csr_write(const kryla_csr *csr, const char *path, kryla_error *error)
{
    kryla_error unused;
    error = error_start(error, &unused);
    if (!path || !csr || !csr->row_start)
        return error_set(error, KRYLA_BAD_ARGUMENT, "the path or the matrix is NULL");
    if (check_csr(csr, error))
        return error->status;
    long long side = MAX(csr->block, 1);
    listing l = start_listing("coordinate", csr->type, csr->values);
    l.csr = csr;
    l.count = (size_t)(index_at(csr, csr->row_start, csr->rows) * side * side);
    if (side > 1)
        string_append(l.header, HEADER_SIZE, "%% ISTL_STRUCT blocked %lld %lld\n", side, side);
    string_append(l.header, HEADER_SIZE, "%lld %lld %zu\n", csr->rows * side, csr->cols * side,
                  l.count);
    return write_file(path, &l, error);
}

kryla_status kryla_dense_write(const kryla_dense *array, const char *path, kryla_error *error)
{
    kryla_error unused;
    error = error_start(error, &unused);
    if (!path || !array)
        return error_set(error, KRYLA_BAD_ARGUMENT, "the path or the array is NULL");
    double rows = (double)array->rows, columns = (double)array->cols;
    if (check_sizes(rows, columns, rows * columns, error))
        return error->status;
    listing l = start_listing("array", array->type, array->values);
    l.count = (size_t)(array->rows * array->cols);
    string_append(l.header, HEADER_SIZE, "%lld %lld\n", (long long)array->rows,
                  (long long)array->cols);
    return write_file(path, &l, error);
}
