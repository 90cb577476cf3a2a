/* One process's rows of a matrix: a square of its own, and rows that reach into the others. */
#include "matrix/operator.h"
#include "vector/algebra.h"
#include <stdlib.h>

typedef struct halo_operator {
    linop base;
    linop *interior, *boundary;
    kryla_host_call exchange; /* without its vectors */
    size_t sent_count, boundary_count;
    buffer *sent_rows, *boundary_rows;
    buffer *marks; /* of the boundary rows; see STEP_PART in cl/vector/step.cl */
} halo_operator;

/* Puts the boundary's products into `products`, or adds them to it. */
static void exchange(const halo_operator *A, const vector *sent, const vector *products, bool adds)
{
    arena scratch = arena_on(A->base.ctx);
    vector ghosts = vector_like(&scratch, sent, A->boundary ? A->boundary->cols : 0);
    kryla_host_call c = A->exchange;
    c.in = sent;
    c.out = &ghosts;
    team_call_host(A->base.ctx, &c);
    if (A->boundary)
        operator_fused(A->boundary, &ghosts, products,
                       &(kryla_fused){.steps = adds ? KRYLA_FUSED_ADD : 0, .beta.re = adds});
    arena_release(&scratch);
}

/* The exchange depends on the packing alone, so it runs beside the interior product. */
static void apply(linop *base, const vector *x, const vector *y)
{
    const halo_operator *A = (halo_operator *)base;
    arena scratch = arena_on(base->ctx);
    vector sent = vector_like(&scratch, x, A->sent_count);
    vector products = vector_like(&scratch, x, A->boundary_count);
    vector_gather(KRYLA_MERGE_SET, A->sent_rows, 1, x, &sent);
    operator_apply(A->interior, x, y);
    exchange(A, &sent, &products, false);
    vector_scatter(KRYLA_MERGE_ADD, A->boundary_rows, NULL, &products, y);
    arena_release(&scratch);
}

/* On a CPU, testing each row would stop the loop from being vectorised. */
static bool steps_in_parts(const linop *base, size_t columns)
{
    const halo_operator *A = (const halo_operator *)base;
    return columns == 1 && A->interior->class->fuse && base->rows && !base->ctx->device.traits.cpu;
}

static bool forms_cheaply(const linop *base, size_t columns)
{
    return steps_in_parts(base, columns) &&
           operator_forms_cheaply(((const halo_operator *)base)->interior, columns);
}

static void run_on_list(step s, const char *label, step_product product, size_t rows,
                        const field *fields, size_t count)
{
    s.label = label;
    s.rows = rows;
    s.heavy = true;
    s.backward = false;
    step_run_product(&s, &product, fields, count);
}

/* The whole step on the interior rows hides the exchange, and a short pass ends the others. */
static bool run_step(linop *base, const step *s, const step_product *whole, const field *fields,
                     size_t count)
{
    const halo_operator *A = (halo_operator *)base;
    const vector *x = whole->input;
    if (!steps_in_parts(base, x->columns))
        return false;
    arena scratch = arena_on(base->ctx);
    vector sent = vector_like(&scratch, x, A->sent_count);
    vector products = vector_like(&scratch, x, A->boundary_count);
    buffer *totals = arena_buffer(&scratch, s->sums, type_size(s->type));
    step_product product = *whole;
    product.part = (step_part){PART_PACKS, A->sent_rows, sent.data, NULL};
    if (whole->forms)
        run_on_list(*s, "gather", product, A->sent_count, fields, count);
    else
        vector_gather(KRYLA_MERGE_SET, A->sent_rows, 1, x, &sent);

    step interior = *s;
    interior.team = NULL;
    product.part = (step_part){PART_UNLISTED, A->marks, products.data, totals};
    A->interior->class->fuse(A->interior, &product, &scratch);
    step_run_product(&interior, &product, fields, count);

    exchange(A, &sent, &products, true);
    product = *whole;
    product.part = (step_part){PART_LISTED, A->boundary_rows, products.data, totals};
    run_on_list(*s, "boundary rows", product, A->boundary_count, fields, count);
    arena_release(&scratch);
    return true;
}

static void refresh(linop *base)
{
    const halo_operator *A = (halo_operator *)base;
    operator_refresh(A->interior);
    operator_refresh(A->boundary);
    base->version = A->interior->version + (A->boundary ? A->boundary->version : 0);
}

