/* A step is a pass over rows: an update, sums, or the epilogue of a matrix product. Its author
 * writes the formula for one row of one column; step_rows.cl and step_kernel.cl add loops, columns,
 * the gate and reductions, and a format file adds the product.
 *
 *     #define FIELDS(F) F(IN, scalar, x) F(OUT, scalar, y) F(COEFFICIENT, scalar, a)
 *     DECLARE_STEP
 *     INLINE void row(step_t *s, index_t i) { AT(y, i) = mul(s->a, AT(x, i)); }
 *
 * The host passes the fields in this order (src/vector/step.h). Their kinds:
 *
 *     IN, OUT       a vector: AT(name, i). OUT may be read too. Load first, store last.
 *     COEFFICIENT   s->name, a host value or one from the device, for this column
 *     VALUE         s->name, passed by value
 *     ARRAY, BUFFER s->name, a plain pointer to read; to read and write
 *     STATE         s->name, a copy of this column's struct; s->name_at points to it
 *     HELD          s->name, a variable that the host does not pass
 *
 * With SUMS > 0, row() adds to s->sum[] with SUM(k, term), and finish(step_t *) runs once for each
 * column with the totals there. A step may define COMBINE(a, b) in place of the sum; 0 must be
 * neutral for it.
 *
 * A pass with one output may define STORES_LAST, and have row() be store(s, i, compute(s, i)). A
 * GPU then loads for several rows before it stores any, which keeps more bytes in flight.
 *
 * With LOADS_AHEAD, load_ahead(s, i) fills HELD fields before the product of row i, so that a GPU
 * waits for memory once.
 *
 * In a product, s->product is (A x)[i] and s->own is x[i], if A is square. A step may
 * also make x: form(s, j) gives x[j] and changes nothing, and keep(s, i, x[i]) runs once a
 * row. Both move into the product's kernel where that pays.
 *
 * A product may come in parts, so that listed rows can wait for other processes. STEP_PART is
 *     PART_PACKS     part_values[k] = x[part_list[k]], and nothing else
 *     PART_UNLISTED  the step on the other rows; it leaves the products of the listed ones in
 *                    part_values, and its sums in part_totals. For each 32 rows, part_list has a
 *                    word of their bits and the place in the list of the first that is set.
 *     PART_LISTED    the step on the rows part_list[k], from those products and sums
 *
 * With REPEATS one launch runs the step up to most_rounds(s) times, each after begin_round(s) and
 * the finish() of the round before, until the gate closes. A round may do without the product
 * where MULTIPLIES(s) is false, or with the ROWS_NOW(s, rows) that it needs; EACH_STAGE(s) may
 * stand before its loop over them.
 *
 * With PTX and one column, USES_SUM(s, k) may spare the reduction of the eight sums from k. */

#if REPEATS /* rounds read what other work-items wrote */
#define restrict
#endif

#if IS_CPU /* 32-bit arithmetic, which may wrap, stops loops from being vectorised */
typedef size_t index_t;
#else
typedef uint index_t;
#endif

/* ROW_STEP is the distance between rows if all vectors share it, else 0. */
#define AT(name, i) s->name[(size_t)(i) * (ROW_STEP ? ROW_STEP : s->name##_step)]
#define SUM(k, term) (s->sum[k] = accumulate(s->sum[k], term))

/* A view is (offset, row step, column step, size of an entry). */
#define PARAMETER(kind, type, name) PARAMETER_##kind(type, name)
#define PARAMETER_IN(type, name) , global const type *restrict name, uint4 name##_view
#define PARAMETER_OUT(type, name) , global type *restrict name, uint4 name##_view
#define PARAMETER_COEFFICIENT(type, name) PARAMETER_IN(type, name##_at), type name
#define PARAMETER_VALUE(type, name) , type name
#define PARAMETER_ARRAY(type, name) , global const type *restrict name
#define PARAMETER_BUFFER(type, name) , global type *restrict name
#define PARAMETER_STATE(type, name) , global type *name
#define PARAMETER_HELD(type, name)

