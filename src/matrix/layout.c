#include "matrix/layout.h"

enum { MOST_DIAGONALS = 1024, MOST_FORCED_DIAGONALS = 65536 };

/* A CPU reads more diagonals than this slower than it reads twice the bytes in one stream. */
enum { MOST_CPU_DIAGONALS = 40 };

enum { MOST_PLANES = 8 };

/* The most that a chosen format may take, over the size of CSR or BSR. */
static const double memory_allowance = 1.12;

mirror layout_mirror(const layout *l)
{
    return l->stencil_width ? MIRROR_NONE : l->mirror;
}

size_t layout_stored_diagonals(const layout *l)
{
    return l->diagonals.count - (layout_mirror(l) ? l->diagonals.negative : 0);
}

size_t layout_slots(const layout *l)
{
    if (l->format != FORMAT_DIA)
        return l->slots;
    return (l->stencil_width ? 1 : layout_stored_diagonals(l)) * l->stride;
}

void layout_launch(const layout *l, program *p, const char *kernel, grid g,
                   const argument *arguments, size_t count)
{
    const argument own[] = {
        arg_u32(MAX(l->block, 1)),    arg_u32(MAX(l->chunk, 1)),
        arg_u32(l->planes),           arg_u32(l->stride),
        arg_u32(l->diagonals.count),  arg_u32(l->diagonals.count - layout_stored_diagonals(l)),
        arg_u32(layout_mirror(l)),    arg_u32(l->stencil_width),
        arg_u32(l->longest_short),    arg_u32(l->first_long_slot),
        arg_in(l->diagonals.offsets), arg_in(l->chunk_start),
        arg_in(l->position),          arg_in(l->long_start)};
    launch_joined(p, kernel, g, arguments, count, own, COUNT(own));
}

static program *layout_program(context *ctx)
{
    return program_get(ctx, "matrix/slots.cl matrix/layout.cl", "%s", "");
}

/* The pattern, and the choices that are made for it. */
typedef struct planner {
    context *ctx;
    const csr *m;
    const pattern_facts *facts;
    const options *options;
    size_t block;
    double mean_length;
    double plain_bytes; /* as CSR, or as BSR if it has blocks */
    size_t wave;        /* rows that it takes to occupy a GPU */
} planner;

/* Work-items for each row, where few long rows would leave much of a GPU idle. */
static size_t lanes_to_fill(const planner *p, size_t most)
{
    size_t lanes = 1;
    while (!p->ctx->device.traits.cpu && 2 * lanes <= most &&
           p->mean_length >= 2 * (double)lanes * 16 && p->m->rows * lanes < 4 * p->wave)
        lanes *= 2;
    return lanes;
}

static bool plan_dia(const planner *p, arena *a, mirror symmetry, layout *l)
{
    bool forced = p->options->format == FORMAT_DIA;
    if (!forced && p->ctx->device.traits.cpu && p->block > 1)
        return false;
    if (!forced && (double)p->facts->longest_row > 2 * p->mean_length + 2)
        return false;
    size_t most =
        forced ? MOST_FORCED_DIAGONALS : MIN(MOST_DIAGONALS, (size_t)(2 * p->mean_length));
    if (!forced && p->ctx->device.traits.cpu)
        most = MIN(most, MOST_CPU_DIAGONALS);
    *l = (layout){.format = FORMAT_DIA, .mirror = symmetry, .longest_short = UINT32_MAX};
    l->lanes = lanes_to_fill(p, 4);
    l->diagonals = inspect_offsets(a, p->m, p->facts->bandwidth, most);
    /* An odd multiple of the alignment keeps diagonals out of each other's cache sets. */
    l->stride = p->m->rows < 1024 ? p->m->rows : (divide_up(p->m->rows, 32) | 1) * 32;
    double slots = (double)l->diagonals.count * (double)l->stride;
    bool fits = l->diagonals.offsets && slots <= INDEX_LIMIT;
    if (forced && !fits)
        fail(p->ctx, KRYLA_TOO_LARGE,
             "as DIA the matrix has %zu diagonals and %.0f slots; the limits are %d and %d. "
             "Use format=auto",
             l->diagonals.count, slots, MOST_FORCED_DIAGONALS, INDEX_LIMIT);
    return forced || (fits && (double)(layout_slots(l) * type_size(p->m->type)) <= p->plain_bytes);
}

