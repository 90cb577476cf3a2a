/* Dense products on a CPU device, whose memory the host's BLAS can work on. */
#include "vector/dense.h"
#include <cblas.h>

static enum CBLAS_TRANSPOSE transpose_of(const gemm_operand *o)
{
    if (o->transpose == KRYLA_PLAIN)
        return CblasNoTrans;
    return o->transpose == KRYLA_TRANSPOSE ? CblasTrans : CblasConjTrans;
}

static void multiply(const gemm *g, const void *a, const void *b, void *c)
{
    const float alpha[] = {(float)g->alpha.re, (float)g->alpha.im};
    const float beta[] = {(float)g->beta.re, (float)g->beta.im};
#define GEMM(function, alpha, beta)                                                         \
    function(CblasColMajor, transpose_of(&g->a), transpose_of(&g->b), (int)g->m, (int)g->n, \
             (int)g->k, alpha, a, (int)g->a.leading, b, (int)g->b.leading, beta, c,         \
             (int)g->c.leading)
    if (g->type == KRYLA_F32)
        GEMM(cblas_sgemm, alpha[0], beta[0]);
    else if (g->type == KRYLA_F64)
        GEMM(cblas_dgemm, g->alpha.re, g->beta.re);
    else if (g->type == KRYLA_C64)
        GEMM(cblas_cgemm, alpha, beta);
    else
        GEMM(cblas_zgemm, &g->alpha, &g->beta);
}

static void *member(const gemm *g, const gemm_operand *o, char *memory, size_t index)
{
    return memory + (o->offset + index * o->stride) * type_size(g->type);
}

void gemm_on_host(context *ctx, const void *payload)
{
    const gemm *g = payload;
    if (g->gate.flags && buffer_read_u32(g->gate.flags, g->gate.first))
        return;
    /* A buffer that is mapped for writing may not be mapped again. */
    char *c = buffer_map(g->c.data, true);
    char *a = g->a.data == g->c.data ? c : buffer_map(g->a.data, false);
    char *b = g->b.data == g->c.data ? c : buffer_map(g->b.data, false);
    for (size_t i = 0; i < g->batches && !failed(ctx); i++)
        multiply(g, member(g, &g->a, a, i), member(g, &g->b, b, i), member(g, &g->c, c, i));
    buffer_unmap(g->a.data, a == c ? NULL : a, false);
    buffer_unmap(g->b.data, b == c ? NULL : b, false);
    buffer_unmap(g->c.data, c, true);
}
