/* The macros of a build as a list, which is far quicker to make and to look up than their text. */
#ifndef RUNTIME_MACROS_H
#define RUNTIME_MACROS_H

#include "core/text.h"

enum { MOST_MACROS = 48 };

/* Names and words must be string literals: builds are told apart by their addresses. */
typedef struct macro {
    const char *name, *word; /* without a word, the value is the number */
    size_t number;
} macro;

typedef struct macro_list {
    size_t count; /* beyond MOST_MACROS if some did not fit */
    macro macros[MOST_MACROS];
} macro_list;

void macro_number(macro_list *list, const char *name, size_t number);
void macro_word(macro_list *list, const char *name, const char *word);
void macros_join(macro_list *list, const macro_list *more);

/* Appends " -DNAME=VALUE" for each. */
void macros_print(const macro_list *list, text *flags);

#endif
