/* Linear combinations and reductions: one step that does either or both. */
#include "vector/algebra.h"

/* One pass over y. It updates if `terms` is set, and reduces if `result` is. */
typedef struct combination {
    const kryla_term *terms;
    size_t count;
    const vector *y;
    kryla_reduction kind;
    const vector *partner, *result;
    const kryla_team *team;
} combination;

static const kryla_term no_terms[1];

/* What the kernel and the messages call the parts of each term. */
#define NAMES(k) "X" #k, "T" #k, "a of term " #k, "x of term " #k, "times of term " #k
static const struct {
    const char *x_macro, *times_macro, *a, *x, *times;
} names[KRYLA_MAX_TERMS] = {{NAMES(0)}, {NAMES(1)}, {NAMES(2)}, {NAMES(3)}};

static bool is_dot(kryla_reduction kind)
{
    return kind == KRYLA_DOT || kind == KRYLA_DOT_UNCONJUGATED;
}

/* Kernels take their pointers to be distinct, so a factor that is y is read through y. */
static field factor_field(step *s, const char *name, const vector *v, field *y)
{
    bool is_y = v && vectors_coincide(v, &y->vector);
    step_define_word(s, name, !v ? "from_nowhere" : is_y ? "from_y" : "from_field");
    if (is_y)
        y->mode = ACCESS_UPDATE;
    if (!v || is_y)
        return field_in(NULL);
    vector wide = vector_repeated(v, s->columns);
    return field_in(&wide);
}

static void add_terms(step *s, const combination *c, field *y, field *fields)
{
    size_t kept = 0;
    for (const kryla_term *t = c->terms; t < c->terms + c->count; t++) {
        if (scalar_is_zero(t->a))
            continue;
        fields[3 * kept] = field_coefficient(t->a, s->type);
        fields[3 * kept + 1] = factor_field(s, names[kept].x_macro, t->x, y);
        fields[3 * kept + 2] = factor_field(s, names[kept].times_macro, t->times, y);
        kept++;
    }
    step_define(s, "UPDATES", 1);
    step_define(s, "TERMS", kept);
    for (; kept < KRYLA_MAX_TERMS; kept++) {
        fields[3 * kept] = field_coefficient(scalar_of(0), s->type);
        fields[3 * kept + 1] = fields[3 * kept + 2] = field_in(NULL);
    }
}

static void run(const combination *c)
{
    const char *label = !c->result ? "combine" : c->terms ? "combine and reduce" : "reduce";
    step s = step_over(c->y, label, "vector/safe_norm.cl vector/reduction.cl vector/combine.cl");
    field fields[3 + 3 * KRYLA_MAX_TERMS] = {field_in(NULL), field_out(NULL),
                                             c->terms ? field_out(c->y) : field_in(c->y)};
    if (c->terms)
        add_terms(&s, c, &fields[2], &fields[3]);
    if (c->result) {
        bool has_partner = c->partner && !vectors_coincide(c->partner, c->y);
        vector result = vector_as_row(c->result, 0, s.columns);
        fields[0] = field_in(has_partner ? c->partner : NULL);
        fields[1] = field_out(&result);
        s.lean = s.type == KRYLA_F32;
        s.team = c->team;
        s.sums = c->kind == KRYLA_NORM_2 ? 3 : 1;
        step_define(&s, "REDUCTION",
                    is_dot(c->kind) && !type_is_complex(s.type) ? KRYLA_DOT : (int)c->kind);
        step_define(&s, "HAS_PARTNER", has_partner);
    }
    step_run(&s, fields, c->terms ? COUNT(fields) : 3);
}

static void run_to_host(combination c, kryla_complex *results)
{
    arena scratch = arena_on(c.y->ctx);
    vector own = vector_like(&scratch, c.y, 1);
    if (!c.result)
        c.result = &own;
    if (c.y->ctx->recording)
        fail(c.y->ctx, KRYLA_BAD_ARGUMENT,
             "a result cannot go to the host while a graph is being recorded");
    run(&c);
    vector_read(c.result, KRYLA_C128, results);
    arena_release(&scratch);
}

static combination reduction_of(kryla_reduction kind, const vector *x, const vector *y,
                                const vector *result)
{
    return (combination){.y = y ? y : x, .kind = kind, .partner = y ? x : NULL, .result = result};
}

void vector_combine_reduce(const kryla_term *terms, size_t count, const vector *y,
                           kryla_reduction kind, const vector *w, const vector *result)
{
    run(&(combination){count ? terms : no_terms, count, y, kind, w, result, NULL});
}

void vector_combine(const kryla_term *terms, size_t count, const vector *y)
{
    vector_combine_reduce(terms, count, y, KRYLA_DOT, NULL, NULL);
}

void vector_axpby(kryla_scalar a, const vector *x, kryla_scalar b, const vector *y)
{
    vector_combine(TERMS(term_of(b, y), term_of(a, x)), y);
}

