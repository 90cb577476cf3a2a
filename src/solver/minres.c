/* MINRES for Hermitian systems, definite or not. */
#include "solver/krylov.h"

/* How a step uses each vector, in the order of the kernel's fields. */
typedef struct uses {
    field r, u, next_u, y, next_y, w, next_w, d;
} uses;

typedef struct lanczos {
    vector u, y, w;
} lanczos;

static void add(krylov *k, step s, const vector *input, uses u)
{
    krylov_add(k, &s, input,
               FIELDS(SOLVER_FIELDS(k, u.next_y.mode & ACCESS_WRITE), u.r, u.u, u.next_u, u.y,
                      u.next_y, u.w, u.next_w, u.d));
}

/* Completes the next Lanczos vector, and with its length the next rotation. */
static void add_lanczos(krylov *k, const lanczos *now, const lanczos *next)
{
    bool general = krylov_is_general(k);
    add(k, krylov_stage(k, "minres lanczos", "lanczos", !general), NULL,
        (uses){.u = field_in(&now->u),
               .next_u = field_inout(&next->u),
               .next_y = only_if(k->M && !general, field_out(&next->y))});
    if (!general)
        return;
    operator_apply(k->M, &next->u, &next->y);
    add(k, krylov_stage(k, "minres weigh", "weigh", 1), NULL,
        (uses){.next_u = field_in(&next->u), .next_y = field_in(&next->y)});
}

void minres_record(krylov *k)
{
    krylov_declare(k, "solver/state.cl solver/minres.cl solver/stages.cl", 12);
    lanczos sets[2];
    for (size_t i = 0; i < COUNT(sets); i++) {
        sets[i] = (lanczos){.u = krylov_vector(k), .w = krylov_vector(k)};
        sets[i].y = k->M ? krylov_vector(k) : sets[i].u;
    }
    krylov_begin(k);
    add(k, krylov_stage(k, "minres start", "start", 0), NULL,
        (uses){.r = field_in(&k->r),
               .u = field_out(&sets[1].u),
               .next_u = field_out(&sets[0].u),
               .w = field_out(&sets[1].w),
               .next_w = field_out(&sets[0].w)});
    add_lanczos(k, &sets[1], &sets[0]);
    k->start = graph_end(k->ctx);

    if (krylov_may_repeat(k)) {
        krylov_begin(k);
        add(k, krylov_all_stages(k, "minres iteration", 1), &sets[0].y,
            (uses){field_inout(&k->r), field_inout(&sets[0].u), field_inout(&sets[1].u),
                   field_inout(&sets[0].y), field_inout(&sets[1].y), field_inout(&sets[0].w),
                   field_inout(&sets[1].w), field_inout(&k->d)});
        k->turns[0] = graph_end(k->ctx);
        return;
    }
    for (size_t turn = 0; turn < COUNT(sets); turn++) {
        const lanczos *now = &sets[turn], *next = &sets[1 - turn];
        krylov_begin(k);
        add(k, krylov_stage(k, "minres product", "multiply", 1), &now->y,
            (uses){.next_u = field_inout(&next->u)});
        add_lanczos(k, now, next);
        add(k, krylov_stage(k, "minres update", "update", 1), NULL,
            (uses){.r = field_inout(&k->r),
                   .next_u = field_in(&next->u),
                   .y = field_in(&now->y),
                   .w = field_in(&now->w),
                   .next_w = field_inout(&next->w),
                   .d = field_inout(&k->d)});
        k->turns[turn] = graph_end(k->ctx);
    }
}
