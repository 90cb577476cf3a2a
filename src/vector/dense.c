/* Dense products: from blocks of any layout to the column-major calls of a back end. */
#include "vector/dense.h"
#include "vector/algebra.h"

/* A small C with a long sum would occupy few work-groups, so the sum is cut into pieces. */
enum { SHORTEST_PIECE = 256, TILES_WANTED = 4096, TILE = 32 };

static argument read_of(const gemm *g, const gemm_operand *o, size_t lines)
{
    return arg_buffer(o->data, ACCESS_READ, g->batches * lines * g->k * type_size(g->type));
}

static void launch_gemm(context *ctx, const gemm *g)
{
    bool overwrites = g->beta.re == 0 && g->beta.im == 0;
    const argument operands[] = {read_of(g, &g->a, g->m), read_of(g, &g->b, g->n),
                                 arg_buffer(g->c.data, overwrites ? ACCESS_WRITE : ACCESS_UPDATE,
                                            g->batches * g->m * g->n * type_size(g->type)),
                                 arg_buffer(g->gate.flags, ACCESS_READ, 0)};
    call c = ctx->device.traits.cpu
                 ? (call){"dense product", CALL_ON_HOST, gemm_on_host, g, sizeof *g}
                 : (call){"dense product", CALL_ENQUEUES, gemm_by_clblast, g, sizeof *g};
    if (has_narrow_rows(ctx, g))
        gemm_by_narrow_rows(ctx, g, operands);
    else if (has_matrix_units(ctx, g->type))
        gemm_by_matrix_units(ctx, g, operands);
    else
        launch_call(ctx, &c, operands, COUNT(operands));
}

static size_t count_pieces(const context *ctx, const gemm *g)
{
    if (ctx->device.traits.cpu || g->batches > 1)
        return 1;
    size_t most = g->k / SHORTEST_PIECE;
    if (has_matrix_units(ctx, g->type))
        return most < 4 ? 1 : MIN(most, pieces_for_matrix_units(ctx, g));
    size_t pieces = MIN(TILES_WANTED / (divide_up(g->m, TILE) * divide_up(g->n, TILE)), most);
    return pieces < 8 ? 1 : pieces;
}

static void add_pieces(context *ctx, const gemm *g, buffer *parts, size_t pieces)
{
    size_t count = g->m * g->n;
    launch(program_get(ctx, "vector/add_pieces.cl", "-DSCALAR=%s", type_name(g->type)),
           "add_pieces", grid_over(ctx, 64 * count),
           ARGS(arg_u32(count), arg_u32(pieces), arg_in(parts), arg_scalar(g->type, g->alpha),
                arg_scalar(g->type, g->beta), arg_u32(g->m), arg_u32(g->c.offset),
                arg_u32(g->c.leading), arg_buffer(g->c.data, ACCESS_UPDATE, 0),
                GATE_ARGUMENTS(ctx)));
}

static void launch_in_pieces(context *ctx, gemm g, size_t pieces)
{
    size_t length = round_up(divide_up(g.k, pieces), TILE), rest = g.k % length, count = g.m * g.n;
    const gemm whole = g;
    g.alpha = (kryla_complex){1, 0};
    g.beta = (kryla_complex){0};
    g.batches = g.k / length;
    g.k = length;
    g.a.stride = length * (g.a.transpose == KRYLA_PLAIN ? g.a.leading : 1);
    g.b.stride = length * (g.b.transpose == KRYLA_PLAIN ? 1 : g.b.leading);
    pieces = g.batches + (rest > 0);
    g.c = (gemm_operand){.data = buffer_create(ctx, pieces * count, type_size(g.type)),
                         .leading = g.m,
                         .stride = count};
    if (rest && has_matrix_units(ctx, g.type)) {
        g.batches = pieces;
        g.last_lacks = length - rest;
    }
    launch_gemm(ctx, &g);
    if (g.batches < pieces) {
        g.a.offset += g.batches * g.a.stride;
        g.b.offset += g.batches * g.b.stride;
        g.c.offset += g.batches * g.c.stride;
        g.batches = 1;
        g.k = rest;
        launch_gemm(ctx, &g);
    }
    add_pieces(ctx, &whole, g.c.data, pieces);
    buffer_release(g.c.data);
}

static void launch_narrow_dots(context *ctx, const gemm *g)
{
    size_t pieces = pieces_for_narrow_dots(ctx, g);
    buffer *parts = buffer_create(ctx, pieces * g->m * g->n, type_size(g->type));
    const argument operands[] = {read_of(g, &g->a, g->m), read_of(g, &g->b, g->n), arg_out(parts)};
    narrow_dots(ctx, g, operands, pieces);
    add_pieces(ctx, g, parts, pieces);
    buffer_release(parts);
}

