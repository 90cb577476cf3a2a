#include "matrix/multiply.h"
#include "matrix/gustavson.h"
#include "matrix/matrix.h"

/* Rows of the product beyond this length are cut into slices. */
enum { LONGEST_SHORT = 2048 };

/* Words of local memory for the hash table of each work-item. */
static size_t hash_slots(const context *ctx)
{
    const device_traits *t = &ctx->device.traits;
    return MAX(floor_power_of_two(MIN((size_t)(t->local_memory / t->group_size / 7), 16)), 4);
}

static program *multiply_program(context *ctx, kryla_type type)
{
    return program_get(ctx, "matrix/operands.cl matrix/multiply.cl", "-DSCALAR=%s -DSLOTS=%zu",
                       type_name(type), hash_slots(ctx));
}

static size_t lanes_for(const program *p, double wanted)
{
    return floor_power_of_two((size_t)MIN(wanted, (double)p->group_size));
}

/* The pattern phase. */
typedef struct search {
    program *code;
    const csr *A, *B;
    size_t lanes, stride, most_wide;
    buffer *wide, *draft, *facts;
} search;

/* Tables have room for `margin` times the mean number of terms in a row, or up to half less. */
static search begin_search(arena *a, program *p, const csr *A, const csr *B, double margin)
{
    const context *ctx = a->ctx;
    const device_traits *t = &ctx->device.traits;
    size_t slots = hash_slots(ctx), rows = MAX(A->rows, 1);
    size_t lanes =
        lanes_for(p, 2 * margin * csr_mean_length(A) * csr_mean_length(B) / (double)slots);
    /* The draft takes about as much memory as the factors. */
    double words = MIN(3.0 * (double)(A->nnz + B->nnz), t->largest_buffer / sizeof(uint32_t));
    size_t stride = MIN((size_t)words / rows, lanes * slots / 2);
    return (search){p,
                    A,
                    B,
                    lanes,
                    stride,
                    .most_wide = lanes == p->group_size ? UINT32_MAX : rows / 128 + 1024,
                    .wide = arena_buffer(a, rows, sizeof(uint32_t)),
                    .draft = arena_buffer(a, rows * stride, sizeof(uint32_t)),
                    .facts = arena_zeros(a, 2, sizeof(uint32_t))};
}

#define FINDINGS(s, C)                                                                       \
    arg_u32((s)->stride), arg_out((s)->draft), arg_inout((C)->row_start), arg_out((C)->col), \
        arg_inout((s)->facts)

static void find_columns(const search *s, const csr *C)
{
    program *p = s->code;
    const context *ctx = p->ctx;
    size_t inner = lanes_for(p, MIN(csr_mean_length(s->B) / 2, (double)s->lanes));
    if (!C->col || s->stride < s->lanes * hash_slots(ctx) / 2)
        launch(p, "hash_columns", grid_of(divide_up(C->rows * s->lanes, p->group_size)),
               ARGS(arg_u32(C->rows), arg_u32(s->lanes), arg_u32(inner), CSR_PATTERN(s->A),
                    CSR_PATTERN(s->B), arg_out(s->wide), FINDINGS(s, C)));
    launch(p, "window_columns", grid_reducing(ctx, C->rows * p->group_size),
           ARGS(arg_u32(inner), arg_u32(s->most_wide), CSR_PATTERN(s->A), CSR_PATTERN(s->B),
                arg_in(s->wide), FINDINGS(s, C)));
}

/* As in multiply.cl. */
typedef struct findings {
    uint32_t beyond_draft, wide_rows;
} findings;

/* Sets the row starts and the size of C, unless there are too many wide rows. */
static findings measure_rows(const search *s, csr *C)
{
    context *ctx = s->code->ctx;
    findings found = {0};
    find_columns(s, C);
    readback *facts = readback_start(s->facts, sizeof found);
    scan(ctx, C->row_start, C->rows);
    C->nnz = buffer_read_u32(C->row_start, C->rows);
    readback_collect(ctx, facts, &found);
    return found;
}

static csr search_pattern(arena *a, const csr *A, const csr *B, size_t *longest)
{
    context *ctx = a->ctx;
    csr C = {.rows = A->rows, .cols = B->cols, .type = A->type};
    program *p = multiply_program(ctx, A->type);
    *longest = 0;
    if (!p)
        return C;
    arena scratch = arena_on(ctx);
    C.row_start = arena_buffer(a, C.rows + 1, sizeof(uint32_t));
    search s;
    findings found;
    double margin = 2;
    do {
        arena_release(&scratch);
        s = begin_search(&scratch, p, A, B, margin);
        found = measure_rows(&s, &C);
        margin *= 4;
    } while (found.wide_rows > s.most_wide);
    if (C.nnz > INDEX_LIMIT)
        fail(ctx, KRYLA_TOO_LARGE, "a product of matrices has more than %d entries", INDEX_LIMIT);
    C.col = arena_buffer(a, C.nnz, sizeof(uint32_t));
    launch(p, "copy_draft", csr_grid(ctx, &C),
           ARGS(arg_u32(C.rows), arg_u32(csr_lanes(ctx, &C)), arg_u32(s.stride), arg_in(s.draft),
                arg_in(C.row_start), arg_out(C.col)));
    if (found.beyond_draft)
        find_columns(&s, &C);
    arena_release(&scratch);
    *longest = MAX(found.beyond_draft, s.stride);
    return C;
}

csr multiply_pattern(arena *a, const csr *A, const csr *B, size_t *longest)
{
    if (!a->ctx->device.traits.cpu)
        return search_pattern(a, A, B, longest);
    csr C = gustavson_multiply(a, A, B);
    arena_drop(a, C.values);
    C.values = NULL;
    *longest = C.cols;
    return C;
}

