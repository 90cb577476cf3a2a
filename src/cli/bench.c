/* kryla bench: choosing rows, running them and printing the results. */
#include "bench.h"
#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const bench_family *const families[] = {
    &copy_family,       &spmv_family,          &spmm8_family,           &cg_family,
    &vector_family,     &fused_family,         &fused8_family,          &residual_family,
    &inner_family,      &update_family,        &zgemm_family,           &ic0_analyse_family,
    &ic0_factor_family, &ic0_apply_family,     &ilu0_analyse_family,    &ilu0_factor_family,
    &ilu0_apply_family, &scatter_solve_family, &scatter_process_family, &amg_total_family,
    &amg_solve_family,  &cpr_total_family,     &cpr_step_family,
};

enum { MAX_ROWS = 1024 };

typedef struct row {
    const bench_family *family;
    const char *subject;
    bool is_standard;
} row;

typedef struct row_list {
    row rows[MAX_ROWS];
    int count;
} row_list;

static const char *name_of(const row *r, char name[PATH_MAX])
{
    snprintf(name, PATH_MAX, "%s/%s", r->family->name, r->subject);
    return name;
}

/* Keeps the rows of one subject together, so that its matrix is made once. */
static void add_row(row_list *list, row added)
{
    int place = list->count;
    for (int i = 0; i < list->count; i++) {
        if (strcmp(list->rows[i].subject, added.subject) != 0)
            continue;
        if (list->rows[i].family == added.family)
            return;
        place = i + 1;
    }
    if (list->count == MAX_ROWS)
        fail(EXIT_USAGE, "one run takes at most %d rows", MAX_ROWS);
    row *at = &list->rows[place];
    memmove(at + 1, at, (size_t)(list->count++ - place) * sizeof *at);
    *at = added;
}

static bool add_standard_rows(row_list *list, const char *filter)
{
    bool found = false, is_glob = strpbrk(filter, "*?[") != NULL;
    for (size_t f = 0; f < COUNT(families); f++) {
        for (const char *const *subject = families[f]->subjects; *subject; subject++) {
            row r = {families[f], *subject, true};
            char name[PATH_MAX];
            name_of(&r, name);
            if (is_glob ? fnmatch(filter, name, 0) == 0 : strstr(name, filter) != NULL) {
                add_row(list, r);
                found = true;
            }
        }
    }
    return found;
}

static const bench_family *family_before_slash(const char *filter)
{
    for (size_t f = 0; f < COUNT(families); f++) {
        size_t length = strlen(families[f]->name);
        if (strncmp(filter, families[f]->name, length) == 0 && filter[length] == '/')
            return families[f];
    }
    return NULL;
}

static void add_rows(row_list *list, const char *filter)
{
    const bench_family *family = family_before_slash(filter);
    const char *subject = family ? strchr(filter, '/') + 1 : "", *size = strchr(subject, ':');
    bool is_glob = strpbrk(filter, "*?[") != NULL;
    /* cg/poisson7:12 is a model of its own, not a part of cg/poisson7:128. */
    bool is_whole = access(subject, F_OK) == 0 || (size && size[1] && !is_glob);
    if (!is_whole && add_standard_rows(list, filter))
        return;
    if (!family || (is_glob && !is_whole))
        fail(EXIT_USAGE,
             "no row matches '%s'; 'kryla bench --list' shows them, and a row such as "
             "spmv/FILE takes a matrix of your own",
             filter);
    add_row(list, (row){family, subject, false});
}

static void list_rows(const row_list *list, bool json)
{
    json_t *names = json_array();
    char name[PATH_MAX];
    for (int i = 0; i < list->count; i++) {
        json_array_append_new(names, json_text(name_of(&list->rows[i], name)));
        if (!json)
            puts(name);
    }
    if (json)
        print_json(json_pack("{sO}", "rows", names));
    json_decref(names);
}

typedef struct run {
    bench bench;
    bool json;
    bench_result copy;
    json_t *results;
    int exit_status;
} run;

static double bandwidth(const bench_result *result)
{
    return result->bytes / result->seconds;
}

