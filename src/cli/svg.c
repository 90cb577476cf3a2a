#include "svg.h"
#include <string.h>

enum { MARGIN = 16, TITLE_LETTER_WIDTH = 10 };

void svg_begin(svg *s, int width, int height, const char *title, const char *subtitle)
{
    s->stream = open_memstream(&s->bytes, &s->size);
    if (!s->stream)
        fail(EXIT_RESOURCE, "no host memory for a plot");
    fprintf(s->stream,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='13' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height, width, height);
    /* A path that is too long keeps its last parts. */
    while (strlen(title) * TITLE_LETTER_WIDTH > (size_t)width && strchr(title, '/'))
        title = strchr(title, '/') + 1;
    svg_text(s, MARGIN, 26, "start", "font-size='16' font-weight='bold'", title);
    svg_text(s, MARGIN, 46, "start", "fill='#555'", subtitle);
}

void svg_text(svg *s, double x, double y, const char *anchor, const char *attributes,
              const char *text)
{
    json_t *unicode = json_text(text ? text : "");
    fprintf(s->stream, "<text x='%.1f' y='%.1f' text-anchor='%s' %s>", x, y, anchor, attributes);
    for (const char *c = json_string_value(unicode); c && *c; c++) {
        if (strchr("<>&", *c))
            fprintf(s->stream, "&#%d;", *c);
        else
            fputc((unsigned char)*c < ' ' ? '?' : *c, s->stream);
    }
    fputs("</text>\n", s->stream);
    json_decref(unicode);
}

void svg_frame(svg *s, double x, double y, double width, double height)
{
    fprintf(s->stream, "<rect x='%g' y='%g' width='%g' height='%g' fill='none' stroke='#888'/>\n",
            x, y, width, height);
}

void svg_end(svg *s, const char *path)
{
    fputs("</svg>\n", s->stream);
    if (ferror(s->stream) || fclose(s->stream) != 0)
        fail(EXIT_RESOURCE, "no host memory for a plot");
    fflush(stdout); /* the path may be /dev/stdout */
    kryla_error error;
    kryla_file_write(path, s->bytes, (int64_t)s->size, &error);
    free(s->bytes);
    check_error(&error);
}
