#include "io/source.h"
#include "core/parallel.h"
#include "io/words.h"
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

kryla_status source_fail(source *s, kryla_status status, const char *format, ...)
{
    char cause[512];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    return error_set(s->error, status, "%.1400s, line %lld: %s", s->path,
                     (long long)MAX(s->line, 1), cause);
}

kryla_status source_no_memory(source *s)
{
    return error_set(s->error, KRYLA_NO_MEMORY, "too little host memory to read %s", s->path);
}

/* Keeps ASCII and turns all else into '?'. Returns the new length. */
static size_t narrow_utf16(char *bytes, size_t count, bool big_endian)
{
    for (size_t i = 0; i < count / 2; i++) {
        char low = bytes[2 * i + big_endian], high = bytes[2 * i + !big_endian];
        bytes[i] = (char)(high || (low & 0x80) ? '?' : low);
    }
    return count / 2;
}

/* Notes the encoding and drops its mark. Returns the new length. */
static size_t take_byte_order_mark(source *s, char *bytes, size_t count)
{
    static const char *const marks[] = {
        [BYTES] = "\xef\xbb\xbf", [UTF16_LITTLE] = "\xff\xfe", [UTF16_BIG] = "\xfe\xff"};
    for (size_t i = 0; i < COUNT(marks); i++) {
        size_t length = strlen(marks[i]);
        if (count >= length && memcmp(bytes, marks[i], length) == 0) {
            s->encoding = i;
            memmove(bytes, bytes + length, count - length);
            return count - length;
        }
    }
    return count;
}

static size_t decode(source *s, char *bytes, size_t count)
{
    bool first = !s->current.data;
    if (first)
        count = take_byte_order_mark(s, bytes, count);
    if (s->encoding != BYTES)
        count = narrow_utf16(bytes, count, s->encoding == UTF16_BIG);
    if (first)
        s->returns_end_lines = !memchr(bytes, '\n', count) && memchr(bytes, '\r', count);
    for (size_t i = 0; s->returns_end_lines && i < count; i++)
        if (bytes[i] == '\r')
            bytes[i] = '\n';
    return count;
}

typedef struct plain_read {
    const source *source;
    char *bytes;
    atomic_int cause; /* an errno, or -1 if the file has shrunk */
} plain_read;

static void read_range(void *shared, size_t begin, size_t end)
{
    plain_read *r = shared;
    while (begin < end && !r->cause) {
        ssize_t count = pread(r->source->descriptor, r->bytes + begin, end - begin,
                              r->source->offset + (off_t)begin);
        if (count > 0)
            begin += (size_t)count;
        else if (count == 0 || errno != EINTR)
            r->cause = count ? errno : -1;
    }
}

/* One core copies a file slower than all of them parse it. */
static size_t read_on_all_cores(source *s, char *bytes, size_t wanted)
{
    plain_read r = {s, bytes, 0};
    size_t count = MIN(wanted, (size_t)(s->size - s->offset));
    parallel_for(count, 8 * (size_t)LINE_LIMIT, read_range, &r);
    s->at_end = count < wanted;
    s->offset += (int64_t)count;
    if (r.cause)
        error_set(&s->ahead_error, KRYLA_BAD_FILE, "%s",
                  r.cause < 0 ? "the file shrank while it was read" : strerror(r.cause));
    return r.cause ? 0 : count;
}

static size_t read_bytes(source *s, char *bytes, size_t wanted)
{
    if (s->size != INT64_MAX && s->size >= s->offset)
        return read_on_all_cores(s, bytes, wanted);
    int count = gzread(s->file, bytes, (unsigned)wanted), code;
    s->at_end = count < (int)wanted;
    s->offset += MAX(count, 0);
    gzerror(s->file, &code);
    if (code == Z_MEM_ERROR)
        error_set(&s->ahead_error, KRYLA_NO_MEMORY, "too little host memory");
    else if (code == Z_ERRNO)
        error_set(&s->ahead_error, KRYLA_BAD_FILE, "%s", strerror(errno));
    else if (code != Z_OK)
        error_set(&s->ahead_error, KRYLA_BAD_FILE, "the gzip data from here on is %s",
                  code == Z_BUF_ERROR ? "cut short" : "damaged");
    return (size_t)MAX(count, 0);
}

