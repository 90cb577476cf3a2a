/* CG and COCG without a preconditioner or with a diagonal one, in one step an iteration.
 *
 * This is predict-and-recompute CG (Chen and Carson, 2020). The next r.z follows from this
 * iteration's dots, so beta is known early and one reduction is enough; r.z is then recomputed,
 * which keeps the accuracy of the usual form. It carries z = M r and t = M A p in place of r and
 * A p, so that forming p takes no gather of M.
 *
 * With DEFERS, every second iteration leaves d alone: the step alpha p that it owes is (alpha /
 * beta) (p - z) in the next p and z, which the iteration after reads anyway. */

#define SCALARS alpha, beta, owed
DECLARE_STATE

#if START
#define FIELDS(F)                      \
    SOLVER_FIELDS(F) F(OUT, scalar, z) \
    F(OUT, scalar, p)                  \
    F(OUT, scalar, t)
DECLARE_STEP

INLINE void row(step_t *s, index_t i)
{
#ifdef JACOBI
    AT(z, i) = PRECONDITIONED(i, AT(z, i));
#endif
    AT(p, i) = AT(t, i) = ZERO;
}
#elif SETTLE
#define FIELDS(F)                     \
    SOLVER_FIELDS(F) F(IN, scalar, z) \
    F(IN, scalar, p)                  \
    F(OUT, scalar, d)
DECLARE_STEP

INLINE void row(step_t *s, index_t i)
{
    if (!is_zero(s->state.owed))
        AT(d, i) = mul_add(s->state.owed, AT(p, i) - AT(z, i), AT(d, i));
}

INLINE void finish(step_t *s)
{
    s->state_at->owed = ZERO;
}
#else
#if REPEATS
#define OLD_FIELD(F, name) F(OUT, scalar, name)
#else
#define OLD_FIELD(F, name) F(IN, scalar, name)
#endif
#define FIELDS(F)                                                                                  \
    SOLVER_FIELDS(F) OLD_FIELD(F, old_z) OLD_FIELD(F, old_p) OLD_FIELD(F, old_t) F(OUT, scalar, z) \
    F(OUT, scalar, t)                                                                              \
    F(OUT, scalar, d)
DECLARE_STEP

/* A kernel that forms p as it multiplies reads other rows, so it cannot work in place. */
#if FORMS_ONLY || ALL_STAGES
#define OLD(name, in_place, i) AT(in_place, i)
#else
#define OLD(name, in_place, i) AT(name, i)
#endif
#if FORMS_ONLY
#define OLD_P(i) AT(input, i)
#else
#define OLD_P(i) AT(old_p, i)
#endif

#if REPEATS && ONE_STAGE
/* The two sets of vectors take turns. The first round takes no step. */
INLINE void begin_round(step_t *s)
{
    if (!is_zero(s->state.alpha) && s->state.progress.steps % 2 == 0) {
        SWAP(old_z, z);
        SWAP(old_p, input);
        SWAP(old_t, t);
    }
}

INLINE uint most_rounds(step_t *s)
{
    return s->state.progress.rounds;
}
#endif

INLINE scalar next_z(step_t *s, index_t j)
{
    return OLD(old_z, z, j) - mul(s->state.alpha, OLD(old_t, t, j));
}

INLINE scalar form(step_t *s, index_t j)
{
    return mul_add(s->state.beta, OLD_P(j), next_z(s, j));
}

/* A small beta would lose digits in p - z. */
INLINE bool defers(step_t *s)
{
    return DEFERS && abs_squared(s->state.beta) > 1e-4f;
}

/* keep() comes after row(), and so holds the stores that row() would otherwise make first. */
INLINE void keep(step_t *s, index_t i, scalar p)
{
    scalar d = DEFERS ? ZERO : AT(d, i), old_p = OLD_P(i);
    d += mul_add(s->state.owed, old_p - OLD(old_z, z, i), mul(s->state.alpha, old_p));
    AT(z, i) = next_z(s, i);
    if (!DEFERS)
        AT(d, i) = d;
    else if (!defers(s))
        AT(d, i) += d;
#if FORMS_HERE && !FORMS_ONLY
    AT(t, i) = PRECONDITIONED(i, s->product);
#endif
}

#define STAGES(PASS, PRODUCT) PASS(form) PRODUCT(multiply, old_p)

#if ALL_STAGES
INLINE void form_row(step_t *s, index_t i)
{
    scalar p = form(s, i);
    keep(s, i, p);
    AT(old_p, i) = p;
}

NO_FINISH(form)
#endif

INLINE void multiply_row(step_t *s, index_t i)
{
    scalar q = s->product, t = PRECONDITIONED(i, q), z = FORMS_HERE ? next_z(s, i) : AT(z, i);
#ifdef JACOBI
    scalar r = divide(z, INVERSE_AT(i));
#else
    scalar r = z;
#endif
    SUM(0, inner(r, z));
    SUM(1, inner(s->own, q));
    SUM(2, inner(z, q));
    SUM(3, inner(q, t));
#if SUMS > 4
    SUM(4, from_real(abs_squared(r)));
#endif
    if (!FORMS_HERE)
        AT(t, i) = t;
}

INLINE void multiply_finish(step_t *s)
{
    for (uint k = 0; k < SUMS && !UNCONJUGATED; k++)
        s->sum[k] = from_real(real_part(s->sum[k]));
    s->state_at->owed = defers(s) ? divide(s->state.alpha, s->state.beta) : ZERO;
    bool is_first = is_zero(s->state.alpha);
    if (!is_first && !ADVANCE(sqrt(real_part(s->sum[SUMS > 4 ? 4 : 0]))))
        return;
    scalar rz = s->sum[0], alpha = divide(rz, s->sum[1]);
    scalar next_rz = rz + mul(alpha, mul(alpha, s->sum[3]) - 2 * s->sum[2]);
    s->state_at->alpha = alpha;
    s->state_at->beta = divide(next_rz, rz);
    if (!is_sound_step(alpha, s->state.alpha, s->state.progress.must_be_definite))
        STOP(BROKE_DOWN);
}
#endif
