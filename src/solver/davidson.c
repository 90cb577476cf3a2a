/* Block Davidson with thick restarts that also keep the Ritz vectors of the step before
 * (Stathopoulos and Saad, ETNA 7, 1998).
 *
 * The basis V is orthonormal in B for a Hermitian pair. For a complex symmetric pair x^T B x may
 * vanish, so V is orthonormal in the plain sense, and only the projection is unconjugated. */
#include "matrix/operator.h"
#include "solver/ritz.h"
#include "vector/algebra.h"
#include "vector/dense.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT_LIMIT = 500, BASIS_LIMIT = 4000, MOST_PASSES = 4, RANDOM_TRIES = 3 };

typedef struct davidson {
    context *ctx;
    const kryla_eigenproblem *problem;
    kryla_type type;
    size_t rows, count;
    arena storage;
    ritz ritz;
    vector V, AV, BV; /* BV is V if there is no B */
    vector residuals; /* a column for each wanted pair */
    vector spare;     /* as many as a restart keeps */
    vector small;     /* room for any matrix of the projected problem */
    double complex *host;
    bool *converged;
    double size_A, size_B; /* lower bounds on the norms */
    bool drifted;          /* AV and BV have been through a restart */
    unsigned seed;
    kryla_eigen_report report;
} davidson;

static vector columns_of(const vector *v, size_t first, size_t count)
{
    return vector_window(v, 0, v->rows, first, count);
}

static vector column_of(const vector *v, size_t index)
{
    return columns_of(v, index, 1);
}

static vector make_columns(davidson *d, size_t rows, size_t count)
{
    buffer *data = vector_make(&d->storage, d->type, rows, count).data;
    return vector_in(d->ctx, data, d->type, rows, count, KRYLA_COLUMN_MAJOR);
}

static vector small_matrix(const davidson *d, size_t rows, size_t columns)
{
    return vector_in(d->ctx, d->small.data, d->type, rows, columns, KRYLA_COLUMN_MAJOR);
}

static double norm_of(const vector *x)
{
    kryla_complex norm = {0, 0};
    vector_reduce_to_host(KRYLA_NORM_2, x, NULL, &norm);
    if (!isfinite(norm.re))
        fail(x->ctx, KRYLA_NOT_FINITE, "an operator or a start vector gave NaN or infinity");
    return norm.re;
}

static void scale(const vector *x, double factor)
{
    vector_combine(TERMS(term_of(scalar_of(factor), x)), x);
}

static void project(davidson *d, const vector *x)
{
    if (!d->problem->projector)
        return;
    vector image = column_of(&d->spare, 0);
    operator_apply(d->problem->projector, x, &image);
    vector_copy(&image, x);
}

/* Gram-Schmidt, until a pass leaves most of x. False if x lies in the span of the basis. */
static bool orthogonalise(davidson *d, const vector *x)
{
    size_t size = d->ritz.size;
    vector V = columns_of(&d->V, 0, size), overlaps = small_matrix(d, size, 1);
    vector dual = d->ritz.is_hermitian ? columns_of(&d->BV, 0, size) : V;
    project(d, x);
    double first = norm_of(x), before = first;
    for (int pass = 0; pass < MOST_PASSES && size && first > 0; pass++) {
        dense_inner(&dual, x, &overlaps);
        dense_update(-1, &V, &overlaps, 1, x);
        double after = norm_of(x);
        if (after <= 64 * type_epsilon(d->type) * first)
            return false;
        if (pass && after > 0.5 * before) {
            project(d, x);
            return true;
        }
        before = after;
    }
    return !size && first > 0;
}

/* The new column of V^T W or V^H W. */
static void project_image(davidson *d, const vector *image, double complex *column)
{
    size_t size = d->ritz.size + 1;
    vector V = columns_of(&d->V, 0, size), result = small_matrix(d, size, 1);
    kryla_transpose transpose = d->ritz.is_hermitian ? KRYLA_ADJOINT : KRYLA_TRANSPOSE;
    dense_multiply(&(kryla_gemm){.transpose_a = transpose, .alpha.re = 1}, &V, image, &result);
    vector_read(&result, KRYLA_C128, column);
}

static vector next_column(const davidson *d)
{
    return column_of(&d->V, d->ritz.size);
}

