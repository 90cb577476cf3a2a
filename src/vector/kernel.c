/* The caller's own kernels. */
#include "kryla/kernel.h"
#include "core/text.h"
#include "runtime/sources.h"
#include "vector/step.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kryla_kernel {
    program *code;
    kryla_type type;
    kernel_limits limits;
    char name[];
};

static bool is_identifier(const char *name)
{
    static const char letters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return name && *name && !memchr(letters, *name, 10) && !name[strspn(name, letters)];
}

/* The closing comment keeps a final backslash from joining the next line. */
static void add_macro(context *ctx, text *source, const kryla_macro *m)
{
    const char *value = m->value ? m->value : "1";
    if (!is_identifier(m->name))
        fail(ctx, KRYLA_BAD_ARGUMENT, "'%s' is not a name for a macro", m->name ? m->name : "");
    else if (strpbrk(value, "\r\n") || strstr(value, "/*"))
        fail(ctx, KRYLA_BAD_ARGUMENT, "the value of %s has a line break or a comment", m->name);
    else
        text_printf(source, "#define %s %s /**/\n", m->name, value);
}

static program *build(context *ctx, const kryla_kernel_source *s)
{
    text source = {0};
    for (int i = 0; i < s->macro_count; i++)
        add_macro(ctx, &source, &s->macros[i]);
    if (s->file)
        sources_append(&source, s->file, &ctx->error);
    text_printf(&source, "#line 1 \"source\"\n%s", s->text ? s->text : "");
    if (source.failed)
        fail(ctx, KRYLA_NO_MEMORY, "no host memory for a kernel's source");
    char macros[32];
    snprintf(macros, sizeof macros, "-DSCALAR=%s", type_name(s->type));
    program *code = program_with_text(ctx, "vector/caller.cl", source.data, macros);
    text_free(&source);
    return code;
}

kryla_status kryla_kernel_create(kryla_context *ctx, const kryla_kernel_source *s,
                                 kryla_kernel **out)
{
    if (!ctx || !s || !out || !(s->text || s->file) || !s->name || (s->macro_count && !s->macros))
        return REFUSE_NULL(ctx);
    *out = NULL;
    program *code = check_type(ctx, s->type) ? build(ctx, s) : NULL;
    kernel_limits limits = code ? kernel_limits_of(code, s->name) : (kernel_limits){0};
    size_t size = strlen(s->name) + 1;
    kryla_kernel *k = host_alloc(ctx, 1, sizeof *k + size);
    if (k) {
        *k = (kryla_kernel){code, s->type, limits};
        memcpy(k->name, s->name, size);
        context_retain(ctx);
        *out = k;
    }
    return leave(ctx);
}

void kryla_kernel_destroy(kryla_kernel *k)
{
    if (k)
        context_release(k->code->ctx);
    free(k);
}

kryla_status kryla_kernel_describe(const kryla_kernel *k, kryla_kernel_info *info)
{
    if (!k || !info)
        return REFUSE_NULL(k ? k->code->ctx : NULL);
    const context *ctx = k->code->ctx;
    *info = (kryla_kernel_info){.group_size = (int)k->code->group_size,
                                .largest_group = (int)k->limits.largest_group,
                                .busy_groups = (int)grid_reducing(ctx, SIZE_MAX / 2).groups,
                                .local_memory = ctx->device.traits.local_memory};
    return KRYLA_OK;
}

static size_t add_vector(const vector *v, access_mode mode, argument *list)
{
    list[0] = arg_buffer(v->data, mode, v->rows * v->columns * type_size(v->type));
    list[1] = (argument){.bytes = 16,
                         .value.u32 = {(uint32_t)v->offset, (uint32_t)v->row_step,
                                       (uint32_t)v->column_step, (uint32_t)v->rows}};
    return 2;
}

static size_t add_coefficient(const kryla_kernel *k, const kryla_scalar *a, argument *list)
{
    size_t count = a->device ? a->device->rows * a->device->columns : 1;
    vector model = vector_in(k->code->ctx, NULL, k->type, 1, MAX(count, 1), KRYLA_ROW_MAJOR);
    check_scalar(a, "a coefficient", &model);
    field f = field_coefficient(*a, k->type);
    list[add_vector(&f.vector, ACCESS_READ, list)] = f.argument;
    return 3;
}

