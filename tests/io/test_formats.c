/* Small files of every kind, in the spellings that users' tools give them. */
#include "io/files.h"

#define HB_TOP "title\n 3 1 1 1\n"
#define HB_INDICES "    1    3    4\n    1    2    2\n"
#define HB_RSA HB_TOP "RSA 2 2 3 0\n(3I5) (3I5) "

static struct sample {
    const char *name, *text;
    int nnz;
    number want[2][2];
} samples[] = {
    {"hermitian",
     BANNER "coordinate complex hermitian\n2 2 3\n1 1 2 0\n2 1 1 2\n2 2 3 0\n",
     4,
     {{2, 1 - 2 * I}, {1 + 2 * I, 3}}},
    {"complex symmetric",
     BANNER "coordinate complex symmetric\n2 2 3\n1 1 2 0\n2 1 1 2\n2 2 3 0\n",
     4,
     {{2, 1 + 2 * I}, {1 + 2 * I, 3}}},
    {"skew", BANNER "coordinate real skew-symmetric\n2 2 1\n2 1 3\n", 2, {{0, -3}, {3, 0}}},
    {"complex skew",
     BANNER "coordinate complex skew-symmetric\n2 2 1\n2 1 3 1\n",
     2,
     {{0, -3 - I}, {3 + I, 0}}},
    {"pattern", BANNER "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", 3, {{1, 1}, {1, 0}}},
    {"repeats are summed", GENERAL "2 2 2\n1 1 1\n1 1 2\n", 1, {{3, 0}, {0, 0}}},
    {"in the order given", GENERAL "2 2 3\n2 2 1e20\n2 2 -1e20\n2 2 1\n", 1, {{0, 0}, {0, 1}}},
    {"stored zeros stay", GENERAL "2 2 2\n2 1 0\n1 2 5\n", 2, {{0, 5}, {0, 0}}},
    {"no entries", GENERAL "2 2 0\n", 0, {{0, 0}, {0, 0}}},
    {"array", ARRAY "2 2\n1\n2\n3\n4\n", 4, {{1, 3}, {2, 4}}},
    {"hermitian array",
     BANNER "array complex hermitian\n2 2\n1 0\n2 1\n3 0\n",
     4,
     {{1, 2 - I}, {2 + I, 3}}},
    {"skew array", BANNER "array integer skew-symmetric\n2 2\n7\n", 2, {{0, -7}, {7, 0}}},
    {"Boeing hermitian",
     HB_TOP "cha 2 2 3 0\n(3I5) (3I5) (4F4.1)\n" HB_INDICES " 2.0 0.0-1.0-2.0\n 3.0 0.0\n",
     4,
     {{2, -1 + 2 * I}, {-1 - 2 * I, 3}}},
    {"Boeing pattern", HB_TOP "PUA 2 2 3 0\n(3I1) (3I1)\n134\n122\n", 3, {{1, 0}, {1, 1}}},
    {"Boeing skew", HB_TOP "IZA 2 2 1\n(3I2) (1I2) (1I2)\n 1 2 2\n 2\n 3\n", 2, {{0, -3}, {3, 0}}},
};

/* Each is [[4, 1], [1, 3]]. */
static struct spelling {
    const char *name, *text;
} spellings[] = {
    {"the diagonal is not mirrored",
     BANNER "coordinate real symmetric\n2 2 3\n1 1 4\n2 1 1\n2 2 3\n"},
    {"upper triangle", BANNER "coordinate integer symmetric\n2 2 3\n2 2 3\n1 2 1\n1 1 4\n"},
    {"CRLF", BANNER "array real symmetric\r\n2 2\r\n4\r\n1\r\n3\r\n"},
    {"CR", BANNER "array real symmetric\r2 2\r4\r1\r3\r"},
    {"byte-order mark", "\xef\xbb\xbf" ARRAY "2 2\n4\n1\n1\n3\n"},
    {"letter case", "%%matrixmarket MATRIX Array REAL Symmetric\n2 2\n4E0\n1e0\n3\n"},
    {"tabs", GENERAL "2\t2\t4\n\t1\t1\t4\t\n1 \t2\t1\n2\t1\t1\n2\t2\t3\n"},
    {"blank lines", "\n \n" ARRAY "\n%\n\n2 2\n\n4\n \n1\n1\n3\n\n\n"},
    {"comments", "% mine\n" ARRAY "% caf\xc3\xa9\n2 2 % size\n4\n# more\n1 % one\n1\n3\n%\n"},
    {"no last line end", ARRAY "2 2\n4\n1\n1\n3"},
    {"DOS end mark", ARRAY "2 2\n4\n1\n1\n3\n\x1a"},
    {"Fortran exponents", ARRAY "2 2\n0.4D+01\n+10.d-1\n.1+001\n3.q0\n"},
    {"real indices", GENERAL "2 2 4\n1.0e+00 1.0 4\n1 +2 1\n2 1 1\n02 2. 3\n"},
    {"Boeing", HB_RSA "(3E8.1)\n" HB_INDICES " 0.4E+01 0.1E+01 0.3E+01\n"},
    {"Boeing, fields touch", HB_RSA "(1P,3D7.1)\n" HB_INDICES "4.0D+001.0D+003.0D+00"},
    {"Boeing, groups", HB_RSA "(2(1X,ES8.1E3))\n" HB_INDICES " 4.0E+000 1.0E+000\n 3.0E+000\n"},
    {"Boeing, blank sign", HB_RSA "(3E8.1)\n" HB_INDICES " 0.4E 01 0.1E 01 0.3E 01\n"},
    {"Boeing, other widths", HB_RSA "(3E25.16)\n1 3 4\n1\t2\t2\n 4.0E0 1.0E0 3.0E0\n"},
    {"Boeing, blank title",
     "\r\n3 1 1 1\r\nrsa 2 2 3\r\n(3i1) (3i1) (3f2.0)\r\n134\r\n122\r\n4.1.3.\r\n"},
    {"Boeing, right-hand side",
     "title\n4 1 1 1 1\nRSA 2 2 3 0\n(3I5) (3I5) (3F4.1) (3F4.1)\nF 1 0\n" HB_INDICES
     " 4.0 1.0 3.0\n 5.0 4.0\n"},
};

