/* kryla solve */
#include "plot.h"
#include "problem.h"
#include <inttypes.h>
#include <string.h>

static const double PROGRESS_SECONDS = 0.1;

typedef struct solution {
    kryla_solver *solver;
    kryla_vector *x;
    int64_t columns;
    kryla_report report;
    kryla_error outcome; /* success, or why it did not converge */
    series history;
    bool keeps_history;
    double started, shown; /* when the solve began, and when progress was last shown */
} solution;

static int watch(void *user, int64_t iteration, double residual)
{
    solution *s = user;
    if (s->keeps_history)
        series_add(&s->history, (double)iteration, residual);
    if (now() - s->shown >= PROGRESS_SECONDS) {
        s->shown = now();
        progress("iteration %" PRId64 ", residual %.2e, %.1f s", iteration, residual,
                 s->shown - s->started);
    }
    return 0;
}

static void check_sizes(const problem *p)
{
    const kryla_csr *A = &p->host.csr;
    if (A->rows != A->cols)
        fail(EXIT_USAGE, "%s is %" PRId64 " x %" PRId64 ", but a solve needs a square matrix",
             p->name, A->rows, A->cols);
    problem_require_rows(p, &p->vectors, A->rows, "rows");
    problem_require_rows(p, &p->guess, A->cols, "columns");
    int64_t columns = p->vectors.path ? p->vectors.array.cols : 1;
    if (p->guess.path && p->guess.array.cols != columns)
        fail(EXIT_USAGE, "the guess %s has %" PRId64 " columns, but the right-hand side %" PRId64,
             p->guess.path, p->guess.array.cols, columns);
}

static void solve(const problem *p, solution *s)
{
    kryla_dense ones = p->vectors.path ? (kryla_dense){0} : host_ones(p->info.rows);
    const kryla_dense *given = p->vectors.path ? &p->vectors.array : &ones;
    kryla_shape shape = {.rows = given->rows, .cols = given->cols, .type = problem_vector_type(p)};
    kryla_vector *b = NULL;
    s->columns = shape.cols;
    check(p->ctx, host_to_device(p->ctx, given, shape.type, &b));
    check(p->ctx, p->guess.path ? host_to_device(p->ctx, &p->guess.array, shape.type, &s->x)
                                : kryla_vector_create_block(p->ctx, &shape, NULL, &s->x));
    free(ones.values);

    progress("setting up the solver");
    check(p->ctx, kryla_solver_create(p->A, p->guess.path ? "guess=x" : "", &s->solver));
    if (s->keeps_history || progress_is_shown())
        check(p->ctx, kryla_solver_set_monitor(s->solver, watch, s));
    s->started = now();
    s->outcome.status = kryla_solve(s->solver, b, s->x, &s->report);
    if (s->outcome.status != KRYLA_NOT_CONVERGED)
        check(p->ctx, s->outcome.status);
    snprintf(s->outcome.message, sizeof s->outcome.message, "%s", kryla_last_error(p->ctx));
    kryla_vector_destroy(b);
}

static void plot_history(const char *path, const problem *p, solution *s)
{
    const kryla_report *r = &s->report;
    char subtitle[256];
    snprintf(subtitle, sizeof subtitle, "%s, precond %s: %s after %" PRId64 " iterations",
             r->solver, r->precond, kryla_reason_name(r->reason), r->iterations);
    series lines[] = {s->history, {.label = "recomputed", .marked = true}};
    lines[0].label = "the method's estimate";
    series_add(&lines[1], (double)r->iterations, r->residual);
    plot_lines(path, &(line_plot){.title = p->name,
                                  .subtitle = subtitle,
                                  .x_label = "iteration",
                                  .y_label = "|b - Ax| / |b|",
                                  .whole_x = true,
                                  .logarithmic = true,
                                  .lines = lines,
                                  .count = COUNT(lines)});
    series_free(&lines[1]);
}

/* The solution goes first: it is what the time was spent on. */
static void write_files(const invocation *call, const problem *p, solution *s)
{
    if (flag_value(call, "output")) {
        kryla_dense x;
        check(p->ctx, host_from_device(s->x, &x));
        write_vectors(flag_value(call, "output"), &x);
        free(x.values);
    }
    if (flag_value(call, "plot"))
        plot_history(flag_value(call, "plot"), p, s);
    if (flag_value(call, "trace"))
        check(p->ctx, kryla_trace_write(p->ctx, flag_value(call, "trace")));
    if (flag_value(call, "graph"))
        check(p->ctx, kryla_solver_write_graph(s->solver, flag_value(call, "graph")));
}

