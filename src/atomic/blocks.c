#include "blocks.h"

kryla_status wave_function_create(kryla_pair *pair, wave_function *f)
{
    size_t size = (size_t)pair->n * pair->n;
    *f = (wave_function){.pair = pair, .block = calloc(size, sizeof(number))};
    if (!f->block)
        return REJECT_MEMORY_IN(pair->ctx);
    return kryla_vector_create(pair->ctx, pair->type, (int64_t)(size * pair->block_count), NULL,
                               &f->all);
}

void wave_function_destroy(wave_function *f)
{
    kryla_vector_destroy(f->all);
    free(f->block);
    *f = (wave_function){0};
}

static kryla_status view_block(const wave_function *f, int a, kryla_vector **view)
{
    int64_t size = (int64_t)f->pair->n * f->pair->n;
    return kryla_vector_view(f->all, a * size, size, 0, 1, view);
}

kryla_status pack_product(const wave_function *f, int spin, int a, const number *u, const number *v,
                          kryla_vector *packed)
{
    size_t n = f->pair->n;
    memset(f->block, 0, n * n * sizeof *f->block);
    for (size_t i = 0; i < n; i++)
        add_multiple((int)n, 2 * u[i], v, &f->block[i * n]);
    for (size_t k = 0; f->pair->type == KRYLA_F64 && k < n * n; k++)
        ((double *)f->block)[k] = ((double *)f->block)[2 * k];
    kryla_vector *block = NULL;
    kryla_status status = kryla_vector_combine(&(kryla_term){0}, 1, f->all);
    TRY(view_block(f, a, &block));
    TRY(kryla_vector_write(block, f->pair->type, f->block));
    kryla_vector_destroy(block);
    return TRY(kryla_pair_pack(f->pair, spin, f->all, packed));
}

kryla_status fetch_block(const wave_function *f, int a)
{
    kryla_vector *block = NULL;
    kryla_status status = view_block(f, a, &block);
    TRY(kryla_vector_read(block, KRYLA_C128, f->block));
    kryla_vector_destroy(block);
    return status;
}

void project_block(const wave_function *f, const number *u, number *row)
{
    size_t n = f->pair->n;
    memset(row, 0, n * sizeof *row);
    /* The tails of orbitals would give slow subnormal products. */
    for (size_t i = 0; i < n; i++)
        if (fabs(creal(u[i])) + fabs(cimag(u[i])) > 1e-100)
            add_multiple((int)n, u[i], &f->block[i * n], row);
}
