/* Launching steps: passes over rows that cl/vector/step.cl describes.
 *
 *     step s = step_over(&y, "scale", "vector/scale.cl");
 *     step_run(&s, FIELDS(field_in(&x), field_out(&y), field_coefficient(a, y.type)));
 *
 * A step serves any layout and any number of columns, and obeys the gate of a recording. */
#ifndef VECTOR_STEP_H
#define VECTOR_STEP_H

#include "vector/team.h"

typedef enum field_kind { FIELD_VECTOR, FIELD_PLAIN, FIELD_COEFFICIENT } field_kind;

/* Which kernel touches a field when forming the input and the product are two. Only the count of
 * bytes depends on it; a field that is rarely touched is not counted. */
typedef enum field_phase { PHASE_BOTH, PHASE_FORM, PHASE_ROW, PHASE_RARE } field_phase;

typedef struct field {
    field_kind kind;
    field_phase phase;
    access_mode mode, form_mode, row_mode; /* the last two, if set, refine `mode` */
    vector vector;
    argument argument;
} field;

#define FIELDS(...) (const field[]){__VA_ARGS__}, COUNT(((const field[]){__VA_ARGS__}))

/* A vector that is NULL, or has no buffer, is one that the step does not touch; so is {0}. */
field field_in(const vector *v);
field field_out(const vector *v);
field field_inout(const vector *v);

field field_coefficient(kryla_scalar a, kryla_type type);

/* For VALUE, ARRAY, BUFFER and STATE. */
static inline field field_of(argument a)
{
    return (field){.kind = FIELD_PLAIN, .argument = a};
}

static inline field during(field_phase phase, field f)
{
    f.phase = phase;
    return f;
}

static inline field in_phases(access_mode form_mode, access_mode row_mode, field f)
{
    f.form_mode = form_mode;
    f.row_mode = row_mode;
    return f;
}

static inline field only_if(bool is_used, field f)
{
    return is_used ? f : (field){0};
}

typedef enum input_role {
    INPUT_GIVEN,
    INPUT_FORMED, /* by the step's form(); x may or may not be written */
    INPUT_KEPT    /* the same, and x is written */
} input_role;

typedef struct step {
    context *ctx;
    const char *label, *files;
    macro_list macros;
    kryla_type type;
    size_t rows, columns;
    size_t sums;
    size_t effort;          /* the work of a row, in plain rows; 0 for 1 */
    const kryla_team *team; /* adds its sums up before finish(); for a single column */
    input_role input;
    bool updates_input; /* form() reads the old x[j]; only if the product does not form x */
    bool repeats;       /* many rounds in one launch; see step_repeats_well() */
    bool backward;      /* run from the last rows, which the kernel before left in the cache */
    bool heavy;         /* a row is much work, so one at a time will do */
    bool lean;          /* it needs few registers, so twice the groups of a reduction fit */
    bool greedy;        /* it needs so many that a quarter of them do */
} step;

/* The rows, columns and type are those of `model`. */
step step_over(const vector *model, const char *label, const char *files);

/* Macros of the build. Names and words must be string literals. */
void step_define(step *s, const char *name, size_t number);
void step_define_word(step *s, const char *name, const char *word);

void step_run(const step *s, const field *fields, size_t count);

/* Whether a step over this many matrix entries costs less than its launch, and may repeat. */
bool step_repeats_well(const context *ctx, size_t entries);

/* A product on one column may take several passes; cl/vector/step.cl describes them. */
typedef struct step_part {
    enum { PART_WHOLE, PART_PACKS, PART_UNLISTED, PART_LISTED } kind;
    buffer *list, *values, *totals;
} step_part;

/* What an operator adds to a step to make it a product. */
typedef struct step_product {
    const vector *input;
    vector ready;      /* the product, or the pieces of long rows, from earlier kernels */
    const char *files; /* the format's; NULL if `ready` is all of the product */
    macro_list macros;
    argument arguments[20]; /* its MATRIX_FIELDS */
    size_t argument_count;
    size_t lanes;  /* work-items that could share a row */
    size_t effort; /* entries in a row, about */
    bool gathers;  /* its rows are alike but scattered, so a large group shares more of x in the
                      cache */
    bool is_light; /* a row loads so little that a work-item should have several in flight */
    bool forms;    /* form the input in this kernel */
    step_part part;
} step_product;

/* Without `files`, `ready` or a `part`, this only forms the input. */
void step_run_product(const step *s, const step_product *product, const field *fields,
                      size_t count);

#endif