static void launch_product(context *ctx, const gemm *g)
{
    size_t pieces = count_pieces(ctx, g);
    if (has_narrow_dots(ctx, g))
        launch_narrow_dots(ctx, g);
    else if (pieces > 1)
        launch_in_pieces(ctx, *g, pieces);
    else
        launch_gemm(ctx, g);
}

/* Equal matrices that lie `stride` entries apart. */
typedef struct batch {
    vector first;
    size_t count, stride;
} batch;

static batch batch_of(const vector *first, size_t count, int64_t stride)
{
    return (batch){*first, stride ? count : 1, count > 1 ? (size_t)stride : 0};
}

static vector batch_member(const batch *b, size_t index)
{
    vector v = b->first;
    v.offset += index * b->stride;
    return v;
}

static batch batch_like(arena *a, const batch *model, size_t count, kryla_layout layout)
{
    const vector *v = &model->first;
    buffer *data = vector_make(a, v->type, v->rows * v->columns, count).data;
    return (batch){vector_in(v->ctx, data, v->type, v->rows, v->columns, layout), count,
                   count > 1 ? v->rows * v->columns : 0};
}

/* BLAS's leading dimension of v taken in `layout`, or 0 if it is not stored that way. */
static size_t leading_in(const vector *v, kryla_layout layout)
{
    bool by_rows = layout == KRYLA_ROW_MAJOR;
    size_t length = by_rows ? v->columns : v->rows, lines = by_rows ? v->rows : v->columns;
    size_t along = by_rows ? v->column_step : v->row_step;
    size_t across = lines == 1 ? length : by_rows ? v->row_step : v->column_step;
    return (along == 1 || length == 1) && across >= length ? across : 0;
}

static kryla_layout other_layout(kryla_layout layout)
{
    return layout == KRYLA_ROW_MAJOR ? KRYLA_COLUMN_MAJOR : KRYLA_ROW_MAJOR;
}

static bool conjugates(const vector *v, kryla_transpose transpose)
{
    return transpose == KRYLA_ADJOINT && type_is_complex(v->type);
}

/* The other layout is a transposition, but BLAS cannot conjugate without one. */
static gemm_operand operand_of(arena *a, batch b, kryla_transpose transpose, kryla_layout layout)
{
    if (transpose == KRYLA_ADJOINT && !conjugates(&b.first, transpose))
        transpose = KRYLA_TRANSPOSE;
    if (!leading_in(&b.first, layout)) {
        if (transpose != KRYLA_ADJOINT && leading_in(&b.first, other_layout(layout))) {
            transpose = transpose == KRYLA_PLAIN ? KRYLA_TRANSPOSE : KRYLA_PLAIN;
            layout = other_layout(layout);
        } else {
            batch packed = batch_like(a, &b, b.count, layout);
            for (size_t i = 0; i < b.count; i++) {
                vector from = batch_member(&b, i), to = batch_member(&packed, i);
                vector_copy(&from, &to);
            }
            b = packed;
        }
    }
    return (gemm_operand){b.first.data, b.first.offset, leading_in(&b.first, layout), b.stride,
                          transpose};
}

/* That of C, unless an adjoint would then have to be copied. */
static kryla_layout working_layout(const kryla_gemm *p, const vector *A, const vector *B,
                                   const vector *C)
{
    kryla_layout layout = leading_in(C, C->layout) ? C->layout : other_layout(C->layout);
    bool copies = (conjugates(A, p->transpose_a) && !leading_in(A, layout)) ||
                  (conjugates(B, p->transpose_b) && !leading_in(B, layout));
    return copies ? other_layout(layout) : layout;
}

/* A row-major product is the column-major one of the transposes, in reverse order. */
static void reverse(gemm *g)
{
    const gemm old = *g;
    g->m = old.n;
    g->n = old.m;
    g->a = old.b;
    g->b = old.a;
}

void dense_multiply(const kryla_gemm *p, const vector *A, const vector *B, const vector *C)
{
    context *ctx = C->ctx;
    if (failed(ctx) || !C->rows || !C->columns)
        return;
    gemm g = {.type = C->type,
              .m = C->rows,
              .n = C->columns,
              .k = p->transpose_a == KRYLA_PLAIN ? A->columns : A->rows,
              .batches = (size_t)MAX(p->batches, 1),
              .alpha = {1, 0},
              .gate = ctx->gate.columns == 1 ? ctx->gate : (gate){0}};
    kryla_layout layout = working_layout(p, A, B, C);
    bool is_empty = !g.k || scalar_is_zero(p->alpha);
    bool is_direct = !is_empty && !p->alpha.device && !p->beta.device && leading_in(C, layout);
    arena scratch = arena_on(ctx);
    batch c = batch_of(C, g.batches, p->stride_c), product = c;
    if (is_direct) {
        g.alpha = (kryla_complex){p->alpha.re, p->alpha.im};
        g.beta = (kryla_complex){p->beta.re, p->beta.im};
    } else if (!is_empty) {
        product = batch_like(&scratch, &c, g.batches, layout);
    }
    if (!is_empty) {
        g.a = operand_of(&scratch, batch_of(A, g.batches, p->stride_a), p->transpose_a, layout);
        g.b = operand_of(&scratch, batch_of(B, g.batches, p->stride_b), p->transpose_b, layout);
        g.c = operand_of(&scratch, product, KRYLA_PLAIN, layout);
        g.c.stride = MAX(g.c.stride, 1); /* CLBlast refuses 0 even for one matrix */
        if (layout == KRYLA_ROW_MAJOR)
            reverse(&g);
        launch_product(ctx, &g);
    }
    for (size_t i = 0; i < g.batches && !is_direct; i++) {
        vector from = batch_member(&product, i), to = batch_member(&c, i);
        vector_axpby(is_empty ? scalar_of(0) : p->alpha, &from, p->beta, &to);
    }
    arena_release(&scratch);
}

