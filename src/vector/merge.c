/* y = op(y, x), entry by entry or through an index set. */
#include "vector/algebra.h"
#include <stdlib.h>

struct kryla_indices {
    arena storage;
    size_t count, range;
    buffer *index;
    bool sorted;      /* the first scatter has looked for repeats */
    grouping repeats; /* empty if there are none */
};

/* `s` has the rows to visit and says how they are paired. */
static void run_merge(step *s, kryla_merge op, const vector *x, const vector *y, buffer *index,
                      grouping g)
{
    step_define(s, "MERGE", op);
    field from = field_in(x), to = op == KRYLA_MERGE_SET ? field_out(y) : field_inout(y);
    /* Only the count of bytes depends on this; a single row would be taken for a scalar. */
    from.vector.rows = MIN(from.vector.rows, g.start ? SIZE_MAX : MAX(s->rows, 2));
    to.vector.rows = MIN(to.vector.rows, MAX(s->rows, 2));
    bool by_target = g.start && s->rows == y->rows;
    step_run(s,
             FIELDS(from, to, field_of(arg_in(by_target ? NULL : index)), field_of(arg_in(g.start)),
                    field_of(arg_in(g.member)), field_of(arg_u32(by_target))));
}

void vector_merge(kryla_merge op, const vector *x, const vector *y)
{
    bool in_place = vectors_coincide(x, y);
    step s = step_over(y, "merge", "vector/merge.cl");
    step_define(&s, in_place ? "IN_PLACE" : "DIRECT", 1);
    run_merge(&s, op, in_place ? NULL : x, y, NULL, (grouping){0});
}

void vector_gather(kryla_merge op, buffer *index, size_t block, const vector *x, const vector *y)
{
    step s = step_over(y, "gather", "vector/merge.cl");
    step_define(&s, "GATHERS", 1);
    step_define(&s, "BLOCK_SIZE", block);
    run_merge(&s, op, x, y, index, (grouping){0});
}

void vector_scatter(kryla_merge op, buffer *index, const grouping *repeats, const vector *x,
                    const vector *y)
{
    step s = step_over(x, "scatter", "vector/merge.cl");
    step_define(&s, repeats ? "SCATTERS_REPEATS" : "SCATTERS", 1);
    s.rows = MIN(x->rows, y->rows);
    s.heavy = repeats != NULL;
    run_merge(&s, op, x, y, index, repeats ? *repeats : (grouping){0});
}

static bool check_merge(kryla_merge op, const vector *y)
{
    if ((unsigned)op > KRYLA_MERGE_MIN)
        return fail(y->ctx, KRYLA_BAD_ARGUMENT, "%d is not a kryla_merge", (int)op);
    return op < KRYLA_MERGE_MAX || !type_is_complex(y->type) ||
           fail(y->ctx, KRYLA_BAD_ARGUMENT, "complex values have no max or min");
}

kryla_status kryla_vector_merge(kryla_merge op, const kryla_vector *x, kryla_vector *y)
{
    if (!x || !y)
        return REFUSE_NULL(x ? x->ctx : y ? y->ctx : NULL);
    if (check_merge(op, y) && check_like(x, "x", y, y->rows) && check_same_or_apart(x, "x", y))
        vector_merge(op, x, y);
    return leave(y->ctx);
}

static void upload_indices(kryla_indices *p, const void *indices, kryla_index_type type, int base)
{
    context *ctx = p->storage.ctx;
    uint32_t *checked = host_alloc(ctx, p->count, sizeof *checked);
    for (size_t i = 0; checked && i < p->count; i++) {
        int64_t index =
            type == KRYLA_INT64 ? ((const int64_t *)indices)[i] : ((const int32_t *)indices)[i];
        if (index < base || index - base >= (int64_t)p->range) {
            fail(ctx, KRYLA_BAD_ARGUMENT, "entry %zu of the indices is %lld, outside %d to %lld",
                 i + (size_t)base, (long long)index, base, (long long)p->range - 1 + base);
            break;
        }
        checked[i] = (uint32_t)(index - base);
    }
    paused_graph paused = graph_pause(ctx);
    p->index = arena_upload(&p->storage, p->count, sizeof *checked, checked);
    graph_resume(ctx, paused);
    free(checked);
}

