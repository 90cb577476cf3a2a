/* Block Jacobi: the inverses of the diagonal blocks. */
#include "precond/precond.h"
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

/* A larger block is too much for one work-item, and is inverted on the host. */
enum { LARGEST_ON_DEVICE = 16 };

typedef struct block_jacobi {
    linop base;
    matrix *A;
    size_t block;
    buffer *inverses;
} block_jacobi;

/* LAPACK sees the transpose, whose inverse is the transpose of the inverse. */
static bool invert_by_lapack(kryla_complex *a, lapack_int *pivots, lapack_int n)
{
    lapack_complex_double *entries = (lapack_complex_double *)a;
    return !LAPACKE_zgetrf(LAPACK_COL_MAJOR, n, n, entries, n, pivots) &&
           !LAPACKE_zgetri(LAPACK_COL_MAJOR, n, entries, n, pivots);
}

/* Both return the first block that is singular, or UINT32_MAX. */
static size_t invert_on_host(const block_jacobi *M)
{
    context *ctx = M->base.ctx;
    kryla_type type = M->base.type;
    size_t area = M->block * M->block, bytes = buffer_size(M->inverses), bad = UINT32_MAX;
    char *all = host_alloc(ctx, bytes, 1);
    kryla_complex *block = host_alloc(ctx, area, sizeof *block);
    lapack_int *pivots = host_alloc(ctx, M->block, sizeof *pivots);
    if (pivots)
        buffer_read(M->inverses, 0, bytes, all);
    for (size_t b = 0; b < M->base.rows / M->block && bad == UINT32_MAX && !failed(ctx); b++) {
        char *stored = all + b * area * type_size(type);
        values_convert(area, type, stored, KRYLA_C128, block);
        bool regular = invert_by_lapack(block, pivots, (lapack_int)M->block);
        values_convert(area, KRYLA_C128, block, type, stored);
        for (size_t k = 0; k < area; k++) {
            kryla_complex entry = value_load(type, stored, k);
            regular &= isfinite(entry.re) && isfinite(entry.im);
        }
        bad = regular ? bad : b;
    }
    buffer_write(M->inverses, 0, bytes, all);
    free(all);
    free(block);
    free(pivots);
    return bad;
}

static size_t invert_on_device(const block_jacobi *M, program *code, arena *scratch)
{
    size_t count = M->base.rows / M->block;
    buffer *first_bad = arena_buffer(scratch, 1, sizeof(uint32_t));
    buffer_fill(first_bad, UINT32_MAX);
    launch(code, "invert_blocks", grid_over(M->base.ctx, count),
           ARGS(arg_u32(count), arg_inout(M->inverses), arg_inout(first_bad)));
    return buffer_read_u32(first_bad, 0);
}

static void invert_blocks(block_jacobi *M)
{
    context *ctx = M->base.ctx;
    const matrix *A = M->A;
    bool on_device = M->block <= LARGEST_ON_DEVICE;
    arena scratch = arena_on(ctx);
    csr m = matrix_csr(A, &scratch);
    program *code = program_get(ctx, "precond/block_inverse.cl precond/block_jacobi_setup.cl",
                                "-DSCALAR=%s -DBLOCK_SIZE=%zu -DINVERTS=%d", type_name(m.type),
                                M->block, on_device);
    launch(code, "take_blocks", grid_over(ctx, m.rows),
           ARGS(arg_u32(m.rows), arg_in(m.row_start), arg_in(m.col), arg_in(m.values),
                arg_out(M->inverses)));
    size_t bad = on_device ? invert_on_device(M, code, &scratch) : invert_on_host(M);
    arena_release(&scratch);
    if (bad != UINT32_MAX)
        fail(ctx, KRYLA_ZERO_PIVOT,
             "the diagonal block of block row %zu (counted from %d) is singular, so block Jacobi "
             "cannot be used; try precond=auto",
             bad + (size_t)A->base_index, A->base_index);
    if (failed(ctx))
        return;
    M->base.properties = A->base.properties & (KRYLA_SYMMETRIC | KRYLA_HERMITIAN);
    M->base.version = A->base.version;
}

static void refresh(linop *base)
{
    block_jacobi *M = (block_jacobi *)base;
    if (base->version != M->A->base.version)
        invert_blocks(M);
}

static void apply(linop *base, const vector *x, const vector *y)
{
    const block_jacobi *M = (block_jacobi *)base;
    step s = step_over(y, "block jacobi", "precond/block_jacobi.cl");
    step_define_word(&s, "ENTRY", type_name(base->type));
    step_define(&s, "BLOCK_SIZE", M->block);
    s.heavy = true;
    step_run(&s, FIELDS(field_of(arg_in(M->inverses)), field_in(x), field_out(y)));
}

static void destroy(linop *base)
{
    operator_release((linop *)((block_jacobi *)base)->A);
}

static const operator_class block_jacobi_class = {.kind = "jacobi",
                                                  .size = sizeof(block_jacobi),
                                                  .apply = apply,
                                                  .refresh = refresh,
                                                  .destroy = destroy,
                                                  .takes_blocks = true,
                                                  .takes_any_type = true};

linop *block_jacobi_create(matrix *A, size_t block)
{
    const linop *a = &A->base;
    if (a->rows % block)
        fail(a->ctx, KRYLA_BAD_SIZE, "blocks of size %zu do not tile %zu rows", block, a->rows);
    block_jacobi *M = operator_create(a->ctx, &block_jacobi_class, a->type, a->rows, a->rows);
    if (!M)
        return NULL;
    M->A = (matrix *)operator_retain(&A->base);
    M->block = block;
    M->inverses = arena_buffer(&M->base.storage, a->rows * block, type_size(a->type));
    invert_blocks(M);
    return operator_or_null(&M->base);
}
