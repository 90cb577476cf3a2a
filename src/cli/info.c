/* kryla info */
#include "plot.h"
#include "problem.h"
#include <inttypes.h>

static const char *diagonal_name(const kryla_matrix_info *m)
{
    if (m->properties & KRYLA_DEFINITE_DIAGONAL)
        return "real, of one sign";
    return m->properties & KRYLA_FULL_DIAGONAL ? "no zeros" : "has zeros";
}

static void print_info(const problem *p)
{
    const kryla_matrix_info *m = &p->info;
    print_matrix_line(p);
    printf("rows       %.1f entries on average, %" PRId64 " at most\n",
           (double)m->nnz / (double)MAX(m->rows, 1), m->longest_row);
    printf("structure  %" PRId64 " diagonals, bandwidth %" PRId64, m->diagonals, m->bandwidth);
    if (m->block > 1)
        printf(", %d x %d blocks", m->block, m->block);
    if (m->rows == m->cols)
        printf("\ndiagonal   %s", diagonal_name(m));
    printf("\ndevice     %s\nformat     %s", p->device.name, m->format);
    if (m->chunk)
        printf(", chunk %d, sigma %d", m->chunk, m->sigma);
    if (m->half_stored)
        printf(", one triangle stored");
    if (m->short_columns)
        printf(", 16-bit columns");
    if (m->table_size)
        printf(", a table of %d values", m->table_size);
    if (m->stencils)
        printf(", a table of %d stencils", m->stencils);
    if (m->long_rows)
        printf(", long rows apart: %" PRId64, m->long_rows);
    printf("\nmemory     %s", bytes_phrase((double)m->bytes).text);
    if (m->map_bytes)
        printf(", and %s for value updates", bytes_phrase((double)m->map_bytes).text);
    putchar('\n');
}

static json_t *info_json(const problem *p)
{
    const kryla_matrix_info *m = &p->info;
    json_t *object = problem_json(p);
    json_object_update_new(
        object, json_pack("{sb sb sb sb sI sI sI si}", "symmetric", m->properties & KRYLA_SYMMETRIC,
                          "hermitian", m->properties & KRYLA_HERMITIAN, "full_diagonal",
                          m->properties & KRYLA_FULL_DIAGONAL, "definite_diagonal",
                          m->properties & KRYLA_DEFINITE_DIAGONAL, "longest_row",
                          (json_int_t)m->longest_row, "bandwidth", (json_int_t)m->bandwidth,
                          "diagonals", (json_int_t)m->diagonals, "block", m->block));
    json_object_update_new(object,
                           json_pack("{si si sb sb si si sI sI sI}", "chunk", m->chunk, "sigma",
                                     m->sigma, "half_stored", m->half_stored, "short_columns",
                                     m->short_columns, "table_size", m->table_size, "stencils",
                                     m->stencils, "long_rows", (json_int_t)m->long_rows, "bytes",
                                     (json_int_t)m->bytes, "map_bytes", (json_int_t)m->map_bytes));
    return object;
}

static int run_info(const invocation *call)
{
    check_outputs(call, (const char *[]){"plot", NULL});
    problem p;
    problem_read(&p, call, "");
    problem_upload(&p, call);
    if (flag_value(call, "plot"))
        plot_pattern(flag_value(call, "plot"), p.name, &p.host);
    if (call->json)
        print_json(info_json(&p));
    else
        print_info(&p);
    problem_close(&p);
    return EXIT_SUCCESS;
}

static const flag flags[] = {
    {"plot", "F.svg", "draw the pattern of the entries", 0},
    {0},
};

const command info_command = {
    .name = "info",
    .operands = "A",
    .summary = "Describes a matrix and the format it would get",
    .least_operands = 1,
    .most_operands = 1,
    .flags = flags,
    .least_scope = KRYLA_OF_MATRIX,
    .run = run_info,
};
