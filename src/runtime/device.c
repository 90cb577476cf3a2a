/* Listing the devices of all platforms and choosing one. */
#include "runtime/device.h"
#include "core/text.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

typedef struct device_list {
    device devices[MAX_DEVICES];
    int count;
} device_list;

static device_list *list_devices(kryla_error *error)
{
    device_list *list = calloc(1, sizeof *list);
    if (!list) {
        error_set(error, KRYLA_NO_MEMORY, "no host memory for the list of devices");
        return NULL;
    }
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (cl_uint p = 0; p < MIN(platform_count, MAX_PLATFORMS); p++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count))
            continue;
        for (cl_uint i = 0; i < count && list->count < MAX_DEVICES; i++) {
            device *d = &list->devices[list->count];
            device_describe(ids[i], d, error);
            d->info.index = list->count++;
        }
    }
    if (!list->count)
        error_set(error, KRYLA_NO_DEVICE,
                  "no OpenCL device was found; install your GPU vendor's OpenCL driver, or PoCL "
                  "to run on the CPU (Debian and Ubuntu: apt install pocl-opencl-icd)");
    return list;
}

static bool contains_ignoring_case(const char *whole, const char *part)
{
    for (; *whole; whole++)
        if (strncasecmp(whole, part, strlen(part)) == 0)
            return true;
    return false;
}

static bool matches(const kryla_device_info *info, const char *wanted)
{
    if (!*wanted || strcasecmp(wanted, "auto") == 0)
        return true;
    if (strcasecmp(wanted, "gpu") == 0 || strcasecmp(wanted, "cpu") == 0)
        return info->is_gpu == (tolower((unsigned char)*wanted) == 'g');
    if (strlen(wanted) <= 2 && strspn(wanted, "0123456789") == strlen(wanted))
        return strtol(wanted, NULL, 10) == info->index;
    return contains_ignoring_case(info->name, wanted) ||
           contains_ignoring_case(info->platform, wanted);
}

static bool is_better(const device *a, const device *b, bool needs_fp64)
{
    if (!a->lack != !b->lack)
        return !a->lack;
    if (needs_fp64 && a->info.has_fp64 != b->info.has_fp64)
        return a->info.has_fp64;
    if (a->info.is_gpu != b->info.is_gpu)
        return a->info.is_gpu;
    if (a->strength != b->strength)
        return a->strength > b->strength;
    if (a->info.has_fp64 != b->info.has_fp64)
        return a->info.has_fp64;
    return strcmp(a->info.platform, b->info.platform) > 0; /* never the loader's order */
}

static device *best_device(device_list *list, const options *o, kryla_error *error)
{
    const char *wanted = o->device, *from_environment = getenv("KRYLA_DEVICE");
    if (strcasecmp(wanted, "auto") == 0 && from_environment)
        wanted = from_environment;
    device *best = NULL, *strongest = NULL;
    char names[1024] = "";
    for (int i = 0; i < list->count; i++) {
        device *d = &list->devices[i];
        string_append(names, sizeof names, "%s%d (%s)", i ? ", " : "", i, d->info.name);
        if (!matches(&d->info, wanted))
            continue;
        if (!best || is_better(d, best, o->precision == PRECISION_DOUBLE))
            best = d;
        if (!strongest || is_better(d, strongest, false))
            strongest = d;
    }
    if (best != strongest)
        string_append(best->notice, sizeof best->notice,
                      "%s has no double precision, so the work goes to %s; precision=single would "
                      "use the first",
                      strongest->info.name, best->info.name);
    if (best)
        best->info.is_default = true;
    else
        error_set(error, KRYLA_NO_DEVICE, "no device matches '%.128s'; the devices are %s", wanted,
                  names);
    return best;
}

kryla_status device_choose(const options *o, device *chosen, kryla_error *error)
{
    device_list *list = list_devices(error);
    const device *best = list ? best_device(list, o, error) : NULL;
    if (best)
        *chosen = *best;
    if (best && best->lack)
        error_set(error, KRYLA_NO_DEVICE, "%s on %s %s; install its vendor's OpenCL driver",
                  best->info.name, best->info.platform, best->lack);
    free(list);
    return error->status;
}

kryla_status kryla_devices(const char *string, kryla_device_info *devices, int capacity, int *count,
                           kryla_error *error)
{
    kryla_error unused, no_match = {0};
    error = error ? error : &unused;
    *error = (kryla_error){0};
    if (!count || (capacity > 0 && !devices))
        return error_set(error, KRYLA_BAD_ARGUMENT, "kryla_devices: devices or count is NULL");
    *count = 0;
    options o;
    options_preset(&o);
    device_list *list = options_parse(string, &o, error) ? NULL : list_devices(error);
    if (list) {
        best_device(list, &o, &no_match);
        *count = list->count;
        for (int i = 0; i < MIN(list->count, capacity); i++)
            devices[i] = list->devices[i].info;
    }
    free(list);
    return error->status;
}
