/* Sums of Kronecker products of band matrices. */
#include "matrix/band.h"
#include "matrix/weighted.h"
#include <stdlib.h>
#include <string.h>

enum { STRIP = 8, LEFT = 0, RIGHT = 1 };

typedef struct sorted_term {
    uint32_t row, column, factor[2];
    uint32_t index; /* in the caller's order */
    int parity[2];  /* band_parity() of the product, without and with conjugation */
} sorted_term;

typedef struct side {
    size_t size, reach;
    buffer *factors;
} side;

typedef struct kronecker {
    weighted_sum sum;
    size_t blocks, count;
    sorted_term *terms;
    side sides[2];
    buffer *row_start, *device_terms;
} kronecker;

static void apply(linop *base, const vector *x, const vector *y)
{
    const kronecker *A = (kronecker *)base;
    const side *left = &A->sides[LEFT], *right = &A->sides[RIGHT];
    program *p = program_get(base->ctx, "matrix/kronecker.cl",
                             "-DSCALAR=%s -DSTRIP=%d -DNSPLINE_LEFT=%zu -DORDER_LEFT=%zu "
                             "-DNSPLINE_RIGHT=%zu -DORDER_RIGHT=%zu",
                             type_name(base->type), STRIP, left->size, left->reach, right->size,
                             right->reach);
    size_t bytes = base->rows * type_size(base->type);
    launch(p, "kronecker",
           grid_over(base->ctx, A->blocks * divide_up(left->size, STRIP) * right->size),
           ARGS(arg_u32(A->blocks), arg_in(A->row_start), arg_in(A->device_terms),
                arg_in(A->sum.coefficients.data), arg_in(left->factors), arg_in(right->factors),
                arg_buffer(x->data, ACCESS_READ, bytes), arg_buffer(y->data, ACCESS_WRITE, bytes)));
}

static void destroy(linop *base)
{
    free(((kronecker *)base)->terms);
}

const operator_class kronecker_class = {
    .kind = "Kronecker sum", .size = sizeof(kronecker), .apply = apply, .destroy = destroy};

static int compare_places(const void *first, const void *second)
{
    const sorted_term *a = first, *b = second;
    const uint32_t p[] = {a->row, a->column, a->factor[LEFT], a->factor[RIGHT]};
    const uint32_t q[] = {b->row, b->column, b->factor[LEFT], b->factor[RIGHT]};
    for (size_t k = 0; k < COUNT(p); k++)
        if (p[k] != q[k])
            return p[k] < q[k] ? -1 : 1;
    return 0;
}

