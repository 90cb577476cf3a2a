/* Damaged, ambiguous and oversized files. All run with at most 1 GB of address space. */
#include "io/files.h"
#include <sys/resource.h>

#define BAD KRYLA_BAD_FILE
#define ONE GENERAL "2 2 1\n"
#define HB_TOP "title\n3 1 1 1\n"
#define HB_HEADER HB_TOP "RUA 2 2 3 0\n(3I2) (3I2) (3E8.1)\n"
#define HB_INDICES HB_HEADER " 1 3 4\n 1 2 2\n"

static struct refusal {
    const char *name, *text;
    kryla_status status;
    const char *words;
} matrices[] = {
    {"empty", "", BAD, "empty"},
    {"blank", "\n \n", BAD, "empty"},
    {"no banner", "2 2 1\n1 1 1\n", BAD, "line 1: the file starts with '2'"},
    {"zip", "PK\3\4 and so on", BAD, "zip archive"},
    {"unknown field", BANNER "coordinate reel general\n", BAD, "line 1: the banner has 'reel'"},
    {"no symmetry", BANNER "coordinate real\n", BAD, "general, symmetric"},
    {"pattern array", BANNER "array pattern general\n1 1\n", BAD, "cannot be a pattern"},
    {"no sizes", GENERAL "%\n", BAD, "line 2: the file ends before its size"},
    {"two sizes", GENERAL "2 2\n", BAD, "line 2: expected the size line"},
    {"negative size", GENERAL "2 -2 0\n", BAD, "line 2: expected the size line"},
    {"oblong symmetry", BANNER "coordinate real symmetric\n2 3 0\n", BAD, "must be square"},
    {"row 0", ONE "0 1 1\n", BAD, "counts from 1"},
    {"column too large", ONE "\n1 3 1\n", BAD, "line 4: column 3 is not"},
    {"index wraps 32 bits", ONE "4294967297 1 1\n", BAD, "line 3: row 4294967297"},
    {"index wraps 64 bits", ONE "18446744073709551617 1 1\n", BAD, "line 3: row"},
    {"fractional index", ONE "1.5 1 1\n", BAD, "row 1.5 is not a whole number"},
    {"no value", ONE "1 1\n", BAD, "line 3: too few"},
    {"complex under a real banner", ONE "1 1 1 2\n", BAD, "line 3: too many"},
    {"decimal comma", ONE "1 1 1,5\n", BAD, "decimal comma"},
    {"semicolons", ONE "1;1;1\n", BAD, "semicolons"},
    {"typographic minus",
     ONE "1 1 \xe2\x88\x92"
         "1\n",
     BAD, "typographic minus"},
    {"asterisks", ONE "1 1 ****\n", BAD, "does not fit its field"},
    {"cut exponent", ONE "1 1 1.5e-", BAD, "'1.5e-' is not a number"},
    {"numbers touch", ONE "1 1 1.5-2\n", BAD, "'1.5-2' is not a number"},
    {"NaN", ONE "1 1 -NaN\n", KRYLA_NOT_FINITE, "line 3"},
    {"infinity", ONE "1 1 Infinity\n", KRYLA_NOT_FINITE, "line 3"},
    {"overflow", ONE "1 1 1.8e308\n", KRYLA_NOT_FINITE, "line 3: '1.8e308' is too large"},
    {"sum overflows", GENERAL "1 1 2\n1 1 1e308\n1 1 1e308\n", KRYLA_NOT_FINITE, "entry 2"},
    {"too few entries", GENERAL "2 2 2\n1 1 1\n", BAD, "line 3: the file ends after 1 of the 2"},
    {"too many entries", ONE "1 1 1\n\n2 2 1\n", BAD, "line 5: more entries than the 1"},
    {"both triangles", BANNER "coordinate real symmetric\n2 2 2\n2 1 1\n\n1 2 1\n", BAD,
     "line 5: entry (1, 2) is listed in both triangles"},
    {"skew diagonal", BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", BAD,
     "line 3: entry (1, 1) is not zero"},
    {"hermitian diagonal", BANNER "coordinate complex hermitian\n2 2 1\n2 2 1 1\n", BAD,
     "line 3: entry (2, 2) is not real"},
    {"ragged blocks", GENERAL "% ISTL_STRUCT blocked 3 3\n4 4 0\n", BAD, "block size 3"},
    {"huge blocks", GENERAL "% ISTL_STRUCT blocked 2000 2000\n", KRYLA_TOO_LARGE, "limit of 1024"},
    {"3e9 entries", GENERAL "9 9 3000000000\n", KRYLA_TOO_LARGE, "line 2"},
    {"3e9 rows", GENERAL "3000000000 9 1\n1 1 1\n", KRYLA_TOO_LARGE, "line 2"},
    {"size wraps 64 bits", GENERAL "18446744073709551617 1 0\n", KRYLA_TOO_LARGE, "line 2"},
    {"array wraps 32 bits", ARRAY "65536 65536\n", KRYLA_TOO_LARGE, "line 2"},
    {"empty promise", GENERAL "9 9 1999999999\n1 1 1\n", BAD, "line 2: the header promises"},
    {"empty rows", GENERAL "1999999999 1 1\n1 1 1\n", KRYLA_TOO_LARGE, "empty rows"},
    {"Boeing promise", HB_TOP "RUA 9 9 1999999999 0\n", BAD, "line 3: the header promises"},
    {"Boeing limit", HB_TOP "RUA 9 9 3000000000 0\n", KRYLA_TOO_LARGE, "line 3"},
    {"Boeing elements", HB_TOP "RSE 2 2 3 4\n", KRYLA_UNSUPPORTED, "elements"},
    {"Boeing header cut", HB_TOP "RUA 2 2 3 0\n", BAD, "inside its header"},
    {"Boeing format", HB_TOP "RUA 2 2 3 0\n(3I2) (3A2) (3E8.1)\n", BAD, "line 4: expected the"},
    {"Boeing pointers fall", HB_HEADER " 1 0 4\n", BAD, "line 5: '0' among the column pointers"},
    {"Boeing last pointer", HB_HEADER " 1 2 3\n", BAD, "line 5: '3' among the column pointers"},
    {"Boeing row", HB_HEADER " 1 3 4\n 1 3 2\n", BAD, "line 6: '3' among the row indices"},
    {"Boeing values missing", HB_INDICES, BAD, "3 of its values missing"},
    {"Boeing short line", HB_INDICES " 0.1E+01\n", BAD, "line 7: the values do not fit"},
    {"Boeing cut value", HB_INDICES " 0.1E+01 0.1E+01 0.1", BAD, "line 7: the file ends in the"},
    {"Boeing NaN", HB_INDICES " 0.1E+01     NaN 0.1E+01\n", KRYLA_NOT_FINITE, "line 7"},
    {"Boeing implied point", HB_INDICES " 0.1E+01      15 0.1E+01\n", BAD, "ambiguous"},
    {"Boeing surplus", HB_INDICES "1. 1. 1.\n1.\n", BAD, "line 8: more lines"},
};

