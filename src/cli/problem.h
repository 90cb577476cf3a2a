/* What the commands that take a matrix share: reading it and its vectors, and describing it. */
#ifndef CLI_PROBLEM_H
#define CLI_PROBLEM_H

#include "command.h"
#include "host.h"

/* Vectors from a file. Without a path the array stays all zero. */
typedef struct operand {
    const char *path;
    kryla_dense array;
} operand;

typedef struct problem {
    const char *name;
    kryla_sparse host;
    operand vectors, guess, near_null, pressure_weights;
    double read_seconds, open_seconds; /* these two overlap */
    kryla_context *ctx;
    kryla_device_info device;
    kryla_matrix *A; /* after problem_upload() */
    kryla_matrix_info info;
} problem;

/* Reads the operands A and B and the flags that name vectors, while it opens the device. */
void problem_read(problem *p, const invocation *call, const char *more_options);

void problem_upload(problem *p, const invocation *call);

/* Fails unless the operand has `rows` rows, which the matrix calls `what`. */
void problem_require_rows(const problem *p, const operand *v, int64_t rows, const char *what);

/* The matrix's type, made complex if any of the vectors is. */
kryla_type problem_vector_type(const problem *p);

void problem_close(problem *p);

void write_vectors(const char *path, const kryla_dense *array);

/* Prints the line that names the matrix and gives its size. */
void print_matrix_line(const problem *p);

/* An object with the keys that describe the matrix in every command. */
json_t *problem_json(const problem *p);

#endif
