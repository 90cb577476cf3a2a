/* One and two electrons in B-splines, with exterior complex scaling. Atomic units throughout.
 *
 * The layers, from the bottom: splines and angular algebra, an atom's radial integrals, the
 * two-electron operators on a device, and energy levels. kryla/scatter.h adds cross sections.
 * Nothing is conjugated: on a rotated grid the matrices are complex symmetric. */
#ifndef KRYLA_ATOMIC_H
#define KRYLA_ATOMIC_H

#include "kryla/solver.h"

enum {
    KRYLA_AUTO = -1, /**< for a count that Kryla is to choose */
    KRYLA_MAX_ORDER = 12,
    KRYLA_MAX_SPLINES = 4000,
    KRYLA_MAX_LEVELS = 64,
    KRYLA_MAX_L = 40 /**< of one electron */
};

/** Breakpoints that are real up to R0 and then follow R0 + s exp(i theta). */
typedef struct kryla_grid {
    /** "end:cells[:ratio],.../length:cells[:ratio],...": real pieces, then any rotated ones. Widths
     * in a piece grow by `ratio`. Or a name: tiny, small, medium, large or atom. */
    const char *text;
    int order;    /**< the polynomial degree p; 0 for 5 */
    double theta; /**< 0 for 0.6 */
} kryla_grid;

/** B-splines that vanish at both ends of a grid. Any number of threads may use them at once. */
typedef struct kryla_splines kryla_splines;

typedef struct kryla_splines_info {
    int count, order, cells, real_cells;
    double R0, widest_cell;           /**< of the real part */
    const kryla_complex *breakpoints; /**< cells + 1 of them, valid as long as the splines */
} kryla_splines_info;

/** Each cell gets 2 p + 2 + `extra_points` Gauss-Legendre points.
 *
 * @retval KRYLA_BAD_OPTION the grid cannot be used; the message names the piece.
 */
KRYLA_API kryla_status kryla_splines_create(const kryla_grid *grid, int extra_points,
                                            kryla_splines **splines, kryla_error *error);

KRYLA_API void kryla_splines_destroy(kryla_splines *splines);

KRYLA_API kryla_status kryla_splines_describe(const kryla_splines *splines,
                                              kryla_splines_info *info);

/** The values of all splines at a radius from 0 to R0. */
KRYLA_API kryla_status kryla_splines_at(const kryla_splines *splines, double r,
                                        kryla_complex *values);

/** Sets *value = f(*r). Beyond R0, r is complex. */
typedef void (*kryla_radial_function)(void *user, const kryla_complex *r, kryla_complex *value);

/** -kinetic/2 d^2/dr^2 + strength r^power + potential(r). Parts left at zero are absent. */
typedef struct kryla_radial_operator {
    double kinetic, strength;
    int power;
    kryla_radial_function potential;
    void *user;
} kryla_radial_operator;

/** The operator's matrix: entry (i, k) goes to band[i (2 p + 1) + p + k - i], as KRYLA_BAND_ROWS
 * has it. Places outside the matrix get zero. The overlap is `strength` = 1 alone. */
KRYLA_API kryla_status kryla_splines_matrix(const kryla_splines *splines,
                                            const kryla_radial_operator *op, kryla_complex *band);

/** The coefficients of the best fit to a function that is f up to R0 and zero beyond. */
KRYLA_API kryla_status kryla_splines_expand(const kryla_splines *splines, kryla_radial_function f,
                                            void *user, kryla_complex *coefficients);

/** The integrals of B_i(r1) B_k(r1) B_j(r2) B_l(r2) r<^lambda / r>^(lambda + 1) that do not factor.
 *
 * With w = 2 p + 1, d = j - i in 0 .. p, u = p + k - i and v = p + l - j, the integral goes to
 * rows[((i (p + 1) + d) w + u) w + v]. For j > i + p it is the product of entry (i, k) of r^lambda
 * and entry (j, l) of r^(-lambda - 1); for j < i swap the electrons.
 */
KRYLA_API kryla_status kryla_splines_repulsion(const kryla_splines *splines, int lambda,
                                               kryla_complex *rows);

/** Wigner's symbols for whole angular momenta up to 2 KRYLA_MAX_L; NaN beyond. */
KRYLA_API double kryla_wigner_3j(int j1, int j2, int j3, int m1, int m2, int m3);
KRYLA_API double kryla_wigner_6j(int j1, int j2, int j3, int j4, int j5, int j6);

/** The angular momenta of the two electrons in one block of a wave function. */
typedef struct kryla_angular_block {
    int l1, l2;
} kryla_angular_block;

/** The angular factor of multipole `lambda` of 1/r12 between two blocks coupled to L. */
KRYLA_API double kryla_angular_coupling(int lambda, int L, const kryla_angular_block *a,
                                        const kryla_angular_block *b);

/** Each electron moves in -Z/r + potential(r), with an angular momentum up to `max_l`. */
typedef struct kryla_atom_options {
    kryla_grid grid;
    double Z;
    int max_l;
    kryla_radial_function potential; /**< optional; only its real part counts on a real grid */
    void *user;
} kryla_atom_options;

/** All radial integrals and one-electron eigenstates, on the host. They serve every energy, spin
 * and L. */
