/* The two-electron operators, against their matrices written out as diagonals. */
#include "support/support.h"

static struct row {
    const char *name;
    kryla_grid grid;
    kryla_symmetry symmetry;
} rows[] = {
    {"one block, fewer splines than a tile has rows", {"4:5/6:3", 3, 0}, {0, 0, 0}},
    {"mirrored blocks and several tiles", {"2:4,30:52/12:7:1.2", 3, 0}, {1, 0, 1}},
    {"both kinds of block", {"tiny", 3, 0.4}, {2, 0, 1}},
    {"unnatural parity", {"tiny", 3, 0}, {3, 1, 1}},
    {"a real grid", {"10:18:1.1", 5, 0}, {2, 0, 1}},
};

typedef struct fixture {
    kryla_atom *atom;
    kryla_pair *pair;
    kryla_pair_info info;
    kryla_symmetry symmetry;
    int order;
} fixture;

static fixture make_fixture(const struct row *r)
{
    skip_unless_supported(KRYLA_F64);
    fixture f = {.symmetry = r->symmetry, .order = r->grid.order};
    /* One more l than the pair needs, as when an atom serves several L. */
    kryla_atom_options options = {
        .grid = r->grid, .Z = 1.5, .max_l = r->symmetry.L + r->symmetry.nL + 1};
    assert_int_equal(kryla_atom_create(&options, &f.atom, NULL), KRYLA_OK);
    assert_ok(kryla_pair_create(ctx, f.atom, &r->symmetry, &f.pair));
    assert_ok(kryla_pair_describe(f.pair, &f.info));
    return f;
}

static kryla_vector *random_vector(const fixture *f, int64_t size)
{
    return make_vector(f->info.type, (size_t)size, random_values(f->info.type, (size_t)size));
}

static number *unpacked(const fixture *f, int spin, const kryla_vector *x)
{
    kryla_vector *X = random_vector(f, f->info.unknowns);
    assert_ok(kryla_pair_unpack(f->pair, spin, x, X));
    number *values = read_values(X);
    kryla_vector_destroy(X);
    return values;
}

static number *exchanged(const fixture *f, int spin, const number *X)
{
    const kryla_angular_block *blocks = f->info.blocks;
    size_t n = (size_t)f->info.nspline;
    number *Y = scratch((size_t)f->info.unknowns, sizeof *Y);
    for (int a = 0; a < f->info.block_count; a++)
        for (int b = 0; b < f->info.block_count; b++)
            for (size_t k = 0;
                 blocks[a].l1 == blocks[b].l2 && blocks[a].l2 == blocks[b].l1 && k < n * n; k++)
                Y[a * n * n + k] =
                    ((spin + f->symmetry.Pi) % 2 ? -1 : 1) * X[(b * n + k % n) * n + k / n];
    return Y;
}

static number *diagonals_of(const fixture *f, const kryla_pair_weights *weights, int a, int b,
                            number *values)
{
    assert_ok(kryla_atom_diagonals(f->atom, weights, f->symmetry.L, &f->info.blocks[a],
                                   &f->info.blocks[b], (kryla_complex *)values));
    return values;
}

static number *stored_product(const fixture *f, const kryla_pair_weights *weights, const number *X)
{
    int n = f->info.nspline, size = n * n, p = f->order, width = 2 * p + 1;
    number *Y = scratch((size_t)f->info.unknowns, sizeof *Y);
    number *values = scratch((size_t)size * width * width, sizeof *values);
    for (int ab = 0; ab < f->info.block_count * f->info.block_count; ab++) {
        int a = ab / f->info.block_count, b = ab % f->info.block_count;
        diagonals_of(f, weights, a, b, values);
        for (int d = 0; d < width * width; d++) {
            for (int row = 0; row < size; row++) {
                int column = row + (d / width - p) * n + d % width - p;
                if (column >= 0 && column < size)
                    Y[a * size + row] += values[d * size + row] * X[b * size + column];
            }
        }
    }
    return Y;
}