/* Windows start small, so that a bad header is refused at once, and grow to feed every core. */
static size_t next_read_size(const source *s)
{
    size_t most = 4 * (size_t)LINE_LIMIT * MIN(host_cores(), 32);
    return MIN(LINE_LIMIT + 4 * s->current.length, most);
}

void source_read_ahead(source *s)
{
    if (s->is_ahead)
        return;
    s->is_ahead = true;
    window *next = &s->ahead;
    size_t tail = s->current.length - s->current.whole_lines, wanted = next_read_size(s);
    next->length = next->whole_lines = 0;
    if (s->at_end)
        return;
    if (tail > LINE_LIMIT) {
        error_set(&s->ahead_error, KRYLA_BAD_FILE,
                  "the line is longer than %d bytes; is this a text file?", LINE_LIMIT);
        return;
    }
    if (next->capacity <= tail + wanted) {
        free(next->data);
        next->capacity = LINE_LIMIT + wanted + 1;
        next->data = malloc(next->capacity + TEXT_PADDING);
    }
    if (!next->data) {
        error_set(&s->ahead_error, KRYLA_NO_MEMORY, "too little host memory");
        return;
    }
    if (tail)
        memcpy(next->data, s->current.data + s->current.whole_lines, tail);
    next->length = tail + decode(s, next->data + tail, read_bytes(s, next->data + tail, wanted));
    s->lacks_line_end = s->at_end && next->length && next->data[next->length - 1] != '\n';
    if (s->lacks_line_end)
        next->data[next->length++] = '\n';
    memset(next->data + next->length, 0, TEXT_PADDING);
    next->whole_lines = next->length;
    while (next->whole_lines && next->data[next->whole_lines - 1] != '\n')
        next->whole_lines--;
}

bool source_has_text(source *s)
{
    while (!s->error->status && s->at == s->end) {
        source_read_ahead(s);
        if (s->ahead_error.status) {
            s->line++;
            source_fail(s, s->ahead_error.status, "%s", s->ahead_error.message);
        }
        if (s->ahead.length == 0)
            return false;
        window used = s->current;
        s->current = s->ahead;
        s->ahead = used;
        s->is_ahead = false;
        s->at = s->current.data;
        s->end = s->at + s->current.whole_lines;
    }
    return !s->error->status;
}

const char *source_line(source *s)
{
    while (source_has_text(s)) {
        const char *line = s->at;
        s->at = line_end(line) + 1;
        s->line++;
        if (*skip_blanks(line) != '\n')
            return line;
    }
    return NULL;
}

kryla_status source_open(source *s, const char *path, kryla_error *error)
{
    *s = (source){.path = path, .error = error, .size = INT64_MAX};
    struct stat facts;
    if (stat(path, &facts) != 0 || (s->descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0)
        return error_set(error, KRYLA_BAD_FILE, "cannot read %s: %s", path, strerror(errno));
    if (!(s->file = gzdopen(s->descriptor, "rb"))) {
        close(s->descriptor);
        return source_no_memory(s);
    }
    if (S_ISDIR(facts.st_mode))
        return error_set(error, KRYLA_BAD_FILE, "cannot read %s: it is a folder", path);
    gzbuffer(s->file, 65536);
    powers_of_ten_fill(&s->powers);
    if (!source_has_text(s))
        return source_fail(s, KRYLA_BAD_FILE, "the file is empty");
    if (S_ISREG(facts.st_mode) && gzdirect(s->file))
        s->size = facts.st_size;
    return KRYLA_OK;
}

void source_close(source *s)
{
    if (s->file)
        gzclose(s->file);
    free(s->current.data);
    free(s->ahead.data);
}
