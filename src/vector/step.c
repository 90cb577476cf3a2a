#include "vector/step.h"
#include <string.h>

/* Registers bound the columns and sums of a work-item, and local memory those of a group. */
enum { MAX_WIDTH = 8, MAX_PASS = 32, MAX_ITEM_SUMS = 40, MAX_GROUP_SUMS = 128 };
enum { MAX_FIELDS = 27 };

static field vector_field(const vector *v, access_mode mode)
{
    return (field){.kind = FIELD_VECTOR, .mode = mode, .vector = v ? *v : (vector){0}};
}

field field_in(const vector *v)
{
    return vector_field(v, ACCESS_READ);
}

field field_out(const vector *v)
{
    return vector_field(v, ACCESS_WRITE);
}

field field_inout(const vector *v)
{
    return vector_field(v, ACCESS_UPDATE);
}

field field_coefficient(kryla_scalar a, kryla_type type)
{
    field f = {.kind = FIELD_COEFFICIENT, .mode = ACCESS_READ};
    if (a.device) {
        f.vector = vector_as_row(a.device, 0, a.device->rows * a.device->columns);
        if (f.vector.columns == 1)
            f.vector.column_step = 0;
        if (a.re == 0 && a.im == 0)
            a.re = 1;
    }
    f.argument = arg_scalar(type, (kryla_complex){a.re, a.im});
    return f;
}

step step_over(const vector *model, const char *label, const char *files)
{
    return (step){.ctx = model->ctx,
                  .label = label,
                  .files = files,
                  .type = model->type,
                  .rows = model->rows,
                  .columns = model->columns};
}

void step_define(step *s, const char *name, size_t number)
{
    macro_number(&s->macros, name, number);
}

void step_define_word(step *s, const char *name, const char *word)
{
    macro_word(&s->macros, name, word);
}

/* Groups that surely run side by side. */
static size_t resident_groups(const context *ctx)
{
    return ctx->device.traits.ptx ? (size_t)ctx->device.info.compute_units : 1;
}

bool step_repeats_well(const context *ctx, size_t entries)
{
    const device_traits *t = &ctx->device.traits;
    return t->coherent && entries <= (t->cpu ? 65536 : 4096) * resident_groups(ctx);
}

/* One launch: some of the columns, and how work-items share them. */
typedef struct pass {
    const step *step;
    const step_product *product;
    const field *fields;
    size_t field_count;
    bool forms_only, is_on_list;
    size_t sums;
    size_t row_step; /* of all vectors, or 0 */
    bool by_rows;    /* the columns of a row are neighbours in memory */
    size_t first_column, spread, width, lanes, unroll, group_size;
} pass;

static void find_layout(pass *p)
{
    bool first = true;
    p->row_step = 1;
    for (size_t i = 0; i < p->field_count; i++) {
        const vector *v = &p->fields[i].vector;
        if (!v->data || (v->rows <= 1 && (p->step->rows > 1 || v->row_step == 1)))
            continue;
        bool usual = v->row_step == 1 || v->row_step == p->step->columns;
        p->row_step = usual && (first || v->row_step == p->row_step) ? v->row_step : 0;
        p->by_rows |= v->column_step == 1 && v->rows > 1;
        first = false;
    }
}

static void shape_pass(pass *p, size_t group_size)
{
    const device_traits *t = &p->step->ctx->device.traits;
    size_t sums = MAX(p->sums, 1);
    size_t most_width = MAX(MIN(MAX_WIDTH, MAX_ITEM_SUMS / sums), 1);
    size_t columns = MIN(p->step->columns - p->first_column, MAX_PASS);
    columns = MAX(MIN(columns, MAX_GROUP_SUMS / sums), 1);
    size_t most_spread = p->by_rows ? MIN(group_size, (size_t)t->column_spread) : 1;
    for (;; columns--) {
        p->spread = MIN(columns & -columns, floor_power_of_two(most_spread));
        p->width = columns / p->spread;
        if (p->width <= most_width)
            break;
    }
    bool has_matrix = p->product && p->product->files;
    p->lanes = has_matrix ? floor_power_of_two(MIN(p->product->lanes, group_size / p->spread)) : 1;
    /* A short vector needs every work-item that it can get. */
    bool is_long =
        p->step->rows * p->spread >= (size_t)2048 * p->step->ctx->device.info.compute_units;
    bool unrolls = !t->cpu && !has_matrix && !p->step->heavy && p->width == 1 && is_long;
    p->unroll = unrolls ? (size_t)t->unroll : 1;
    p->group_size = group_size;
    if (!has_matrix || !is_long || t->cpu || p->step->repeats)
        return;
    /* Neighbouring rows read much the same of x, so a group takes many; registers permitting. */
    size_t words = p->width * (sums + 1) * type_size(p->step->type) / 4;
    if (p->product->gathers && words <= 12 && group_size == (size_t)t->group_size)
        p->group_size = (size_t)t->gather_group_size;
    /* With several columns, small groups free their places sooner. */
    if (!p->product->gathers && !p->step->sums && p->spread > 1 && group_size >= 256)
        p->group_size = group_size / 2;
    if (p->product->gathers && !p->step->sums &&
        p->step->rows >= (size_t)8192 * p->step->ctx->device.info.compute_units)
        p->unroll = MIN(p->spread, 2);
    if (p->product->is_light && !p->step->sums && p->width * p->spread * p->lanes == 1)
        p->unroll = 3;
}

