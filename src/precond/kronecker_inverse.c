/* The Kronecker eigenbasis preconditioner: Y = C1 [(C1^T X C2) / (shift - e1[i] - e2[j])] C2^T.
 * The blocks that are computed form a stack, so that each product is one batched call. */
#include "matrix/operator.h"
#include "precond/eigenbasis.h"
#include "vector/dense.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEFT, RIGHT };

typedef int32_t table_row[2];

/* What depends on whether exchange symmetry is used. */
typedef struct stack {
    arena storage;
    size_t count;
    buffer *sources, *value_starts, *places; /* the tables of cl/precond/kronecker_inverse.cl */
    vector bases[2];                         /* the first of each side, column-major */
    size_t strides[2];
} stack;

typedef struct kronecker_inverse {
    linop base;
    size_t blocks, sizes[2];
    table_row *pairs;
    vector *bases;          /* for each pencil; those that no block uses are empty */
    size_t longest;         /* the distance between the eigenvalues of two pencils */
    double complex *values; /* and the same on the device: */
    vector device_values;
    kryla_complex shift;
    int exchange;
    stack stack;
} kronecker_inverse;

static void run_pass(const kronecker_inverse *M, const char *pass, const char *label,
                     const vector *x, const vector *y, buffer *table, kryla_complex factor)
{
    step s = step_over(y, label, "precond/kronecker_inverse.cl");
    step_define_word(&s, "PASS", pass);
    step_run(&s, FIELDS(field_in(x), field_out(y), field_of(arg_u32(M->sizes[LEFT])),
                        field_of(arg_u32(M->sizes[RIGHT])), field_of(arg_in(table)),
                        field_of(arg_in(M->device_values.data)),
                        field_of(arg_scalar(y->type, factor))));
}

/* Y = op(C1) X or Y = X op(C2), for every block of the stack. */
static void transform(const kronecker_inverse *M, int side, kryla_transpose transpose,
                      const vector *x, const vector *y)
{
    size_t m = M->sizes[LEFT], n = M->sizes[RIGHT];
    vector X = vector_in(x->ctx, x->data, x->type, m, n, KRYLA_ROW_MAJOR);
    vector Y = vector_in(y->ctx, y->data, y->type, m, n, KRYLA_ROW_MAJOR);
    const vector *C = &M->stack.bases[side];
    int64_t block = (int64_t)(m * n), stride = (int64_t)M->stack.strides[side];
    kryla_gemm p = {.transpose_a = side == LEFT ? transpose : KRYLA_PLAIN,
                    .transpose_b = side == LEFT ? KRYLA_PLAIN : transpose,
                    .alpha.re = 1,
                    .batches = (int64_t)M->stack.count,
                    .stride_a = side == LEFT ? stride : block,
                    .stride_b = side == LEFT ? block : stride,
                    .stride_c = block};
    dense_multiply(&p, side == LEFT ? C : &X, side == LEFT ? &X : C, &Y);
}

static void apply(linop *base, const vector *x, const vector *y)
{
    const kronecker_inverse *M = (kronecker_inverse *)base;
    const stack *s = &M->stack;
    arena scratch = arena_on(base->ctx);
    size_t rows = s->count * M->sizes[LEFT] * M->sizes[RIGHT];
    vector half = vector_like(&scratch, x, rows), whole = vector_like(&scratch, x, rows);
    if (s->count < M->blocks)
        run_pass(M, "GATHER_BLOCKS", "gather blocks", x, &whole, s->sources, M->shift);
    transform(M, LEFT, KRYLA_TRANSPOSE, s->count < M->blocks ? &whole : x, &half);
    transform(M, RIGHT, KRYLA_PLAIN, &half, &whole);
    run_pass(M, "DIVIDE", "divide by eigenvalues", NULL, &whole, s->value_starts, M->shift);
    transform(M, LEFT, KRYLA_PLAIN, &whole, &half);
    transform(M, RIGHT, KRYLA_TRANSPOSE, &half, &whole);
    run_pass(M, "MIRROR", "place blocks", &whole, y, s->places, (kryla_complex){M->exchange, 0});
    arena_release(&scratch);
}

static void destroy(linop *base)
{
    kronecker_inverse *M = (kronecker_inverse *)base;
    arena_release(&M->stack.storage);
    free(M->pairs);
    free(M->bases);
    free(M->values);
}

static const operator_class inverse_class = {.kind = "Kronecker inverse",
                                             .size = sizeof(kronecker_inverse),
                                             .apply = apply,
                                             .destroy = destroy};

static size_t mirror_of(const kronecker_inverse *M, size_t a)
{
    size_t found = 0, matches = 0;
    for (size_t b = 0; b < M->blocks; b++)
        if (M->pairs[b][LEFT] == M->pairs[a][RIGHT] && M->pairs[b][RIGHT] == M->pairs[a][LEFT]) {
            found = b;
            matches++;
        }
    if (matches != 1)
        fail(M->base.ctx, KRYLA_BAD_ARGUMENT,
             "exchange symmetry needs one block with the pair (%d, %d), but there are %zu",
             M->pairs[a][RIGHT], M->pairs[a][LEFT], matches);
    return found;
}