/* Returns how many of the kernel's parameters it fills: at most 3. */
static size_t add_argument(const kryla_kernel *k, const kryla_argument *a, int index,
                           argument *list)
{
    context *ctx = k->code->ctx;
    bool is_memory = a->kind >= KRYLA_READ && a->kind <= KRYLA_UPDATE;
    if ((a->vector && a->array) || (!is_memory && (a->vector || a->array)))
        return fail(ctx, KRYLA_BAD_ARGUMENT,
                    "argument %d must be one vector or array with KRYLA_READ, KRYLA_WRITE or "
                    "KRYLA_UPDATE",
                    index);
    if (is_memory && a->vector)
        return add_vector(a->vector, (access_mode)a->kind, list);
    if (is_memory) {
        list[0] = arg_buffer((buffer *)a->array, (access_mode)a->kind, buffer_size(a->array));
        return 1;
    }
    if (a->kind == KRYLA_COEFFICIENT)
        return add_coefficient(k, &a->scalar, list);
    if (a->kind == KRYLA_GATE) {
        list[0] = arg_buffer(ctx->gate.flags, ACCESS_READ, 0);
        list[1] = arg_gate_view(ctx->gate);
        return 2;
    }
    if (a->kind != KRYLA_VALUE || !a->value || a->size < 1 || (size_t)a->size > sizeof list->value)
        return fail(ctx, KRYLA_BAD_ARGUMENT, "argument %d is not a value of 1 to 16 bytes", index);
    list[0] = (argument){.bytes = (size_t)a->size};
    memcpy(&list->value, a->value, list->bytes);
    return 1;
}

static grid grid_of_launch(const kryla_kernel *k, const kryla_launch *l)
{
    context *ctx = k->code->ctx;
    grid g = l->groups ? grid_of((size_t)l->groups) : grid_over(ctx, (size_t)l->items);
    size_t required = k->limits.required_group;
    g.group_size = l->group_size ? (size_t)l->group_size
                   : required    ? required
                                 : k->code->group_size;
    g.label = l->label;
    if (l->items && (l->groups || l->group_size))
        fail(ctx, KRYLA_BAD_ARGUMENT, "a launch has either items, or groups and their size");
    else if (MIN(l->items, l->groups) < 0 || MAX(l->items, l->groups) > INDEX_LIMIT)
        fail(ctx, KRYLA_BAD_SIZE, "a launch has 0 to %d items or groups", INDEX_LIMIT);
    else if (required ? g.group_size != required : g.group_size > k->limits.largest_group)
        fail(ctx, KRYLA_BAD_SIZE, "%s needs groups of %s%zu work-items, not %d", k->name,
             required ? "" : "1 to ", required ? required : k->limits.largest_group, l->group_size);
    return g;
}

kryla_status kryla_kernel_run(kryla_kernel *k, const kryla_launch *l,
                              const kryla_argument *arguments, int count)
{
    if (!k || !l || (count && !arguments))
        return REFUSE_NULL(k ? k->code->ctx : NULL);
    context *ctx = k->code->ctx;
    argument list[MAX_ARGUMENTS + 3] = {0};
    size_t filled = 0;
    for (int i = 0; i < count && filled <= MAX_ARGUMENTS; i++)
        filled += add_argument(k, &arguments[i], i, &list[filled]);
    if (filled > MAX_ARGUMENTS)
        fail(ctx, KRYLA_TOO_LARGE, "a kernel is limited to %d parameters", MAX_ARGUMENTS);
    if (filled != k->limits.parameters)
        fail(
            ctx, KRYLA_BAD_ARGUMENT,
            "%s has %zu parameters but the arguments fill %zu; a vector or the gate fills 2, and a "
            "coefficient 3",
            k->name, k->limits.parameters, filled);
    for (size_t i = 0; i < filled; i++)
        if (list[i].buffer && list[i].buffer->ctx != ctx)
            fail(ctx, KRYLA_BAD_ARGUMENT, "an argument of %s belongs to another context", k->name);
    launch(k->code, k->name, grid_of_launch(k, l), list, filled);
    return leave(ctx);
}
