/* One cycle of flexible GMRES (Saad, 1993). The step number lives on the device, so one recording
 * serves every step.
 *
 * Classical Gram-Schmidt needs only one reduction for all projections. The pass that subtracts them
 * also measures what is left, and a second subtraction follows only if that is not negligible. */

#define SCALARS length, must_correct
DECLARE_STATE

/* The basis has `restart` slots, and as many again for its preconditioned vectors if the
 * preconditioner is GENERAL. IN_PIECES, the slots are spread over several buffers. */
#define FIELDS(F)                            \
    SOLVER_FIELDS(F) F(VALUE, uint, restart) \
    F(VALUE, uint, first)                    \
    F(VALUE, uint, sides)                    \
    F(VALUE, uint, entries)                  \
    F(VALUE, uint, slots_in_piece)           \
    F(VALUE, ulong, slot_size)               \
    F(BUFFER, scalar, piece0)                \
    F(BUFFER, scalar, piece1)                \
    F(BUFFER, scalar, piece2)                \
    F(BUFFER, scalar, piece3)                \
    F(BUFFER, scalar, piece4)                \
    F(BUFFER, scalar, piece5)                \
    F(BUFFER, scalar, lists)                 \
    F(BUFFER, scalar, triangle)              \
    F(OUT, scalar, w)                        \
    F(OUT, scalar, v)
#define AT_ONCE 32 /* projections in a pass */
#undef SUM_ROOM
#define SUM_ROOM (AT_ONCE + 1)
DECLARE_STEP

#if IS_CPU
#define STAGES(PASS, PRODUCT) PRODUCT(multiply, v) PASS(project) PASS(again) PASS(extend)
#else
#define STAGES(PASS, PRODUCT) PRODUCT(multiply_and_project, v) PASS(again) PASS(extend)
#endif

#define J (s->state.progress.steps)

INLINE global scalar *slot(const step_t *s, uint k)
{
    if (!IN_PIECES)
        return s->piece0 + k * s->slot_size;
    global scalar *pieces[] = {s->piece0, s->piece1, s->piece2, s->piece3, s->piece4, s->piece5};
    return pieces[k / s->slots_in_piece] + k % s->slots_in_piece * s->slot_size;
}

#define IN_SLOT(k, i) slot(s, k)[(size_t)(i) * (ROW_STEP ? ROW_STEP : s->sides) + s->column]

enum { PROJECTIONS, CORRECTIONS, COSINES, SINES, RIGHT_SIDE, WEIGHTS, LISTS };
#define LIST(which) (s->lists + (s->column * LISTS + (which)) * (s->restart + 1))
#define TRIANGLE_COLUMN(j) (s->triangle + ((size_t)s->column * s->restart + (j)) * s->restart)

/* Steps that sweep the basis take a strip of entries for a row. On a CPU that is long, so that the
 * innermost loops run along a vector; on a GPU it is one entry. */
#define STRIP_LENGTH(strip) (STRIP == 1 ? 1 : min((index_t)STRIP, s->entries - (strip)*STRIP))
#define IN_STRIP(e, i, strip) \
    for (index_t e = 0, i = (strip)*STRIP; e < STRIP_LENGTH(strip); e++, i++)

#if ALL_STAGES && IS_CPU
#define ROWS_NOW(s, rows) (MULTIPLIES(s) ? (rows) : ((rows) + STRIP - 1) / STRIP)
#endif

/* A batch of basis vectors has its loads in flight together; past the end it repeats the last. */
#define TOGETHER 8

/* A CPU takes the complex entries of a strip in packs, and what is left one by one. */
#define IN_PACKS (IS_CPU && COMPLEX && ROW_STEP == 1 && STRIP > 1)
#define PACKED(strip) (IN_PACKS ? STRIP_LENGTH(strip) / IN_PACK * IN_PACK : 0)
#define EACH_PACK(e, i, strip) \
    for (index_t e = 0, i = (strip)*STRIP; e < PACKED(strip); e += IN_PACK, i += IN_PACK)
#define EACH_SINGLE(e, i, strip) \
    for (index_t e = PACKED(strip), i = (strip)*STRIP + e; e < STRIP_LENGTH(strip); e++, i++)

