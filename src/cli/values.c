#include "values.h"
#include <math.h>
#include <string.h>

enum { LONGEST_LIST = KRYLA_MAX_WAVES };

static bool is_whole(double value)
{
    return value == floor(value) && fabs(value) <= 1e9;
}

/* Moves `*at` past a number and the spaces around it. */
static bool scan_number(const char **at, bool must_be_whole, double *value)
{
    char *end;
    *value = strtod(*at, &end);
    bool is_read = end != *at && isfinite(*value) && (!must_be_whole || is_whole(*value));
    *at = end + strspn(end, " ");
    return is_read;
}

static double single_value(const char *name, const char *text, bool must_be_whole)
{
    const char *at = text;
    double value;
    if (!scan_number(&at, must_be_whole, &value) || *at)
        fail(EXIT_USAGE, "--%s takes one %snumber, not '%s'", name, must_be_whole ? "whole " : "",
             text);
    return value;
}

void flag_number(const invocation *call, const char *name, double *value)
{
    if (flag_value(call, name))
        *value = single_value(name, flag_value(call, name), false);
}

void flag_integer(const invocation *call, const char *name, int *value)
{
    if (flag_value(call, name))
        *value = (int)single_value(name, flag_value(call, name), true);
}

/* So that 0.1 + 2 * 0.1 is the 0.3 that one would type. */
static double as_typed(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.13g", value);
    return strtod(text, NULL);
}

static void add_range(const char *name, const double range[3], double *values, int *count)
{
    double steps = floor((range[1] - range[0]) / range[2] + 1e-9);
    if (!(steps >= 0) || range[2] == 0)
        fail(EXIT_USAGE, "--%s: steps of %g do not lead from %g to %g", name, range[2], range[0],
             range[1]);
    if (steps >= LONGEST_LIST - *count)
        fail(EXIT_USAGE, "--%s takes at most %d values", name, LONGEST_LIST);
    if (steps == 0 && range[0] != range[1])
        fail(EXIT_USAGE, "--%s: a range is FIRST:LAST:STEP, and the step %g overshoots %g", name,
             range[2], range[1]);
    for (int i = 0; i <= (int)steps; i++)
        values[(*count)++] = i ? as_typed(range[0] + i * range[2]) : range[0];
}

static double *read_list(const char *name, const char *text, bool must_be_whole, int *count)
{
    double *values = allocate(LONGEST_LIST, sizeof *values);
    *count = 0;
    const char *at = text;
    do {
        double range[3] = {0, 0, 1};
        int fields = 0;
        bool is_read = scan_number(&at, must_be_whole, &range[fields++]);
        while (is_read && fields < 3 && *at == ':') {
            at++;
            is_read = scan_number(&at, must_be_whole, &range[fields++]);
        }
        if (!is_read || (*at && *at != ',') || (fields == 2 && !must_be_whole))
            fail(EXIT_USAGE, "--%s takes %s between commas, not '%s'", name,
                 must_be_whole ? "whole numbers or ranges FIRST:LAST"
                               : "numbers or ranges FIRST:LAST:STEP",
                 text);
        range[1] = fields > 1 ? range[1] : range[0];
        add_range(name, range, values, count);
    } while (*at++);
    return values;
}

double *flag_numbers(const invocation *call, const char *name, int *count)
{
    const char *text = flag_value(call, name);
    return text ? read_list(name, text, false, count) : NULL;
}

int *flag_integers(const invocation *call, const char *name, int *count)
{
    if (!flag_value(call, name))
        return NULL;
    double *values = read_list(name, flag_value(call, name), true, count);
    int *integers = allocate((size_t)*count, sizeof *integers);
    for (int i = 0; i < *count; i++)
        integers[i] = (int)values[i];
    free(values);
    return integers;
}

void flag_basis(const invocation *call, kryla_grid *grid, int *nL)
{
    grid->text = flag_value(call, "grid");
    flag_integer(call, "order", &grid->order);
    flag_number(call, "theta", &grid->theta);
    /* To the library, zero and negative values mean defaults. */
    if ((flag_value(call, "order") && !grid->order) ||
        (flag_value(call, "theta") && grid->theta == 0))
        fail(EXIT_USAGE, "--order and --theta must be above 0");
    const char *text = flag_value(call, "nL");
    if (text && strcmp(text, "auto") != 0) {
        flag_integer(call, "nL", nL);
        if (*nL < 0)
            fail(EXIT_USAGE, "--nL cannot be negative");
    } else {
        *nL = grid->text && !text ? 0 : KRYLA_AUTO;
    }
}
