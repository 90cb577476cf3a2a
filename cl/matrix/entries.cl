/* What the products of all formats share. A format file follows, and gives:
 *
 *     MATRIX_FIELDS, starting with VALUE_FIELDS, then DECLARE_MATRIX
 *     row_of(m, position), the row that is stored at a position
 *     add_row(m, steps, position, lane, interior, product), this lane's share of that row
 *
 * or leaves add_row() to runs.cl. Entries have the type ENTRY. With CODED, slots are one-byte codes
 * into a table. */

/* With STREAMS the matrix is too large for the cache, and should not push x out of it. */
#if PTX >= 70 && STREAMS
#define LOAD_ONCE "ld.global.nc.L1::evict_first"
/* clang-format off */
#define DEFINE_STREAM(type, held_as, suffix, kind)                              \
    INLINE type stream_##type(global const type *p) {                           \
        held_as v;                                                              \
        __asm__(LOAD_ONCE suffix " %0, [%1];" : kind(v) : "l"(p));              \
        return (type)v;                                                         \
    }
#define DEFINE_COMPLEX_STREAM(type, part, suffix, kind)                         \
    INLINE type stream_##type(global const type *p) {                           \
        part x, y;                                                              \
        __asm__(LOAD_ONCE suffix " {%0, %1}, [%2];" : kind(x), kind(y) : "l"(p)); \
        return (type)(x, y);                                                    \
    }
/* clang-format on */
DEFINE_STREAM(uchar, uint, ".u8", "=r")
DEFINE_STREAM(ushort, uint, ".u16", "=r")
DEFINE_STREAM(uint, uint, ".u32", "=r")
DEFINE_STREAM(f32, f32, ".f32", "=f")
DEFINE_COMPLEX_STREAM(c64, f32, ".v2.f32", "=f")
#if HAS_FP64
DEFINE_STREAM(f64, f64, ".f64", "=d")
DEFINE_COMPLEX_STREAM(c128, f64, ".v2.f64", "=d")
#endif
#define STREAM(type, p) PASTE(stream_, type)(p)
#else
#define STREAM(type, p) (*(p))
#endif

#if CODED
#define VALUE_FIELDS(F)    \
    F(ARRAY, uchar, slots) \
    F(ARRAY, ENTRY, table) \
    F(ARRAY, uint, segment_start)
#define SLOT_VALUE(m, slot) (m)->table[(m)->slots[slot]]
#define STREAMED_VALUE(m, slot) (m)->table[STREAM(uchar, (m)->slots + (slot))]
#else
#define VALUE_FIELDS(F)    \
    F(ARRAY, ENTRY, slots) \
    F(ARRAY, ENTRY, table) \
    F(ARRAY, uint, segment_start)
#define SLOT_VALUE(m, slot) (m)->slots[slot]
#define STREAMED_VALUE(m, slot) STREAM(ENTRY, (m)->slots + (slot))
#endif

#define DECLARE_MATRIX        \
    typedef struct {          \
        MATRIX_FIELDS(MEMBER) \
    } matrix;

/* Columns count from `base`. */
#define DECLARE_RUN                       \
    typedef struct {                      \
        global const COLUMN *columns;     \
        index_t first_slot, length, base; \
    } run;

#if IS_DOUBLE(SCALAR)
typedef double2 pair;
#else
typedef float2 pair;
#endif

#define NO_ENTRY ((ENTRY)(0))

/* A guard can drop x or the new sum. The latter is quicker on a GPU's diagonals, for one column. */
#define DROPS_SUM (!IS_CPU && !COMPLEX && WIDTH * SPREAD == 1 && DIAGONALS)
#ifndef DIAGONALS
#define DIAGONALS 0
#endif

/* product += entry x[j] for each column. Padding must not turn an infinite x[j] into NaN, so with
 * `guards` a zero adds nothing; x[j] is loaded all the same, which keeps the loads free of
 * branches. */
INLINE void add_entry(step_t *steps, ENTRY entry, index_t j, bool guards, scalar *product)
{
    bool counts = !guards || RE(ENTRY, entry) != 0 || IM(ENTRY, entry) != 0;
    EACH_COLUMN(w) {
        step_t *s = &steps[w];
#if PAIRED
        s -= w % 2;
        pair both = *(global const pair *)&AT(input, j);
        scalar x = w % 2 ? both.y : both.x;
#else
        scalar x = GATHER(j);
#endif
        x = counts || DROPS_SUM ? x : ZERO;
#if IS_COMPLEX(ENTRY)
        scalar sum = mul_add(CAST(SCALAR, ENTRY, entry), x, product[w]);
#else
        scalar sum = product[w] + (real)entry * x;
#endif
        product[w] = counts || !DROPS_SUM ? sum : product[w];
    }
}

/* An earlier kernel has multiplied the segments of the long rows. */
#if LONG_ROWS
#define add_long_row(m, s, i, product) add_segments(s, (m)->segment_start + (i), product)
INLINE scalar add_segments(step_t *s, global const uint *range, scalar product)
{
#if !IS_CPU
#pragma unroll 8
#endif
    for (uint segment = range[0]; segment < range[1]; segment++)
        product += AT(ready, segment);
    return product;
}
#else
#define add_long_row(m, s, i, product) (product)
#endif