static void gather_values(program *p, const csr *A, const csr *B, const csr *C, size_t longest)
{
    if (!p)
        return;
    context *ctx = p->ctx;
    /* Few entries cannot occupy the device, so each gets more work-items. */
    double spare = 4096.0 * ctx->device.info.compute_units / (double)MAX(C->nnz, 1);
    size_t lanes = lanes_for(p, MIN(MIN(spare, csr_mean_length(A) / 2), 32));
    double items = MAX(csr_mean_length(C), 1) * (double)lanes;
    size_t tile = MAX((size_t)((double)p->group_size * (lanes > 1 ? 1 : 2) / items), 1);
    launch(p, "gather_terms", grid_of(divide_up(C->rows, tile)),
           ARGS(arg_u32(C->rows), arg_u32(tile), arg_u32(lanes), arg_u32(LONGEST_SHORT),
                CSR_MATRIX(A), CSR_MATRIX(B), CSR_PATTERN(C), arg_out(C->values)));
    if (longest > LONGEST_SHORT)
        launch(p, "gather_slices", grid_reducing(ctx, C->rows * p->group_size),
               ARGS(arg_u32(C->rows), arg_u32(LONGEST_SHORT), CSR_MATRIX(A), CSR_MATRIX(B),
                    CSR_PATTERN(C), arg_inout(C->values)));
}

buffer *multiply_values(arena *a, const csr *A, const csr *B, const csr *C, size_t longest)
{
    context *ctx = a->ctx;
    csr product = *C;
    product.values = arena_buffer(a, C->nnz, type_size(A->type));
    if (ctx->device.traits.cpu)
        gustavson_values(ctx, A, B, &product);
    else
        gather_values(multiply_program(ctx, A->type), A, B, &product, longest);
    return product.values;
}

csr multiply(arena *a, const csr *A, const csr *B)
{
    if (a->ctx->device.traits.cpu)
        return gustavson_multiply(a, A, B);
    size_t longest = 0;
    csr C = search_pattern(a, A, B, &longest);
    C.values = multiply_values(a, A, B, &C, longest);
    return C;
}

/* The factors of a public product as CSR. False after a failure. */
static bool take_factors(arena *a, kryla_matrix *A, kryla_transpose op, kryla_matrix *B,
                         csr *factors)
{
    context *ctx = a->ctx;
    if (!require_matrix(A, "a sparse product") || !require_matrix(B, "a sparse product"))
        return false;
    if (A->ctx != ctx || B->ctx != ctx)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "the matrices belong to different contexts");
    if ((unsigned)op > KRYLA_ADJOINT)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "op is %d, which is no kryla_transpose", (int)op);
    if (A->type != B->type)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "A is %s but B is %s; they need one type",
                    type_name(A->type), type_name(B->type));
    size_t inner = op ? A->rows : A->cols;
    if (inner != B->rows)
        return fail(ctx, KRYLA_BAD_SIZE, "op(A) has %zu columns but B has %zu rows", inner,
                    B->rows);
    factors[0] = matrix_csr(as_matrix(A), a);
    factors[1] = matrix_csr(as_matrix(B), a);
    if (op)
        factors[0] = csr_transpose(a, &factors[0], op == KRYLA_ADJOINT);
    return !failed(ctx);
}

kryla_status kryla_matrix_multiply(kryla_matrix *A, kryla_transpose op, kryla_matrix *B,
                                   const char *string, kryla_matrix **C)
{
    if (!A || !B || !C)
        return REFUSE_NULL(A ? A->ctx : NULL);
    context *ctx = A->ctx;
    arena scratch = arena_on(ctx);
    options o = ctx->options;
    csr factors[2] = {0};
    matrix *product = NULL;
    o.precision = A->options.precision;
    options_parse_for(KRYLA_OF_MATRIX, string, &o, &ctx->error);
    if (o.precision != A->options.precision)
        fail(ctx, KRYLA_BAD_OPTION, "precision has no effect here: a product has that of A and B");
    if (!failed(ctx) && take_factors(&scratch, A, op, B, factors)) {
        csr m = multiply(&scratch, &factors[0], &factors[1]);
        product = matrix_create(ctx, &m, &(matrix_recipe){.options = &o});
    }
    if (product) {
        product->given_values = product->pattern.nnz;
        product->origin =
            (product_origin){as_matrix(A)->pattern.col->id, as_matrix(B)->pattern.col->id, op};
    }
    arena_release(&scratch);
    return operator_publish(ctx, (linop *)product, C);
}

kryla_status kryla_matrix_multiply_update(kryla_matrix *A, kryla_matrix *B, kryla_matrix *C)
{
    if (!A || !B || !C)
        return REFUSE_NULL(C ? C->ctx : NULL);
    context *ctx = C->ctx;
    matrix *left = as_matrix(A), *right = as_matrix(B), *product = as_matrix(C);
    if (!left || !right || !product || product->origin.left != left->pattern.col->id ||
        product->origin.right != right->pattern.col->id)
        return refuse(ctx, KRYLA_BAD_ARGUMENT,
                      "C was not made from these A and B by kryla_matrix_multiply()");
    arena scratch = arena_on(ctx);
    csr factors[2] = {0};
    if (take_factors(&scratch, A, product->origin.op, B, factors))
        matrix_set_values(product, multiply_values(&scratch, &factors[0], &factors[1],
                                                   &product->pattern, product->facts.longest_row));
    arena_release(&scratch);
    return leave(ctx);
}
