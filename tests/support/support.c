#include "support/support.h"
#include <dirent.h>
#include <unistd.h>

kryla_context *ctx;

static struct allocation {
    struct allocation *next;
    max_align_t memory[];
} * allocations;

static uint64_t random_state;
static int64_t memory_at_start;

static int64_t memory_in_use(void)
{
    kryla_statistics statistics = {0};
    kryla_context_statistics(ctx, &statistics);
    return statistics.memory_in_use;
}

int open_device(void **state)
{
    (void)state;
    if (kryla_context_create("", &ctx)) {
        print_error("%s\n", kryla_last_error(ctx));
        return 1;
    }
    memory_at_start = memory_in_use();
    return 0;
}

int close_device(void **state)
{
    (void)state;
    int64_t leaked = memory_in_use() - memory_at_start;
    kryla_context_destroy(ctx);
    ctx = NULL;
    while (allocations) {
        struct allocation *next = allocations->next;
        free(allocations);
        allocations = next;
    }
    if (leaked) {
        print_error("%lld bytes of device memory are still in use\n", (long long)leaked);
        exit(EXIT_FAILURE); /* cmocka does not count a failed group tear-down */
    }
    return 0;
}

void add_tests(struct CMUnitTest *tests, size_t room, CMUnitTestFunction function, const void *rows,
               const char *const *first_name, size_t count, size_t row_size)
{
    size_t used = 0;
    while (used < room && tests[used].test_func)
        used++;
    assert_in_range(count, 1, room - used);
    for (size_t k = 0; k < count; k++)
        tests[used + k] = (struct CMUnitTest){
            .name = *(const char *const *)((const char *)first_name + k * row_size),
            .test_func = function,
            .initial_state = (char *)rows + k * row_size};
}

void check_status(kryla_status got, kryla_status want, const char *words, const char *file,
                  int line)
{
    if (got == want && (!*words || strstr(kryla_last_error(ctx), words)))
        return;
    print_error("expected %s '%s', got %s: %s\n", kryla_status_name(want), words,
                kryla_status_name(got), got ? kryla_last_error(ctx) : "");
    _fail(file, line);
}

void check_close(const number *got, const number *want, size_t count, double tolerance,
                 const char *file, int line)
{
    double error = 0, size = 0;
    size_t worst = 0;
    for (size_t i = 0; i < count; i++) {
        error = hypot(error, cabs(got[i] - want[i]));
        size = hypot(size, cabs(want[i]));
        if (!(cabs(got[i] - want[i]) <= cabs(got[worst] - want[worst])))
            worst = i;
    }
    if (error <= tolerance * size)
        return;
    print_error("relative error %g exceeds %g; entry %zu is %.17g%+.17gi, not %.17g%+.17gi\n",
                error / size, tolerance, worst, creal(got[worst]), cimag(got[worst]),
                creal(want[worst]), cimag(want[worst]));
    _fail(file, line);
}

bool is_complex(kryla_type type)
{
    return type == KRYLA_C64 || type == KRYLA_C128;
}

static bool is_double(kryla_type type)
{
    return type == KRYLA_F64 || type == KRYLA_C128;
}

bool is_supported(kryla_type type)
{
    kryla_device_info device;
    assert_ok(kryla_context_device(ctx, &device));
    return device.has_fp64 || !is_double(type);
}

void skip_unless_supported(kryla_type type)
{
    if (!is_supported(type))
        skip();
}

double tolerance_of(kryla_type type)
{
    return is_double(type) ? 1e-13 : 3e-5;
}

void *scratch(size_t count, size_t size)
{
    struct allocation *a = calloc(1, sizeof *a + count * size);
    if (!a)
        abort();
    a->next = allocations;
    allocations = a;
    return a->memory;
}

const char *shared_path(const char *name)
{
    enum { PATH_SIZE = 4096 };
    const char *root = getenv("KRYLA_SOURCE_DIR");
    char *path = scratch(PATH_SIZE, 1);
    snprintf(path, PATH_SIZE, "%s/../shared/%s", root ? root : ".", name);
    if (access(path, R_OK) != 0) {
        if (getenv("KRYLA_REQUIRE_SHARED"))
            fail_msg("%s is missing", path);
        skip();
    }
    return path;
}

void remove_flat_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *item; (item = readdir(folder));)
        unlinkat(dirfd(folder), item->d_name, 0);
    closedir(folder);
    rmdir(path);
}

void random_seed(uint64_t seed)
{
    random_state = seed;
}

size_t random_below(size_t limit)
{
    uint64_t z = random_state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return limit ? (size_t)((z ^ z >> 31) % limit) : 0;
}

static double random_part(void)
{
    return ((double)random_below(1 << 20) + 0.5) / (1 << 19) - 1;
}

number random_value(kryla_type type)
{
    double re = random_part();
    return is_complex(type) ? re + I * random_part() : re;
}

number *random_values(kryla_type type, size_t count)
{
    number *values = scratch(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = random_value(type);
    return values;
}

void *as_type(kryla_type type, const number *values, size_t count)
{
    void *array = scratch(count, (size_t)kryla_type_size(type));
    for (size_t i = 0; i < count; i++) {
        if (type == KRYLA_F32)
            ((float *)array)[i] = (float)creal(values[i]);
        else if (type == KRYLA_F64)
            ((double *)array)[i] = creal(values[i]);
        else if (type == KRYLA_C64)
            ((float complex *)array)[i] = (float complex)values[i];
        else
            ((number *)array)[i] = values[i];
    }
    return array;
}

static number *transposed(const number *values, size_t lines, size_t length)
{
    number *result = scratch(lines * length, sizeof *result);
    for (size_t line = 0; line < lines; line++)
        for (size_t k = 0; k < length; k++)
            result[k * lines + line] = values[line * length + k];
    return result;
}

kryla_vector *make_block(kryla_type type, size_t rows, size_t columns, kryla_layout layout,
                         const number *values)
{
    if (values && layout == KRYLA_ROW_MAJOR)
        values = transposed(values, columns, rows);
    kryla_shape shape = {
        .rows = (int64_t)rows, .cols = (int64_t)columns, .layout = layout, .type = type};
    kryla_vector *v = NULL;
    assert_ok(kryla_vector_create_block(ctx, &shape,
                                        values ? as_type(type, values, rows * columns) : NULL, &v));
    return v;
}

kryla_vector *make_vector(kryla_type type, size_t rows, const number *values)
{
    return make_block(type, rows, 1, KRYLA_COLUMN_MAJOR, values);
}

number *read_values(const kryla_vector *v)
{
    kryla_shape shape;
    assert_ok(kryla_vector_shape(v, &shape));
    size_t rows = (size_t)shape.rows, columns = (size_t)shape.cols;
    number *values = scratch(rows * columns, sizeof *values);
    assert_ok(kryla_vector_read(v, KRYLA_C128, values));
    return shape.layout == KRYLA_ROW_MAJOR ? transposed(values, rows, columns) : values;
}
