/* Two electrons on a device. cl/atomic describes the layouts. */
#ifndef ATOMIC_PAIR_H
#define ATOMIC_PAIR_H

#include "angular.h"
#include "atom.h"

enum { TILE_ROWS = 8, TILE_COLUMNS = 64, NEAR_BATCH = 4, ROW_LANES = 32 };

typedef enum pair_kernel {
    UNPACK,
    PACK,
    SPREAD,
    SEPARABLE,
    NEAR_PRODUCTS,
    MIX_NEAR,
    PAIR_KERNELS
} pair_kernel;

struct kryla_pair {
    int references; /* the caller's and those of its operators */
    kryla_context *ctx;
    kryla_atom *atom;
    kryla_symmetry symmetry;
    kryla_angular_block *blocks;
    uint32_t n, block_count, multipoles, pitch;
    int half_count; /* blocks with l1 <= l2 */
    int64_t packed[2];
    kryla_type type;
    double *couplings; /* [a][lambda][b] */
    kryla_kernel *kernels[PAIR_KERNELS];
    kryla_array *packing, *lefts, *rights, *integrals, *near_products;
    kryla_vector *squares, *stripes, *halves[2];
    kryla_operator *spare_inverse; /* left by the latest preconditioner */
};

static inline int exchange_sign(const kryla_symmetry *s, int spin)
{
    return (spin + s->Pi) % 2 ? -1 : 1;
}

#define VALUE(variable)                                                     \
    {                                                                       \
        .kind = KRYLA_VALUE, .value = &(variable), .size = sizeof(variable) \
    }
#define VECTOR(access, v)               \
    {                                   \
        .kind = (access), .vector = (v) \
    }
#define ARRAY(access, a)               \
    {                                  \
        .kind = (access), .array = (a) \
    }
#define GATE               \
    {                      \
        .kind = KRYLA_GATE \
    }
#define PACKING(pair, sign) \
    ARRAY(KRYLA_READ, (pair)->packing), VALUE((pair)->block_count), VALUE((pair)->n), VALUE(sign)

/* The launch of a kernel that gives each row of each block to ROW_LANES work-items. */
static inline kryla_launch launch_over_rows(const kryla_pair *pair)
{
    return (kryla_launch){.items = (int64_t)pair->block_count * pair->n * ROW_LANES};
}

/* Without repulsion, doubly excited states lie on the real axis from -Z^2/4 up to 0, and are poles
 * of the preconditioner. The rotated continua lie below the axis, so step above it. */
static inline kryla_complex shift_off_poles(number energy, double Z)
{
    bool is_among_poles = creal(energy) > -0.26 * Z * Z && creal(energy) < 0;
    return from_number(energy + (is_among_poles ? 3e-3 * Z * Z * I : 0));
}

kryla_status check_spin(kryla_context *ctx, int spin);

/* An operator on the packed vectors of `spin`, from the functions in `callbacks`. Releases their
 * `user` on failure. */
kryla_status pair_publish(kryla_pair *pair, int spin, kryla_callbacks callbacks,
                          kryla_operator **A);

/* Refuses, before any work is spent, a problem that would not fit beside `vectors` packed ones. */
kryla_status check_pair_fits(kryla_context *ctx, const contour *c, const kryla_symmetry *symmetry,
                             int vectors);

#endif
