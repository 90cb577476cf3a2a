/* How a CPU multiplies ROWS_TOGETHER rows side by side, with their sums in vector registers. A cell
 * is one column of one of those rows. Zeros are not guarded here. */

#if IS_CPU
/* Lets the address of x[base] be worked out once for many j. */
#if FORMS_HERE
#define GATHER_FROM(base, j) GATHER((base) + (j))
#else
#define GATHER_FROM(base, j) (&AT(input, base))[&AT(input, j) - s->input]
#endif

/* Complex entries add up the products of like parts and those of unlike parts apart. */
typedef struct {
    pack like, unlike;
} cell_sums;

#define CELLS (ROWS_TOGETHER * WIDTH)
#define PACKS ((CELLS + IN_PACK - 1) / IN_PACK)
#define DECLARE_CELLS cell_sums cells[PACKS] = {0}

INLINE scalar as_factor(ENTRY entry)
{
    return MAKE(SCALAR, RE(ENTRY, entry), IS_COMPLEX(ENTRY) ? IM(ENTRY, entry) : RE(ENTRY, entry));
}

INLINE void add_to_pack(cell_sums *sums, const scalar *factors, const scalar *x)
{
    sums->like += PACK_AT(factors) * PACK_AT(x);
    if (IS_COMPLEX(ENTRY))
        sums->unlike += PARTS_SWAPPED(PACK_AT(factors)) * PACK_AT(x);
}

/* Adds entry x[base + j] to each cell. `entry` and `j` may use `nth`, the number of its row. */
#define ADD_TO_CELLS(entry, base, j)                                         \
    FOR_UNROLLED(p, PACKS) {                                                 \
        scalar factors[IN_PACK], x[IN_PACK];                                 \
        FOR_UNROLLED(e, IN_PACK) {                                           \
            const uint cell = (p * IN_PACK + e) % CELLS, nth = cell / WIDTH; \
            step_t *s = &steps[cell % WIDTH];                                \
            factors[e] = as_factor(entry);                                   \
            x[e] = GATHER_FROM(base, j);                                     \
        }                                                                    \
        add_to_pack(&cells[p], factors, x);                                  \
    }

INLINE scalar cell_total(const cell_sums *cells, uint cell)
{
    scalar like = FROM_PACK(cells[cell / IN_PACK].like, cell % IN_PACK);
#if IS_COMPLEX(ENTRY)
    scalar unlike = FROM_PACK(cells[cell / IN_PACK].unlike, cell % IN_PACK);
    return (scalar)(like.x, unlike.x) + (scalar)(-like.y, unlike.y);
#else
    return like;
#endif
}
#endif