static void destroy(linop *base)
{
    halo_operator *A = (halo_operator *)base;
    operator_release(A->interior);
    operator_release(A->boundary);
}

static const operator_class halo_class = {.kind = "halo",
                                          .size = sizeof(halo_operator),
                                          .apply = apply,
                                          .run_step = run_step,
                                          .forms_cheaply = forms_cheaply,
                                          .refresh = refresh,
                                          .destroy = destroy,
                                          .takes_any_type = true,
                                          .joins_teams = true};

static bool check_rows(const linop *interior, const int32_t *rows, int64_t count, const char *name,
                       bool ascends)
{
    context *ctx = interior->ctx;
    if (count < 0 || count > INDEX_LIMIT)
        return fail(ctx, KRYLA_BAD_SIZE, "%s cannot have %lld entries", name, (long long)count);
    if (count && !rows)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "the array %s is NULL", name);
    for (int64_t k = 0; k < count; k++) {
        if (rows[k] < 0 || (size_t)rows[k] >= interior->rows)
            return fail(ctx, KRYLA_BAD_ARGUMENT, "%s[%lld] is %d, but there are %zu rows", name,
                        (long long)k, rows[k], interior->rows);
        if (ascends && k && rows[k] <= rows[k - 1])
            return fail(ctx, KRYLA_BAD_ARGUMENT, "%s must ascend, but entry %lld is %d after %d",
                        name, (long long)k, rows[k], rows[k - 1]);
    }
    return true;
}

static bool check_halo(const linop *interior, const kryla_halo *h)
{
    context *ctx = interior->ctx;
    const linop *B = h->boundary;
    if (interior->rows != interior->cols)
        return fail(ctx, KRYLA_BAD_SIZE, "the interior must be square, not %zu x %zu",
                    interior->rows, interior->cols);
    if (B && (B->ctx != ctx || B->type != interior->type))
        return fail(ctx, KRYLA_BAD_ARGUMENT,
                    "the boundary must have the context and the type of the interior");
    if (!kryla_type_size(h->type) || (type_is_complex(interior->type) && !type_is_complex(h->type)))
        return fail(ctx, KRYLA_BAD_ARGUMENT, "the halo's type cannot hold %s values",
                    type_name(interior->type));
    return check_rows(interior, h->sent_rows, h->sent_count, "sent_rows", false) &&
           check_rows(interior, h->boundary_rows, B ? (int64_t)B->rows : 0, "boundary_rows", true);
}

static void upload_rows(halo_operator *A, const kryla_halo *h)
{
    arena *storage = &A->base.storage;
    size_t words = divide_up(A->base.rows, 32);
    uint32_t(*marks)[2] = host_alloc(A->base.ctx, words, sizeof *marks);
    for (size_t k = A->boundary_count; marks && k-- > 0;) {
        uint32_t row = (uint32_t)h->boundary_rows[k];
        marks[row / 32][0] |= 1U << row % 32;
        marks[row / 32][1] = (uint32_t)k;
    }
    A->marks = arena_upload(storage, words, sizeof *marks, marks);
    A->sent_rows = arena_upload(storage, A->sent_count, sizeof(int32_t), h->sent_rows);
    A->boundary_rows = arena_upload(storage, A->boundary_count, sizeof(int32_t), h->boundary_rows);
    free(marks);
}

kryla_status kryla_operator_from_halo(kryla_matrix *interior, const kryla_halo *h,
                                      kryla_operator **out)
{
    if (!interior || !h || !h->exchange || !out)
        return REFUSE_NULL(interior ? interior->ctx : NULL);
    context *ctx = interior->ctx;
    halo_operator *A = NULL;
    if (check_halo(interior, h))
        A = operator_create(ctx, &halo_class, interior->type, interior->rows, interior->cols);
    if (A) {
        A->base.host_type = interior->host_type;
        A->base.options.precision = interior->options.precision;
        operator_declare(&A->base, h->properties);
        A->interior = operator_retain(interior);
        A->boundary = operator_retain(h->boundary);
        A->exchange = (kryla_host_call){h->exchange, h->user, NULL, NULL, h->type, "halo exchange"};
        A->sent_count = (size_t)h->sent_count;
        A->boundary_count = h->boundary ? h->boundary->rows : 0;
        upload_rows(A, h);
    }
    return operator_publish(ctx, (linop *)A, out);
}