static struct refusal vectors[] = {
    {"bare decimal comma", "1\n2,5\n", BAD, "line 2: '2,5' is not a number: write a decimal point"},
    {"bare pairs", "1 2\n3 4\n", BAD, "need a Matrix Market header"},
    {"bare heading", "b\n1\n", BAD, "line 1: 'b' is not a number"},
    {"bare NaN", "1\nnan\n", KRYLA_NOT_FINITE, "line 2"},
    {"spreadsheet error", "1\r\n#DIV/0!\r\n3\r\n", BAD, "line 2: '#DIV/0!' is not a number"},
    {"no-break space", "%%MatrixMarket\xc2\xa0matrix\n1\n", BAD, "line 1: the banner has"},
    {"only comments", "# nothing\n", BAD, "no numbers"},
    {"array by rows", ARRAY "2 2\n1 2\n3 4\n", BAD, "line 3: too many"},
    {"huge dense copy", GENERAL "40000 40000 1\n1 1 1\n", KRYLA_TOO_LARGE, "dense copy"},
};

static void check_matrix(void **state)
{
    const struct refusal *r = *state;
    assert_refused(file_of(r->text), r->status, r->words);
}

static void check_vector(void **state)
{
    const struct refusal *r = *state;
    kryla_dense array;
    kryla_error error;
    assert_int_equal(kryla_dense_read(file_of(r->text), &array, &error), r->status);
    assert_error(&error, r->status, r->words);
    assert_null(array.values);
}

