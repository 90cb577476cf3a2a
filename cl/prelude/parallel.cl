/* Loops and communication. The difference between CPUs and GPUs lives here.
 *
 * The host defines IS_CPU, GROUP_SIZE (a power of two, 1 on CPUs), PTX and COHERENT. */

#if REGISTERS_CAPPED /* NVIDIA's compiler ignores the cap if the size is stated */
#define KERNEL kernel
#elif IS_CPU && defined(cl_intel_vec_len_hint) /* Intel's vectoriser has no use here, and crashes \
                                                */
#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1), intel_vec_len_hint(1)))
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#endif

#define ITEM ((uint)get_local_id(0))
#define GROUP ((uint)get_group_id(0))
#define GROUPS ((uint)get_num_groups(0))
#define RUN_START(n, group) ((uint)((ulong)(n) * (group) / GROUPS))

/* FOR_EACH(i, n) shares i = 0 .. n - 1 among the work-items.
 * FOR_EACH_ROW(i, n, lanes) gives each i to `lanes` work-items, a power of two up to GROUP_SIZE,
 * and FOR_EACH_ENTRY(k, begin, end, lanes) shares a range among those. */
#if IS_CPU /* one contiguous run for each work-item */
#define FOR_EACH_ROW(i, n, lanes) \
    for (uint i = RUN_START(n, GROUP), i##_end = RUN_START(n, GROUP + 1); i < i##_end; i++)
#define FOR_EACH_ENTRY(k, begin, end, lanes) \
    for (uint k = (begin), k##_end = (end); k < k##_end; k++)
#else /* neighbouring work-items on neighbouring entries; most launches make one turn */
#define FOR_EACH_ROW(i, n, lanes)                                                               \
    _Pragma("nounroll") for (uint i = GROUP * (GROUP_SIZE / (lanes)) + ITEM / (lanes); i < (n); \
                             i += GROUPS * (GROUP_SIZE / (lanes)))
#define FOR_EACH_ENTRY(k, begin, end, lanes) \
    for (uint k = (begin) + (ITEM & ((lanes)-1)), k##_end = (end); k < k##_end; k += (lanes))
#endif
#define FOR_EACH(i, n) FOR_EACH_ROW(i, n, 1)

#define FOR_UNROLLED(k, count) _Pragma("unroll") for (uint k = 0; k < (count); k++)

/* A CPU's own prefetcher loses track of a matrix among gathers or many diagonals. */
#if defined(__x86_64__) || defined(__aarch64__)
#define FETCH_AHEAD(p, bytes) __builtin_prefetch((const char *)((size_t)(p) + (bytes)))
#else
#define FETCH_AHEAD(p, bytes) (void)0
#endif

/* Reads a word that other groups change with atomics. The value may be an old one. */
INLINE uint peek(global uint *word)
{
#if COHERENT
    return *word;
#else
    return atomic_or(word, 0);
#endif
}

INLINE void raise_bits(global uint *word, uint bits)
{
    if (bits && (bits & ~peek(word)))
        atomic_or(word, bits);
}

INLINE void raise_to(global uint *word, uint value)
{
    if (value > peek(word))
        atomic_max(word, value);
}

INLINE void lower_to(global uint *word, uint value)
{
    if (value < peek(word))
        atomic_min(word, value);
}

/* The first position in the rising list [begin, end) whose value is not below `value`. */
INLINE uint lower_bound(global const uint *list, uint begin, uint end, uint value)
{
    while (begin < end) {
        uint middle = begin + (end - begin) / 2;
        if (list[middle] < value)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

#if COHERENT
/* Orders this work-item's accesses to global memory for the whole device. */
INLINE void device_fence(void)
{
#if PTX >= 70
    __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
#elif PTX
    __asm__ volatile("membar.gl;" ::: "memory");
#else
    mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

/* What this work-item reads afterwards is no older than the word. */
INLINE uint load_acquire(global uint *word)
{
#if PTX >= 70
    uint value;
    __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
#else
    uint value = atomic_or(word, 0);
    device_fence();
#endif
    return value;
}

/* Counts one more arrival and returns the count before it. Whoever arrives later sees what this
 * work-item wrote, and what its group wrote before a barrier. */
INLINE uint arrive(global uint *counter)
{
#if PTX >= 70
    uint before;
    __asm__ volatile("atom.acq_rel.gpu.global.add.u32 %0, [%1], 1;"
                     : "=r"(before)
                     : "l"(counter)
                     : "memory");
    return before;
#else
    device_fence();
    uint before = atomic_inc(counter);
    device_fence();
    return before;
#endif
}
#endif

#ifdef SCALAR
#if PTX
INLINE uint shuffle_word(uint word, uint distance)
{
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(distance));
    return word;
}

INLINE real shuffle_real(real value, uint distance)
{
#if IS_DOUBLE(SCALAR)
    uint2 words = as_uint2(value);
    return as_double((uint2)(shuffle_word(words.x, distance), shuffle_word(words.y, distance)));
#else
    return as_float(shuffle_word(as_uint(value), distance));
#endif
}
#endif

/* The value of work-item ITEM ^ distance. The whole group must call this, with one distance.
 * `scratch` has GROUP_SIZE entries. */
INLINE scalar exchange(scalar value, uint distance, local scalar *scratch)
{
#if PTX
    if (distance < 32)
        return MAKE(SCALAR, shuffle_real(real_part(value), distance),
                    COMPLEX ? shuffle_real(imag_part(value), distance) : 0);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[ITEM] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[ITEM ^ distance];
}

/* The sum over `lanes` work-items that lie `spacing` apart; both are powers of two. Each of them
 * gets it, and the whole group must call this. */
INLINE scalar lanes_sum(scalar value, uint lanes, uint spacing, local scalar *scratch)
{
    for (uint distance = spacing; distance < lanes * spacing; distance *= 2)
        value += exchange(value, distance, scratch);
    return value;
}
#endif
