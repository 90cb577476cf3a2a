/* From the command line to an invocation. */
#include "command.h"
#include <getopt.h>
#include <string.h>

enum { OPERAND = 1, FIRST_LONG = 256 }; /* results of getopt_long */

static const flag common_flags[] = {
    {"json", NULL, "print one JSON object", 0},
    {"help", NULL, "print this help", 'h'},
};

static int flag_position(const invocation *call, const char *name, size_t length)
{
    for (int i = 0; i < call->flag_count; i++)
        if (strlen(call->flags[i].name) == length && !strncmp(call->flags[i].name, name, length))
            return i;
    return -1;
}

const char *flag_value(const invocation *call, const char *name)
{
    int position = flag_position(call, name, strlen(name));
    return position < 0 ? NULL : call->values[position];
}

static void add_flag(invocation *call, flag f)
{
    if (call->flag_count < MAX_FLAGS && flag_position(call, f.name, strlen(f.name)) < 0)
        call->flags[call->flag_count++] = f;
}

static bool offers(const command *c, const kryla_option_info *o)
{
    /* The flags --guess and --trace, which name files, set these two. */
    if (strcmp(o->name, "guess") == 0 || strcmp(o->name, "profile") == 0)
        return false;
    return o->scope >= c->least_scope ||
           (c->further_option && strcmp(o->name, c->further_option) == 0);
}

static void collect_flags(invocation *call)
{
    for (const flag *f = call->command->flags; f && f->name; f++)
        add_flag(call, *f);
    for (size_t i = 0; i < COUNT(common_flags); i++)
        add_flag(call, common_flags[i]);
    call->first_option = call->flag_count;
    for (int i = 0; kryla_option(i); i++) {
        const kryla_option_info *o = kryla_option(i);
        if (offers(call->command, o))
            add_flag(call,
                     (flag){o->name, o->values, o->help, strcmp(o->name, "verbose") ? 0 : 'v'});
    }
}

/* --verbose may stand alone or take a level; -v and -vv count. */
static const char *verbose_level(const char *earlier, char **argv)
{
    const char *next = argv[optind];
    if (optarg)
        return optarg;
    if (next && strlen(next) == 1 && strspn(next, "0123456789"))
        return argv[optind++];
    return earlier ? "2" : "1";
}

static void store(invocation *call, int code, char **argv)
{
    for (int i = 0; i < call->flag_count; i++) {
        const flag *f = &call->flags[i];
        if (code != FIRST_LONG + i && code != f->letter)
            continue;
        if (f->letter == 'v')
            call->values[i] = verbose_level(call->values[i], argv);
        else
            call->values[i] = f->value ? optarg : "";
    }
}

static _Noreturn void refuse_flag(const invocation *call, const char *typed)
{
    char names[OPTIONS_SIZE] = "";
    for (int i = 0; i < call->flag_count; i++)
        append(names, sizeof names, "%s--%s", i ? ", " : "", call->flags[i].name);
    if (optopt >= FIRST_LONG)
        fail(EXIT_USAGE, "--%s takes no value", call->flags[optopt - FIRST_LONG].name);
    const char letter[] = {'-', (char)optopt, '\0'};
    fail(EXIT_USAGE, "unknown flag '%s'; those of %s are %s", optopt ? letter : typed,
         call->command->name, names);
}

static void read_arguments(invocation *call, int argc, char **argv)
{
    struct option table[MAX_FLAGS + 1] = {0};
    char letters[2 * MAX_FLAGS + 3] = "-:";
    for (int i = 0; i < call->flag_count; i++) {
        const flag *f = &call->flags[i];
        int argument = f->letter == 'v' ? optional_argument
                       : f->value       ? required_argument
                                        : no_argument;
        table[i] = (struct option){f->name, argument, NULL, FIRST_LONG + i};
        if (f->letter)
            append(letters, sizeof letters, argument == required_argument ? "%c:" : "%c",
                   f->letter);
    }
    /* Operands move to the front of argv, over arguments that were read already. */
    call->operands = argv;
    for (int code; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        if (code == OPERAND)
            call->operands[call->operand_count++] = optarg;
        else if (code == ':')
            fail(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
        else if (code == '?')
            refuse_flag(call, argv[optind - 1]);
        else
            store(call, code, argv);
    }
    while (optind < argc)
        call->operands[call->operand_count++] = argv[optind++];
    call->operands[call->operand_count] = NULL;
}

static void check_operands(const invocation *call)
{
    const command *c = call->command;
    for (char **operand = call->operands; *operand; operand++) {
        size_t length = strcspn(*operand, "=");
        if ((*operand)[length] && flag_position(call, *operand, length) >= 0)
            fail(EXIT_USAGE, "write --%s for the flag, or ./%s for a file", *operand, *operand);
    }
    if (call->operand_count < c->least_operands)
        fail(EXIT_USAGE, "an operand is missing; usage: kryla %s %s", c->name, c->operands);
    if (call->operand_count > c->most_operands)
        fail(EXIT_USAGE, "'%s' is one operand too many; usage: kryla %s %s",
             call->operands[c->most_operands], c->name, c->operands);
}

/* Values are quoted, so that none can bring in another option. */
static void join_options(invocation *call)
{
    for (int i = call->first_option; i < call->flag_count; i++) {
        const char *name = call->flags[i].name, *value = call->values[i];
        if (!value)
            continue;
        char quote = strchr(value, '"') ? '\'' : '"';
        if (strchr(value, quote))
            fail(EXIT_USAGE, "the value of --%s cannot hold both kinds of quotation mark", name);
        append(call->options, sizeof call->options, " %s=%c%s%c", name, quote, value, quote);
    }
    kryla_error error;
    kryla_options_check(call->options, &error);
    check_error(&error);
}

void invocation_parse(const command *c, int argc, char **argv, invocation *call)
{
    *call = (invocation){.command = c};
    collect_flags(call);
    read_arguments(call, argc, argv);
    if (flag_value(call, "help")) {
        print_command_help(call);
        exit(flush_results(EXIT_SUCCESS));
    }
    check_operands(call);
    join_options(call);
    call->json = flag_value(call, "json") != NULL;
    const char *verbose = flag_value(call, "verbose");
    if (verbose && strcmp(verbose, "0") != 0)
        progress_hide(); /* the library's lines would run into it */
}