typedef struct kryla_atom kryla_atom;

/** Works on all cores. The potential is called from the caller's thread and is not kept. */
KRYLA_API kryla_status kryla_atom_create(const kryla_atom_options *options, kryla_atom **atom,
                                         kryla_error *error);

KRYLA_API void kryla_atom_destroy(kryla_atom *atom);

/** Valid as long as the atom. */
KRYLA_API const kryla_splines *kryla_atom_splines(const kryla_atom *atom);

/** A two-electron operator: overlap S(x)S + one_electron (H(x)S + S(x)H) + repulsion / r12.
 *
 * The Hamiltonian is {0, 1, 1}, and the matrix of a scattering problem {E, -1, -1}.
 */
typedef struct kryla_pair_weights {
    double overlap, one_electron, repulsion;
} kryla_pair_weights;

/** Writes out the part of the operator that takes block b to block a, as the (2 p + 1)^2 N^2
 * `values` of a kryla_diagonals with `nspline` = N and `order` = p. */
KRYLA_API kryla_status kryla_atom_diagonals(const kryla_atom *atom,
                                            const kryla_pair_weights *weights, int L,
                                            const kryla_angular_block *a,
                                            const kryla_angular_block *b, kryla_complex *values);

/** States of total angular momentum L and parity (-1)^(L + Pi). For n = 0 .. nL and
 * l1 = n + Pi .. n + L, in that order, they have a block with l2 = L + Pi + 2 n - l1. */
typedef struct kryla_symmetry {
    int L, Pi, nL;
} kryla_symmetry;

/** Two electrons of one symmetry, on a device.
 *
 * A wave function is one N x N matrix for each block, with X[i, j] of block a at (a N + i) N + j.
 * Spin s requires X_(l1, l2) = (-1)^(s + Pi) X_(l2, l1)^T, so operators act on *packed* vectors of
 * half the length: coordinates in an orthonormal basis of the functions with that symmetry.
 */
typedef struct kryla_pair kryla_pair;

typedef struct kryla_pair_info {
    int nspline, block_count;
    const kryla_angular_block *blocks; /**< valid as long as the pair */
    int64_t unknowns;                  /**< in a wave function */
    int64_t packed[2];                 /**< in a packed vector of each spin */
    kryla_type type;                   /**< KRYLA_C128, or KRYLA_F64 on a real grid */
} kryla_pair_info;

/** The atom needs max_l >= L + nL. The pair keeps it alive. */
KRYLA_API kryla_status kryla_pair_create(kryla_context *ctx, kryla_atom *atom,
                                         const kryla_symmetry *symmetry, kryla_pair **pair);

KRYLA_API void kryla_pair_destroy(kryla_pair *pair);

KRYLA_API kryla_status kryla_pair_describe(const kryla_pair *pair, kryla_pair_info *info);

/** The operator, applied from its factors. Making one costs next to nothing. */
KRYLA_API kryla_status kryla_pair_operator(kryla_pair *pair, int spin,
                                           const kryla_pair_weights *weights, kryla_operator **A);

/** The exact inverse of the operator {energy, -1, 0}. Destroy one before making the next, which
 * then takes over its set-up. */
KRYLA_API kryla_status kryla_pair_preconditioner(kryla_pair *pair, int spin, kryla_complex energy,
                                                 kryla_operator **M);

/** Packs the part of the wave function X that has the symmetry of `spin`. */
KRYLA_API kryla_status kryla_pair_pack(kryla_pair *pair, int spin, const kryla_vector *X,
                                       kryla_vector *packed);

KRYLA_API kryla_status kryla_pair_unpack(kryla_pair *pair, int spin, const kryla_vector *packed,
                                         kryla_vector *X);

/** Start from kryla_levels_defaults(). */
typedef struct kryla_levels_options {
    kryla_grid grid; /**< without `text`, one that suits the levels */
    double Z;
    int L, Pi, spin;
    int nL;           /**< KRYLA_AUTO chooses */
    int root, count;  /**< levels root .. root + count - 1 of this symmetry, from 0 */
    int is_resonance; /**< find the `count` complex energies nearest to `target` instead */
    kryla_complex target;
    double tol; /**< on the norm of the residual of a normalised state */
    int maxit;
    kryla_monitor monitor; /**< optional; as that of a kryla_eigenproblem */
    void *user;
} kryla_levels_options;

typedef struct kryla_level {
    double energy, width; /**< the eigenvalue is energy - i width / 2; NaN unless converged */
} kryla_level;

typedef struct kryla_levels_report {
    char grid[128]; /**< the one chosen; empty if it was given */
    int nL, nspline, block_count, iterations;
    int64_t unknowns;
    /** The ion and a free electron. Real-grid levels above this are states of the box. */
    double threshold;
    double residual, seconds;
} kryla_levels_report;

/** The ground state of H-, on a grid and with an nL of Kryla's choice. */
KRYLA_API void kryla_levels_defaults(kryla_levels_options *options);

/** Bound levels or resonances of a two-electron atom or ion. `report` may be NULL. */
KRYLA_API kryla_status kryla_levels(kryla_context *ctx, const kryla_levels_options *options,
                                    kryla_level *levels, kryla_levels_report *report);

#endif
