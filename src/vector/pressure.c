/* Transfers between a block system and its pressure unknowns. */
#include "vector/algebra.h"

void restrict_pressure(size_t block, const vector *weights, const vector *fine,
                       const vector *pressure)
{
    step s = step_over(pressure, "restrict pressure", "vector/restrict_pressure.cl");
    step_define(&s, "BLOCK_SIZE", block);
    s.heavy = block > 1;
    vector wide = vector_repeated(weights, fine->columns);
    step_run(&s, FIELDS(field_in(&wide), field_in(fine), field_out(pressure)));
}

void correct_pressure(size_t block, size_t position, const vector *pressure, const vector *fine)
{
    vector target = vector_window(fine, position, pressure->rows, 0, fine->columns);
    target.row_step *= block;
    vector_merge(KRYLA_MERGE_ADD, pressure, &target);
}

static bool check_levels(int block, const vector *fine, const vector *pressure)
{
    if (block < 1)
        return fail(pressure->ctx, KRYLA_BAD_ARGUMENT, "the block size is %d; it must be positive",
                    block);
    return check_like(fine, "fine", pressure, pressure->rows * (size_t)block) &&
           check_apart(fine, "fine", pressure, "pressure");
}

kryla_status kryla_vector_restrict_pressure(int block, const kryla_vector *weights,
                                            const kryla_vector *fine, kryla_vector *pressure)
{
    if (!pressure)
        return REFUSE_NULL(fine ? fine->ctx : NULL);
    if (check_levels(block, fine, pressure) &&
        check_like_or_column(weights, "weights", fine, fine->rows) &&
        check_apart(weights, "weights", pressure, "pressure"))
        restrict_pressure((size_t)block, weights, fine, pressure);
    return leave(pressure->ctx);
}

kryla_status kryla_vector_correct_pressure(int block, int position, const kryla_vector *pressure,
                                           kryla_vector *fine)
{
    if (!pressure)
        return REFUSE_NULL(fine ? fine->ctx : NULL);
    if (check_levels(block, fine, pressure) && (position < 0 || position >= block))
        fail(pressure->ctx, KRYLA_BAD_ARGUMENT, "position %d is outside a block of %d", position,
             block);
    if (!failed(pressure->ctx))
        correct_pressure((size_t)block, (size_t)position, pressure, fine);
    return leave(pressure->ctx);
}
