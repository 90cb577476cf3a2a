#include "host.h"
#include <math.h>
#include <string.h>

bool is_complex(kryla_type type)
{
    return type == KRYLA_C128 || type == KRYLA_C64;
}

bool is_single(kryla_type type)
{
    return type == KRYLA_F32 || type == KRYLA_C64;
}

kryla_type as_complex(kryla_type type)
{
    return is_single(type) ? KRYLA_C64 : KRYLA_C128;
}

static int64_t parts_of(kryla_type type)
{
    return is_complex(type) ? 2 : 1;
}

kryla_dense host_zeros(kryla_type type, int64_t rows, int64_t columns)
{
    void *values = allocate((size_t)(rows * columns * parts_of(type)), sizeof(double));
    return (kryla_dense){rows, columns, values, is_complex(type) ? KRYLA_C128 : KRYLA_F64};
}

kryla_dense host_ones(int64_t rows)
{
    kryla_dense array = host_zeros(KRYLA_F64, rows, 1);
    for (int64_t i = 0; i < rows; i++)
        ((double *)array.values)[i] = 1;
    return array;
}

kryla_dense host_random(kryla_type type, int64_t rows, int64_t columns)
{
    kryla_dense array = host_zeros(type, rows, columns);
    uint64_t state = 1;
    for (int64_t i = 0; i < rows * columns * parts_of(type); i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        ((double *)array.values)[i] = (double)(state >> 40 | 1) * 0x1p-23 - 1;
    }
    return array;
}

kryla_status host_to_device(kryla_context *ctx, const kryla_dense *array, kryla_type type,
                            kryla_vector **vector)
{
    kryla_shape shape = {.rows = array->rows, .cols = array->cols, .type = type};
    kryla_status status = kryla_vector_create_block(ctx, &shape, NULL, vector);
    return status ? status : kryla_vector_write(*vector, array->type, array->values);
}

kryla_status host_from_device(const kryla_vector *vector, kryla_dense *array)
{
    kryla_shape shape = {0};
    kryla_status status = kryla_vector_shape(vector, &shape);
    *array = host_zeros(shape.type, shape.rows, shape.cols);
    return status ? status : kryla_vector_read(vector, array->type, array->values);
}

double host_norm(const kryla_dense *array, int64_t column)
{
    int64_t count = array->rows * parts_of(array->type);
    const double *parts = (const double *)array->values + column * count;
    double largest = 0, sum = 0;
    for (int64_t i = 0; i < count; i++)
        if (fabs(parts[i]) > largest || isnan(parts[i]))
            largest = fabs(parts[i]);
    if (largest == 0 || !isfinite(largest))
        return largest;
    for (int64_t i = 0; i < count; i++)
        sum += (parts[i] / largest) * (parts[i] / largest);
    return largest * sqrt(sum);
}

static int compare_values(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double host_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_values);
    return values[count / 2];
}

static inline kryla_complex element(const void *values, kryla_type type, int64_t index)
{
    if (type == KRYLA_C128)
        return ((const kryla_complex *)values)[index];
    return (kryla_complex){((const double *)values)[index], 0};
}

enum { PARTS = 64 }; /* of the rows; fixed, so that the sums do not depend on the cores */

typedef struct comparison {
    const kryla_csr *A;
    const kryla_dense *x, *y;
    bool by_rows;
    double mismatch[PARTS], size[PARTS];
} comparison;

static void compare_part(comparison *job, int64_t part)
{
    const int32_t *start = job->A->row_start, *col = job->A->col;
    const kryla_dense *x = job->x, *y = job->y;
    int64_t row_step = job->by_rows ? x->cols : 1;
    double mismatch = 0, size = 0;
    for (int64_t i = y->rows * part / PARTS; i < y->rows * (part + 1) / PARTS; i++) {
        for (int64_t c = 0; c < y->cols; c++) {
            int64_t x_first = job->by_rows ? c : c * x->rows;
            int64_t y_first = job->by_rows ? c : c * y->rows;
            kryla_complex r = element(y->values, y->type, y_first + i * row_step);
            size += r.re * r.re + r.im * r.im;
            for (int32_t k = start[i]; k < start[i + 1]; k++) {
                kryla_complex a = element(job->A->values, job->A->type, k);
                kryla_complex v = element(x->values, x->type, x_first + col[k] * row_step);
                r.re -= a.re * v.re - a.im * v.im;
                r.im -= a.re * v.im + a.im * v.re;
            }
            mismatch += r.re * r.re + r.im * r.im;
        }
    }
    job->mismatch[part] = mismatch;
    job->size[part] = size;
}