/* Lines up the bases of one side, without copies if all are the same or the left side has them. */
static void stack_bases(const kronecker_inverse *M, stack *s, table_row *sources, int side)
{
    const int32_t *first = M->pairs[sources[0][0]];
    bool all_same = true, as_left = side == RIGHT;
    for (size_t k = 0; k < s->count; k++) {
        const int32_t *pair = M->pairs[sources[k][0]];
        all_same &= pair[side] == first[side];
        as_left &= pair[RIGHT] == pair[LEFT];
    }
    size_t entries = M->sizes[side] * M->sizes[side], bytes = entries * type_size(M->base.type);
    s->bases[side] = as_left ? s->bases[LEFT] : M->bases[first[side]];
    s->strides[side] = all_same ? 0 : entries;
    if (all_same || as_left)
        return;
    s->bases[side].data = vector_make(&s->storage, M->base.type, entries, s->count).data;
    for (size_t k = 0; k < s->count; k++)
        buffer_copy(M->bases[M->pairs[sources[k][0]][side]].data, 0, s->bases[side].data, k * bytes,
                    bytes);
}

static stack make_stack(const kronecker_inverse *M, bool mirrors)
{
    context *ctx = M->base.ctx;
    stack s = {.storage = arena_on(ctx)};
    table_row *sources = host_alloc(ctx, 3 * M->blocks, sizeof *sources);
    if (!sources)
        return s;
    table_row *starts = sources + M->blocks, *places = starts + M->blocks;
    memset(places, -1, M->blocks * sizeof *places);
    for (size_t a = 0; a < M->blocks && !failed(ctx); a++) {
        size_t mirror = mirrors ? mirror_of(M, a) : a;
        if (mirrors && M->pairs[a][LEFT] > M->pairs[a][RIGHT])
            continue;
        sources[s.count][0] = (int32_t)a;
        for (int side = LEFT; side <= RIGHT; side++)
            starts[s.count][side] = M->pairs[a][side] * (int32_t)M->longest;
        places[mirror][1] = mirrors ? (int32_t)s.count : -1;
        places[a][0] = (int32_t)s.count++;
    }
    s.sources = arena_upload(&s.storage, s.count, sizeof *sources, sources);
    s.value_starts = arena_upload(&s.storage, s.count, sizeof *starts, starts);
    s.places = arena_upload(&s.storage, M->blocks, sizeof *places, places);
    for (int side = LEFT; side <= RIGHT && !failed(ctx); side++)
        stack_bases(M, &s, sources, side);
    free(sources);
    return s;
}

/* Eigenvalues rise in their real parts, so few pairs can come near the shift. */
static void check_divisors(const kronecker_inverse *M, size_t block, double complex shift)
{
    const double complex *left = M->values + (size_t)M->pairs[block][LEFT] * M->longest;
    const double complex *right = M->values + (size_t)M->pairs[block][RIGHT] * M->longest;
    size_t end = M->sizes[RIGHT];
    for (size_t i = 0; i < M->sizes[LEFT]; i++) {
        double near = 4 * type_epsilon(M->base.type) * (cabs(shift) + cabs(left[i]));
        while (end && creal(left[i] + right[end - 1] - shift) > near)
            end--;
        for (size_t j = end; j-- > 0 && creal(left[i] + right[j] - shift) >= -near;)
            if (cabs(left[i] + right[j] - shift) <= near)
                fail(M->base.ctx, KRYLA_ZERO_PIVOT,
                     "the shift is the sum of eigenvalues %zu and %zu in block %zu; move it", i, j,
                     block);
    }
}

static void set_shift(kronecker_inverse *M, kryla_complex shift, int exchange)
{
    context *ctx = M->base.ctx;
    if (!isfinite(shift.re) || !isfinite(shift.im))
        fail(ctx, KRYLA_NOT_FINITE, "the shift is not finite");
    if (shift.im != 0 && !type_is_complex(M->base.type))
        fail(ctx, KRYLA_BAD_ARGUMENT, "the shift is complex, but the operator is real");
    if (exchange < -1 || exchange > 1)
        fail(ctx, KRYLA_BAD_ARGUMENT, "exchange must be -1, 0 or 1, not %d", exchange);
    for (size_t a = 0; a < M->blocks && !failed(ctx); a++)
        check_divisors(M, a, complex_of(shift));
    if (!failed(ctx) && (!M->stack.count || !exchange != !M->exchange)) {
        stack made = make_stack(M, exchange != 0);
        arena_retire(failed(ctx) ? &made.storage : &M->stack.storage);
        M->stack = failed(ctx) ? M->stack : made;
    }
    if (failed(ctx))
        return;
    M->shift = shift;
    M->exchange = exchange;
    M->base.version++;
}