/* Takes next_column() into the basis, unless it adds nothing. */
static bool extend(davidson *d)
{
    const kryla_eigenproblem *p = d->problem;
    vector x = next_column(d), Ax = column_of(&d->AV, d->ritz.size);
    vector Bx = column_of(&d->BV, d->ritz.size);
    if (d->ritz.size == d->rows || !orthogonalise(d, &x) || failed(d->ctx))
        return false;
    scale(&x, 1 / norm_of(&x));
    operator_apply(p->A, &x, &Ax);
    operator_apply(p->B, &x, &Bx);
    d->report.products++;
    d->size_A = fmax(d->size_A, norm_of(&Ax));
    d->size_B = p->B ? fmax(d->size_B, norm_of(&Bx)) : 1;
    if (p->B && d->ritz.is_hermitian) {
        kryla_complex square = {0, 0};
        vector_reduce_to_host(KRYLA_DOT, &x, &Bx, &square);
        if (!(square.re > 0))
            return fail(d->ctx, KRYLA_BAD_ARGUMENT, "B is not positive definite");
        const vector *all[] = {&x, &Ax, &Bx};
        for (size_t k = 0; k < COUNT(all); k++)
            scale(all[k], 1 / sqrt(square.re));
    }
    project_image(d, &Ax, d->host);
    project_image(d, &Bx, d->host + d->ritz.capacity);
    ritz_grow(&d->ritz, d->host, d->host + d->ritz.capacity);
    return !failed(d->ctx);
}

static bool extend_with(davidson *d, const vector *columns, size_t index, linop *M)
{
    vector from = column_of(columns, index), x = next_column(d);
    if (M)
        operator_apply(M, &from, &x);
    else
        vector_copy(&from, &x);
    return extend(d);
}

static bool extend_at_random(davidson *d)
{
    float *values = host_alloc(d->ctx, d->rows, sizeof *values);
    bool extended = false;
    for (int attempt = 0; attempt < RANDOM_TRIES && values && !extended; attempt++) {
        for (size_t i = 0; i < d->rows; i++)
            values[i] = (float)((double)rand_r(&d->seed) / RAND_MAX - 0.5);
        vector x = next_column(d);
        vector_write(&x, KRYLA_F32, values);
        extended = extend(d);
    }
    free(values);
    return extended;
}

static void start_from(davidson *d, const vector *start)
{
    d->ritz.size = 0;
    d->drifted = false;
    for (size_t c = 0; start && c < start->columns; c++)
        extend_with(d, start, c, NULL);
    while (d->ritz.size < d->count && !failed(d->ctx))
        if (!extend_at_random(d))
            fail(d->ctx, KRYLA_BAD_SIZE, "%zu eigenpairs are wanted of a space with %zu dimensions",
                 d->count, d->ritz.size);
}

/* The wanted Ritz vectors, or their images, for `basis` V, AV or BV. */
static void combine_wanted(davidson *d, const vector *basis, const vector *result)
{
    vector all = small_matrix(d, d->ritz.capacity, d->count);
    vector_write(&all, KRYLA_C128, d->ritz.vectors);
    vector used = columns_of(basis, 0, d->ritz.size);
    vector Y = vector_window(&all, 0, d->ritz.size, 0, d->count);
    dense_update(1, &used, &Y, 0, result);
}

static void find_residuals(davidson *d)
{
    const kryla_eigenproblem *p = d->problem;
    double usual = type_is_double(d->type) ? 1e-8 : 1e-4;
    double tol = p->tol == 0 && p->atol == 0 ? usual : p->tol;
    double rounding = 16 * type_epsilon(d->type) * d->size_A / d->size_B;
    vector images = columns_of(&d->spare, 0, d->count);
    combine_wanted(d, &d->AV, &d->residuals);
    combine_wanted(d, &d->BV, &images);
    d->report.converged_count = 0;
    d->report.residual = 0;
    for (size_t k = 0; k < d->count; k++) {
        double complex value = d->ritz.values[k];
        vector r = column_of(&d->residuals, k), Bx = column_of(&images, k);
        vector_axpby((kryla_scalar){.re = -creal(value), .im = -cimag(value)}, &Bx, scalar_of(1),
                     &r);
        double residual = norm_of(&r);
        d->converged[k] =
            residual <= fmax(fmax(tol * cabs(value), rounding) * norm_of(&Bx), p->atol);
        d->report.converged_count += d->converged[k];
        d->report.residual = fmax(d->report.residual, residual);
    }
}