static void compare_parts(void *job, int64_t begin, int64_t end)
{
    for (int64_t part = begin; part < end; part++)
        compare_part(job, part);
}

double host_mismatch(const kryla_sparse *A, const kryla_dense *x, const kryla_dense *y,
                     kryla_layout layout)
{
    comparison job = {&A->csr, x, y, .by_rows = layout == KRYLA_ROW_MAJOR};
    kryla_parallel_for(PARTS, compare_parts, &job);
    double mismatch = 0, size = 0;
    for (int part = 0; part < PARTS; part++) {
        mismatch += job.mismatch[part];
        size += job.size[part];
    }
    return mismatch == 0 ? 0 : sqrt(mismatch / size);
}

/* y = M x, for the square matrix that starts at column `first` of `all`. */
static void multiply_member(const kryla_dense *all, int64_t first, const double complex *x,
                            double complex *y)
{
    for (int64_t i = 0; i < all->rows; i++)
        y[i] = 0;
    for (int64_t j = 0; j < all->rows; j++)
        for (int64_t i = 0; i < all->rows; i++)
            y[i] += host_entry(all, (first + j) * all->rows + i) * x[j];
}

double host_batch_mismatch(const kryla_dense *A, const kryla_dense *B, const kryla_dense *C)
{
    kryla_dense probe = host_random(KRYLA_C128, C->rows, 2);
    kryla_dense got = host_zeros(KRYLA_C128, C->cols, 1);
    kryla_dense want = host_zeros(KRYLA_C128, C->cols, 1);
    double complex *v = probe.values, *half = v + C->rows;
    for (int64_t first = 0; first < C->cols; first += C->rows) {
        multiply_member(C, first, v, (double complex *)got.values + first);
        multiply_member(B, first, v, half);
        multiply_member(A, first, half, (double complex *)want.values + first);
    }
    double mismatch = host_distance(&got, &want);
    free(probe.values);
    free(got.values);
    free(want.values);
    return mismatch;
}

double host_distance(const kryla_dense *x, const kryla_dense *want)
{
    double distance = 0;
    for (int64_t i = 0; i < want->rows; i++)
        distance = hypot(distance, cabs(host_entry(x, i) - host_entry(want, i)));
    return distance == 0 ? 0 : distance / host_norm(want, 0);
}

kryla_dense host_ilu0_product(const kryla_sparse *A, const kryla_dense *x)
{
    const int32_t *start = A->csr.row_start, *col = A->csr.col;
    const kryla_dense given = {A->nnz, 1, (void *)A->csr.values, A->csr.type};
    double complex *a = allocate(A->nnz, sizeof *a), *upper_x = allocate(x->rows, sizeof *upper_x);
    int32_t *place = allocate(A->csr.cols, sizeof *place);
    int32_t *diagonal = allocate(x->rows, sizeof *diagonal);
    kryla_dense y = host_zeros(x->type, x->rows, 1);
    for (int32_t i = 0; i < x->rows; i++) {
        for (int32_t k = start[i]; k < start[i + 1]; k++) {
            a[k] = host_entry(&given, k);
            place[col[k]] = k;
            diagonal[i] = col[k] <= i ? k : diagonal[i];
        }
        double complex sum = 0;
        int32_t k = start[i];
        for (; k < start[i + 1] && col[k] < i; k++) {
            a[k] /= a[diagonal[col[k]]];
            sum += a[k] * upper_x[col[k]];
            for (int32_t m = diagonal[col[k]] + 1; m < start[col[k] + 1]; m++)
                if (place[col[m]] > k)
                    a[place[col[m]]] -= a[k] * a[m];
        }
        for (; k < start[i + 1]; k++)
            upper_x[i] += a[k] * host_entry(x, col[k]);
        sum += upper_x[i];
        memcpy((double *)y.values + i * parts_of(y.type), &sum, (size_t)kryla_type_size(y.type));
    }
    free(a);
    free(upper_x);
    free(place);
    free(diagonal);
    return y;
}
