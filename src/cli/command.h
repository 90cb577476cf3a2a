/* Commands and their arguments. A command is one file, one line here and one in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "report.h"

enum { MAX_FLAGS = 96, OPTIONS_SIZE = 4096 };

/* A flag of one command. It hides a library option of the same name. */
typedef struct flag {
    const char *name;
    const char *value; /* how the help calls its value, such as "FILE"; NULL if it takes none */
    const char *help;
    char letter; /* of the short form, if there is one */
} flag;

typedef struct invocation invocation;

typedef struct command {
    const char *name;
    const char *operands; /* as the help shows them */
    const char *summary;  /* one line */
    const char *details;  /* the rest of the help */
    int least_operands, most_operands;
    const flag *flags;              /* ended by {0}; may be NULL */
    kryla_option_scope least_scope; /* it offers the library options of this scope and above */
    const char *further_option;     /* and this one, if any */
    int (*run)(const invocation *); /* returns the exit status */
} command;

struct invocation {
    const command *command;
    char **operands; /* ended by NULL */
    int operand_count;
    bool json;
    char options[OPTIONS_SIZE]; /* the library options among the flags, checked */
    flag flags[MAX_FLAGS];      /* the command's own, the common ones, then the library's */
    const char *values[MAX_FLAGS];
    int first_option, flag_count;
};

extern const command devices_command;
extern const command info_command;
extern const command multiply_command;
extern const command solve_command;
extern const command scatter_command;
extern const command levels_command;
extern const command bench_command;
extern const command check_command;
extern const command tune_command;

/* Runs this program anew with its standard output in `output`, and waits; true if it succeeds.
 * main() calls remember_start() before anything else. */
void remember_start(const char *program);
bool run_program(char *const *arguments, FILE *output);

/* argv[0] is the command's name. Prints the help or a usage error and exits, or fills `call`. */
void invocation_parse(const command *c, int argc, char **argv, invocation *call);

/* The value last given to a flag, "" for one that takes none, or NULL if it was not given. */
const char *flag_value(const invocation *call, const char *name);

/* Fails, before any work is spent, if a flag among `names` (ended by NULL) names a file that cannot
 * be written, the matrix's own file, or the file of another. */
void check_outputs(const invocation *call, const char *const *names);

void print_command_help(const invocation *call);

#endif
