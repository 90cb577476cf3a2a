/* Fails each allocation and each OpenCL call of a scenario in turn. Without KRYLA_TEST_FULL, calls
 * with the same call stack count once. An argument selects tests by a pattern. */
#include "scenarios.h"
#include <malloc.h>

enum { MOST_SCENARIOS = 48 };

/* main() adds a row for every preconditioner of the option table. */
static scenario scenarios[MOST_SCENARIOS] = {
    {"opening", .run = open_and_build, .traits = "cpu=no group_size=8"},
    {"files", write_and_read, "rough7:3", .traits = NULL},
    {"products", transpose_and_square, "rough7:3", .options = "format=csr"},
    {"eigenvalue", find_an_eigenvalue, "poisson5:3", .options = "format=csr"},
    {"scattering", scatter, .options = "tiny"},
    {"value table", solve_and_update, "poisson5:21", .options = "format=dia precond=jacobi"},
    {"split", solve_and_update, "poisson27:4", .options = "format=csr precond=ilu0",
     .traits = "largest_buffer=7000"},
    {"sell", solve_and_update, "shuffled7:3", .options = "format=sell precond=jacobi"},
    {"block jacobi", solve_and_update, "block7:2", .options = "format=csr block=3 precond=jacobi"},
    {"classical", solve_and_update, "poisson5:12",
     .options = "format=csr precond=amg coarsening=classical smoother=dilu"},
};

static size_t list_scenarios(void)
{
    size_t count = 0;
    while (scenarios[count].run)
        count++;
    const kryla_option_info *option = kryla_option(0);
    for (int k = 1; strcmp(option->name, "precond") != 0; k++)
        option = kryla_option(k);
    for (const char *name = option->values; *name; count++) {
        int length = (int)strcspn(name, "|");
        bool needs_blocks = strncmp(name, "cpr", 3) == 0;
        scenario *s = &scenarios[count];
        *s =
            (scenario){.run = solve_and_update, .model = needs_blocks ? "block7:3" : "poisson5:12"};
        snprintf(s->name, sizeof s->name, "precond=%.*s", length, name);
        snprintf(s->options, sizeof s->options, "format=csr precond=%.*s%s", length, name,
                 needs_blocks ? " pressure=0" : "");
        name += length + (name[length] == '|');
    }
    return count;
}

/* Returns the number of points. */
static size_t run_with_fault(scenario *s, size_t target, uint64_t *stacks)
{
    faults.points = 0;
    faults.target = target;
    faults.fired = NULL;
    faults.stacks = stacks;
    faults.armed = true;
    s->run(s);
    faults.armed = false;
    assert_ok(kryla_context_finish(ctx));
    assert_ok(kryla_context_trim(ctx));
    return faults.points;
}

static bool is_first_with_its_stack(const uint64_t *stacks, size_t point)
{
    size_t first = 0;
    while (stacks[first] != stacks[point])
        first++;
    return first == point;
}

static int64_t device_memory(void)
{
    kryla_statistics statistics;
    assert_ok(kryla_context_statistics(ctx, &statistics));
    return statistics.memory_in_use;
}

/* A fault may send a run down a path that builds programs, which the context keeps. So what leaks
 * is counted once the context is closed. */
static void sweep(void **state)
{
    scenario *s = *state;
    if (s->traits)
        setenv("KRYLA_TRAITS", s->traits, 1);
    injector before = faults;
    assert_int_equal(open_device(NULL), 0);
    skip_unless_supported(KRYLA_F64);
    scenario_prepare(s);
    int64_t memory = device_memory();
    uint64_t *stacks = scratch(MOST_POINTS, sizeof *stacks);
    run_with_fault(s, SIZE_MAX, NULL); /* builds the programs */
    size_t points = run_with_fault(s, SIZE_MAX, stacks), tried = 0;
    assert_in_range(points, 1, MOST_POINTS);
    for (size_t point = 0; point < points; point++) {
        if (!getenv("KRYLA_TEST_FULL") && !is_first_with_its_stack(stacks, point))
            continue;
        run_with_fault(s, point, NULL);
        tried += faults.fired != NULL;
        if (device_memory() != memory)
            fail_msg("device memory leaked with point %zu failing (%s)", point, faults.fired);
    }
    print_message("%zu of %zu points failed in turn\n", tried, points);
    assert_true(tried > 0);
    kryla_sparse_free(&s->host);
    close_device(NULL);
    assert_int_equal(faults.allocations, before.allocations);
    assert_int_equal(faults.opencl_objects, before.opencl_objects);
}

