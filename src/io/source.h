/* A text file, plain or gzip, as a series of windows that hold whole lines. */
#ifndef IO_SOURCE_H
#define IO_SOURCE_H

#include "core/error.h"
#include "io/decimal.h"
#include <zlib.h>

/* The size of the first window, and so of the longest line. The fuzzers set a small one. */
#ifndef LINE_LIMIT
#define LINE_LIMIT 262144
#endif

typedef struct window {
    char *data;
    size_t capacity, length;
    size_t whole_lines; /* bytes up to the last line end */
} window;

typedef struct source {
    const char *at, *end; /* the unread lines of the current window; each ends in '\n' */
    int64_t line;         /* the number of the latest line taken */
    int64_t size;         /* of a plain file; else INT64_MAX */
    bool lacks_line_end;  /* the last line had none */
    const char *path;
    kryla_error *error;
    powers_of_ten powers;

    gzFile file;
    int descriptor; /* of `file` */
    int64_t offset; /* bytes taken from it */
    window current, ahead;
    bool is_ahead, at_end;
    kryla_error ahead_error; /* held back until the lines before it are taken */
    enum { BYTES, UTF16_LITTLE, UTF16_BIG } encoding;
    bool returns_end_lines;
} source;

/* Close the source after a failure too. */
kryla_status source_open(source *s, const char *path, kryla_error *error);
void source_close(source *s);

/* Fetches the next window. It may run beside threads that read the current one. */
void source_read_ahead(source *s);

/* Moves on to the next window if this one is used up. False at the end and after a failure. */
bool source_has_text(source *s);

/* Takes the next line that is not blank; NULL at the end and after a failure. */
const char *source_line(source *s);

/* Records a failure with the file's name and the latest line. */
kryla_status source_fail(source *s, kryla_status status, const char *format, ...) PRINTF_LIKE(3, 4);

kryla_status source_no_memory(source *s);

#endif
