/* Checking where results will go. */
#include "command.h"
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_writable(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0) {
        errno = EISDIR;
        return !S_ISDIR(file.st_mode) && access(path, W_OK) == 0;
    }
    if (errno != ENOENT || !*path)
        return false;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return access(dirname(copy), W_OK) == 0;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return strcmp(a, b) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void check_outputs(const invocation *call, const char *const *names)
{
    for (size_t i = 0; names[i]; i++) {
        const char *path = flag_value(call, names[i]);
        if (!path)
            continue;
        if (!is_writable(path))
            fail(EXIT_RESOURCE, "cannot write %s: %s", path, strerror(errno));
        /* New vectors may replace old ones, but nothing may replace the matrix. */
        static const char *const flags[] = {"guess", "near-null", "pressure-weights"};
        int operands = call->operand_count;
        int kept = strcmp(names[i], "output") == 0 ? 1 : operands + (int)COUNT(flags);
        for (int k = 0; k < kept; k++) {
            const char *input =
                k < operands ? call->operands[k] : flag_value(call, flags[k - operands]);
            if (input && is_same_file(path, input))
                fail(EXIT_USAGE, "--%s would overwrite the input %s", names[i], path);
        }
        for (size_t j = 0; j < i; j++)
            if (flag_value(call, names[j]) && is_same_file(path, flag_value(call, names[j])))
                fail(EXIT_USAGE, "--%s and --%s both name %s", names[j], names[i], path);
    }
}
