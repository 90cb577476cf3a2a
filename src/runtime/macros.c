#include "runtime/macros.h"
#include "core/base.h"

static void add(macro_list *list, macro m)
{
    if (list->count < MOST_MACROS)
        list->macros[list->count] = m;
    list->count++;
}

void macro_number(macro_list *list, const char *name, size_t number)
{
    add(list, (macro){.name = name, .number = number});
}

void macro_word(macro_list *list, const char *name, const char *word)
{
    add(list, (macro){.name = name, .word = word});
}

void macros_join(macro_list *list, const macro_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        add(list, more->macros[MIN(i, MOST_MACROS - 1)]);
}

void macros_print(const macro_list *list, text *flags)
{
    for (const macro *m = list->macros; m < list->macros + list->count; m++) {
        if (m->word)
            text_printf(flags, " -D%s=%s", m->name, m->word);
        else
            text_printf(flags, " -D%s=%zu", m->name, m->number);
    }
}