/* Subtracts weight[k] basis[k] from w, for k < count. */
INLINE void subtract(step_t *s, global const scalar *weight, uint count, index_t strip,
                     uint first_slot, scalar *w)
{
    for (uint first = 0; first < count; first += TOGETHER) {
        scalar factor[TOGETHER];
        FOR_UNROLLED(b, TOGETHER)
            factor[b] = first + b < count ? -weight[min(first + b, count - 1)] : ZERO;
#define OF_BATCH(b, i) IN_SLOT(first_slot + (b ? min(first + b, count - 1) : first), i)
#if IN_PACKS
        EACH_PACK(e, i, strip)
        {
            pack by_real = PACK_AT(w + e), by_imag = 0;
            FOR_UNROLLED(b, TOGETHER) {
                by_real += factor[b].x * PACK_AT(&OF_BATCH(b, i));
                by_imag += factor[b].y * PACK_AT(&OF_BATCH(b, i));
            }
            pack both = by_real - CONJUGATING * PARTS_SWAPPED(by_imag);
            FOR_UNROLLED(k, IN_PACK)
                w[e + k] = FROM_PACK(both, k);
        }
#endif
        EACH_SINGLE(e, i, strip)
        FOR_UNROLLED(b, TOGETHER)
            w[e] = mul_add(factor[b], OF_BATCH(b, i), w[e]);
    }
}

#if IS_CPU /* one copy of the loop is far quicker to build */
#define DOTS_TOGETHER (COMPLEX ? 4 : TOGETHER)

/* Of w with itself, and with AT_ONCE basis vectors from `first`. */
INLINE void add_dots(step_t *s, index_t strip, const scalar *w)
{
    for (uint first = 0; first < AT_ONCE && (!first || s->first + first <= J);
         first += DOTS_TOGETHER) {
        scalar dots[DOTS_TOGETHER] = {0}, squared = ZERO;
#define DOTTED(b, i) IN_SLOT(min(s->first + first + b, J), i)
#if IN_PACKS
        pack like[DOTS_TOGETHER] = {0}, unlike[DOTS_TOGETHER] = {0}, squares = 0;
        EACH_PACK(e, i, strip)
        {
            pack own = PACK_AT(w + e);
            squares += own * own;
            FOR_UNROLLED(b, DOTS_TOGETHER) {
                like[b] += PACK_AT(&DOTTED(b, i)) * own;
                unlike[b] += PACK_AT(&DOTTED(b, i)) * PARTS_SWAPPED(own);
            }
        }
        squared = from_real(sum_of_parts(squares));
        FOR_UNROLLED(b, DOTS_TOGETHER)
            dots[b] = (scalar)(sum_of_parts(like[b]), sum_of_parts(CONJUGATING * unlike[b]));
#endif
        EACH_SINGLE(e, i, strip)
        {
            squared = accumulate(squared, from_real(abs_squared(w[e])));
            FOR_UNROLLED(b, DOTS_TOGETHER)
                dots[b] = accumulate(dots[b], conj_mul(DOTTED(b, i), w[e]));
        }
        SUM(AT_ONCE, first ? ZERO : squared);
        FOR_UNROLLED(b, DOTS_TOGETHER)
            SUM(first + b, dots[b]);
    }
}
#else
INLINE void add_dots(step_t *s, index_t i, const scalar *w)
{
    SUM(AT_ONCE, from_real(abs_squared(*w)));
    FOR_UNROLLED(batch, AT_ONCE / TOGETHER)
        if (s->first + batch * TOGETHER <= J)
            FOR_UNROLLED(b, TOGETHER)
                SUM(batch * TOGETHER + b,
                    conj_mul(IN_SLOT(min(s->first + batch * TOGETHER + b, J), i), *w));
}
#endif

INLINE void start_row(step_t *s, index_t i)
{
    SUM(0, from_real(abs_squared(AT(w, i))));
}

INLINE void start_finish(step_t *s)
{
    LIST(RIGHT_SIDE)[0] = s->state_at->length = from_real(sqrt(real_part(s->sum[0])));
}

