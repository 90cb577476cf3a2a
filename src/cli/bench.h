/* What a family of benchmark rows is made of. A row is named FAMILY/SUBJECT.
 * A new family is one file bench_NAME.c, one line here and one in the table of bench.c. */
#ifndef CLI_BENCH_H
#define CLI_BENCH_H

#include "command.h"
#include "host.h"
#include <limits.h>

/* Rows with one subject run together, and share its matrix. */
typedef struct bench {
    kryla_context *ctx;
    kryla_device_info device;
    const char *options; /* the user's; they are also the context's defaults */
    const char *data;    /* the folder of --data, or NULL */
    const char *subject;
    kryla_sparse host;      /* after bench_read_matrix() */
    kryla_matrix *matrix;   /* after bench_load_matrix() */
    kryla_matrix_info info; /* likewise */
    kryla_dense ilu0_load;  /* of the factor rows, which is slow to make */
} bench;

typedef struct bench_result {
    double seconds, bytes;   /* of one operation */
    double error, tolerance; /* against an independent answer; the row fails beyond the tolerance */
    char note[128];          /* for the table */
    json_t *details;         /* an object for further keys of the row */
} bench_result;

typedef struct bench_family {
    const char *name;
    const char *const *subjects; /* of the standard rows, ended by NULL */
    /* On failure the cause is the context's last error, and the other rows still run. */
    kryla_status (*run)(bench *b, bench_result *result);
} bench_family;

extern const bench_family copy_family, spmv_family, spmm8_family, cg_family;
extern const bench_family vector_family, inner_family, update_family, zgemm_family;
extern const bench_family fused_family, fused8_family, residual_family;
extern const bench_family amg_total_family, amg_solve_family, cpr_total_family, cpr_step_family;
extern const bench_family ic0_analyse_family, ic0_factor_family, ic0_apply_family;
extern const bench_family ilu0_analyse_family, ilu0_factor_family, ilu0_apply_family;
extern const bench_family scatter_solve_family, scatter_process_family;

/* For functions that keep `kryla_status status` and clean up at their end. */
#define TRY(call) (status = status ? status : (call))

/* Finds NAME or NAME.mtx, NAME.mm or their .gz, with NAME = subject + suffix, in --data. */
bool bench_find_file(const bench *b, const char *suffix, char path[PATH_MAX]);

/* Fills b->host from the subject: a model, a file, or SUBJECT[_matrix] in --data. */
kryla_status bench_read_matrix(bench *b);

/* Also fills b->matrix and b->info, and notes the format and memory in `result`. */
kryla_status bench_load_matrix(bench *b, bench_result *result);

void bench_drop_matrix(bench *b);

/* Sets the seconds and bytes of `result`: the median of several warm batches of calls. */
kryla_status bench_time(bench *b, kryla_status (*operation)(void *state), void *state,
                        bench_result *result);

/* Long vectors repeat one tile of values, so that the host need not hold them. */
enum { BENCH_TILE = 1 << 18 };

/* The entries of a vector that is far larger than the cache: a multiple of BENCH_TILE. */
int64_t bench_stream_entries(const bench *b, kryla_type type);

/* A packed vector whose memory repeats the first BENCH_TILE values of `tile`. */
kryla_status bench_tiled_vector(bench *b, const kryla_shape *shape, const kryla_dense *tile,
                                kryla_vector **vector);

/* Reads a type such as ":c128" if `text` starts with one, and returns the rest. Without one, the
 * type is real and the most precise that the device has. */
const char *bench_parse_type(const bench *b, const char *text, kryla_type *type);

/* The error that rounding explains in one product of `type`. */
double bench_tolerance(kryla_type type);

#endif