void dense_inner(const vector *X, const vector *Y, const vector *G)
{
    dense_multiply(&(kryla_gemm){.transpose_a = KRYLA_ADJOINT, .alpha.re = 1}, X, Y, G);
}

void dense_update(double alpha, const vector *X, const vector *C, double beta, const vector *Y)
{
    dense_multiply(&(kryla_gemm){.alpha.re = alpha, .beta.re = beta}, X, C, Y);
}

static bool check_batch(const vector *v, const char *name, int64_t count, int64_t stride)
{
    double end = (double)(v->offset + vector_extent(v)) + (double)(count - 1) * (double)stride;
    size_t entries = buffer_size(v->data) / type_size(v->type);
    return count <= 1 || !vector_extent(v) || (stride >= 0 && end <= (double)entries) ||
           fail(v->ctx, KRYLA_BAD_SIZE, "%lld matrices %lld apart do not fit in the memory of %s",
                (long long)count, (long long)stride, name);
}

/* Fails if a member of `c` overlaps a member of `b`, other than itself. Only the members whose
 * extents meet are compared. */
static bool check_batches_apart(const batch *b, const char *name, const batch *c)
{
    size_t start = b->first.offset, reach = start + vector_extent(&b->first);
    for (size_t i = 0; b->first.data == c->first.data && i < (b == c ? 1 : c->count); i++) {
        vector out = batch_member(c, i);
        size_t j = b->stride && out.offset > reach ? (out.offset - reach) / b->stride : b == c;
        for (; j < b->count && start + j * b->stride < out.offset + vector_extent(&out); j++) {
            vector in = batch_member(b, j);
            if (!check_apart(&in, name, &out, "C"))
                return false;
        }
    }
    return true;
}

static bool check_factor(const kryla_scalar *a, const char *name, const batch *c)
{
    return check_scalar(a, name, &c->first) &&
           (!a->device || check_batches_apart(&(batch){*a->device, 1, 0}, name, c));
}

static bool check_dense(const kryla_gemm *p, const vector *A, const vector *B, const vector *C)
{
    context *ctx = C->ctx;
    if ((unsigned)p->transpose_a > KRYLA_ADJOINT || (unsigned)p->transpose_b > KRYLA_ADJOINT)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "transpose_a or transpose_b is not a kryla_transpose");
    if (p->batches < 0 || p->batches > INDEX_LIMIT)
        return fail(ctx, KRYLA_BAD_SIZE, "there cannot be %lld batches", (long long)p->batches);
    bool a_plain = p->transpose_a == KRYLA_PLAIN, b_plain = p->transpose_b == KRYLA_PLAIN;
    size_t m = C->rows, n = C->columns, k = a_plain ? A->columns : A->rows;
    size_t count = (size_t)MAX(p->batches, 1);
    batch a = batch_of(A, count, p->stride_a), b = batch_of(B, count, p->stride_b);
    batch c = batch_of(C, count, p->stride_c);
    c.count = m && n ? count : 0;
    return check_vector(ctx, A, "A", C->type, a_plain ? m : k, a_plain ? k : m) &&
           check_vector(ctx, B, "B", C->type, b_plain ? k : n, b_plain ? n : k) &&
           check_batch(A, "A", p->batches, p->stride_a) &&
           check_batch(B, "B", p->batches, p->stride_b) &&
           check_batch(C, "C", p->batches, p->stride_c) &&
           check_batches_apart(&c, "the next C", &c) && check_batches_apart(&a, "A", &c) &&
           check_batches_apart(&b, "B", &c) && check_factor(&p->alpha, "alpha", &c) &&
           check_factor(&p->beta, "beta", &c);
}

kryla_status kryla_vector_gemm(const kryla_gemm *p, const kryla_vector *A, const kryla_vector *B,
                               kryla_vector *C)
{
    if (!p || !A || !B || !C)
        return REFUSE_NULL(C ? C->ctx : A ? A->ctx : NULL);
    if (check_dense(p, A, B, C))
        dense_multiply(p, A, B, C);
    return leave(C->ctx);
}
