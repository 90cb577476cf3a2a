/* BiCGStab (van der Vorst, 1992), preconditioned from the right. r doubles as the half-step
 * residual. With GENERAL the preconditioner is an operator that runs between the steps, and is dear
 * enough to test for convergence halfway. */

#define SCALARS alpha, beta, omega, rho
DECLARE_STATE

#define FIELDS(F)                      \
    SOLVER_FIELDS(F) F(OUT, scalar, r) \
    F(OUT, scalar, shadow)             \
    F(OUT, scalar, p)                  \
    F(OUT, scalar, v)                  \
    F(OUT, scalar, t)                  \
    F(OUT, scalar, mp)                 \
    F(OUT, scalar, mr)                 \
    F(OUT, scalar, d)
#undef SUM_ROOM
#define SUM_ROOM 2
DECLARE_STEP

#define STAGES(PASS, PRODUCT) \
    PASS(turn) PRODUCT(first_product, mp) PASS(halfway) PRODUCT(second_product, mr) PASS(update)

#if defined(JACOBI) || GENERAL
#define M_TIMES(product, plain, i) AT(product, i)
#else
#define M_TIMES(product, plain, i) AT(plain, i)
#endif

INLINE void start_row(step_t *s, index_t i)
{
    scalar r = AT(r, i);
    SUM(0, from_real(abs_squared(r)));
    AT(shadow, i) = r;
    AT(p, i) = AT(v, i) = ZERO;
}

INLINE void start_finish(step_t *s)
{
    s->state_at->rho = s->sum[0];
}

INLINE void turn_row(step_t *s, index_t i)
{
    scalar p = mul_add(s->state.beta, AT(p, i) - mul(s->state.omega, AT(v, i)), AT(r, i));
#ifdef JACOBI
    AT(mp, i) = PRECONDITIONED(i, p);
#endif
    AT(p, i) = p;
}

NO_FINISH(turn)

INLINE void first_product_row(step_t *s, index_t i)
{
    SUM(0, conj_mul(AT(shadow, i), s->product));
    AT(v, i) = s->product;
}

INLINE void first_product_finish(step_t *s)
{
    scalar alpha = s->state_at->alpha = divide(s->state.rho, s->sum[0]);
    if (!is_finite(alpha))
        STOP(BROKE_DOWN);
}

INLINE void halfway_row(step_t *s, index_t i)
{
    scalar r = AT(r, i) - mul(s->state.alpha, AT(v, i));
#if GENERAL
    AT(d, i) = mul_add(s->state.alpha, AT(mp, i), AT(d, i));
    SUM(0, from_real(abs_squared(r)));
#elif defined(JACOBI)
    AT(mr, i) = PRECONDITIONED(i, r);
#endif
    AT(r, i) = r;
}

INLINE void halfway_finish(step_t *s)
{
    real residual = sqrt(real_part(s->sum[0]));
    if (GENERAL && residual <= s->state.progress.target)
        ADVANCE(residual);
}

INLINE void second_product_row(step_t *s, index_t i)
{
#if defined(JACOBI) || GENERAL
    SUM(0, conj_mul(s->product, AT(r, i)));
#else
    SUM(0, conj_mul(s->product, s->own));
#endif
    SUM(1, from_real(abs_squared(s->product)));
    AT(t, i) = s->product;
}

INLINE void second_product_finish(step_t *s)
{
    s->state_at->omega = is_zero(s->sum[1]) ? ZERO : s->sum[0] / real_part(s->sum[1]);
}

INLINE void update_row(step_t *s, index_t i)
{
    scalar d = mul_add(s->state.omega, M_TIMES(mr, r, i), AT(d, i));
#if !GENERAL
    d = mul_add(s->state.alpha, M_TIMES(mp, p, i), d);
#endif
    scalar r = AT(r, i) - mul(s->state.omega, AT(t, i));
    SUM(0, from_real(abs_squared(r)));
    SUM(1, conj_mul(AT(shadow, i), r));
    AT(r, i) = r;
    AT(d, i) = d;
}

INLINE void update_finish(step_t *s)
{
    if (!ADVANCE(sqrt(real_part(s->sum[0]))))
        return;
    scalar beta = mul(divide(s->sum[1], s->state.rho), divide(s->state.alpha, s->state.omega));
    s->state_at->rho = s->sum[1];
    s->state_at->beta = beta;
    if (!is_finite(beta) || is_zero(s->sum[1]))
        STOP(BROKE_DOWN);
}
