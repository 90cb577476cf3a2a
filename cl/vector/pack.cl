/* As many scalars as fill a CPU's vector register. Its compiler does not pack complex or gathered
 * values well by itself. */

#if IS_DOUBLE(SCALAR)
typedef double4 pack;
#define IN_PACK (COMPLEX ? 2 : 4)
#define PARTS_SWAPPED(p) (p).s1032
#define CONJUGATING ((pack)(1, -1, 1, -1))
#else
typedef float8 pack;
#define IN_PACK (COMPLEX ? 4 : 8)
#define PARTS_SWAPPED(p) (p).s10325476
#define CONJUGATING ((pack)(1, -1, 1, -1, 1, -1, 1, -1))
#endif

/* Of the scalars from `p` on, in any address space. */
#define TWO_AT(p, k) (p)[k], (p)[k + 1]
#if IN_PACK == 2
#define PACK_AT(p) ((pack)(TWO_AT(p, 0)))
#elif IN_PACK == 4
#define PACK_AT(p) ((pack)(TWO_AT(p, 0), TWO_AT(p, 2)))
#else
#define PACK_AT(p) ((pack)(TWO_AT(p, 0), TWO_AT(p, 2), TWO_AT(p, 4), TWO_AT(p, 6)))
#endif

#define FROM_PACK(p, k)           \
    (((union {                    \
         pack whole;              \
         scalar entries[IN_PACK]; \
     }){.whole = (p)})            \
         .entries[k])

INLINE real sum_of_parts(pack p)
{
    scalar sum = ZERO;
    FOR_UNROLLED(k, IN_PACK)
        sum += FROM_PACK(p, k);
    return real_part(sum) + imag_part(sum);
}