/* A row is long if the rest of the product could end before its `lanes` work-items do. */
static void plan_long_rows(const planner *p, arena *a, size_t lanes, layout *l)
{
    context *ctx = p->ctx;
    const csr *m = p->m;
    bool in_runs = ctx->device.traits.cpu && l->chunk <= 1;
    size_t share = m->nnz / (in_runs ? 8 * (size_t)ctx->device.info.compute_units : 8 * p->wave);
    size_t longest =
        MAX(MAX(share * lanes, (size_t)(3 * p->mean_length)), in_runs ? 65536 : 32 * lanes);
    l->longest_short = p->facts->longest_row > longest ? longest : UINT32_MAX;
    if (p->facts->longest_row <= longest)
        return;
    l->segment_start = arena_buffer(a, m->rows + 1, sizeof(uint32_t));
    l->long_start = arena_buffer(a, m->rows + 1, sizeof(uint32_t));
    buffer *count = arena_zeros(a, 1, sizeof(uint32_t));
    launch(layout_program(ctx), "measure_long_rows", grid_over(ctx, m->rows),
           ARGS(arg_u32(m->rows), arg_u32(longest), arg_in(m->row_start), arg_out(l->segment_start),
                arg_out(l->long_start), arg_inout(count)));
    scan(ctx, l->segment_start, m->rows);
    scan(ctx, l->long_start, m->rows);
    l->segment_count = buffer_read_u32(l->segment_start, m->rows);
    l->long_entries = buffer_read_u32(l->long_start, m->rows);
    l->long_rows = buffer_read_u32(count, 0);
    arena_drop(a, count);
}

static void plan_csr(const planner *p, arena *a, layout *l)
{
    /* Few rows cannot occupy the device, so each gets more work-items. */
    double entries_each = p->m->rows < p->wave ? 1.5 : 4;
    size_t lanes = floor_power_of_two((size_t)(p->mean_length / entries_each));
    if (lanes == 16 && p->m->rows < p->wave / 16) /* as quick, and one build fewer for multigrid */
        lanes = 32;
    size_t most = p->m->rows < p->wave / 256 ? 256 : (size_t)p->ctx->device.traits.simd_width;
    *l = (layout){.format = FORMAT_CSR, .slots = p->m->nnz, .batch = 4};
    l->lanes = MIN(MIN(lanes, most), (size_t)p->ctx->device.traits.group_size);
    plan_long_rows(p, a, l->lanes, l);
}

static void sort_windows(const planner *p, arena *a, layout *l)
{
    context *ctx = p->ctx;
    size_t block_rows = p->m->rows / l->block;
    arena scratch = arena_on(ctx);
    buffer *window = arena_buffer(&scratch, block_rows, sizeof(uint32_t));
    buffer *key = arena_buffer(&scratch, block_rows, sizeof(uint32_t));
    launch(layout_program(ctx), "window_keys", grid_over(ctx, block_rows),
           ARGS(arg_u32(block_rows), arg_u32(l->block), arg_u32(l->longest_short),
                arg_u32(l->sigma), arg_in(p->m->row_start), arg_out(window), arg_out(key)));
    grouping sorted = group_by(&scratch, window, key, block_rows, divide_up(block_rows, l->sigma));
    l->row_at = arena_keep(a, sorted.member);
    l->position = arena_buffer(a, block_rows, sizeof(uint32_t));
    launch(layout_program(ctx), "invert_order", grid_over(ctx, block_rows),
           ARGS(arg_u32(block_rows), arg_in(l->row_at), arg_out(l->position)));
    arena_release(&scratch);
}

