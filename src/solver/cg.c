/* CG for Hermitian definite systems, and COCG for complex symmetric ones. */
#include "matrix/matrix.h"
#include "solver/krylov.h"

typedef struct directions {
    vector z, p, t;
} directions;

static size_t count_sums(const krylov *k)
{
    bool has_own_norm = k->M || (k->method == SOLVER_COCG && type_is_complex(k->r.type));
    return has_own_norm ? 5 : 4;
}

/* Forming p and the product as two stages of one launch. */
static graph *record_stages(krylov *k, const directions *set)
{
    krylov_begin(k);
    step s = krylov_all_stages(k, "cg iteration", count_sums(k));
    step_define(&s, "DEFERS", false);
    krylov_add(k, &s, &set->p,
               FIELDS(SOLVER_FIELDS(k, true), field_in(NULL), field_inout(&set->p), field_in(NULL),
                      field_inout(&set->z), field_inout(&set->t), field_inout(&k->d)));
    return graph_end(k->ctx);
}

/* Every second turn `defers` its update of d, and the others run backward. */
static void add_diagonal_turn(krylov *k, const directions *old, const directions *new, bool defers)
{
    bool in_place = old == new;
    step s = krylov_stage(k, "cg iteration", "multiply", count_sums(k));
    step_define(&s, "DEFERS", defers);
    s.input = INPUT_KEPT;
    s.backward = !defers;
    s.updates_input = in_place;
    s.repeats = k->repeats;
    field z = field_out(&new->z), t = field_out(&new->t);
    if (in_place) {
        z = in_phases(ACCESS_UPDATE, ACCESS_READ, field_inout(&new->z));
        t = in_phases(ACCESS_READ, ACCESS_WRITE, field_inout(&new->t));
    }
    field (*old_field)(const vector *) = k->repeats ? field_inout : field_in;
    operator_step(k->A, &new->p, &s,
                  FIELDS(SOLVER_FIELDS(k, true), only_if(!in_place, old_field(&old->z)),
                         only_if(!in_place, old_field(&old->p)),
                         only_if(!in_place, old_field(&old->t)), z, t,
                         during(defers ? PHASE_RARE : PHASE_FORM, field_inout(&k->d))));
}

static graph *record_turn(krylov *k, const directions *old, const directions *new, bool defers)
{
    krylov_begin(k);
    add_diagonal_turn(k, old, new, defers);
    return graph_end(k->ctx);
}

static void record_diagonal(krylov *k)
{
    krylov_declare(k, "solver/state.cl solver/cg_diagonal.cl solver/stages.cl", 3);
    bool alternates = operator_forms_cheaply(k->A, k->r.columns);
    k->repeats = alternates
                     ? as_matrix(k->A) &&
                           step_repeats_well(k->ctx, as_matrix(k->A)->pattern.nnz * k->r.columns)
                     : krylov_may_repeat(k);
    directions sets[2] = {{k->r, krylov_vector(k), krylov_vector(k)}};
    if (alternates)
        sets[1] = (directions){krylov_vector(k), krylov_vector(k), krylov_vector(k)};
    const directions *even = &sets[0], *odd = &sets[alternates];

    krylov_begin(k);
    step s = krylov_step(k, "cg start", "START", 0);
    step_run(&s, FIELDS(SOLVER_FIELDS(k, true), field_inout(k->M ? &even->z : NULL),
                        field_out(&even->p), field_out(&even->t)));
    if (!k->repeats)
        add_diagonal_turn(k, even, odd, false);
    k->start = graph_end(k->ctx);
    if (k->repeats) {
        k->turns[0] = alternates ? record_turn(k, even, odd, false) : record_stages(k, even);
        return;
    }
    k->turns[0] = record_turn(k, odd, even, true);
    k->turns[1] = record_turn(k, even, odd, false);

    graph_begin(k->ctx, (gate){0});
    s = krylov_step(k, "cg settle", "SETTLE", 1);
    step_run(&s, FIELDS(SOLVER_FIELDS(k, false), field_in(&even->z), field_in(&even->p),
                        field_inout(&k->d)));
    k->end = graph_end(k->ctx);
}

/* How a step of cl/solver/cg.cl uses each vector. */
typedef struct uses {
    field z, r, p, q, d;
} uses;

static void add(krylov *k, step s, const vector *input, uses u)
{
    krylov_add(k, &s, input, FIELDS(SOLVER_FIELDS(k, false), u.z, u.r, u.p, u.q, u.d));
}

static void record_general(krylov *k)
{
    krylov_declare(k, "solver/state.cl solver/cg.cl", 4);
    vector z = krylov_vector(k), p = krylov_vector(k), q = krylov_vector(k);
    krylov_begin(k);
    operator_apply(k->M, &k->r, &z);
    add(k, krylov_step(k, "cg weigh", "WEIGH", 2), NULL,
        (uses){.z = field_in(&z), .r = field_in(&k->r), .q = field_in(&q)});
    add(k, krylov_step(k, "cg turn", "TURN", 0), NULL,
        (uses){.z = field_in(&z), .p = field_inout(&p)});
    add(k, krylov_step(k, "cg product", "MULTIPLY", 1), &p, (uses){.q = field_out(&q)});
    add(k, krylov_step(k, "cg update", "UPDATE", 1), NULL,
        (uses){.r = field_inout(&k->r),
               .p = field_in(&p),
               .q = field_in(&q),
               .d = field_inout(&k->d)});
    k->turns[0] = graph_end(k->ctx);
}

void cg_record(krylov *k)
{
    if (krylov_is_general(k))
        record_general(k);
    else
        record_diagonal(k);
}