static int compare_terms(const void *first, const void *second)
{
    const sorted_term *a = first, *b = second;
    int order = compare_places(a, b);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* The sum of the coefficients of all terms with the place and the factors of `like`. */
static double complex total_coefficient(const kronecker *A, const sorted_term *like,
                                        const kryla_complex *coefficients)
{
    const sorted_term *term = bsearch(like, A->terms, A->count, sizeof *like, compare_places);
    double complex total = 0;
    while (term && term > A->terms && !compare_places(term - 1, like))
        term--;
    for (; term && term < A->terms + A->count && !compare_places(term, like); term++)
        total += complex_of(coefficients[term->index]);
    return total;
}

static double symmetry_tolerance(kryla_type type)
{
    return 64 * type_epsilon(type);
}

int kronecker_properties(const linop *base, const kryla_complex *coefficients)
{
    const kronecker *A = (const kronecker *)base;
    int properties = KRYLA_SYMMETRIC | KRYLA_HERMITIAN;
    for (const sorted_term *term = A->terms; term < A->terms + A->count; term++) {
        if (term > A->terms && !compare_places(term - 1, term))
            continue;
        sorted_term image = *term;
        image.row = term->column;
        image.column = term->row;
        double complex own = total_coefficient(A, term, coefficients);
        double complex mirror = total_coefficient(A, &image, coefficients);
        double bound = symmetry_tolerance(base->type) * cabs(own);
        if (cabs(own - term->parity[false] * mirror) > bound)
            properties &= ~KRYLA_SYMMETRIC;
        if (cabs(own - term->parity[true] * conj(mirror)) > bound)
            properties &= ~KRYLA_HERMITIAN;
    }
    return properties;
}

typedef struct loaded_factor {
    band band;
    int parity[2];
    uint32_t slot[2]; /* from 1, among the factors of each side; 0 if unused there */
} loaded_factor;

static void load_factors(context *ctx, const kryla_kronecker_sum *sum, loaded_factor *factors)
{
    for (int f = 0; f < sum->factor_count && !failed(ctx); f++) {
        band *b = &factors[f].band;
        *b = band_load(&sum->factors[f], "factor", f, &ctx->error);
        if (!type_is_complex(sum->type) && !band_is_real(b))
            fail(ctx, KRYLA_BAD_ARGUMENT, "factor %d is complex, but the operator is real", f);
        for (int conjugated = 0; conjugated < 2; conjugated++)
            factors[f].parity[conjugated] =
                band_parity(b, conjugated, symmetry_tolerance(sum->type));
    }
}

static void take_terms(kronecker *A, const kryla_kronecker_sum *sum, const loaded_factor *factors)
{
    context *ctx = A->sum.base.ctx;
    for (uint32_t t = 0; t < A->count && !failed(ctx); t++) {
        const kryla_kronecker_term *term = &sum->terms[t];
        if (MIN(term->left, term->right) < 0 || MAX(term->left, term->right) >= sum->factor_count) {
            fail(ctx, KRYLA_BAD_ARGUMENT, "term %u names factors %d and %d, but there are 0 to %d",
                 t, term->left, term->right, sum->factor_count - 1);
            return;
        }
        if (MIN(term->row, term->col) < 0 || (size_t)MAX(term->row, term->col) >= A->blocks)
            fail(ctx, KRYLA_BAD_ARGUMENT, "term %u is in block (%d, %d), but there are 0 to %zu", t,
                 term->row, term->col, A->blocks - 1);
        const int *left = factors[term->left].parity, *right = factors[term->right].parity;
        A->terms[t] = (sorted_term){(uint32_t)term->row,
                                    (uint32_t)term->col,
                                    {(uint32_t)term->left, (uint32_t)term->right},
                                    t,
                                    {left[0] * right[0], left[1] * right[1]}};
    }
    qsort(A->terms, A->count, sizeof *A->terms, compare_terms);
}

/* Numbers the factors that one side uses, and returns how many there are. */
static size_t measure_side(kronecker *A, int which, loaded_factor *factors)
{
    side *s = &A->sides[which];
    uint32_t used = 0;
    for (const sorted_term *term = A->terms; term < A->terms + A->count; term++) {
        loaded_factor *f = &factors[term->factor[which]];
        if (used && f->band.size != s->size)
            fail(A->sum.base.ctx, KRYLA_BAD_SIZE,
                 "the %s factor of term %u has %zu rows, but others have %zu",
                 which == LEFT ? "left" : "right", term->index, f->band.size, s->size);
        s->size = f->band.size;
        s->reach = MAX(s->reach, f->band.reach);
        f->slot[which] = f->slot[which] ? f->slot[which] : ++used;
    }
    return used;
}

static void upload_side(kronecker *A, int which, loaded_factor *factors, size_t factor_count)
{
    linop *base = &A->sum.base;
    side *s = &A->sides[which];
    size_t used = measure_side(A, which, factors), width = 2 * s->reach + 1;
    double complex *values = host_alloc(base->ctx, used * s->size * width, sizeof *values);
    for (const loaded_factor *f = factors; f < factors + factor_count && !failed(base->ctx); f++) {
        for (size_t i = 0; f->slot[which] && i < s->size; i++) {
            double complex *to = values + (f->slot[which] - 1) * s->size * width;
            for (size_t u = 0; u < width; u++)
                to[which == LEFT ? i * width + u : u * s->size + i] =
                    band_at(&f->band, i, i + u - s->reach);
        }
    }
    vector stored = vector_make(&base->storage, base->type, s->size * width, used);
    vector_write(&stored, KRYLA_C128, values);
    s->factors = stored.data;
    free(values);
}

static void upload_terms(kronecker *A, const kryla_kronecker_sum *sum, const loaded_factor *factors)
{
    linop *base = &A->sum.base;
    uint32_t *start = host_alloc(base->ctx, A->blocks + 1, sizeof *start);
    uint32_t(*terms)[4] = host_alloc(base->ctx, A->count, sizeof *terms);
    kryla_complex *coefficients = host_alloc(base->ctx, A->count, sizeof *coefficients);
    if (!failed(base->ctx)) {
        for (size_t t = 0; t < A->count; t++) {
            const sorted_term *term = &A->terms[t];
            const uint32_t row[] = {term->index, factors[term->factor[LEFT]].slot[LEFT] - 1,
                                    factors[term->factor[RIGHT]].slot[RIGHT] - 1, term->column};
            memcpy(terms[t], row, sizeof row);
            start[term->row + 1]++;
            coefficients[t] = sum->terms[t].coefficient;
        }
        for (size_t a = 0; a < A->blocks; a++)
            start[a + 1] += start[a];
        A->row_start = arena_upload(&base->storage, A->blocks + 1, sizeof *start, start);
        A->device_terms = arena_upload(&base->storage, A->count, sizeof *terms, terms);
        A->sum.coefficients = vector_make(&base->storage, base->type, A->count, 1);
        weighted_sum_set(&A->sum, coefficients);
    }
    free(start);
    free(terms);
    free(coefficients);
}

static void fill(kronecker *A, const kryla_kronecker_sum *sum, loaded_factor *factors)
{
    linop *base = &A->sum.base;
    context *ctx = base->ctx;
    load_factors(ctx, sum, factors);
    take_terms(A, sum, factors);
    for (int which = LEFT; which <= RIGHT && !failed(ctx); which++)
        upload_side(A, which, factors, (size_t)sum->factor_count);
    base->rows = base->cols = A->blocks * A->sides[LEFT].size * A->sides[RIGHT].size;
    if (base->rows > INDEX_LIMIT)
        fail(ctx, KRYLA_TOO_LARGE, "%zu unknowns are past the limit of %d", base->rows,
             INDEX_LIMIT);
    if (!failed(ctx))
        upload_terms(A, sum, factors);
}

kryla_status kryla_kronecker_create(kryla_context *ctx, const kryla_kronecker_sum *sum,
                                    kryla_operator **out)
{
    if (!ctx || !sum || !out || !sum->factors || !sum->terms)
        return REFUSE_NULL(ctx);
    *out = NULL;
    if (sum->factor_count < 1 || sum->term_count < 1 || sum->block_count < 0)
        return refuse(ctx, KRYLA_BAD_SIZE,
                      "a Kronecker sum cannot have %d factors, %d terms and %d blocks",
                      sum->factor_count, sum->term_count, sum->block_count);
    if (!check_type(ctx, sum->type))
        return leave(ctx);
    loaded_factor *factors = host_alloc(ctx, (size_t)sum->factor_count, sizeof *factors);
    kronecker *A = operator_create(ctx, &kronecker_class, sum->type, 0, 0);
    if (A) {
        A->blocks = (size_t)MAX(sum->block_count, 1);
        A->count = (size_t)sum->term_count;
        A->terms = host_alloc(ctx, A->count, sizeof *A->terms);
    }
    if (factors && A && A->terms)
        fill(A, sum, factors);
    for (int f = 0; factors && f < sum->factor_count; f++)
        free(factors[f].band.values);
    free(factors);
    return operator_publish(ctx, (linop *)A, out);
}