static void what_is_no_text_file(void **state)
{
    (void)state;
    assert_refused("no/such.mtx", BAD, "cannot read");
    assert_refused(folder, BAD, "folder");
    assert_refused(file_of_bytes(scratch(1 << 22, 1), 1 << 22), BAD, "line 1: the line is longer");
    static const char holed[] = ONE "1 1 1\0 5\n";
    assert_refused(file_of_bytes(holed, sizeof holed - 1), BAD, "line 3");
    assert_int_equal(kryla_sparse_read(NULL, &(kryla_sparse){0}, NULL), KRYLA_BAD_ARGUMENT);
    assert_int_equal(kryla_dense_read(plain_path, NULL, NULL), KRYLA_BAD_ARGUMENT);
}

/* A pipe, like gzip, does not tell its size, so memory must follow what has been read. */
static void promise_in_a_pipe(void **state)
{
    (void)state;
    static const char *const texts[] = {
        GENERAL "1999999999 1999999999 1999999999\n1 1 1\n", ARRAY "44000 44000\n1\n",
        HB_TOP "RUA 1999999999 1999999999 1999999999\n(1I2) (1I2) (1F2.0)\n 1\n"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        int ends[2];
        char path[32];
        assert_int_equal(pipe(ends), 0);
        assert_int_equal(write(ends[1], texts[i], strlen(texts[i])), strlen(texts[i]));
        close(ends[1]);
        snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
        assert_refused(path, BAD, "the file ends");
        close(ends[0]);
    }
}

static void damaged_gzip(void **state)
{
    (void)state;
    kryla_sparse m = read_sparse("rough7:3");
    assert_int_equal(kryla_csr_write(&m.csr, gzip_path, NULL), KRYLA_OK);
    kryla_sparse_free(&m);
    unsigned char bytes[8192];
    FILE *file = fopen(gzip_path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    for (size_t cut = 1; cut < size; cut++)
        assert_refused(file_of_bytes(bytes, cut), BAD, cut > 1 ? "cut short" : "");
    bytes[size - 6] ^= 1; /* in the checksum */
    assert_refused(file_of_bytes(bytes, size), BAD, "damaged");
}

/* AddressSanitizer needs terabytes of address space, and then nothing can be mapped under a cap. */
static bool cap_memory(void)
{
    const struct rlimit capped = {(rlim_t)1 << 30, (rlim_t)1 << 30};
    FILE *sizes = fopen("/proc/self/statm", "r");
    char pages[64] = "";
    bool is_small = sizes && fgets(pages, sizeof pages, sizes) && strtoll(pages, NULL, 10) < 100000;
    if (sizes)
        fclose(sizes);
    return is_small && setrlimit(RLIMIT_AS, &capped) == 0;
}

static void too_little_memory(void **state)
{
    (void)state;
    if (!cap_memory())
        skip();
    assert_refused("rough7:400", KRYLA_NO_MEMORY, "too little host memory");
}

int main(void)
{
    cap_memory();
    struct CMUnitTest tests[4 + COUNT(matrices) + COUNT(vectors)] = {
        cmocka_unit_test(what_is_no_text_file), cmocka_unit_test(promise_in_a_pipe),
        cmocka_unit_test(damaged_gzip), cmocka_unit_test(too_little_memory)};
    ADD_ROWS(tests, matrices, check_matrix);
    ADD_ROWS(tests, vectors, check_vector);
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
