/* Dense products of tall blocks with few columns, on any GPU. Memory bounds them, and tiles made
 * for arithmetic would be mostly empty. */
#include "vector/dense.h"

enum { LONG_SIDE = 2048, NARROW = 8, MOST_TERMS = 64, LARGEST_DOTS = 128, MOST_SPREAD = 4 };

/* What a work-item keeps in registers. More leaves room for too few groups. */
enum { TILE_BYTES = 256, SIDE_BYTES = 64, BYTES_IN_FLIGHT = 160, MOST_TURNS = 8, DEPTH = 4 };

static size_t turns_for(const gemm *g, size_t entries)
{
    return floor_power_of_two(MIN(BYTES_IN_FLIGHT / type_size(g->type) / entries, MOST_TURNS));
}

/* Whether the rows of op(o), or of its transpose, are contiguous. */
static bool is_by_rows(const gemm_operand *o, bool turned)
{
    return (o->transpose != KRYLA_PLAIN) != turned;
}

static argument view_of(const gemm_operand *o, bool turned)
{
    bool by_rows = is_by_rows(o, turned);
    uint32_t leading = (uint32_t)o->leading;
    return (argument){.bytes = 16,
                      .value.u32 = {(uint32_t)o->offset, by_rows ? leading : 1,
                                    by_rows ? 1 : leading, (uint32_t)o->stride}};
}

/* A work-item reads its own row of a tall block, which is slow if that is long and contiguous. */
static bool reads_well(const gemm *g, bool is_row_major, size_t columns)
{
    return !is_row_major || columns * type_size(g->type) <= SIDE_BYTES;
}

bool has_narrow_dots(const context *ctx, const gemm *g)
{
    bool beats_matrix_units = g->m * g->n <= LARGEST_DOTS &&
                              reads_well(g, !is_by_rows(&g->a, false), g->m) &&
                              reads_well(g, is_by_rows(&g->b, false), g->n);
    return !ctx->device.traits.cpu && g->batches == 1 && g->k >= LONG_SIDE &&
           MIN(g->m, g->n) <= NARROW && MAX(g->m, g->n) <= MOST_TERMS &&
           (beats_matrix_units || !has_matrix_units(ctx, g->type));
}

typedef struct tiling {
    size_t m, n, turns;
} tiling;

static tiling tiling_for(const context *ctx, const gemm *g)
{
    size_t size = type_size(g->type), side = MIN(NARROW, SIDE_BYTES / size);
    size_t most = MIN(TILE_BYTES / size, (size_t)ctx->device.traits.group_size);
    size_t m = ceil_power_of_two(MIN(g->m, side)), n = ceil_power_of_two(MIN(g->n, side));
    while (m * n > most) {
        if (m > n)
            m /= 2;
        else
            n /= 2;
    }
    return (tiling){m, n, m * n * size == TILE_BYTES ? 1 : turns_for(g, m + n)};
}

static size_t count_tiles(const gemm *g, tiling t)
{
    return divide_up(g->m, t.m) * divide_up(g->n, t.n);
}

size_t pieces_for_narrow_dots(const context *ctx, const gemm *g)
{
    const device *d = &ctx->device;
    tiling t = tiling_for(ctx, g);
    size_t groups = divide_up((size_t)d->traits.groups_per_unit, 2) * (size_t)d->info.compute_units;
    size_t spans = divide_up(g->k, t.turns * (size_t)d->traits.group_size);
    return MAX(MIN(groups / count_tiles(g, t), spans), 1);
}

void narrow_dots(context *ctx, const gemm *g, const argument *operands, size_t pieces)
{
    tiling t = tiling_for(ctx, g);
    program *p = program_get(
        ctx, "vector/dense_view.cl vector/dense_dots.cl",
        "-DSCALAR=%s -DTILE_M=%zu -DTILE_N=%zu -DTURNS=%zu -DA_CONJUGATED=%d -DB_CONJUGATED=%d",
        type_name(g->type), t.m, t.n, t.turns, g->a.transpose == KRYLA_ADJOINT,
        g->b.transpose == KRYLA_ADJOINT);
    launch(p, "dense_dots", (grid){.groups = pieces * count_tiles(g, t), .label = "dense product"},
           ARGS(arg_u32(g->m), arg_u32(g->n), arg_u32(g->k), arg_u32(pieces), operands[0],
                view_of(&g->a, false), operands[1], view_of(&g->b, false), operands[2],
                GATE_ARGUMENTS(ctx)));
}

/* A wide C is the transpose of a tall one, whose factors are turned and swapped. */
static bool is_turned(const gemm *g)
{
    return g->n > g->m;
}

static bool tall_reads_well(const gemm *g)
{
    return reads_well(g, is_by_rows(is_turned(g) ? &g->b : &g->a, is_turned(g)), g->k);
}

bool has_narrow_rows(const context *ctx, const gemm *g)
{
    return !ctx->device.traits.cpu && MAX(g->m, g->n) >= LONG_SIDE && MIN(g->m, g->n) <= NARROW &&
           g->k <= MOST_TERMS && (tall_reads_well(g) || !has_matrix_units(ctx, g->type));
}

void gemm_by_narrow_rows(context *ctx, const gemm *g, const argument *operands)
{
    bool turned = is_turned(g);
    const gemm_operand *tall = turned ? &g->b : &g->a, *small = turned ? &g->a : &g->b;
    size_t rows = MAX(g->m, g->n), columns = MIN(g->m, g->n), width = ceil_power_of_two(columns);
    size_t group = (size_t)ctx->device.traits.group_size,
           depth = ceil_power_of_two(MIN(g->k, DEPTH));
    size_t spread = turned ? MIN(MIN(width, MOST_SPREAD), group) : 1;
    size_t turns = tall_reads_well(g) ? turns_for(g, depth + width / spread) : 1;
    program *p =
        program_get(ctx, "vector/dense_view.cl vector/dense_rows.cl",
                    "-DSCALAR=%s -DTILE_N=%zu -DSPREAD=%zu -DDEPTH=%zu -DTURNS=%zu -DMOST_TERMS=%d "
                    "-DA_CONJUGATED=%d -DB_CONJUGATED=%d",
                    type_name(g->type), width, spread, depth, turns, MOST_TERMS,
                    tall->transpose == KRYLA_ADJOINT, small->transpose == KRYLA_ADJOINT);
    if (!p)
        return;
    size_t spans = divide_up(rows, turns * p->group_size / spread);
    launch(p, "dense_rows", (grid){.groups = spans * g->batches, .label = "dense product"},
           ARGS(arg_u32(rows), arg_u32(columns), arg_u32(g->k), arg_scalar(g->type, g->alpha),
                arg_scalar(g->type, g->beta), operands[turned], view_of(tall, turned),
                operands[!turned], view_of(small, turned), operands[2], view_of(&g->c, turned),
                GATE_ARGUMENTS(ctx)));
}
