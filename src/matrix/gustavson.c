#include "matrix/gustavson.h"

/* The hash table of a triple product has 2 to this power slots. */
enum { MERGE_BITS = 11 };

static program *gustavson_program(context *ctx, kryla_type type)
{
    return program_get(ctx, "matrix/operands.cl matrix/row_sums.cl matrix/gustavson.cl",
                       "-DSCALAR=%s -DMERGE_BITS=%d", type_name(type), MERGE_BITS);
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
        launch_joined(p, kernel, g, own, COUNT(own), rest, count);
    }
    arena_release(&scratch);
    return C;
}

/* The draft takes as much memory as A and B. */
static csr shape_of_product(size_t rows, const csr *A, const csr *B)
{
    return (csr){.rows = rows, .cols = B->cols, .nnz = A->nnz + B->nnz, .type = A->type};
}

csr gustavson_multiply(arena *a, const csr *A, const csr *B)
{
    return sum_rows(a, gustavson_program(a->ctx, A->type), "multiply_two",
                    shape_of_product(A->rows, A, B), ARGS(CSR_MATRIX(A), CSR_MATRIX(B)));
}

csr gustavson_multiply_three(arena *a, const csr *R, const csr *A, const csr *B)
{
    if (csr_mean_length(R) * csr_mean_length(A) <= 1 << MERGE_BITS)
        return sum_rows(a, gustavson_program(a->ctx, A->type), "multiply_three",
                        shape_of_product(R->rows, A, B),
                        ARGS(CSR_MATRIX(R), CSR_MATRIX(A), CSR_MATRIX(B)));
    /* Rows of R A would outgrow the hash table, and their parts repeat each other's work. */
    arena scratch = arena_on(a->ctx);
    csr AB = gustavson_multiply(&scratch, A, B), C = gustavson_multiply(a, R, &AB);
    arena_release(&scratch);
    return C;
}

void gustavson_values(context *ctx, const csr *A, const csr *B, const csr *C)
{
    grid g = grid_with_tables(ctx, A->nnz + B->nnz, B->cols);
    buffer *marks = buffer_create(ctx, g.groups * B->cols, sizeof(uint32_t));
    launch(gustavson_program(ctx, A->type), "scatter_terms", g,
           ARGS(arg_u32(A->rows), arg_u32(B->cols), CSR_MATRIX(A), CSR_MATRIX(B), CSR_PATTERN(C),
                arg_out(C->values), arg_inout(marks)));
    buffer_release(marks);
}
