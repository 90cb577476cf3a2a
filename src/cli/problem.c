#include "problem.h"
#include <inttypes.h>
#include <pthread.h>

typedef struct reading {
    problem *p;
    kryla_error error;
} reading;

static void *read_files(void *state)
{
    reading *r = state;
    operand *operands[] = {&r->p->vectors, &r->p->guess, &r->p->near_null, &r->p->pressure_weights};
    double start = now();
    kryla_status status = kryla_sparse_read(r->p->name, &r->p->host, &r->error);
    for (size_t i = 0; i < COUNT(operands) && !status; i++)
        if (operands[i]->path)
            status = kryla_dense_read(operands[i]->path, &operands[i]->array, &r->error);
    r->p->read_seconds = now() - start;
    return NULL;
}

void problem_read(problem *p, const invocation *call, const char *more_options)
{
    *p = (problem){.name = call->operands[0], .vectors.path = call->operands[1]};
    p->guess.path = flag_value(call, "guess");
    p->near_null.path = flag_value(call, "near-null");
    p->pressure_weights.path = flag_value(call, "pressure-weights");
    progress("reading %s", p->name);
    reading r = {.p = p};
    pthread_t reader;
    if (pthread_create(&reader, NULL, read_files, &r) != 0)
        fail(EXIT_RESOURCE, "cannot start a thread to read %s", p->name);

    char options[OPTIONS_SIZE] = "";
    append(options, sizeof options, "%s %s", call->options, more_options);
    double start = now();
    p->ctx = open_context(options, &p->device);
    p->open_seconds = now() - start;

    pthread_join(reader, NULL);
    check_error(&r.error);
}

static void give_hint(const problem *p, const operand *hint,
                      kryla_status (*set)(kryla_matrix *, const kryla_vector *))
{
    if (!hint->path)
        return;
    problem_require_rows(p, hint, p->info.rows, "rows");
    kryla_type type = is_complex(hint->array.type) ? as_complex(p->info.type) : p->info.type;
    kryla_vector *v = NULL;
    check(p->ctx, host_to_device(p->ctx, &hint->array, type, &v));
    check(p->ctx, set(p->A, v));
    kryla_vector_destroy(v);
}

void problem_upload(problem *p, const invocation *call)
{
    progress("storing the matrix on %s", p->device.name);
    check(p->ctx, kryla_matrix_from_sparse(p->ctx, &p->host, call->options, &p->A));
    check(p->ctx, kryla_matrix_describe(p->A, &p->info));
    give_hint(p, &p->near_null, kryla_matrix_set_near_null);
    give_hint(p, &p->pressure_weights, kryla_matrix_set_pressure_weights);
}

void problem_require_rows(const problem *p, const operand *v, int64_t rows, const char *what)
{
    if (v->path && v->array.rows != rows)
        fail(EXIT_USAGE, "%s is %" PRId64 " x %" PRId64 ", but %s has %" PRId64 " %s%s", v->path,
             v->array.rows, v->array.cols, p->name, rows, what,
             v->array.cols == rows ? "; each vector must be a column, so transpose it" : "");
}

kryla_type problem_vector_type(const problem *p)
{
    bool any_complex = is_complex(p->vectors.array.type) || is_complex(p->guess.array.type);
    return any_complex ? as_complex(p->info.type) : p->info.type;
}

void problem_close(problem *p)
{
    kryla_matrix_destroy(p->A);
    kryla_context_destroy(p->ctx);
    kryla_sparse_free(&p->host);
    kryla_dense_free(&p->vectors.array);
    kryla_dense_free(&p->guess.array);
    kryla_dense_free(&p->near_null.array);
    kryla_dense_free(&p->pressure_weights.array);
}

void write_vectors(const char *path, const kryla_dense *array)
{
    progress("writing %s", path);
    kryla_error error = {0};
    kryla_dense_write(array, path, &error);
    check_error(&error);
}

static const char *type_name(kryla_type type)
{
    static const char *const names[] = {
        [KRYLA_F64] = "float64",
        [KRYLA_F32] = "float32",
        [KRYLA_C128] = "complex128",
        [KRYLA_C64] = "complex64",
    };
    return names[type];
}

static const char *symmetry_name(const kryla_matrix_info *info)
{
    if (info->properties & KRYLA_SYMMETRIC)
        return "symmetric";
    return info->properties & KRYLA_HERMITIAN ? "hermitian" : "general";
}

/* Such as "real symmetric". */
static phrase kind_phrase(const kryla_matrix_info *info)
{
    phrase kind;
    snprintf(kind.text, sizeof kind.text, "%s %s%s", is_complex(info->type) ? "complex" : "real",
             symmetry_name(info), is_single(info->type) ? ", single precision" : "");
    return kind;
}

void print_matrix_line(const problem *p)
{
    progress_clear();
    printf("matrix     %s: %" PRId64 " x %" PRId64 ", %" PRId64 " entries, %s\n", p->name,
           p->info.rows, p->info.cols, p->info.nnz, kind_phrase(&p->info).text);
}

json_t *problem_json(const problem *p)
{
    const kryla_matrix_info *m = &p->info;
    return json_pack("{so sI sI sI ss ss ss so}", "matrix", json_text(p->name), "rows",
                     (json_int_t)m->rows, "cols", (json_int_t)m->cols, "nnz", (json_int_t)m->nnz,
                     "type", type_name(m->type), "symmetry", symmetry_name(m), "format", m->format,
                     "device", json_text(p->device.name));
}