void vector_norm(const kryla_team *team, const vector *x, const vector *result)
{
    run(&(combination){.y = x, .kind = KRYLA_NORM_2, .result = result, .team = team});
}

void vector_reduce_to_host(kryla_reduction kind, const vector *x, const vector *y,
                           kryla_complex *results)
{
    run_to_host(reduction_of(kind, x, y, NULL), results);
}

static bool check_input(const vector *v, const char *name, const combination *c)
{
    return (!c->terms || check_same_or_apart(v, name, c->y)) &&
           (!c->result || check_apart(v, name, c->result, "the result"));
}

static bool check_term(const combination *c, size_t k)
{
    const kryla_term *t = &c->terms[k];
    const vector *y = c->y;
    const char *a = names[k].a, *x = names[k].x, *times = names[k].times;
    return check_scalar(&t->a, a, y) &&
           (!t->a.device ||
            (check_apart(t->a.device, a, y, "y") && check_input(t->a.device, a, c))) &&
           (!t->x || (check_like(t->x, x, y, y->rows) && check_input(t->x, x, c))) &&
           (!t->times ||
            (check_like_or_column(t->times, times, y, y->rows) && check_input(t->times, times, c)));
}

static bool check_terms(const combination *c)
{
    if (c->count > KRYLA_MAX_TERMS)
        return fail(c->y->ctx, KRYLA_BAD_ARGUMENT, "a combination has 0 to %d terms, not %d",
                    KRYLA_MAX_TERMS, (int)c->count);
    for (size_t k = 0; k < c->count; k++)
        if (!check_term(c, k))
            return false;
    return true;
}

static bool check_reduction(const combination *c, const char *partner, bool goes_to_host)
{
    const vector *y = c->y, *result = c->result;
    if ((unsigned)c->kind > KRYLA_NORM_MAX)
        return fail(y->ctx, KRYLA_BAD_ARGUMENT, "%d is not a kryla_reduction", (int)c->kind);
    if (is_dot(c->kind) != (c->partner != NULL))
        return fail(y->ctx, KRYLA_BAD_ARGUMENT, "a dot takes two vectors, and a sum or norm one");
    if (c->partner &&
        !(check_like(c->partner, partner, y, y->rows) && check_input(c->partner, partner, c)))
        return false;
    if (!result)
        return goes_to_host || fail(y->ctx, KRYLA_BAD_ARGUMENT, "on_host and on_device are NULL");
    bool is_row = result->rows == 1;
    return check_vector(y->ctx, result, "the result", y->type, is_row ? 1 : y->columns,
                        is_row ? y->columns : 1) &&
           check_apart(y, "a vector", result, "the result");
}

static kryla_status reduce_checked(combination c, const char *partner, kryla_complex *on_host)
{
    if (check_reduction(&c, partner, on_host != NULL) && check_terms(&c)) {
        if (on_host)
            run_to_host(c, on_host);
        else
            run(&c);
    }
    return leave(c.y->ctx);
}

kryla_status kryla_vector_combine(const kryla_term *terms, int count, kryla_vector *y)
{
    if (!y || (count && !terms))
        return REFUSE_NULL(y ? y->ctx : NULL);
    if (check_terms(&(combination){.terms = terms, .count = (size_t)count, .y = y}))
        vector_combine(terms, (size_t)count, y);
    return leave(y->ctx);
}

kryla_status kryla_vector_axpby(kryla_scalar a, const kryla_vector *x, kryla_scalar b,
                                kryla_vector *y)
{
    if (!x || !y)
        return REFUSE_NULL(x ? x->ctx : y ? y->ctx : NULL);
    if (check_like(x, "x", y, y->rows) && check_same_or_apart(x, "x", y) &&
        check_scalar(&a, "a", y) && (!a.device || check_apart(a.device, "a", y, "y")) &&
        check_scalar(&b, "b", y) && (!b.device || check_apart(b.device, "b", y, "y")))
        vector_axpby(a, x, b, y);
    return leave(y->ctx);
}

kryla_status kryla_vector_reduce(kryla_reduction kind, const kryla_vector *x, const kryla_vector *y,
                                 kryla_complex *on_host, kryla_vector *on_device)
{
    if (!x)
        return REFUSE_NULL(y ? y->ctx : NULL);
    if (y && !check_like(y, "y", x, x->rows))
        return leave(x->ctx);
    return reduce_checked(reduction_of(kind, x, y, on_device), "x", on_host);
}

kryla_status kryla_vector_combine_reduce(const kryla_term *terms, int count, kryla_vector *y,
                                         kryla_reduction kind, const kryla_vector *w,
                                         kryla_complex *on_host, kryla_vector *on_device)
{
    if (!y || (count && !terms))
        return REFUSE_NULL(y ? y->ctx : NULL);
    combination c = {count ? terms : no_terms, (size_t)count, y, kind, w, on_device, NULL};
    return reduce_checked(c, "w", on_host);
}