/* Leaves room for a new vector for each wanted pair. */
static void restart(davidson *d)
{
    size_t old = d->ritz.size, size = MIN(d->spare.columns, old);
    size_t recalled = d->report.iterations ? MIN(d->count, size - d->count) : 0;
    vector Q = small_matrix(d, old, size), shrunk = columns_of(&d->spare, 0, size);
    vector_write(&Q, KRYLA_C128, ritz_shrink(&d->ritz, size - recalled, recalled));
    const vector *bases[] = {&d->V, &d->AV, &d->BV};
    for (size_t k = 0; k < (d->problem->B ? 3 : 2); k++) {
        vector from = columns_of(bases[k], 0, old), to = columns_of(bases[k], 0, size);
        dense_update(1, &from, &Q, 0, &shrunk);
        vector_copy(&shrunk, &to);
    }
    d->drifted = true;
}

/* False if nothing new can be found. */
static bool expand(davidson *d)
{
    linop *M = d->problem->preconditioner;
    size_t open = d->count - (size_t)d->report.converged_count;
    if (d->ritz.size + open > d->ritz.capacity)
        restart(d);
    bool grew = false;
    for (size_t k = 0; k < d->count; k++)
        if (!d->converged[k])
            grew |= (M && extend_with(d, &d->residuals, k, M)) ||
                    extend_with(d, &d->residuals, k, NULL);
    return grew || extend_at_random(d);
}

static bool is_stopped(const davidson *d)
{
    const kryla_eigenproblem *p = d->problem;
    return p->monitor && p->monitor(p->user, d->report.iterations, d->report.residual);
}

static void iterate(davidson *d)
{
    int maxit = d->problem->maxit ? d->problem->maxit : 1000;
    start_from(d, d->problem->start);
    while (!failed(d->ctx)) {
        ritz_solve(&d->ritz);
        find_residuals(d);
        note(d->ctx, 2, "eigensolver step %d: %d of %zu pairs converged, largest residual %.2e",
             d->report.iterations, d->report.converged_count, d->count, d->report.residual);
        bool is_done = (size_t)d->report.converged_count == d->count;
        /* Only fresh products are believed, and a small basis gives small values more digits. */
        if (is_done && (d->drifted || d->ritz.size > d->count)) {
            combine_wanted(d, &d->V, &d->residuals);
            start_from(d, &d->residuals);
            continue;
        }
        if (is_done || d->report.iterations == maxit || is_stopped(d) || !expand(d))
            return;
        d->report.iterations++;
    }
}

static size_t choose_capacity(const davidson *d)
{
    const kryla_eigenproblem *p = d->problem;
    const device_traits *t = &d->ctx->device.traits;
    double column = (double)(d->rows * type_size(d->type));
    double fits =
        fmin(fmin(t->memory / 8, t->largest_buffer) / column, INDEX_LIMIT / (double)d->rows);
    size_t wanted = p->basis ? (size_t)p->basis : MIN(4 * d->count + 40, (size_t)fits);
    size_t least = MAX(3 * d->count, p->start ? p->start->columns : 0);
    return MAX(MIN(wanted, d->rows + d->count), least);
}

static void allocate(davidson *d)
{
    size_t capacity = d->ritz.capacity = choose_capacity(d);
    if (capacity > BASIS_LIMIT)
        fail(d->ctx, KRYLA_TOO_LARGE, "a basis of %zu vectors is past the limit of %d", capacity,
             BASIS_LIMIT);
    ritz_allocate(&d->ritz);
    d->V = make_columns(d, d->rows, capacity);
    d->AV = make_columns(d, d->rows, capacity);
    d->BV = d->problem->B ? make_columns(d, d->rows, capacity) : d->V;
    d->residuals = make_columns(d, d->rows, d->count);
    d->spare = make_columns(d, d->rows, MAX(2 * d->count, (capacity + d->count) / 3));
    d->small = make_columns(d, capacity, capacity);
    d->host = host_alloc(d->ctx, 2 * capacity, sizeof *d->host);
    d->converged = host_alloc(d->ctx, d->count, sizeof *d->converged);
}

