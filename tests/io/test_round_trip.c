/* Numbers against the C library's strtod, and what the writers write. */
#include "io/files.h"
#include <float.h>
#include <locale.h>
#include <signal.h>
#include <sys/resource.h>

enum { NUMBERS = 200000 };

/* Any finite bit pattern. */
static double random_double(void)
{
    uint64_t bits =
        random_below(2047) << 52 | random_below((size_t)1 << 52) | random_below(2) << 63;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void print_hard_number(char *text, size_t size, size_t k)
{
    static const char *const known[] = {"9007199254740993",
                                        "9007199254740995",
                                        "9007199254740993.00000000000000000000000001",
                                        "2.2250738585072011e-308",
                                        "1.7976931348623158e308",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "18446744073709551616",
                                        "0.000000000000000000000000000001",
                                        "00000000000000000000000.0",
                                        "1e23",
                                        "1e-99999999999999999999",
                                        "0e99999999999999999999",
                                        "-0"};
    double value = random_double() / 2;
    long double tie = ((long double)value + nextafter(value, 0)) / 2;
    if (k < COUNT(known))
        snprintf(text, size, "%s", known[k]);
    else if (k % 100 == 0) /* a whole tie, or one with a last digit far behind it */
        snprintf(text, size, "%.900Le", tie), text[890] = (char)('0' + (k % 200 == 0));
    else if (k % 2)
        snprintf(text, size, "%.*Le", 15 + (int)random_below(12), tie);
    else
        snprintf(text, size, "%.*g", 1 + (int)random_below(19), value);
}

static void numbers_are_correctly_rounded(void **state)
{
    (void)state;
    double *want = scratch(NUMBERS, sizeof *want);
    FILE *file = fopen(plain_path, "w");
    assert_non_null(file);
    random_seed(2);
    for (size_t k = 0; k < NUMBERS; k++) {
        char text[1024];
        print_hard_number(text, sizeof text, k);
        want[k] = strtod(text, NULL);
        fprintf(file, "%s\n", text);
    }
    fclose(file);
    kryla_dense got = read_dense(plain_path);
    assert_int_equal(got.rows, NUMBERS);
    assert_memory_equal(got.values, want, NUMBERS * sizeof *want);
    kryla_dense_free(&got);
}

static void written_numbers_keep_their_bits(void **state)
{
    (void)state;
    double *values = scratch(NUMBERS, sizeof *values), *next = values;
    random_seed(3);
    for (size_t k = 0; k < NUMBERS; k++)
        values[k] = random_double();
    for (int e = -1074; e < 1024 + 632; e++) {
        double power = e < 1024 ? ldexp(1, e) : pow(10, e - 1024 - 323);
        *next++ = power;
        *next++ = nextafter(power, 0);
        *next++ = nextafter(power, INFINITY);
    }
    *next++ = -0.0;
    *next = DBL_MAX;
    assert_ok(kryla_dense_write(&(kryla_dense){NUMBERS, 1, values, KRYLA_F64}, plain_path, NULL));
    FILE *file = fopen(plain_path, "r");
    assert_non_null(file);
    char line[64];
    for (int k = -2; k < NUMBERS; k++) {
        assert_non_null(fgets(line, sizeof line, file));
        if (k >= 0)
            assert_memory_equal(&(double){strtod(line, NULL)}, &values[k], sizeof(double));
    }
    fclose(file);

    assert_ok(kryla_dense_write(&(kryla_dense){NUMBERS / 8, 4, values, KRYLA_C128}, gzip_path, 0));
    kryla_dense back = read_dense(gzip_path);
    assert_true(back.rows == NUMBERS / 8 && back.cols == 4 && back.type == KRYLA_C128);
    assert_memory_equal(back.values, values, NUMBERS * sizeof *values);
    kryla_dense_free(&back);
}

static void assert_file_is(const char *want)
{
    char text[512] = "";
    FILE *file = fopen(plain_path, "r");
    assert_non_null(file);
    assert_int_equal(fread(text, 1, sizeof text - 1, file), strlen(want));
    fclose(file);
    assert_string_equal(text, want);
}

static void short_numbers_stay_short(void **state)
{
    (void)state;
    double values[] = {0.1, -2, 1.25, 1e300, 0, 123.456};
    assert_ok(kryla_dense_write(&(kryla_dense){3, 2, values, KRYLA_F64}, plain_path, NULL));
    assert_file_is(ARRAY "3 2\n1e-1\n-2\n1.25\n1e300\n0\n1.23456e2\n");
}

/* Few machines have a German locale installed, but most can compile one. */
static bool enter_german_locale(void)
{
    setenv("LOCPATH", folder, 1);
    bool entered = system("localedef -i de_DE -f ISO-8859-1 \"$LOCPATH/commas\"") == 0 &&
                   setlocale(LC_ALL, "commas");
    assert_int_equal(system("rm -rf \"${LOCPATH:?}/commas\""), 0);
    unsetenv("LOCPATH");
    return entered;
}

static void decimal_comma_locale(void **state)
{
    if (!enter_german_locale())
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    short_numbers_stay_short(state);
    kryla_dense x = read_dense(file_of("1.5\n4.9406564584124654e-324\n"));
    setlocale(LC_ALL, "C");
    assert_memory_equal(x.values, ((double[]){1.5, 0x1p-1074}), 2 * sizeof(double));
    kryla_dense_free(&x);
}

static void matrices_keep_their_bits(void **state)
{
    (void)state;
    const char *const names[] = {"shuffled7:20", "spline5:24"};
    for (size_t i = 0; i < 2 * COUNT(names); i++) {
        const char *path = i % 2 ? gzip_path : plain_path;
        kryla_sparse m = read_sparse(names[i / 2]);
        assert_ok(kryla_csr_write(&m.csr, path, NULL));
        kryla_sparse back = read_sparse(path);
        size_t rows = (size_t)m.csr.rows, nnz = (size_t)m.nnz;
        assert_true(back.nnz == m.nnz && back.csr.rows == m.csr.rows);
        assert_memory_equal(back.csr.row_start, m.csr.row_start, (rows + 1) * sizeof(int32_t));
        assert_memory_equal(back.csr.col, m.csr.col, nnz * sizeof(int32_t));
        assert_memory_equal(back.csr.values, m.csr.values, nnz * kryla_type_size(m.csr.type));
        kryla_sparse_free(&m);
        kryla_sparse_free(&back);
    }
}

static void blocks_from_one_in_single_precision(void **state)
{
    (void)state;
    int64_t starts[] = {1, 1, 2}, col[] = {2};
    kryla_csr csr = {2, 3, starts, col, (float[]){1, 2, 3, 4}, KRYLA_F32, KRYLA_INT64, 1, 2, true};
    assert_ok(kryla_csr_write(&csr, plain_path, NULL));
    assert_file_is(GENERAL "% ISTL_STRUCT blocked 2 2\n4 6 4\n3 3 1\n4 3 2\n3 4 3\n4 4 4\n");
    kryla_error error;
    col[0] = 4;
    kryla_csr_write(&csr, plain_path, &error);
    assert_error(&error, KRYLA_BAD_ARGUMENT, "col[0]");
    starts[1] = 3;
    kryla_csr_write(&csr, plain_path, &error);
    assert_error(&error, KRYLA_BAD_ARGUMENT, "row_start[2]");
}

static void a_failed_write_keeps_the_earlier_file(void **state)
{
    (void)state;
    kryla_error error;
    kryla_dense_write(&(kryla_dense){1, 1, &(double){NAN}, KRYLA_F64}, file_of("earlier"), &error);
    assert_error(&error, KRYLA_NOT_FINITE, "value 0");

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    kryla_dense zeros = {NUMBERS, 1, scratch(NUMBERS, sizeof(double)), KRYLA_F64};
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    kryla_dense_write(&zeros, plain_path, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_error(&error, KRYLA_WRITE_FAILED, plain_path);
    assert_file_is("earlier");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_correctly_rounded),
                                       cmocka_unit_test(written_numbers_keep_their_bits),
                                       cmocka_unit_test(short_numbers_stay_short),
                                       cmocka_unit_test(decimal_comma_locale),
                                       cmocka_unit_test(matrices_keep_their_bits),
                                       cmocka_unit_test(blocks_from_one_in_single_precision),
                                       cmocka_unit_test(a_failed_write_keeps_the_earlier_file)};
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