static void take_pencil(kronecker_inverse *M, const kryla_eigenbases *bases, size_t block, int side)
{
    linop *base = &M->base;
    int index = M->pairs[block][side];
    if (index < 0 || (size_t)index >= bases->count) {
        fail(base->ctx, KRYLA_BAD_ARGUMENT, "block %zu names pencil %d, but there are 0 to %zu",
             block, index, bases->count - 1);
        return;
    }
    const eigenbasis *basis = &bases->items[index];
    size_t n = basis->size;
    if (block && n != M->sizes[side])
        fail(base->ctx, KRYLA_BAD_SIZE, "the %s pencil of block %zu has %zu rows, but others %zu",
             side == LEFT ? "left" : "right", block, n, M->sizes[side]);
    if (!basis->is_real && !type_is_complex(base->type))
        fail(base->ctx, KRYLA_BAD_ARGUMENT, "pencil %d is complex, but the operator is real",
             index);
    M->sizes[side] = n;
    if (M->bases[index].data)
        return;
    buffer *data = vector_make(&base->storage, base->type, n, n).data;
    M->bases[index] = vector_in(base->ctx, data, base->type, n, n, KRYLA_COLUMN_MAJOR);
    vector_write(&M->bases[index], KRYLA_C128, basis->vectors);
    memcpy(M->values + (size_t)index * M->longest, basis->values, n * sizeof *M->values);
}

static void fill(kronecker_inverse *M, const kryla_kronecker_inverse *given)
{
    linop *base = &M->base;
    context *ctx = base->ctx;
    size_t pencils = given->bases->count;
    for (size_t k = 0; k < pencils; k++)
        M->longest = MAX(M->longest, given->bases->items[k].size);
    M->stack.storage = arena_on(ctx);
    M->blocks = (size_t)given->block_count;
    M->pairs = host_alloc(ctx, M->blocks, sizeof *M->pairs);
    M->bases = host_alloc(ctx, pencils, sizeof *M->bases);
    M->values = host_alloc(ctx, pencils * M->longest, sizeof *M->values);
    for (size_t a = 0; a < M->blocks && !failed(ctx); a++) {
        M->pairs[a][LEFT] = given->pairs[a].left;
        M->pairs[a][RIGHT] = given->pairs[a].right;
        take_pencil(M, given->bases, a, LEFT);
        take_pencil(M, given->bases, a, RIGHT);
    }
    base->rows = base->cols = M->blocks * M->sizes[LEFT] * M->sizes[RIGHT];
    if (base->rows > INDEX_LIMIT)
        fail(ctx, KRYLA_TOO_LARGE, "%zu unknowns are past the limit of %d", base->rows,
             INDEX_LIMIT);
    base->properties = KRYLA_SYMMETRIC | (type_is_complex(base->type) ? 0 : KRYLA_HERMITIAN);
    M->device_values = vector_make(&base->storage, base->type, pencils * M->longest, 1);
    vector_write(&M->device_values, KRYLA_C128, M->values);
    set_shift(M, given->shift, given->exchange);
}

kryla_status kryla_kronecker_inverse_create(kryla_context *ctx,
                                            const kryla_kronecker_inverse *given,
                                            kryla_operator **out)
{
    if (!ctx || !given || !out || !given->bases || !given->pairs)
        return REFUSE_NULL(ctx);
    if (given->block_count < 1)
        fail(ctx, KRYLA_BAD_SIZE, "the preconditioner cannot have %d blocks", given->block_count);
    check_type(ctx, given->type);
    linop *M = failed(ctx) ? NULL : operator_create(ctx, &inverse_class, given->type, 0, 0);
    if (M)
        fill((kronecker_inverse *)M, given);
    return operator_publish(ctx, M, out);
}

/* A recording holds the shift by value. Moving the eigenvalues that it reads makes it stale. */
static void outdate_recordings(kronecker_inverse *M)
{
    arena *storage = &M->base.storage;
    buffer *old = M->device_values.data, *moved = arena_buffer(storage, buffer_size(old), 1);
    paused_graph paused = graph_pause(storage->ctx);
    buffer_copy(old, 0, moved, 0, buffer_size(old));
    graph_resume(storage->ctx, paused);
    if (failed(storage->ctx)) {
        arena_drop(storage, moved);
        return;
    }
    M->device_values.data = moved;
    old->retired = true;
    arena_drop(storage, old);
}

kryla_status kryla_kronecker_inverse_set_shift(kryla_operator *M, kryla_complex shift, int exchange)
{
    if (!M)
        return REFUSE_NULL(NULL);
    if (M->class != &inverse_class)
        return refuse(M->ctx, KRYLA_BAD_ARGUMENT, "a %s operator has no shift", M->class->kind);
    outdate_recordings((kronecker_inverse *)M);
    if (!failed(M->ctx))
        set_shift((kronecker_inverse *)M, shift, exchange);
    return leave(M->ctx);
}