static void check_file(const char *path, int nnz, const number want[2][2])
{
    kryla_sparse m = read_sparse(path);
    kryla_dense array = read_dense(path);
    assert_true(m.csr.rows == 2 && m.csr.cols == 2 && array.rows == 2 && array.cols == 2);
    assert_int_equal(m.nnz, nnz);
    for (int i = 0; i < 2; i++) {
        assert_near(row_product(&m.csr, i, false), want[i][0] + want[i][1], 0);
        assert_near(row_product(&m.csr, i, true), want[i][0] / 2 + want[i][1], 0);
        for (int j = 0; j < 2; j++)
            assert_near(value_at(array.type, array.values, 2 * j + i), want[i][j], 0);
    }
    kryla_sparse_free(&m);
    kryla_dense_free(&array);
}

static void check_sample(void **state)
{
    const struct sample *s = *state;
    check_file(file_of(s->text), s->nnz, s->want);
}

static void check_spelling(void **state)
{
    static const number want[2][2] = {{4, 1}, {1, 3}};
    const char *text = ((const struct spelling *)*state)->text;
    check_file(file_of(text), 4, want);
    if (*text == '\xef')
        return;
    for (size_t big = 0; big < 2; big++) { /* as UTF-16, which PowerShell writes */
        char wide[1024] = {0};
        wide[big] = '\xff';
        wide[!big] = '\xfe';
        for (size_t i = 0; text[i]; i++)
            wide[2 + 2 * i + big] = text[i];
        check_file(file_of_bytes(wide, 2 + 2 * strlen(text)), 4, want);
    }
}

static void bare_column(void **state)
{
    (void)state;
    kryla_dense b = read_dense(file_of("# from savetxt\r\n 1.5\r\n\r\n-2D0\r\n3"));
    assert_true(b.rows == 3 && b.cols == 1 && b.type == KRYLA_F64);
    assert_memory_equal(b.values, ((double[]){1.5, -2, 3}), 3 * sizeof(double));
    kryla_dense_free(&b);
}

static void block_size(void **state)
{
    (void)state;
    kryla_sparse m = read_sparse(file_of(GENERAL "% ISTL_STRUCT blocked 3 3\n6 6 1\n1 1 1\n"));
    assert_int_equal(m.block, 3);
    kryla_sparse_free(&m);
    m = read_sparse(file_of(ARRAY "% ISTL_STRUCT blocked 2 1\n2 1\n1\n1\n"));
    assert_int_equal(m.block, 0);
    kryla_sparse_free(&m);
}

/* Many windows and threads: entries from both triangles in any order, with repeats and gaps. */
static void large_random_file(void **state)
{
    (void)state;
    enum { N = 3000, ENTRIES = 400000 };
    number *want = scratch(N, sizeof *want);
    FILE *file = fopen(plain_path, "w");
    assert_non_null(file);
    fprintf(file, "%s%d %d %d\n", BANNER "coordinate complex hermitian\n", N, N, ENTRIES);
    random_seed(1);
    for (int k = 0; k < ENTRIES; k++) {
        size_t a = random_below(N), b = random_below(N), low = a < b ? a : b;
        size_t i = (a + b) % 2 ? low : a + b - low, j = a + b - i;
        number value = random_value(i == j ? KRYLA_F64 : KRYLA_C128);
        fprintf(file, "%zu %zu %.17g %.17g\n%s", i + 1, j + 1, creal(value), cimag(value),
                k % 1000 ? "" : "\n% gap\n");
        want[i] += value * (double)(j + 1) / N;
        want[j] += i == j ? 0 : conj(value) * (double)(i + 1) / N;
    }
    fflush(file);
    kryla_sparse m = read_sparse(plain_path);
    for (int i = 0; i < N; i++)
        assert_near(row_product(&m.csr, i, true), want[i], 1e-11);
    kryla_sparse_free(&m);
    fputs("1 1 1 0\n", file);
    fclose(file);
    assert_refused(plain_path, KRYLA_BAD_FILE, "line 400803: more entries");
}

int main(void)
{
    struct CMUnitTest tests[3 + COUNT(samples) + COUNT(spellings)] = {
        cmocka_unit_test(bare_column), cmocka_unit_test(block_size),
        cmocka_unit_test(large_random_file)};
    ADD_ROWS(tests, samples, check_sample);
    ADD_ROWS(tests, spellings, check_spelling);
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
