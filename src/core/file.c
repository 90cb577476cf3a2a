#include "core/file.h"
#include "core/text.h"
#include "kryla/io.h"
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_and_close(FILE *stream, file_writer writer, const void *content)
{
    if (!stream)
        return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), previous = uselocale(plain);
    bool written = plain && writer(stream, content) && !ferror(stream);
    uselocale(previous);
    if (plain)
        freelocale(plain);
    return fclose(stream) == 0 && written;
}

static bool write_beside_and_rename(const char *path, const struct stat *earlier,
                                    file_writer writer, const void *content)
{
    text temporary = {0};
    /* The address of a local tells the threads of one process apart. */
    text_printf(&temporary, "%s.%lx-%p.part", path, (long)getpid(), (void *)&temporary);
    bool written = !temporary.failed;
    if (written) {
        FILE *stream = fopen(temporary.data, "wbx");
        if (stream && earlier)
            fchmod(fileno(stream), earlier->st_mode & 0777);
        written = write_and_close(stream, writer, content) && rename(temporary.data, path) == 0;
        int cause = errno;
        if (!written && stream)
            remove(temporary.data);
        errno = cause;
    }
    text_free(&temporary);
    return written;
}

/* Standard output or error, if that goes to `file`, as with /dev/stdout; else -1. */
static int standard_descriptor_of(const struct stat *file)
{
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat open;
        if (fstat(descriptor, &open) == 0 && open.st_dev == file->st_dev &&
            open.st_ino == file->st_ino)
            return descriptor;
    }
    return -1;
}

kryla_status file_replace(const char *path, file_writer writer, const void *content,
                          kryla_error *error)
{
    struct stat earlier;
    int shared = -1;
    bool written;
    if (stat(path, &earlier) != 0) {
        written = write_beside_and_rename(path, NULL, writer, content);
    } else if ((shared = standard_descriptor_of(&earlier)) >= 0) { /* a log keeps what it has */
        written = write_and_close(fdopen(dup(shared), "wb"), writer, content);
    } else if (!S_ISREG(earlier.st_mode)) { /* a pipe or a terminal cannot be replaced */
        written = write_and_close(fopen(path, "wb"), writer, content);
    } else {
        char *target = realpath(path, NULL); /* a link stays a link */
        written = target && access(target, W_OK) == 0 &&
                  write_beside_and_rename(target, &earlier, writer, content);
        free(target);
    }
    if (!written)
        return error_set(error, KRYLA_WRITE_FAILED, "cannot write %s: %s", path, strerror(errno));
    return KRYLA_OK;
}

bool user_folder(text *path, const char *own, const char *xdg, const char *usual)
{
    const char *folder = getenv(own), *parent = getenv(xdg), *home = getenv("HOME");
    if (folder && *folder)
        text_printf(path, "%s/", folder);
    else if (!folder && parent && *parent)
        text_printf(path, "%s/kryla/", parent);
    else if (!folder && home && *home)
        text_printf(path, "%s/%s/kryla/", home, usual);
    return path->data && !path->failed;
}

void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

typedef struct span {
    const void *bytes;
    size_t count;
} span;

static bool write_span(FILE *stream, const void *content)
{
    const span *s = content;
    return !s->count || fwrite(s->bytes, s->count, 1, stream) == 1;
}

kryla_status kryla_file_write(const char *path, const void *bytes, int64_t count,
                              kryla_error *error)
{
    kryla_error spare;
    error = error_start(error, &spare);
    if (!path || count < 0 || (count && !bytes))
        return error_set(error, KRYLA_BAD_ARGUMENT,
                         "kryla_file_write: path or bytes is NULL, or count is negative");
    return file_replace(path, write_span, &(span){bytes, (size_t)count}, error);
}