static char *user_traits;

static int clean_up(void **state)
{
    (void)state;
    faults.armed = false;
    faults.kernel_limit = 0;
    return user_traits ? setenv("KRYLA_TRAITS", user_traits, 1) : unsetenv("KRYLA_TRAITS");
}

/* The heap includes what the driver keeps. */
static void many_rounds_keep_memory_flat(void **state)
{
    (void)state;
    assert_int_equal(open_device(NULL), 0);
    skip_unless_supported(KRYLA_F64);
    scenario *kinds[MOST_SCENARIOS];
    size_t count = 0, rounds = getenv("KRYLA_TEST_FULL") ? 10000 : 500, warm = 100;
    for (scenario *s = scenarios; s->run; s++)
        if (strncmp(s->name, "precond=", strlen("precond=")) == 0)
            scenario_prepare(kinds[count++] = s);
    faults.target = SIZE_MAX;
    faults.fired = NULL;
    faults.stacks = NULL;
    size_t heap = 0, allocations = 0;
    for (size_t round = 0; count && round < warm + rounds; round++) {
        if (round == warm) {
            heap = mallinfo2().uordblks;
            allocations = faults.allocations;
        }
        faults.armed = true;
        solve_once(kinds[round % count]);
        faults.armed = false;
    }
    double growth = (double)mallinfo2().uordblks - (double)heap;
    print_message("%zu rounds changed the heap by %.0f bytes\n", rounds, growth);
    assert_true(growth < 200e3);
    assert_int_equal(faults.allocations, allocations);
    for (size_t k = 0; k < count; k++)
        kryla_sparse_free(&kinds[k]->host);
    close_device(NULL);
}

static void kernels_may_allow_smaller_groups_than_the_device(void **state)
{
    (void)state;
    setenv("KRYLA_TRAITS", "cpu=no group_size=32 simd_width=8 ptx=0", 1);
    faults.kernel_limit = 16;
    faults.fired = NULL;
    assert_int_equal(open_device(NULL), 0);
    skip_unless_supported(KRYLA_F64);
    scenario cases[] = {
        {"", solve_once, "poisson27:6", .options = "format=csr precond=amg smoother=dilu"},
        {"", transpose_and_square, "poisson27:6", .options = "format=sell"}};
    for (scenario *s = cases; s < cases + COUNT(cases); s++) {
        scenario_prepare(s);
        s->run(s);
        kryla_sparse_free(&s->host);
    }
    close_device(NULL);
}

int main(int argc, char **argv)
{
    enum { SINGLES = 2 };
    static struct CMUnitTest tests[MOST_SCENARIOS + SINGLES] = {
        cmocka_unit_test_teardown(kernels_may_allow_smaller_groups_than_the_device, clean_up),
        cmocka_unit_test_teardown(many_rounds_keep_memory_flat, clean_up)};
    size_t count = list_scenarios();
    for (size_t k = 0; k < count; k++)
        tests[k + SINGLES] =
            (struct CMUnitTest){scenarios[k].name, sweep, NULL, clean_up, &scenarios[k]};
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const char *traits = getenv("KRYLA_TRAITS");
    user_traits = traits ? strdup(traits) : NULL;
    return _cmocka_run_group_tests("faults", tests, count + SINGLES, NULL, NULL);
}