static void report_row(run *r, const char *name, const bench_result *result)
{
    double share = bandwidth(result) / bandwidth(&r->copy);
    json_t *object =
        json_pack("{so so sI so so}", "name", json_text(name), "microseconds",
                  json_figure(result->seconds * 1e6), "bytes", (json_int_t)llround(result->bytes),
                  "share_of_copy", json_figure(share), "error", json_figure(result->error));
    json_object_update(object, result->details);
    json_array_append_new(r->results, object);
    progress_clear();
    if (!r->json) {
        printf("%-26s %9s %9s %7.0f%% %8.1e  %s\n", name, seconds_phrase(result->seconds).text,
               bytes_phrase(result->bytes).text, 100 * share, result->error, result->note);
        fflush(stdout);
    }
    if (!(result->error <= result->tolerance)) {
        complain("%s: the result is wrong: its error is %.1e, and rounding explains %.1e", name,
                 result->error, result->tolerance);
        r->exit_status = EXIT_RESOURCE;
    }
}

static void run_row(run *r, const row *next)
{
    bench *b = &r->bench;
    char name[PATH_MAX];
    progress("running %s", name_of(next, name));
    bool is_timed = next->family == &copy_family && next->is_standard;
    if (strcmp(b->subject, next->subject) != 0) {
        bench_drop_matrix(b);
        check(b->ctx, kryla_context_trim(b->ctx));
        b->subject = next->subject;
    }
    bench_result result = is_timed ? r->copy : (bench_result){.error = NAN};
    result.details = json_object();
    kryla_status status = is_timed ? KRYLA_OK : next->family->run(b, &result);
    if (!status) {
        report_row(r, name, &result);
    } else if (status == KRYLA_BAD_FILE && next->is_standard && !b->data) {
        complain("%s is left out: it needs --data DIR with its files", name);
    } else {
        complain("%s: %s", name, kryla_last_error(b->ctx));
        r->exit_status = MAX(r->exit_status, exit_status_of(status));
    }
    json_decref(result.details);
}

static int run_bench(const invocation *call)
{
    row_list list = {0};
    for (char **filter = call->operands; *filter; filter++)
        add_rows(&list, *filter);
    if (!call->operand_count)
        add_standard_rows(&list, "");
    if (flag_value(call, "list")) {
        list_rows(&list, call->json);
        return EXIT_SUCCESS;
    }
    run r = {.json = call->json, .results = json_array()};
    bench *b = &r.bench;
    *b = (bench){.options = call->options, .data = flag_value(call, "data")};
    b->ctx = open_context(call->options, &b->device);
    progress("measuring the copy bandwidth");
    b->subject = copy_family.subjects[0];
    check(b->ctx, copy_family.run(b, &r.copy));
    progress_clear();
    if (!r.json)
        printf("%s copies %s/s\n\n%-26s %9s %9s %8s %8s  %s\n", b->device.name,
               bytes_phrase(bandwidth(&r.copy)).text, "row", "time", "moved", "of copy", "error",
               "notes");
    for (int i = 0; i < list.count; i++)
        run_row(&r, &list.rows[i]);
    if (r.json)
        print_json(json_pack("{so so sO}", "device", json_text(b->device.name),
                             "copy_bytes_per_second", json_figure(bandwidth(&r.copy)), "results",
                             r.results));
    json_decref(r.results);
    bench_drop_matrix(b);
    kryla_context_destroy(b->ctx);
    return r.exit_status;
}

static const flag flags[] = {
    {"list", NULL, "print the names of the rows and run none", 0},
    {"data", "DIR", "the folder with the Matrix Market files of rows that need one", 0},
    {0},
};

const command bench_command = {
    .name = "bench",
    .operands = "[FILTER ...]",
    .summary = "Times operations beside the device's own bandwidth",
    .details = "A FILTER is a part of a row's name (spmv/, rough7) or a glob ('cg/*:160').\n"
               "Any model problem or file may follow the slash: cg/poisson7:100, spmv/A.mtx.\n"
               "Each time is the median of several warm runs, and each result is checked.\n",
    .most_operands = INT_MAX,
    .flags = flags,
    .run = run_bench,
};