static void check_packing(const fixture *f, int spin)
{
    size_t size = (size_t)f->info.unknowns;
    kryla_vector *X = random_vector(f, f->info.unknowns),
                 *x = random_vector(f, f->info.packed[spin]);
    number *want = read_values(X), *swapped = exchanged(f, spin, want);
    for (size_t i = 0; i < size; i++)
        want[i] = (want[i] + swapped[i]) / 2;
    assert_ok(kryla_pair_pack(f->pair, spin, X, x));
    number *got = unpacked(f, spin, x), *packed = read_values(x), norms[2] = {0, 0};
    assert_close(got, want, size, 1e-15);
    assert_close(got, exchanged(f, spin, got), size, 0);
    for (size_t i = 0; i < size; i++) {
        norms[0] += i < (size_t)f->info.packed[spin] ? packed[i] * conj(packed[i]) : 0;
        norms[1] += got[i] * conj(got[i]);
    }
    assert_close(&norms[0], &norms[1], 1, 1e-12);
    kryla_vector_destroy(X);
    kryla_vector_destroy(x);
}

static void check_product(const fixture *f, int spin, const kryla_pair_weights *weights)
{
    kryla_vector *x = random_vector(f, f->info.packed[spin]),
                 *y = random_vector(f, f->info.packed[spin]);
    kryla_operator *A = NULL;
    assert_ok(kryla_pair_operator(f->pair, spin, weights, &A));
    assert_ok(kryla_apply(A, x, y));
    assert_close(unpacked(f, spin, y), stored_product(f, weights, unpacked(f, spin, x)),
                 (size_t)f->info.unknowns, 1e-14);
    kryla_operator_destroy(A);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
}

static void check_inverse(const fixture *f, int spin, double energy)
{
    kryla_vector *v[3];
    for (size_t i = 0; i < COUNT(v); i++)
        v[i] = random_vector(f, f->info.packed[spin]);
    kryla_operator *A = NULL, *M = NULL;
    assert_ok(kryla_pair_operator(f->pair, spin, &(kryla_pair_weights){energy, -1, 0}, &A));
    assert_ok(kryla_pair_preconditioner(f->pair, spin, (kryla_complex){energy, 0}, &M));
    assert_ok(kryla_apply(A, v[0], v[1]));
    assert_ok(kryla_apply(M, v[1], v[2]));
    assert_close(read_values(v[2]), read_values(v[0]), (size_t)f->info.packed[spin], 1e-7);
    kryla_operator_destroy(A);
    kryla_operator_destroy(M);
    for (size_t i = 0; i < COUNT(v); i++)
        kryla_vector_destroy(v[i]);
}

static void check_row(void **state)
{
    fixture f = make_fixture(*state);
    random_seed(1);
    assert_int_equal(f.info.packed[0] + f.info.packed[1], f.info.unknowns);
    for (int spin = 0; spin < 2; spin++) {
        check_packing(&f, spin);
        check_product(&f, spin, &(kryla_pair_weights){0.3, -1, -1});
        check_product(&f, spin, &(kryla_pair_weights){0, 0, 1});
        check_inverse(&f, spin, 0.3 + spin);
    }
    kryla_atom_destroy(f.atom);
    kryla_pair_destroy(f.pair);
}

static void solve_and_destroy(kryla_operator *A, kryla_operator *M, const kryla_vector *b,
                              kryla_vector *x)
{
    kryla_solver *solver = NULL;
    assert_ok(M ? kryla_solver_create_with(A, M, "solver=cocg tol=1e-11", &solver)
                : kryla_solver_create(A, "tol=1e-11", &solver));
    kryla_operator_destroy(A);
    kryla_operator_destroy(M);
    assert_ok(kryla_solve(solver, b, x, NULL));
    kryla_solver_destroy(solver);
}

