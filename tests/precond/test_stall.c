/* A triangular solve whose wait runs out. Its kernel is built from sources that lose every result
 * and have no patience. */
#include "support/support.h"
#include <sys/stat.h>
#include <unistd.h>

enum { ROWS = 200 };

static const char *const folders[] = {"prelude", "precond", "precond/incomplete"};
static const char *const sources[][2] = {
    {"prelude/scalar.cl", ""},
    {"prelude/parallel.cl", ""},
    {"precond/incomplete/waiting.cl", "#define gives_up(round, control) (control[GAVE_UP] = 1)"},
    {"precond/incomplete/blocks.cl", "#define publish(w, at, value)"},
    {"precond/incomplete/sweep.cl", ""},
    {"precond/incomplete/schedule.cl", ""}};

static const char *path_in(const char *folder, const char *name)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = scratch(size, 1);
    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

static void copy_and_append(const char *from, const char *to, const char *line)
{
    static char text[1 << 16];
    FILE *in = fopen(from, "r"), *out = fopen(to, "w");
    assert_true(in && out);
    fprintf(out, "%.*s\n%s\n", (int)fread(text, 1, sizeof text, in), text, line);
    assert_int_equal(fclose(in) | fclose(out), 0);
}

static void a_wait_that_runs_out_is_an_error(void **state)
{
    (void)state;
    kryla_device_info device;
    assert_ok(kryla_context_device(ctx, &device));
    const char *root = getenv("KRYLA_SOURCE_DIR");
    if (!root || !(strstr(device.platform, "NVIDIA") || strstr(device.platform, "Portable"))) {
        skip(); /* others never wait */
        return;
    }
    host_matrix m = {.rows = ROWS, .cols = ROWS};
    for (size_t i = 0; i < ROWS; i++) {
        host_add(&m, i, i, 2);
        host_add(&m, i, i ? i - 1 : 1, -1);
    }
    kryla_matrix *A = make_matrix(&m, KRYLA_F32, "format=csr");
    kryla_vector *b = make_vector(KRYLA_F32, ROWS, random_values(KRYLA_F32, ROWS));
    kryla_vector *x = make_vector(KRYLA_F32, ROWS, NULL);
    kryla_factors *F;
    assert_ok(kryla_factors_analyse(A, KRYLA_ILU0, "", &F));
    assert_ok(kryla_factors_compute(F));

    char folder[] = "/tmp/kryla-XXXXXX";
    assert_non_null(mkdtemp(folder));
    for (size_t k = 0; k < COUNT(folders); k++)
        assert_int_equal(mkdir(path_in(folder, folders[k]), 0700), 0);
    for (size_t k = 0; k < COUNT(sources); k++)
        copy_and_append(path_in(path_in(root, "cl"), sources[k][0]), path_in(folder, sources[k][0]),
                        sources[k][1]);
    setenv("KRYLA_KERNEL_DIR", folder, 1);
    kryla_status status = kryla_factors_solve(F, KRYLA_BOTH, b, x);
    for (size_t k = 0; k < COUNT(sources); k++)
        unlink(path_in(folder, sources[k][0]));
    for (size_t k = COUNT(folders); k-- > 0;)
        rmdir(path_in(folder, folders[k]));
    rmdir(folder);
    assert_fails(status, KRYLA_DEVICE_FAILED, "stalled");
    kryla_factors_destroy(F);
    kryla_vector_destroy(b);
    kryla_vector_destroy(x);
    kryla_matrix_destroy(A);
}

int main(void)
{
    setenv("KRYLA_TRAITS", "cpu=no group_size=32", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_wait_that_runs_out_is_an_error)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}
