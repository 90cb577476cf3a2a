#include "matrix/gustavson.h"
#include <string.h>

#define PATTERN(m) arg_in((m)->row_start), arg_in((m)->col)
#define MATRIX(m) PATTERN(m), arg_in((m)->values)

static program *gustavson_program(context *ctx, kryla_type type)
{
    return program_get(ctx, "matrix/row_sums.cl matrix/gustavson.cl", "-DSCALAR=%s",
                       type_name(type));
}

csr sum_rows(arena *a, program *p, const char *kernel, csr C, const argument *rest, size_t count)
{
    context *ctx = a->ctx;
    size_t size = type_size(C.type);
    size_t most = MIN((size_t)ctx->device.traits.largest_buffer / MAX(size, 8), INDEX_LIMIT);
    size_t entries = MIN(C.nnz, most);
    grid g = grid_with_tables(ctx, entries, C.cols + 8);
    size_t room = entries / g.groups;
    arena scratch = arena_on(ctx);
    buffer *words = arena_buffer(&scratch, g.groups * (2 * C.cols + 8), sizeof(uint32_t));
    buffer *sums = arena_buffer(&scratch, g.groups * C.cols, size);
    buffer *draft_col = arena_buffer(&scratch, g.groups * room, sizeof(uint32_t));
    buffer *draft_values = arena_buffer(&scratch, g.groups * room, size);
    C.row_start = arena_buffer(a, C.rows + 1, sizeof(uint32_t));
    for (int run = 0; run < 2; run++) {
        if (run)
            csr_allocate(a, &C, C.rows);
        const argument own[] = {
            arg_u32(C.rows), arg_u32(C.cols),      arg_u32(room),           arg_out(words),
            arg_out(sums),   arg_inout(draft_col), arg_inout(draft_values), arg_inout(C.row_start),
            arg_out(C.col),  arg_out(C.values)};
        argument all[MAX_ARGUMENTS];
        memcpy(all, own, sizeof own);
        memcpy(all + COUNT(own), rest, count * sizeof *rest);
        launch(p, kernel, g, all, COUNT(own) + count);
    }
    arena_release(&scratch);
    return C;
}

csr gustavson_multiply(arena *a, const csr *R, const csr *A, const csr *B)
{
    program *p = gustavson_program(a->ctx, A->type);
    /* The draft takes as much memory as the factors. */
    csr C = {.rows = (R ? R : A)->rows, .cols = B->cols, .nnz = A->nnz + B->nnz, .type = A->type};
    return R ? sum_rows(a, p, "multiply_three", C, ARGS(MATRIX(R), MATRIX(A), MATRIX(B)))
             : sum_rows(a, p, "multiply_two", C, ARGS(MATRIX(A), MATRIX(B)));
}

void gustavson_values(context *ctx, const csr *A, const csr *B, const csr *C)
{
    grid g = grid_with_tables(ctx, A->nnz + B->nnz, B->cols);
    buffer *marks = buffer_create(ctx, g.groups * B->cols, sizeof(uint32_t));
    launch(gustavson_program(ctx, A->type), "scatter_terms", g,
           ARGS(arg_u32(A->rows), arg_u32(B->cols), MATRIX(A), MATRIX(B), PATTERN(C),
                arg_out(C->values), arg_inout(marks)));
    buffer_release(marks);
}
