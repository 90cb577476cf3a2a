/* Between wave functions and packed vectors, and the preconditioner, which works on the former. */
#include "pair.h"

/* PACK or UNPACK, without checks. */
static kryla_status pair_convert(const kryla_pair *pair, pair_kernel which, int spin, int is_half,
                                 const kryla_vector *from, kryla_vector *to)
{
    int sign = exchange_sign(&pair->symmetry, spin);
    kryla_launch launch = launch_over_rows(pair);
    const kryla_argument arguments[] = {GATE, PACKING(pair, sign), VALUE(is_half),
                                        VECTOR(KRYLA_READ, from), VECTOR(KRYLA_WRITE, to)};
    return kryla_kernel_run(pair->kernels[which], &launch, arguments, COUNT(arguments));
}

static kryla_status check_column(const kryla_pair *pair, const kryla_vector *v, int64_t rows,
                                 const char *name)
{
    kryla_shape shape;
    if (kryla_vector_shape(v, &shape) || shape.rows != rows || shape.cols != 1 ||
        shape.type != pair->type)
        return REJECT_IN(pair->ctx, KRYLA_BAD_SIZE, "the %s must be one column of %lld %s doubles",
                         name, (long long)rows, pair->type == KRYLA_F64 ? "real" : "complex");
    return KRYLA_OK;
}

static kryla_status check_conversion(const kryla_pair *pair, int spin, const kryla_vector *X,
                                     const kryla_vector *packed)
{
    if (!pair)
        return KRYLA_BAD_ARGUMENT;
    kryla_status status = check_spin(pair->ctx, spin);
    TRY(check_column(pair, X, (int64_t)pair->block_count * pair->n * pair->n, "wave function"));
    return TRY(check_column(pair, packed, pair->packed[spin], "packed vector"));
}

kryla_status kryla_pair_pack(kryla_pair *pair, int spin, const kryla_vector *X,
                             kryla_vector *packed)
{
    kryla_status status = check_conversion(pair, spin, X, packed);
    return TRY(pair_convert(pair, PACK, spin, false, X, packed));
}

kryla_status kryla_pair_unpack(kryla_pair *pair, int spin, const kryla_vector *packed,
                               kryla_vector *X)
{
    kryla_status status = check_conversion(pair, spin, X, packed);
    return TRY(pair_convert(pair, UNPACK, spin, false, packed, X));
}

typedef struct preconditioner {
    kryla_pair *pair;
    int spin;
    kryla_operator *inverse; /* of the blocks with l1 <= l2 */
} preconditioner;

static int precondition(void *user, const kryla_vector *x, kryla_vector *y)
{
    const preconditioner *m = user;
    kryla_vector *const *halves = m->pair->halves;
    kryla_status status = pair_convert(m->pair, UNPACK, m->spin, true, x, halves[0]);
    TRY(kryla_apply(m->inverse, halves[0], halves[1]));
    return TRY(pair_convert(m->pair, PACK, m->spin, true, halves[1], y));
}

static void release_preconditioner(void *user)
{
    preconditioner *m = user;
    kryla_operator_destroy(m->pair->spare_inverse);
    m->pair->spare_inverse = m->inverse;
    kryla_pair_destroy(m->pair);
    free(m);
}

static kryla_status create_inverse(kryla_pair *pair, kryla_complex energy, kryla_operator **inverse)
{
    kryla_pencil_pair *pencils = calloc((size_t)pair->half_count, sizeof *pencils);
    if (!pencils)
        return REJECT_MEMORY_IN(pair->ctx);
    kryla_kronecker_inverse description = {
        .bases = pair->atom->eigenbases, .pairs = pencils, .shift = energy, .type = pair->type};
    for (uint32_t a = 0; a < pair->block_count; a++)
        if (pair->blocks[a].l1 <= pair->blocks[a].l2)
            pencils[description.block_count++] =
                (kryla_pencil_pair){pair->blocks[a].l1, pair->blocks[a].l2};
    kryla_status status = kryla_kronecker_inverse_create(pair->ctx, &description, inverse);
    free(pencils);
    return status;
}

kryla_status kryla_pair_preconditioner(kryla_pair *pair, int spin, kryla_complex energy,
                                       kryla_operator **M)
{
    if (!pair || !M)
        return REJECT_NULL_IN(pair ? pair->ctx : NULL);
    *M = NULL;
    kryla_status status = check_spin(pair->ctx, spin);
    int64_t rows = (int64_t)pair->half_count * pair->n * pair->n;
    for (size_t i = 0; i < COUNT(pair->halves); i++)
        if (!pair->halves[i])
            TRY(kryla_vector_create(pair->ctx, pair->type, rows, NULL, &pair->halves[i]));
    TRY(pair->spare_inverse ? kryla_kronecker_inverse_set_shift(pair->spare_inverse, energy, 0)
                            : create_inverse(pair, energy, &pair->spare_inverse));
    if (status)
        return status;
    preconditioner *m = malloc(sizeof *m);
    if (!m)
        return REJECT_MEMORY_IN(pair->ctx);
    *m = (preconditioner){pair, spin, pair->spare_inverse};
    pair->spare_inverse = NULL;
    pair->references++;
    return pair_publish(
        pair, spin,
        (kryla_callbacks){.on_device = precondition, .release = release_preconditioner, .user = m},
        M);
}