static void check_operators(davidson *d)
{
    const kryla_eigenproblem *p = d->problem;
    linop *operators[] = {p->A, p->B, p->preconditioner, p->projector};
    const char *names[] = {"A", "B", "the preconditioner", "the projector"};
    bool is_complex = p->start && type_is_complex(p->start->type);
    for (size_t k = 0; k < COUNT(operators); k++) {
        linop *op = operators[k];
        if (op && op->ctx != d->ctx)
            fail(d->ctx, KRYLA_BAD_ARGUMENT, "%s belongs to another context", names[k]);
        else
            operator_refresh(op);
        if (op && (op->rows != d->rows || op->cols != d->rows))
            fail(d->ctx, KRYLA_BAD_SIZE, "%s is %zu x %zu, but must be %zu x %zu", names[k],
                 op->rows, op->cols, d->rows, d->rows);
        if (op && op->team)
            fail(d->ctx, KRYLA_UNSUPPORTED, "%s has a team, but the eigensolver needs all its rows",
                 names[k]);
        is_complex |= op && type_is_complex(op->type);
    }
    d->type = type_with(is_complex, type_is_double(p->A->type));
    int shared = p->A->properties & (p->B ? p->B->properties : ~0);
    d->ritz.is_hermitian = shared & KRYLA_HERMITIAN;
    if (!(shared & (KRYLA_HERMITIAN | KRYLA_SYMMETRIC)))
        fail(d->ctx, KRYLA_UNSUPPORTED,
             "the eigensolver needs A and B to be both Hermitian or both symmetric");
}

static void check_request(const davidson *d, const vector *vectors)
{
    const kryla_eigenproblem *p = d->problem;
    context *ctx = d->ctx;
    if (ctx->recording)
        fail(ctx, KRYLA_BAD_ARGUMENT, "an eigenproblem cannot be solved while recording a graph");
    if (p->count < 0 || p->maxit < 0 || p->basis < 0 || !(p->tol >= 0) || !(p->atol >= 0))
        fail(ctx, KRYLA_BAD_ARGUMENT, "count, maxit, basis, tol and atol must be 0 or more");
    if ((unsigned)p->which > KRYLA_NEAREST || !isfinite(p->target.re) || !isfinite(p->target.im))
        fail(ctx, KRYLA_BAD_ARGUMENT, "`which` is no kryla_spectrum, or the target is not finite");
    if (d->count > MIN(d->rows, COUNT_LIMIT))
        fail(ctx, d->count > d->rows ? KRYLA_BAD_SIZE : KRYLA_TOO_LARGE,
             "%zu eigenpairs are wanted, but A has %zu rows and the limit is %d", d->count, d->rows,
             COUNT_LIMIT);
    if (p->start)
        check_vector(ctx, p->start, "start", p->start->type, d->rows, p->start->columns);
    if (vectors)
        check_vector(ctx, vectors, "vectors",
                     type_with(type_is_complex(vectors->type) || type_is_complex(d->type),
                               type_is_double(vectors->type)),
                     d->rows, d->count);
}

static void deliver(davidson *d, kryla_complex *values, const vector *vectors)
{
    memcpy(values, d->ritz.values, d->count * sizeof *values);
    if (vectors) {
        combine_wanted(d, &d->V, &d->residuals);
        vector_copy(&d->residuals, vectors);
    }
    context_finish(d->ctx);
    if ((size_t)d->report.converged_count < d->count)
        fail(d->ctx, KRYLA_NOT_CONVERGED,
             "%d of %zu eigenpairs converged in %d iterations; the largest residual is %.2e",
             d->report.converged_count, d->count, d->report.iterations, d->report.residual);
}

kryla_status kryla_eigen_solve(const kryla_eigenproblem *problem, kryla_complex *values,
                               kryla_vector *vectors, kryla_eigen_report *report)
{
    if (!problem || !problem->A || !values)
        return REFUSE_NULL(problem && problem->A ? problem->A->ctx : NULL);
    context *ctx = problem->A->ctx;
    double start = seconds_now();
    davidson d = {.ctx = ctx,
                  .problem = problem,
                  .rows = problem->A->rows,
                  .count = (size_t)MAX(problem->count, 1),
                  .storage = arena_on(ctx),
                  .ritz = {.ctx = ctx, .problem = problem}};
    check_operators(&d);
    check_request(&d, vectors);
    if (!failed(ctx))
        allocate(&d);
    if (!failed(ctx))
        iterate(&d);
    if (!failed(ctx))
        deliver(&d, values, vectors);
    d.report.seconds = seconds_now() - start;
    if (report)
        *report = d.report;
    arena_release(&d.storage);
    ritz_free(&d.ritz);
    free(d.host);
    free(d.converged);
    return leave(ctx);
}
