/* From a name to a matrix on the device. */
#include "core/text.h"
#include "kryla/io.h"

kryla_status kryla_matrix_from_sparse(kryla_context *ctx, const kryla_sparse *sparse,
                                      const char *options, kryla_matrix **A)
{
    if (A)
        *A = NULL;
    if (!ctx || !sparse || !A)
        return kryla_set_error(ctx, KRYLA_BAD_ARGUMENT, "an argument is NULL");
    text all = {0};
    if (sparse->block)
        text_printf(&all, "block=%d ", sparse->block); /* a later option overrides it */
    text_printf(&all, "%s", options ? options : "");
    kryla_status status = all.failed
                              ? kryla_set_error(ctx, KRYLA_NO_MEMORY, "too little host memory")
                              : kryla_matrix_from_csr(ctx, &sparse->csr, all.data, A);
    text_free(&all);
    return status;
}

kryla_status kryla_matrix_load(kryla_context *ctx, const char *name, const char *options,
                               kryla_matrix **A)
{
    if (A)
        *A = NULL;
    if (!ctx || !A)
        return kryla_set_error(ctx, KRYLA_BAD_ARGUMENT, "the context or the result is NULL");
    kryla_error error;
    kryla_sparse sparse;
    if (kryla_options_check(options, &error) || kryla_sparse_read(name, &sparse, &error))
        return kryla_set_error(ctx, error.status, error.message);
    kryla_status status = kryla_matrix_from_sparse(ctx, &sparse, options, A);
    kryla_sparse_free(&sparse);
    return status;
}
