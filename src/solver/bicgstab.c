/* BiCGStab for any nonsingular system. */
#include "solver/krylov.h"

/* How a step uses each vector, in the order of the kernel's fields. */
typedef struct uses {
    field r, shadow, p, v, t, mp, mr, d;
} uses;

/* With an `input` the step is a product with A. */
static void add(krylov *k, step s, const vector *input, uses u)
{
    bool applies_diagonal = (u.mp.mode | u.mr.mode) & ACCESS_WRITE;
    krylov_add(
        k, &s, input,
        FIELDS(SOLVER_FIELDS(k, applies_diagonal), u.r, u.shadow, u.p, u.v, u.t, u.mp, u.mr, u.d));
}

void bicgstab_record(krylov *k)
{
    krylov_declare(k, "solver/state.cl solver/bicgstab.cl solver/stages.cl", 4);
    bool general = krylov_is_general(k), diagonal = k->M && !general;
    vector r = k->r, shadow = krylov_vector(k), p = krylov_vector(k), v = krylov_vector(k);
    vector t = krylov_vector(k), mp = k->M ? krylov_vector(k) : p, mr = k->M ? krylov_vector(k) : r;

    krylov_begin(k);
    add(k, krylov_stage(k, "bicgstab start", "start", 1), NULL,
        (uses){.r = field_in(&r),
               .shadow = field_out(&shadow),
               .p = field_out(&p),
               .v = field_out(&v)});
    k->start = graph_end(k->ctx);

    krylov_begin(k);
    if (krylov_may_repeat(k)) {
        add(k, krylov_all_stages(k, "bicgstab iteration", 2), &mp,
            (uses){field_inout(&r), field_in(&shadow), field_inout(&p), field_inout(&v),
                   field_inout(&t), field_inout(&mp), field_inout(&mr), field_inout(&k->d)});
        k->turns[0] = graph_end(k->ctx);
        return;
    }
    add(k, krylov_stage(k, "bicgstab turn", "turn", 0), NULL,
        (uses){.r = field_in(&r),
               .p = field_inout(&p),
               .v = field_in(&v),
               .mp = only_if(diagonal, field_out(&mp))});
    if (general)
        operator_apply(k->M, &p, &mp);
    add(k, krylov_stage(k, "bicgstab product", "first_product", 1), &mp,
        (uses){.shadow = field_in(&shadow), .v = field_out(&v)});
    add(k, krylov_stage(k, "bicgstab halfway", "halfway", general), NULL,
        (uses){.r = field_inout(&r),
               .v = field_in(&v),
               .mp = only_if(general, field_in(&mp)),
               .mr = only_if(diagonal, field_out(&mr)),
               .d = only_if(general, field_inout(&k->d))});
    if (general)
        operator_apply(k->M, &r, &mr);
    add(k, krylov_stage(k, "bicgstab product", "second_product", 2), &mr,
        (uses){.r = only_if(k->M, field_in(&r)), .t = field_out(&t)});
    add(k, krylov_stage(k, "bicgstab update", "update", 2), NULL,
        (uses){.r = field_inout(&r),
               .shadow = field_in(&shadow),
               .p = only_if(!k->M, field_in(&p)),
               .t = field_in(&t),
               .mp = only_if(diagonal, field_in(&mp)),
               .mr = only_if(k->M, field_in(&mr)),
               .d = field_inout(&k->d)});
    k->turns[0] = graph_end(k->ctx);
}