static void the_dia_interface_gives_the_same_solution(void **state)
{
    (void)state;
    fixture f = make_fixture(&(struct row){"", {"tiny", 3, 0}, {0, 0, 0}});
    const kryla_pair_weights weights = {0.25, -1, -1};
    size_t size = (size_t)f.info.unknowns;
    kryla_vector *b = random_vector(&f, f.info.packed[1]), *x = random_vector(&f, f.info.packed[1]);
    kryla_vector *B = make_vector(KRYLA_C128, size, unpacked(&f, 1, b));
    kryla_vector *X = random_vector(&f, f.info.unknowns);
    kryla_diagonals stored = {.type = KRYLA_C128, .nspline = f.info.nspline, .order = f.order};
    stored.values = diagonals_of(&f, &weights, 0, 0, scratch(size * 49, sizeof(number)));
    kryla_operator *A = NULL, *M = NULL;
    assert_ok(kryla_matrix_from_diagonals(ctx, &stored, "", &A));
    solve_and_destroy(A, NULL, B, X);
    assert_ok(kryla_pair_operator(f.pair, 1, &weights, &A));
    assert_ok(kryla_pair_preconditioner(f.pair, 1, (kryla_complex){0.25, 0}, &M));
    solve_and_destroy(A, M, b, x);
    assert_close(unpacked(&f, 1, x), read_values(X), size, 1e-7);
    kryla_vector *vectors[] = {b, x, B, X};
    for (size_t i = 0; i < COUNT(vectors); i++)
        kryla_vector_destroy(vectors[i]);
    kryla_pair_destroy(f.pair);
    kryla_atom_destroy(f.atom);
}

static void misuse_is_refused_and_an_operator_outlives_its_pair(void **state)
{
    (void)state;
    fixture f = make_fixture(&rows[0]);
    const kryla_pair_weights weights = {1, 1, 1};
    kryla_vector *x = random_vector(&f, f.info.packed[0]), *y = random_vector(&f, f.info.packed[0]);
    kryla_operator *A = NULL;
    kryla_pair *other = NULL;
    assert_fails(kryla_pair_operator(f.pair, 2, &weights, &A), KRYLA_BAD_OPTION, "spin");
    assert_fails(kryla_pair_operator(f.pair, 0, &(kryla_pair_weights){NAN, 0, 0}, &A),
                 KRYLA_NOT_FINITE, "finite");
    assert_fails(kryla_pair_pack(f.pair, 0, x, y), KRYLA_BAD_SIZE, "wave function");
    assert_fails(kryla_pair_create(ctx, f.atom, &(kryla_symmetry){1, 0, 1}, &other),
                 KRYLA_BAD_ARGUMENT, "max_l");
    assert_ok(kryla_pair_operator(f.pair, 0, &weights, &A));
    assert_ok(kryla_apply(A, x, y));
    number *before = read_values(y);
    kryla_atom_destroy(f.atom);
    kryla_pair_destroy(f.pair);
    assert_ok(kryla_apply(A, x, y));
    assert_close(read_values(y), before, (size_t)f.info.packed[0], 0);
    kryla_operator_destroy(A);
    kryla_vector_destroy(x);
    kryla_vector_destroy(y);
}

static void the_kernels_of_gpus_agree_too(void **state)
{
    (void)state;
    fixture f = make_fixture(&rows[1]);
    check_packing(&f, 1);
    check_product(&f, 1, &(kryla_pair_weights){0.3, -1, -1});
    kryla_atom_destroy(f.atom);
    kryla_pair_destroy(f.pair);
}

int main(void)
{
    struct CMUnitTest tests[COUNT(rows) + 2] = {
        cmocka_unit_test(the_dia_interface_gives_the_same_solution),
        cmocka_unit_test(misuse_is_refused_and_an_operator_outlives_its_pair)};
    ADD_ROWS(tests, rows, check_row);
    int failures = cmocka_run_group_tests(tests, open_device, close_device);
    const struct CMUnitTest shaped[] = {cmocka_unit_test(the_kernels_of_gpus_agree_too)};
    if (!getenv("KRYLA_TRAITS"))
        setenv("KRYLA_TRAITS", "cpu=no group_size=32", 1);
    return failures + cmocka_run_group_tests(shaped, open_device, close_device);
}