static json_t *attempts_json(const char *lines)
{
    json_t *list = json_array();
    while (*(lines += strspn(lines, "\n"))) {
        size_t length = strcspn(lines, "\n");
        json_array_append_new(list, json_stringn(lines, length));
        lines += length;
    }
    return list;
}

static json_t *solution_json(const problem *p, const solution *s, double total_seconds)
{
    const kryla_report *r = &s->report;
    json_t *seconds =
        json_pack("{sf sf sf sf sf sf sf}", "read", p->read_seconds, "open", p->open_seconds,
                  "compile", r->compile_seconds, "upload", r->upload_seconds, "setup",
                  r->setup_seconds, "solve", r->solve_seconds, "total", total_seconds);
    json_t *object = problem_json(p);
    json_object_update_new(
        object, json_pack("{sI sb ss sI so ss ss so so}", "columns", (json_int_t)s->columns,
                          "converged", r->converged, "reason", kryla_reason_name(r->reason),
                          "iterations", (json_int_t)r->iterations, "residual",
                          json_figure(r->residual), "solver", r->solver, "precond", r->precond,
                          "attempts", attempts_json(r->attempts), "seconds", seconds));
    return object;
}

static void print_solution(const invocation *call, const problem *p, const solution *s)
{
    const kryla_report *r = &s->report;
    print_matrix_line(p);
    printf("device     %s, format %s\n", p->device.name, p->info.format);
    json_t *attempts = attempts_json(r->attempts);
    for (size_t i = 0; json_array_size(attempts) > 1 && i < json_array_size(attempts); i++)
        printf("%-11s%s\n", i ? "" : "tried", json_string_value(json_array_get(attempts, i)));
    json_decref(attempts);
    printf("solver     %s, precond %s\n", r->solver, r->precond);
    if (r->converged)
        printf("result     converged");
    else
        printf("result     NOT converged (%s)", kryla_reason_name(r->reason));
    printf(" after %" PRId64 " iteration%s, residual %.2e", r->iterations,
           r->iterations == 1 ? "" : "s", r->residual);
    if (s->columns > 1)
        printf(" (the largest of %" PRId64 " columns)", s->columns);
    printf("\ntime       read %s, compile %s, upload %s, setup %s, solve %s\n",
           seconds_phrase(p->read_seconds).text, seconds_phrase(r->compile_seconds).text,
           seconds_phrase(r->upload_seconds).text, seconds_phrase(r->setup_seconds).text,
           seconds_phrase(r->solve_seconds).text);
    if (flag_value(call, "output"))
        printf("written    %s\n", flag_value(call, "output"));
}

static int run_solve(const invocation *call)
{
    double start = now();
    check_outputs(call, (const char *[]){"output", "plot", "trace", "graph", NULL});
    problem p;
    problem_read(&p, call, flag_value(call, "trace") ? "profile=on" : "");
    check_sizes(&p);
    problem_upload(&p, call);
    kryla_sparse_free(&p.host); /* on a CPU the solver needs that memory */

    solution s = {.keeps_history = flag_value(call, "plot") != NULL};
    solve(&p, &s);
    write_files(call, &p, &s);
    if (call->json)
        print_json(solution_json(&p, &s, now() - start));
    else
        print_solution(call, &p, &s);
    if (s.outcome.status)
        complain("%s", s.outcome.message);
    series_free(&s.history);
    kryla_vector_destroy(s.x);
    kryla_solver_destroy(s.solver);
    problem_close(&p);
    return exit_status_of(s.outcome.status);
}

static const flag flags[] = {
    {"output", "X", "write the solution as a Matrix Market array", 'o'},
    {"guess", "X0", "start from the vectors in this file", 0},
    {"near-null", "V", "vectors that A nearly annihilates, such as rigid motions, for AMG", 0},
    {"pressure-weights", "W", "the simulator's own weights for CPR, one for each row", 0},
    {"plot", "F.svg", "draw the residual history", 0},
    {"trace", "F.json", "write the time and bytes of every kernel, for Perfetto or Chrome", 0},
    {"graph", "F.dot", "draw one iteration's kernels and their dependencies, for Graphviz", 0},
    {0},
};

const command solve_command = {
    .name = "solve",
    .operands = "A [B]",
    .summary = "Solves A X = B",
    .details =
        "B may have many columns, and be complex when A is real. Without it, B is all ones.\n"
        "A solve that does not converge writes its best X and ends with status 1.\n",
    .least_operands = 1,
    .most_operands = 2,
    .flags = flags,
    .run = run_solve,
};