static bool has_device_coefficient(const pass *p)
{
    for (size_t i = 0; i < p->field_count; i++)
        if (p->fields[i].kind == FIELD_COEFFICIENT && p->fields[i].vector.data)
            return true;
    return false;
}

/* Whether a work-item can gather two columns of x with one aligned load. */
static bool is_paired(const pass *p)
{
    const step_product *product = p->product;
    if (product->forms || p->spread == 1)
        return false;
    const vector *x = product->input;
    return !type_is_complex(x->type) && x->column_step == 1 &&
           (p->width | x->row_step | (x->offset + p->first_column)) % 2 == 0;
}

/* A product's loads need registers, so only large groups, which would run alone, are doubled. */
static bool doubles_groups(const pass *p)
{
    bool has_matrix = p->product && p->product->files;
    return p->step->lean && p->width == 1 &&
           (!has_matrix || p->group_size > (size_t)p->step->ctx->device.traits.group_size);
}

static gate gate_of(const step *s)
{
    gate g = s->ctx->gate;
    return g.columns == 1 || g.columns == s->columns ? g : (gate){0};
}

/* A product that reduces has 1024 work-items on each NVIDIA unit, so each may take 64 registers.
 * Left alone, the compiler saves registers for more work-items, and keeps few loads in flight. */
static bool fills_registers(const pass *p)
{
    const step *s = p->step;
    return s->ctx->device.traits.ptx && p->product && p->product->files && s->sums && !s->repeats &&
           p->group_size == 256 && p->width * (s->sums + 1) * type_size(s->type) <= 64;
}

static void define_product(const pass *p, macro_list *m)
{
    const step_product *product = p->product;
    macro_number(m, "HAS_INPUT", 1);
    macro_number(m, "SQUARE", product->input->rows == p->step->rows || p->is_on_list);
    if (product->part.kind)
        macro_number(m, "STEP_PART", product->part.kind);
    macro_number(m, "FORMS_HERE", product->forms);
    macro_number(m, "FORMS_ONLY", p->forms_only);
    macro_number(m, "KEEPS_INPUT", p->step->input == INPUT_KEPT);
    if (!product->files)
        return;
    macro_number(m, "HAS_MATRIX", 1);
    macro_number(m, "PAIRED", is_paired(p));
    macros_join(m, &product->macros);
}

static program *pass_program(const pass *p)
{
    const step *s = p->step;
    variant v = {.files = {"vector/pack.cl vector/step.cl", s->files,
                           p->product ? p->product->files : NULL,
                           "vector/step_rows.cl vector/step_kernel.cl"},
                 .macros = s->macros,
                 .group_size = p->group_size,
                 .registers = fills_registers(p) ? 64 : 0};
    macro_list *m = &v.macros;
    macro_word(m, "SCALAR", type_name(s->type));
    macro_number(m, "SUMS", s->sums);
    macro_number(m, "ROW_STEP", p->row_step);
    macro_number(m, "SPREAD", p->spread);
    macro_number(m, "WIDTH", p->width);
    macro_number(m, "LANES", p->lanes);
    macro_number(m, "UNROLL", p->unroll);
    macro_number(m, "DEVICE_COEFFICIENTS", has_device_coefficient(p));
    macro_number(m, "GATES_COLUMNS", p->width * p->spread > 1 && gate_of(s).flags);
    macro_number(m, "REPEATS", s->repeats);
    macro_number(m, "BACKWARD", s->backward);
    macro_number(m, "IN_TEAM", s->team && p->sums);
    if (p->product)
        define_product(p, m);
    return program_of(s->ctx, &v);
}

static size_t add_field(const pass *p, const field *f, argument *arguments)
{
    size_t count = 0;
    bool is_split =
        p->product && p->step->input != INPUT_GIVEN && (p->forms_only || !p->product->forms);
    bool is_idle = f->phase == PHASE_RARE ||
                   (is_split && f->phase == (p->forms_only ? PHASE_ROW : PHASE_FORM));
    if (f->kind != FIELD_PLAIN) {
        const vector *v = &f->vector;
        access_mode mode = !is_split ? f->mode : p->forms_only ? f->form_mode : f->row_mode;
        size_t rows = p->is_on_list ? MIN(v->rows, p->step->rows) : v->rows;
        size_t bytes = rows * MIN(v->columns, p->spread * p->width) * type_size(v->type);
        arguments[count++] =
            arg_buffer(v->data, mode ? mode : MAX(f->mode, ACCESS_READ), is_idle ? 0 : bytes);
        arguments[count++] =
            (argument){.bytes = 16,
                       .value.u32 = {(uint32_t)v->offset, (uint32_t)v->row_step,
                                     (uint32_t)v->column_step, (uint32_t)type_size(v->type)}};
    }
    if (f->kind != FIELD_VECTOR) {
        arguments[count++] = f->argument;
        if (is_idle && f->argument.mode)
            arguments[count - 1].bytes = 0;
    }
    return count;
}

