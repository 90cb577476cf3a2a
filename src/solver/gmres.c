/* Flexible GMRES for any nonsingular system. A run is one cycle. */
#include "solver/krylov.h"

/* A buffer may be limited to a quarter of the memory, so this many can fill it. */
enum { MOST_PIECES = 6 };
enum { LISTS = 6, PROJECTIONS_AT_ONCE = 32, CPU_STRIP = 1024, HELD_STRIP = 4, WARP = 32 };

typedef struct arnoldi {
    krylov *k;
    size_t stride, slots_in_piece; /* of the basis */
    buffer *pieces[MOST_PIECES], *lists, *triangle;
    vector w, v;
} arnoldi;

static void make_basis(arnoldi *a)
{
    krylov *k = a->k;
    size_t size = type_size(k->r.type), slots = (krylov_is_general(k) ? 2 : 1) * k->restart;
    /* An odd multiple of the alignment keeps the vectors out of each other's cache sets. */
    a->stride = (divide_up(k->r.rows * k->r.columns, 32) | 1) * 32;
    size_t fitting = (size_t)k->ctx->device.traits.largest_buffer / (a->stride * size);
    a->slots_in_piece = MAX(MIN(fitting, slots), divide_up(slots, MOST_PIECES));
    for (size_t first = 0, n = 0; first < slots; first += a->slots_in_piece)
        a->pieces[n++] =
            arena_buffer(&k->storage, MIN(a->slots_in_piece, slots - first) * a->stride, size);
}

static field piece_field(const arnoldi *a, size_t n, size_t bytes)
{
    return field_of(arg_buffer(a->pieces[n], ACCESS_UPDATE, bytes / 2));
}

/* Whether a work-item has the registers for a row of the basis beside its sums. */
static bool holds_basis(const krylov *k)
{
    const device_traits *t = &k->ctx->device.traits;
    return !t->cpu && t->simd_width >= WARP && k->r.columns == 1 &&
           k->restart <= PROJECTIONS_AT_ONCE;
}

/* `sweeps` is how often the step reads the basis, of which it finds half on average. */
static void add(const arnoldi *a, step s, size_t first, size_t sweeps, field w, field v)
{
    krylov *k = a->k;
    size_t bytes =
        sweeps * MIN(k->restart - first, PROJECTIONS_AT_ONCE) / 2 * buffer_size(k->r.data);
    s.heavy = true;
    size_t strip = k->ctx->device.traits.cpu && (sweeps || v.mode == ACCESS_WRITE) ? CPU_STRIP : 1;
    bool holds = s.sums > PROJECTIONS_AT_ONCE && holds_basis(k);
    if (holds && !s.repeats) {
        s.greedy = k->ctx->device.traits.ptx;
        strip = HELD_STRIP;
        s.rows = round_up(s.rows, strip * WARP);
    }
    step_define(&s, "STRIP", strip);
    step_define(&s, "HOLDS", holds);
    step_define(&s, "IN_PIECES", a->pieces[1] != NULL);
    s.rows = s.repeats ? s.rows : divide_up(s.rows, strip);
    s.effort = strip * (1 + sweeps);
    krylov_add(k, &s, s.repeats ? &a->v : NULL,
               FIELDS(SOLVER_FIELDS(k, v.mode & ACCESS_WRITE), field_of(arg_u32(k->restart)),
                      field_of(arg_u32(first)), field_of(arg_u32(k->r.columns)),
                      field_of(arg_u32(k->r.rows)), field_of(arg_u32(a->slots_in_piece)),
                      field_of(arg_u64(a->stride)), piece_field(a, 0, bytes), piece_field(a, 1, 0),
                      piece_field(a, 2, 0), piece_field(a, 3, 0), piece_field(a, 4, 0),
                      piece_field(a, 5, 0), field_of(arg_buffer(a->lists, ACCESS_UPDATE, 0)),
                      field_of(arg_buffer(a->triangle, ACCESS_UPDATE, 0)), w, v));
}

static void add_extension(const arnoldi *a)
{
    add(a, krylov_stage(a->k, "gmres extend", "extend", 0), 0, 0, field_in(&a->w),
        field_out(&a->v));
}

static void add_turn(const arnoldi *a)
{
    krylov *k = a->k;
    if (krylov_may_repeat(k) && k->restart <= PROJECTIONS_AT_ONCE) {
        add(a, krylov_all_stages(k, "gmres iteration", PROJECTIONS_AT_ONCE + 1), 0, 2,
            field_inout(&a->w), field_inout(&a->v));
        return;
    }
    bool general = krylov_is_general(k);
    vector z = general ? krylov_vector(k) : a->v;
    if (general)
        operator_apply(k->M, &a->v, &z);
    operator_apply(k->A, &z, &a->w);
    for (int again = 0; again < 2; again++)
        for (size_t first = 0; first < k->restart; first += PROJECTIONS_AT_ONCE)
            add(a,
                krylov_stage(k, "gmres project", again ? "again" : "project",
                             PROJECTIONS_AT_ONCE + 1),
                first, 1, again ? field_inout(&a->w) : field_in(&a->w),
                only_if(general && !again, field_in(&z)));
    add_extension(a);
}

void gmres_record(krylov *k)
{
    krylov_declare(k, "solver/state.cl solver/gmres.cl solver/stages.cl", 2);
    size_t size = type_size(k->r.type), columns = k->r.columns;
    arnoldi a = {.k = k, .w = k->r, .v = krylov_vector(k)};
    make_basis(&a);
    a.lists = arena_buffer(&k->storage, columns * LISTS * (k->restart + 1), size);
    a.triangle = arena_buffer(&k->storage, columns * k->restart * k->restart, size);
    const field unused = {0};

    krylov_begin(k);
    add(&a, krylov_stage(k, "gmres start", "start", 1), 0, 0, field_in(&a.w), unused);
    add_extension(&a);
    k->start = graph_end(k->ctx);

    krylov_begin(k);
    add_turn(&a);
    k->turns[0] = graph_end(k->ctx);

    graph_begin(k->ctx, (gate){0});
    step s = krylov_stage(k, "gmres weights", "weights", 0);
    s.rows = 1;
    add(&a, s, 0, 0, unused, unused);
    add(&a, krylov_stage(k, "gmres correction", "assemble", 0), 0, 2, unused, field_out(&k->d));
    k->end = graph_end(k->ctx);
}