/* Sets the chunks for l->sigma, and returns the bytes that they would take. */
static double measure_chunks(const planner *p, arena *a, layout *l)
{
    context *ctx = p->ctx;
    const csr *m = p->m;
    size_t block_rows = m->rows / l->block, chunks = divide_up(block_rows, l->chunk);
    buffer *earlier[] = {l->chunk_start, l->chunk_base, l->row_at, l->position};
    for (size_t i = 0; i < COUNT(earlier); i++)
        arena_drop(a, earlier[i]);
    if (l->sigma > 1)
        sort_windows(p, a, l);
    l->chunk_start = arena_buffer(a, chunks + 1, sizeof(uint32_t));
    l->chunk_base = arena_buffer(a, chunks, sizeof(uint32_t));
    buffer *too_wide = arena_zeros(a, 1, sizeof(uint32_t));
    launch(layout_program(ctx), "measure_chunks", grid_over(ctx, chunks),
           ARGS(arg_u32(block_rows), arg_u32(l->block), arg_u32(l->chunk),
                arg_u32(l->longest_short), arg_in(m->row_start), arg_in(m->col), arg_in(l->row_at),
                arg_out(l->chunk_start), arg_out(l->chunk_base), arg_inout(too_wide)));
    scan(ctx, l->chunk_start, chunks);
    size_t tiles = buffer_read_u32(l->chunk_start, chunks) * l->chunk;
    if (buffer_read_u32(too_wide, 0)) {
        arena_drop(a, l->chunk_base);
        l->chunk_base = NULL;
    }
    arena_drop(a, too_wide);
    l->first_long_slot = tiles * l->block * l->block;
    l->slots = l->first_long_slot + l->long_entries;
    return (double)l->slots * (double)type_size(m->type) + (double)tiles * (l->chunk_base ? 2 : 4) +
           4.0 * (double)l->long_entries +
           (double)(buffer_size(l->chunk_start) + buffer_size(l->chunk_base) +
                    buffer_size(l->row_at) + buffer_size(l->segment_start));
}

/* Short rows of nearly one length are padded to it, and then need no table of chunks. */
static void fix_length(const planner *p, layout *l)
{
    size_t chunks = divide_up(p->m->rows / l->block, l->chunk),
           length = p->facts->longest_row / l->block;
    size_t slots = chunks * l->chunk * length * l->block * l->block;
    if (p->ctx->device.traits.cpu || l->long_rows || l->lanes > 1 || !length || length > 8 ||
        (double)slots > 1.01 * (double)l->slots || slots > INDEX_LIMIT)
        return;
    l->fixed_length = length;
    l->batch = l->block == 1 ? length : l->batch;
    l->slots = l->first_long_slot = slots;
    buffer_fill(l->chunk_start, (uint32_t)length);
    scan(p->ctx, l->chunk_start, chunks);
}

static void store_columns(const planner *p, arena *a, layout *l)
{
    const csr *m = p->m;
    size_t tiles = l->first_long_slot / (l->block * l->block);
    l->columns = arena_zeros(a, tiles, l->chunk_base ? sizeof(uint16_t) : sizeof(uint32_t));
    csr blocks = {.rows = m->rows / l->block, .nnz = m->nnz / (l->block * l->block)};
    layout_launch(l, layout_program(p->ctx), "store_columns", csr_grid(p->ctx, &blocks),
                  ARGS(arg_u32(m->rows), arg_u32(csr_lanes(p->ctx, &blocks)), arg_in(m->row_start),
                       arg_in(m->col), arg_in(l->chunk_base), arg_inout(l->columns)));
}

/* A CPU keeps the sums of a chunk in registers. On a GPU a chunk is what loads together. */
static size_t usual_chunk(const planner *p, const layout *l)
{
    const device_traits *t = &p->ctx->device.traits;
    size_t in_register = type_is_complex(p->m->type) ? 2 : 4;
    if (t->cpu && l->block <= MOST_PLANES)
        return MAX(floor_power_of_two(4 * in_register / l->block), in_register);
    if (t->cpu)
        return 1;
    return MAX((size_t)t->simd_width / (l->block == 1 && l->lanes > 2 ? l->lanes : 1), 1);
}

/* A CPU core fetches several streams faster than one, but only wide entries keep it waiting. */
static size_t count_planes(const planner *p, const layout *l)
{
    if (!p->ctx->device.traits.cpu || l->chunk == 1 || l->block > MOST_PLANES)
        return 1;
    return l->block > 1 ? l->block : type_size(p->m->type) > 8 && l->chunk % 8 == 0 ? 4 : 1;
}

