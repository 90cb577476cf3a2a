/* Flexible GMRES for any nonsingular system. A run is one cycle. */
#include "solver/krylov.h"

enum { LISTS = 6, PROJECTIONS_AT_ONCE = 32, CPU_STRIP = 256 };

typedef struct arnoldi {
    krylov *k;
    size_t stride; /* between basis vectors */
    buffer *basis, *kept, *lists, *triangle;
} arnoldi;

/* `sweeps` is how often the step reads the basis, of which it finds half on average. */
static void add(const arnoldi *a, step s, size_t first, size_t sweeps, field w, field v)
{
    krylov *k = a->k;
    size_t bytes =
        sweeps * MIN(k->restart - first, PROJECTIONS_AT_ONCE) / 2 * buffer_size(k->r.data);
    s.heavy = true;
    size_t strip = k->ctx->device.traits.cpu && (sweeps || v.mode == ACCESS_WRITE) ? CPU_STRIP : 1;
    step_define(&s, "STRIP", strip);
    s.rows = divide_up(s.rows, strip);
    s.effort = strip * (1 + sweeps);
    krylov_add(k, &s, NULL,
               FIELDS(SOLVER_FIELDS(k, v.mode == ACCESS_WRITE), field_of(arg_u32(k->restart)),
                      field_of(arg_u32(first)), field_of(arg_u64(a->stride)),
                      field_of(arg_u32(k->r.columns)), field_of(arg_u32(k->r.rows)),
                      field_of(arg_buffer(a->basis, ACCESS_UPDATE, bytes / 2)),
                      field_of(arg_buffer(a->kept, ACCESS_UPDATE, 0)),
                      field_of(arg_buffer(a->lists, ACCESS_UPDATE, 0)),
                      field_of(arg_buffer(a->triangle, ACCESS_UPDATE, 0)), w, v));
}

void gmres_record(krylov *k)
{
    krylov_declare(k, "solver/state.cl solver/gmres.cl", 2);
    bool general = krylov_is_general(k);
    size_t size = type_size(k->r.type), columns = k->r.columns;
    /* An odd multiple of the alignment keeps the vectors out of each other's cache sets. */
    arnoldi a = {.k = k, .stride = (divide_up(k->r.rows * columns, 32) | 1) * 32};
    a.basis = arena_buffer(&k->storage, k->restart * a.stride, size);
    a.kept = general ? arena_buffer(&k->storage, k->restart * a.stride, size) : NULL;
    a.lists = arena_buffer(&k->storage, columns * LISTS * (k->restart + 1), size);
    a.triangle = arena_buffer(&k->storage, columns * k->restart * k->restart, size);
    vector w = k->r, v = krylov_vector(k), z = general ? krylov_vector(k) : v;
    const field unused = {0};

    krylov_begin(k);
    add(&a, krylov_step(k, "gmres start", "START", 1), 0, 0, field_in(&w), unused);
    add(&a, krylov_step(k, "gmres extend", "EXTEND", 0), 0, 0, field_in(&w), field_out(&v));
    k->start = graph_end(k->ctx);

    krylov_begin(k);
    if (general)
        operator_apply(k->M, &v, &z);
    operator_apply(k->A, &z, &w);
    for (int again = 0; again < 2; again++) {
        for (size_t first = 0; first < k->restart; first += PROJECTIONS_AT_ONCE) {
            step s = krylov_step(k, "gmres project", "PROJECT", PROJECTIONS_AT_ONCE + 1);
            step_define(&s, "AGAIN", again);
            add(&a, s, first, 1, again ? field_inout(&w) : field_in(&w),
                only_if(general && !again, field_in(&z)));
        }
    }
    add(&a, krylov_step(k, "gmres extend", "EXTEND", 0), 0, 0, field_in(&w), field_out(&v));
    k->turns[0] = graph_end(k->ctx);

    graph_begin(k->ctx, (gate){0});
    step s = krylov_step(k, "gmres weights", "BACK_SUBSTITUTE", 0);
    s.rows = 1;
    add(&a, s, 0, 0, unused, unused);
    add(&a, krylov_step(k, "gmres correction", "ASSEMBLE", 0), 0, 2, unused, field_out(&k->d));
    k->end = graph_end(k->ctx);
}
