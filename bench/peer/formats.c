/* The subject in the formats of cuSPARSE, converted on the host. */
#include "peer.h"
#include <string.h>

enum { SLICE = 32, MOST_PADDING = 3 };

static size_t value_size(const peer *p)
{
    return kryla_type_size(p->host.csr.type);
}

static cudaDataType device_type(const peer *p)
{
    if (is_complex(p->host.csr.type))
        return p->is_single ? CUDA_C_32F : CUDA_C_64F;
    return p->is_single ? CUDA_R_32F : CUDA_R_64F;
}

static peer_matrix upload(peer *p, const int *start, size_t starts, const int *col,
                          const void *values, int64_t block)
{
    int entries = start[starts - 1];
    size_t entry_size = sizeof *col + block * block * value_size(p) / (p->is_single ? 2 : 1);
    const kryla_dense all = {entries, block * block, (void *)values, p->host.csr.type};
    return (peer_matrix){
        .type = device_type(p),
        .start = peer_array(p, start, starts, sizeof *start),
        .col = peer_array(p, col, entries, sizeof *col),
        .values = peer_upload(p, &all),
        .entries = entries,
        .bytes = (double)(starts * sizeof *start + entries * entry_size),
    };
}

peer_matrix peer_csr(peer *p)
{
    const kryla_csr *csr = &p->host.csr;
    if (!p->csr.start)
        p->csr = upload(p, csr->row_start, csr->rows + 1, csr->col, csr->values, 1);
    peer_matrix m = p->csr;
    MUST(cusparseCreateCsr(&m.handle, csr->rows, csr->cols, m.entries, m.start, m.col, m.values,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                           m.type));
    return m;
}

typedef struct slicing {
    const peer *p;
    int *offsets, *col;
    char *values;
} slicing;

static bool find_offsets(const peer *p, int64_t slices, int *offsets)
{
    const int *start = p->host.csr.row_start;
    for (int64_t s = 0; s < slices; s++) {
        int64_t width = 0;
        for (int64_t i = s * SLICE; i < MIN((s + 1) * SLICE, p->host.csr.rows); i++)
            width = MAX(width, start[i + 1] - start[i]);
        if (offsets[s] + width * SLICE > MIN(MOST_PADDING * p->host.nnz, INT32_MAX))
            return false;
        offsets[s + 1] = (int)(offsets[s] + width * SLICE);
    }
    return true;
}

static void fill_slices(void *state, int64_t begin, int64_t end)
{
    const slicing *s = state;
    const kryla_csr *csr = &s->p->host.csr;
    const int *start = csr->row_start, *from = csr->col;
    size_t size = value_size(s->p), slots = s->offsets[end] - s->offsets[begin];
    memset(s->col + s->offsets[begin], 0xff, slots * sizeof *s->col); /* -1 marks padding */
    for (int64_t i = begin * SLICE; i < MIN(end * SLICE, csr->rows); i++) {
        size_t slot = s->offsets[i / SLICE] + i % SLICE;
        for (int k = start[i]; k < start[i + 1]; k++, slot += SLICE) {
            s->col[slot] = from[k];
            memcpy(s->values + slot * size, (const char *)csr->values + k * size, size);
        }
    }
}

static void store_slices(peer *p)
{
    int64_t slices = (p->host.csr.rows + SLICE - 1) / SLICE;
    slicing s = {p, .offsets = allocate(slices + 1, sizeof(int))};
    if (find_offsets(p, slices, s.offsets)) {
        s.col = allocate(s.offsets[slices], sizeof *s.col);
        s.values = allocate(s.offsets[slices], value_size(p));
        kryla_parallel_for(slices, fill_slices, &s);
        p->sell = upload(p, s.offsets, slices + 1, s.col, s.values, 1);
    }
    free(s.offsets);
    free(s.col);
    free(s.values);
}

peer_matrix peer_sell(peer *p)
{
    if (!p->sell.start)
        store_slices(p);
    peer_matrix m = p->sell;
    if (m.start)
        MUST(cusparseCreateSlicedEll(&m.handle, p->host.csr.rows, p->host.csr.cols, p->host.nnz,
                                     m.entries, SLICE, m.start, m.col, m.values, CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, m.type));
    return m;
}

/* Subjects with a block size store whole blocks, so the rows of a block row have one pattern. */
static void store_blocks(peer *p)
{
    const kryla_csr *csr = &p->host.csr;
    const int *start = csr->row_start, *from = csr->col;
    int64_t n = p->host.block, rows = csr->rows / n;
    size_t size = value_size(p);
    int *block_start = allocate(rows + 1, sizeof(int));
    int *col = allocate(p->host.nnz / (n * n), sizeof *col);
    char *values = allocate(p->host.nnz, size);
    for (int64_t i = 0; i < csr->rows; i++) {
        int64_t first = block_start[i / n], length = start[i + 1] - start[i];
        if (length % n || length != start[i - i % n + 1] - start[i - i % n])
            fail(EXIT_USAGE, "%s has blocks with missing entries", p->subject);
        block_start[i / n + 1] = (int)(first + length / n);
    }
    for (int64_t i = 0; i < csr->rows; i++) {
        for (int64_t k = start[i], block = block_start[i / n]; k < start[i + 1]; k += n, block++) {
            col[block] = (int)(from[k] / n);
            memcpy(values + (block * n + i % n) * n * size, (const char *)csr->values + k * size,
                   n * size);
        }
    }
    p->bsr = upload(p, block_start, rows + 1, col, values, n);
    free(block_start);
    free(col);
    free(values);
}

peer_matrix peer_bsr(peer *p)
{
    if (!p->bsr.start)
        store_blocks(p);
    peer_matrix m = p->bsr;
    int64_t n = p->host.block;
    MUST(cusparseCreateBsr(&m.handle, p->host.csr.rows / n, p->host.csr.cols / n, m.entries, n, n,
                           m.start, m.col, m.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_BASE_ZERO, m.type, CUSPARSE_ORDER_ROW));
    return m;
}
