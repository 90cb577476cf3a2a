/* MINRES (Paige and Saunders, 1975) for Hermitian systems, with a positive definite preconditioner.
 *
 * u are the Lanczos vectors before scaling and y = M u. The residual itself is updated too, since
 * the norm that MINRES minimises depends on M. All these scalars are real. */

#define SCALARS \
    alpha, beta, old_beta, cosine, sine, phi_bar, delta_bar, epsilon, old_epsilon, delta, gamma, phi
DECLARE_STATE

/* `next_u` holds the vector before u until the product replaces it; `next_w` likewise. */
#define FIELDS(F)                      \
    SOLVER_FIELDS(F) F(OUT, scalar, r) \
    F(OUT, scalar, u)                  \
    F(OUT, scalar, next_u)             \
    F(OUT, scalar, y)                  \
    F(OUT, scalar, next_y)             \
    F(OUT, scalar, w)                  \
    F(OUT, scalar, next_w)             \
    F(OUT, scalar, d)
DECLARE_STEP

#define STAGES(PASS, PRODUCT) PRODUCT(multiply, y) PASS(lanczos) PASS(update)
#define ALTERNATES 1

INLINE void arrange(step_t *s)
{
    if (s->state.progress.steps % 2) {
        SWAP(u, next_u);
        SWAP(y, next_y);
        SWAP(w, next_w);
    }
}

#define GET(name) real_part(s->state.name)
#define SET(name, value) (s->state_at->name = from_real(value))

INLINE void start_row(step_t *s, index_t i)
{
    AT(next_u, i) = AT(r, i);
    AT(u, i) = AT(w, i) = AT(next_w, i) = ZERO;
}

INLINE void multiply_row(step_t *s, index_t i)
{
    real back = s->state.progress.steps ? GET(beta) / GET(old_beta) : 0;
    scalar u = s->product * (1 / GET(beta)) - back * AT(next_u, i);
    SUM(0, conj_mul(s->own, u));
    AT(next_u, i) = u;
}

INLINE void multiply_finish(step_t *s)
{
    SET(alpha, real_part(s->sum[0]) / GET(beta));
}

/* Completes the next Lanczos vector. Unless a GENERAL preconditioner must run first, it weighs it
 * too. */
INLINE void lanczos_row(step_t *s, index_t i)
{
    real along = is_zero(s->state.beta) ? 0 : GET(alpha) / GET(beta);
    scalar u = AT(next_u, i) - along * AT(u, i), y = u;
#ifdef JACOBI
    AT(next_y, i) = y = magnitude(INVERSE_AT(i)) * u;
#endif
    AT(next_u, i) = u;
    if (!GENERAL)
        SUM(0, conj_mul(u, y));
}

INLINE void lanczos_finish(step_t *s)
{
    real beta = sqrt(real_part(s->sum[0])), cosine = GET(cosine), sine = GET(sine);
    real gamma_bar = sine * GET(delta_bar) - cosine * GET(alpha), gamma = hypot(gamma_bar, beta);
    SET(old_beta, GET(beta));
    SET(beta, beta);
    if (!isfinite(beta) || gamma == 0) {
        STOP(BROKE_DOWN);
    } else if (is_zero(s->state.beta)) { /* the start */
        SET(cosine, -1);
        SET(phi_bar, beta);
    } else {
        SET(old_epsilon, GET(epsilon));
        SET(delta, cosine * GET(delta_bar) + sine * GET(alpha));
        SET(epsilon, sine * beta);
        SET(delta_bar, -cosine * beta);
        SET(gamma, gamma);
        SET(cosine, gamma_bar / gamma);
        SET(sine, beta / gamma);
        SET(phi, gamma_bar / gamma * GET(phi_bar));
        SET(phi_bar, beta / gamma * GET(phi_bar));
    }
}

INLINE void weigh_row(step_t *s, index_t i)
{
    SUM(0, conj_mul(AT(next_u, i), AT(next_y, i)));
}

#define weigh_finish lanczos_finish

INLINE void update_row(step_t *s, index_t i)
{
    scalar w = (AT(y, i) * (1 / GET(old_beta)) - GET(old_epsilon) * AT(next_w, i) -
                GET(delta) * AT(w, i)) *
               (1 / GET(gamma));
    scalar d = AT(d, i) + GET(phi) * w;
    scalar r = GET(sine) * GET(sine) * AT(r, i) - GET(phi) / GET(gamma) * AT(next_u, i);
    SUM(0, from_real(abs_squared(r)));
    AT(next_w, i) = w;
    AT(d, i) = d;
    AT(r, i) = r;
}

INLINE void update_finish(step_t *s)
{
    if (ADVANCE(sqrt(real_part(s->sum[0]))) && GET(beta) == 0)
        STOP(BROKE_DOWN);
}
