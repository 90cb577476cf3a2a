/* kryla devices */
#include "command.h"

enum { MAX_DEVICES = 64 };

static json_t *device_json(const kryla_device_info *d)
{
    return json_pack("{si so so so so ss sb sb si sI sI}", "index", d->index, "name",
                     json_text(d->name), "vendor", json_text(d->vendor), "platform",
                     json_text(d->platform), "driver", json_text(d->driver), "type",
                     d->is_gpu ? "gpu" : "cpu", "default", d->is_default, "fp64", d->has_fp64,
                     "compute_units", d->compute_units, "memory", (json_int_t)d->memory,
                     "largest_buffer", (json_int_t)d->largest_buffer);
}

static void print_device(const kryla_device_info *d)
{
    printf("%c %d  %s%s\n", d->is_default ? '*' : ' ', d->index, d->name,
           d->is_default ? " (default)" : "");
    printf("     %s, %d compute units, %s, %s\n", d->is_gpu ? "GPU" : "CPU", d->compute_units,
           bytes_phrase((double)d->memory).text,
           d->has_fp64 ? "double precision" : "single precision only");
    printf("     %s, driver %s\n", d->platform, d->driver);
}

static int run_devices(const invocation *call)
{
    kryla_device_info *devices = allocate(MAX_DEVICES, sizeof *devices);
    kryla_error error;
    int count = 0;
    kryla_devices(call->options, devices, MAX_DEVICES, &count, &error);
    check_error(&error);
    json_t *list = json_array();
    bool has_default = false;
    for (int i = 0; i < MIN(count, MAX_DEVICES); i++) {
        has_default |= devices[i].is_default;
        json_array_append_new(list, device_json(&devices[i]));
        if (!call->json)
            print_device(&devices[i]);
    }
    if (call->json)
        print_json(json_pack("{sO}", "devices", list));
    json_decref(list);
    free(devices);
    if (!has_default)
        complain("no device matches --device or KRYLA_DEVICE");
    return has_default ? EXIT_SUCCESS : EXIT_RESOURCE;
}

const command devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "Lists the OpenCL devices and marks the default",
    .details = "Choose another with --device or the variable KRYLA_DEVICE: its index, gpu, cpu,\n"
               "or a part of its name.\n",
    .least_scope = KRYLA_OF_CONTEXT,
    .further_option = "precision",
    .run = run_devices,
};