/* w gives basis vector J, and v, the input of the next product. */
INLINE void extend_row(step_t *s, index_t strip)
{
    scalar w[STRIP];
    IN_STRIP(e, i, strip)
        w[e] = AT(w, i);
    subtract(s, LIST(CORRECTIONS), is_zero(s->state.must_correct) ? 0 : J, strip, 0, w);
    IN_STRIP(e, i, strip) {
        scalar unit = w[e] * (1 / real_part(s->state.length));
        AT(v, i) = PRECONDITIONED(i, unit);
        IN_SLOT(J, i) = unit;
    }
}

NO_FINISH(extend)

#if HOLDS
#define MOST_HELD (sizeof(scalar) > 8 ? AT_ONCE / 2 : AT_ONCE)

/* A GPU with registers to spare loads MOST_HELD entries of the basis together, and uses each twice:
 * `count` vectors at as many entries of the strip as then fit. These lie a warp apart. */
INLINE void project_held(step_t *s, index_t strip, bool again, const uint count)
{
    const uint fitting = count < MOST_HELD ? MOST_HELD / count : 1;
    const uint together = STRIP < fitting ? STRIP : fitting;
#pragma nounroll
    for (uint done = 0; done < STRIP; done += together) {
        index_t first = (strip / 32 * STRIP + done) * 32 + strip % 32;
        scalar w[STRIP], held[AT_ONCE];
        FOR_UNROLLED(e, together) {
            index_t i = min(first + 32 * e, s->entries - 1);
            w[e] = !again || first + 32 * e < s->entries ? AT(w, i) : ZERO;
            /* In the first pass a condition would put each load beside its use, one at a time. */
            FOR_UNROLLED(k, count)
                held[e * count + k] = !again || k <= J ? IN_SLOT(min(k, J), i) : ZERO;
        }
        FOR_UNROLLED(k, again ? count : 0) {
            scalar along = k <= J ? LIST(PROJECTIONS)[k] : ZERO;
            FOR_UNROLLED(e, together)
                w[e] = mul_add(-along, held[e * count + k], w[e]);
        }
        FOR_UNROLLED(e, together) {
            index_t i = first + 32 * e;
            scalar own = i < s->entries ? w[e] : ZERO;
            SUM(AT_ONCE, from_real(abs_squared(own)));
            FOR_UNROLLED(k, count)
                SUM(k, conj_mul(held[e * count + k], own));
            if (i < s->entries && again)
                AT(w, i) = own;
            else if (i < s->entries && GENERAL)
                IN_SLOT(s->restart + J, i) = AT(v, i);
        }
    }
}

INLINE void project(step_t *s, index_t strip, bool again)
{
    if (STRIP > 1 && J < AT_ONCE / 4)
        project_held(s, strip, again, AT_ONCE / 4);
    else if (J < AT_ONCE / 2)
        project_held(s, strip, again, AT_ONCE / 2);
    else if (MOST_HELD < AT_ONCE && J < 3 * AT_ONCE / 4)
        project_held(s, strip, again, 3 * AT_ONCE / 4);
    else
        project_held(s, strip, again, AT_ONCE);
}
#else
/* Onto AT_ONCE basis vectors from `first`; `again` is the second pass. */
INLINE void project(step_t *s, index_t strip, bool again)
{
    scalar w[STRIP];
    IN_STRIP(e, i, strip)
        w[e] = AT(w, i);
    subtract(s, LIST(PROJECTIONS), again && s->first == 0 ? J + 1 : 0, strip, 0, w);
    add_dots(s, strip, w);
    if (s->first != 0)
        return;
    IN_STRIP(e, i, strip) {
        if (again)
            AT(w, i) = w[e];
        else if (GENERAL)
            IN_SLOT(s->restart + J, i) = AT(v, i);
    }
}
#endif

/* Rotates the new column of the Hessenberg matrix, whose last entry is `length`, into the triangle.
 */