#define MEMBER(kind, type, name) MEMBER_##kind(type, name)
#define MEMBER_IN(type, name) \
    global const type *name;  \
    uint name##_step;
#define MEMBER_OUT(type, name) \
    global type *name;         \
    uint name##_step;
#define MEMBER_COEFFICIENT(type, name) type name;
#define MEMBER_VALUE(type, name) type name;
#define MEMBER_HELD(type, name) type name;
#define MEMBER_ARRAY(type, name) global const type *name;
#define MEMBER_BUFFER(type, name) global type *name;
#define MEMBER_STATE(type, name) \
    type name;                   \
    global type *name##_at;

/* In bytes, or compilers would add the offset again for every entry. */
#define IN_COLUMN(type, name)              \
    ((global type *)((global char *)name + \
                     (name##_view.x + (size_t)column * name##_view.z) * name##_view.w))
#define BIND(kind, type, name) BIND_##kind(type, name)
#define BIND_IN(type, name)          \
    s->name = IN_COLUMN(type, name); \
    s->name##_step = name##_view.y;
#define BIND_OUT(type, name) BIND_IN(type, name)
#define BIND_HELD(type, name)
/* A value that is known to be a kernel argument takes no registers. */
#define BIND_COEFFICIENT(type, name) \
    s->name = DEVICE_COEFFICIENTS && name##_at ? times(name, *IN_COLUMN(type, name##_at)) : name;
#define BIND_VALUE(type, name) s->name = name;
#define BIND_ARRAY(type, name) s->name = name;
#define BIND_BUFFER(type, name) s->name = name;
#define BIND_STATE(type, name)    \
    s->name##_at = name + column; \
    s->name = name[column];

#define RELOAD(kind, type, name) RELOAD_##kind(name)
#define RELOAD_IN(name)
#define RELOAD_OUT(name)
#define RELOAD_COEFFICIENT(name)
#define RELOAD_VALUE(name)
#define RELOAD_HELD(name)
#define RELOAD_ARRAY(name)
#define RELOAD_BUFFER(name)
#define RELOAD_STATE(name) s->name = *s->name##_at;

/* The usual factor 1 leaves an infinite part of a complex value as it is. */
INLINE scalar times(scalar factor, scalar value)
{
    return imag_part(factor) == 0 ? real_part(factor) * value : mul(factor, value);
}

#define PART_PACKS 1
#define PART_UNLISTED 2
#define PART_LISTED 3
#if STEP_PART
#define PART_FIELDS(F)             \
    F(ARRAY, uint, part_list)      \
    F(BUFFER, scalar, part_values) \
    F(BUFFER, scalar, part_totals)
#else
#define PART_FIELDS(F)
#endif

/* `input` is x. `ready` holds what earlier kernels have computed of the product. */
#if FORMS_HERE
#define PRODUCT_FIELDS(F) \
    F(OUT, scalar, input) \
    F(IN, scalar, ready)  \
    PART_FIELDS(F)
#elif HAS_INPUT
#define PRODUCT_FIELDS(F) \
    F(IN, scalar, input)  \
    F(IN, scalar, ready)  \
    PART_FIELDS(F)
#else
#define PRODUCT_FIELDS(F)
#endif

/* A file of several steps, all of which are compiled, sets this to the most sums of any. */
#define SUM_ROOM SUMS ? SUMS : 1

#define DECLARE_STEP           \
    typedef struct {           \
        FIELDS(MEMBER)         \
        PRODUCT_FIELDS(MEMBER) \
        scalar sum[SUM_ROOM];  \
        scalar product, own;   \
        uint column;           \
        bool active;           \
    } step_t;

/* A work-item has WIDTH columns, each with a step of its own, and SPREAD work-items share a row. */
#define EACH_COLUMN(w) FOR_UNROLLED(w, WIDTH)
#define EACH_SUM(k) FOR_UNROLLED(k, SUMS)

#if FORMS_HERE
#define GATHER(j) form(s, j)
#else
#define GATHER(j) AT(input, j)
#endif
