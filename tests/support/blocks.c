#include "support/blocks.h"

static mirrored alive[16];
static size_t alive_count;

bool next_block_case(size_t *position, size_t turn, block_case *c)
{
    static const size_t sizes[] = {0, 1, 37, 70001};
    static const kryla_type types[] = {KRYLA_F32, KRYLA_F64, KRYLA_C128, KRYLA_C64};
    release_mirrored();
    while (*position < BLOCK_CASES) {
        size_t type = *position / COUNT(sizes), size = *position % COUNT(sizes);
        ++*position;
        *c = (block_case){types[type], (type + turn) % 2 ? KRYLA_ROW_MAJOR : KRYLA_COLUMN_MAJOR,
                          sizes[size], 2};
        if (is_supported(c->type))
            return true;
    }
    return false;
}

mirrored make_mirrored(const block_case *c, size_t rows)
{
    size_t count = rows * c->columns, parts = is_complex(c->type) ? 2 : 1;
    mirrored m = {calloc(count + 1, sizeof(number)),
                  make_block(c->type, rows, c->columns, c->layout, NULL)};
    double *stored = calloc(parts * count + 1, sizeof *stored);
    if (!m.host || !stored || alive_count == COUNT(alive))
        abort();
    alive[alive_count++] = m;
    for (size_t k = 0; k < count; k++) {
        size_t place = c->layout == KRYLA_ROW_MAJOR ? k % rows * c->columns + k / rows : k;
        m.host[k] = random_value(c->type);
        memcpy(&stored[parts * place], &m.host[k], parts * sizeof *stored);
    }
    kryla_status status = kryla_vector_write(m.device, parts == 2 ? KRYLA_C128 : KRYLA_F64, stored);
    free(stored);
    assert_ok(status);
    return m;
}

void release_mirrored(void)
{
    while (alive_count) {
        kryla_vector_destroy(alive[--alive_count].device);
        free(alive[alive_count].host);
    }
}

void check_mirrored(mirrored m, const char *file, int line)
{
    kryla_shape s;
    assert_ok(kryla_vector_shape(m.device, &s));
    size_t rows = (size_t)s.rows, columns = (size_t)s.cols, count = rows * columns;
    number *stored = calloc(2 * count + 1, sizeof *stored), *got = stored + count;
    if (!stored)
        abort();
    assert_ok(kryla_vector_read(m.device, KRYLA_C128, stored));
    for (size_t k = 0; k < count; k++)
        got[k] = stored[s.layout == KRYLA_ROW_MAJOR ? k % rows * columns + k / rows : k];
    check_close(got, m.host, count, tolerance_of(s.type), file, line);
    free(stored);
}

kryla_scalar scalar_from(number a)
{
    return (kryla_scalar){creal(a), cimag(a), NULL};
}