static bool plan_sell(const planner *p, arena *a, layout *l)
{
    const options *o = p->options;
    bool forced = o->format != FORMAT_AUTO || o->chunk > 0 || o->sigma > 0;
    bool as_blocks = o->format == FORMAT_BSR || (o->format == FORMAT_AUTO && p->block > 1);
    *l = (layout){.format = as_blocks ? FORMAT_BSR : FORMAT_SELL,
                  .block = as_blocks ? MAX(p->block, 1) : 1,
                  .sigma = (size_t)MAX(o->sigma, 1)};
    l->lanes = lanes_to_fill(p, l->block > 1 ? 4 : 16);
    l->batch = l->block > 1 ? MIN(MAX(24 / l->block, 1), 4) : p->mean_length <= 4 ? 4 : 8;
    l->chunk = o->chunk > 0 ? (size_t)o->chunk : usual_chunk(p, l);
    l->planes = count_planes(p, l);
    plan_long_rows(p, a, l->lanes, l);

    /* Sorting scatters the writes, so windows grow only while padding costs more than that. */
    double bytes = measure_chunks(p, a, l);
    while (o->sigma < 0 && l->sigma < MIN(p->m->rows / l->block, 8192) && !failed(p->ctx) &&
           (double)l->slots > (l->sigma == 1 ? 1.06 : 1.1) * (double)p->m->nnz) {
        l->sigma = l->sigma == 1 ? 8 * l->chunk : 8 * l->sigma;
        bytes = measure_chunks(p, a, l);
    }
    if (forced && l->slots > INDEX_LIMIT)
        fail(p->ctx, KRYLA_TOO_LARGE, "in chunks of %zu the matrix has %zu slots; the limit is %d",
             l->chunk, l->slots, INDEX_LIMIT);
    if (!forced && (l->slots > INDEX_LIMIT || bytes > memory_allowance * p->plain_bytes))
        return false;
    fix_length(p, l);
    store_columns(p, a, l);
    return true;
}

static void list_segments(const planner *p, arena *a, layout *l)
{
    l->segments = arena_buffer(a, l->segment_count, 4 * sizeof(uint32_t));
    layout_launch(l, layout_program(p->ctx), "list_segments", grid_over(p->ctx, p->m->rows),
                  ARGS(arg_u32(p->m->rows), arg_in(p->m->row_start), arg_in(l->segment_start),
                       arg_out(l->segments)));
}

/* On a GPU, small matrices are bound by the launch, which CSR's fewer arrays make shorter. And a
 * few long rows need more work-items each than chunks allow. */
static bool suits_csr(const planner *p)
{
    if (p->ctx->device.traits.cpu)
        return false;
    if (p->block > 1)
        return p->mean_length > 64 && p->m->rows < p->wave;
    return p->m->rows < p->wave / 4 || p->m->nnz < 40 * p->wave;
}

layout layout_create(arena *a, const csr *m, const pattern_facts *facts, size_t block,
                     mirror symmetry, const options *o)
{
    context *ctx = a->ctx;
    const planner p = {.ctx = ctx,
                       .m = m,
                       .facts = facts,
                       .options = o,
                       .block = block,
                       .mean_length = csr_mean_length(m),
                       .plain_bytes = (double)(m->nnz * type_size(m->type)) +
                                      4 * (double)m->nnz / (double)(block * block) +
                                      4 * (double)m->rows / (double)block,
                       .wave = 256 * (size_t)ctx->device.info.compute_units};
    bool is_free = o->format == FORMAT_AUTO && o->chunk < 0 && o->sigma < 0;
    bool as_csr = o->format == FORMAT_CSR || (is_free && !m->nnz);

    layout l = {0};
    arena trial = arena_on(ctx);
    bool done =
        !as_csr && (is_free || o->format == FORMAT_DIA) && plan_dia(&p, &trial, symmetry, &l);
    if (!done && !as_csr && !(is_free && suits_csr(&p))) {
        arena_release(&trial);
        done = plan_sell(&p, &trial, &l);
    }
    if (!done) {
        arena_release(&trial);
        plan_csr(&p, &trial, &l);
    }
    if (l.long_rows)
        list_segments(&p, &trial, &l);
    for (size_t i = 0; i < trial.count; i++)
        arena_keep(a, trial.buffers[i]);
    arena_release(&trial);
    return l;
}