kryla_status kryla_indices_create(kryla_context *ctx, kryla_index_type type, int64_t count,
                                  const void *indices, int base, int64_t range, kryla_indices **out)
{
    if (!ctx || !out || (count && !indices))
        return REFUSE_NULL(ctx);
    *out = NULL;
    if ((unsigned)type > KRYLA_INT64 || (unsigned)base > 1)
        return refuse(ctx, KRYLA_BAD_ARGUMENT, "indices are 32 or 64 bits and start at 0 or 1");
    if (count < 0 || range < 0 || MAX(count, range) > INDEX_LIMIT)
        return refuse(ctx, MIN(count, range) < 0 ? KRYLA_BAD_SIZE : KRYLA_TOO_LARGE,
                      "there are %lld indices into %lld rows; both must be 0 to %d",
                      (long long)count, (long long)range, INDEX_LIMIT);
    kryla_indices *p = host_alloc(ctx, 1, sizeof *p);
    if (!p)
        return leave(ctx);
    *p = (kryla_indices){
        .storage = arena_on(context_retain(ctx)), .count = (size_t)count, .range = (size_t)range};
    upload_indices(p, indices, type, base);
    if (failed(ctx))
        kryla_indices_destroy(p);
    else
        *out = p;
    return leave(ctx);
}

void kryla_indices_destroy(kryla_indices *p)
{
    if (!p)
        return;
    context *ctx = p->storage.ctx;
    arena_release(&p->storage);
    context_release(ctx);
    free(p);
}

static void find_repeats(kryla_indices *p)
{
    context *ctx = p->storage.ctx;
    paused_graph paused = graph_pause(ctx);
    arena scratch = arena_on(ctx);
    grouping g = group_by(&scratch, p->index, NULL, p->count, p->range);
    if (g.longest > 1 && !failed(ctx))
        p->repeats = (grouping){arena_keep(&p->storage, g.start), arena_keep(&p->storage, g.member),
                                g.longest};
    p->sorted = !failed(ctx);
    arena_release(&scratch);
    graph_resume(ctx, paused);
}

static bool check_indexed(context *ctx, kryla_merge op, const vector *x, size_t x_rows,
                          const vector *y, size_t y_rows)
{
    return check_vector(ctx, y, "y", y->type, y_rows, y->columns) && check_merge(op, y) &&
           check_like(x, "x", y, x_rows) && check_apart(x, "x", y, "y");
}

kryla_status kryla_vector_gather(kryla_merge op, kryla_indices *p, const kryla_vector *x,
                                 kryla_vector *y)
{
    if (!p || !y)
        return REFUSE_NULL(p ? p->storage.ctx : y ? y->ctx : NULL);
    if (check_indexed(p->storage.ctx, op, x, p->range, y, p->count))
        vector_gather(op, p->index, 1, x, y);
    return leave(p->storage.ctx);
}

kryla_status kryla_vector_scatter(kryla_merge op, kryla_indices *p, const kryla_vector *x,
                                  kryla_vector *y)
{
    if (!p || !y)
        return REFUSE_NULL(p ? p->storage.ctx : y ? y->ctx : NULL);
    if (check_indexed(p->storage.ctx, op, x, p->count, y, p->range)) {
        if (!p->sorted && p->count > 1)
            find_repeats(p);
        vector_scatter(op, p->index, p->repeats.longest ? &p->repeats : NULL, x, y);
    }
    return leave(p->storage.ctx);
}

kryla_status kryla_vector_prolong(int block, kryla_indices *p, const kryla_vector *coarse,
                                  kryla_vector *fine)
{
    if (!p || !fine)
        return REFUSE_NULL(p ? p->storage.ctx : fine ? fine->ctx : NULL);
    context *ctx = p->storage.ctx;
    if (block < 1)
        return refuse(ctx, KRYLA_BAD_ARGUMENT, "the block size is %d; it must be positive", block);
    if (check_vector(ctx, fine, "fine", fine->type, p->count * (size_t)block, fine->columns) &&
        check_like(coarse, "coarse", fine, p->range * (size_t)block) &&
        check_apart(coarse, "coarse", fine, "fine"))
        vector_gather(KRYLA_MERGE_ADD, p->index, (size_t)block, coarse, fine);
    return leave(ctx);
}