INLINE void rotate(step_t *s, bool corrected, real length)
{
    global scalar *h = LIST(PROJECTIONS), *more = LIST(CORRECTIONS), *g = LIST(RIGHT_SIDE);
    global scalar *cosine = LIST(COSINES), *sine = LIST(SINES), *column = TRIANGLE_COLUMN(J);
    scalar upper = h[0] + (corrected ? more[0] : ZERO), side = g[J];
    for (uint first = 0; first < J; first += TOGETHER) { /* one wait for the loads of several */
        scalar lower[TOGETHER], c[TOGETHER];
        real sines[TOGETHER];
        FOR_UNROLLED(b, TOGETHER) {
            uint k = min(first + b, J - 1);
            lower[b] = h[k + 1] + (corrected ? more[k + 1] : ZERO);
            c[b] = cosine[k];
            sines[b] = real_part(sine[k]);
        }
        FOR_UNROLLED(b, TOGETHER)
            if (first + b < J) {
                column[first + b] = conj_mul(c[b], upper) + sines[b] * lower[b];
                upper = mul(c[b], lower[b]) - sines[b] * upper;
            }
    }
    real pivot = hypot(magnitude(upper), length);
    if (!(pivot > 0 && isfinite(pivot))) {
        STOP(BROKE_DOWN);
        return;
    }
    column[J] = from_real(pivot);
    cosine[J] = upper / pivot;
    sine[J] = from_real(length / pivot);
    scalar rest = g[J + 1] = -length / pivot * side;
    g[J] = conj_mul(upper / pivot, side);
    if (ADVANCE(magnitude(rest)) && J + 1 == s->restart)
        STOP(CYCLE_ENDED);
}

INLINE void end_projection(step_t *s, bool again)
{
    global scalar *list = LIST(again ? CORRECTIONS : PROJECTIONS);
    FOR_UNROLLED(k, AT_ONCE)
        if (s->first + k <= J)
            list[s->first + k] = s->sum[k];
    if (!again || s->first + AT_ONCE < s->restart)
        return;
    real squared = real_part(s->sum[AT_ONCE]), stray = 0;
    for (uint k = 0; k < min(s->first, J + 1); k++)
        stray += abs_squared(list[k]);
    FOR_UNROLLED(k, AT_ONCE)
        stray += s->first + k <= J ? abs_squared(s->sum[k]) : 0;
    bool must_correct = stray > 0.01f * EPSILON * squared;
    real length = sqrt(must_correct && isfinite(squared) ? fmax(squared - stray, 0) : squared);
    s->state_at->length = from_real(length);
    s->state_at->must_correct = from_real(must_correct);
    rotate(s, must_correct, length);
}

INLINE void multiply_row(step_t *s, index_t i)
{
    AT(w, i) = s->product;
}

NO_FINISH(multiply)

INLINE void multiply_and_project_row(step_t *s, index_t i)
{
    multiply_row(s, i);
    project(s, i, false);
}

#define project_row(s, strip) project(s, strip, false)
#define project_finish(s) end_projection(s, false)
#define multiply_and_project_finish project_finish
#define again_row(s, strip) project(s, strip, true)
#define again_finish(s) end_projection(s, true)

#if PTX && WIDTH * SPREAD == 1 && SUMS > AT_ONCE
#if REPEATS
#define PROJECTS(s) (!IS_AT(s, extend))
#else
#define PROJECTS(s) true
#endif
#define USES_SUM(s, k) \
    (PROJECTS(s) && (k == AT_ONCE || (s)->first + k <= (s)->state.progress.steps))
#endif

/* Has one row. */
INLINE void weights_row(step_t *s, index_t i)
{
    global scalar *weight = LIST(WEIGHTS);
    for (uint k = J; k-- > 0;) {
        scalar sum = LIST(RIGHT_SIDE)[k];
#pragma unroll 8
        for (uint later = k + 1; later < J; later++)
            sum -= mul(TRIANGLE_COLUMN(later)[k], weight[later]);
        weight[k] = sum / real_part(TRIANGLE_COLUMN(k)[k]);
    }
}

/* v is the correction here. */
INLINE void assemble_row(step_t *s, index_t strip)
{
    scalar negated[STRIP] = {0};
    subtract(s, LIST(WEIGHTS), J, strip, GENERAL ? s->restart : 0, negated);
    IN_STRIP(e, i, strip)
        AT(v, i) = PRECONDITIONED(i, -negated[e]);
}