static size_t count_groups(const pass *p, size_t sums, size_t group_size)
{
    const context *ctx = p->step->ctx;
    size_t items = p->step->rows * p->spread * p->lanes;
    if (p->step->repeats)
        return MAX(MIN(divide_up(items, group_size), resident_groups(ctx)), 1);
    if (ctx->device.traits.cpu) {
        size_t effort = MAX(p->step->effort, 1) + (p->product ? p->product->effort / 4 : 0);
        return MAX(MIN(grid_reducing(ctx, items * p->width * effort).groups, p->step->rows), 1);
    }
    size_t tiles = MAX(divide_up(items, group_size * p->unroll), 1);
    size_t times_usual = divide_up(group_size, (size_t)ctx->device.traits.group_size);
    size_t most = divide_up(grid_reducing(ctx, SIZE_MAX / 2).groups, times_usual);
    most = p->step->greedy ? divide_up(most, 4) : most;
    bool doubles = doubles_groups(p) && tiles >= 8 * most;
    return sums ? MIN(tiles, doubles ? 2 * most : most) : tiles;
}

static void launch_pass(const pass *p, program *code, size_t sums)
{
    const step *s = p->step;
    context *ctx = s->ctx;
    size_t groups = count_groups(p, sums, code->group_size);
    buffer *partials =
        sums ? buffer_create(ctx, groups * sums * p->spread * p->width, type_size(s->type)) : NULL;
    gate g = gate_of(s);
    const argument own[] = {arg_u32(s->rows),
                            arg_u32(p->first_column),
                            arg_buffer(g.flags, ACCESS_READ, 0),
                            arg_gate_view(g),
                            arg_buffer(partials, ACCESS_UPDATE, 0),
                            arg_u32(groups),
                            arg_buffer(sums ? ctx->ticket : NULL, ACCESS_UPDATE, 0)};
    argument arguments[COUNT(own) + (size_t)3 * MAX_FIELDS + COUNT(p->product->arguments)];
    memcpy(arguments, own, sizeof own);
    size_t count = COUNT(own);
    for (size_t i = 0; i < p->field_count; i++)
        count += add_field(p, &p->fields[i], &arguments[count]);
    for (size_t i = 0; p->product && i < p->product->argument_count; i++)
        arguments[count++] = p->product->arguments[i];

    launch(code, "step_rows", (grid){.groups = groups, .label = s->label}, arguments, count);
    for (size_t i = 0; i < count; i++)
        arguments[i].bytes = arguments[i].mode ? 0 : arguments[i].bytes;
    if (sums && !ctx->device.traits.coherent)
        launch(code, "step_totals", (grid){.groups = 1, .label = "totals"}, arguments, count);
    if (sums && s->team) {
        vector totals = vector_in(ctx, partials, s->type, sums, 1, KRYLA_ROW_MAJOR);
        team_sum(s->team, &totals);
        launch(code, "step_finish", (grid){.groups = 1, .label = "finish"}, arguments, count);
    }
    buffer_release(partials);
}

void step_run_product(const step *s, const step_product *product, const field *fields, size_t count)
{
    context *ctx = s->ctx;
    if (count + 5 > MAX_FIELDS)
        fail(ctx, KRYLA_TOO_LARGE, "%s has more than %d fields", s->label, MAX_FIELDS - 5);
    if (failed(ctx))
        return;
    field all[MAX_FIELDS];
    pass p = {.step = s, .product = product, .fields = all, .field_count = count};
    memcpy(all, fields, count * sizeof *fields);
    step_part part = product ? product->part : (step_part){0};
    if (product) {
        p.forms_only = !product->files && !product->ready.data && !part.kind;
        all[p.field_count++] = vector_field(product->input, !product->forms    ? ACCESS_READ
                                                            : s->updates_input ? ACCESS_UPDATE
                                                                               : ACCESS_WRITE);
        all[p.field_count++] = field_in(&product->ready);
    }
    if (part.kind) {
        all[p.field_count++] = field_of(arg_in(part.list));
        all[p.field_count++] =
            field_of(part.kind == PART_LISTED ? arg_in(part.values) : arg_out(part.values));
        all[p.field_count++] = field_of(arg_buffer(part.totals, ACCESS_UPDATE, 0));
    }
    p.is_on_list = part.kind == PART_PACKS || part.kind == PART_LISTED;
    p.sums = p.forms_only || part.kind == PART_PACKS ? 0 : s->sums;
    find_layout(&p);
    size_t group_size = (size_t)ctx->device.traits.group_size;
    while (p.first_column < s->columns && (s->rows || p.sums)) {
        shape_pass(&p, group_size);
        program *code = pass_program(&p);
        if (!code)
            return;
        if (code->group_size < p.spread * p.lanes) { /* the build had to shrink its groups */
            group_size = code->group_size;
            continue;
        }
        launch_pass(&p, code, p.sums);
        p.first_column += p.spread * p.width;
    }
}

void step_run(const step *s, const field *fields, size_t count)
{
    step_run_product(s, NULL, fields, count);
}
