/* Dense products on NVIDIA's double-precision matrix units. */
#include "vector/dense.h"

typedef struct tiling {
    size_t fragments_m, fragments_n, warps_m, warps_n;
    int depth, stages;
} tiling;

bool has_matrix_units(const context *ctx, kryla_type type)
{
    return ctx->device.traits.ptx >= 80 && type_is_double(type);
}

/* Each fits in 48 KiB of local memory. */
static tiling tiling_for(const gemm *g)
{
    bool is_short = g->m <= 32, is_narrow = g->n <= 16;
    /* Dots of long columns are bound by memory, which wants long runs. */
    bool streams = g->a.transpose != KRYLA_PLAIN && g->b.transpose == KRYLA_PLAIN;
    int run = 128 / (int)type_size(g->type);
    if (streams && is_short && g->n <= 8)
        return g->m <= 16 ? (tiling){1, 1, 1, 1, run, 4} : (tiling){1, 1, 2, 1, 2 * run, 4};
    if (streams && is_short && g->n <= 32)
        return (tiling){1, is_narrow ? 2 : 4, 2, 1, is_narrow ? 2 * run : run, 4};
    if (streams && g->m <= 64 && g->n <= 64)
        return is_narrow ? (tiling){1, 2, 4, 1, run, 4} : (tiling){2, 4, 2, 2, run, 3};
    /* A tall C with few columns is bound by memory too, and takes one tile across. */
    if (!is_short && !is_narrow && g->n <= 48 && !type_is_complex(g->type))
        return (tiling){1, g->n <= 32 ? 4 : 6, 4, 1, 8, 4};
    if (!is_short && !is_narrow)
        return type_is_complex(g->type) ? (tiling){2, 4, 2, 2, 4, 6} : (tiling){2, 4, 2, 2, 8, 3};
    return (tiling){1, is_narrow ? 2 : 4, is_short ? 2 : 4, 1, 8, 4};
}

static size_t count_tiles(const gemm *g, tiling t)
{
    return divide_up(g->m, 16 * t.fragments_m * t.warps_m) *
           divide_up(g->n, 8 * t.fragments_n * t.warps_n);
}

size_t pieces_for_matrix_units(const context *ctx, const gemm *g)
{
    tiling t = tiling_for(g);
    bool is_heavy = type_is_complex(g->type) && t.fragments_m > 1;
    size_t resident = t.warps_m == 1 ? 16 : is_heavy ? 2 : 4;
    size_t pieces = resident * (size_t)ctx->device.info.compute_units / count_tiles(g, t);
    return pieces < 4 ? 1 : pieces;
}

static argument view_of(const gemm_operand *o)
{
    return (argument){
        .bytes = 16, .value.u32 = {(uint32_t)o->offset, (uint32_t)o->leading, (uint32_t)o->stride}};
}

void gemm_by_matrix_units(context *ctx, const gemm *g, const argument *operands)
{
    tiling t = tiling_for(g);
    program *p = program_get(
        ctx, "vector/dense_mma.cl",
        "-DSCALAR=%s -DFRAGMENTS_M=%zu -DFRAGMENTS_N=%zu -DWARPS_M=%zu -DWARPS_N=%zu -DDEPTH=%d "
        "-DSTAGES=%d -DA_ALONG_K=%d -DB_ALONG_K=%d -DA_CONJUGATED=%d -DB_CONJUGATED=%d",
        type_name(g->type), t.fragments_m, t.fragments_n, t.warps_m, t.warps_n, t.depth, t.stages,
        g->a.transpose != KRYLA_PLAIN, g->b.transpose == KRYLA_PLAIN,
        g->a.transpose == KRYLA_ADJOINT, g->b.transpose == KRYLA_ADJOINT);
    size_t tiles = count_tiles(g, t);
    launch(p, "dense_mma", (grid){tiles * g->batches, 32 * t.warps_m * t.warps_n, "dense product"},
           ARGS(arg_u32(g->m), arg_u32(g->n), arg_u32(g->k), arg_u32(g->last_lacks),
                arg_scalar(g->type, g->alpha), arg_scalar(g->type, g->beta), operands[0],
                view_of(&g->a), operands[1], view_of(&g->b), operands[2], view_of(&g->c),
                GATE_ARGUMENTS(ctx)));
}
